"""Measuring an arm's wear: each joint swings a little about a pose in which it bears no weight.

A loaded joint rests on one flank of its gears, and shows no backlash, so the arm stands upright.
Times are the driver's own steps along the path, so a caller that is held up spoils nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.calibration import Calibration
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles
from fomo_ros.model.statics import Statics
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import DriverState

# Moves every joint to these degrees at this speed, and returns the states that it passed.
Mover = Callable[[Angles, float], Sequence[DriverState]]
_Reals = NDArray[np.float64]

SWING = 22.0  # degrees to either side: a link must lean well past its balance to flop over
_LEAN, _TAKE_UP = 45.0, 5.0  # degrees
_SLOW, _FAST, _TRAVEL, _LIFT = 10.0, 25.0, 45.0, 90.0  # °/s
_CROSSING = 0.7  # seconds in which a motor crosses its backlash
_RUN_UP = 12.0  # degrees after which a joint has come up to speed
_STANDING = 0.3  # degrees
_BEARS = 0.02  # N·m
_HEAVY = 0.15  # N·m over a swing, from which a link's flopping on its horn shows
_GRID = 0.02  # seconds
_LONGEST_GAP = 0.25  # seconds between two states


@dataclass(frozen=True)
class JointFigures:
    """One servo and its horn."""

    backlash_deg: float
    friction_v: float  # the volts on its motor that only overcome friction
    volts_per_dps: float  # and those for each °/s: its back EMF, which tells its gears
    lag_s: float
    horn_play_deg: float | None  # None for a link that is too light to tell


@dataclass(frozen=True)
class Exercise:
    """What one run measured."""

    joints: dict[str, JointFigures]
    rest_v: float
    lowest_v: float  # as it lifts the arm


class _Sweep(NamedTuple):
    """One swing, evenly in time. Each array is signed so that the way it went is positive."""

    speed: _Reals  # of the goal
    behind: _Reals  # degrees by which the shaft trails its goal
    angle: _Reals  # of the shaft, from the middle of the swing
    volts: _Reals  # on the motor

    def steady(self, values: _Reals) -> float:
        """Over the same angles at any speed, and evenly about the middle where there is room."""
        begin = _RUN_UP - self.angle[-1]
        among = (self.angle > begin) & (self.angle < (-begin if begin < 0 else np.inf))
        return float(np.median(values[among if among.any() else -1]))


def balanced_poses(calibration: Calibration, statics: Statics) -> Angles:
    """For each joint, a pose in which it bears nothing and has room to swing.

    The others lean toward home, so that their weight takes up their own play.
    """
    room = np.minimum(SWING + 1, (calibration.high - calibration.low) / 2)
    low, high = calibration.low + room, calibration.high - room
    weights = statics.at(calibration.zero[np.newaxis]).weight[0]
    bearing = calibration.profile.folds & (np.abs(weights) > _BEARS)

    def balanced(poses: Angles, free: Angles) -> Angles:
        for step in np.geomspace(10, 0.1, 60):  # each turns against its load, by ever less
            poses = np.clip(poses - step * free * np.sign(statics.at(poses).weight), low, high)
        return poses

    upright = balanced(np.where([bearing], calibration.zero, calibration.home), bearing)
    leaning = upright + bearing * np.clip(calibration.home - upright, -_LEAN, _LEAN)
    return balanced(leaning.repeat(len(bearing), axis=0), np.diag(bearing))


def exercise(
    calibration: Calibration, statics: Statics, move: Mover, begin: Callable[[str], None]
) -> Exercise:
    """Raise the arm, swing each joint, lift briskly, and fold. `begin` hears each joint's name."""
    names, figures = calibration.profile.names, {}
    volts: list[float] = []

    def watched(degrees: Angles, speed: float) -> Sequence[DriverState]:
        states = move(degrees, speed)
        volts.extend(float(np.median([servo.voltage for servo in s.servos])) for s in states)
        return states

    for index, pose in enumerate(balanced_poses(calibration, statics)):
        begin(names[index])
        swing = np.eye(len(names))[index] * SWING
        tipping = np.ptp(statics.at(np.array([pose + swing, pose - swing])).weight[:, index])
        swing /= 1 if tipping > _BEARS else 2
        ends = np.clip([pose + swing, pose - swing], calibration.low, calibration.high)
        watched(ends[1] + swing / 5, _TRAVEL)
        move(ends[1], _SLOW)  # so that the first swing turns back as the second does
        slow = [_sweep(move(end, _SLOW), index, pose[index]) for end in ends]
        fast = []
        for start, end in (ends[::-1], ends):
            # Worn gears that turn back at speed rattle, so their play is taken up first.
            move(start + np.sign(end - start) * _TAKE_UP, _SLOW)
            fast.append(_sweep(move(end, _FAST), index, pose[index]))
        figures[names[index]] = _figures(slow, fast, heavy=bool(tipping > _HEAVY))
    half_way = (pose + calibration.home) / 2
    for end in (half_way, pose, half_way):
        watched(end, _LIFT)
    move(calibration.home, _TRAVEL)
    return Exercise(figures, max(volts), min(volts))


