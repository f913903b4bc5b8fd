"""`fomo dash`: the cockpit."""

import os
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from fomo_ros.cli.options import AllowCalibrationOption, IKnowOption, aimed
from fomo_ros.cli.output import needs_extra
from fomo_ros.settings import SIDES, side_namespace, switch
from fomo_ros.vocabulary.errors import Code, Refusal


@aimed
def dash(
    host: Annotated[
        str, typer.Option(help="Where to listen. 0.0.0.0 lets a phone in, with a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8091,
    i_know: IKnowOption = False,
    allow_calibration: AllowCalibrationOption = False,
    g1: Annotated[bool, typer.Option("--g1", help="Start no arm, and open the G1's page.")] = False,
    pair: Annotated[
        bool, typer.Option("--pair", help="Two arms, in the namespaces left and right.")
    ] = False,
) -> None:
    """Watch, drive and stop the robot from a browser. Starts its host if none answers."""
    if g1 and pair:
        raise Refusal(Code.BAD_ARGUMENT, "--pair is for two arms, and --g1 starts none. Give one.")
    with needs_extra("cockpit"):
        from fomo_ros.cockpit.server import serve
    from fomo_ros.client.target import Target
    from fomo_ros.tools.policy import Policy

    # A camera node that this starts has nothing to gain from asking this cockpit for frames.
    os.environ.setdefault("FOMO_DASH", "off")
    target = Target.from_environment(cockpit=False, i_know=i_know)
    policy = Policy(allow_calibration=allow_calibration, gate_open=i_know or switch("FOMO_I_KNOW"))
    targets = [replace(target, namespace=side_namespace(side)) for side in SIDES if pair]
    serve(
        host, port, targets or [target], policy, partial(print, flush=True), "g1" if g1 else "arm"
    )
