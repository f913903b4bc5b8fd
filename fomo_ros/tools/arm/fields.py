"""The kinds of value that the five verbs take, read as people and models really send them."""

import json
import re
from abc import abstractmethod
from numbers import Real
from typing import Annotated, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StrictBool,
    StrictStr,
    WithJsonSchema,
    model_validator,
)
from pydantic.fields import FieldInfo

from fomo_ros.tools.definition import Arguments
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.limits import MAX_DESCRIPTION, NAME_RULE

NOT_TEXT = re.compile("[\\0\\ud800-\\udfff]")  # what a ROS string cannot carry
MAX_TEXT = 4096  # characters
MAX_JSON_TEXT = 100_000


Q = TypeVar("Q", bound=Request[Result])
_IN_REQUESTS = {"speed": "speed_dps", "inline": "with_image"}


class VerbArguments(Arguments):
    """Models send null for an argument that they mean to leave out."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}

    @model_validator(mode="after")
    def _consistent(self) -> "VerbArguments":
        self.request()
        return self

    @abstractmethod
    def request(self) -> Request[Result]:
        """What the host is sent. Making it checks the fields against each other."""

    def filled(self, kind: type[Q], **others: object) -> Q:
        """A request with `others`, and each argument that is set and has a field in it."""
        arguments = {_IN_REQUESTS.get(name, name): value for name, value in self}
        fields = vars(kind)["__dataclass_fields__"]
        return kind(
            **{n: value for n, value in arguments.items() if n in fields and value} | others
        )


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
# Models fill an argument that they do not use with 0, so that means "not set".
Unsigned = Annotated[float, Field(ge=0), NotBoolean]
Text = Annotated[StrictStr, AfterValidator(_text)]
Joint = Annotated[Text, BeforeValidator(_joint), WithJsonSchema({"type": "string"})]
Offsets = Annotated[dict[Text, Number], ByJoint]


def needs(part: str, description: str) -> FieldInfo:
    """An argument that is offered only for a robot with this part: "head" or "gripper"."""
    return FieldInfo(default=None, description=description, json_schema_extra={"needs": part})


Name = Annotated[Text | None, Field(description=f"Which one: {NAME_RULE}.")]
Description = Annotated[
    Text, Field(description=f"For save: what it is, in up to {MAX_DESCRIPTION} characters.")
]
IKnow = Annotated[
    StrictBool,
    Field(description="Opens the gate for this call: a person has made sure the arm is clear."),
]
DryRun = Annotated[
    StrictBool,
    Field(
        description="Rehearse: check everything and report the duration, the legs and the "
        "margin to the nearest limit. Nothing moves or is saved, and no gate is needed."
    ),
]
Speed = Annotated[
    Unsigned | None,
    Field(
        description="Of the fastest joint, in °/s: 30 by default, lowered to $top_speed at most."
    ),
]
Seconds = Annotated[
    Number, Field(description="In place of a speed: how long the ramp should take. 0: not set.")
]
