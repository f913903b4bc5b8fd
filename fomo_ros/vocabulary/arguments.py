"""Declaring a request's field as an argument of its tool.

The tools' schemas, the command line's options and the reference all derive from this. A description
may hold the $words of tools/robot_words.py. Keep it terse: a model reads it at every turn.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, TypeVar, cast

T = TypeVar("T")


@dataclass(frozen=True)
class Argument:
    """How callers see one field."""

    descriptions: Mapping[str, str]  # by the object that takes it; "" is the dataclass's own
    name: str
    needs: str
    choices: object
    least: float | None
    most: int | None
    shown: object
    required_by: str


def argument(
    default: T,
    description: str | None = None,
    *,
    name: str = "",
    needs: str = "",
    choices: object = None,
    least: float | None = None,
    most: int | None = None,
    shown: object = MISSING,
    required_by: str = "",
    **within: str,
) -> T:
    """A field with this default, which callers know by `name` if that is not its own.

    `within` describes it for each nested object that takes it, as in `pick="..."`; one of them
    may require it. It is offered only for a robot with the part that it `needs`. `choices` is a
    Literal, `most` of a list is its length, and `shown` is the tool's own default.
    """
    descriptions = within if description is None else {"": description, **within}
    if shown is MISSING:
        shown = None if isinstance(default, tuple | dict) else default
    declared = Argument(descriptions, name, needs, choices, least, most, shown, required_by)
    metadata = {"argument": declared}
    if isinstance(default, dict):
        return cast(T, field(default_factory=default.copy, metadata=metadata))
    return field(default=default, metadata=metadata)


def arguments(kind: Any, within: str = "") -> dict[str, Argument]:
    """The arguments that a dataclass declares for one object, by their fields' names."""
    declared = ((each.name, each.metadata.get("argument")) for each in fields(kind))
    return {name: each for name, each in declared if each and within in each.descriptions}
