"""One pose or motion as the files write it, and as the arm knows it."""

import re
from typing import Any

from fomo_ros.model.profile import Profile
from fomo_ros.model.repertoire import Motion, Pose
from fomo_ros.store.files import Schema, first_mistake
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.limits import FRAME_SPEED, MAX_FRAME_HOLD, MAX_FRAMES, MAX_OFFSET

_UNPRINTABLE = re.compile("[\\0-\\x08\\x0e-\\x1f\\x7f-\\x9f\\ud800-\\udfff]")
_TEXT = {"type": ["string", "null"]}
_POSE = {
    "type": "object",
    "required": ["rel_deg"],
    "properties": {"description": _TEXT, "t": _TEXT},
}
# Frames are checked as they are converted: a schema takes seconds over a full file of them.
_MOTION = {
    "type": "object",
    "required": ["frames"],
    "properties": {
        "frames": {"type": "array", "minItems": 1, "maxItems": MAX_FRAMES},
        "stay": {"type": ["boolean", "null"]},
        "taught": {"type": ["boolean", "null"]},
        "description": _TEXT,
        "t": _TEXT,
    },
}


class BadEntry(Exception):
    """An entry that cannot be used. The message names the field."""


def printable(text: object) -> str:
    """Text from a file, made safe to send, and to show on a terminal."""
    return _UNPRINTABLE.sub("\ufffd", str(text or ""))


def parse_offsets(offsets: object, profile: Profile) -> dict[str, float]:
    """Read the offsets of a pose. Joints that it leaves out are at home."""
    return dict.fromkeys(profile.names, 0.0) | _by_name("rel_deg", offsets, profile, {})


def parse_pose(entry: Any, profile: Profile) -> Pose:
    """Read an entry of poses.json."""
    _check(entry, _POSE)
    rel = parse_offsets(entry["rel_deg"], profile)
    for key in entry["rel_deg"]:
        if key != (wanted := str(profile.ids[profile.index(key)])):
            raise BadEntry(f'at rel_deg, the keys are servo ids: write "{wanted}" for {key!r}')
    return Pose(rel, printable(entry.get("description")), printable(entry.get("t")))


def pose_entry(pose: Pose, profile: Profile) -> dict[str, object]:
    """A pose as poses.json has it."""
    rel_deg = {str(joint.id): pose.rel[joint.name] for joint in profile.joints}
    return {"rel_deg": rel_deg, "description": pose.description, "t": pose.t}


def parse_motion(entry: Any, profile: Profile) -> Motion:
    """Read an entry of motions.json."""
    _check(entry, _MOTION)
    names: dict[object, str] = {}
    frames = (
        _frame(f"frames.{index}", frame, profile, names)
        for index, frame in enumerate(entry["frames"])
    )
    return Motion(
        tuple(frames),
        printable(entry.get("description")),
        bool(entry.get("stay")),
        printable(entry.get("t")),
        taught=bool(entry.get("taught")),
    )


def motion_entry(motion: Motion) -> dict[str, object]:
    """A motion as motions.json has it."""
    frames = [
        {"rel": dict(frame.rel), "speed": frame.speed_dps or FRAME_SPEED, "hold_s": frame.hold_s}
        for frame in motion.frames
    ]
    entry = {"description": motion.description, "frames": frames, "stay": motion.stay}
    return {**entry, "t": motion.t} | ({"taught": True} if motion.taught else {})


def _check(entry: object, schema: Schema) -> None:
    if mistake := first_mistake(entry, schema):
        raise BadEntry(mistake.removeprefix("at the top level, "))


def _frame(field: str, frame: object, profile: Profile, names: dict[object, str]) -> MotionFrame:
    if not isinstance(frame, dict) or "rel" not in frame:
        raise BadEntry(f"at {field}, a frame must be an object with 'rel'")
    rel = _by_name(f"{field}.rel", frame["rel"], profile, names)
    speed = _number(field, "speed", frame.get("speed", FRAME_SPEED), 0, 1e300)
    if not speed:
        raise BadEntry(f"at {field}.speed, it must be above 0")
    hold = _number(field, "hold_s", frame.get("hold_s", 0), 0, MAX_FRAME_HOLD)
    return MotionFrame(rel, speed, hold)


def _number(field: str, key: object, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        reason = f"{value!r:.60} is not a number"
    elif low <= value <= high:
        return value + 0.0  # and -0.0 becomes 0.0
    elif value < low:
        reason = f"{value!r:.60} is less than the minimum of {low:g}"
    elif value > high:
        reason = f"{value!r:.60} is greater than the maximum of {high:g}"
    else:
        reason = "NaN is not a number"
    raise BadEntry(f"at {field}.{key!s:.60}, {reason}")


def _by_name(
    field: str, offsets: object, profile: Profile, names: dict[object, str]
) -> dict[str, float]:
    """Offsets by joint name. `names` remembers the joint that each key was found to mean."""
    if not isinstance(offsets, dict):
        raise BadEntry(f"at {field}, {offsets!r:.60} is not an object of joints and degrees")
    named: dict[str, float] = {}
    for key, value in offsets.items():
        if key not in names:
            try:
                names[key] = profile.names[profile.index(key)]
            except Refusal as unknown:
                raise BadEntry(f"at {field}: {unknown.text.removesuffix('.')}") from None
        if (name := names[key]) in named:
            raise BadEntry(f"at {field}, {name} is there twice")
        named[name] = _number(field, key, value, -MAX_OFFSET, MAX_OFFSET)
    return named
