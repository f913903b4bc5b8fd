"""The shipped robots as the geometry tests need them."""

import shutil
from functools import cache
from typing import NamedTuple

import numpy as np

from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.profile import Profile
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.store.profiles import PROFILES, load_profile
from fomo_ros.store.urdf import load_chain

ROBOTS = ("fomo", "so100", "so101")


class Model(NamedTuple):
    profile: Profile
    chain: Chain
    calibration: Calibration
    units: Units

    def degrees(self, **offsets):
        """Servo degrees at these offsets from home."""
        return self.calibration.home + np.array([offsets.get(n, 0) for n in self.profile.names])

    def radians(self, **offsets):
        return self.units.radians(self.degrees(**offsets))


@cache
def model(robot="fomo"):
    profile = load_profile(robot)
    calibration = true_calibration(profile)
    return Model(profile, load_chain(profile), calibration, Units.of(profile, calibration))


def offsets(**degrees):
    """Joints and degrees, as a request lists them."""
    return [{"joint": joint, "deg": value} for joint, value in degrees.items()]


def edited_robot(folder, file="robot.yaml", old="", new=""):
    """The path of an owner's copy of Fomo's profile, with one change to one of its files."""
    shutil.copytree(PROFILES / "fomo", folder, dirs_exist_ok=True)
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new, 1))
    return str(folder / "robot.yaml")
