"""The verbs' backend on ROS: the guard, the driver and the camera, each a node away.

A verb hands each call to the executor's thread, and then waits on one condition, which every
heartbeat and response notifies.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from fomo_msgs.msg import ArmState, Senses, Status
from fomo_msgs.srv import Call, Capture
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage

from fomo_ros.hosts.ros.bridge.mailbox import Mailbox
from fomo_ros.hosts.ros.endpoint import BURSTS
from fomo_ros.hosts.ros.messages import LATCHED, build, departure, read
from fomo_ros.hosts.ros.runtime import quiet_subscription, soon
from fomo_ros.link.channel import new_number
from fomo_ros.link.envelope import Envelope, Identity
from fomo_ros.model.kinematics import OPTICAL_FRAME, WRIST_OPTICAL_FRAME
from fomo_ros.store.robot import Robot
from fomo_ros.verbs.context import WATCHED_FOR
from fomo_ros.vocabulary import state
from fomo_ros.vocabulary.base import Outcome, R, Request
from fomo_ros.vocabulary.codec import decode
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_SECONDS
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.reads import CaptureRequest, DriverStateRequest, Picture
from fomo_ros.vocabulary.stop import StopRequest
from fomo_ros.waiting import Latest

# Seconds
_STATE_AGE = 1.5  # without a state, after which there is no arm
_SILENCE = 4.0  # without a heartbeat or senses, after which the node has gone
_DISCOVERY = 5.0
_QUICK = 10.0
_CAPTURE = 30.0
_LONG = MAX_SECONDS + 60.0
_LOOK = 0.1  # between looks at what sends no notice: discovery and silence

_TELL_STATE = Envelope(DriverStateRequest()).encoded().decode()

T = TypeVar("T")


class Links:
    """See verbs.context.Backend."""

    def __init__(self, node: Node, robot: Robot, on_status: Callable[[], None]) -> None:
        self._node, self._robot, self._on_status = node, robot, on_status
        self._changed = threading.Condition()
        self._state = Mailbox(node, ArmState, "fomo/state")
        self._status: Latest[Any] = Latest()
        self._senses: Latest[Any] = Latest()
        self._frames: Latest[Any] = Latest()
        self._watching: Any = None
        self._watched_at = 0.0
        self._waited_for: int | None = None  # the guard that has had its time to get ready
        self._closing = False
        self._commands: set[object] = set()  # that the guard has yet to answer
        quiet_subscription(node, Status, "fomo/guard/status", self._hear_status, 1)
        quiet_subscription(node, Senses, "head/senses", self._senses.put, LATCHED)
        self._driver = node.create_client(Call, "fomo/driver/call")
        self._guard = node.create_client(Call, "fomo/guard/call", qos_profile=BURSTS)
        self._capture = node.create_client(Capture, "camera/capture")

    @property
    def guard_status(self) -> Any:
        """The guard's heartbeat, or None if it has ended."""
        return self._status.within(_SILENCE)

    @property
    def ready(self) -> bool:
        """Whether the guard and the driver answer, with an arm or without."""
        # The state first: this look, at each heartbeat, is what keeps its age true.
        heard, status = self._state.within(_STATE_AGE), self.guard_status
        return bool(heard and status and status.ready and self._guard.service_is_ready())

    def close(self) -> None:
        """Stop a command, since nobody would hear how it ends, and end every wait."""
        if self._commands:
            stop = Envelope(StopRequest(), caller="the bridge, shutting down")
            self._driver.call_async(Call.Request(request=stop.encoded().decode()))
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
        def ask() -> None:
            if self._driver.service_is_ready() and self._state.within(_STATE_AGE):
                self._driver.call_async(Call.Request(request=_TELL_STATE))

        patience = _STATE_AGE if self._state.within(_SILENCE) else _DISCOVERY
        if not (raw := self._state.next(patience, lambda: soon(self._node, ask))):
            raise Refusal(Code.NO_ARM, _absent("driver"))
        return read(state.DriverState, self._matching("driver", deserialize_message(raw, ArmState)))

    def ask_driver(self, request: Request[R], origin: Origin) -> R:
        """Stop the arm for a ROS client that asks for it beside a move, or count its stops."""
        message = {"request": Envelope(request, caller=origin.caller).encoded().decode()}
        answer = self._call("driver", self._driver, message, _QUICK, Code.NO_ARM)
        return decode(request.result_type(), answer.response.encode())

    def ask_guard(self, request: Request[R], origin: Origin) -> R:
        check_guard, number = self._watch_guard(), new_number()
        envelope = Envelope(request, Identity(), origin.caller, origin.epoch)
        message = {"number": number, "request": envelope.encoded().decode()}

        @cache
        def withdraw() -> None:
            soon(self._node, lambda: [self._guard.call_async(Call.Request(number=number))])

        def check() -> None:
            if origin.given_up():
                withdraw()
            check_guard()

        origin.check(origin.epoch, "the command")
        if not getattr(request, "dry_run", False):
            self._commands.add(number)
        try:
            answer = self._call("guard", self._guard, message, _LONG, check=check)
        except Refusal:
            withdraw()
            raise
        finally:
            self._commands.discard(number)
        return decode(request.result_type(), answer.response.encode())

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
        frame = image.header.frame_id.rpartition("/")[2]
        on_head = bool(self._robot.profile.head) and frame == OPTICAL_FRAME
        source = "wrist" if frame == WRIST_OPTICAL_FRAME else "lan" if on_head else "local"
        return Picture(jpeg=bytes(image.data), source=source, on_head=on_head)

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
        """Have the executor send a request, and wait for its response."""
        message = build(client.srv_type.Request, request)
        if not self._wait(client.service_is_ready, _DISCOVERY):
            raise Refusal(absent, _absent(node))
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
                client.call_async(message).add_done_callback(receive)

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
