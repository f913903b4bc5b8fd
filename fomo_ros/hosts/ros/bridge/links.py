"""The verbs' backend on ROS: the guard, the driver and the camera, each a node away.

Only the executor's thread touches rclpy. A verb hands it each call, and then waits on one
condition, which every heartbeat and response notifies.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from fomo_msgs.action import Play
from fomo_msgs.msg import ArmState, Senses, Status
from fomo_msgs.srv import Calibrate, Capture, Record, Torque
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from fomo_ros.hosts.ros.messages import LATCHED, build, departure, read
from fomo_ros.hosts.ros.runtime import soon
from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.store.robot import Robot
from fomo_ros.verbs.context import WATCHED_FOR
from fomo_ros.vocabulary import state
from fomo_ros.vocabulary.base import Outcome, R, Request
from fomo_ros.vocabulary.commands import PlayRequest, RecordRequest, TorqueRequest
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_SECONDS
from fomo_ros.vocabulary.reads import CaptureRequest, Picture
from fomo_ros.vocabulary.verbs import CalibrateRequest
from fomo_ros.waiting import Latest

# Seconds
_STATE_AGE = 1.5  # without a state, after which there is no arm
_SILENCE = 4.0  # without a heartbeat or senses, after which the node has gone
_DISCOVERY = 5.0
_QUICK = 10.0
_CAPTURE = 30.0
_LONG = MAX_SECONDS + 60.0
_LOOK = 0.1  # between looks at what sends no notice: discovery and silence

T = TypeVar("T")


class Links:
    """See verbs.context.Backend."""

    def __init__(self, node: Node, robot: Robot, on_status: Callable[[], None]) -> None:
        self._node, self._robot, self._on_status = node, robot, on_status
        self._changed = threading.Condition()
        self._state: Latest[bytes] = Latest()
        self._status: Latest[Any] = Latest()
        self._senses: Latest[Any] = Latest()
        self._frames: Latest[Any] = Latest()
        self._watching: Any = None
        self._watched_at = 0.0
        self._waited_for: int | None = None  # the guard that has had its time to get ready
        self._closing = False
        self._goals: list[Any] = []
        # Raw, since few of the 50 states a second are ever looked at.
        node.create_subscription(ArmState, "fomo/state", self._state.put, 1, raw=True)
        node.create_subscription(Status, "fomo/guard/status", self._hear_status, 1)
        node.create_subscription(Senses, "head/senses", self._senses.put, LATCHED)
        self._play = ActionClient(node, Play, "fomo/play")
        self._stop = node.create_client(Trigger, "fomo/stop")
        self._capture = node.create_client(Capture, "camera/capture")
        self._services: dict[type, Any] = {
            TorqueRequest: node.create_client(Torque, "fomo/guard/torque"),
            CalibrateRequest: node.create_client(Calibrate, "fomo/guard/calibrate"),
            RecordRequest: node.create_client(Record, "fomo/guard/record"),
        }

    @property
    def guard_status(self) -> Any:
        """The guard's heartbeat, or None if it has ended."""
        return self._status.within(_SILENCE)

    @property
    def ready(self) -> bool:
        """Whether the guard and the driver answer, with an arm or without."""
        status = self.guard_status
        heard = status and status.ready and self._state.within(_STATE_AGE)
        return bool(heard and self._play.server_is_ready())

    def close(self) -> None:
        """Cancel the running goal, since nobody would hear how it ends, and end every wait."""
        for goal in list(self._goals):
            goal.cancel_goal_async()
        self._closing = True
        self._notify()

    def status(self) -> state.Status | None:
        """The guard's heartbeat, ready only if the bridge can reach it too."""
        message = self.guard_status
        return replace(read(state.Status, message), ready=self.ready) if message else None

    def latest(self) -> state.RobotState:
        raw, senses = self._state.within(_STATE_AGE), self._senses.within(_SILENCE)
        return state.RobotState(
            driver=read(state.DriverState, deserialize_message(raw, ArmState)) if raw else None,
            guard=self.status(),
            senses=read(state.Senses, senses) if senses else None,
        )

    def next_state(self) -> state.DriverState:
        if not (
            raw := self._state.next(_STATE_AGE if self._state.within(_SILENCE) else _DISCOVERY)
        ):
            raise Refusal(Code.NO_ARM, _absent("driver"))
        return read(state.DriverState, self._matching("driver", deserialize_message(raw, ArmState)))

    def stop(self) -> Outcome:
        """Stop the arm, for a ROS client that asks for it beside a move."""
        if self._robot.simulated:
            self.next_state()  # a simulation sends a real driver nothing, not even this
        answer = self._call("driver", self._stop, {}, _QUICK, Code.NO_ARM)
        text = answer.message.removeprefix("[simulated] ")
        return Outcome.of(text if answer.success else Refusal(Code.UNCONFIRMED, text))

    def ask_guard(self, request: Request[R]) -> R:
        check = self._watch_guard()
        if isinstance(request, PlayRequest):
            answer = self._send_goal(request, check)
        else:
            timeout = _QUICK if isinstance(request, TorqueRequest) else _LONG
            answer = self._call(
                "guard", self._services[type(request)], request, timeout, check=check
            )
        result: R = read(request.result_type(), answer)
        return result

    def capture(self, request: CaptureRequest) -> Picture:
        check = self._watch_camera()
        answer = self._call("camera", self._capture, request, _CAPTURE, Code.NO_CAMERA, check)
        outcome, info = read(Outcome, answer.outcome), answer.info
        source = (answer.source, answer.on_head)
        return Picture(
            outcome, bytes(answer.image.data), *source, info.width, info.height, [*info.k]
        )

    def next_frame(self, patience: float) -> Picture | None:
        self._watched_at = time.monotonic()
        soon(self._node, self._subscribe_to_frames)
        if not (image := self._frames.next(patience)):
            return None
        on_head = bool(self._robot.profile.head) and image.header.frame_id.endswith(OPTICAL_FRAME)
        return Picture(
            jpeg=bytes(image.data), source="lan" if on_head else "local", on_head=on_head
        )

    def _subscribe_to_frames(self) -> None:
        """Only while somebody watches, since that is what turns a webcam on."""
        self._watching = self._watching or self._node.create_subscription(
            CompressedImage, "camera/image_raw/compressed", self._hear_frame, 1
        )

    def _hear_frame(self, image: Any) -> None:
        self._frames.put(image)
        if self._watching and time.monotonic() - self._watched_at > WATCHED_FOR:
            self._node.destroy_subscription(self._watching)
            self._watching = None

    def _send_goal(self, request: PlayRequest, check: Callable[[], None]) -> Any:
        goal = build(Play.Goal, request)
        goal.degrees = True
        self._find("guard", self._play.server_is_ready, Code.UNREACHABLE)
        handle = self._ask("guard", lambda: self._play.send_goal_async(goal), _QUICK, check)
        if not handle.accepted:
            raise Refusal(Code.UNREACHABLE, "The guard is shutting down, so nothing moved.")
        self._goals.append(handle)
        try:
            return self._ask("guard", handle.get_result_async, _LONG, check).result
        except Refusal:
            soon(self._node, handle.cancel_goal_async)
            raise
        finally:
            self._goals.remove(handle)

    def _watch_guard(self) -> Callable[[], None]:
        """Find the guard, and return a check that raises once that one has gone."""
        if not (first := self._wait(lambda: self.guard_status, _DISCOVERY)):
            raise Refusal(Code.UNREACHABLE, _absent("guard"))
        self._matching("guard", first)
        if first.instance != self._waited_for:  # after that, the guard says what is amiss
            self._wait(lambda: self.ready, _DISCOVERY)
            self._waited_for = first.instance

        def check() -> None:
            if gone := departure(first, self.guard_status):
                raise Refusal(
                    Code.INTERRUPTED,
                    f"The guard {gone} during the command. "
                    "Without it the driver brakes and holds. Read the arm before you go on.",
                )

        return check

    def _watch_camera(self) -> Callable[[], None]:
        """The same for the camera node, whose service stays listed for a while after its death."""
        if not (first := self._wait(lambda: self._senses.within(_SILENCE), _DISCOVERY)):
            raise Refusal(Code.NO_CAMERA, _absent("camera"))

        def check() -> None:
            if gone := departure(first, self._senses.within(_SILENCE)):
                raise Refusal(Code.NO_CAMERA, f"The camera node {gone} during the capture.")

        return check

    def _matching(self, node: str, heard: Any) -> Any:
        """A Status or an ArmState, unless it is of another robot than the bridge's."""
        ours = _kind(self._robot.simulated, self._robot.profile.name)
        if (theirs := _kind(heard.simulated, heard.robot)) != ours:
            mixed = heard.simulated != self._robot.simulated
            raise Refusal(
                Code.NOT_SIMULATED if mixed else Code.NOT_ALLOWED,
                f"The bridge serves {ours}, but the {node} in its namespace has {theirs}, so "
                "nothing was sent. Give each robot a namespace of its own.",
            )
        return heard

    def _call(
        self,
        node: str,
        client: Any,
        request: Any,
        timeout: float,
        absent: Code = Code.UNREACHABLE,
        check: Callable[[], None] = lambda: None,
    ) -> Any:
        message = build(client.srv_type.Request, request)
        self._find(node, client.service_is_ready, absent)
        return self._ask(node, lambda: client.call_async(message), timeout, check)

    def _find(self, node: str, is_ready: Callable[[], bool], absent: Code) -> None:
        if not self._wait(is_ready, _DISCOVERY):
            raise Refusal(absent, _absent(node))

    def _ask(
        self, node: str, send: Callable[[], Any], timeout: float, check: Callable[[], None]
    ) -> Any:
        """Have the executor call `send`, and wait for the result of the future that it returns."""
        answers: list[Any] = []

        def receive(future: Any) -> None:
            answers.append(future.result())
            self._notify()

        def answered() -> bool:
            if not answers:
                check()
            return bool(answers)

        def task() -> None:
            if not self._closing:
                send().add_done_callback(receive)

        soon(self._node, task)
        if not self._wait(answered, timeout):
            raise Refusal(
                Code.TIMEOUT,
                f"The {node} did not answer within {timeout:g} s. The request may have run, and "
                "was not sent again.",
            )
        return answers[0]

    def _wait(self, condition: Callable[[], T], timeout: float) -> T:
        """The condition's first true value, or its last false one."""
        deadline = time.monotonic() + timeout
        with self._changed:
            while not self._closing:
                if (value := condition()) or time.monotonic() > deadline:
                    return value
                self._changed.wait(_LOOK)
        raise Refusal(Code.INTERRUPTED, "The bridge is shutting down, and ended the command.")

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _hear_status(self, message: Any) -> None:
        self._status.put(message)
        self._notify()
        self._on_status()


def _kind(simulated: bool, robot: str) -> str:
    return f"a {'simulated' if simulated else 'real'} {robot}"


def _absent(node: str) -> str:
    return f"The {node} node does not answer. Start it with `fomo up`; `fomo doctor` says more."
