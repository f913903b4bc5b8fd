"""Where the robot is, whether it stands still, and how far it went."""

import math
from dataclasses import dataclass

FRESH = 0.5  # seconds for which a sample tells the present
STILL_FOR = 0.3  # seconds
STILL_SPEED = 0.05  # m/s
STILL_YAW_RATE = 0.1  # rad/s
_LONGEST_GAP = 2.0  # seconds without a sample, beyond which a turn cannot be followed


@dataclass(frozen=True)
class Sample:
    """One odometry message, in the robot's world frame."""

    x: float
    y: float
    yaw: float
    speed: float
    yaw_rate: float

    def is_finite(self) -> bool:
        """Whether it is all numbers."""
        return all(map(math.isfinite, vars(self).values()))


@dataclass(frozen=True)
class Reading:
    """The odometer's counters. Two readings compare only within one run of samples."""

    run: int
    sample: Sample
    forward: float = 0.0  # metres along the robot's own axes
    left: float = 0.0
    turned: float = 0.0  # radians, not wrapped


@dataclass(frozen=True)
class Travel:
    """What happened between two readings."""

    straight: float
    forward: float
    left: float
    turned: float


def travel(before: Reading | None, after: Reading | None) -> Travel | None:
    """The way from one reading to another, or None if odometry did not cover it."""
    if before is None or after is None or before.run != after.run:
        return None
    return Travel(
        straight=math.hypot(after.sample.x - before.sample.x, after.sample.y - before.sample.y),
        forward=after.forward - before.forward,
        left=after.left - before.left,
        turned=after.turned - before.turned,
    )


class Odometer:
    """Adds up the samples. They are judged by arrival, since the robot may leave stamps empty."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._reading: Reading | None = None
        self._heard = -math.inf
        self._still_since = math.inf

    def feed(self, sample: Sample, time: float) -> None:
        """Take a sample. One that is not all numbers counts as silence."""
        if not sample.is_finite():
            return
        last, gap = self._reading, time - self._heard
        if last is None or gap > _LONGEST_GAP:
            self._reading = Reading(last.run + 1 if last else 0, sample)
        else:
            self._reading = _advanced(last, sample)
        if gap > FRESH or sample.speed > STILL_SPEED or abs(sample.yaw_rate) > STILL_YAW_RATE:
            self._still_since = time
        self._heard = time

    def reading(self, time: float) -> Reading | None:
        """The counters, unless odometry is silent."""
        return self._reading if time - self._heard <= FRESH else None

    def reading_since(self, time: float) -> Reading | None:
        """The counters, if a sample has come since then."""
        return self._reading if self._heard >= time else None

    def at_rest(self, time: float) -> bool:
        """Whether the robot is known to stand still."""
        return self.reading(time) is not None and self._heard - self._still_since >= STILL_FOR


def _advanced(last: Reading, sample: Sample) -> Reading:
    turn = math.remainder(sample.yaw - last.sample.yaw, math.tau)
    cos, sin = math.cos(last.sample.yaw + turn / 2), math.sin(last.sample.yaw + turn / 2)
    dx, dy = sample.x - last.sample.x, sample.y - last.sample.y
    return Reading(
        last.run,
        sample,
        forward=last.forward + dx * cos + dy * sin,
        left=last.left - dx * sin + dy * cos,
        turned=last.turned + turn,
    )
