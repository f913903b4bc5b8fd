"""What a stream's targets mean between their arrivals: where each joint should be, and how fast."""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fomo_ros.model.calibration import MAX_DEGREES
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles
from fomo_ros.planning.jumps import Jumps

_FASTEST = 0.9 * STEP  # seconds between the targets that a speed is taken from
_SLOWEST = 0.12  # seconds between targets, beyond which they are steps and not a motion
_AVERAGED = 12  # intervals
_JITTER = 0.5  # periods by which a target may come early or late, and be taken as on time
_STEADYING = 0.75  # of that, which is put down to its way here
_OVERDUE = 1.5  # periods after which a target is taken to be the last
_LEAST_LAG = 0.003  # seconds: going further past the newest target would magnify its noise
# Seconds that the setpoint is ahead of a line through the targets: their way here, and the step
# after which a leg takes effect.
_LEAD = 0.006 + STEP
_GROWTH = 2.5  # times the speed before, that is believed of a hand
_CURVE = 5  # steps in which the arm joins the setpoint
_LOOK = 6  # steps along the trail, ahead of a late arm, at which it aims
_LATEST = 0.24  # seconds: what is older on the trail is given up
_TRAIL_POINTS = 30


class Course(NamedTuple):
    """Angles are servo degrees. A joint whose target is NaN stays where it is."""

    target: Angles
    slope: Angles  # degrees a step at which the target moves
    ahead: float = 0.0  # steps along the slope, from the target to where the arm should be now
    steps: int = _CURVE  # that joining it should take
    speed: float = math.inf  # °/s at most
    late: bool = False  # the target is not the newest

    @classmethod
    def to(cls, target: Angles, speed: float = math.inf) -> "Course":
        """The course to a target that stands still."""
        return cls(target, np.zeros(len(target)), speed=speed)


class Setpoint:
    """A target is carried on along its slope only until the next is due.

    An arm that a speed limit has made late follows the trail of the last targets, so that the tip
    keeps to the hand's way.
    """

    def __init__(self, joints: int) -> None:
        self.target: Angles = np.full(joints, np.nan)
        self.aimed_at = -math.inf
        self.jumps = Jumps()
        self._intervals: deque[float] = deque(maxlen=_AVERAGED)
        self._period, self._stamp = _SLOWEST, 0.0  # the stamp is when the last target was due
        self._speeds: Angles = np.zeros(joints)  # °/s between the last two targets
        self._slope: Angles = np.zeros(joints)  # °/s at which they are expected to go on
        self._trail: deque[tuple[float, Angles]] = deque(
            [(self.aimed_at, self.target)], _TRAIL_POINTS
        )
        self._reached = -math.inf  # the time of the place on the trail that the arm has got to

    @property
    def overdue_at(self) -> float:
        """When the course changes unless a target comes; never, if the target stands still."""
        return self.aimed_at + _OVERDUE * self._period + STEP if self._slope.any() else math.inf

    def aim(self, position: Mapping[int, float], now: float) -> None:
        """Take the newest target of some joints."""
        after = [position.get(joint, angle) for joint, angle in enumerate(self.target.tolist())]
        self.target, self.aimed_at = np.array(after), now
        then, before = self._trail[-1]
        if (interval := now - then) < _FASTEST:
            return
        if interval < _SLOWEST:
            self._intervals.append(interval)
            self._period = sum(self._intervals) / len(self._intervals)
        # A sender keeps better time than its targets' arrivals do.
        regular = abs(interval - self._period) < _JITTER * self._period
        self._stamp = now + regular * (self._stamp + self._period - now) * _STEADYING
        seconds = self._period if regular else max(interval, self._period) * (interval < _SLOWEST)
        step = _on_encoder(self.target) - _on_encoder(before)
        if unnamed := np.isnan(step).any():
            step = np.nan_to_num(step)
        jumped = self.jumps.take(step, self._speeds * seconds, seconds, now)
        if not seconds:
            self._speeds = self._slope = np.zeros(len(step))
        elif not jumped:
            speeds = step / seconds
            self._slope = np.array(list(map(_foreseen, speeds.tolist(), self._speeds.tolist())))
            self._speeds = speeds
        if not seconds or (unnamed and (np.isnan(before) > np.isnan(self.target)).any()):
            self._trail.clear()
        self._trail.append((now, self.target))

    def forget(self, joint: int) -> None:
        """Have a joint stay where it is, until it gets another target."""
        self.target = np.where(np.arange(len(self.target)) == joint, np.nan, self.target)

    def course(self, now: float) -> Course:
        """How an arm that has kept up should go on."""
        if now >= self.overdue_at:
            self._slope = np.zeros_like(self._slope)
        ahead = min(now - self._stamp, _SLOWEST) - max(self._period - _LEAD, _LEAST_LAG)
        steps = max(_CURVE - 1, round(self._period / STEP) + 2) if self._slope.any() else _CURVE
        self._reached = now - self._period - _CURVE * STEP
        slope = self._slope * STEP
        target = np.where(slope, self._trail[-1][1], self.target)  # a flood's newest has no stamp
        if self.jumps.pending(now):
            left, later = (self.jumps.left(now + when * STEP) for when in (steps, steps + 1))
            target = target - left - (left - later) * (steps + ahead / STEP)
            slope = slope + left - later
        return Course(target, slope, ahead / STEP, steps)

    def course_from(self, here: Angles, now: float) -> Course:
        """How an arm that is late should go on."""
        if len(self._trail) < 2 or (self.jumps.roughness(now) and self.jumps.pending(now)):
            return self.course(now)
        times = max(self._reached, now - _LATEST) + np.arange(_LOOK + 1) * STEP
        distances = np.nansum(np.square(self._along(times) - here), axis=1)
        reached = float(times[_LOOK - distances[::-1].argmin()])
        if reached + _LOOK * STEP >= self.aimed_at:
            course = self.course(now)
        else:
            before, target = self._along(reached + np.array([_LOOK - 2, _LOOK]) * STEP)
            slope = np.nan_to_num(target - before) / 2
            course = Course(target, slope, -_CURVE, late=True)
        self._reached = reached
        return course

    def _along(self, times: Angles) -> Angles:
        stamps, targets = zip(*self._trail, strict=True)
        return np.array([np.interp(times, stamps, joint) for joint in np.array(targets).T]).T


def _on_encoder(angles: Angles) -> Angles:
    """A target may be any finite number, but no step is longer than a turn."""
    cut: Angles = np.minimum(np.maximum(angles, 0), MAX_DEGREES)
    return cut


def _foreseen(speed: float, earlier: float) -> float:
    """The speed to go on at, by its trend. It needs two alike, so that no step is taken for it."""
    if not speed * earlier > 0:
        return 0.0
    size = min(2 * abs(speed) - abs(earlier), _GROWTH * abs(earlier))
    return math.copysign(max(size, 0.0), speed)
