"""The vocabulary's values as dicts, lists and scalars, and back again by their annotations.

Nodes may import only what Ubuntu 22.04 has, which rules out pydantic 2 and msgspec.
"""

import base64
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
Reader = Callable[[Any], object]


def fields_of(value: Any) -> dict[str, Any]:
    """The fields of a dataclass, one level deep."""
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def for_json(value: Any) -> object:
    """`default` for json.dumps."""
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if hasattr(value, "tolist"):  # numpy's and torch's arrays and scalars
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else fields_of(value)


def structured(kind: type[T], plain: object) -> T:
    """An instance of `kind`. Unknown keys are passed over; a wrong shape raises as Python does."""
    return cast(T, _reader(cast(Any, kind))(plain))


@cache
def _reader(kind: Any) -> Reader:
    origin, arguments = get_origin(kind), get_args(kind)
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind)
        readers = {each.name: _reader(hints[each.name]) for each in dataclasses.fields(kind)}
        return lambda given: kind(
            **{n: read(given[n]) for n, read in readers.items() if n in given}
        )
    if origin is UnionType:
        (read,) = (_reader(each) for each in arguments if each is not NoneType)
        return lambda given: None if given is None else read(given)
    if origin in (Sequence, tuple):
        read = _reader(arguments[0])
        return lambda given: tuple(map(read, given))
    if origin is Mapping:
        read = _reader(arguments[1])
        return lambda given: {key: read(value) for key, value in given.items()}
    if kind is bytes:
        return lambda given: base64.b64decode(given) if isinstance(given, str) else bytes(given)
    return _boolean if kind is bool else cast(Reader, kind)


def _boolean(given: object) -> bool:
    if not isinstance(given, bool):  # bool("false") would open the gate
        raise TypeError(f"{given!r:.40} is neither true nor false")
    return given
