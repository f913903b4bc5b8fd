"""`fomo g1`: the gate, its doctor, and a command for each of the G1's tools."""

import inspect
import json
import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import typer

from fomo_ros.cli.options import JsonOption, NamespaceOption, SimOption, aim
from fomo_ros.cli.output import bad_usage, run_tool
from fomo_ros.client.connection import Connection, has_ros, is_ready
from fomo_ros.client.target import Target
from fomo_ros.g1.topics import ODOMETRY
from fomo_ros.tools.catalogue import g1_tools
from fomo_ros.tools.definition import Tool
from fomo_ros.tools.schemas import plain_schema
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.waiting import wait_until

_PATIENCE = 10.0  # seconds after which a robot that has not shown is mentioned

Interface = Annotated[
    str,
    typer.Option(metavar="IF", help="The network interface of a real robot.", show_default=False),
]
SportService = Annotated[str, typer.Option(metavar="NAME", help="loco on older firmware.")]

app = typer.Typer(
    help="Drive a Unitree G1 through its gate.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def up(
    sim: SimOption = False,
    interface: Interface = "",
    sport_service: SportService = "sport",
    odometry_topic: Annotated[
        str, typer.Option(metavar="NAME", help="lf/odommodestate has 20 Hz in place of 500.")
    ] = ODOMETRY,
    allow_stand_up: Annotated[
        bool, typer.Option("--allow-stand-up", help="Let a gesture switch from FSM 4 to 500.")
    ] = False,
    walk_in_500: Annotated[
        bool, typer.Option("--walk-in-500", help="Walk in FSM 500, whatever the robot's model.")
    ] = False,
    publish_tf: Annotated[
        bool, typer.Option("--publish-tf", help="Publish the odometry on /tf too.")
    ] = False,
    namespace: NamespaceOption = "",
) -> None:
    """Run the gate until Ctrl-C, which stops a walk."""
    from fomo_ros.hosts.bringup.g1 import G1, g1_plan, middleware
    from fomo_ros.hosts.bringup.network import local_environment
    from fomo_ros.hosts.bringup.supervisor import Supervisor, run_until_signal

    if sim and interface:
        raise Refusal(Code.BAD_ARGUMENT, "Give --sim or --interface, not both.")
    target = _target(namespace, sim)
    if not (target.sim or interface):
        raise Refusal(Code.BAD_ARGUMENT, "Give --sim, or --interface IF for a real robot.")
    chosen = middleware()
    asked = G1(not interface, interface, sport_service, allow_stand_up, odometry_topic)
    plan = g1_plan(replace(asked, walk_in_500=walk_in_500, publish_tf=publish_tf))
    os.environ.update(plan.environment or local_environment())
    what = f"the gate of the G1 on {interface}" if interface else "a simulated G1 on loopback"
    _say(f"Starting {what}, in {target.place}, over {chosen}.")
    if chosen.startswith("rmw_cyclonedds"):
        uri = shlex.quote(os.environ["CYCLONEDDS_URI"])
        _say(f"Callers need the same interface: export CYCLONEDDS_URI={uri}")
    elif interface:
        _say("Keep callers off the robot's network: export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST")
    supervisor = Supervisor(plan, lan=True, output=_say)  # the environment above says how far
    run_until_signal(supervisor, lambda: _announce(target, supervisor.ending.is_set))


@app.command()
def doctor(
    sim: SimOption = False,
    interface: Interface = "",
    sport_service: SportService = "sport",
    as_json: JsonOption = False,
    namespace: NamespaceOption = "",
) -> None:
    """Check the interface, middleware, controller, odometry, battery and gate. Nothing moves."""
    from fomo_ros.cli.doctor import Finding
    from fomo_ros.tools.g1.doctor import examine

    if sim and interface:
        raise Refusal(Code.BAD_ARGUMENT, "Give --sim or --interface, not both.")
    findings = [
        Finding(*each) for each in examine(_target(namespace, sim), interface, sport_service)
    ]
    lines = [f"{each.verdict:<6}{each.check:<13}{each.text}" for each in findings]
    print(json.dumps([each._asdict() for each in findings]) if as_json else "\n".join(lines))
    raise typer.Exit(int(any(each.verdict == "FAIL" for each in findings)))


def _target(namespace: str, sim: bool) -> Target:
    aim(namespace=namespace, sim=sim)
    if not has_ros():
        raise Refusal(Code.NOT_FOUND, "This needs ROS 2, which this install lacks.")
    return Target.from_environment(cockpit=False)


