"""The simulated servos of a robot's profile, and the calibration that fits them."""

from pathlib import Path

import numpy as np

from fomo_ros.arm.calibration import Calibration
from fomo_ros.arm.profile import Profile
from fomo_ros.sim.servo import SimServo
from fomo_ros.store.calibration import CalibrationFile


def folded_servos(profile: Profile) -> list[SimServo]:
    """A limp arm at rest, with its end stops."""
    return [SimServo(joint.id, joint.sim_rest, joint.sim_travel) for joint in profile.joints]


def true_calibration(profile: Profile) -> Calibration:
    """What a careful owner would measure on that arm."""
    rows = [(joint.sim_rest, *(joint.sim_travel or (np.nan, np.nan))) for joint in profile.joints]
    return Calibration(profile, *np.array(rows, dtype=float).T)


def seed_calibration(folder: Path, profile: Profile) -> None:
    """Give a folder that has no calibration the true one, as a first calibration would."""
    file = CalibrationFile(folder, profile)
    if not file.path.exists():
        file.adopt(true_calibration(profile), "simulated", range(len(profile.joints)))
