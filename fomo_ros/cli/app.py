"""The commands of `fomo`, and the options that come before any."""

import sys
from importlib import import_module
from itertools import pairwise
from typing import Annotated

try:
    import typer
except ModuleNotFoundError:  # colcon installs this command, but nothing from pip
    sys.exit(
        "The fomo command needs libraries from pip. In a virtual environment that was made with "
        "--system-site-packages, run: pip install PATH_OF_THE_CLONE"
    )

from fomo_ros import __version__
from fomo_ros.cli.options import (
    NamespaceOption,
    NoRosOption,
    PhysicsOption,
    RobotOption,
    SimOption,
    aim,
)

# Each command, and the module of this package that defines it. Only the one that is asked for is
# imported, so that a stop loads next to nothing.
_COMMANDS = {
    "demo": "demo",
    "setup": "setup",
    "up": "up",
    "doctor": "doctor",
    "why": "why",
    "log": "why",
    "check": "check",
    "stop": "stop",
    "resume": "stop",
    "release": "stop",
    "calibrate": "verbs",
    "photo": "verbs",
    "move": "verbs",
    "pose": "verbs",
    "motion": "verbs",
    "teleop": "teleop",
    "mcp": "mcp",
    "allow": "allow",
    "agent": "agent",
    "dash": "dash",
    "tools": "tools",
    "robot": "robot",
    "g1": "g1",
}


def make_app() -> typer.Typer:
    """The parser, with the command that this process was given."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_fomo)
    for name in _wanted(sys.argv[1:]):
        module = import_module(f"fomo_ros.cli.{_COMMANDS[name]}")
        if name in ("g1", "robot"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(getattr(module, name))
    return app


def _wanted(words: list[str]) -> list[str]:
    """The command that these words name; all of them if there is none, for the help."""
    for before, word in pairwise(["", *words]):
        if word in ("-h", "--help"):
            break
        if word in _COMMANDS and before not in ("--namespace", "--robot"):
            return [word]
    return list(_COMMANDS)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fomo_ros {__version__}")
        raise typer.Exit


def _fomo(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    namespace: NamespaceOption = "",
    robot: RobotOption = "",
    sim: SimOption = False,
    physics: PhysicsOption = False,
    no_ros: NoRosOption = False,
) -> None:
    """A guard between a robot and whatever drives it. `fomo demo` needs no hardware."""
    aim(namespace=namespace, robot=robot, sim=sim, physics=physics, no_ros=no_ros)
