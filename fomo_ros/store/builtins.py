"""The poses and motions that come with a robot, from its builtins.yaml."""

from dataclasses import replace
from typing import Any, NamedTuple

from fomo_ros.model.profile import Profile
from fomo_ros.model.repertoire import HOME, Motion, Pose
from fomo_ros.store.entries import BadEntry, parse_motion, parse_offsets, printable
from fomo_ros.store.files import damaged
from fomo_ros.store.yaml_files import read_settings
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import NAME

_NAMES = {"type": "string", "pattern": rf"^{NAME.pattern}\Z"}
_POSE = {
    "type": "object",
    "required": ["rel_deg"],
    "properties": {"description": {"type": "string"}},
}
# Unlike motions.json, this file is typed by hand and by no other program: a strange key is a slip.
_FRAME = {"propertyNames": {"enum": ["rel", "speed", "hold_s"]}}
_MOTION = {
    "propertyNames": {"enum": ["description", "stay", "frames"]},
    "properties": {"frames": {"items": _FRAME}},
}
_SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "poses": {"type": "object", "propertyNames": _NAMES, "additionalProperties": _POSE},
        "motions": {"type": "object", "propertyNames": _NAMES, "additionalProperties": _MOTION},
    },
}


class Builtins(NamedTuple):
    """What a robot knows before anything is saved."""

    poses: dict[str, Pose]
    motions: dict[str, Motion]


def load_builtins(profile: Profile) -> Builtins:
    """Read them. Every robot has the pose `home`, whatever the file says."""
    path = profile.builtins
    document = read_settings(path, _SCHEMA)
    if document is None:
        raise Refusal(Code.NOT_FOUND, f"{path}, the builtins of {profile.name}, does not exist.")
    home = {HOME: _pose({"rel_deg": {}, "description": "folded, at rest"}, profile)}
    poses, motions = {}, {}
    try:
        for name, entry in document.get("poses", {}).items():
            poses[name] = _pose(entry, profile)
        for name, entry in document.get("motions", {}).items():
            motions[name] = replace(parse_motion(entry, profile), builtin=True)
    except BadEntry as problem:
        raise damaged(path, f"in {name}, {problem}") from None
    return Builtins(home | poses | home, motions)


def _pose(entry: Any, profile: Profile) -> Pose:
    rel = parse_offsets(entry["rel_deg"], profile)
    return Pose(rel, printable(entry.get("description")), builtin=True)
