"""One pose or motion as the files write it, and as the arm knows it."""

import math
import re
from collections.abc import Mapping
from typing import Any

from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

from fomo_ros.arm.profile import Profile
from fomo_ros.arm.repertoire import MAX_STORED_FRAMES, Motion, Pose
from fomo_ros.errors import Refusal
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.limits import FRAME_SPEED, MAX_FRAME_HOLD, MAX_OFFSET

_UNPRINTABLE = re.compile("[\\0-\\x08\\x0e-\\x1f\\x7f-\\x9f\\ud800-\\udfff]")
_TEXT = {"type": ["string", "null"]}
_OFFSETS = {
    "type": "object",
    "additionalProperties": {"type": "number", "minimum": -MAX_OFFSET, "maximum": MAX_OFFSET},
}
_FRAME = {
    "type": "object",
    "required": ["rel"],
    "properties": {
        "rel": _OFFSETS,
        "speed": {"type": "number", "exclusiveMinimum": 0, "maximum": 1e300},
        "hold_s": {"type": "number", "minimum": 0, "maximum": MAX_FRAME_HOLD},
    },
}
_POSE = Draft7Validator(
    {
        "type": "object",
        "required": ["rel_deg"],
        "properties": {"rel_deg": _OFFSETS, "description": _TEXT, "t": _TEXT},
    }
)
_MOTION = Draft7Validator(
    {
        "type": "object",
        "required": ["frames"],
        "properties": {
            "frames": {
                "type": "array",
                "items": _FRAME,
                "minItems": 1,
                "maxItems": MAX_STORED_FRAMES,
            },
            "stay": {"type": ["boolean", "null"]},
            "description": _TEXT,
            "t": _TEXT,
        },
    }
)


class BadEntry(Exception):
    """An entry that cannot be used. The message names the field."""


def printable(text: object) -> str:
    """Text from a file, made safe to send, and to show on a terminal."""
    return _UNPRINTABLE.sub("\ufffd", str(text or ""))


def parse_offsets(offsets: Any, profile: Profile) -> dict[str, float]:
    """Read the offsets of a pose. Joints that it leaves out are at home."""
    _check(Draft7Validator(_OFFSETS), offsets)
    return dict.fromkeys(profile.names, 0.0) | _by_name("rel_deg", offsets, profile)


def parse_pose(entry: Any, profile: Profile) -> Pose:
    """Read an entry of poses.json."""
    _check(_POSE, entry)
    rel = parse_offsets(entry["rel_deg"], profile)
    for key in entry["rel_deg"]:
        if key != (wanted := str(profile.ids[profile.index(key)])):
            raise BadEntry(f'at rel_deg, the keys are servo ids: write "{wanted}" for {key!r}')
    return Pose(rel, printable(entry.get("description")), printable(entry.get("t")))


def pose_entry(pose: Pose, profile: Profile) -> dict[str, Any]:
    """A pose as poses.json has it."""
    rel_deg = {str(joint.id): pose.rel[joint.name] for joint in profile.joints}
    return {"rel_deg": rel_deg, "description": pose.description, "t": pose.t}


def parse_motion(entry: Any, profile: Profile) -> Motion:
    """Read an entry of motions.json."""
    _check(_MOTION, entry)
    frames = (
        MotionFrame(
            _by_name(f"frames.{index}.rel", frame["rel"], profile),
            _number(f"frames.{index}.speed", frame.get("speed", FRAME_SPEED)),
            _number(f"frames.{index}.hold_s", frame.get("hold_s", 0.0)),
        )
        for index, frame in enumerate(entry["frames"])
    )
    return Motion(
        tuple(frames),
        printable(entry.get("description")),
        bool(entry.get("stay")),
        printable(entry.get("t")),
    )


def motion_entry(motion: Motion) -> dict[str, Any]:
    """A motion as motions.json has it."""
    frames = [
        {"rel": dict(frame.rel), "speed": frame.speed_dps, "hold_s": frame.hold_s}
        for frame in motion.frames
    ]
    return {"description": motion.description, "frames": frames, "stay": motion.stay, "t": motion.t}


def _check(validator: Draft7Validator, entry: Any) -> None:
    if mistake := best_match(validator.iter_errors(entry)):
        field = ".".join(map(str, mistake.absolute_path))
        raise BadEntry(f"{f'at {field[:80]}, ' if field else ''}{mistake.message[-120:]}")


def _number(field: str, value: float) -> float:
    if math.isnan(value):  # it passes a schema's bounds
        raise BadEntry(f"at {field}, NaN is not a number")
    return float(value) + 0.0  # and -0.0 becomes 0.0


def _by_name(field: str, offsets: Mapping[str, float], profile: Profile) -> dict[str, float]:
    named: dict[str, float] = {}
    for key, value in offsets.items():
        try:
            name = profile.names[profile.index(key)]
        except Refusal as unknown:
            raise BadEntry(f"at {field}: {unknown.text.removesuffix('.')}") from None
        if name in named:
            raise BadEntry(f"at {field}, {name} is there twice")
        named[name] = _number(f"{field}.{key}", value)
    return named
