"""Making a calibration from a sweep by hand, or from typed ends, and refusing a bad one."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from fomo_ros.arm.calibration import HOME_SLACK, Calibration
from fomo_ros.arm.profile import Angles, Joint, Profile, Window
from fomo_ros.errors import Code, Refusal

MIN_SWEEP_SECONDS = 20.0
MAX_SWEEP_SECONDS = 600.0
MIN_SPAN = 10.0  # degrees; less is a joint that was not moved
MIN_FREE_SPAN = 45.0  # of a joint without stops, which is easily nudged on the way
MAX_SPAN = 350.0  # more is a joint without stops, or one that crossed the seam

# The lowest and highest angle by a joint's index; None for a joint that spins freely.
Ranges = Mapping[int, tuple[float, float] | None]


def swept_ranges(profile: Profile, samples: Angles) -> Ranges:
    """The ranges of the joints that a person moved."""
    crossed = (np.abs(np.diff(samples, axis=0)) > 180).any(axis=0)
    ranges: dict[int, tuple[float, float] | None] = {}
    for index, joint in enumerate(profile.joints):
        low, high = float(samples[:, index].min()), float(samples[:, index].max())
        if crossed[index] or high - low >= MAX_SPAN or low < 0 or high > 360:
            if joint.window is Window.MEASURED:
                raise _bad(
                    f"{joint.name} crossed its encoder's seam, from 360° to 0°, and a servo "
                    "cannot be driven across that. Centre the joint in its travel: refit the horn, "
                    "or run LeRobot's calibration, which shifts the seam, and import its file."
                )
            ranges[index] = None
        elif high - low >= (MIN_SPAN if joint.window is Window.MEASURED else MIN_FREE_SPAN):
            ranges[index] = (low, high)
    if not any(profile.joints[index].window is Window.MEASURED for index in ranges):
        raise _bad(
            f"no joint of the arm moved {MIN_SPAN:.0f}°. While it samples, take each joint by hand "
            "to both ends of its travel, then fold the arm and let go."
        )
    return ranges


def typed_ranges(profile: Profile, extremes: Iterable[tuple[str, float, float]]) -> Ranges:
    """The ranges that a person gave as joint, lowest and highest."""
    ranges: dict[int, tuple[float, float] | None] = {}
    for name, low, high in extremes:
        index = profile.index(name)
        if index in ranges:
            raise _bad(f"{profile.names[index]} is given twice.")
        ranges[index] = _checked(profile.joints[index], low, high)
    return ranges


def calibrate(
    profile: Profile,
    fold: Angles,
    ranges: Ranges,
    earlier: Calibration | None,
    offsets: Sequence[int],
) -> Calibration:
    """A calibration with this fold. The joints without a new range keep their earlier one."""
    ends: Angles = np.full((len(profile.joints), 2), np.nan)
    if earlier:
        ends = np.column_stack([earlier.measured_low, earlier.measured_high])
        ends[earlier.shifted(offsets)] = np.nan
    for index, span in ranges.items():
        ends[index] = span or np.nan
    missing = [
        joint.name
        for joint, (low, _) in zip(profile.joints, ends, strict=True)
        if joint.window is Window.MEASURED and np.isnan(low)
    ]
    if missing:
        raise _bad(f"{', '.join(missing)} got no range. Move each to both ends, or type its ends.")
    for joint, home, (low, high) in zip(profile.joints, fold, ends, strict=True):
        if not 0 <= home <= 360:
            raise _bad(f"{joint.name} reads {home:.1f}°, outside 0° to 360°: it counts turns.")
        if home < low - HOME_SLACK or home > high + HOME_SLACK:
            raise _bad(
                f"{joint.name} rests at {home:.1f}°, outside its range of {low:.1f}° to "
                f"{high:.1f}°. The resting arm becomes home: fold it, or correct the range."
            )
    return Calibration(profile, fold, ends[:, 0], ends[:, 1], offsets)


def _checked(joint: Joint, low: float, high: float) -> tuple[float, float] | None:
    given = f"{joint.name}'s ends are {low:g}° and {high:g}°"
    if not (0 <= low <= 360 and 0 <= high <= 360):
        raise _bad(f"{given}; both must be from 0° to 360°.")
    if low > high:
        raise _bad(
            f"{given}, which is reversed, or across the encoder's seam. Give the lower first."
        )
    if high - low < MIN_SPAN:
        raise _bad(f"{given}; they must be {MIN_SPAN:.0f}° apart or more.")
    if high - low < MAX_SPAN:
        return low, high
    if joint.window is Window.MEASURED:
        raise _bad(f"{given}: nearly a full turn, which this joint cannot make.")
    return None


def _bad(reason: str) -> Refusal:
    return Refusal(Code.BAD_CALIBRATION, f"Not calibrated, and nothing was changed: {reason}")
