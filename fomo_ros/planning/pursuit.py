"""Joints that chase goals within their limits, a row at a time, and never overshoot by choice.

Inside, speeds are degrees a step, and accelerations degrees a step in each step.
"""

import math

import numpy as np

from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles

_THERE = 1e-9  # degrees


def pursue(
    recent: Angles, goals: Angles, speeds: Angles, accelerations: Angles, steps: int
) -> Angles:
    """The way toward `goals` for `steps` at most, and from there to rest.

    It begins with the second of the two `recent` rows. A joint whose goal is NaN brakes at once.
    """
    columns = []
    per_step = speeds * STEP, accelerations * STEP**2
    for before, start, goal, top, change in np.vstack([recent, goals, *per_step]).T.tolist():
        column, here, speed = [start], start, start - before
        while True:
            chasing = len(column) <= steps and not math.isnan(goal)
            speed = next_speed(speed, goal - here if chasing else 0.0, top, change)
            if abs(speed) < _THERE and (not chasing or abs(goal - here) < _THERE):
                break
            here += speed
            column.append(here)
        columns.append(column)
    length = max(map(len, columns))
    return np.array([column + column[-1:] * (length - len(column)) for column in columns]).T


def next_speed(speed: float, distance: float, top: float, change: float) -> float:
    """The speed of the next step: the highest from which it can still stop within `distance`."""
    slowing = math.floor((math.sqrt(1 + 8 * abs(distance) / change) - 1) / 2)  # steps
    stoppable = abs(distance) / (slowing + 1) + change * slowing / 2
    wanted = math.copysign(min(stoppable, top), distance)
    return max(speed - change, min(wanted, speed + change))
