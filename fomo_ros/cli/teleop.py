"""`fomo teleop`: the arm mirrors a leader arm, through the guard."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import Annotated

import typer

from fomo_ros import settings
from fomo_ros.bus.link import LinkError, Wire
from fomo_ros.bus.ports import open_port
from fomo_ros.cli.options import IKnowOption, aimed
from fomo_ros.cli.output import on_interrupt
from fomo_ros.client import Client, Stream, connect
from fomo_ros.control.teleop import Leader, LimitNotices
from fomo_ros.vocabulary.errors import Code, Refusal

_PERIOD = 1 / 60  # seconds


def _port(description: str) -> object:
    return typer.Option(metavar="PORT", help=description, show_default=False)


@aimed
def teleop(
    leader: Annotated[str, _port("The leader's adapter. With --sim it may be left out.")] = "",
    port: Annotated[str, _port("The follower's, if no host runs. Default: FOMO_PORT.")] = "",
    from_fold: Annotated[
        bool, typer.Option("--from-fold", help="The leader lies folded, as the follower's home.")
    ] = False,
    seconds: Annotated[
        float, typer.Option(help="End after so long. Default: at Ctrl-C.", show_default=False)
    ] = math.inf,
    i_know: IKnowOption = False,
) -> None:
    """Mirror a leader arm until Ctrl-C. The leader is only read, and the guard's rules hold."""
    simulated = settings.wants_simulation()
    _check(leader, port, seconds, simulated)
    if port:
        os.environ["FOMO_PORT"] = port
    with ExitStack() as stack:
        # Taken first, so that a host which looks for an adapter cannot take it for the follower's.
        wire = stack.enter_context(_opened(leader)) if leader else None
        arm = connect()
        follower = arm.describe()
        if not follower.calibrated:
            raise Refusal(Code.NOT_CALIBRATED, "The follower is not calibrated. Run `fomo setup`.")
        if wire is None:
            link = stack.enter_context(_simulated_leader(follower.robot))
            wire = stack.enter_context(_opened(link))
        hand = Leader(wire, follower.joints, from_fold)
        # Only a simulated arm is ever given a simulated leader, and that needs no gate.
        stream = arm.stream(i_know=i_know or not leader, label="teleop")
        tag = "[simulated] " if (guard := stream.state.guard) and guard.simulated else ""
        whom = f"the leader on {leader}" if leader else "a simulated leader"
        print(f"{tag}{follower.robot} follows {whom}. Ctrl-C ends it.", flush=True)
        try:
            with stream:
                _mirror(hand, stream, seconds)
        finally:
            print(f"{tag}Teleoperation has ended. {_whereabouts(arm)}".strip(), flush=True)


def _check(leader: str, port: str, seconds: float, simulated: bool) -> None:
    for wrong, text in (
        (not (leader or simulated), "Name the leader's adapter with --leader, or try --sim."),
        (not seconds > 0, f"--seconds is {seconds}, and must be more than 0."),
        (port and simulated, "A simulated arm brings its own port. Leave --port out."),
        (
            leader and os.path.realpath(leader) == os.path.realpath(port or _follower_port()),
            f"{leader} is the follower's port. --leader takes the other arm's.",
        ),
    ):
        if wrong:
            raise Refusal(Code.BAD_ARGUMENT, text)


def _follower_port() -> str:
    return settings.variable("FOMO_PORT", os.devnull)


def _mirror(leader: Leader, stream: Stream, seconds: float) -> None:
    ending, notices, began = threading.Event(), LimitNotices(), monotonic()
    with on_interrupt(ending.set):
        while not ending.is_set() and (now := monotonic() - began) < seconds:
            for notice in notices.update(stream.send(leader.targets()).limits, now):
                print(f"{now:6.1f} s  {notice}", flush=True)
            sleep(_PERIOD - (monotonic() - began) % _PERIOD)


def _whereabouts(arm: Client) -> str:
    try:
        state = arm.state()
    except Refusal:  # the reason for which the stream ended says more
        return ""
    if state.folded:
        return "The arm is folded."
    held = state.servos and all(servo.fresh and servo.torque for servo in state.servos)
    return "The arm holds; `fomo move --home` folds it." if held else ""


@contextmanager
def _opened(port: str) -> Iterator[Wire]:
    try:
        wire = open_port(port)
    except LinkError as error:
        cause = str(error).partition(" Name the port")[0]  # that advice is for the follower's
        raise Refusal(Code.NO_ARM, f"The leader cannot be read. {cause}") from error
    with closing(wire):
        yield wire


@contextmanager
def _simulated_leader(robot: str) -> Iterator[str]:
    from fomo_ros.sim.leader import LeaderBus
    from fomo_ros.sim.servos.port import ServoPort
    from fomo_ros.store.profiles import load_profile

    profile = load_profile(settings.variable("FOMO_ROBOT", robot))  # which may name a file
    with (
        TemporaryDirectory(prefix="fomo-leader-") as folder,
        ServoPort(LeaderBus(profile), Path(folder, "leader")) as port,
    ):
        yield port.path
