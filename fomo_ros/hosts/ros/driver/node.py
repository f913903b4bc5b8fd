"""fomo_driver: the one process that opens the servo port."""

import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from fomo_msgs.msg import ArmState as ArmStateMessage
from fomo_msgs.msg import Leg as LegMessage
from fomo_msgs.srv import StoreLimits, Torque
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String
from std_srvs.srv import Trigger

from fomo_ros.control.driver import requests
from fomo_ros.control.driver.service import DriverService
from fomo_ros.hosts.ros.arrivals import ARM_EPOCH, Arrivals, EpochPublisher
from fomo_ros.hosts.ros.driver.reports import Reports
from fomo_ros.hosts.ros.endpoint import NodeEndpoint
from fomo_ros.hosts.ros.messages import outcome
from fomo_ros.hosts.ros.parameters import declare, declare_robot
from fomo_ros.hosts.ros.runtime import NodeProgram, quiet_subscription, run, steady_timer
from fomo_ros.link.envelope import Identity
from fomo_ros.model.path import Leg
from fomo_ros.model.state import ArmState
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.codec import decode
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.records import Activity
from fomo_ros.vocabulary.stop import ReleaseRequest, StopRequest
from fomo_ros.waiting import then

T = TypeVar("T")

LEGS_DEPTH = 32
_DISCOVERY = 0.4  # seconds in which another host's driver would be seen


class DriverNode(NodeProgram):
    """The executor's thread takes requests; a thread of its own does everything else."""

    def __init__(self) -> None:
        super().__init__("fomo_driver")
        self._robot = robot = declare_robot(self.node)
        values = declare(self.node, "driver")
        self._check_alone()
        self._service = service = DriverService(robot, **values)
        reports, epochs = Reports(self.node, robot, service), EpochPublisher(self.node, ARM_EPOCH)

        def publish(state: ArmState | None) -> None:
            epochs.tell(service.driver.epoch)
            reports.publish(state)

        service.start(publish)
        self._arrivals = Arrivals(self.node)
        identity = Identity(robot.profile.name, robot.simulated)
        self._endpoint = NodeEndpoint(self.node, "driver", identity, service.submit)
        quiet_subscription(self.node, LegMessage, "fomo/driver/legs", self._on_leg, LEGS_DEPTH)
        quiet_subscription(self.node, String, "fomo/driver/activity", self._on_activity, LEGS_DEPTH)
        self._offer_trigger("fomo/stop", StopRequest())
        self._offer_trigger("fomo/release", ReleaseRequest())
        self._endpoint.offer(Torque, "fomo/driver/torque", self._torque)
        self._endpoint.offer(StoreLimits, "fomo/driver/store_limits", self._store_limits)
        steady_timer(self.node, 0.5, self._check_loop)

    def close(self) -> None:
        """A folded arm goes limp, and any other is left holding."""
        self._endpoint.close()
        self._service.close()

    def _check_alone(self) -> None:
        """The lock that every node takes covers this host; this covers the others."""
        heard: list[Any] = []
        listener = self.node.create_subscription(ArmStateMessage, "fomo/state", heard.append, 1)
        executor, began = SingleThreadedExecutor(), time.monotonic()
        executor.add_node(self.node)
        # A killed driver stays in the graph for many seconds, so only a message is proof.
        while not heard:
            patience = _DISCOVERY * (2 if self.node.count_publishers("fomo/state") else 1)
            if time.monotonic() - began > patience:
                break
            executor.spin_once(0.05)
        executor.remove_node(self.node)
        self.node.destroy_subscription(listener)
        if heard:
            raise Refusal(
                Code.BUSY,
                f"A driver is already running in namespace {self.node.get_namespace()}. "
                "Stop it, or give this robot its own namespace.",
            )

    def _check_loop(self) -> None:
        if not self._service.alive:
            raise SystemExit("The servo loop has ended; the servos hold their last goals.")

    def _on_leg(self, message: Any) -> None:
        fields = {name: getattr(message, name) for name in Leg.__dataclass_fields__}
        fields["samples_deg"] = np.array(message.samples_deg)
        self._service.take(Leg(**fields))

    def _on_activity(self, message: Any) -> None:
        with suppress(Exception):  # anybody may publish there, and none of it may end the driver
            self._service.recorder.journal.hear(decode(Activity, message.data.encode()))

    def _offer_trigger(self, name: str, request: Request[Result]) -> None:
        def response(ended: "Future[Result]") -> Any:
            ending = ended.result().outcome
            return Trigger.Response(success=ending.ok, message=ending.shown)

        def respond(_: object) -> "Future[Any]":
            return then(self._service.submit(request, self._arrivals.origin(name)), response)

        self._endpoint.offer(Trigger, name, respond)

    def _torque(self, request: Any) -> "Future[Any]":
        def response(ended: "Future[str]") -> Any:
            return Torque.Response(outcome=outcome(_ending(ended), self._robot.simulated))

        return then(self._service.set_torque(request.on, request.epoch), response)

    def _store_limits(self, request: Any) -> "Future[Any]":
        def response(ended: "Future[list[int]]") -> Any:
            ids = _ending(ended)
            ending, ids = (ids, []) if isinstance(ids, Refusal) else ("", ids)
            return StoreLimits.Response(outcome=outcome(ending, self._robot.simulated), ids=ids)

        ends = zip(request.min_deg, request.max_deg, strict=False)
        limits = dict(zip(request.ids, ends, strict=False))
        return then(
            self._service.run(requests.store_limits(self._service.driver, limits)), response
        )


def _ending(ended: "Future[T]") -> T | Refusal:
    try:
        return ended.result()
    except Refusal as refusal:
        return refusal


def main() -> None:
    """Run the driver."""
    sys.setswitchinterval(0.001)  # the loop must not wait 5 ms for the executor's thread
    run(DriverNode)


if __name__ == "__main__":
    main()
