"""A first pass over a data set, for what it does not say of itself: its units, and its ranges.

A real joint reads whole ticks. The step between its values is therefore 360/4095 in degrees, and
in −100 to 100 it gives the joint's calibrated range away.
"""

from enum import Enum

import numpy as np

from fomo_ros.bus.registers import MAX_TICK
from fomo_ros.checking.dataset import Dataset, Episode
from fomo_ros.lerobot.units import MOTORS
from fomo_ros.model.profile import Angles

ARM = slice(0, len(MOTORS) - 1)  # the gripper is always 0 to 100
DEGREE_STEP = 360 / MAX_TICK

_SAME_STEP = 0.003
_RANGE_STEPS = (0.95 * 200 / MAX_TICK, 200 / 1500)  # of a range from a whole turn to 130°
_ENOUGH_VALUES = 12
_ENOUGH_EPISODES = 50
_OFF_GRID = 0.1  # of a step
_RADIANS = 2 * np.pi + 0.01
_TICKS = 400.0
_STRETCHED_OUT = 125.0  # degrees of shoulder or elbow that only the old zeros give


class Units(str, Enum):
    """What an arm joint's values are."""

    DEGREES = "degrees"
    RANGE = "range"  # −100 to 100
    OLD_DEGREES = "old_degrees"  # from the outstretched arm, as LeRobot had it until June 2025


class Survey:
    """Arrays are by arm and joint, of the episodes whose units are LeRobot's."""

    def __init__(self, dataset: Dataset) -> None:
        self.episodes = self.frames = 0
        self.seconds = 0.0
        self.low = np.full((len(dataset.arms), len(MOTORS)), np.nan)  # of the states
        self.high = self.low.copy()
        self._steps: list[Angles] = []
        self._saturates = False
        for episode in dataset.episodes():
            self._take(episode)
        self.steps = np.apply_along_axis(_usual, 0, np.array([*self._steps, self.low * np.nan]))
        self.units, self.evidence = self._decide(dataset)

    def _take(self, episode: Episode) -> None:
        self.episodes += 1
        self.frames += len(episode.times)
        self.seconds += float(episode.times[-1])
        if any(map(foreign_units, episode.states)):
            return
        states = episode.states
        self.low = np.fmin(self.low, np.fmin.reduce(states, axis=1))
        self.high = np.fmax(self.high, np.fmax.reduce(states, axis=1))
        self._saturates |= bool((np.abs([states, episode.actions])[..., ARM] == 100).any())
        if len(self._steps) < _ENOUGH_EPISODES:
            self._steps.append(np.array([list(map(encoder_step, arm.T)) for arm in states]))

    def _decide(self, dataset: Dataset) -> tuple[Units, str]:
        """The units, and what shows them; empty if nothing does."""
        if not dataset.has_suffix and (self.high[:, 1:3] > _STRETCHED_OUT).any():
            return Units.OLD_DEGREES, "the joints' names and values"
        steps = self.steps[:, ARM]
        in_degrees = np.abs(steps / DEGREE_STEP - 1) < _SAME_STEP
        in_range = (steps > _RANGE_STEPS[0]) & (steps < _RANGE_STEPS[1]) & ~in_degrees
        if in_degrees.sum() != in_range.sum():
            units = Units.DEGREES if in_degrees.sum() > in_range.sum() else Units.RANGE
            return units, "the encoders' step"
        if (np.abs([self.low, self.high])[..., ARM] > 100).any():
            return Units.DEGREES, "values beyond ±100"
        if self._saturates:
            return Units.RANGE, "values that end at ±100"
        # LeRobot dropped the model's number from this name as it made degrees the default.
        return Units.RANGE if "so10" in dataset.robot_type.lower() else Units.DEGREES, ""


def encoder_step(values: Angles) -> float:
    """The step that these readings are multiples of; NaN if they are not an encoder's."""
    values = values[np.isfinite(values)]
    gaps = np.diff(np.unique(values))
    if len(gaps) < _ENOUGH_VALUES:
        return np.nan
    step = gaps[gaps < 1.5 * gaps.min()].mean()
    near = gaps[gaps < 20 * step]
    ticks = np.round(near / step)
    on_grid = len(near) >= _ENOUGH_VALUES and np.abs(near / step - ticks).max() < _OFF_GRID
    # A computed ramp has a step too, but only one speed.
    speeds = np.unique(np.round(np.abs(np.diff(values)) / step))
    return float(near.sum() / ticks.sum()) if on_grid and len(speeds) > 2 else np.nan


def foreign_units(values: Angles) -> str:
    """What one arm's rows are in, if that is "radians" or "ticks"; otherwise empty."""
    joints = values[np.isfinite(values).all(axis=1)][:, ARM]
    if not len(joints):
        return ""
    if (np.median(np.abs(joints), axis=0) > _TICKS).any():
        return "ticks"
    if np.abs(joints).max() > _RADIANS:
        return ""
    # An arm may also stay within 6° of mid-range, and then its values are a tick or more apart.
    gaps = np.concatenate([np.diff(np.unique(joint)) for joint in joints.T])
    return "radians" if len(gaps) and gaps.min() < _RANGE_STEPS[0] else ""


def _usual(estimates: Angles) -> float:
    known = estimates[np.isfinite(estimates)]
    return float(np.median(known)) if len(known) else np.nan
