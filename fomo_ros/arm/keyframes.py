"""Turning keyframes into a validated path: a straight, ramped line from each to the next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from fomo_ros.arm import rules
from fomo_ros.arm.path import (
    MAX_DURATION,
    STEP,
    hold,
    ramp,
    ramp_duration,
    speed_to_take,
    top_speed,
)
from fomo_ros.arm.profile import Angles, Window
from fomo_ros.arm.situation import Situation
from fomo_ros.errors import Code, Refusal

MAX_KEYFRAMES = 200
_ON_THE_STOP = 0.25  # degrees: a pose that was saved on a stop can read this far past it


class Reference(IntEnum):
    """What a target is counted from."""

    ABSOLUTE = 0
    FROM_HOME = 1
    FROM_PRESENT = 2


@dataclass(frozen=True)
class Target:
    """Where one joint goes, in ROS's radians."""

    joint: str
    position: float
    reference: int = Reference.ABSOLUTE


@dataclass(frozen=True)
class Keyframe:
    """One ramp, and a rest after it."""

    targets: Sequence[Target] = ()
    home: bool = False  # the joints without a target go home
    speed: float = 0.0  # °/s; 0: the default
    seconds: float = 0.0  # in place of a speed
    hold_s: float = 0.0


@dataclass(frozen=True, eq=False)
class Stage:
    """A keyframe as planned."""

    target: Angles
    speed: float
    slowed: bool
    first_step: int
    last_step: int


@dataclass(frozen=True, eq=False)
class Plan:
    """A validated path, and where in it each keyframe is."""

    rows: Angles
    stages: Sequence[Stage]
    remarks: Sequence[str]


def plan_keyframes(keyframes: Sequence[Keyframe], situation: Situation) -> Plan:
    """The path from where the arm is through every keyframe, or the refusal of all of it."""
    if not 1 <= len(keyframes) <= MAX_KEYFRAMES:
        raise Refusal(
            Code.BAD_ARGUMENT, f"A goal takes 1 to {MAX_KEYFRAMES} keyframes, not {len(keyframes)}."
        )
    here = situation.state.commanded
    pieces, stages, remarks, step = [here[np.newaxis]], [], [], 0
    for number, keyframe in enumerate(keyframes, start=1):
        where = f" in frame {number}" if len(keyframes) > 1 else ""
        _check_timing(keyframe, where)
        target = _resolve(keyframe, here, situation, where)
        speed, slowed = _choose_speed(keyframe, here, target, situation)
        seconds = step * STEP + ramp_duration(np.abs(target - here).max(), speed) + keyframe.hold_s
        if not seconds <= MAX_DURATION:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"The command would last more than {MAX_DURATION:.0f} s{where}. Make it faster.",
            )
        rows = ramp(here, target, speed)
        barred = _is_way_home(here, target, situation) and situation.intrusion(
            np.vstack([here, rows])
        )
        if (
            barred
            and (detour := _joint_by_joint(here, target, speed, situation, set())) is not None
        ):
            rows = detour
            remarks.append("A keep-out zone bars the straight way home: one joint at a time.")
        pieces += [rows, hold(target, keyframe.hold_s)]
        last_step = step + len(rows) + len(pieces[-1])
        stages.append(Stage(target, speed, slowed, step, last_step))
        here, step = target, last_step
    path = np.vstack(pieces)
    situation.check(path)
    return Plan(path, stages, remarks)


def _check_timing(keyframe: Keyframe, where: str) -> None:
    for name, value, most in (
        ("speed", keyframe.speed, math.inf),
        ("seconds", keyframe.seconds, MAX_DURATION),
        ("hold_s", keyframe.hold_s, rules.MAX_HOLD),
    ):
        if not (math.isfinite(value) and 0 <= value <= most):
            limit = f"from 0 to {most:.0f}" if math.isfinite(most) else "finite and not negative"
            raise Refusal(Code.BAD_ARGUMENT, f"{name}{where} is {value:g}; it must be {limit}.")
    if keyframe.speed and keyframe.seconds:
        raise Refusal(Code.BAD_ARGUMENT, f"Give speed or seconds{where}, not both.")


def _resolve(keyframe: Keyframe, here: Angles, situation: Situation, where: str) -> Angles:
    profile, state, (low, high) = situation.profile, situation.state, situation.window
    home = situation.calibration.home
    origins = {
        Reference.ABSOLUTE.value: situation.units.zero,
        Reference.FROM_HOME.value: home,
        Reference.FROM_PRESENT.value: state.commanded,
    }
    # Going home does not let go of what the gripper holds.
    from_home = np.array([keyframe.home and not servo.grasping for servo in state.servos])
    target, named = np.where(from_home, home, here), set()
    for each in keyframe.targets:
        index = profile.index(each.joint)
        name = profile.names[index]
        if index in named:
            raise Refusal(Code.BAD_ARGUMENT, f"{name} has two targets{where}. Give it one.")
        if not abs(each.position) < 1e9 or each.reference not in origins:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"The target of {name}{where} needs a finite position, and reference 0, 1 or 2.",
            )
        named.add(index)
        offset = math.degrees(each.position) * profile.signs[index]
        target[index] = origins[each.reference][index] + offset
        from_home[index] = each.reference == Reference.FROM_HOME
    inside = np.clip(target, low, high)
    stops = from_home & [joint.window is Window.MEASURED for joint in profile.joints]
    close = np.abs(inside - target) <= np.where(stops, _ON_THE_STOP, 1e-6)
    if (outside := ~close & (np.abs(target - here) > 1e-6)).any():
        index = int(outside.argmax())
        refusal = rules.out_of_window(profile, index, target, situation.window, where)
        about_home = f"{low[index] - home[index]:+.1f}° to {high[index] - home[index]:+.1f}°"
        text = f"{refusal.text} Choose a target inside it: from home, {about_home}."
        raise rules.PathRefusal(refusal.code, text, target)
    return np.where(close & (from_home | (target != here)), inside, here)


def _choose_speed(
    keyframe: Keyframe, here: Angles, target: Angles, situation: Situation
) -> tuple[float, bool]:
    wanted = keyframe.speed or rules.DEFAULT_SPEED
    distance = float(np.abs(target - here).max())
    if keyframe.seconds and distance:
        wanted = speed_to_take(distance, keyframe.seconds)
    most = top_speed(here, target, situation.profile.speeds)
    return min(wanted, most), wanted > most * 1.001


def _is_way_home(here: Angles, target: Angles, situation: Situation) -> bool:
    calibration = situation.calibration
    return rules.near_home(calibration, target) and not rules.near_home(calibration, here)


def _joint_by_joint(
    here: Angles, target: Angles, speed: float, situation: Situation, dead_ends: set[bytes]
) -> Angles | None:
    """Search the orders in which the joints could go, the outermost first."""
    if (here == target).all():
        return here[np.newaxis]
    for index in np.flatnonzero(here != target)[::-1]:
        there = here.copy()
        there[index] = target[index]
        if there.tobytes() in dead_ends:
            continue
        rows = ramp(here, there, min(speed, situation.profile.speeds[index]))
        if situation.intrusion(np.vstack([here, rows])):
            continue
        if (rest := _joint_by_joint(there, target, speed, situation, dead_ends)) is not None:
            return np.vstack([rows, rest])
        dead_ends.add(there.tobytes())
    return None
