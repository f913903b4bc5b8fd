"""The kinds of value that the five verbs take, read as people and models really send them."""

import json
import re
from numbers import Real
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, StrictStr, WithJsonSchema

NOT_TEXT = re.compile("[\\0\\ud800-\\udfff]")  # what a ROS string cannot carry
MAX_TEXT = 4096  # characters
MAX_JSON_TEXT = 100_000


def decoded(value: object) -> object:
    """A list or an object, also when it was sent as JSON in a string."""
    if not isinstance(value, str):
        return value
    if len(value) > MAX_JSON_TEXT:
        raise ValueError(f"longer than {MAX_JSON_TEXT:,} characters")
    try:
        return json.loads(value.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{value[:40]!r} is neither a list nor an object ({error})") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number, not a boolean")
    return value


def _joint(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Real) and not isinstance(value, bool) and value in range(256):
        return str(int(float(value)))
    raise ValueError("expected a joint's name or id")


def _by_joint(value: object) -> object:
    value = decoded(value)
    if isinstance(value, dict):
        return _without_repeats([(_joint(joint), item) for joint, item in value.items()])
    return value


def _text(value: str) -> str:
    if len(value) > MAX_TEXT:
        raise ValueError(f"longer than {MAX_TEXT:,} characters")
    if NOT_TEXT.search(value):
        raise ValueError("has a character that is not text")
    return value


FromJson = BeforeValidator(decoded)
ByJoint = BeforeValidator(_by_joint)
NotBoolean = BeforeValidator(_not_boolean)

Number = Annotated[float, NotBoolean]
Text = Annotated[StrictStr, AfterValidator(_text)]
Joint = Annotated[Text, BeforeValidator(_joint), WithJsonSchema({"type": "string"})]
Offsets = Annotated[dict[Text, Number], ByJoint]
