"""Reducing what a person showed to a few keyframes that stay close to it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fomo_ros.model.path import speed_to_take, top_speed
from fomo_ros.model.profile import Angles
from fomo_ros.safety.rules import MAX_HOLD
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_FRAMES

MAX_RECORD_SECONDS = 120.0
TOLERANCE = 2.0  # degrees that any joint may stray from what was shown

_FIT = 1.7  # leaves room for the rounding of stored angles, and for the samples' spacing
_ROUGHER = 1.5
_RESTING = 0.4  # degrees of tremor in a hand that is keeping still
_PAUSE = 0.5  # seconds of rest that are meant
_SLOWEST = 1.0  # °/s


@dataclass(frozen=True)
class Lesson:
    """What was learnt."""

    frames: list[MotionFrame]
    error: float  # degrees
    slowed: int  # frames that were shown faster than the rules allow


def learn(times: Angles, shown: Angles, scene: PlanningScene) -> Lesson:
    """Keyframes for samples, in servo degrees, that begin at the fold."""
    profile, home = scene.profile, scene.calibration.home
    moved = np.ptp(shown, axis=0) > TOLERANCE
    if not moved.any():
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"Nothing was recorded: no joint moved more than {TOLERANCE:.0f}°. "
            "Move the arm by hand while it is limp.",
        )
    samples = np.clip(shown, *scene.window)
    # A gripper that took no part may be holding something when the motion is played.
    joints = [i for i, joint in enumerate(profile.joints) if moved[i] or not joint.grips]
    pauses, fit = _pauses(times, samples), _FIT
    corners, error = _corners(samples, pauses, fit)
    while len(corners) > MAX_FRAMES:  # a rougher recording is better than none
        fit *= _ROUGHER
        corners, error = _corners(samples, pauses, fit)
    frames, slowed = [], 0
    if np.abs(samples[0] - home)[joints].max() > _RESTING:
        corners.insert(0, 0)  # it began with the head turned: go there first
    for before, corner in pairwise(corners):
        origin = samples[before] if corner else home
        left, (arrived, gone) = _rest(samples, before)[1], _rest(samples, corner)
        distance = float(np.abs(samples[corner] - origin).max())
        shown_speed = speed_to_take(distance, max(times[arrived] - times[left], 0.01))
        most = top_speed(origin, samples[corner], profile.speeds)
        slowed += bool(corner and shown_speed > most)
        pause = float(times[gone] - times[arrived])
        meant = pause >= _PAUSE and corner not in (0, corners[-1])
        frames.append(
            MotionFrame(
                {profile.names[i]: round(float(samples[corner, i] - home[i]), 2) for i in joints},
                speed_dps=round(min(max(shown_speed, _SLOWEST), most), 1),
                hold_s=round(min(pause, MAX_HOLD), 2) if meant else 0.0,
            )
        )
    return Lesson(frames, error + float(np.abs(samples - shown).max()), slowed)


def _rest(samples: Angles, index: int) -> tuple[int, int]:
    """The first and last sample of the stay at one."""
    away = np.flatnonzero(np.abs(samples - samples[index]).max(axis=1) > _RESTING)
    after = int(np.searchsorted(away, index))
    return (
        int(away[after - 1]) + 1 if after else 0,
        int(away[after]) - 1 if after < len(away) else len(samples) - 1,
    )


def _pauses(times: Angles, samples: Angles) -> list[int]:
    """The first sample, one in each pause that was meant, and the last."""
    kept, index, last = [0], 0, len(samples) - 1
    while index < last:
        gone = _rest(samples, index)[1]
        middle = (index + gone) // 2
        if times[gone] - times[index] >= _PAUSE and gone < last:
            travelled = np.abs(samples[kept[-1] : middle + 1] - samples[middle]).max()
            remaining = np.abs(samples[middle:] - samples[middle]).max()
            if min(travelled, remaining) > TOLERANCE:
                kept.append(middle)
        index = gone + 1
    return [*kept, last]


def _corners(samples: Angles, required: list[int], fit: float) -> tuple[list[int], float]:
    """Douglas and Peucker's simplification, for a line that must also be followed in order."""
    corners, worst = [required[0]], 0.0
    pending = required[:0:-1]
    while pending:
        stretch = samples[corners[-1] : pending[-1] + 1] - samples[corners[-1]]
        chord = stretch[-1]
        shares = np.clip(stretch @ chord / max(float(chord @ chord), 1e-9), 0, 1)
        # Going back along the line is straying from it.
        errors = np.abs(stretch - np.outer(np.maximum.accumulate(shares), chord)).max(axis=1)
        if errors.max() > fit:
            pending.append(corners[-1] + int(errors.argmax()))
        else:
            corners.append(pending.pop())
            worst = max(worst, float(errors.max()))
    return corners, worst
