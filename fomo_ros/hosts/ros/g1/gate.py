"""The G1's gate as a node. Its rules run on an event loop, on a thread beside the executor's."""

import asyncio
import secrets
import threading
import time
from concurrent import futures
from functools import partial
from typing import Any

from filelock import Timeout
from fomo_msgs.msg import Status
from rclpy.utilities import get_rmw_implementation_identifier

from fomo_ros.g1.api import check_sport_service
from fomo_ros.g1.clock import now
from fomo_ros.g1.codes import NONE
from fomo_ros.g1.commands import COMMANDS, execute
from fomo_ros.g1.gate import Gate
from fomo_ros.g1.lock import LOCKED_TEXT, MotionLock
from fomo_ros.g1.reports import Report
from fomo_ros.g1.robot import Robot
from fomo_ros.g1.rpc import Rpc
from fomo_ros.g1.topics import BATTERY, Topics, check_odometry_topic
from fomo_ros.hosts.bringup.g1 import check_profile
from fomo_ros.hosts.bringup.network import claim
from fomo_ros.hosts.ros.arrivals import G1_EPOCH, Arrivals, EpochPublisher
from fomo_ros.hosts.ros.endpoint import NodeEndpoint
from fomo_ros.hosts.ros.g1.telemetry import ModelListener, Telemetry
from fomo_ros.hosts.ros.g1.wire import RosWire
from fomo_ros.hosts.ros.messages import build, interface, outcome, plain
from fomo_ros.hosts.ros.parameters import declare
from fomo_ros.hosts.ros.runtime import (
    NodeProgram,
    quiet_publisher,
    run,
    steady_timer,
)
from fomo_ros.link.envelope import Identity
from fomo_ros.pulse import beat
from fomo_ros.settings import state_folder
from fomo_ros.store.g1_lock import G1LockFile
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.base import Outcome, Request, Result
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.stop import Epoch, EpochRequest, ResumeRequest, StopRequest, StopResult
from fomo_ros.waiting import then

NAME = "g1_gate"
_HEARTBEAT = 0.2  # seconds
_FAREWELL = 1.5  # seconds for the last replies; the last commands are sent at once
_SECOND_GATE = Refusal(Code.BUSY, f"Another {NAME} commands this robot. Only one may run.")


