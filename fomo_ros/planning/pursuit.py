"""The rows by which joints go on from the speed that they have. Every way ends at rest.

Each begins with the second of two `recent` rows. Speeds are degrees a step, and accelerations
degrees a step in each step.
"""

import math
from functools import cache

import numpy as np

from fomo_ros.model.profile import Angles

AHEAD = 8  # steps before the braking, which is how long the guard may be held up unnoticed
REACTION = 3  # steps for which a way is followed before the next takes its place
_LONGEST_CURVE = 11  # steps: over more, a hand does not go on as it was going
_RESERVE = 0.7  # of the acceleration, for a curve's end: the next curve must still be able to stop
_STILL = 1e-9


def curve(
    recent: Angles, goal: Angles, slope: Angles, steps: int, top: Angles, change: Angles
) -> Angles | None:
    """Along the cubic that meets a moving goal soonest, though not before so many `steps`.

    None if the joints' limits allow no such curve.
    """
    here, speed = recent[1], recent[1] - recent[0]
    joints = np.array([goal - here, speed, slope, top, change]).T.tolist()
    while not all(_can_meet(steps, *joint) for joint in joints):
        steps += 1 + steps // 4
        if steps > _LONGEST_CURVE:
            return None
    rows = here + _cubic(steps) @ np.array([goal - here, speed - slope, slope])
    return _to_rest(rows, rows[-1] - rows[-2], change)


def cruise(recent: Angles, speeds: Angles, change: Angles) -> Angles:
    """At a row of speeds for each step, which the joints take up together, as fast as they may."""
    speed, taken = recent[1] - recent[0], [np.zeros(len(change))]
    for wanted in speeds:
        lacking = wanted - speed
        speed = speed + lacking / max((np.abs(lacking) / change).max(), 1.0)
        taken.append(speed)
    return _to_rest(recent[1] + np.cumsum(taken, axis=0), speed, change)


def brake(recent: Angles, change: Angles) -> Angles:
    """To rest, as soon as each joint can."""
    return _to_rest(recent[1:], recent[1] - recent[0], change)


def stoppable(distance: Angles, change: Angles) -> Angles:
    """The highest speeds from which joints can react, and still stop within these distances."""
    waited = change * REACTION
    speeds: Angles = np.sqrt(2 * change * np.abs(distance) + waited**2) - waited
    return speeds


def _can_meet(
    steps: int, distance: float, speed: float, slope: float, top: float, change: float
) -> bool:
    """A cubic's acceleration changes evenly, and its speed is highest where that is zero."""
    surplus = speed - slope
    first, last = 6 * distance / steps - 4 * surplus, 2 * surplus - 6 * distance / steps
    fastest = speed + first**2 / (first - last) / 2 if first * last < 0 else slope
    return max(abs(first), abs(last) / _RESERVE) <= change * steps and abs(fastest) <= top


@cache
def _cubic(steps: int) -> Angles:
    """What each row has of the distance, of the speed beyond the goal's, and of the goal's."""
    times = np.arange(AHEAD + 1.0)
    share = np.minimum(times / steps, 1.0)
    return np.column_stack([share**2 * (3 - 2 * share), steps * share * (1 - share) ** 2, times])


def _to_rest(rows: Angles, speed: Angles, change: Angles) -> Angles:
    """The rows and their braking, without any at the end in which nothing moves."""
    size = np.abs(speed)
    if size.max() <= _STILL:
        moving = np.flatnonzero(np.abs(rows - rows[-1]).max(axis=1) > _STILL)
        return rows[: moving[-1] + 2 if len(moving) else 1]
    steps = np.arange(1, math.ceil((size / change).max()))[:, np.newaxis]
    braking = np.copysign(np.maximum(size - steps * change, 0.0), speed)
    return np.concatenate([rows, rows[-1] + braking.cumsum(axis=0)])
