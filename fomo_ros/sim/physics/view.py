"""What the simulated camera sees and feels in the physics simulator."""

from collections.abc import Callable

import numpy as np

from fomo_ros.model.kinematics import Pose, Vector
from fomo_ros.sim.physics.world import World
from fomo_ros.sim.scene.room import BACKDROP, Shot, distance_along
from fomo_ros.sim.scene.view import View

WEBCAM_SIZE = (640, 480)  # at the Nicla's size, a cube would be nine pixels wide


class WorldView(View):
    """The room without its ornaments, and whatever has a body."""

    def __init__(self, world: World, paint: Callable[[Shot], bytes]) -> None:
        super().__init__(world.profile, world.servos, paint)
        self._world = world

    def _loose_things(self) -> object:
        return [np.round(self._world.pose(cube.name), 4).tolist() for cube in self._world.cubes]

    def _shot(self, lens: Pose, poses: dict[str, Pose], quality: int) -> Shot:
        shot = Shot(lens, self._profile.field_of_view, [], quality, self._world.solids())
        return shot if self._profile.head else shot._replace(size=WEBCAM_SIZE)

    def _distance_along(self, origin: Vector, direction: Vector) -> float:
        to_the_room = distance_along(origin, direction, BACKDROP)
        return min(to_the_room, self._world.distance_along(origin, direction))