def _announce(target: Target, is_ending: Callable[[], bool]) -> None:
    with Connection(target) as connection:
        graph = connection.graph("g1")
        wait_until(lambda: is_ending() or graph.status(), float("inf"))
        if not wait_until(lambda: is_ending() or is_ready(graph), _PATIENCE):
            _say("The gate is up, but the robot does not show. Run `fomo g1 doctor`.")
            wait_until(lambda: is_ending() or is_ready(graph), float("inf"))
    if not is_ending():
        _say("Ready. Try `fomo g1 state`. Ctrl-C ends it.")


def _say(line: str) -> None:
    print(f"{line}\n", end="", flush=True)  # in one piece, since several threads print


def _add_command(tool: Tool[Any]) -> None:
    """Each argument is an option, and those that are no switches can also be given in order."""
    fields = plain_schema(tool)["properties"]
    ordered = [name for name, field in fields.items() if field["type"] != "boolean"]
    for name, field in tool.arguments.model_fields.items():  # those that no model is shown
        kind = "boolean" if field.annotation is bool else "string"
        fields.setdefault(name, {"type": kind, "hidden": True})

    def command(
        as_json: JsonOption = False,
        namespace: NamespaceOption = "",
        sim: SimOption = False,
        **options: Any,
    ) -> None:
        aim(namespace=namespace, sim=sim)
        words = options.pop("words", None) or []
        given = {name: value for name, value in options.items() if value is not None}
        if mistake := _mistake(words, ordered, given):
            bad_usage(Refusal(Code.BAD_ARGUMENT, f"{tool.name}: {mistake}"), as_json=as_json)
        given |= dict(zip(ordered, words, strict=False))
        typed = {name: _typed(value, fields[name]["type"]) for name, value in given.items()}
        run_tool(tool.name, typed, as_json=as_json)

    metavar = " ".join(f"[{name.upper()}]" for name in ordered)
    own = {"words": Annotated[list[str] | None, typer.Argument(metavar=metavar)]} if ordered else {}
    own |= {name: _option(name, field) for name, field in fields.items()}
    shared = list(inspect.signature(command).parameters.values())[:-1]
    either = inspect.Parameter.POSITIONAL_OR_KEYWORD
    vars(command)["__signature__"] = inspect.Signature(
        [*(inspect.Parameter(n, either, default=None, annotation=own[n]) for n in own), *shared]
    )
    # So that -1.57 is a number. `_mistake` still catches an option that is misspelt.
    settings = {"ignore_unknown_options": bool(ordered)}
    short = tool.name.removeprefix("g1_")
    for name in dict.fromkeys((short, short.replace("_", "-"), tool.name)):
        add = app.command(
            name, help=tool.description, context_settings=settings, hidden=name != short
        )
        add(command)


def _option(name: str, field: dict[str, Any]) -> Any:
    flag, default = f"--{name.replace('_', '-')}", field.get("default", "")
    is_switch = field["type"] == "boolean"
    option = typer.Option(
        f"{flag}/--no-{flag[2:]}" if default is True else flag,
        metavar=None if is_switch else {"string": "TEXT", "object": "JSON"}.get(field["type"], "N"),
        help=field.get("description", "")
        + f" Default: {default}." * bool(default and not is_switch),
        hidden=field.get("hidden", False),
        show_default=False,
    )
    return Annotated[bool | None, option] if is_switch else Annotated[str | None, option]


def _mistake(words: list[str], ordered: list[str], given: dict[str, Any]) -> str:
    if unknown := [word for word in words if word.startswith("--")]:
        return f"there is no option {unknown[0][:40]}. See --help."
    if len(words) > len(ordered):
        return f"it takes {', '.join(ordered)}, and was given {len(words)} values."
    twice = [name for name in ordered[: len(words)] if name in given]
    return f"{twice[0]} was given twice." if twice else ""


def _typed(value: Any, kind: str) -> Any:
    """Text that is not what its argument wants is passed on, for the tool to say why."""
    readers: dict[str, Callable[[str], Any]] = {
        "number": float,
        "integer": int,
        "object": json.loads,
    }
    with suppress(KeyError, ValueError, RecursionError):
        return readers[kind](value)
    return value


for _tool in g1_tools():
    _add_command(_tool)
