"""The bridge's side of the guard, the driver and the camera, for verbs that run on threads.

Only the executor's thread touches rclpy. A verb hands it each call, and then waits on one
condition, which every message and response notifies.
"""

import math
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from fomo_msgs.action import Play
from fomo_msgs.msg import ArmState, Senses, Status
from fomo_msgs.srv import Calibrate, Capture, Record, Torque
from rclpy.action import ActionClient
from rclpy.serialization import deserialize_message
from std_srvs.srv import Trigger

from fomo_ros.errors import Code, Refusal
from fomo_ros.nodes.messages import LATCHED, build, departure, failure
from fomo_ros.nodes.parameters import Robot
from fomo_ros.nodes.runtime import FomoNode
from fomo_ros.verbs.requests import MAX_SECONDS

# Seconds
_STATE_AGE = 1.5  # without a state, after which there is no arm
_SILENCE = 4.0  # without a heartbeat or senses, after which the node has gone
_DISCOVERY = 5.0
_QUICK = 10.0
_CAPTURE = 30.0
_LONG = MAX_SECONDS + 60.0
_LOOK = 0.1  # between looks at what sends no notice: discovery and silence

T = TypeVar("T")
Ending = Refusal | str


class _Heard(NamedTuple):
    message: Any = None
    at: float = -math.inf

    def within(self, seconds: float) -> Any:
        return self.message if time.monotonic() - self.at < seconds else None


class Links:
    """See verbs.arm.Nodes."""

    def __init__(self, node: FomoNode, robot: Robot, on_status: Callable[[], None]) -> None:
        self._node, self._robot, self._on_status = node, robot, on_status
        self._changed = threading.Condition()
        self._state = self._status = self._senses = _Heard()
        self._closing = False
        self._goals: list[Any] = []
        # Raw, since few of the 50 states a second are ever looked at.
        node.create_subscription(ArmState, "fomo/state", self._hear_state, 1, raw=True)
        node.create_subscription(Status, "fomo/guard/status", self._hear_status, 1)
        node.create_subscription(Senses, "head/senses", self._hear_senses, LATCHED)
        self._play = ActionClient(node, Play, "fomo/play")
        self._stop = node.create_client(Trigger, "fomo/stop")
        self._capture = node.create_client(Capture, "camera/capture")
        self._guard = {
            name: node.create_client(kind, f"fomo/guard/{name}")
            for name, kind in (("torque", Torque), ("calibrate", Calibrate), ("record", Record))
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

    def state(self) -> Any:
        earlier = self._state
        patience = _STATE_AGE if earlier.message else _DISCOVERY
        if not self._wait(lambda: self._state is not earlier, patience):
            raise Refusal(Code.NO_ARM, _absent("driver"))
        return self._matching("driver", deserialize_message(self._state.message, ArmState))

    def last_state(self) -> Any:
        raw = self._state.within(_STATE_AGE)
        return deserialize_message(raw, ArmState) if raw else None

    def senses(self) -> Any:
        return self._senses.within(_SILENCE)

    def busy(self) -> str:
        status = self.guard_status
        return str(status.busy) if status else ""

    def stop(self) -> Ending:
        if self._robot.simulated:
            self.state()  # a simulation sends a real driver nothing, not even this
        answer = self._call("driver", self._stop, {}, _QUICK, Code.NO_ARM)
        text: str = answer.message.removeprefix("[simulated] ")
        if not answer.success:
            return Refusal(Code.UNCONFIRMED, text)
        beat = self._status
        self._wait(lambda: self._status is not beat and not self.busy(), _SILENCE)
        return text

    def play(self, goal: Mapping[str, Any]) -> tuple[Ending, Any]:
        check = self._watch_guard()
        message = build(Play.Goal, goal)
        self._find("guard", self._play.server_is_ready, Code.UNREACHABLE)
        handle = self._ask("guard", lambda: self._play.send_goal_async(message), _QUICK, check)
        if not handle.accepted:
            raise Refusal(Code.UNREACHABLE, "The guard is shutting down, so nothing moved.")
        self._goals.append(handle)
        try:
            result = self._ask("guard", handle.get_result_async, _LONG, check).result
        except Refusal:
            self._node.soon(handle.cancel_goal_async)
            raise
        finally:
            self._goals.remove(handle)
        return _ending(result.outcome), result.report

    def guard(self, service: str, request: Any) -> tuple[Ending, Any]:
        check, timeout = self._watch_guard(), _QUICK if service == "torque" else _LONG
        answer = self._call("guard", self._guard[service], request, timeout, check=check)
        return _ending(answer.outcome), answer

    def capture(self, source: str, quality: int) -> tuple[Ending, Any]:
        request, check = {"source": source, "quality": quality}, self._watch_camera()
        answer = self._call("camera", self._capture, request, _CAPTURE, Code.NO_CAMERA, check)
        return _ending(answer.outcome), answer

    def _watch_guard(self) -> Callable[[], None]:
        """Find the guard, and return a check that raises once that one has gone."""
        if not (first := self._wait(lambda: self.guard_status, _DISCOVERY)):
            raise Refusal(Code.UNREACHABLE, _absent("guard"))
        self._matching("guard", first)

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
        if not (first := self._wait(self.senses, _DISCOVERY)):
            raise Refusal(Code.NO_CAMERA, _absent("camera"))

        def check() -> None:
            if gone := departure(first, self.senses()):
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

        self._node.soon(task)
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

    def _hear_state(self, message: Any) -> None:
        self._state = _Heard(message, time.monotonic())
        self._notify()

    def _hear_status(self, message: Any) -> None:
        self._status = _Heard(message, time.monotonic())
        self._notify()
        self._on_status()

    def _hear_senses(self, message: Any) -> None:
        self._senses = _Heard(message, time.monotonic())
        self._notify()


def _ending(outcome: Any) -> Ending:
    return failure(outcome) or str(outcome.text)


def _kind(simulated: bool, robot: str) -> str:
    return f"a {'simulated' if simulated else 'real'} {robot}"


def _absent(node: str) -> str:
    return f"The {node} node does not answer. Start it with `fomo up`; `fomo doctor` says more."