def _sweep(states: Sequence[DriverState], index: int, middle: float) -> _Sweep:
    seen = {s.command.step * STEP: s.servos[index] for s in states if s.command.running}
    times = np.array([*seen])
    if len(times) < 2 or np.diff(times, prepend=0).max() > _LONGEST_GAP:
        raise Refusal(
            Code.TIMEOUT,
            "Too few readings came to measure a joint. Try again when this machine is less busy.",
        )
    table = np.array([(s.commanded_deg, s.position_deg, s.load * s.voltage) for s in seen.values()])
    columns = (table - [middle, middle, 0]).T * np.sign(table[-1, 0] - table[0, 0])
    # The last state may be from long after the goal arrived.
    grid = np.arange(0, times[-2], _GRID)
    goals, angles, volts = (np.interp(grid, times, column) for column in columns)
    return _Sweep(np.gradient(goals, _GRID), goals - angles, angles, volts)


def _figures(slow: Sequence[_Sweep], fast: Sequence[_Sweep], heavy: bool) -> JointFigures:
    """Gravity helps one way as much as it hinders the other, so the mean of both has none."""
    speed, volts, behind = (
        [np.mean([each.steady(getattr(each, what)) for each in both]) for both in (slow, fast)]
        for what in ("speed", "volts", "behind")
    )
    faster = float(speed[1] - speed[0])
    per_dps = float(volts[1] - volts[0]) / faster
    # Play shows both ways; a knock or a rough spot, only once.
    crossings = np.min([_crossing(sweep, per_dps, heavy) for sweep in slow], axis=0)
    return JointFigures(
        backlash_deg=round(float(crossings[0]), 1),
        friction_v=round(float(volts[0] - per_dps * speed[0]), 3),
        volts_per_dps=round(per_dps, 4),
        lag_s=round(float(behind[1] - behind[0]) / faster, 3),
        horn_play_deg=round(float(crossings[1]), 1) if heavy else None,
    )


def _crossing(sweep: _Sweep, per_dps: float, heavy: bool) -> tuple[float, float]:
    """The degrees of backlash, and of play in the horn, from the moment when the load changes side.

    The volts that do not turn the shaft are a straight line in its angle: friction and gravity.
    Backlash adds a hump, as the motor turns without the shaft. A loose horn adds a step, as the
    link flops over.
    """
    idle = sweep.volts - per_dps * np.gradient(sweep.angle, _GRID)
    times = np.arange(len(idle)) * _GRID
    setting_off = times < _CROSSING
    left = idle - np.polyval(
        np.polyfit(sweep.angle[~setting_off], idle[~setting_off], 1), sweep.angle
    )
    # Friction holds a light link on its flank, so that crosses as it sets off. Weight drops a
    # heavy one across later, and the motor gives way.
    flop = times[np.argmin(np.convolve(left * ~setting_off, np.ones(8), "same"))]
    flopping = (np.abs(times - flop - _CROSSING / 6) < _CROSSING / 2) & ~setting_off
    flopped = (times > flop) & heavy & (times[-1] - flop > _CROSSING)
    terms, plain = np.c_[np.ones(len(idle)), sweep.angle, flopped], ~(setting_off | flopping)
    line = np.linalg.lstsq(terms[plain], idle[plain], rcond=None)[0]
    turned = (idle - terms @ line) * _GRID / per_dps
    standing = np.maximum.accumulate(sweep.angle) < sweep.angle[0] + _STANDING
    backlash = max(turned[standing].clip(min=0).sum(), -turned[flopping].sum(), 0.0)
    return backlash, max(line[2] / line[1], 0.0) if flopped.any() else 0.0
