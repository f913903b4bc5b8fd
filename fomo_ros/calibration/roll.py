"""The zero of a wrist that rolls: the angle at which the moving jaw is on top.

An SO-101's has stops, and its zero lies midway between them. An SO-100's has none, so a person
shows it. LeRobot stores no range for it, and makes 180° of whatever its owner held.
"""

import numpy as np

from fomo_ros.calibration.measurement import MAX_SPAN, Measurement, not_calibrated
from fomo_ros.model.calibration import CENTRE, Zero
from fomo_ros.model.profile import Angles, Joint, Window

UPRIGHT = "with the moving jaw on top"


def rolls(joint: Joint) -> bool:
    """Whether a joint's zero has to be found though it need have no range."""
    return joint.window is Window.ABOUT_ZERO and joint.zero is None and joint.shut is None


def between_stops(joint: Joint, samples: Angles) -> Zero | None:
    """The zero that a sweep gives, across the encoder's seam too; None if there are no stops."""
    turned = np.unwrap(samples, period=360)
    if not joint.travel or (span := np.ptp(turned)) >= MAX_SPAN:
        return None
    if span < joint.travel[0]:
        raise not_calibrated(
            f"{joint.name} spans only {span:.0f}°, and travels {joint.travel[0]:.0f}° or more. "
            "Calibrate again, and turn it to both of its stops; or leave it alone."
        )
    return Zero(float(turned.min() + span / 2) % 360, fitted=False)


def find_zero(
    joint: Joint, index: int, measurement: Measurement, rest: float, earlier: float | None
) -> tuple[float, str]:
    """The zero, and what its owner should know. `earlier` is None if none can be kept."""
    span = measurement.ranges.get(index)
    if given := measurement.zeros.get(index):
        zero, remark = given.degrees, ""
    elif measurement.method == "manual" and (index in measurement.ranges or earlier is None):
        zero, remark = rest, f"{joint.name}'s zero is as it rests, which must be {UPRIGHT}."
    elif span and span[1] - span[0] >= (joint.travel or (MAX_SPAN,))[0]:
        zero, remark = (span[0] + span[1]) / 2, ""
    elif earlier is not None:
        zero, remark = earlier, ""
    else:
        zero = CENTRE
        remark = (
            f"{joint.name}'s zero is taken to be {CENTRE:.0f}°. If that is not {UPRIGHT}, run "
            "`fomo calibrate --manual`, and turn only that joint."
        )
    if abs(rest - zero) > 180:
        raise not_calibrated(
            f"{joint.name} rests at {rest:.0f}°, across its encoder's seam from its zero at "
            f"{zero:.0f}°. Calibrate again, and leave it {UPRIGHT}."
        )
    return zero, remark
