"""The way home: up, across, and down into the fold.

What stands on the table is unknown, so a low gripper must not be swept across it. A way that is
high enough, or stays near the fold, is left straight.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fomo_ros.model.arm_model import ArmModel
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.inverse import Goal, Solver
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.planning.detours import find_way
from fomo_ros.safety.rules import FOLD_TOLERANCE
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Refusal

# Metres
_LOW, _CLEAR = 0.15, 0.20  # the tip's height above the base: too low to travel at, and the aim
_OWN_SPACE = 0.08  # about the folded tip, where nothing stands
_RUNG = 0.02  # between the poses of a rise

_SAMPLES = 30
_TRAVEL_COST = 0.0003  # metres off the vertical that are worth a degree


def ways_home(here: Angles, home: Angles, scene: PlanningScene) -> Iterator[Angles]:
    """Ways that lift clear, as close poses from `here` on.

    The second takes no joint away from its fold, which is all that a hot or weak arm may do.
    """
    for only_folding in (False, True):
        with suppress(Refusal):  # an arm that has no inverse kinematics
            up = _rise(here, home if only_folding else None, scene)
            down = _rise(home, up[-1] if only_folding else None, scene)[::-1]
            if across := find_way(up[-1], down[0], scene):
                yield np.array([*up, *across, *down[1:]])


def lying_down(rows: Angles, calibration: Calibration) -> Mask:
    """The rows with which a path from elsewhere ends, once it is as good as folded."""
    away = (np.abs(rows - calibration.home) * calibration.profile.folds).max(
        axis=1
    ) > FOLD_TOLERANCE
    last: Mask = ~np.logical_or.accumulate(away[::-1])[::-1] & away.any()
    return last


def sweeps(here: Angles, home: Angles, scene: PlanningScene) -> bool:
    """Whether the straight way home would take the tip low across the table."""
    # A fold that has only turned came by the way that it goes back.
    if not ArmModel.of(scene.chain, scene.calibration).unfolded(here[np.newaxis]).item():
        return False
    tips = _tips(np.linspace(here, home, _SAMPLES, dtype=np.float64), scene)
    away = np.linalg.norm(tips[:, :2] - tips[-1, :2], axis=1) > _OWN_SPACE
    return bool((away & (tips[:, 2] < _LOW)).any())


def _rise(start: Angles, toward: Angles | None, scene: PlanningScene) -> list[Angles]:
    """Poses that take the tip straight up, as far as it can be with joints only going `toward`."""
    arm = Solver(scene.chain, scene.units, scene.window).arm
    bends = np.isin(range(len(start)), arm[1:])
    poses, (x, y, z) = [start], _tips(start, scene)
    for height in np.arange(z + _RUNG, _CLEAR + _RUNG / 2, _RUNG):
        last, goal = poses[-1], Goal(np.array([x, y, height]))
        low, high = scene.window if toward is None else np.sort([last, toward], axis=0)
        window = np.where(bends, low, last), np.where(bends, high, last)
        tried = Solver(scene.chain, scene.units, window).approximations(goal, last)
        misses = np.linalg.norm(_tips(tried, scene) - goal.point, axis=1)
        poses.append(tried[(misses + _TRAVEL_COST * np.abs(tried - last).sum(axis=1)).argmin()])
    return poses


def _tips(poses: Angles, scene: PlanningScene) -> Vector:
    return scene.chain.pose(scene.units.radians(poses), scene.chain.tip)[..., :3, 3]
