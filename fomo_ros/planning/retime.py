"""Slowing a path wherever it closes on the table or a link, without changing its way."""

import math

import numpy as np

from fomo_ros.model.path import MAX_ACCELERATION, STEP, accelerations
from fomo_ros.model.profile import Angles
from fomo_ros.safety.proximity import STRIDE, Sweep, closing_speed
from fomo_ros.safety.validator import PlanningScene

_LEEWAY = 0.95  # of the speed allowed: the validator will look at other rows
# A slower path shows what its strides passed over before, so it is looked at again.
_LEEWAYS = (1.0, 0.97, 0.97, 0.97)
_SPARE = 0.8  # of the acceleration that the path leaves over, which changes of pace may use


def slowed(rows: Angles, scene: PlanningScene) -> Angles:
    """The same way from rest to rest, slow enough in the bands for a touch."""
    for leeway in _LEEWAYS if len(rows) > 1 else ():
        haste = np.concatenate([_haste(sweep) for sweep in scene.sweeps(rows)])
        if haste.max() * leeway <= 1:
            break
        rows = _stretched(rows, haste)
    return rows


def _stretched(rows: Angles, haste: Angles) -> Angles:
    # Once it is slower, the validator's strides fall elsewhere: each heeds its neighbours too.
    around = np.pad(haste, 1, constant_values=1.0)
    haste = np.max([around[:-2], haste, around[2:]], axis=0).clip(min=1.0)
    paces = _eased(1 / haste.repeat(STRIDE)[: len(rows) - 1], rows)
    times = np.append(0.0, np.cumsum(1 / paces))
    steps = np.linspace(0, times[-1], math.ceil(times[-1]) + 1)
    return np.column_stack([np.interp(steps, times, joint) for joint in rows.T])


def _haste(sweep: Sweep) -> Angles:
    """For each stride, how many times too fast it is."""
    shares = sweep.closing / (closing_speed(sweep.before_band) * _LEEWAY)
    haste: Angles = shares.max(axis=1, initial=0.0)
    return haste


def _eased(limits: Angles, rows: Angles) -> Angles:
    """For each step a pace within its limit, where 1 is the path's own, that changes gently."""
    speeds = np.abs(np.diff(rows, axis=0)).max(axis=1).clip(min=1e-9).tolist()
    bends = np.abs(accelerations(rows)).max(axis=1) * STEP**2
    used, paces = np.maximum(bends[:-1], bends[1:]).tolist(), limits.tolist()
    for order, back in ((range(1, len(paces)), -1), (range(len(paces) - 2, -1, -1), 1)):
        for step in order:
            pace = paces[step + back]
            spare = max(MAX_ACCELERATION * STEP**2 - used[step] * pace, 0.0) * _SPARE
            paces[step] = min(paces[step], pace + spare / speeds[step])
    return np.array(paces)
