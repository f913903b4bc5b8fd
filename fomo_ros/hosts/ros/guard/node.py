"""fomo_guard: every way to move the arm leads through here."""

import math
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from fomo_msgs.action import Play
from fomo_msgs.msg import ArmState as ArmStateMessage
from fomo_msgs.msg import Status
from rcl_interfaces.msg import SetParametersResult

from fomo_ros.calibration.modes import calibrate
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.remote import RemoteArm
from fomo_ros.control.guard.service import GuardService, Submission
from fomo_ros.hosts.ros.arrivals import Arrivals
from fomo_ros.hosts.ros.endpoint import NodeEndpoint
from fomo_ros.hosts.ros.guard.controller import Controller
from fomo_ros.hosts.ros.guard.goals import cancelled, end, key, serve
from fomo_ros.hosts.ros.guard.link import GuardLink
from fomo_ros.hosts.ros.guard.markers import Markers
from fomo_ros.hosts.ros.messages import build, read
from fomo_ros.hosts.ros.parameters import declare, declare_robot
from fomo_ros.hosts.ros.runtime import (
    Heartbeat,
    NodeProgram,
    awaitable,
    quiet_publisher,
    quiet_subscription,
    run,
    soon,
)
from fomo_ros.link.envelope import Identity
from fomo_ros.model.calibration import Units
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.commands import (
    PlayReport,
    PlayRequest,
    PlayResult,
    Reference,
    Target,
)
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.waiting import relayed

_LAST_WORDS = 0.8  # seconds, at shutdown, for the arm to brake and its callers to hear of it


