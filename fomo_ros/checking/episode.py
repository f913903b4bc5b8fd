"""One episode's verdict: its faults, what the guard would alter, and where a joint was blocked."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from fomo_ros.checking.arms import RecordedArm
from fomo_ros.checking.dataset import Episode
from fomo_ros.checking.faults import Fault, joint_faults, units_fault
from fomo_ros.checking.replay import GRACE, LimitSpan, Replay, replay
from fomo_ros.model.calibration import Units
from fomo_ros.model.motor import LEROBOT_GAIN, Motor
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles
from fomo_ros.model.recorded import Comparison, compare
from fomo_ros.store.urdf import load_chain

ALTERED_MM = 5.0

_ROWS_AT_ONCE = 2000
_chain = cache(load_chain)


@dataclass(frozen=True)
class BlockedSpan:
    """A time in which a real joint did not go as a free one would."""

    joint: str
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Trace:
    """One arm in one episode. Angles are servo degrees."""

    arm: RecordedArm
    times: Angles
    actions: Angles
    states: Angles
    played: Replay
    modelled: Comparison
    missed_mm: Angles  # for each frame: how near the goals brought the tip to its action's


@dataclass
class Verdict:
    """Times count from the episode's start."""

    index: int
    frames: int
    seconds: float
    played: bool = True  # False if its values are in no known units
    altered_frames: int = 0
    worst_mm: float = 0.0
    limits: list[LimitSpan] = field(default_factory=list)
    ended: list[LimitSpan] = field(default_factory=list)
    blocked: list[BlockedSpan] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def judge(episode: Episode, arms: Sequence[RecordedArm]) -> Verdict:
    """The verdict alone, which is small."""
    return examine(episode, arms)[0]


def faults_of(episode: Episode, arms: Sequence[RecordedArm]) -> list[Fault]:
    """What is wrong with the recording itself."""
    faults = []
    for arm, told, read in zip(arms, episode.actions, episode.states, strict=True):
        if fault := units_fault(arm, told, read):
            faults.append(fault)
        else:
            faults += joint_faults(arm, episode.times, arm.degrees(told), arm.degrees(read))
    return [replace(fault, episode=episode.index) for fault in faults]


def examine(episode: Episode, arms: Sequence[RecordedArm]) -> tuple[Verdict, list[Trace]]:
    """The verdict, and what it rests on."""
    times, traces = episode.times, []
    for arm, told, read in zip(arms, episode.actions, episode.states, strict=True):
        if units_fault(arm, told, read):
            continue
        actions, states = arm.degrees(told), arm.degrees(read)
        poses = np.vstack([states, actions])
        if len(known := poses[np.isfinite(poses).all(axis=1)]):
            played = replay(arm, times, actions, known[0])
            missed = _missed_mm(arm, times, actions, played.goals)
            chain, motor = _chain(arm.calibration.profile), Motor(LEROBOT_GAIN, arm.volts)
            # An arm that was recorded under the guard was not sent the actions of an approach.
            sent = np.where((times < played.approach_s)[:, np.newaxis], np.nan, actions)
            modelled = compare(chain, arm.calibration, motor, times, sent, states)
            traces.append(Trace(arm, times, actions, states, played, modelled, missed))
    verdict = Verdict(episode.index, len(times), float(times[-1]), len(traces) == len(arms))
    verdict.faults = faults_of(episode, arms)
    if traces:
        missed = np.max([trace.missed_mm for trace in traces], axis=0)
        verdict.altered_frames = int((missed > ALTERED_MM).sum())
        verdict.worst_mm = float(missed.max())
    for trace in traces:
        verdict.limits += trace.played.limits
        verdict.ended += trace.played.endings
        verdict.blocked += [
            BlockedSpan(trace.arm.name_of(span.joint), span.start_s, span.end_s)
            for span in trace.modelled.blocked
        ]
    verdict.limits.sort(key=lambda span: span.start_s)
    verdict.blocked.sort(key=lambda span: span.start_s)
    return verdict, traces


def _missed_mm(arm: RecordedArm, times: Angles, actions: Angles, goals: Angles) -> Angles:
    # An unguarded servo stops at the end of its range too.
    wanted = _tips(arm, np.clip(actions, arm.low, arm.high))
    tips, first = _tips(arm, goals), np.round(times / STEP).astype(int)
    nearest = np.full(len(times), np.inf)
    for ahead in range(round(GRACE / STEP)):
        start, end = (tips[np.minimum(first + ahead + n, len(tips) - 1)] for n in (0, 1))
        way = end - start  # a fast tip passes its mark between two goals
        along = ((wanted - start) * way).sum(axis=1) / np.maximum((way**2).sum(axis=1), 1e-12)
        passing = start + along.clip(0, 1)[:, np.newaxis] * way
        nearest = np.minimum(nearest, np.linalg.norm(wanted - passing, axis=1))
    missed: Angles = np.nan_to_num(nearest * 1000)
    return missed


def _tips(arm: RecordedArm, rows: Angles) -> Angles:
    profile = arm.calibration.profile
    chain, radians = _chain(profile), Units.of(profile, arm.calibration).radians(rows)
    pieces = np.split(radians, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
    return np.vstack([chain.pose(piece, chain.tip)[:, :3, 3].copy() for piece in pieces])
