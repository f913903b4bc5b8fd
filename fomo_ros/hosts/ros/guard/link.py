"""The guard's line to the driver and to rviz, and its thread for planning."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from fomo_msgs.msg import Leg as LegMessage
from fomo_msgs.srv import StoreLimits, Torque
from rclpy.node import Node
from std_msgs.msg import String

from fomo_ros.hosts.ros.guard.markers import Markers
from fomo_ros.hosts.ros.messages import failure
from fomo_ros.hosts.ros.runtime import quiet_publisher, soon
from fomo_ros.model.path import Leg
from fomo_ros.model.profile import Angles
from fomo_ros.vocabulary.codec import encode
from fomo_ros.vocabulary.records import Activity

T = TypeVar("T")


class GuardLink:
    """The guard's GuardHost. `wake` is run on the executor whenever an answer has come.

    What the guard asks for while it `is_idle` has nobody waiting, and so wakes nothing.
    """

    def __init__(
        self, node: Node, markers: Markers, wake: Callable[[], None], is_idle: Callable[[], bool]
    ) -> None:
        self._node, self._markers, self._wake, self._is_idle = node, markers, wake, is_idle
        self._legs = quiet_publisher(node, LegMessage, "fomo/driver/legs", 32)
        self._activity = quiet_publisher(node, String, "fomo/driver/activity", 32)
        self._torque = node.create_client(Torque, "fomo/driver/torque")
        self._limits = node.create_client(StoreLimits, "fomo/driver/store_limits")
        self._planner = ThreadPoolExecutor(1, "planner")
        self._spare = ThreadPoolExecutor(1, "dry runs")

    @property
    def ready(self) -> bool:
        """Whether the driver would hear what is sent."""
        return bool(self._legs.get_subscription_count() and self._torque.service_is_ready())

    def send(self, leg: Leg) -> None:
        """Give the driver a leg."""
        message = LegMessage(command=leg.command, epoch=leg.epoch, first_step=leg.first_step)
        message.samples_deg, message.last = leg.samples_deg.tolist(), leg.last
        message.streamed, message.touch = leg.streamed, leg.touch
        self._legs.publish(message)

    def tell(self, activity: Activity) -> None:
        """Give the driver's recorder the guard's side of things."""
        self._activity.publish(String(data=encode(activity).decode()))

    def set_torque(self, on: bool, epoch: int) -> "Future[str]":
        """Ask the driver to hold the arm, or to let it go limp."""
        request = Torque.Request(on=on, epoch=epoch)
        return self._ask(self._torque, request, lambda reply: str(reply.outcome.text))

    def store_limits(self, limits: Mapping[int, tuple[float, float]]) -> "Future[list[int]]":
        """Ask the driver to save limits in the servos."""
        request = StoreLimits.Request(
            ids=list(limits),
            min_deg=[low for low, _ in limits.values()],
            max_deg=[high for _, high in limits.values()],
        )
        return self._ask(self._limits, request, lambda reply: list(reply.ids))

    def compute(self, work: Callable[[], T], spare: bool = False) -> "Future[T]":
        """Do slow work on the planner's thread, or on the one for dry runs."""
        future = (self._spare if spare else self._planner).submit(work)
        if not self._is_idle():
            future.add_done_callback(lambda _: soon(self._node, self._wake))
        return future

    def show_path(self, radians: Angles) -> None:
        """Draw an accepted path."""
        self._planner.submit(self._markers.accepted, radians)

    def show_refusal(self, radians: Angles, text: str, links: tuple[str, ...]) -> None:
        """Draw the pose in which a path was refused."""
        self._planner.submit(self._markers.refused, radians, text, links)

    def _ask(self, client: Any, request: Any, read: Callable[[Any], T]) -> "Future[T]":
        answer: Future[T] = Future()

        def answered(call: Any) -> None:
            if refusal := failure(call.result().outcome):
                answer.set_exception(refusal)
            else:
                answer.set_result(read(call.result()))
            self._wake()

        client.call_async(request).add_done_callback(answered)
        return answer
