"""`fomo up`: the arm's host: its ROS nodes, where there is no `ros2 launch`, or the local host."""

import math
import sys
from typing import Annotated

import typer

from fomo_ros.cli.options import IKnowOption, aimed
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.hosts.bringup.composition import composed
from fomo_ros.hosts.bringup.network import is_claimed, lan_environment, require_fast_dds
from fomo_ros.hosts.bringup.plan import ArmOptions, arm_plan
from fomo_ros.hosts.bringup.succession import LINGERING, take_over
from fomo_ros.hosts.bringup.supervisor import Supervisor, run_until_signal
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import StateRequest
from fomo_ros.waiting import wait_until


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
    volts: Annotated[
        str, _text("VOLTS", "A simulated supply: 5, 7.4 or 12. Default: FOMO_SIM_VOLTS, or 7.4.")
    ] = "",
) -> None:
    """Run the arm's host until Ctrl-C, restarting what dies."""
    target = Target.from_environment(cockpit=False)
    connection = Connection(target)
    succeeds = not target.sim and is_claimed(LINGERING, target.domain, target.namespace)
    if connection.runs_here() and not succeeds:
        raise Refusal(
            Code.BUSY,
            f"A driver is already running in {target.place}. Stop it, or give this robot its own "
            "--namespace.",
        )
    if lan and not connection.uses_ros:
        raise Refusal(Code.BAD_ARGUMENT, "--lan is for ROS. Use `fomo dash --host 0.0.0.0`.")
    if connection.uses_ros and not lan:
        require_fast_dds()
    options = ArmOptions(
        target.sim,
        port,
        camera_url,
        camera_port,
        i_know=i_know,
        params_file=params_file,
        physics=target.physics,
        no_ros=not connection.uses_ros,
        volts=volts,
    )
    plan, environment = composed(arm_plan(options)), lan_environment() if lan else {}
    supervisor = Supervisor(plan, lan=lan, output=_say, environment=environment)
    reach = "open to the network, with no login" if lan else "on loopback alone"
    reach = reach if connection.uses_ros else "on the local host, with no ROS"
    if succeeds and take_over(target.domain, target.namespace):
        _say("The host that was watching the arm has given way.")
    _say(f"Starting {'a simulated' if target.sim else 'the'} arm in {target.place}, {reach}.")
    run_until_signal(supervisor, lambda: _announce(supervisor, connection))


def _announce(supervisor: Supervisor, connection: Connection) -> None:
    wait_until(lambda: supervisor.ending.is_set() or connection.is_ready(), math.inf)
    if supervisor.ending.is_set():
        return
    robot = connection.local.call(StateRequest())
    if (state := robot.driver) and not state.connected:
        _say(f"It is up, and will keep trying to reach the arm. {state.problem}")
        return
    if not (state and (status := robot.guard)):
        return
    gate = "open" if status.gate_open else "closed: a move needs --i-know"
    calibration = "" if status.calibrated else " It is not calibrated: see `fomo calibrate`."
    _say(f"Ready: {robot.robot} on {state.port}.{calibration} The gate is {gate}. Ctrl-C ends it.")


def _say(line: str) -> None:
    sys.stdout.write(f"{line}\n")  # in one piece, since several threads print
    sys.stdout.flush()
