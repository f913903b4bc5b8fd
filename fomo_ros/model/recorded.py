"""A recording of goals and positions, watched as the driver watches a live arm."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fomo_ros.model.arm_model import ArmModel
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.motor import Motor
from fomo_ros.model.observer import JointObserver, Observer
from fomo_ros.model.profile import Angles

TOP_SPEED = 300.0  # °/s, at which a servo's own ramp moves its goal

# Ordinary work leans on the table. A contact is a block once, in shares of full duty:
_FIRM = 0.39  # the joint pushes this hard beyond its load,
_JAMMED = 0.28  # or stands while its goal draws this far away
_BRIEFEST = 0.1  # seconds: a recorder's hiccup looks like a shorter contact
_GAP = 0.3  # seconds between two contacts that are taken for one


@dataclass(frozen=True)
class Span:
    """A time during which one joint pushed on something."""

    joint: str
    start_s: float
    end_s: float
    torque: float  # N·m at most, beyond its load
    blocked: bool  # it was held firmly; otherwise it only touched


@dataclass(frozen=True, eq=False)
class Comparison:
    """What the model made of an episode. Arrays have a row for each frame."""

    expected: Angles  # where a free joint would have been, by the goals and what had been learnt
    external_torque: Angles  # N·m
    current: Angles  # A, that the servos should have reported
    spans: list[Span]  # in order of time. A gripper that closes on something has none

    @property
    def blocked(self) -> list[Span]:
        """The spans in which a joint was held firmly."""
        return [span for span in self.spans if span.blocked]


def compare(
    chain: Chain,
    calibration: Calibration,
    motor: Motor,
    times: Angles,
    goals: Angles,
    positions: Angles,
) -> Comparison:
    """Watch one episode, in servo degrees. Each frame's goal was sent after its position was read.

    Frames with a NaN, or whose time does not advance, are passed over.
    """
    profile = calibration.profile
    observer = Observer(profile, ArmModel.of(chain, calibration).statics, motor.fit)
    joints = observer.joints
    for joint in joints:
        joint.motor = motor
    goals = np.fmin(np.fmax(goals, calibration.measured_low), calibration.measured_high) + 0 * goals
    usable = np.isfinite(goals + positions).all(axis=1)
    usable &= np.diff(np.fmax.accumulate(times), prepend=-np.inf) > 0
    expected, torques, current, firmness = np.full((4, *goals.shape), np.nan)
    if usable.sum() < 2:
        return Comparison(expected, torques, current, [])
    frames = np.flatnonzero(usable)
    # A goal is in force at the next frame, and is answered after the servo's delay.
    at, sent = times[frames], goals[frames]
    in_force = np.vstack([positions[frames[0]], sent[:-1]])
    answered = np.transpose([np.interp(at - motor.fit.delay, at, each) for each in in_force.T])
    speeds = np.gradient(positions[frames], at, axis=0)
    current[frames] = motor.current(in_force - positions[frames], speeds)
    free, before = positions[frames[0]].tolist(), at[0]
    rows = zip(frames, at.tolist(), in_force, answered, strict=True)
    for frame, now, goal_row, answered_row in rows:
        goal, position = goal_row.tolist(), positions[frame].tolist()
        holding = any(each.joint.grips and each.contact == -each.joint.sign for each in joints)
        ends = zip(joints, free, answered_row.tolist(), strict=True)
        expected[frame] = free = [_free_step(*each, now - before) for each in ends]
        observer.observe(now, goal, position, holding)
        torques[frame] = [each.external_torque for each in joints]
        firmness[frame] = [_firmness(joint) for joint in joints]
        before = now
    spans = [
        span
        for index, name in enumerate(profile.names)
        for span in _spans(name, times, firmness[:, index], torques[:, index])
    ]
    return Comparison(expected, torques, current, sorted(spans, key=lambda span: span.start_s))


def _free_step(joint: JointObserver, position: float, goal: float, seconds: float) -> float:
    """Where a free shaft gets to: it closes on the error at which its load and friction hold it."""
    rest = max(goal - joint.usual_error(1.0), min(position, goal + joint.usual_error(-1.0)))
    settling = max(joint.lag - joint.motor.fit.delay, 1e-3)
    step = (rest - position) * -math.expm1(-seconds / settling)
    return position + max(-TOP_SPEED * seconds, min(step, TOP_SPEED * seconds))


def _firmness(joint: JointObserver) -> float:
    """NaN while it is free, and 1 or more once it is blocked."""
    detector, toward = joint.detector, joint.contact
    if not (detector and toward) or (joint.joint.grips and toward == -joint.joint.sign):
        return math.nan
    full = joint.motor.degrees_per_duty
    beyond = detector.least_error - max(joint.usual_error(toward), 0.0)
    drawn = min(detector.drawn, beyond) if detector.stuck else 0.0
    return max(beyond / (_FIRM * full), drawn / (_JAMMED * full))


def _spans(joint: str, times: Angles, firmness: Angles, torques: Angles) -> Iterator[Span]:
    touching = np.flatnonzero(~np.isnan(firmness))
    for frames in np.split(touching, np.flatnonzero(np.diff(times[touching]) > _GAP) + 1):
        if len(frames) and np.ptp(times[frames]) >= _BRIEFEST:
            start, end = times[frames[[0, -1]]].tolist()
            torque = float(np.abs(torques[frames]).max())
            yield Span(joint, start, end, torque, bool(firmness[frames].max() >= 1))
