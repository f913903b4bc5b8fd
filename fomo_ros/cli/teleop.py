"""`fomo teleop`: the arm, or each of a pair, mirrors a leader arm, through the guard."""

import math
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import combinations, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Annotated, NamedTuple

import typer

from fomo_ros import settings
from fomo_ros.bus.link import LinkError, Wire
from fomo_ros.bus.ports import open_port, same_port
from fomo_ros.cli.options import IKnowOption, aimed
from fomo_ros.cli.output import on_interrupt
from fomo_ros.client import Client, Stream, connect
from fomo_ros.client.limit_spans import LimitSpans
from fomo_ros.client.whereabouts import whereabouts
from fomo_ros.control.teleop import Leader
from fomo_ros.store.lerobot import check_role, fingerprint
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.waiting import wait_until

_PERIOD = 1 / 60  # seconds
_SERVOS_WITHIN = 3.0  # seconds, for a host that was only just started


class _Pairing(NamedTuple):
    """A leader's port, and its follower's. Either may be empty."""

    side: str  # empty for a single arm
    leader: str
    port: str

    @property
    def subject(self) -> str:
        """How a line about it begins."""
        return settings.side_subject(self.side)


class _Mirror(NamedTuple):
    subject: str
    leader: Leader
    stream: Stream
    spans: LimitSpans


def _ports(description: str) -> object:
    return typer.Option(metavar="PORT", help=description, show_default=False)


@aimed
def teleop(
    leader: Annotated[
        list[str] | None, _ports("The leader's adapter; twice for two, left first. Or --sim.")
    ] = None,
    port: Annotated[
        list[str] | None, _ports("The follower's likewise, if no host runs. Default: FOMO_PORT.")
    ] = None,
    pair: Annotated[
        bool, typer.Option("--pair", help="Two arms, in the namespaces left and right.")
    ] = False,
    from_fold: Annotated[
        bool, typer.Option("--from-fold", help="The leader lies folded, as the follower's home.")
    ] = False,
    seconds: Annotated[
        float, typer.Option(help="End after so long. Default: at Ctrl-C.", show_default=False)
    ] = math.inf,
    i_know: IKnowOption = False,
) -> None:
    """Mirror a leader arm until Ctrl-C. The leader is only read, and the guard's rules hold."""
    if not seconds > 0:
        raise Refusal(Code.BAD_ARGUMENT, f"--seconds is {seconds}, and must be more than 0.")
    pairings = _pairings(leader or [], port or [], pair)
    with ExitStack() as stack:
        # Taken first, so that a host which looks for an adapter cannot take it for the follower's.
        wires = {each: stack.enter_context(_opened(each.leader)) for each in pairings if leader}
        arms = {each: _follower(each) for each in pairings}
        hands = {}
        for each, arm in arms.items():
            follower = arm.describe()
            if each not in wires:
                link = stack.enter_context(_simulated_leader(follower.robot))
                wires[each] = stack.enter_context(_opened(link))
            hands[each] = Leader(wires[each], follower.joints, from_fold)
        # Only a simulated arm is ever given a simulated leader, and that needs no gate.
        mirrors = [
            stack.enter_context(_mirroring(each, arm, hands[each], i_know or not leader))
            for each, arm in arms.items()
        ]
        _follow(mirrors, seconds)


def _pairings(leaders: list[str], ports: list[str], pair: bool) -> list[_Pairing]:
    sides = settings.SIDES if pair or len(leaders) > 1 else ("",)
    simulated, named = settings.wants_simulation(), [*leaders, *ports]
    if not (ports or sides[0]):
        named.append(settings.variable("FOMO_PORT", os.devnull))
    twice = next((one for one, other in combinations(named, 2) if same_port(one, other)), "")
    for wrong, text in (
        (not (leaders or simulated), "Name the leader's adapter with --leader, or try --sim."),
        (ports and simulated, "A simulated arm brings its own port. Leave --port out."),
        (
            {len(leaders), len(ports)} - {0, len(sides)},
            "Give --leader and --port once each for one arm, or twice each for two, left first.",
        ),
        (twice and sides[0], f"{twice} is named twice. Each arm has a port of its own."),
        (twice, f"{twice} is the follower's port. --leader takes the other arm's."),
    ):
        if wrong:
            raise Refusal(Code.BAD_ARGUMENT, text)
    return [_Pairing(*each) for each in zip_longest(sides, leaders, ports, fillvalue="")]


def _follower(pairing: _Pairing) -> Client:
    namespace = settings.side_namespace(pairing.side) if pairing.side else ""
    arm = connect(namespace=namespace, port=pairing.port)
    follower = arm.describe()
    if pairing.leader and any(joint.grips for joint in follower.joints):
        _check_not_leader(arm)
    if not follower.calibrated:
        setup = f"fomo setup --namespace {namespace}" if namespace else "fomo setup"
        text = f"{pairing.subject}The follower is not calibrated. Run `{setup}`."
        raise Refusal(Code.NOT_CALIBRATED, text)
    return arm


def _check_not_leader(arm: Client) -> None:
    wait_until(lambda: (driver := arm.state().driver) and not driver.unreadable, _SERVOS_WITHIN)
    if (driver := arm.state().driver) and not driver.unreadable:
        check_role(fingerprint(driver.servos), "follower")


@contextmanager
def _mirroring(pairing: _Pairing, arm: Client, hand: Leader, i_know: bool) -> Iterator[_Mirror]:
    """Leaving it brakes the arm, so whatever ends one of a pair holds the other too."""
    stream = arm.stream(i_know=i_know, label="teleop")
    guard = stream.state.guard
    begins = ("[simulated] " if guard and guard.simulated else "") + pairing.subject
    whom = f"the leader on {pairing.leader}" if pairing.leader else "a simulated leader"
    print(f"{begins}{stream.state.robot} follows {whom}. Ctrl-C ends it.", flush=True)
    try:
        with stream:
            yield _Mirror(pairing.subject, hand, stream, LimitSpans())
    finally:
        print(f"{begins}Teleoperation has ended. {whereabouts(arm)}", flush=True)


def _follow(mirrors: Sequence[_Mirror], seconds: float) -> None:
    ending, began = threading.Event(), perf_counter()
    with on_interrupt(ending.set):
        while not ending.is_set() and (now := perf_counter() - began) < seconds:
            for subject, leader, stream, spans in mirrors:
                try:
                    limits = stream.send(leader.targets()).limits
                except Refusal as refusal:
                    raise Refusal(refusal.code, subject + refusal.text) from refusal
                for notice in spans.note(limits, now):
                    print(f"{now:6.1f} s  {subject}{notice}", flush=True)
            sleep(_PERIOD - (perf_counter() - began) % _PERIOD)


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
