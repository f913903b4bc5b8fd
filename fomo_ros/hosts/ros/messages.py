"""Filling ROS messages from plain data, and reading them back into it."""

import array
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache, partial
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
    writers = _writers(message_type)
    if not isinstance(source, Mapping):
        source = {name: value for name, value in fields_of(source).items() if name in writers}
    return message_type(**{name: writers[name](v) for name, v in source.items() if v is not None})


def read(kind: type[T], message: Any) -> T:
    """A value of the vocabulary, from the message that has its fields."""
    return structured(kind, plain(message, as_vocabulary=True))


def plain(message: Any, as_vocabulary: bool = False) -> Any:
    """A message as dicts, lists and scalars. A large uint8 array stays as it is."""
    fields = {name: getattr(message, name) for name in message.get_fields_and_field_types()}
    for name, kind in _compound_fields(message.__class__):
        value = _plain_field(fields[name], as_vocabulary)
        fields[name] = _as_vocabulary(name, kind, value) if as_vocabulary else value
    return fields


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


def _plain_field(value: Any, as_vocabulary: bool) -> Any:
    if isinstance(value, array.array) and value.typecode == "B" and len(value) > 255:
        return value
    if isinstance(value, array.array | np.ndarray):
        return value.tolist()
    if isinstance(value, list):
        return [_plain_field(item, as_vocabulary) for item in value]
    return plain(value, as_vocabulary) if hasattr(value, "SLOT_TYPES") else value


@cache
def _compound_fields(message_type: Any) -> list[tuple[str, str]]:
    kinds = message_type.get_fields_and_field_types().items()
    return [(name, kind) for name, kind in kinds if "/" in kind or _item_of(kind)]


@cache  # a state has 140 fields, and is built a hundred times a second
def _writers(message_type: Any) -> dict[str, Callable[[Any], Any]]:
    return {name: _writer(kind) for name, kind in message_type.get_fields_and_field_types().items()}


def _writer(kind: str) -> Callable[[Any], Any]:
    """What makes a value fit a field. rclpy takes only Python's types, and no int for a float."""
    if item := _item_of(kind):
        return partial(_sequence, kind, _writer(item))
    if "/" in kind:
        return partial(build, interface(kind.replace("/", "/msg/")))
    return float if kind in ("double", "float") else _scalar


def _item_of(kind: str) -> str:
    """The type of a sequence's or an array's items; empty for any other."""
    if not (kind.startswith("sequence<") or kind.endswith("]")):
        return ""
    return kind.removeprefix("sequence<").split(",")[0].split("[")[0].removesuffix(">")


def _sequence(kind: str, write: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, bytes):
        return array.array("B", value)
    if kind == _OPTIONAL and not isinstance(value, list):
        value = [value]
    elif kind == _BY_JOINT and isinstance(value, Mapping):
        value = [{"joint": joint, "deg": deg} for joint, deg in value.items()]
    return [*map(write, value)]


def _scalar(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    return value.item() if isinstance(value, np.generic) else value
