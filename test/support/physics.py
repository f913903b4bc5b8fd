"""An arm under physics, with the guard and the driver, on the virtual clock.

rig = physics_rig(tmp_path, seed=3, volts=5, gain=16)  # rig.world is the truth
"""

from dataclasses import replace
from functools import cache

import numpy as np

from fomo_ros.bus.registers import Register
from fomo_ros.sim.physics.deviations import Deviations
from fomo_ros.sim.physics.world import World
from fomo_ros.sim.servos.supply import STOCK, STOCK_READINGS, Supply
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.profiles import load_profile
from support.rig import Rig

SUPPLIES = (5, 7.4, 12)
GAINS = FACTORY_GAIN, LEROBOT_GAIN = (32, 16)

_profile = cache(load_profile)


def physics_world(robot="so101", seed=None, volts=7.4, gain=FACTORY_GAIN, deviate=None, **things):
    """With a seed it is some owner's arm, and without one the published arm.

    `deviate` overrides fields of its Deviations. The table is bare, unless `things` (World's
    cubes, bowl and zones) say otherwise.
    """
    profile = _profile(robot)
    deviations = None if seed is None else Deviations.drawn(profile, seed)
    if deviate:
        deviations = replace(deviations or Deviations(), **deviate)
    if volts == STOCK and seed is not None:
        volts = np.random.default_rng(seed).uniform(*STOCK_READINGS)
    options = {"cubes": (), "bowl": None} | things
    world = World(profile, supply=Supply.rated(volts), deviations=deviations, **options)
    for servo in world.servos:
        servo.set(Register.P_GAIN, gain)
    return world


def physics_rig(folder, robot="so101", **options):
    """A Rig on a `physics_world`, calibrated as its owner would."""
    world = physics_world(robot, **options)
    CalibrationFile(folder, world.profile).save(world.calibration, "typed", range(6))
    rig = Rig(folder, robot, bus=world.bus)
    rig.world = world
    return rig
