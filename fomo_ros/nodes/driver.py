"""fomo_driver: the one process that opens the servo port."""

import sys
import threading
import time
from concurrent.futures import wait
from typing import Any, TypeVar

import numpy as np
from fomo_msgs.msg import ArmState as ArmStateMessage
from fomo_msgs.msg import Leg as LegMessage
from fomo_msgs.srv import StoreLimits, Torque
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from fomo_ros.arm.path import Leg
from fomo_ros.bus.ports import open_port
from fomo_ros.control.driver import requests
from fomo_ros.control.driver.loop import Driver
from fomo_ros.control.driver.pace import Pace
from fomo_ros.control.tasks import Task
from fomo_ros.errors import Code, Refusal
from fomo_ros.nodes.driver_reports import Reports
from fomo_ros.nodes.messages import outcome
from fomo_ros.nodes.parameters import declare, declare_robot
from fomo_ros.nodes.runtime import FomoNode, run
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.log import Log

T = TypeVar("T")

LEGS_DEPTH = 32
_DISCOVERY = 0.4  # seconds in which another host's driver would be seen
_LAST_STOP = 1.0


class DriverNode(FomoNode):
    """The executor's thread takes requests; a thread of its own does everything else."""

    def __init__(self) -> None:
        super().__init__("fomo_driver")
        robot, values = declare_robot(self), declare(self, "driver")
        self._check_alone()
        self._simulated, self._ids, self._log = (
            robot.simulated,
            robot.profile.ids,
            Log(robot.folder),
        )
        self._driver = Driver(
            robot.profile,
            CalibrationFile(robot.folder, robot.profile),
            lambda: open_port(values["port"]),
            time.monotonic,
            values["silent_after"],
        )
        self._pace = Pace(values["rate"])
        self._reports = Reports(self, robot, values["port"], self._driver, self._pace)
        self.create_subscription(LegMessage, "fomo/driver/legs", self._on_leg, LEGS_DEPTH)
        group = ReentrantCallbackGroup()  # a stop waits behind nothing
        self.create_service(Trigger, "fomo/stop", self._stop, callback_group=group)
        self.create_service(Trigger, "fomo/release", self._release, callback_group=group)
        self.create_service(Torque, "fomo/driver/torque", self._torque, callback_group=group)
        self.create_service(
            StoreLimits, "fomo/driver/store_limits", self._store_limits, callback_group=group
        )
        self._closing = threading.Event()
        self._loop = threading.Thread(target=self._cycle, name="servo loop", daemon=True)
        self._loop.start()
        self.create_timer(0.5, self._check_loop)

    def close(self) -> None:
        """A folded arm goes limp, and any other is left holding."""
        if self._loop.is_alive():
            wait([self._driver.request(requests.stop(self._driver, "Shut down"))], _LAST_STOP)
        self._closing.set()
        self._loop.join(_LAST_STOP)

    def _cycle(self) -> None:
        try:
            while not self._closing.is_set():
                self._driver.cycle()
                if self._pace.behind and (bus := self._driver.wiring.bus):
                    bus.meanwhile = self._reports.publish  # so that the wire does not stand idle
                else:
                    self._reports.publish()
                self._pace.wait()
        finally:
            if bus := self._driver.wiring.bus:
                bus.close()

    def _check_alone(self) -> None:
        """The lock that every node takes covers this host; this covers the others."""
        heard: list[Any] = []
        listener = self.create_subscription(ArmStateMessage, "fomo/state", heard.append, 1)
        executor, began = SingleThreadedExecutor(), time.monotonic()
        executor.add_node(self)
        # A killed driver stays in the graph for many seconds, so only a message is proof.
        while not heard:
            patience = _DISCOVERY * (2 if self.count_publishers("fomo/state") else 1)
            if time.monotonic() - began > patience:
                break
            executor.spin_once(0.05)
        executor.remove_node(self)
        self.destroy_subscription(listener)
        if heard:
            raise Refusal(
                Code.BUSY,
                f"A driver is already running in namespace {self.get_namespace()}. "
                "Stop it, or give this robot its own namespace.",
            )

    def _check_loop(self) -> None:
        if not self._loop.is_alive():
            raise SystemExit("The servo loop has ended; the servos hold their last goals.")

    def _on_leg(self, message: Any) -> None:
        samples = np.array(message.samples_deg)
        self._driver.take(
            Leg(message.command, message.epoch, message.first_step, samples, message.last)
        )

    async def _ask(self, task: Task[T]) -> T | Refusal:
        try:
            result: T = await self.awaitable(self._driver.request(task))
        except Refusal as refusal:
            return refusal
        return result

    async def _trigger(self, route: str, task: Task[str]) -> Any:
        ended = outcome(await self._ask(task), self._simulated)
        self._log.write(route, {"ok": ended.ok, "code": ended.code, "text": ended.text})
        label = "[simulated] " if self._simulated else ""
        return Trigger.Response(success=ended.ok, message=label + ended.text)

    async def _stop(self, _request: Any, _response: Any) -> Any:
        return await self._trigger("stop", requests.stop(self._driver))

    async def _release(self, _request: Any, _response: Any) -> Any:
        return await self._trigger("release", requests.release(self._driver))

    async def _torque(self, request: Any, response: Any) -> Any:
        task = (requests.hold if request.on else requests.relax)(self._driver)
        response.outcome = outcome(await self._ask(task), self._simulated)
        response.ids = list(self._ids) if response.outcome.ok else []
        return response

    async def _store_limits(self, request: Any, response: Any) -> Any:
        ends = zip(request.min_deg, request.max_deg, strict=False)
        limits = dict(zip(request.ids, ends, strict=False))
        saved = await self._ask(requests.store_limits(self._driver, limits))
        if isinstance(saved, Refusal):
            response.outcome = outcome(saved, self._simulated)
        else:
            response.outcome, response.ids = outcome("", self._simulated), saved
        return response


def main() -> None:
    """Run the driver."""
    sys.setswitchinterval(0.001)  # the loop must not wait 5 ms for the executor's thread
    run(DriverNode)


if __name__ == "__main__":
    main()
