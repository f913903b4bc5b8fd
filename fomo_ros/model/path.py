"""The one form that every command takes: a row of joint angles for every 10 ms, cut into legs."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fomo_ros.model.profile import Angles

STEP = 0.01  # seconds between two rows
MAX_ACCELERATION = 600.0  # °/s², rule 5
MAX_DURATION = 600.0  # seconds

MAX_LEG_DEGREES = 10.0  # rule 2
MAX_LEG_STEPS = 25
LEG_STEPS = 10  # 9° at the highest speed
MAX_QUEUED_STEPS = 50  # all that the driver plays once the guard has gone
BRAKING_STEPS = 10  # the stretch of a path over which the driver comes to rest

# Contact on a planned leg is a stall, unless it "may" touch, softly, or goes on "until" it does.
Touch = Literal["", "may", "until"]


@dataclass(frozen=True, eq=False)
class Leg:
    """A piece of a path. One without rows asks the driver to come to rest at `first_step`.

    A streamed leg ends at rest, and takes the place of all that is queued after `first_step`.
    """

    command: int
    epoch: int
    first_step: int
    samples_deg: Angles  # flat, row after row
    last: bool = False
    streamed: bool = False
    touch: Touch = ""


def count_legs(steps: float) -> int:
    """How many legs it takes to cover `steps`."""
    return math.ceil(steps / LEG_STEPS)


def ramp_duration(distance: float, speed: float) -> float:
    """Seconds from rest to rest over `distance` degrees, at `speed` °/s at most."""
    peak = min(speed, math.sqrt(distance * MAX_ACCELERATION))
    return distance / peak + peak / MAX_ACCELERATION if peak else 0.0


def speed_to_take(distance: float, seconds: float) -> float:
    """The cruising speed at which a ramp lasts `seconds`; infinite if none is enough."""
    slack = 1 - 4 * distance / MAX_ACCELERATION / seconds / seconds
    return 2 * distance / seconds / (1 + math.sqrt(slack)) if slack >= 0 else math.inf


def top_speed(start: Angles, end: Angles, limits: Angles) -> float:
    """The highest speed of the joint that travels furthest at which no joint passes its limit."""
    travel = np.abs(end - start)
    if not travel.any():
        return float(limits.max())
    return float(travel.max() / (travel / limits).max())


def ramp(start: Angles, end: Angles, speed: float) -> Angles:
    """The rows after `start` of a straight line to `end`, with a trapezoid of speed."""
    distance = float(np.abs(end - start).max())
    if distance < 1e-9:
        return end[np.newaxis]
    duration = ramp_duration(distance, speed)
    rise = min(speed / MAX_ACCELERATION, duration / 2)
    times = np.linspace(0, duration, math.ceil(duration / STEP) + 1)[1:]
    speeding_up = np.minimum(times, rise)
    slowing_down = np.maximum(times - (duration - rise), 0)
    covered = speeding_up**2 / 2 + rise * (times - speeding_up) - slowing_down**2 / 2
    rows: Angles = start + np.outer(covered / covered[-1], end - start)
    rows[-1] = end
    return rows


def hold(row: Angles, seconds: float) -> Angles:
    """The rows of a rest."""
    return np.tile(row, (round(seconds / STEP), 1))


def accelerations(rows: Angles) -> Angles:
    """The acceleration at each row of a path that starts and ends at rest."""
    bends: Angles = np.diff(rows, 2, axis=0, prepend=rows[:1], append=rows[-1:])
    return bends / STEP**2
