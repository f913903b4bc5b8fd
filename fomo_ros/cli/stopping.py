"""`fomo stop` and `fomo release`. Until the driver has a stop, nothing slow is imported."""

from typing import Annotated, Any, NoReturn

import typer

from fomo_ros.cli.options import JsonOption, aimed
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.connection import Connection
from fomo_ros.tools.ros_graph import RELEASE, STOP, RosGraph
from fomo_ros.tools.target import Target, not_stopped

_TIMEOUT = 5.0  # seconds


@aimed
def stop(
    as_json: JsonOption = False,
) -> None:
    """Halt the arm now. It holds where it is, or goes limp if it is folded."""
    with Connection(Target.from_environment()) as connection:
        try:
            way = connection.reach_running()
            answer = way.ask_driver(STOP, _TIMEOUT) if isinstance(way, RosGraph) else None
        except Refusal as refusal:
            answer = not_stopped(refusal)
        if answer is None:
            from fomo_ros.cli.output import finish
            from fomo_ros.tools import calling

            finish(calling.stop("arm", connection), as_json=as_json)
    _report(answer, as_json)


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
        answer = connection.graph().ask_driver(RELEASE, _TIMEOUT)
    _report(answer, as_json)


def _report(answer: Any, as_json: bool) -> NoReturn:
    """Print a Trigger's response, or the refusal in its place."""
    if not isinstance(answer, Refusal) and answer.success and not as_json:
        print(answer.message)
        raise typer.Exit
    from fomo_ros.cli.output import finish
    from fomo_ros.tools.definition import error, success

    if isinstance(answer, Refusal):
        finish(error(answer), as_json=as_json)
    extras = {"ok": answer.success, "simulated": answer.message.startswith("[simulated]")}
    if answer.success:
        finish(success(answer.message, **extras), as_json=as_json)
    finish(error(Refusal(Code.UNCONFIRMED, answer.message), **extras), as_json=as_json)
