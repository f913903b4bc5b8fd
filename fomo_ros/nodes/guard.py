"""fomo_guard: every way to move the arm leads through here."""

import math
import random
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fomo_msgs.action import Play
from fomo_msgs.msg import ArmState as ArmStateMessage
from fomo_msgs.msg import MotionFrame, Status
from fomo_msgs.msg import PlayReport as PlayReportMessage
from fomo_msgs.srv import Calibrate, Record, Torque
from rclpy.callback_groups import ReentrantCallbackGroup

from fomo_ros.arm.keyframes import Keyframe, Target
from fomo_ros.arm.state import ArmState, CommandState, ServoState
from fomo_ros.arm.zones import Zones
from fomo_ros.control.guard.by_hand import Calibrating
from fomo_ros.control.guard.desk import Guard
from fomo_ros.control.guard.remote import RemoteArm
from fomo_ros.control.guard.report import PlayReport
from fomo_ros.control.guard.run import Run
from fomo_ros.errors import Code, Refusal
from fomo_ros.nodes.guard_controller import Controller
from fomo_ros.nodes.guard_goals import cancelled, end, key, serve
from fomo_ros.nodes.guard_link import GuardLink
from fomo_ros.nodes.markers import Markers
from fomo_ros.nodes.messages import build, outcome
from fomo_ros.nodes.parameters import declare, declare_robot
from fomo_ros.nodes.runtime import FomoNode, run
from fomo_ros.store.urdf import load_chain

_HEARTBEAT = 0.2  # seconds
_LAST_WORDS = 0.8  # seconds, at shutdown, for the arm to brake and its callers to hear of it


