"""The arm on one host and its agent on another: two network namespaces, and a veth pair.

This is no test, since Docker and Ubuntu 24.04 deny a user the namespaces that it needs.
"""

import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from bench.devices import Devices, plugged_in
from bench.processes import FOMO, READ, ROOT, STOP, Caller, Failure, Program, turn, wait_for

_NEW_NETWORK = ("unshare", "--user", "--map-root-user", "--net")
_ARM, _AGENT = "192.0.2.1/30", "192.0.2.2/30"  # from the range for documentation
_BOUND = 5.0  # seconds in which a caller must hear that the link has gone
_DDS_SETTINGS = ("ROS_AUTOMATIC", "ROS_LOCALHOST", "ROS_STATIC", "ROS_DISCOVERY", "FAST", "CYCLONE")


class Host(NamedTuple):
    """The agent's host. `enter` runs a command there."""

    enter: tuple[str, ...]
    environment: dict[str, str]

    def caller(self) -> Caller:
        """An agent's program."""
        return Caller(self.environment, (*self.enter, sys.executable))


def check_distance() -> bool:
    """Run this module in a network of its own, which has no way out."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])
    if missing := [
        name for name in ("ip", "nsenter", "unshare") if not shutil.which(name, 1, path)
    ]:
        raise Failure(f"This needs {', '.join(missing)}, from iproute2 and util-linux.")
    if subprocess.run([*_NEW_NETWORK, "true"], check=False).returncode:
        raise Failure("This system does not let you make network namespaces. Try it as root.")
    ignored = ("FOMO_", *_DDS_SETTINGS)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
    with TemporaryDirectory(prefix="fomo-bench-") as scratch:
        environment = {**kept, "PATH": path, "FOMO_RUNTIME": scratch}
        command = [*_NEW_NETWORK, sys.executable, "-m", "bench.distance"]
        return not subprocess.run(command, env=environment, cwd=ROOT, check=False).returncode


def _ip(words: str, enter: tuple[str, ...] = ()) -> None:
    subprocess.run([*enter, "ip", *words.split()], check=True)


@contextmanager
def _second_host() -> Iterator[Host]:
    """It has its own shared memory, machine id and locks, so DDS has only the link to go by."""
    with ExitStack() as stack:
        scratch = stack.enter_context(TemporaryDirectory())
        holder = ["unshare", "--net", "--mount", "sh", "-c", "echo apart; exec cat"]
        namespaces = stack.enter_context(Program(holder, os.environ))
        namespaces.until_it_says("apart")
        pid = namespaces.process.pid
        enter = ("nsenter", f"--target={pid}", "--net", "--mount", f"--wd={scratch}")
        subprocess.run([*enter, "mount", "-t", "tmpfs", "none", "/dev/shm"], check=True)
        if Path("/etc/machine-id").exists():
            (identity := Path(scratch, "machine-id")).write_text(f"{secrets.token_hex(16)}\n")
            subprocess.run([*enter, "mount", "--bind", identity, "/etc/machine-id"], check=True)
        _ip(f"link add name cable type veth peer name cable netns {pid}")
        for address, there in ((_ARM, ()), (_AGENT, enter)):
            _ip("link set lo up", there)
            _ip(f"address add {address} dev cable", there)
            _ip("link set cable up", there)
        off = ("FOMO_PORT", "FOMO_DASH", "FOMO_NICLA_PORT", "FOMO_WEBCAM")
        own = dict.fromkeys(("FOMO_RUNTIME", "FOMO_HOME", "ROS_LOG_DIR"), scratch)
        yield Host(enter, {**os.environ, **dict.fromkeys(off, "off"), **own})


def _expect(holds: object, claim: str, evidence: object = "") -> None:
    if not holds:
        raise Failure(f"FAILED  {claim}\n{evidence}")
    print(f"ok  {claim}", flush=True)


def _without_lan(arm: Devices, host: Host) -> None:
    with Program([*FOMO, "up"], arm.environment) as up:
        up.until_it_says("Ready")
        # Naming the arm's host as a peer is the most that a client can do to find it.
        insistent = {**host.environment, "ROS_STATIC_PEERS": _ARM.partition("/")[0]}
        with host._replace(environment=insistent).caller() as agent:
            stop, move = agent.call("move", **STOP), agent.call("move", **turn(20))
        _expect(stop.code == "unreachable", "Without --lan, a stop reaches no driver", stop.text)
        _expect(not (move.ok or arm.bus.writes), "and a move sends the servos nothing", move.text)


def _with_lan(arm: Devices, host: Host) -> None:
    with Program([*FOMO, "up", "--lan"], arm.environment) as up, host.caller() as agent:
        up.until_it_says("Ready")
        moved = agent.call("move", **turn(20))
        _expect(moved.ok and abs(arm.pan - 20) < 1, "With --lan, a move works", moved.text)
        _stop_from_afar(arm, host, agent)
        _second_driver(host)
        _cut_in_mid_move(arm, agent)


def _stop_from_afar(arm: Devices, host: Host, agent: Caller) -> None:
    agent.send("move", **turn(150, speed=5))
    arm.until_turning()
    stop = [*host.enter, *FOMO, "stop"]
    said = subprocess.run(stop, env=host.environment, capture_output=True, text=True, check=False)
    stopped = not said.returncode and agent.answer().code == "stopped"
    _expect(stopped, "`fomo stop` on the agent's host ends a move", said)


def _second_driver(host: Host) -> None:
    with plugged_in() as other:
        environment = {**host.environment, "FOMO_PORT": other.environment["FOMO_PORT"]}
        with Program([*host.enter, *FOMO, "up", "--lan"], environment) as second:
            second.until_it_says("already running")
            wait_for(second.process.poll, "the second `fomo up` to fail")
        _expect(not other.bus.reads, "A second driver, on the agent's host, refuses to start")


def _cut_in_mid_move(arm: Devices, agent: Caller) -> None:
    agent.do("move", **turn(0, speed=60))
    lift = [{"joint": "elbow", "rel": -30}, {"joint": "pan", "rel": 60}]
    agent.send("move", actions=lift, speed=10, i_know=True)
    arm.until_turning()
    _ip("link set cable down")
    cut = time.monotonic()
    lost = agent.answer()
    waited = lost.ended - cut
    told = f"When the link is cut in mid-move, the caller gets an error after {waited:.1f} s"
    _expect(lost.code == "unconfirmed" and waited < _BOUND, told, lost.text)
    wait_for(lambda: not arm.goals(time.monotonic() - 3), "the arm to rest")
    holds = abs(arm.pan - 60) < 1 and all(servo.torque for servo in arm.bus.servos)
    _expect(holds, "and the arm finishes the path that was validated, and holds", arm.pan)
    stop = agent.call("move", **STOP)
    told = f"A stop over the cut link says NOT STOPPED after {stop.seconds:.1f} s"
    _expect("NOT STOPPED" in stop.text, told, stop.text)
    _ip("link set cable up")
    mended = time.monotonic()
    wait_for(lambda: agent.call("move", **READ).ok, "a reading")
    told = f"Once it is mended, the arm answers after {time.monotonic() - mended:.1f} s"
    time.sleep(1)
    _expect(not arm.goals(mended), f"{told}, and nothing is played again")
    _expect(agent.call("move", **turn(0)).ok, "and takes the next move")


def _main() -> None:
    if any(interface.isup for interface in psutil.net_if_stats().values()):
        sys.exit("This would be heard on your network. Run `python -m bench distance`.")
    try:
        with _second_host() as host, plugged_in() as arm:
            _without_lan(arm, host)
            _with_lan(arm, host)
    except Failure as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    _main()
