"""Calling a running graph: once, on the robot that was meant, and only while its heart beats."""

from collections.abc import Callable, Mapping
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any, NamedTuple

from fomo_ros.bringup.network import is_claimed
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.target import SILENCE, Kind, Progress, Target, Watch, lost

if TYPE_CHECKING:
    from fomo_ros.tools.ros_client import Heard, RosClient

TRIGGER = "std_srvs/srv/Trigger"
STOP = "fomo/stop"
RELEASE = "fomo/release"

_FRESH = 1.0  # seconds; heartbeats come at 5 Hz
_RESTART = 10.0  # seconds in which a node that died is back
_GETTING_READY = 5.0
_TICK = 0.1
_STOP_AGAIN = 0.3


class _Names(NamedTuple):
    heartbeat: str
    server: str
    nodes: tuple[str, ...]


_NAMES = {
    "arm": _Names("fomo/status", "bridge", ("fomo_driver", "fomo_bridge")),
    "g1": _Names("g1/status", "gate", ("g1_gate",)),
}


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Whether the condition comes true in that time."""
    deadline = monotonic() + seconds
    while not condition():
        if monotonic() >= deadline:
            return False
        sleep(0.01)
    return True


class RosGraph:
    """The nodes of one robot, as a caller sees them."""

    def __init__(self, client: "RosClient", target: Target, kind: Kind) -> None:
        self.client, self.target, self.kind = client, target, kind
        self._names = _NAMES[kind]
        self._instance_waited_for: int | None = None

    def status(self) -> Any:
        """The heartbeat, a fomo_msgs/Status; None unless it is fresh."""
        return _if_fresh(self._heartbeat())

    def arm_state(self) -> Any:
        """The driver's fomo_msgs/ArmState; None unless it is fresh."""
        return _if_fresh(self.client.heard("fomo/state", "fomo_msgs/msg/ArmState"))

    def runs_here(self) -> bool:
        """Whether its nodes run on this host, found by discovery or not."""
        target = self.target
        return any(is_claimed(name, target.domain, target.namespace) for name in self._names.nodes)

    def is_there(self) -> bool:
        """Whether any of it shows: a driver without its bridge can still be stopped."""
        return bool(self.status() or (self.offers_stop() and wait_until(self.arm_state, _FRESH)))

    def offers_stop(self) -> bool:
        """Whether discovery knows of an arm's driver, which may have been killed since."""
        return self.kind == "arm" and self.client.is_served(STOP, TRIGGER)

    def ask_driver(self, service: str, timeout: float) -> Any:
        """Call one of the driver's own Triggers, whatever the other nodes are doing."""
        if not wait_until(lambda: self.client.is_served(service, TRIGGER), SILENCE + _FRESH):
            raise Refusal(Code.UNREACHABLE, f"No driver answers in {self.target.place}.")
        if self.target.sim:
            wait_until(lambda: self.status() or self.arm_state(), SILENCE)
            label = self.status() or self.arm_state()
            self.target.check(self.target.place, label and label.simulated)
        deadline = monotonic() + timeout
        with self.client.asking(service, TRIGGER, {}) as question:
            while monotonic() < deadline:
                question.send()
                # A second stop does no harm, and a driver that just restarted may miss the first.
                if question.answered.wait(_STOP_AGAIN if service == STOP else timeout):
                    return question.response
        raise Refusal(Code.UNCONFIRMED, f"The driver in {self.target.place} did not answer.")

    def ask(
        self, service: str, kind: str, request: Mapping[str, Any], timeout: float, watch: Watch
    ) -> Any:
        """Call a service of the node whose heartbeat this is."""
        if service in (STOP, RELEASE):
            return self.ask_driver(service, timeout)
        server = f"The {self._names.server} in {self.target.place}"
        served = wait_until(
            lambda: self.client.is_served(service, kind) and self.status(), min(timeout, _RESTART)
        )
        heard = self._heartbeat()
        if not (served and heard):
            raise Refusal(Code.UNREACHABLE, f"{server} does not answer, so nothing was sent.")
        status = heard.message
        robot = status.robot if self.kind == "arm" else ""
        self.target.check(self.target.place, status.simulated, robot)
        if self.kind == "arm" and status.instance != self._instance_waited_for:
            # Nodes that are still starting get a moment. After it, the bridge says what is amiss.
            wait_until(lambda: getattr(self.status(), "ready", False), min(timeout, _GETTING_READY))
            self._instance_waited_for = status.instance
        deadline = monotonic() + timeout
        with self.client.asking(service, kind, request) as question:
            watch(None)
            question.send()
            while not question.answered.wait(_TICK):
                heard = self._heartbeat() or heard
                now = heard.message
                if now.instance != status.instance:
                    raise lost(f"{server} restarted")
                if heard.age > SILENCE:
                    raise lost(f"{server} fell silent")
                if monotonic() > deadline:
                    raise Refusal(Code.TIMEOUT, lost(f"{server} took over {timeout:g} s").text)
                watch(Progress(now.busy, now.done_s, now.total_s, now.hint))
            return question.response

    def _heartbeat(self) -> "Heard | None":
        return self.client.heard(self._names.heartbeat, "fomo_msgs/msg/Status")


class WatchedGraph(NamedTuple):
    """The `Graph` that one call of a tool is given."""

    graph: RosGraph
    watch: Watch

    def call(self, service: str, kind: str, request: Mapping[str, Any], timeout: float) -> Any:
        """See `Graph.call`."""
        return self.graph.ask(service, kind, request, timeout, self.watch)


def _if_fresh(heard: "Heard | None") -> Any:
    return heard.message if heard and heard.age < _FRESH else None
