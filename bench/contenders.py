"""Who is measured: how each is started, and what it is allowed to reach."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import httpx

from bench.devices import Devices, plugged_in
from bench.processes import FOMO, ROOT, Caller, Failure, Program, wait_for

PEER = "fomo-the-arm[dashboard]==0.1.0"
_PEER_VENV = ROOT / ".venv-fomo-the-arm"
_PEER_PYTHON = str(_PEER_VENV / "bin" / "python")
_PEER_FOMO = (_PEER_PYTHON, "-I", "-m", "fomo.cli")  # -I: this checkout has a `fomo` too
# What the ros-* wheels, or a sourced ROS, set for this Python alone.
_NOT_INHERITED = ("LD_LIBRARY_PATH", "PYTHONPATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")


@dataclass(frozen=True)
class Contender:
    """One way to drive the arm. This one is our ROS host."""

    devices: Devices
    environment: dict[str, str]

    python = sys.executable
    stops = 100  # how many are timed

    @property
    def stop_command(self) -> list[str]:
        """What a person types to stop the arm."""
        return [*FOMO, "stop"]

    @contextmanager
    def serving(self, *options: str) -> Iterator[Program | None]:
        """Its server, if it has one, from the moment at which that is ready."""
        with Program([*FOMO, "up", "--i-know", *options], self.environment) as up:
            up.until_it_says("Ready")
            yield up

    def caller(self) -> Caller:
        """A program that has imported `fomo.tools`."""
        return Caller(self.environment, [self.python])


class Local(Contender):
    """Our local host."""


class Peer(Contender):
    """fomo-the-arm, with each caller opening the port for itself."""

    python = _PEER_PYTHON
    stops = 20

    @property
    def stop_command(self) -> list[str]:
        return [*_PEER_FOMO, "move", "--stop"]

    @contextmanager
    def serving(self, *options: str) -> Iterator[Program | None]:
        yield None


class PeerWithDashboard(Peer):
    """fomo-the-arm, with its dashboard owning the port."""

    @contextmanager
    def serving(self, *options: str) -> Iterator[Program | None]:
        url = httpx.URL(self.environment["FOMO_DASH"])
        command = [*_PEER_FOMO, "dash", "--host", url.host, "--port", str(url.port)]

        def has_arm() -> bool:
            with suppress(httpx.TransportError):
                return bool(client.get("/api/health").json()["arm"]["ok"])
            return False

        client = httpx.Client(base_url=url, trust_env=False)
        with client, Program(command, self.environment) as dashboard:
            dashboard.until_it_says("Uvicorn running")
            wait_for(has_arm, "fomo-the-arm's dashboard")
            yield dashboard


def without_ros() -> dict[str, str]:
    """The variables for another environment's Python."""
    return {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}


def install_peer() -> None:
    """Give fomo-the-arm an environment of its own, once."""
    installed = _PEER_VENV / "installed"
    if installed.exists():
        return
    print(f"Installing {PEER} in {_PEER_VENV.name}", file=sys.stderr)
    for command in (
        [sys.executable, "-m", "venv", "--clear", str(_PEER_VENV)],
        [_PEER_PYTHON, "-m", "pip", "install", PEER, "numpy"],
    ):
        ran = subprocess.run(
            command, env=without_ros(), capture_output=True, text=True, check=False
        )
        if ran.returncode:
            raise Failure(f"{ran.stderr}\nCould not install {PEER}. `--no-peer` does without it.")
    installed.touch()


@contextmanager
def entered(kind: type[Contender]) -> Iterator[Contender]:
    """A contender with an arm of its own, at rest at home."""
    with ExitStack() as stack:
        devices = stack.enter_context(plugged_in())
        environment = devices.environment
        if kind is Local:
            environment = environment | {"FOMO_NO_ROS": "1"}
        if issubclass(kind, Peer):
            # It has no way to switch its dashboard off, and would try port 8091. A port that is
            # bound and not listened on refuses it, and only its own dashboard can share that.
            reserved = stack.enter_context(socket.socket())
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reserved.bind(("127.0.0.1", 0))
            wires = ("FOMO_HOME", "FOMO_PORT", "FOMO_NICLA_URL", "FOMO_NICLA_PORT")
            environment = {
                **{name: environment[name] for name in wires},
                "HOME": str(devices.home),
                "FOMO_DASH": f"http://127.0.0.1:{reserved.getsockname()[1]}",
                "FOMO_THINKER": "0",  # its dashboard would call a model
            }
        yield kind(devices, environment)
