"""fomo_bridge: the five verbs as services. It holds no safety rule of its own."""

import secrets
import sys
from dataclasses import replace
from typing import Any

from fomo_msgs.msg import Status
from fomo_msgs.srv import Calibrate, Motion, Move, Photo, Pose
from rclpy.callback_groups import ReentrantCallbackGroup

from fomo_ros.hosts.bringup.composition import WITH_DESCRIPTION
from fomo_ros.hosts.ros.bridge.links import Links
from fomo_ros.hosts.ros.description import Description
from fomo_ros.hosts.ros.endpoint import BURSTS, NodeEndpoint
from fomo_ros.hosts.ros.messages import build, read
from fomo_ros.hosts.ros.parameters import declare_robot
from fomo_ros.hosts.ros.runtime import NodeProgram, quiet_publisher, run, steady_timer
from fomo_ros.verbs.service import VerbService
from fomo_ros.vocabulary import verbs
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.reads import IdleRequest

_HEARTBEAT = 0.2  # seconds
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
        self._instance = secrets.randbits(63)
        self._told: tuple[object, ...] = ()
        self._status = quiet_publisher(self.node, Status, "fomo/status", 1)
        steady_timer(self.node, _HEARTBEAT, self._beat)
        for name, (service, kind) in _SERVICES.items():
            self._offer(name, service, kind)

    def open(self) -> None:
        if WITH_DESCRIPTION in sys.argv:
            self._description = Description()
            self.node.executor.add_node(self._description.node)
        self._endpoint = NodeEndpoint(
            self.node, "bridge", self._robot, self._verbs.handle, self._links.status
        )

    def close(self) -> None:
        self._links.close()
        self._endpoint.close()

    def _offer(self, name: str, service: Any, kind: type[Request[Result]]) -> None:
        def respond(message: Any) -> Any:
            stops = getattr(message, "stop", False)
            result = self._after_stop(message) if stops else self._answer(kind, message)
            response = build(service.Response, result.labelled(self._robot.simulated))
            if hasattr(response, "joint_ids"):
                response.joint_ids = list(self._robot.profile.ids)
            for servo in getattr(response, "servos", ()):
                servo.position = self._verbs.radians(servo.name, servo.position_deg)
            return response

        async def serve(message: Any, _: Any) -> Any:
            return await self._endpoint.on_thread(respond, message)

        group = ReentrantCallbackGroup()
        self.node.create_service(
            service, f"fomo/{name}", serve, qos_profile=BURSTS, callback_group=group
        )

    def _answer(self, kind: type[Request[Result]], message: Any) -> Result:
        try:
            return self._verbs.handle(read(kind, message))
        except Refusal as refusal:
            return self._verbs.refused(kind, message, refusal)

    def _after_stop(self, message: Any) -> Result:
        """Move.srv carries a stop beside the move. It runs first, whatever the rest holds."""
        try:
            stopped = self._links.stop()
            if not stopped.ok:
                return Result(stopped)
            self._verbs.handle(IdleRequest(self._links.next_state().epoch))
        except Refusal as refusal:
            return self._verbs.refused(verbs.MoveRequest, message, refusal)
        try:
            rest = read(verbs.MoveRequest, message)
        except Refusal as refusal:
            result = self._verbs.refused(verbs.MoveRequest, message, refusal)
        else:
            if not (rest.moves or rest.switches_torque or rest.read):
                return Result(stopped)
            result = self._verbs.handle(rest)
        return replace(result, outcome=result.outcome.after(stopped.text))

    def _tell_changes(self) -> None:
        if self._gist() != self._told:
            self._beat()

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
    run(Bridge)


if __name__ == "__main__":
    main()
