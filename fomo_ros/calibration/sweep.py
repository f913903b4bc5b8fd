"""Making a calibration from a sweep by hand, or from typed ends."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.calibration import roll
from fomo_ros.calibration.measurement import MAX_SPAN, Measurement, Ranges, not_calibrated
from fomo_ros.calibration.plausibility import check_ranges
from fomo_ros.model.calibration import HOME_SLACK, Calibration, Zero
from fomo_ros.model.profile import Angles, Joint, Profile, Window

MIN_SWEEP_SECONDS = 20.0
MIN_SPAN = 10.0  # degrees; less is a joint that was not moved
MIN_FREE_SPAN = 45.0  # of a joint without stops, which is easily nudged on the way
_AT_SEAM = 2.0  # degrees from 0 or 360 within which an end is more likely the encoder's
_REFITTED = 3.0  # degrees by which both ends move the same way only if the horn has
_SAME_ZERO = 0.1  # degrees: about a tick


def sweep_progress(profile: Profile, low: Angles, high: Angles) -> str:
    """Which joints have a range so far, given the lowest and highest that each has read."""
    spans = list(zip(profile.joints, high - low, strict=True))
    done = [
        f"{joint.name} {span:.0f}°" + " (go further)" * _is_short(joint, span)
        for joint, span in spans
        if span >= _least_span(joint)
    ]
    waiting = [j.name for j, span in spans if j.window is Window.MEASURED and span < MIN_SPAN]
    so_far = f"Ranges so far: {', '.join(done) or 'none'}."
    return f"{so_far} Not yet moved: {', '.join(waiting)}." if waiting else so_far


def swept(profile: Profile, samples: Angles) -> Measurement:
    """What a person showed, of the joints that they moved."""
    crossed = (np.abs(np.diff(samples, axis=0)) > 180).any(axis=0)
    ranges: dict[int, tuple[float, float] | None] = {}
    for index, joint in enumerate(profile.joints):
        low, high = float(samples[:, index].min()), float(samples[:, index].max())
        if crossed[index] or high - low >= MAX_SPAN or low < 0 or high > 360:
            if joint.window is Window.MEASURED:
                raise not_calibrated(
                    f"{joint.name} crossed its encoder's seam, from 360° to 0°, and a servo "
                    "cannot be driven across that. Centre the joint in its travel: refit the horn, "
                    "or run LeRobot's calibration, which shifts the seam, and import its file."
                )
            ranges[index] = None
        elif high - low >= _least_span(joint):
            ranges[index] = (low, high)
    moved = {index: profile.joints[index] for index in ranges}
    if not any(joint.window is Window.MEASURED or roll.rolls(joint) for joint in moved.values()):
        raise not_calibrated(
            f"no joint of the arm moved {MIN_SPAN:.0f}°. While it samples, take each joint by hand "
            "to both ends of its travel, then fold the arm and let go."
        )
    zeros = {
        index: zero
        for index, joint in moved.items()
        if roll.rolls(joint) and (zero := roll.between_stops(joint, samples[:, index]))
    }
    return Measurement(ranges, "manual", zeros)


def typed_ranges(profile: Profile, extremes: Iterable[tuple[str, float, float]]) -> Ranges:
    """The ranges that a person gave as joint, lowest and highest."""
    ranges: dict[int, tuple[float, float] | None] = {}
    for name, low, high in extremes:
        index = profile.index(name)
        if index in ranges:
            raise not_calibrated(f"{profile.names[index]} is given twice.")
        ranges[index] = _checked(profile.joints[index], low, high)
    return ranges


def calibrate(
    profile: Profile,
    fold: Angles,
    measurement: Measurement,
    earlier: Calibration | None,
    offsets: Sequence[int],
) -> tuple[Calibration, list[str]]:
    """A calibration with this fold, and what its owner should know about it.

    The joints without a new range keep their earlier one.
    """
    ranges = measurement.ranges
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
        raise not_calibrated(
            f"{', '.join(missing)} got no range. Move each to both ends, or type its ends."
        )
    for joint, home, (low, high) in zip(profile.joints, fold, ends, strict=True):
        if not 0 <= home <= 360:
            raise not_calibrated(
                f"{joint.name} reads {home:.1f}°, outside 0° to 360°: it counts turns."
            )
        if home < low - HOME_SLACK or home > high + HOME_SLACK:
            raise not_calibrated(
                f"{joint.name} rests at {home:.1f}°, outside its range of {low:.1f}° to "
                f"{high:.1f}°. The resting arm becomes home: fold it, or correct the range."
            )
    calibration = Calibration(profile, fold, ends[:, 0], ends[:, 1], offsets)
    zeros, remarks = _carried_zeros(earlier, calibration, measurement) if earlier else ({}, [])
    zeros |= measurement.zeros
    # Typed ends may narrow a window that was measured, which moves no zero.
    narrows = earlier is not None and measurement.method == "typed"
    anew = earlier.shifted(offsets) if earlier and narrows else ranges
    judged = [i for i in anew if not (i in measurement.zeros or roll.rolls(profile.joints[i]))]
    remarks += check_ranges(calibration, measurement, judged)
    for index, joint in enumerate(profile.joints):
        if roll.rolls(joint):
            known = _known_zero(earlier, calibration, index) if earlier else None
            zero, remark = roll.find_zero(joint, index, measurement, float(fold[index]), known)
            remarks += filter(None, [remark])
            if abs(zero - calibration.nominal_zero[index]) > _SAME_ZERO:
                zeros[index] = Zero(zero, fitted=False)
    if kept := [j.name for i, j in enumerate(profile.joints) if j.folds and i not in ranges]:
        remarks.append(f"The earlier window stays for {', '.join(kept)}.")
    remarks += [
        f"Warning: {profile.names[index]}'s range of {span[0]:.1f}° to {span[1]:.1f}° ends at its "
        "encoder's seam, so part of its travel may be cut off and its zero wrong. Calibrate with "
        "LeRobot, starting with that joint in the middle of its travel, or refit its horn."
        for index, span in ranges.items()
        if span and (span[0] < _AT_SEAM or span[1] > 360 - _AT_SEAM)
    ]
    return replace(calibration, zeros=zeros), remarks


def _carried_zeros(
    earlier: Calibration, new: Calibration, measurement: Measurement
) -> tuple[dict[int, Zero], list[str]]:
    """The earlier zeros that still hold, counted as the servos count now."""
    zeros, narrowed, lost = {}, [], []
    for index, joint in enumerate(new.profile.joints):
        if roll.rolls(joint):
            continue
        stored, shift = earlier.zeros.get(index), _shift(earlier, new, index)
        zero = float(earlier.zero[index] + shift) % 360
        before = np.array([earlier.measured_low[index], earlier.measured_high[index]]) + shift
        moved = ([new.measured_low[index], new.measured_high[index]] - before + 180) % 360 - 180
        if stored and stored.fitted:
            if moved.min() > _REFITTED or moved.max() < -_REFITTED:
                lost.append(joint.name)
            else:
                zeros[index] = Zero(zero, fitted=True)
        elif index not in measurement.ranges:
            if stored and not shift:
                zeros[index] = stored
        elif measurement.method == "typed" and not shift:
            # A joint that is given less room has not moved on its horn.
            inside = not (moved[0] < -_SAME_ZERO or moved[1] > _SAME_ZERO)
            short = _is_short(joint, new.measured_high[index] - new.measured_low[index])
            if (inside or short) and abs(zero - new.nominal_zero[index]) > _SAME_ZERO:
                zeros[index] = Zero(zero, fitted=False)
                narrowed.append(joint.name)
    remarks = []
    if narrowed:
        remarks.append(f"Narrowed, with the zero left where it was: {', '.join(narrowed)}.")
    if fitted := [new.profile.names[index] for index, zero in zeros.items() if zero.fitted]:
        remarks.append(f"The zeros that were fitted by touch stay for {', '.join(fitted)}.")
    if lost:
        remarks.append(
            f"Warning: the travel of {', '.join(lost)} has shifted, so the zero that was fitted by "
            "touch is dropped. Calibrate by touch again."
        )
    return zeros, remarks


def _known_zero(earlier: Calibration, new: Calibration, index: int) -> float | None:
    """An earlier zero as the servo counts now, unless it was only LeRobot's earlier 180°."""
    shift = _shift(earlier, new, index)
    measured = index in earlier.zeros or not np.isnan(earlier.measured_low[index])
    return float(earlier.zero[index] + shift) % 360 if measured or not shift else None


