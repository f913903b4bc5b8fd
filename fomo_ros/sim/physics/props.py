"""What stands on the physics simulator's table. Metres in base_link; colours are BGR."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.sim.scene.room import Colour

TABLE = BASE_UNDERSIDE
CUBE_COLOURS: dict[str, Colour] = {
    "red": (30, 30, 230),
    "green": (70, 190, 40),
    "blue": (230, 110, 30),
}


class Cube(NamedTuple):
    """A loose cube, named for its colour, and where it starts."""

    name: str
    x: float
    y: float
    yaw: float = 0.0  # degrees
    side: float = 0.025
    mass: float = 0.02  # kg
    height: float | None = None  # of a plate or a block; a cube has its side


class Bowl(NamedTuple):
    """A bowl that is fixed to the table."""

    x: float
    y: float
    floor_radius: float = 0.052
    rim_radius: float = 0.066
    height: float = 0.022
    z: float = TABLE

    def holds(self, point: Sequence[float]) -> bool:
        """Whether a point is inside it, below its rim."""
        x, y, z = point
        share = (z - self.z) / self.height
        radius = self.floor_radius + share * (self.rim_radius - self.floor_radius)
        return 0 <= share <= 1 and math.hypot(x - self.x, y - self.y) < radius


CUBES = (
    Cube("red", 0.22, -0.10, -20),
    Cube("green", 0.13, -0.15, 25),
    Cube("blue", 0.295, -0.03, 10),
)
BOWL = Bowl(0.21, 0.13)
