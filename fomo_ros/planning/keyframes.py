"""Turning keyframes into a validated path: a straight, ramped line from each to the next."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fomo_ros.model.path import (
    MAX_DURATION,
    STEP,
    hold,
    ramp,
    ramp_duration,
    speed_to_take,
    top_speed,
)
from fomo_ros.model.profile import Angles, Window
from fomo_ros.planning.detours import find_way
from fomo_ros.planning.homeward import sweeps, ways_home
from fomo_ros.planning.reach import timed
from fomo_ros.planning.retime import slowed
from fomo_ros.safety import rules
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import Keyframe, Reference
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_FRAMES

MAX_KEYFRAMES = MAX_FRAMES + 1  # a motion's, and its way home
_ON_THE_STOP = 0.25  # degrees: a pose that was saved on a stop can read this far past it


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


def plan_keyframes(keyframes: Sequence[Keyframe], scene: PlanningScene) -> Plan:
    """The path from where the arm is through every keyframe, or the refusal of all of it."""
    if not 1 <= len(keyframes) <= MAX_KEYFRAMES:
        raise Refusal(
            Code.BAD_ARGUMENT, f"A goal takes 1 to {MAX_KEYFRAMES} keyframes, not {len(keyframes)}."
        )
    if any(keyframe.touches for keyframe in keyframes):
        scene = scene.touching()
    here = scene.state.commanded
    pieces, stages, remarks, step = [here[np.newaxis]], [], list[str](), 0
    for number, keyframe in enumerate(keyframes, start=1):
        where = f" in frame {number}" if len(keyframes) > 1 else ""
        _check_timing(keyframe, where)
        target = _resolve(keyframe, here, scene, where)
        speed, lowered = _choose_speed(keyframe, here, target, scene)
        seconds = step * STEP + ramp_duration(np.abs(target - here).max(), speed) + keyframe.hold_s
        if not seconds <= MAX_DURATION:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"The command would last more than {MAX_DURATION:.0f} s{where}. Make it faster.",
            )
        if keyframe.touches or not _is_way_home(here, target, scene):
            rows = _ramps(here, [target], speed, scene)
            rows = _softly(here, rows, scene) if scene.touches else rows
        else:
            rows, speed = _way_home(here, target, keyframe, speed, scene, remarks)
        pieces += [rows, hold(target, keyframe.hold_s)]
        last_step = step + len(rows) + len(pieces[-1])
        stages.append(Stage(target, speed, lowered, step, last_step))
        here, step = target, last_step
    path = np.vstack(pieces)
    scene.check(path)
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


def _resolve(keyframe: Keyframe, here: Angles, scene: PlanningScene, where: str) -> Angles:
    profile, state, (low, high) = scene.profile, scene.state, scene.window
    home = scene.calibration.home
    origins = {
        Reference.ABSOLUTE.value: np.zeros_like(here),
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
        target[index] = origins[each.reference][index] + each.position
        from_home[index] = each.reference == Reference.FROM_HOME
    inside = np.clip(target, low, high)
    stops = from_home & [joint.window is Window.MEASURED for joint in profile.joints]
    close = np.abs(inside - target) <= np.where(stops, _ON_THE_STOP, 1e-6)
    if (outside := ~close & (np.abs(target - here) > 1e-6)).any():
        index = int(outside.argmax())
        refusal = rules.out_of_window(profile, index, target, scene.window, where)
        about_home = f"{low[index] - home[index]:+.1f}° to {high[index] - home[index]:+.1f}°"
        text = f"{refusal.text} Choose a target inside it: from home, {about_home}."
        raise rules.PathRefusal(refusal.code, text, target)
    return np.where(close & (from_home | (target != here)), inside, here)


def _choose_speed(
    keyframe: Keyframe, here: Angles, target: Angles, scene: PlanningScene
) -> tuple[float, bool]:
    wanted = keyframe.speed or rules.DEFAULT_SPEED
    distance = float(np.abs(target - here).max())
    if keyframe.seconds and distance:
        wanted = speed_to_take(distance, keyframe.seconds)
    most = top_speed(here, target, scene.profile.speeds)
    return min(wanted, most), wanted > most * 1.001


def _is_way_home(here: Angles, target: Angles, scene: PlanningScene) -> bool:
    calibration = scene.calibration
    return rules.near_home(calibration, target) and not rules.near_home(calibration, here)


def _way_home(
    here: Angles,
    home: Angles,
    keyframe: Keyframe,
    speed: float,
    scene: PlanningScene,
    remarks: list[str],
) -> tuple[Angles, float]:
    """Its rows and its speed. What is odd about it is added to `remarks`."""
    if scene.collision(np.array([here, home])):
        remarks.append("The straight way home is barred (rules 12 and 13): it goes round.")
    if sweeps(here, home, scene):
        for poses in ways_home(here, home, scene):
            travel = float(np.abs(np.diff(poses, axis=0)).max(axis=1).sum())
            wanted = speed_to_take(travel, keyframe.seconds) if keyframe.seconds else speed
            speeds = np.minimum(wanted, scene.profile.speeds)
            with suppress(Refusal):
                rows = _softly(here, timed(poses, speeds), scene)
                scene.check(np.vstack([here, rows]))
                return rows, float(speeds.max())
        remarks.append("The way home could not lift clear of the table first.")
    way = find_way(here, home, scene) or [home]
    return _softly(here, _ramps(here, way, speed, scene), scene), speed


def _softly(here: Angles, rows: Angles, scene: PlanningScene) -> Angles:
    return slowed(np.vstack([here, rows]), scene)[1:]


def _ramps(here: Angles, waypoints: Sequence[Angles], speed: float, scene: PlanningScene) -> Angles:
    lines = pairwise([here, *waypoints])
    limits = scene.profile.speeds
    return np.vstack([ramp(a, b, min(speed, top_speed(a, b, limits))) for a, b in lines])
