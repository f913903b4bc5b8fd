"""A command's options, derived from the arguments of its tool."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from fomo_ros.cli.options import IKnowOption, JsonOption, aimed
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.policy import GATE
from fomo_ros.tools.schemas import plain_schema

Command = Callable[..., None]

_TYPES = {"number": (float, "N"), "integer": (int, "N"), "string": (str, "TEXT")}


def derived(tool: str, flags: Mapping[str, str] | None = None) -> Callable[[Command], Command]:
    """Give a command an option for each of a tool's arguments that it has no parameter for.

    The command takes those that were given as `**arguments`, and `as_json`. `flags` has the names
    that are not an argument's own; an empty one means that the command sets that argument itself.
    """

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        taken = {parameter.name for parameter in own}
        options = [
            _parameter(name, _option(name, field, flag))
            for name, field in plain_schema(find_tool(tool))["properties"].items()
            if name not in taken
            and (flag := (flags or {}).get(name, f"--{name.replace('_', '-')}"))
        ]

        def run(**given: object) -> None:
            command(**{name: v for name, v in given.items() if name in taken or v is not None})

        own = [each for each in own if each.name != "as_json"]
        as_json = _parameter("as_json", JsonOption).replace(default=False)
        vars(run)["__signature__"] = inspect.Signature([*own, *options, as_json])
        run.__name__, run.__doc__, run.__annotations__ = command.__name__, command.__doc__, {}
        return aimed(run)

    return decorate


def _parameter(name: str, annotation: object) -> inspect.Parameter:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Parameter(name, kind, default=None, annotation=annotation)


def _option(name: str, field: Mapping[str, object], flag: str) -> object:
    """Lists and objects stay text: the tool reads their JSON, and says what is wrong with it."""
    if name == GATE:
        return IKnowOption
    described = str(field.get("description", ""))
    if field["type"] == "boolean":
        # One that is neither on nor off by default can be said either way.
        flag = flag if "default" in field else f"{flag}/--no-{flag[2:]}"
        return Annotated[bool | None, typer.Option(flag, help=described, show_default=False)]
    kind, metavar = _TYPES.get(str(field["type"]), (str, "JSON"))
    option = typer.Option(flag, metavar=metavar, help=described, show_default=False)
    return Annotated[kind | None, option]
