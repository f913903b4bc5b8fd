"""A verb's arguments, derived from the fields that its request declares as such."""

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, ClassVar, Generic, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BeforeValidator, Field, StrictBool, create_model, model_validator

from fomo_ros.tools.arm.fields import FromJson, NotBoolean, Number, Offsets, Text, decoded
from fomo_ros.tools.definition import Arguments
from fomo_ros.vocabulary.arguments import Argument, arguments
from fomo_ros.vocabulary.steps import Spot

T = TypeVar("T")
D = TypeVar("D", bound="Derived[Any]")

_SCALARS = {bool: StrictBool, str: Text, float: Number, int: Annotated[int, NotBoolean]}


class Derived(Arguments, Generic[T]):
    """The arguments that a dataclass of the vocabulary declares for one object."""

    kind: ClassVar[Any]
    within: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        """Models send null for an argument that they mean to leave out."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}

    def values(self) -> dict[str, Any]:
        """Those that are set, as the dataclass's fields."""
        given = {
            field: getattr(self, each.name or field)
            for field, each in arguments(self.kind, self.within).items()
        }
        return {field: _plain(value) for field, value in given.items() if value is not None}

    def filled(self, **others: object) -> T:
        """The dataclass, with `others` too. Making it checks the fields against each other."""
        filled: T = self.kind(**self.values() | others)
        return filled


class VerbArguments(Derived[T]):
    """A whole call. A verb overrides `request` for what its tool spells in another way."""

    @model_validator(mode="after")
    def _consistent(self) -> "VerbArguments[T]":
        self.request()
        return self

    def request(self) -> T:
        """What the host is sent."""
        return self.filled()


def derive(base: type[D], kind: type, within: str = "", **spellings: object) -> type[D]:
    """`base` with a field for each declared argument. `spellings` has the types that differ."""
    hints, definitions = get_type_hints(kind), dict[str, Any]()
    for field, each in arguments(kind, within).items():
        annotation = spellings.get(field) or _annotation(hints[field], each)
        default = ... if within and within == each.required_by else each.shown
        definitions[each.name or field] = offered(
            annotation, each.descriptions[within], each.needs, default
        )
    model = create_model(f"{kind.__name__}{within.title()}", __base__=base, **definitions)
    model.kind, model.within = kind, within
    return model


def offered(annotation: Any, description: str, needs: str = "", default: object = None) -> Any:
    """A field's definition. It is shown only for a robot with the part that it needs."""
    extra: dict[str, Any] = {"needs": needs} if needs else {}
    field = Field(default, description=description or None, json_schema_extra=extra)
    return (annotation | None if default is None else annotation), field


def _annotation(hint: Any, declared: Argument) -> Any:
    if get_origin(hint) is UnionType:
        (hint,) = (each for each in get_args(hint) if each is not NoneType)
    if get_origin(hint) is Sequence:
        items = GenericAlias(list, _one(get_args(hint)[0]))
        return Annotated[items, Field(max_length=declared.most), FromJson]
    if hint in (int, float):
        return Annotated[hint, Field(ge=declared.least, le=declared.most), NotBoolean]
    return declared.choices or _one(hint)


def _one(hint: Any) -> Any:
    if hint is Spot:
        return Annotated[derive(Derived, Spot), BeforeValidator(_spot)]
    if isinstance(hint, type) and is_dataclass(hint):
        return Annotated[derive(Derived, hint), FromJson]
    return Offsets if get_origin(hint) is Mapping else _SCALARS[hint]


def _spot(value: object) -> object:
    """A bare point or pixel will do for the object."""
    value = decoded(value)
    return vars(Spot.of(value)) if isinstance(value, list | tuple) else value


def _plain(value: object) -> object:
    if isinstance(value, Derived):
        return value.filled()
    return [_plain(item) for item in value] if isinstance(value, list) else value
