"""Judging a new calibration against the model, and refusing one that cannot be."""

from collections.abc import Collection, Iterator

import numpy as np

from fomo_ros.calibration.measurement import Measurement, not_calibrated
from fomo_ros.model.calibration import CENTRE, Calibration, Units
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.profile import Joint

_FOLD_WITHIN = 15.0  # degrees from the model's fold; owners' arms rest within 11
_ON_TABLE = (-0.06, 0.03)  # metres above it at which the model may put a hand that lies there
# LeRobot has its owner hold each joint in the middle, and makes that 180°. A range that lies evenly
# about it gives a sound zero, though it stops short of both ends.
_EVENLY = 10.0  # degrees
_EVEN_SHARE = 0.75
_AJAR, _OPEN = 0.25, 0.5  # shares of a gripper's range


def check_ranges(
    calibration: Calibration, measurement: Measurement, joints: Collection[int]
) -> Iterator[str]:
    """Refuse these joints' ranges, from which their zeros follow, if wrong. Yields doubts."""
    profile, faults = calibration.profile, []
    spans = [(index, span) for index in joints if (span := measurement.ranges.get(index))]
    for index, (low, high) in spans:
        joint = profile.joints[index]
        least, most = joint.travel or (0, np.inf)
        even = measurement.imported and abs((low + high) / 2 - CENTRE) <= _EVENLY
        if high - low > most:
            faults.append(
                f"{joint.name} spans {high - low:.0f}°, and can travel {most:.0f}° at most: its "
                "horn slips, or it crossed its encoder's seam"
            )
        elif high - low < least * (_EVEN_SHARE if even and not joint.grips else 1):
            faults.append(
                f"{joint.name} spans only {high - low:.0f}°, and travels {least:.0f}° or more"
            )
    if faults:
        again = "Run `lerobot-calibrate` again" if measurement.imported else "Calibrate again"
        raise not_calibrated(
            f"{'; '.join(faults)}. That would put its zero, and so the whole arm, in the wrong "
            f"place. {again}, and take it to both of its stops."
        )
    for index, (low, high) in spans:
        if (joint := profile.joints[index]).grips:
            yield from _check_shut(joint, (calibration.fold[index] - low) / (high - low))


def check_fold(calibration: Calibration, chain: Chain, table: float | None) -> None:
    """Refuse a home in which the arm would not stay without torque."""
    profile = calibration.profile
    radians = Units.of(profile, calibration).radians(calibration.fold)
    middle = (calibration.measured_low + calibration.measured_high) / 2
    # A fixed zero takes no account of how the horn sits, and a narrowed range has another middle.
    angles = np.degrees(radians), (calibration.fold - middle) * profile.signs
    away = {
        joint.name: float(np.nanmin([abs(each[index] - joint.fold) for each in angles]))
        for index, joint in enumerate(profile.joints)
        if joint.fold is not None
    }
    unfolded = [f"{name} is {off:.0f}°" for name, off in away.items() if off > _FOLD_WITHIN]
    if not unfolded:
        return
    frames, folding = chain.poses(radians), set(map(profile.index, away))
    upward = [
        (frames[shape.link] @ shape.origin)[2] * [*shape.half, 1]
        for shape in chain.shapes
        if folding <= {link.column for link in chain.lineage(shape.link)}
    ]
    lowest = min((row[3] - np.abs(row[:3]).sum() for row in upward), default=np.inf)
    if table is None or not _ON_TABLE[0] <= lowest - table <= _ON_TABLE[1]:
        raise not_calibrated(
            f"the arm is not folded: {' and '.join(unfolded)} from it. Home is where the arm goes "
            "limp, so it would fall from there. Lean the upper arm right back, lay the forearm on "
            "it, let go, and calibrate again."
        )


def _check_shut(joint: Joint, up_its_range: float) -> Iterator[str]:
    share = up_its_range if joint.sign > 0 else 1 - up_its_range
    words = (
        f"{joint.name} rests {share:.0%} open. If it is in fact shut, it counts the other way, "
        f"and `grip` 0 would open it: copy the profile, and give {joint.name} "
        f"`sign: {-joint.sign}`."
    )
    if share > _OPEN:
        raise not_calibrated(f"{words} Otherwise shut it, and calibrate again.")
    if share > _AJAR:
        yield f"Warning: {words}"
