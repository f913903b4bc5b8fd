"""One arm's home and windows, and the conversion between servo degrees and ROS angles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK
from fomo_ros.model.profile import Angles, Joint, Profile, Window

MAX_DEGREES = MAX_TICK * DEGREES_PER_TICK
CENTRE = 180.0
HOME_SLACK = 2.5  # degrees by which a fold may lie past its window: a stop gives a little


@dataclass(frozen=True)
class Zero:
    """A joint's zero that does not follow from its stored range."""

    degrees: float
    fitted: bool  # to touches of the table; otherwise shown by hand, or kept from a wider range


@dataclass(frozen=True, eq=False)
class Calibration:
    """What was measured on one arm, in servo degrees. An end that was not measured is NaN."""

    profile: Profile
    fold: Angles
    measured_low: Angles
    measured_high: Angles
    offsets: Sequence[int | None] = ()  # each servo's homing offset then, where that is known
    zeros: Mapping[int, Zero] = field(default_factory=dict)  # by the joint's index

    def shifted(self, offsets: Sequence[int | None]) -> list[int]:
        """The joints whose servos have been given another zero since, as LeRobot's does."""
        pairs = enumerate(zip(self.offsets, offsets, strict=False))
        return [index for index, (then, now) in pairs if None not in (then, now) and then != now]

    def with_offsets(self, offsets: Sequence[int | None]) -> "Calibration":
        """The same angles, as measured with these homing offsets."""
        return replace(self, offsets=offsets)

    @cached_property
    def zero(self) -> Angles:
        """The angles that ROS calls 0."""
        zero = self.nominal_zero.copy()
        zero[list(self.zeros)] = [each.degrees for each in self.zeros.values()]
        return zero

    @cached_property
    def nominal_zero(self) -> Angles:
        """The zeros that follow from the profile and the ranges alone."""
        ends = np.nan_to_num([self.measured_low, self.measured_high], nan=CENTRE)
        return np.array(list(map(_nominal_zero, self.profile.joints, *ends)))

    @cached_property
    def low(self) -> Angles:
        """The lower end of each joint's window (rules 3 and 4)."""
        reached = np.fmax(self._centre - self._reach, 0.0)
        return np.where(self.measured_low > reached, self.measured_low, reached)

    @cached_property
    def high(self) -> Angles:
        """The upper end of each joint's window."""
        reached = np.fmin(self._centre + self._reach, MAX_DEGREES)
        return np.where(self.measured_high < reached, self.measured_high, reached)

    @cached_property
    def home(self) -> Angles:
        """The fold, inside the windows: an arm that rests on a stop can read a tick past it."""
        return np.clip(self.fold, self.low, self.high)

    @property
    def _centre(self) -> Angles:
        about_home = [joint.window is Window.ABOUT_HOME for joint in self.profile.joints]
        return np.where(about_home, self.fold, self.zero)

    @property
    def _reach(self) -> Angles:
        return np.array([joint.reach or np.inf for joint in self.profile.joints])


@dataclass(frozen=True, eq=False)
class Units:
    """Converts servo degrees to ROS's radians and back, for one row or many."""

    zero: Angles
    signs: Angles

    @classmethod
    def of(cls, profile: Profile, calibration: Calibration | None) -> "Units":
        """Until an arm is calibrated, mid-range and shut are taken to be the servo's centre."""
        if calibration:
            return cls(calibration.zero, profile.signs)
        guessed = [_nominal_zero(joint, CENTRE, CENTRE) for joint in profile.joints]
        return cls(np.array(guessed), profile.signs)

    def radians(self, degrees: Angles) -> Angles:
        """Positions as on joint_states."""
        return np.radians((degrees - self.zero) * self.signs)

    def degrees(self, radians: Angles) -> Angles:
        """Positions as the servos count them."""
        from_zero: Angles = np.degrees(radians)
        return from_zero * self.signs + self.zero


def _nominal_zero(joint: Joint, low: float, high: float) -> float:
    if joint.zero is not None:
        return float(joint.zero)
    if joint.shut is None:
        return (low + high) / 2
    return (low if joint.sign > 0 else high) - joint.shut * joint.sign