class GuardNode(NodeProgram):
    """All of the guard's logic runs on this node's executor, and none of it waits."""

    def __init__(self) -> None:
        super().__init__("fomo_guard")
        self._robot = robot = declare_robot(self.node)
        self._markers = Markers(self.node, load_chain(robot.profile))
        self._link = GuardLink(self.node, self._markers, self._tick, lambda: self._guard.idle)
        self._arm = RemoteArm(robot.profile, robot.folder, self._link, time.monotonic)
        self._guard: Guard = Guard(self._arm, calibrator=calibrate)
        self._guard.activity.listener = self._link.tell
        self._settable = declare(self.node, "guard")
        for name, value in self._settable.items():
            setattr(self._guard, name, value)
        self.node.add_on_set_parameters_callback(self._set_parameters)
        self._plays: dict[bytes, Submission] = {}
        self._service = GuardService(self._guard, robot.simulated)
        self._announced: object = None
        self._zones: Zones | None = None
        self._status = quiet_publisher(self.node, Status, "fomo/guard/status", 10)
        quiet_subscription(self.node, ArmStateMessage, "fomo/state", self._on_state, 1)
        self._heartbeat = Heartbeat(self.node, self._beat)
        arrivals = Arrivals(self.node)
        self._play_server = serve(self.node, arrivals, Play, "fomo/play", self._play, self._cancel)
        self._controller = Controller(self.node, self._guard, robot.simulated)

    def open(self) -> None:
        """Begin to take foreign trajectories and streams."""
        self._controller.start()
        identity = Identity(self._robot.profile.name, self._robot.simulated)
        self._endpoint = NodeEndpoint(self.node, "guard", identity, self._submit)

    def close(self) -> None:
        """Brake the arm, and end every goal."""
        deadline = time.monotonic() + _LAST_WORDS
        quiet_at = 0.0
        while time.monotonic() < deadline:
            self._guard.cancel_all(Refusal(Code.INTERRUPTED, "The guard shut down; the arm holds."))
            if self._guard.current or self._plays or self._controller.open_goals:
                quiet_at = time.monotonic() + 0.1  # for the results to go out
            if time.monotonic() >= quiet_at:
                break
            self.node.executor.spin_once(0.02)
        self._endpoint.close()
        self._controller.close()

    def _submit(self, request: Request[Result], origin: Origin) -> "Future[Result]":
        """For any thread."""
        return relayed(
            partial(soon, self.node), lambda: self._service.submit(request, origin).result
        )

    def _set_parameters(self, parameters: Sequence[Any]) -> Any:
        """rclpy has checked types and ranges by now, though NaN passes that."""
        changes = {each.name: each.value for each in parameters if each.name in self._settable}
        if any(value is None or value != value for value in changes.values()):
            return SetParametersResult(successful=False, reason="The value is missing, or NaN.")
        for name, value in changes.items():
            setattr(self._guard, name, value)
        soon(self.node, self._beat)
        return SetParametersResult(successful=True)

    def _on_state(self, message: Any) -> None:
        ours = (self._robot.profile.name, self._robot.simulated)
        if (message.robot, message.simulated) == ours:
            self._arm.see(read(ArmState, message))
        else:
            self._arm.disown(
                f"The driver runs {_kind(message.robot, message.simulated)}, but this guard is for "
                f"{_kind(*ours)}. Give each robot its own namespace."
            )
        self._tick()
        self._heartbeat.offer()

    def _tick(self) -> None:
        self._guard.tick()
        if self._news != self._announced:
            self._publish_status()

    @property
    def _news(self) -> object:
        limits = self._guard.streaming and self._guard.streaming.limits
        return self._guard.current, self._arm.heard and self._arm.state.epoch, limits

    def _beat(self) -> None:
        if self._controller.failed:
            raise SystemExit("The trajectory server's thread has ended.")
        self._guard.tick()
        self._publish_status()
        with suppress(Refusal):  # a damaged file is named by the next refusal
            if (zones := self._arm.zones()) is not self._zones and (zones or self._zones != zones):
                self._zones = zones
                self._markers.zones(zones)

    def _publish_status(self) -> None:
        self._announced = self._news
        status = self._service.status()
        status = replace(status, ready=status.ready and self._link.ready)
        self._status.publish(build(Status, status))

    async def _play(self, handle: Any, origin: Origin) -> Any:
        def progress(so_far: PlayReport, keyframe: int, position: Sequence[float]) -> None:
            legs = {"leg": so_far.legs_done, "legs": so_far.legs}
            handle.publish_feedback(Play.Feedback(**legs, keyframe=keyframe, position=position))

        try:
            request = read(PlayRequest, handle.request)
        except Refusal as refusal:
            result: Result = PlayResult.refused(refusal).labelled(self._robot.simulated)
        else:
            request = self._in_degrees(request)
            self._plays[key(handle)] = started = self._service.submit(request, origin, progress)
            if handle.is_cancel_requested:
                started.cancel(cancelled())
            result = await awaitable(self.node, started.result)
            del self._plays[key(handle)]
        end(handle, result.outcome.refusal or "")
        return build(Play.Result, result)

    def _in_degrees(self, request: PlayRequest) -> PlayRequest:
        profile = self._robot.profile
        units = Units.of(profile, self._arm.files.calibration)

        def converted(target: Target) -> Target:
            with suppress(Refusal):  # the guard names an unknown joint
                index = profile.index(target.joint)
                zero = units.zero[index] if target.reference == Reference.ABSOLUTE else 0.0
                degrees = math.degrees(target.position) * units.signs[index]
                return replace(target, position=zero + degrees)
            return target

        keyframes = [
            replace(each, targets=[*map(converted, each.targets)], speed=math.degrees(each.speed))
            for each in request.keyframes
        ]
        return replace(request, keyframes=keyframes)

    def _cancel(self, handle: Any) -> None:
        if started := self._plays.get(key(handle)):
            started.cancel(cancelled())
            soon(self.node, self._tick)


def _kind(robot: str, simulated: bool) -> str:
    return f"a {'simulated' if simulated else 'real'} {robot}"


def main() -> None:
    """Run the guard."""
    sys.setswitchinterval(0.001)  # legs must not wait long for the threads that plan
    run(GuardNode)


if __name__ == "__main__":
    main()
