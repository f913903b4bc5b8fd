"""Finding the way to a robot: a running host, else a cockpit, else a host of our own.

What only some ways need is imported when one is taken, so that a stop loads next to nothing.
"""

import atexit
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fomo_ros.client.local import SocketLink
from fomo_ros.client.target import DEFAULT_COCKPIT, SERVED_BY, Kind, Link, Target
from fomo_ros.link.envelope import Identity
from fomo_ros.system import LINUX
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import StateRequest
from fomo_ros.vocabulary.state import RobotState
from fomo_ros.vocabulary.stop import EpochRequest

if TYPE_CHECKING:
    from fomo_ros.client.cockpit import CockpitLink
    from fomo_ros.client.own_host import OwnHost
    from fomo_ros.client.ros_client import RosClient
    from fomo_ros.client.ros_graph import RosGraph

GLANCE = 1.0  # seconds of silence after which a mere look at a robot is given up
_CLAIMS = {
    "arm": ("fomo_driver", "fomo_bridge", "supervised_host", "supervised_driver"),
    "g1": ("g1_gate", "supervised_g1_gate"),
}

_shared: dict[Target, "Connection"] = {}
_sharing = threading.Lock()


def has_ros() -> bool:
    """Whether this install can join a ROS graph."""
    return LINUX and all(find_spec(package) for package in ("rclpy", "fomo_msgs"))


def shared_connection(target: Target | None = None) -> "Connection":
    """This process's connection to a robot; by default, to the one that the environment names."""
    target = target or Target.from_environment()
    with _sharing:
        if target not in _shared:
            _shared[target] = Connection(target)
        return _shared[target]


@atexit.register
def close_shared_connections() -> None:
    """End the hosts that this process has started. The next call connects afresh."""
    while _shared:
        _shared.popitem()[1].close()


