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
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.utilities import get_rmw_implementation_identifier

from fomo_ros.bringup.g1 import check_profile
from fomo_ros.bringup.network import claim
from fomo_ros.errors import Code, Refusal
from fomo_ros.g1.api import check_sport_service
from fomo_ros.g1.codes import NONE
from fomo_ros.g1.commands import COMMANDS, execute
from fomo_ros.g1.gate import Gate
from fomo_ros.g1.reports import Report
from fomo_ros.g1.robot import Robot
from fomo_ros.g1.rpc import Rpc
from fomo_ros.g1.topics import BATTERY, Topics, check_odometry_topic
from fomo_ros.nodes.g1_telemetry import Telemetry
from fomo_ros.nodes.g1_wire import RosWire
from fomo_ros.nodes.messages import build, interface, outcome, plain
from fomo_ros.nodes.parameters import declare
from fomo_ros.nodes.runtime import FomoNode, run
from fomo_ros.settings import state_folder
from fomo_ros.store.log import Log

NAME = "g1_gate"
_HEARTBEAT = 0.2  # seconds
_DISCOVERY = 4.0  # seconds to listen for a gate on another host; Fast DDS announces every 3
_FAREWELL = 1.5  # seconds for the last replies; the last commands are sent at once
_SECOND_GATE = Refusal(Code.BUSY, f"Another {NAME} commands this robot. Only one may run.")


class G1Gate(FomoNode):
    """Serves g1/<tool>."""

    def __init__(self) -> None:
        super().__init__(NAME)
        values = declare(self, NAME)
        check_sport_service(values["sport_service"])
        check_odometry_topic(values["odometry_topic"])
        self._simulated = values["simulated"]
        if not self._simulated:
            check_profile(get_rmw_implementation_identifier())
        folder = state_folder(
            values["home"], simulated=self._simulated, namespace=self.get_namespace(), robot="g1"
        )
        self._log = Log(folder)
        self._scribe = futures.ThreadPoolExecutor(1)  # a slow disk must not delay a slice
        self._loop = asyncio.new_event_loop()
        topics = Topics(self._simulated, values["sport_service"])
        self._wire = RosWire(self, topics)
        self._arm_topic = self.resolve_topic_name(topics.request("arm"))
        if not self._simulated:
            self._refuse_a_second_gate()
        sources = (
            self.resolve_topic_name(topics.name(t)) for t in (values["odometry_topic"], BATTERY)
        )
        robot = Robot(Rpc(self._wire), *sources)
        self._wire.listen(robot.rpc, self._loop)
        self._gate = Gate(robot, allow_stand_up=values["allow_stand_up"])
        self._telemetry = Telemetry(self, robot, self._loop)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._open_calls = 0
        group = ReentrantCallbackGroup()  # or a stop would wait for the walk that it is to end
        for name, entry in COMMANDS.items():
            kind = interface(f"fomo_msgs/srv/{entry.service_type}")
            serve = partial(self._serve, name)
            self.create_service(kind, f"g1/{name}", serve, callback_group=group)
        self._status = Status(
            instance=secrets.randbits(63),
            robot="g1",
            simulated=self._simulated,
            gate_open=True,
            home=str(folder),
        )
        self._heartbeat = self.create_publisher(Status, "g1/status", 1)
        self.create_timer(_HEARTBEAT, self._beat)

    def close(self) -> None:
        """Stop a walk, release the arm, and answer the calls that are open."""
        report = Report()
        closing = asyncio.run_coroutine_threadsafe(self._gate.close(report), self._loop)
        deadline = time.monotonic() + _FAREWELL
        while (self._open_calls or not closing.done()) and time.monotonic() < deadline:
            self.executor.spin_once(0.02)
        if self._open_calls or not closing.done():
            report.fail(Refusal(Code.UNCONFIRMED, "The robot had not finished when the gate left."))
        if report.ending:
            self._record("shutdown", {}, report)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._scribe.shutdown()

    def _refuse_a_second_gate(self) -> None:
        """Every namespace and host leads to the same real robot, and a mutex must be one."""
        self._robot_claim = claim("g1_robot", self.context.get_domain_id(), "")
        try:
            self._robot_claim.acquire()
        except Timeout:
            rival: Refusal | None = _SECOND_GATE
        else:
            time.sleep(_DISCOVERY)
            rival = self._rival()
        if rival:
            self.destroy_node()  # or the first gate would see this one until its lease ran out
            raise rival

    def _rival(self) -> Refusal | None:
        """Discovery may be slow, and networks may be joined later, so every command asks again."""
        writers = self.get_publishers_info_by_topic(self._arm_topic)
        return _SECOND_GATE if [each.node_name for each in writers].count(NAME) > 1 else None

    async def _serve(self, name: str, request: Any, response: Any) -> Any:
        fields = plain(request)
        self._open_calls += 1
        self._gate.barred = self._rival()
        work = asyncio.run_coroutine_threadsafe(execute(self._gate, name, fields), self._loop)
        report = await self.awaitable(work)
        await self.awaitable(self._record(name, fields, report))
        self._open_calls -= 1
        facts = {**vars(report), "outcome": outcome(report.ending, self._simulated)}
        known = response.get_fields_and_field_types()
        return build(type(response), {field: facts[field] for field in known})

    def _record(self, name: str, request: dict[str, Any], report: Report) -> "futures.Future[None]":
        ended = outcome(report.ending, self._simulated)
        result = {**plain(ended), "rc": None if report.rc == NONE else report.rc}
        self.get_logger().info(f"{name}: {ended.text}")
        return self._scribe.submit(self._log.write, f"g1/{name}", result, request)

    def _beat(self) -> None:
        holder = self._gate.mutex.holder
        self._status.ready = self._wire.is_heard("sport") and self._wire.is_heard("arm")
        self._status.busy = holder.name if holder else ""
        self._status.done_s = self._loop.time() - holder.began if holder else 0.0
        self._status.total_s = holder.duration if holder else 0.0
        self._heartbeat.publish(self._status)


def main() -> None:
    """Run the gate."""
    run(G1Gate)


if __name__ == "__main__":
    main()
