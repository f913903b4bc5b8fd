"""Robot profiles: those under config/robots, or an owner's own file."""

import os
import re
from pathlib import Path
from typing import Any

from fomo_ros.model.profile import (
    DEFAULT_FIELD_OF_VIEW,
    DEFAULT_PUSH_FORCE,
    DEFAULT_WRIST_FIELD_OF_VIEW,
    Fingertip,
    Joint,
    Mount,
    Profile,
    SupplyFloor,
    Window,
)
from fomo_ros.settings import CONFIG
from fomo_ros.store.files import damaged, storing
from fomo_ros.store.yaml_files import read_settings, triple
from fomo_ros.vocabulary.errors import Code, Refusal

PROFILES = CONFIG / "robots"
FILE = "robot.yaml"

_NAME = {"type": "string", "pattern": r"^[a-z][a-z0-9_]*\Z"}
_DEGREES = {"type": "number", "minimum": 0, "maximum": 360}
_ENDS = {"type": "array", "items": _DEGREES, "minItems": 2, "maxItems": 2}
_VIEW = {"type": "number", "minimum": 5, "maximum": 170}
_SHUT = {
    "type": "object",
    "required": ["shut"],
    "additionalProperties": False,
    "properties": {"shut": {"type": "number", "minimum": -180, "maximum": 180}},
}
_JOINT = {
    "type": "object",
    "required": ["name", "id", "window", "zero", "speed", "sim_rest"],
    "additionalProperties": False,
    "properties": {
        "name": _NAME,
        "id": {"type": "integer", "minimum": 1, "maximum": 252},
        "window": {"enum": [window.value for window in Window]},
        "reach": {"type": "number", "exclusiveMinimum": 0, "maximum": 180},
        "zero": {"anyOf": [_DEGREES, {"const": "mid_range"}, _SHUT]},
        "sign": {"enum": [1, -1]},
        "speed": {"type": "number", "minimum": 1, "maximum": 90},
        "stream_speed": {"type": "number", "minimum": 1, "maximum": 360},
        "stream_acceleration": {"type": "number", "minimum": 10, "maximum": 5000},
        "plus": {"type": "string", "pattern": r"^[\w ,'-]{1,60}\Z"},
        "folds": {"type": "boolean"},
        "lifts": {"type": "boolean"},
        "grips": {"type": "boolean"},
        "travel": _ENDS,
        "fold": {"type": "number", "minimum": -180, "maximum": 180},
        "sim_rest": _DEGREES,
        "sim_travel": _ENDS,
    },
    "if": {"properties": {"window": {"const": Window.MEASURED.value}}},
    "else": {"required": ["reach"]},
}
_MOUNT = {
    "type": "object",
    "required": ["xyz", "rpy"],
    "additionalProperties": False,
    "properties": {"xyz": triple(5), "rpy": triple(360)},
}
_FINGERTIP = {
    "type": "object",
    "required": ["xyz", "size"],
    "additionalProperties": False,
    "properties": {"xyz": triple(1), "size": triple(0.1)},
}
_SUPPLY_FLOOR = {
    "type": "object",
    "required": ["volts"],
    "additionalProperties": False,
    "properties": {
        "volts": {"type": "number", "minimum": 4, "maximum": 14},
        "seconds": {"type": "number", "minimum": 0, "maximum": 2},
    },
}
# A robot with a head is taken for a Fomo, whose gears are a leader arm's, and weaker.
_FOMO_FLOOR = {"volts": 5.0, "seconds": 0.0}
_PROFILE = {
    "type": "object",
    "required": ["name", "urdf", "builtins", "joints"],
    "additionalProperties": False,
    "properties": {
        "name": _NAME,
        "urdf": {"type": "string"},
        "builtins": {"type": "string"},
        "joints": {"type": "array", "items": _JOINT, "minItems": 1, "maxItems": 12},
        "head": {
            "type": "object",
            "required": ["pan", "tilt"],
            "additionalProperties": False,
            "properties": {"pan": _NAME, "tilt": _NAME},
        },
        "tool": {"type": "string", "minLength": 1},
        "options": {
            "type": "object",
            "propertyNames": _NAME,
            "additionalProperties": {"type": "string"},
        },
        "field_of_view": _VIEW,
        "wrist_field_of_view": _VIEW,
        "mounts": {"type": "object", "additionalProperties": _MOUNT},
        "fingertips": {"type": "object", "additionalProperties": _FINGERTIP},
        "supply_floor": _SUPPLY_FLOOR,
        "push_force": {"type": "number", "minimum": 2, "maximum": 30},
    },
}


