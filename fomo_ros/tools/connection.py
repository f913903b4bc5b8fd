"""Finding the way to a robot: a running graph, else a cockpit, else nodes of our own."""

import atexit
import threading
from collections.abc import Callable
from importlib.util import find_spec
from time import monotonic
from typing import TYPE_CHECKING

from fomo_ros.bringup.network import claim, require_fast_dds
from fomo_ros.bringup.plan import ArmOptions, Plan, arm_plan
from fomo_ros.bringup.supervisor import Supervisor
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.ros_graph import RosGraph, wait_until
from fomo_ros.tools.target import SILENCE, Kind, Target

if TYPE_CHECKING:
    from fomo_ros.tools.cockpit_client import CockpitClient
    from fomo_ros.tools.ros_client import RosClient

DISCOVERY = 1.0  # seconds in which a new client finds the nodes of another host
START_TIMEOUT = 60.0

_shared: dict[Target, "Connection"] = {}
_sharing = threading.Lock()


def has_ros() -> bool:
    """Whether this install can join a graph, or has the front ends alone."""
    return all(find_spec(package) for package in ("rclpy", "fomo_msgs"))


def shared_connection() -> "Connection":
    """This process's connection to the robot that the environment names."""
    target = Target.from_environment()
    with _sharing:
        if target not in _shared:
            _shared[target] = Connection(target)
        return _shared[target]


@atexit.register
def close_shared_connections() -> None:
    """End the nodes that tools have started. The next call connects afresh."""
    while _shared:
        _shared.popitem()[1].close()


class Connection:
    """Keeps its clients, and any nodes that it had to start, until it is closed. Thread-safe.

    `output` gets the lines that those nodes print.
    """

    def __init__(self, target: Target, output: Callable[[str], None] = lambda _: None) -> None:
        self.target = target
        self.stops = 0  # counts this process's stops, which also end calls that have yet to leave
        self._output = output
        self._has_ros = has_ros()
        self._client: RosClient | None = None
        self._cockpit: CockpitClient | None = None
        self._graphs: dict[Kind, RosGraph] = {}
        self._started: dict[Kind, Supervisor] = {}
        self._creating = threading.Lock()
        self._starting = threading.Lock()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the nodes that it started, and leave the graph."""
        while self._started:
            self._started.popitem()[1].stop()
        for client in (self._client, self._cockpit):
            if client:
                client.close()
        self._client, self._cockpit, self._graphs = None, None, {}

    def graph(self, kind: Kind = "arm") -> RosGraph:
        """The view of a robot's nodes, whether or not they run."""
        if not self._has_ros:
            raise Refusal(Code.UNREACHABLE, f"{self._nobody(kind)} This install has no ROS.")
        with self._creating:
            if not self._client:
                from fomo_ros.tools.ros_client import RosClient

                self._client = RosClient(self.target.namespace, self.target.domain)
            if kind not in self._graphs:
                self._graphs[kind] = RosGraph(self._client, self.target, kind)
            return self._graphs[kind]

    def find(self, kind: Kind = "arm") -> "RosGraph | CockpitClient | None":
        """Whatever already answers for the robot."""
        if self._has_ros:
            graph = self.graph(kind)
            left = graph.client.born + DISCOVERY - monotonic()
            if graph.status() or graph.runs_here() or wait_until(graph.is_there, left):
                return graph
        return self._find_cockpit(kind)

    def reach(
        self, kind: Kind = "arm", cancelled: threading.Event | None = None
    ) -> "RosGraph | CockpitClient":
        """Whatever answers, starting the nodes if nothing does."""
        if self._starting.locked():
            with self._starting:  # nodes that show may not be ready yet
                pass
        return self.find(kind) or self._start(kind, cancelled or threading.Event())

    def reach_running(self, kind: Kind = "arm") -> "RosGraph | CockpitClient":
        """Whatever answers. This never starts nodes, nor waits for a call that does."""
        if found := self.find(kind):
            return found
        if self._has_ros:
            graph = self.graph(kind)
            if wait_until(lambda: graph.status() or graph.offers_stop(), SILENCE):
                return graph
        raise Refusal(Code.UNREACHABLE, self._nobody(kind))

    def _find_cockpit(self, kind: Kind) -> "CockpitClient | None":
        if not self.target.cockpit:
            return None
        from fomo_ros.tools.cockpit_client import CockpitClient

        cockpit = self._cockpit = self._cockpit or CockpitClient(self.target)
        health = cockpit.health()
        if not health or not cockpit.serves(health):
            return None
        if kind == "arm":  # the label is the arm's; for the G1 the cockpit does the checking
            self.target.check(f"the cockpit {self.target.cockpit}", health.get("simulated"))
        return cockpit

    def _start(self, kind: Kind, cancelled: threading.Event) -> RosGraph:
        graph, target = self.graph(kind), self.target
        if kind == "g1" and not target.sim:
            raise Refusal(
                Code.UNREACHABLE,
                f"{self._nobody(kind)} Only a person starts a real one, with `fomo g1 up "
                "--interface IF`. For a simulated G1, set FOMO_SIM=1.",
            )
        require_fast_dds()
        # Two callers that started at once would each get some of the nodes, and both fail.
        turn = claim(f"starting_{kind}", target.domain, target.namespace)
        with self._starting, turn.acquire(timeout=2 * START_TIMEOUT):
            earlier = self._started.get(kind)
            if graph.runs_here() or (earlier and not earlier.ending.is_set()):
                return graph
            supervisor = self._started[kind] = Supervisor(self._plan(kind), output=self._output)
            supervisor.__enter__()
            wait_until(
                lambda: supervisor.ending.is_set() or cancelled.is_set() or is_ready(graph),
                START_TIMEOUT,
            )
            if cancelled.is_set():
                raise Refusal(Code.CANCELLED, "Cancelled before it was sent.")
            if supervisor.ending.is_set() or not graph.status():
                supervisor.stop()
                said = "\n".join(list(supervisor.last_lines)[-8:])
                raise supervisor.refusal or Refusal(
                    Code.UNREACHABLE, f"The nodes did not start. Their last lines:\n{said}"
                )
        return graph

    def _plan(self, kind: Kind) -> Plan:
        target = self.target
        if kind == "g1":
            from fomo_ros.bringup.g1 import simulated_plan

            return simulated_plan(target.namespace)
        return arm_plan(
            ArmOptions(
                sim=target.sim,
                namespace=target.namespace,
                i_know=target.i_know,
                robot=target.robot,
                home=target.home,
            )
        )

    def _nobody(self, kind: Kind) -> str:
        places = [f"in {self.target.place}"] if self._has_ros else []
        places += [f"at the cockpit {self.target.cockpit}"] if self.target.cockpit else []
        who = "arm's driver" if kind == "arm" else "G1 gate"
        return f"No {who} answers {' or '.join(places) or 'while FOMO_DASH is off'}."


def is_ready(graph: RosGraph) -> bool:
    """Whether nodes that were just started have found each other, and tried their hardware."""
    status = graph.status()
    if not status or graph.kind == "g1":
        return bool(status and status.ready)
    state = graph.arm_state()
    if state and not state.connected:
        return bool(state.problem) and not status.simulated  # a simulator is sure to come
    return bool(state and status.ready)
