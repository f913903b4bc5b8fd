"""The vocabulary's values as JSON, and back by their annotations, with cattrs from 1.10 on."""

import base64
import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_origin

if TYPE_CHECKING:
    from cattr import GenConverter

T = TypeVar("T")


def encode(value: object) -> bytes:
    """Any of the vocabulary's values."""
    return json.dumps(value, default=_for_json).encode()


def decode(kind: type[T], message: bytes) -> T:
    """Undo `encode`."""
    return structured(kind, json.loads(message))


def structured(kind: type[T], plain: object) -> T:
    """An instance of `kind`. Unknown keys are passed over; a wrong shape raises as Python does."""
    try:
        return _converter().structure(plain, kind)
    except Exception as error:
        cause = error
        while group := getattr(cause, "exceptions", None):  # a Refusal must reach its caller
            cause = group[0]
        raise cause from None


def fields_of(value: Any) -> dict[str, Any]:
    """The fields of a dataclass, one level deep."""
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def _for_json(value: Any) -> object:
    if hasattr(value, "__dataclass_fields__"):
        return fields_of(value)
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return dict(value) if isinstance(value, Mapping) else value.tolist()  # numpy's, or torch's


@cache
def _converter() -> "GenConverter":
    from cattr import GenConverter  # only now, so that a stop has left before it is loaded

    converter = GenConverter()
    converter.register_structure_hook(bool, _boolean)
    converter.register_structure_hook(bytes, _bytes)
    converter.register_structure_hook_func(
        _is_sequence,
        lambda given, kind: tuple(converter.structure(each, get_args(kind)[0]) for each in given),
    )
    return converter


def _is_sequence(kind: object) -> bool:
    return get_origin(kind) is Sequence


def _boolean(given: object, _: object) -> bool:
    if not isinstance(given, bool):  # bool("false") would open the gate
        raise TypeError(f"{given!r:.40} is neither true nor false")
    return given


def _bytes(given: Any, _: object) -> bytes:
    return base64.b64decode(given) if isinstance(given, str) else bytes(given)
