"""`fomo stop`, `resume` and `release`."""

from typing import Annotated

import typer

from fomo_ros.cli.early_stop import concluded, shown, stop_robots
from fomo_ros.cli.options import JsonOption, aimed
from fomo_ros.client import Client, stopping
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.vocabulary.stop import ReleaseRequest, ResumeRequest

AllOption = Annotated[bool, typer.Option("--all", help="In every namespace.")]


@aimed
def stop(
    everywhere: AllOption = False,
    lock: Annotated[
        bool, typer.Option("--lock", help="Also refuse all motion until `fomo resume`.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Halt every robot of the namespace now. An arm holds, or goes limp if it is folded."""
    raise typer.Exit(stop_robots(everywhere, lock, as_json))


@aimed
def resume(everywhere: AllOption = False, as_json: JsonOption = False) -> None:
    """Let robots move again after `fomo stop --lock`."""
    reach = stopping.halt_everywhere if everywhere else stopping.halt_namespace
    with Connection(Target.from_environment(cockpit=False)) as connection:
        results = shown(stopping.halt(connection, ResumeRequest(), reach), as_json)
    raise typer.Exit(concluded(results, as_json))


@aimed
def release(
    sure: Annotated[
        bool, typer.Option("--yes", "--i-know", help="Do not ask: somebody is holding the arm.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Let the arm go limp wherever it is. Hold it first: an upright arm falls."""
    # Never through a cockpit: whoever holds the arm is beside it.
    with Connection(Target.from_environment(cockpit=False)) as connection:
        connection.reach()  # before asking, so that the answer takes effect at once
        if not sure:
            typer.confirm("An upright arm will fall. Are you holding it?", abort=True, err=True)
        results = shown([Client(connection).request(ReleaseRequest())], as_json)
    raise typer.Exit(concluded(results, as_json))
