"""Filling ROS messages from plain data, and reading them back into it."""

import array
from collections.abc import Callable, Mapping
from enum import Enum
from importlib import import_module
from typing import Any, TypeVar

import numpy as np
from fomo_msgs.msg import Outcome
from rclpy.qos import DurabilityPolicy, QoSProfile

from fomo_ros.vocabulary.codec import fields_of, structured
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import each_once

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# How messages spell what the vocabulary has as `float | None`, and as degrees by joint.
_OPTIONAL = "sequence<double, 1>"
_BY_JOINT = "sequence<fomo_msgs/JointAngle>"

T = TypeVar("T")


def interface(name: str) -> Any:
    """The class of a type such as "fomo_msgs/srv/Move"."""
    package, kind, typename = name.split("/")
    return getattr(import_module(f"{package}.{kind}"), typename)


def build(message_type: Any, source: Any) -> Any:
    """A message with the fields of a mapping or a dataclass, at any depth.

    None is left out, and so is what a dataclass has and the message lacks.
    """
    if isinstance(source, message_type):
        return source
    message = message_type()
    kinds = message_type.get_fields_and_field_types()
    if not isinstance(source, Mapping):
        source = {name: value for name, value in fields_of(source).items() if name in kinds}
    for name, value in source.items():
        if value is not None:
            setattr(message, name, _field(kinds[name], value))
    return message


def read(kind: type[T], message: Any) -> T:
    """A value of the vocabulary, from the message that has its fields."""
    return structured(kind, plain(message, _as_vocabulary))


def plain(value: Any, adapt: Callable[[str, str, Any], Any] = lambda _, __, value: value) -> Any:
    """A message as dicts, lists and scalars. A large uint8 array stays as it is.

    `adapt` gets the name, the ROS type and the plain value of each field.
    """
    if hasattr(value, "get_fields_and_field_types"):
        kinds = value.get_fields_and_field_types().items()
        return {name: adapt(name, kind, plain(getattr(value, name), adapt)) for name, kind in kinds}
    if isinstance(value, array.array) and value.typecode == "B" and len(value) > 255:
        return value
    if isinstance(value, array.array | np.ndarray):
        return value.tolist()
    return [plain(item, adapt) for item in value] if isinstance(value, list) else value


def outcome(ending: Refusal | str, simulated: bool) -> Outcome:
    """The outcome of a failure, or of a success with this text."""
    if isinstance(ending, Refusal):
        return Outcome(ok=False, code=ending.code.value, text=ending.text, simulated=simulated)
    return Outcome(ok=True, text=ending, simulated=simulated)


def failure(ended: Outcome) -> Refusal | None:
    """The refusal that an outcome stands for, unless it is a success."""
    return None if ended.ok else Refusal(Code(ended.code or Code.INTERNAL), ended.text)


def departure(first: Any, latest: Any) -> str:
    """How the node that sent one heartbeat has gone, if it has. `latest` is None when stale."""
    if latest is None:
        return "fell silent"
    return "" if latest.instance == first.instance else "restarted"


def _as_vocabulary(name: str, kind: str, value: Any) -> Any:
    if kind == _OPTIONAL:
        return value[0] if value else None
    if kind == _BY_JOINT:
        return each_once(name, ((angle["joint"], angle["deg"]) for angle in value))
    return value


def _field(kind: str, value: Any) -> Any:
    if kind == _OPTIONAL and not isinstance(value, list):
        value = [value]
    elif isinstance(value, Mapping) and kind == _BY_JOINT:
        value = [{"joint": joint, "deg": deg} for joint, deg in value.items()]
    if kind.startswith("sequence<") or kind.endswith("]"):
        item = kind.removeprefix("sequence<").split(",")[0].split("[")[0].removesuffix(">")
        if item == "uint8" and isinstance(value, bytes):
            return array.array("B", value)
        return [_field(item, each) for each in value]
    if "/" in kind:
        return build(interface(kind.replace("/", "/msg/")), value)
    if isinstance(value, Enum):
        value = value.value
    # rclpy takes only Python's own types, and no int for a float.
    if kind in ("double", "float"):
        return float(value)
    return value.item() if isinstance(value, np.generic) else value