def shipped_robots() -> dict[str, Path]:
    """Our own profiles' files, by name."""
    return {path.parent.name: path for path in sorted(PROFILES.glob(f"*/{FILE}"))}


def load_profile(robot: str) -> Profile:
    """Read the profile that `robot` names: one of ours, or a YAML file or its folder.

    Options follow it, as in "so101+wrist_camera".
    """
    path, chosen = _locate(robot)
    document = read_settings(path, _PROFILE)
    if document is None:
        known = ", ".join(sorted(shipped_robots()))
        raise Refusal(
            Code.NOT_FOUND, f"No robot is called {robot!r}. Name {known}, or a profile's file."
        )
    offered = document.get("options", {})
    for option in sorted(set(chosen) - set(offered)):
        raise Refusal(
            Code.NOT_FOUND,
            f"{document['name']} has no option {option!r}. It has {', '.join(offered) or 'none'}.",
        )
    entries = document["joints"]
    for key in ("name", "id"):
        if len({entry[key] for entry in entries}) < len(entries):
            raise damaged(path, f"at joints, two have the same {key}")
    for index, entry in enumerate(entries):
        low, high = entry.get("sim_travel", (0, 360))
        if not low <= entry["sim_rest"] <= high:
            raise damaged(
                path, f"at joints.{index}, sim_travel must go from below sim_rest to above it"
            )
    if not any(entry.get("folds") for entry in entries):
        raise damaged(
            path, "at joints, none has folds: true, so the arm would always count as folded"
        )
    return Profile(
        name="+".join([document["name"], *chosen]),
        joints=tuple(map(_joint, entries)),
        urdf=path.parent / document["urdf"],
        builtins=_builtins(path, document["builtins"]),
        head=_head(path, document),
        field_of_view=float(document.get("field_of_view", DEFAULT_FIELD_OF_VIEW)),
        mounts=tuple(
            Mount(str(joint), tuple(mount["xyz"]), tuple(mount["rpy"]))
            for joint, mount in document.get("mounts", {}).items()
        ),
        fingertips=tuple(
            Fingertip(str(link), tuple(box["xyz"]), tuple(box["size"]))
            for link, box in document.get("fingertips", {}).items()
        ),
        supply_floor=SupplyFloor(
            **document.get("supply_floor", _FOMO_FLOOR if "head" in document else {})
        ),
        push_force=float(document.get("push_force", DEFAULT_PUSH_FORCE)),
        tool=document.get("tool", ""),
        options=tuple(path.parent / offered[option] for option in chosen),
        wrist_field_of_view=float(document.get("wrist_field_of_view", DEFAULT_WRIST_FIELD_OF_VIEW)),
    )


def _locate(robot: str) -> tuple[Path, list[str]]:
    """A profile's file, and the options that follow its name."""
    name, options = os.path.expanduser(robot), []  # noqa: PTH111 (Path's raises for an unknown user)
    while not os.path.lexists(name) and (parts := re.fullmatch(r"(.+)\+(\w+)\s*", name)):
        name = parts[1]
        options.append(parts[2].lower())
    path = shipped_robots().get(name.strip().lower()) or Path(name)
    with storing(path):
        return path / FILE if path.is_dir() else path, sorted(set(options))


def _builtins(path: Path, named: str) -> Path:
    """A file beside the profile, or that of one of our own robots."""
    ours = shipped_robots().get(named)
    return ours.with_name("builtins.yaml") if ours else path.parent / named


def _head(path: Path, document: dict[str, Any]) -> tuple[int, int] | None:
    if "head" not in document:
        return None
    names = [entry["name"] for entry in document["joints"]]
    pan, tilt = document["head"]["pan"], document["head"]["tilt"]
    if pan == tilt or not {pan, tilt} <= set(names):
        raise damaged(path, f"at head, pan and tilt must be two of {', '.join(names)}")
    return names.index(pan), names.index(tilt)


def _joint(entry: dict[str, Any]) -> Joint:
    zero = entry["zero"]
    converted: dict[str, Any] = {
        "id": int(entry["id"]),
        "window": Window(entry["window"]),
        "zero": None if isinstance(zero, str | dict) else zero,
        "shut": zero["shut"] if isinstance(zero, dict) else None,
        "sim_travel": tuple(entry.get("sim_travel", ())) or None,
        "travel": tuple(sorted(entry.get("travel", ()))) or None,
    }
    return Joint(**(entry | converted))