def _is_short(joint: Joint, span: float) -> bool:
    return bool(joint.travel and span < joint.travel[0])


def _shift(earlier: Calibration, new: Calibration, index: int) -> float:
    """How much more a servo reads at the same angle, by the change of its homing offset."""
    if index not in earlier.shifted(new.offsets):
        return 0.0
    return ((earlier.offsets[index] or 0) - (new.offsets[index] or 0)) * DEGREES_PER_TICK


def _least_span(joint: Joint) -> float:
    return MIN_SPAN if joint.window is Window.MEASURED else MIN_FREE_SPAN


def _checked(joint: Joint, low: float, high: float) -> tuple[float, float] | None:
    given = f"{joint.name}'s ends are {low:g}° and {high:g}°"
    if not (0 <= low <= 360 and 0 <= high <= 360):
        raise not_calibrated(f"{given}; both must be from 0° to 360°.")
    if low > high:
        raise not_calibrated(
            f"{given}, which is reversed, or across the encoder's seam. Give the lower first."
        )
    if high - low < MIN_SPAN:
        raise not_calibrated(f"{given}; they must be {MIN_SPAN:.0f}° apart or more.")
    if high - low < MAX_SPAN:
        return low, high
    if joint.window is Window.MEASURED:
        raise not_calibrated(
            f"{given}: nearly a full turn, which this joint cannot make, so its travel crosses the "
            "encoder's seam. Run LeRobot's calibration from the middle of its travel."
        )
    return None
