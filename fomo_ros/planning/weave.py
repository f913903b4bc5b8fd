"""Giving one joint of a path another way, from some step on."""

import math

from fomo_ros.model.path import MAX_ACCELERATION, STEP
from fomo_ros.model.profile import Angles
from fomo_ros.safety.validator import PlanningScene

_CHANGE = MAX_ACCELERATION * STEP**2  # degrees a step, in each step


def woven(
    rows: Angles, step: int, joint: int, track: Angles, scene: PlanningScene
) -> tuple[Angles, int]:
    """Validated rows in which a joint chases a track, and the step at which it is at rest.

    A track of NaN brakes it.
    """
    rows, top = rows.copy(), scene.profile.speeds[joint] * STEP
    angles = rows[:, joint]
    here, speed = float(angles[step]), float(angles[step] - angles[max(step - 1, 0)])
    for index in range(len(rows) - 1 - step):
        over, goal = index >= len(track) - 1, float(track[min(index, len(track) - 1)])
        distance = 0.0 if math.isnan(goal) else goal - here
        # It has to be at rest when the path ends.
        speed = _next_speed(speed, distance, min(top, _CHANGE * (len(rows) - 1 - step)))
        if over and abs(speed) < 1e-9 and abs(distance) < 1e-9:
            break
        step, here = step + 1, here + speed
        angles[step] = here
    angles[step:] = here
    scene.check(rows)
    return rows, step


def _next_speed(speed: float, distance: float, top: float) -> float:
    """The highest from which it can still stop within `distance`."""
    slowing = math.floor((math.sqrt(1 + 8 * abs(distance) / _CHANGE) - 1) / 2)  # steps
    stoppable = abs(distance) / (slowing + 1) + _CHANGE * slowing / 2
    wanted = math.copysign(min(stoppable, top), distance)
    return max(speed - _CHANGE, min(wanted, speed + _CHANGE))
