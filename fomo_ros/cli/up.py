"""`fomo up`: the arm's nodes, where there is no `ros2 launch`."""

import math
import os
import sys
from typing import Annotated

import typer

from fomo_ros.bringup.network import is_claimed, loopback_environment, require_fast_dds
from fomo_ros.bringup.plan import ArmOptions, arm_plan
from fomo_ros.bringup.supervisor import Supervisor, run_until_signal
from fomo_ros.cli.options import IKnowOption, aimed
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.connection import Connection, has_ros, is_ready
from fomo_ros.tools.ros_graph import wait_until
from fomo_ros.tools.target import Target


def _text(metavar: str, description: str) -> object:
    return typer.Option(metavar=metavar, help=description, show_default=False)


@aimed
def up(
    port: Annotated[str, _text("DEVICE", "The servo adapter. Default: FOMO_PORT.")] = "",
    camera_url: Annotated[str, _text("URL", "The Nicla's server. Default: FOMO_NICLA_URL.")] = "",
    camera_port: Annotated[str, _text("DEVICE", "The Nicla's USB. Default: FOMO_NICLA_PORT.")] = "",
    i_know: IKnowOption = False,
    lan: Annotated[
        bool, typer.Option("--lan", help="Let every host of the network command the arm.")
    ] = False,
    params_file: Annotated[str, _text("FILE", "ROS parameters for the nodes.")] = "",
) -> None:
    """Run the arm's nodes until Ctrl-C, restarting any that dies."""
    if not has_ros():
        raise Refusal(Code.NOT_FOUND, "The nodes need ROS 2, which this install lacks.")
    target = Target.from_environment(cockpit=False)
    if is_claimed("fomo_driver", target.domain, target.namespace):
        raise Refusal(
            Code.BUSY,
            f"A driver is already running in {target.place}. Stop it, or give this robot its own "
            "--namespace.",
        )
    if not lan:
        require_fast_dds()
        os.environ.update(loopback_environment())  # for the client that waits for the nodes
    arm = ArmOptions(
        target.sim, port, camera_url, camera_port, i_know=i_know, params_file=params_file
    )
    supervisor = Supervisor(arm_plan(arm), lan=lan, output=_say)
    reach = "open to the network, with no login" if lan else "on loopback alone"
    _say(f"Starting {'a simulated' if target.sim else 'the'} arm in {target.place}, {reach}.")
    run_until_signal(supervisor, lambda: _announce(supervisor, target))


def _announce(supervisor: Supervisor, target: Target) -> None:
    with Connection(target) as connection:
        graph = connection.graph()
        wait_until(lambda: supervisor.ending.is_set() or is_ready(graph), math.inf)
        status, state = graph.status(), graph.arm_state()
    if supervisor.ending.is_set() or not (status and state):
        return
    if not state.connected:
        _say(f"The nodes are up, and keep trying to reach the arm. {state.problem}")
        return
    gate = "open" if status.gate_open else "closed: a move needs --i-know"
    calibration = "" if status.calibrated else " It is not calibrated: see `fomo calibrate`."
    _say(f"Ready: {state.robot} on {state.port}.{calibration} The gate is {gate}. Ctrl-C ends it.")


def _say(line: str) -> None:
    sys.stdout.write(f"{line}\n")  # in one piece, since several threads print
    sys.stdout.flush()
