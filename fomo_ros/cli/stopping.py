"""`fomo stop`, `resume` and `release`. Nothing slow is imported before a stop has left."""

from collections.abc import Iterable
from typing import Annotated, NoReturn

import typer

from fomo_ros.cli.options import JsonOption, aimed
from fomo_ros.client import stopping
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.vocabulary.stopping import ReleaseRequest, ResumeRequest, StopRequest, StopResult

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
    request = StopRequest(lock)
    with Connection(Target.from_environment()) as connection:
        if everywhere:
            results = _shown(stopping.halt_everywhere(connection, request), as_json)
        else:
            results = _shown(stopping.halt_namespace(connection, request), as_json)
            results = results or _shown(stopping.halt_others(connection, request), as_json)
    nobody = [StopResult.refused(stopping.nobody_stopped(connection))]
    _finish(results or _shown(nobody, as_json), as_json)


@aimed
def resume(everywhere: AllOption = False, as_json: JsonOption = False) -> None:
    """Let robots move again after `fomo stop --lock`."""
    halt = stopping.halt_everywhere if everywhere else stopping.halt_namespace
    with Connection(Target.from_environment(cockpit=False)) as connection:
        results = _shown(halt(connection, ResumeRequest()), as_json)
        if not results:  # the lock outlasts its host
            results = _shown([connection.reach().call(ResumeRequest())], as_json)
    _finish(results, as_json)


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
        link = connection.reach()  # before asking, so that the answer takes effect at once
        if not sure:
            typer.confirm("An upright arm will fall. Are you holding it?", abort=True, err=True)
        results = _shown([link.call(ReleaseRequest())], as_json)
    _finish(results, as_json)


def _shown(results: Iterable[StopResult], as_json: bool) -> list[StopResult]:
    """Print each as it comes: the search for other robots takes longer than a stop."""
    shown = []
    for result in results:
        shown.append(result)
        if not as_json:
            print(stopping.named(result), flush=True)
    return shown


def _finish(results: list[StopResult], as_json: bool) -> NoReturn:
    if as_json:
        from fomo_ros.cli.output import finish
        from fomo_ros.tools.stopping import stop_result

        finish(stop_result(results), as_json=True)
    raise typer.Exit(1 if stopping.failure(results) else 0)