class G1Gate(NodeProgram):
    """Serves g1/<tool>, and for a person g1/lock and g1/resume."""

    def __init__(self) -> None:
        super().__init__(NAME)
        values = declare(self.node, NAME)
        check_sport_service(values["sport_service"])
        check_odometry_topic(values["odometry_topic"])
        self._simulated = values["simulated"]
        if not self._simulated:
            check_profile(get_rmw_implementation_identifier())
        folder = state_folder(
            values["home"],
            simulated=self._simulated,
            namespace=self.node.get_namespace(),
            robot="g1",
        )
        self._log = Log(folder)
        self._disk = futures.ThreadPoolExecutor(1)  # a slow one must not delay a stop
        self._loop = asyncio.new_event_loop()
        topics = Topics(self._simulated, values["sport_service"])
        self._wire = RosWire(self.node, topics)
        self._arm_topic = self.node.resolve_topic_name(topics.request("arm"))
        if not self._simulated:
            self._refuse_a_second_gate(values["discovery_time"])
        sources = (
            self.node.resolve_topic_name(topics.name(t))
            for t in (values["odometry_topic"], BATTERY)
        )
        robot = Robot(Rpc(self._wire), *sources, walk_in_500=values["walk_in_500"])
        self._wire.listen(robot.rpc, self._loop)
        file = G1LockFile(folder, simulated=self._simulated)
        lock = MotionLock(
            lambda locked: self._loop.run_in_executor(self._disk, file.save, locked),
            engaged=file.is_locked(),
        )
        self._gate = Gate(robot, lock, allow_stand_up=values["allow_stand_up"])
        self._telemetry = Telemetry(self.node, robot, self._loop, publish_tf=values["publish_tf"])
        ModelListener(self.node, topics, robot.hear_model)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._arrivals = Arrivals(self.node, G1_EPOCH)
        self._epochs = EpochPublisher(self.node, G1_EPOCH)
        self._epochs.tell(self._gate.epoch)
        self._status = Status(
            instance=secrets.randbits(63),
            robot="g1",
            simulated=self._simulated,
            home=str(folder),
        )
        self._heartbeat = quiet_publisher(self.node, Status, "g1/status", 1)
        steady_timer(self.node, _HEARTBEAT, self._beat)

    def open(self) -> None:
        self._endpoint = NodeEndpoint(
            self.node, "g1", Identity("g1", self._simulated), self._submit
        )
        for name, entry in COMMANDS.items():
            kind = interface(f"fomo_msgs/srv/{entry.service_type}")
            self._endpoint.offer(kind, f"g1/{name}", partial(self._respond, name, kind.Response))

    def close(self) -> None:
        """Stop a walk, release the arm, and answer the calls that are open."""
        report = Report()
        closing = asyncio.run_coroutine_threadsafe(self._gate.close(report), self._loop)
        deadline = time.monotonic() + _FAREWELL
        while (self._endpoint.open_calls or not closing.done()) and time.monotonic() < deadline:
            self.node.executor.spin_once(0.02)
        if self._endpoint.open_calls or not closing.done():
            report.fail(Refusal(Code.UNCONFIRMED, "The robot had not finished when the gate left."))
        if report.ending:
            self._record("shutdown", {}, report)
        self._endpoint.close()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._disk.shutdown()

    def _refuse_a_second_gate(self, discovery_time: float) -> None:
        """Every namespace and host leads to the same real robot, and a mutex must be one."""
        self._robot_claim = claim("g1_robot", self.node.context.get_domain_id(), "")
        try:
            self._robot_claim.acquire()
        except Timeout:
            rival: Refusal | None = _SECOND_GATE
        else:
            time.sleep(discovery_time)
            rival = self._rival()
        if rival:
            self.node.destroy_node()  # or the first gate would see this one until its lease ran out
            raise rival

    def _rival(self) -> Refusal | None:
        """Discovery may be slow, and networks may be joined later, so every command asks again."""
        writers = self.node.get_publishers_info_by_topic(self._arm_topic)
        return _SECOND_GATE if [each.node_name for each in writers].count(NAME) > 1 else None

    def _respond(self, name: str, kind: Any, request: Any) -> "futures.Future[Any]":
        fields, origin = plain(request), self._arrivals.origin(f"g1/{name}")
        self._gate.barred = self._rival()
        work = asyncio.run_coroutine_threadsafe(self._execute(name, fields, origin), self._loop)
        return then(work, lambda ended: as_response(kind, ended.result(), self._simulated))

    def _submit(self, request: Request[Result], origin: Origin) -> "futures.Future[Result]":
        return asyncio.run_coroutine_threadsafe(self._as_a_driver(request, origin), self._loop)

    async def _as_a_driver(self, request: Request[Result], origin: Origin) -> Result:
        match request:
            case EpochRequest():
                return Epoch(epoch=self._gate.epoch, age_s=now() - self._gate.stopped_at)
            case StopRequest():
                report = await self._execute("lock" if request.lock else "stop", {}, origin)
            case ResumeRequest():
                report = await self._execute("resume", {}, origin)
            case _:
                raise Refusal(Code.BAD_ARGUMENT, f"A G1 takes no {type(request).__name__}.")
        namespace = self.node.get_namespace().rstrip("/")
        return StopResult(Outcome.of(report.ending), "g1", namespace, epoch=self._gate.epoch)

    async def _execute(self, name: str, fields: dict[str, Any], origin: Origin) -> Report:
        self._loop.call_soon(lambda: self._epochs.tell(self._gate.epoch))  # a stop counts at once
        report = await execute(self._gate, name, fields, origin)
        if COMMANDS[name].logged:
            self._record(name, fields, report, origin.caller)
        return report

    def _record(self, name: str, request: dict[str, Any], report: Report, caller: str = "") -> None:
        ended = outcome(report.ending, self._simulated)
        result = {**plain(ended), "rc": None if report.rc == NONE else report.rc}
        self.node.get_logger().info(f"{name}: {ended.text}")
        self._log.write(f"g1/{name}", {**result, "caller": caller}, request)

    def _beat(self) -> None:
        self._loop.call_soon_threadsafe(beat)
        holder = self._gate.mutex.holder
        self._status.ready = self._wire.reaches("sport") and self._wire.reaches("arm")
        self._status.gate_open = not self._gate.lock.engaged
        self._status.hint = LOCKED_TEXT if self._gate.lock.engaged else ""
        self._status.busy = holder.name if holder else ""
        self._status.done_s = self._loop.time() - holder.began if holder else 0.0
        self._status.total_s = holder.duration if holder else 0.0
        self._status.epoch = self._gate.epoch
        self._heartbeat.publish(self._status)


def as_response(kind: Any, report: Report, simulated: bool) -> Any:
    """A report as its service's response."""
    facts = {**vars(report), "outcome": outcome(report.ending, simulated)}
    return build(kind, {field: facts[field] for field in kind.get_fields_and_field_types()})


def main() -> None:
    """Run the gate."""
    run(G1Gate)


if __name__ == "__main__":
    main()
