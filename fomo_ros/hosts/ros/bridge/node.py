"""fomo_bridge: the five verbs as services. It holds no safety rule of its own."""

import sys
from concurrent.futures import Future
from dataclasses import replace
from time import monotonic
from typing import Any

from fomo_msgs.msg import Status
from fomo_msgs.srv import Calibrate, Motion, Move, Photo, Pose

from fomo_ros.hosts.bringup.composition import COMPOSED
from fomo_ros.hosts.ros.arrivals import Arrivals
from fomo_ros.hosts.ros.bridge.links import Links
from fomo_ros.hosts.ros.endpoint import NodeEndpoint
from fomo_ros.hosts.ros.messages import build, read
from fomo_ros.hosts.ros.parameters import declare_robot
from fomo_ros.hosts.ros.runtime import Heartbeat, NodeProgram, quiet_publisher, run
from fomo_ros.link.channel import new_number
from fomo_ros.link.envelope import Identity
from fomo_ros.link.epochs import epoch_at
from fomo_ros.verbs.service import VerbService
from fomo_ros.vocabulary import verbs
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.stop import EpochRequest, StopRequest

_FROM_GUARD = ("gate_open", "calibrated", "busy", "done_s", "total_s", "hint", "detail", "limits")
_SERVICES: dict[str, tuple[Any, type[Request[Result]]]] = {
    "calibrate": (Calibrate, verbs.CalibrateRequest),
    "photo": (Photo, verbs.PhotoRequest),
    "move": (Move, verbs.MoveRequest),
    "pose": (Pose, verbs.PoseRequest),
    "motion": (Motion, verbs.MotionRequest),
}


class Bridge(NodeProgram):
    """Converts each message to its request, and the result back."""

    def __init__(self) -> None:
        super().__init__("fomo_bridge")
        self._robot = declare_robot(self.node)
        self._links = Links(self.node, self._robot, self._tell_changes)
        self._verbs = VerbService(self._robot, self._links)
        self._instance = new_number()
        self._told: tuple[object, ...] = ()
        self._status = quiet_publisher(self.node, Status, "fomo/status", 1)
        self._heartbeat = Heartbeat(self.node, self._beat)
        self._arrivals = Arrivals(self.node)

    def open(self) -> None:
        identity = Identity(self._robot.profile.name, self._robot.simulated)
        self._endpoint = NodeEndpoint(self.node, "bridge", identity, self._verbs.submit)
        for name, (service, kind) in _SERVICES.items():
            self._offer(f"fomo/{name}", service, kind)

    def close(self) -> None:
        self._links.close()
        self._endpoint.close()

    def _offer(self, name: str, service: Any, kind: type[Request[Result]]) -> None:
        def work(message: Any, origin: Origin, arrived: float) -> Any:
            if getattr(message, "stop", False):
                result = self._after_stop(message, origin)
            else:
                result = self._answer(kind, message, arrived, origin)
            response = build(service.Response, result.labelled(self._robot.simulated))
            if hasattr(response, "joint_ids"):
                response.joint_ids = list(self._robot.profile.ids)
            return response

        def respond(message: Any) -> "Future[Any]":
            origin = self._arrivals.origin(name)
            return self._verbs.threads.submit(work, message, origin, monotonic())

        self._endpoint.offer(service, name, respond)

    def _answer(
        self, kind: type[Request[Result]], message: Any, arrived: float, origin: Origin
    ) -> Result:
        try:
            request = read(kind, message)
            if request.acts and not origin.epoch:  # this node has yet to hear of the driver
                epoch = epoch_at(arrived, lambda: self._links.ask_driver(EpochRequest(), origin))
                origin = replace(origin, epoch=epoch)
            return self._verbs.handle(request, origin)
        except Refusal as refusal:
            return self._verbs.refused(kind, message, refusal)

    def _after_stop(self, message: Any, origin: Origin) -> Result:
        """Move.srv carries a stop beside the move. It runs first, whatever the rest holds."""
        try:
            stop = self._links.ask_driver(StopRequest(), origin)
        except Refusal as refusal:
            return self._verbs.refused(verbs.MoveRequest, message, refusal)
        if not stop.outcome.ok:
            return Result(stop.outcome)
        try:
            rest = read(verbs.MoveRequest, message)
        except Refusal as refusal:
            result = self._verbs.refused(verbs.MoveRequest, message, refusal)
        else:
            if not (rest.moves or rest.switches_torque or rest.read):
                return Result(stop.outcome)
            result = self._verbs.handle(rest, replace(origin, epoch=stop.epoch))
        return replace(result, outcome=result.outcome.after(stop.outcome.text))

    def _tell_changes(self) -> None:
        if self._gist() != self._told:
            self._heartbeat.beat()
        self._heartbeat.offer()

    def _gist(self) -> tuple[object, ...]:
        guard = self._links.guard_status
        news = (guard.busy, guard.hint, guard.gate_open, guard.calibrated) if guard else ()
        return (self._links.ready, *news)

    def _beat(self) -> None:
        self._told, guard = self._gist(), self._links.guard_status
        status = Status(
            instance=self._instance,
            robot=self._robot.profile.name,
            simulated=self._robot.simulated,
            ready=self._told[0],
            home=str(self._robot.folder),
            **{name: getattr(guard, name) for name in _FROM_GUARD if guard},
        )
        self._status.publish(status)


def main() -> None:
    """Run the node."""
    if COMPOSED in sys.argv:
        from fomo_ros.hosts.ros.camera.node import CameraNode
        from fomo_ros.hosts.ros.description import Description

        run(Bridge, CameraNode, Description)
    else:
        run(Bridge)


if __name__ == "__main__":
    main()
