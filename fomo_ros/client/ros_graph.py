"""Calling a running graph: once, on the robot that was meant, and only while its heart beats."""

from collections.abc import Mapping
from dataclasses import replace
from time import monotonic
from typing import Any, NamedTuple, cast

from fomo_ros.client.ros_client import Heard, RosClient
from fomo_ros.client.target import Kind, Target, Watch, unwatched
from fomo_ros.hosts.ros.messages import interface, read
from fomo_ros.link.channel import SILENCE, lost, new_number
from fomo_ros.vocabulary.base import R, Request
from fomo_ros.vocabulary.codec import decode
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_SECONDS
from fomo_ros.vocabulary.state import Status
from fomo_ros.waiting import wait_until

DISCOVERY = 1.0  # seconds in which a new client finds the nodes of another host
_SLOWEST_DISCOVERY = 3.5  # as Fast DDS comes, a node may show only at its next announcement
_CALL = "fomo_msgs/srv/Call"
_URGENT_TIMEOUT = 6.0  # a G1 may take five seconds to end a gesture
_LONGEST = MAX_SECONDS + 120.0
_FRESH = 1.0  # seconds; heartbeats come at 5 Hz
_JUST_NOW = 0.4  # no node starts in this time, so such a heartbeat is not its forerunner's
_RESTART = 10.0  # seconds in which a node that died is back
_TICK = 0.1
_STOP_AGAIN = 1.0


class _Names(NamedTuple):
    heartbeat: str
    server: str
    stop: str
    stop_kind: str


_NAMES = {
    "arm": _Names("fomo/status", "bridge", "fomo/stop", "std_srvs/srv/Trigger"),
    "g1": _Names("g1/status", "gate", "g1/stop", "fomo_msgs/srv/G1Command"),
}


class RosGraph:
    """The nodes of one robot, as a caller sees them."""

    def __init__(self, client: RosClient, target: Target, kind: Kind) -> None:
        self.client, self.target, self.kind = client, target, kind
        self._names = _NAMES[kind]

    def status(self, within: float = _FRESH) -> Any:
        """The heartbeat, a fomo_msgs/Status; None if it is older than that many seconds."""
        heard = self._heartbeat()
        return heard.message if heard and heard.age < within else None

    def is_found(self, even_silent: bool = False) -> bool:
        """Whether any of it shows. A node that is silent may still hear a stop."""
        stop = (self._name(self._names.stop), self._names.stop_kind)
        left = self.client.born + DISCOVERY - monotonic()
        if not wait_until(lambda: self.status() or self.client.is_served(*stop), left):
            return False
        # Discovery remembers a killed driver for a while, in whose place a caller may start one.
        state = (self._name("fomo/state"), "fomo_msgs/msg/ArmState")
        if even_silent or self.kind == "g1":
            return True
        return wait_until(
            lambda: self.status() or ((heard := self.client.heard(*state)) and heard.age < _FRESH),
            _FRESH,
        )

    @property
    def may_yet_show(self) -> bool:
        """Whether it is too early to be sure that a node which has not been found is not there."""
        return monotonic() - self.client.born < _SLOWEST_DISCOVERY

    def neighbours(self) -> list["RosGraph"]:
        """Every robot that discovery knows of, in any namespace."""
        wait_until(lambda: False, self.client.born + DISCOVERY - monotonic())
        return [
            RosGraph(self.client, replace(self.target, namespace=namespace), cast(Kind, kind))
            for service, _ in self.client.node.get_service_names_and_types()
            for kind, names in _NAMES.items()
            if (namespace := service.removesuffix(f"/{names.stop}")) != service
        ]

    def call(
        self,
        request: Request[R],
        watch: Watch = unwatched,
        silence: float = SILENCE,
        epoch: int = 0,
    ) -> R:
        """See `Link.call`. A G1 takes only what a driver does."""
        service = f"fomo/{'g1' if self.kind == 'g1' else request.role}/call"
        call = {"number": new_number()}
        message = {**call, "request": self.target.envelope(request, epoch).encoded().decode()}
        try:
            if request.role == "driver":
                answer = self._insist(service, _CALL, message, min(2 * silence, _URGENT_TIMEOUT))
            else:
                timeout = silence if silence < SILENCE else _LONGEST
                answer = self.ask(service, _CALL, message, timeout, watch)
        except BaseException:
            self.client.tell(self._name(service), _CALL, call)  # that it is given up
            raise
        return decode(request.result_type(), answer.response.encode())

    def ask(
        self, service: str, kind: str, request: Mapping[str, Any], timeout: float, watch: Watch
    ) -> Any:
        """Call one of the robot's services, for as long as its heart beats."""
        if service == self._names.stop:
            return self._insist(service, kind, request, min(timeout, _URGENT_TIMEOUT))
        server, name = f"The {self._names.server} in {self.target.place}", self._name(service)
        served = wait_until(
            lambda: self.client.is_served(name, kind) and self.status(_JUST_NOW),
            min(timeout, _RESTART),
        )
        heard = self._heartbeat()
        if not (served and heard):
            raise Refusal(Code.UNREACHABLE, f"{server} does not answer, so nothing was sent.")
        status = heard.message
        self.target.check(self.target.place, status.simulated, status.robot * (self.kind == "arm"))
        deadline = monotonic() + timeout
        with self.client.asking(name, kind, request) as question:
            watch(None)
            question.send()
            while not question.answered.wait(_TICK):
                heard = self._heartbeat() or heard
                if heard.message.instance != status.instance:
                    raise lost(f"{server} restarted")
                if heard.age > SILENCE:
                    raise lost(f"{server} fell silent")
                if monotonic() > deadline:
                    raise Refusal(Code.TIMEOUT, lost(f"{server} took over {timeout:g} s").text)
                watch(read(Status, heard.message))
            return question.response

    def carries_epoch(self, kind: str) -> bool:
        """Whether the requests of a service type have room for a stop count."""
        return hasattr(interface(kind).Request, "epoch")

    def _insist(self, service: str, kind: str, request: Mapping[str, Any], timeout: float) -> Any:
        """It needs no heartbeat, and sends again until it is answered."""
        name, who = self._name(service), "driver" if self.kind == "arm" else "G1 gate"
        if not wait_until(lambda: self.client.is_served(name, kind), timeout):
            raise Refusal(Code.UNREACHABLE, f"No {who} answers in {self.target.place}.")
        deadline = monotonic() + timeout
        with self.client.asking(name, kind, request) as question:
            while monotonic() < deadline:
                question.send()
                # A second does no harm, and a node that has just restarted may miss the first.
                if question.answered.wait(_STOP_AGAIN):
                    return question.response
        raise Refusal(Code.UNCONFIRMED, f"The {who} in {self.target.place} did not answer.")

    def _name(self, name: str) -> str:
        return name if name.startswith("/") else f"{self.target.namespace}/{name}"

    def _heartbeat(self) -> Heard | None:
        return self.client.heard(self._name(self._names.heartbeat), "fomo_msgs/msg/Status")
