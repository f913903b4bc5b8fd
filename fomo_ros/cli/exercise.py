"""`fomo doctor --exercise`: the one check that moves the arm."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from threading import Event

from fomo_ros.calibration import wear
from fomo_ros.calibration.exercise import Exercise, JointFigures, Mover, exercise
from fomo_ros.cli.doctor import Finding
from fomo_ros.client.arm import Client
from fomo_ros.model.arm_model import ArmModel
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.settings import is_shipped
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.files import locked, read_json, timestamp, write_json
from fomo_ros.store.preferences import chosen_robot
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.commands import Keyframe, PlayRequest, Target
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import DriverState, ServoState

_POLL = 0.01  # seconds
_NUMBER = {"type": "number"}
_FIGURES = {each.name: _NUMBER for each in fields(JointFigures)}
_JOINT = {
    "type": "object",
    "required": [*_FIGURES],
    "properties": _FIGURES | {"horn_play_deg": {"type": ["number", "null"]}},
}
_RUN = {
    "type": "object",
    "required": ["joints", "rest_v", "lowest_v"],
    "properties": {
        "joints": {"type": "object", "additionalProperties": _JOINT},
        "rest_v": _NUMBER,
        "lowest_v": _NUMBER,
    },
}


def exercised(arm: Client, i_know: bool) -> Iterator[Finding]:
    """Exercise the arm of this machine's host. A refusal leaves it holding where it is."""
    try:
        state, target = arm.state(), arm.connection.target
        if not (state.guard and arm.connection.runs_here()):
            raise Refusal(Code.UNREACHABLE, "Run this on the machine that the arm is plugged into.")
        named = chosen_robot(target.robot, target.home, target.namespace)
        ours = is_shipped(state.robot) and is_shipped(named)
        profile = load_profile(state.robot if ours else named)
        if profile.name != state.robot:
            raise Refusal(Code.BAD_ARGUMENT, f"Give --robot the profile of {state.robot}.")
        # A stop between two of its moves ends it too.
        move = partial(_move, arm.since(state.guard.epoch), profile, i_know)
        yield from examine_wear(profile, Path(state.guard.home), state.servos, move)
    except Refusal as refusal:
        yield Finding("exercise", "FAIL", refusal.text)


def examine_wear(
    profile: Profile, folder: Path, servos: tuple[ServoState, ...], move: Mover
) -> Iterator[Finding]:
    """Measure, judge, and keep the figures for the next run."""
    path, calibration = folder / "exercise.json", CalibrationFile(folder, profile).load()
    last = _last_run(path)
    statics = ArmModel.of(load_chain(profile), calibration).statics
    now = exercise(calibration, statics, move, _announce)
    yield Finding("exercise", "ok", "Each joint's backlash, friction and lag:")
    for servo in servos:
        figures, before = now.joints[servo.name], last.joints.get(servo.name) if last else None
        faults = [*wear.joint_faults(servo, figures)]
        changes = [*wear.joint_changes(figures, before)] if before and not faults else []
        text = "\n".join([wear.joint_summary(servo, figures, before), *faults, *changes])
        yield Finding(servo.name, "FAIL" if faults else "note" if changes else "ok", text)
    faults = [*wear.supply_faults(now, profile.supply_floor.volts)]
    text = "\n".join([wear.supply_summary(now, last), *faults])
    yield Finding("supply", "FAIL" if faults else "ok", text)
    with locked(path):
        write_json(path, {"t": timestamp(), **asdict(now)})


def ramp_to(profile: Profile, degrees: Angles, speed: float, i_know: bool) -> PlayRequest:
    """It may touch, or the wait of a joint for its worn gears would be taken for a stall."""
    targets = [Target(*each) for each in zip(profile.names, degrees.tolist(), strict=True)]
    keyframe = Keyframe(targets, speed=speed, touches=True)
    return PlayRequest([keyframe], label="exercise", i_know=i_know)


def _last_run(path: Path) -> Exercise | None:
    if not (run := read_json(path, _RUN)):
        return None
    joints = {
        name: JointFigures(**{key: figures[key] for key in _FIGURES})
        for name, figures in run["joints"].items()
    }
    return Exercise(joints, run["rest_v"], run["lowest_v"])


def _announce(joint: str) -> None:
    if sys.stderr.isatty():
        print(f"Moving {joint}. Ctrl-C stops the arm.", file=sys.stderr)


def _move(
    arm: Client, profile: Profile, i_know: bool, degrees: Angles, speed: float
) -> list[DriverState]:
    """One move, and the states that another thread saw meanwhile."""
    done = Event()

    def watch() -> list[DriverState]:
        states = []
        while not done.is_set():
            states.append(arm.state().driver)
            time.sleep(_POLL)
        return [state for state in states if state]

    with ThreadPoolExecutor(1) as watcher:
        seen = watcher.submit(watch)
        try:
            arm.request(ramp_to(profile, degrees, speed, i_know)).checked()
        finally:
            done.set()
    return seen.result()