class Connection:
    """Keeps its links, and any host that it had to start, until it is closed. Thread-safe.

    `output` gets the lines that such a host prints. While `may_start` is false it starts none.
    """

    def __init__(self, target: Target, output: Callable[[str], None] = lambda _: None) -> None:
        self.target = target
        self.uses_ros = not target.no_ros and has_ros()  # for the arm
        self.local = SocketLink(target)
        self.may_start = True
        self.met: dict[Kind, Identity] = {}  # the robots that last answered, which may be gone
        self._output = output
        self._client: RosClient | None = None
        self._cockpit: CockpitLink | None = None
        self._graphs: dict[Kind, RosGraph] = {}
        self._started: dict[Kind, OwnHost] = {}
        self._creating = threading.Lock()
        self._starting = threading.Lock()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the hosts that it started, and leave the graph."""
        while self._started:
            self._started.popitem()[1].stop()
        for client in (self._client, self._cockpit):
            if client:
                client.close()
        self._client, self._cockpit, self._graphs = None, None, {}

    def graph(self, kind: Kind = "arm") -> "RosGraph":
        """The view of a robot's nodes, whether or not they run."""
        if not has_ros():
            raise Refusal(Code.UNREACHABLE, f"{self.nobody(kind)} This install has no ROS.")
        from fomo_ros.client.ros_client import RosClient
        from fomo_ros.client.ros_graph import RosGraph

        with self._creating:
            self._client = self._client or RosClient(self.target.namespace, self.target.domain)
            if kind not in self._graphs:
                self._graphs[kind] = RosGraph(self._client, self.target, kind)
            return self._graphs[kind]

    def runs_here(self, kind: Kind = "arm") -> bool:
        """Whether this user runs its host on this machine, be it ready or not."""
        if self.local.listens(SERVED_BY[kind]):
            return True
        return any(map(self._is_claimed, _CLAIMS[kind]))

    def host(self, kind: Kind = "arm", even_silent: bool = False) -> Link | None:
        """The way to the robot's host, if one runs. `even_silent` is for a stop."""
        if self.runs_here(kind) or (even_silent and self._is_claimed(f"starting_{kind}")):
            return self._near(kind)
        on_ros = self.uses_ros if kind == "arm" else has_ros()
        return self.graph(kind) if on_ros and self.graph(kind).is_found(even_silent) else None

    def cockpit(self, kind: Kind = "arm", any_robot: bool = False) -> "CockpitLink | None":
        """The cockpit, if one answers for this namespace."""
        if not self.target.cockpit:
            return None
        from fomo_ros.client.cockpit import CockpitLink

        cockpit = self._cockpit = self._cockpit or CockpitLink(self.target)
        return cockpit if cockpit.answers(kind == "arm" and not any_robot) else None

    def find(self, kind: Kind = "arm") -> Link | None:
        """Whatever already answers for the robot."""
        return self.host(kind) or self.cockpit(kind)

    def reach(self, kind: Kind = "arm", cancelled: threading.Event | None = None) -> Link:
        """Whatever answers, starting a host if nothing does."""
        if self._starting.locked():
            with self._starting:  # a host that shows may not be ready yet
                pass
        in_flux = not self.local.listens(SERVED_BY[kind]) and self._is_claimed(f"starting_{kind}")
        if not (in_flux and self.may_start) and (found := self.find(kind)):
            return found
        if not self.may_start:
            raise Refusal(Code.UNREACHABLE, f"{self.nobody(kind)} Nothing was sent.")
        return self._start(kind, cancelled or threading.Event())

    def epoch(self, kind: Kind = "arm") -> int | None:
        """The robot's stop count now, if it answers. Nothing is started."""
        with suppress(Refusal):
            if link := self.find(kind):
                return link.call(EpochRequest(kind == "g1"), silence=GLANCE).checked().epoch
        return None

    def is_ready(self, kind: Kind = "arm") -> bool:
        """Whether a host on this machine has all its parts, and has tried its hardware."""
        if kind == "g1":
            return is_ready(self.graph(kind))
        with suppress(Refusal):
            return _has_tried(self.local.call(StateRequest(), silence=GLANCE))
        return False

    def nobody(self, kind: Kind | None = "arm") -> str:
        """The sentence for a robot that is not there."""
        places = [f"in {self.target.place}"]
        places += [f"at the cockpit {self.target.cockpit}"] if self.target.cockpit else []
        who = {"arm": "arm's driver", "g1": "G1 gate", None: "robot"}[kind]
        return f"No {who} answers {' or '.join(places)}."

    def _near(self, kind: Kind) -> Link:
        return self.local if kind == "arm" else SocketLink(self.target, "g1")

    def _is_claimed(self, name: str) -> bool:
        from fomo_ros.hosts.bringup.network import is_claimed

        return is_claimed(name, self.target.domain, self.target.namespace)

    def _start(self, kind: Kind, cancelled: threading.Event) -> Link:
        from fomo_ros.client import own_host
        from fomo_ros.hosts.bringup.network import claim

        target, link = self.target, self._near(kind)
        if kind == "g1" and not target.sim:
            raise Refusal(
                Code.UNREACHABLE,
                f"{self.nobody(kind)} Only a person starts a real one, with `fomo g1 up "
                "--interface IF`. For a simulated G1, set FOMO_SIM=1.",
            )
        # Two callers that started at once would each get some of the nodes, and both fail.
        turn = claim(f"starting_{kind}", target.domain, target.namespace)
        with self._starting, turn.acquire(timeout=2 * own_host.START_TIMEOUT):
            if not self.runs_here(kind):
                host = own_host.start(target, kind, self.uses_ros, self._output)
                self._started[kind] = host
                own_host.wait_for(host, lambda: self.is_ready(kind), cancelled.is_set)
                if kind == "arm" and not self.uses_ros:
                    self._check_not_elsewhere()
        return link

    def _check_not_elsewhere(self) -> None:
        """Whoever names a cockpit, and has no arm here, needs to hear that the cockpit is down."""
        driver = self.local.call(StateRequest()).driver
        if self.target.cockpit not in ("", DEFAULT_COCKPIT) and driver and not driver.connected:
            self._started.pop("arm").stop()
            raise Refusal(
                Code.UNREACHABLE, f"{self.nobody()} None is here either: {driver.problem}"
            )


def is_ready(graph: "RosGraph") -> bool:
    """Whether the node whose heartbeat a graph follows has found all that it needs."""
    status = graph.status()
    return bool(status and status.ready)


def _has_tried(state: RobotState) -> bool:
    if not state.outcome.ok:  # it is there, and has another robot: the next request says so
        return True
    if state.driver and not state.driver.connected:
        return bool(state.driver.problem) and not state.outcome.simulated  # a simulator will come
    return bool(state.driver and state.guard and state.guard.ready)
