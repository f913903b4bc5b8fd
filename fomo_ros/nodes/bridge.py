"""fomo_bridge: the five verbs as services. It holds no safety rule of its own."""

import secrets
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from fomo_msgs.msg import Status
from fomo_msgs.srv import Calibrate, Motion, Move, Photo, Pose
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile

from fomo_ros.errors import Code, Refusal
from fomo_ros.nodes.bridge_links import Links
from fomo_ros.nodes.messages import build, outcome, plain
from fomo_ros.nodes.parameters import declare_robot
from fomo_ros.nodes.runtime import FomoNode, run
from fomo_ros.verbs import requests
from fomo_ros.verbs.arm import Answer, Arm
from fomo_ros.verbs.calibrate import calibrate
from fomo_ros.verbs.motion import motion
from fomo_ros.verbs.move import move
from fomo_ros.verbs.photo import photo
from fomo_ros.verbs.pose import pose

MAX_OPEN_REQUESTS = 64
_REQUESTS = QoSProfile(depth=MAX_OPEN_REQUESTS)  # the default drops all but ten of a burst
_HEARTBEAT = 0.2  # seconds
_LAST_WORDS = 1.0  # seconds at most to answer the open requests at shutdown
_FROM_GUARD = ("gate_open", "calibrated", "busy", "done_s", "total_s", "hint")


class _Verb(NamedTuple):
    name: str
    service: Any
    request: Callable[..., Any]
    do: Callable[[Arm, Any], Answer]


_VERBS = (
    _Verb("calibrate", Calibrate, requests.CalibrateRequest, calibrate),
    _Verb("photo", Photo, requests.PhotoRequest, photo),
    _Verb("move", Move, requests.MoveRequest, move),
    _Verb("pose", Pose, requests.PoseRequest, pose),
    _Verb("motion", Motion, requests.MotionRequest, motion),
)


class Bridge(FomoNode):
    """Each request runs on a thread, so a read or a photo is answered while the arm moves."""

    def __init__(self) -> None:
        super().__init__("fomo_bridge")
        self._robot = declare_robot(self)
        self._links = Links(self, self._robot, self._tell_changes)
        self._arm = Arm(self._robot.profile, self._robot.folder, self._links)
        self._workers = ThreadPoolExecutor(MAX_OPEN_REQUESTS, thread_name_prefix="verb")
        self._open = 0
        self._instance = secrets.randbits(63)
        self._told: tuple[object, ...] = ()
        self._status = self.create_publisher(Status, "fomo/status", 1)
        self.create_timer(_HEARTBEAT, self._beat)
        for verb in _VERBS:
            self._offer(verb)

    def close(self) -> None:
        self._links.close()
        deadline = time.monotonic() + _LAST_WORDS
        while self._open and time.monotonic() < deadline:
            self.executor.spin_once(0.05)

    def _offer(self, verb: _Verb) -> None:
        async def serve(request: Any, response: Any) -> Any:
            if self._open >= MAX_OPEN_REQUESTS:  # a command that waited in line would run late
                busy = Refusal(Code.BUSY, f"{MAX_OPEN_REQUESTS} requests are open. Try again.")
                response.outcome = outcome(busy, self._robot.simulated)
                return response
            self._open += 1
            try:
                return await self.awaitable(self._workers.submit(self._respond, verb, request))
            finally:
                self._open -= 1

        group = ReentrantCallbackGroup()
        self.create_service(
            verb.service, f"fomo/{verb.name}", serve, qos_profile=_REQUESTS, callback_group=group
        )

    def _respond(self, verb: _Verb, request: Any) -> Any:
        try:
            answer = verb.do(self._arm, self._checked(verb, plain(request)))
            response = build(verb.service.Response, answer.fields)
        except Exception as failure:  # any request is answered, and none ends the node
            if isinstance(failure, Refusal):
                refusal = failure
            else:
                self.get_logger().error(traceback.format_exc())
                refusal = Refusal(Code.INTERNAL, f"The bridge failed: {failure!r}")
            self._arm.log.refusal(_route(verb, request), refusal)
            answer, response = Answer(refusal), verb.service.Response()
        response.outcome = outcome(answer.ending, self._robot.simulated)
        if hasattr(response, "joint_ids"):
            response.joint_ids = list(self._robot.profile.ids)
        return response

    def _checked(self, verb: _Verb, fields: dict[str, Any]) -> Any:
        try:
            return verb.request(**fields)
        except Refusal as mistake:
            if not fields.get("stop"):
                raise
            stopped = self._links.stop()  # whatever else is wrong with the request
            text = stopped.text if isinstance(stopped, Refusal) else stopped
            raise Refusal(mistake.code, f"{text} The rest failed: {mistake.text}") from None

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


def _route(verb: _Verb, request: Any) -> str:
    words = (getattr(request, field, "")[:60] for field in ("mode", "action", "name"))
    return " ".join(filter(None, [verb.name, *words]))


def main() -> None:
    """Run the node."""
    run(Bridge)


if __name__ == "__main__":
    main()
