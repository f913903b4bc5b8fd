"""The simulated servos of a robot's profile, and the calibration that fits them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK, Register
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.profile import Profile
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.store.calibration import CalibrationFile


def folded_servos(profile: Profile) -> list[SimServo]:
    """A limp arm at rest, with its end stops."""
    return [SimServo(joint.id, joint.sim_rest, joint.sim_travel) for joint in profile.joints]


def true_calibration(profile: Profile) -> Calibration:
    """What a careful owner would measure on that arm."""
    rows = [(joint.sim_rest, *(joint.sim_travel or (np.nan, np.nan))) for joint in profile.joints]
    return Calibration(profile, *np.array(rows, dtype=float).T)


def seed_calibration(folder: Path, profile: Profile) -> None:
    """Give a folder that has no calibration the true one."""
    file = CalibrationFile(folder, profile)
    if not file.path.exists():
        file.save(true_calibration(profile), "simulated", range(len(profile.joints)))


def calibrate_like_lerobot(
    profile: Profile, servos: Sequence[SimServo]
) -> dict[str, dict[str, int]]:
    """Store each joint's travel in its servo, and return the document of LeRobot's file."""
    document = {}
    for joint, servo in zip(profile.joints, servos, strict=True):
        ends = [round(end / DEGREES_PER_TICK) for end in joint.sim_travel or ()]
        low, high = ends or (0, MAX_TICK)
        servo.set(Register.MIN_LIMIT, low)
        servo.set(Register.MAX_LIMIT, high)
        entry = {"id": joint.id, "drive_mode": 0, "homing_offset": 0}
        document[joint.name] = entry | {"range_min": low, "range_max": high}
    return document