class GuardNode(FomoNode):
    """All of the guard's logic runs on this node's executor, and none of it waits."""

    def __init__(self) -> None:
        super().__init__("fomo_guard")
        self._robot = robot = declare_robot(self)
        self._markers = Markers(self, load_chain(robot.profile))
        self._link = GuardLink(self, self._markers, self._tick)
        self._arm = RemoteArm(robot.profile, robot.folder, self._link, time.monotonic)
        self._guard = Guard(self._arm, declare(self, "guard")["i_know"])
        self._plays: dict[bytes, Run] = {}
        self._instance = random.SystemRandom().getrandbits(63)
        self._announced: Run | None = None
        self._zones: Zones | None = None
        self._status = self.create_publisher(Status, "fomo/guard/status", 10)
        self.create_subscription(ArmStateMessage, "fomo/state", self._on_state, 1)
        self.create_timer(_HEARTBEAT, self._beat)
        self._play_server = serve(self, Play, "fomo/play", self._play, self._cancel)
        group = ReentrantCallbackGroup()  # a second request is refused as busy, not queued
        self.create_service(Torque, "fomo/guard/torque", self._torque, callback_group=group)
        self.create_service(
            Calibrate, "fomo/guard/calibrate", self._calibrate, callback_group=group
        )
        self.create_service(Record, "fomo/guard/record", self._record, callback_group=group)
        self._controller = Controller(self, self._guard, robot.simulated)

    def open(self) -> None:
        """Begin to take foreign trajectories."""
        self._controller.start()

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
            self.executor.spin_once(0.02)
        self._controller.close()

    def _on_state(self, message: Any) -> None:
        ours = (self._robot.profile.name, self._robot.simulated)
        if (message.robot, message.simulated) == ours:
            self._arm.see(_state(message))
        else:
            self._arm.disown(
                f"The driver runs {_kind(message.robot, message.simulated)}, but this guard is for "
                f"{_kind(*ours)}. Give each robot its own namespace."
            )
        self._tick()

    def _tick(self) -> None:
        self._guard.tick()
        if self._guard.current is not self._announced:
            self._publish_status()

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
        self._announced = current = self._guard.current
        status = Status(
            instance=self._instance,
            robot=self._robot.profile.name,
            simulated=self._robot.simulated,
            ready=self._arm.heard and self._link.ready,
            gate_open=self._guard.gate_open,
            calibrated=self._arm.calibration_file.load_if_valid() is not None,
            home=str(self._robot.folder),
        )
        if current:
            status.busy, status.hint = current.label, current.hint
            status.done_s, status.total_s = float(current.done_s), float(current.total_s)
        self._status.publish(status)

    async def _ending(self, started: Run) -> Any:
        """A run's result, or its refusal."""
        try:
            return await self.awaitable(started.future)
        except Refusal as refusal:
            return refusal

    async def _play(self, handle: Any) -> Any:
        goal, report = handle.request, PlayReport(self._robot.profile.names)
        keyframes, label = list(map(_keyframe, goal.keyframes)), goal.label[:80] or "play"

        def progress(so_far: PlayReport, keyframe: int, position: Sequence[float]) -> None:
            legs = {"leg": so_far.legs_done, "legs": so_far.legs}
            handle.publish_feedback(Play.Feedback(**legs, keyframe=keyframe, position=position))

        if goal.dry_run:
            started = self._guard.rehearse(keyframes, report, label)
        else:
            started = self._guard.play(keyframes, report, label, goal.i_know, progress)
        self._plays[key(handle)] = started
        if handle.is_cancel_requested:
            started.cancel(cancelled())
        ending = await self._ending(started)
        del self._plays[key(handle)]
        end(handle, ending)
        return Play.Result(
            outcome=outcome(ending, self._robot.simulated), report=build(PlayReportMessage, report)
        )

    def _cancel(self, handle: Any) -> None:
        if started := self._plays.get(key(handle)):
            started.cancel(cancelled())
            self.soon(self._tick)

    async def _torque(self, request: Any, response: Any) -> Any:
        ending = await self._ending(self._guard.set_torque(request.on, request.i_know))
        response.outcome = outcome(ending, self._robot.simulated)
        response.ids = list(self._robot.profile.ids) if response.outcome.ok else []
        return response

    async def _calibrate(self, request: Any, response: Any) -> Any:
        eeprom: list[int] = []
        extremes = [(each.joint, each.min_deg, each.max_deg) for each in request.extremes]
        change = Calibrating(
            request.mode, request.hold_seconds, extremes, request.write_eeprom, request.source
        )
        ending = await self._ending(self._guard.calibrate(change, eeprom, request.i_know))
        response.outcome, response.eeprom = outcome(ending, self._robot.simulated), eeprom
        return response

    async def _record(self, request: Any, response: Any) -> Any:
        ending = await self._ending(self._guard.record(request.seconds, request.i_know))
        if not isinstance(ending, Refusal):
            lesson, response.folded = ending
            response.error_deg = lesson.error
            for frame in lesson.frames:
                rel = [{"joint": joint, "deg": deg} for joint, deg in frame.rel.items()]
                fields = {"rel": rel, "speed_dps": frame.speed, "hold_s": frame.hold_s}
                response.frames.append(build(MotionFrame, fields))
            slowed = f"Frames slowed to the speed limits: {lesson.slowed}."
            ending = slowed if lesson.slowed else ""
        response.outcome = outcome(ending, self._robot.simulated)
        return response


def _kind(robot: str, simulated: bool) -> str:
    return f"a {'simulated' if simulated else 'real'} {robot}"


def _keyframe(message: Any) -> Keyframe:
    targets = [Target(each.joint, each.position, each.reference) for each in message.targets]
    speed = math.degrees(message.speed)
    return Keyframe(targets, message.home, speed, message.seconds, message.hold_s)


def _state(message: Any) -> ArmState:
    def fields(part: Any, kind: Any) -> dict[str, Any]:
        return {name: getattr(part, name) for name in kind.__dataclass_fields__}

    return ArmState(
        message.connected,
        message.problem,
        message.epoch,
        message.folded,
        tuple(ServoState(**fields(servo, ServoState)) for servo in message.servos),
        CommandState(**fields(message.command, CommandState)),
    )


def main() -> None:
    """Run the guard."""
    sys.setswitchinterval(0.001)  # legs must not wait long for the threads that plan
    run(GuardNode)


if __name__ == "__main__":
    main()
