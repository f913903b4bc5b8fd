"""How a stream gets to a far target: slowly, and by a way that is free."""

from dataclasses import replace

import numpy as np

from fomo_ros.model.profile import Angles
from fomo_ros.model.zones import Zone
from fomo_ros.planning.detours import find_way
from fomo_ros.planning.setpoint import Course
from fomo_ros.safety.validator import PlanningScene

FAR = 10.0  # degrees
SPEED = 60.0  # °/s
_CAUGHT_UP = (0.5, 3.0)  # degrees from a target that stands still, and from one that moves
_PASSED = 1.0  # degrees from a waypoint
_BERTH = 0.04  # metres: about as far as a stream keeps from a box


class Approach:
    """Past some waypoints, and then to wherever the target is."""

    def __init__(self, waypoints: list[Angles]) -> None:
        self._waypoints = waypoints

    def course(self, here: Angles, target: Angles, moves: bool) -> Course | None:
        """None once the arm has caught up."""
        if np.abs(target - here).max() <= _CAUGHT_UP[moves]:
            return None
        if self._waypoints and np.abs(self._waypoints[0] - here).max() <= _PASSED:
            self.skip()
        return Course.to(self._waypoints[0] if self._waypoints else target, SPEED)

    def skip(self) -> bool:
        """Give up the next waypoint, if there is one."""
        skipped, self._waypoints = bool(self._waypoints), self._waypoints[1:]
        return skipped


def waypoints(here: Angles, target: Angles, scene: PlanningScene) -> list[Angles]:
    """What to pass on the way. There is nothing if the straight way is free, or no way is."""
    boxes = tuple(Zone(box.name, box.low - _BERTH, box.high + _BERTH) for box in scene.zones.boxes)
    wide = replace(scene, zones=replace(scene.zones, boxes=boxes))
    # A way through a band may be blocked by the real surface, so it is the second best.
    for each in (replace(wide, touches=False), wide, *[scene] * bool(boxes)):
        if way := find_way(here, target, each):
            return way[:-1]
    return []
