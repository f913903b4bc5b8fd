"""The simulated servos of a robot's profile, and the calibration that fits them."""

import numpy as np

from fomo_ros.arm.calibration import Calibration
from fomo_ros.arm.profile import Profile
from fomo_ros.sim.servo import SimServo


def folded_servos(profile: Profile) -> list[SimServo]:
    """A limp arm at rest, with its end stops."""
    return [SimServo(joint.id, joint.sim_rest, joint.sim_travel) for joint in profile.joints]


def true_calibration(profile: Profile) -> Calibration:
    """What a careful owner would measure on that arm."""
    rows = [(joint.sim_rest, *(joint.sim_travel or (np.nan, np.nan))) for joint in profile.joints]
    return Calibration(profile, *np.array(rows, dtype=float).T)
