"""The origin of a request from any ROS client, whose message has no room for a stop count."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_msgs.msg import UInt32

from fomo_ros.freezes import frozen_since
from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.hosts.ros.runtime import quiet_publisher, quiet_subscription, soon
from fomo_ros.vocabulary.origin import Origin

ARM_EPOCH, G1_EPOCH = "fomo/driver/epoch", "g1/epoch"
_QUIET_PASSES = 2  # tasks in a row, between which the executor has looked at all that waits


def may_be_given_up() -> Callable[[], bool]:
    """DDS keeps what comes while a node is frozen, and does not say whether its caller is left."""
    waited = frozen_since() is not None
    return lambda: waited


class EpochPublisher:
    """Tells every node's `Arrivals`."""

    def __init__(self, node: Node, topic: str) -> None:
        self._publisher, self._told = quiet_publisher(node, UInt32, topic, LATCHED), 0

    def tell(self, epoch: int) -> None:
        """Publish it, if it is news."""
        if epoch != self._told:
            self._told = epoch
            self._publisher.publish(UInt32(data=epoch))


class Arrivals:
    """For a node's executor.

    What was sent before a stop reaches the node before the news of that stop does, but an executor
    takes what waits in any order. So a new count holds only once no request is left waiting.
    """

    def __init__(self, node: Node, topic: str = ARM_EPOCH) -> None:
        self._node, self._epoch, self._newest, self._quiet = node, 0, 0, _QUIET_PASSES
        quiet_subscription(node, UInt32, topic, self._hear, LATCHED)

    def origin(self, name: str) -> Origin:
        """Call it as a request is taken off the wire. `name` is its service or action."""
        self._quiet = 0
        return Origin(f"ROS {name}", self._epoch or self._newest, may_be_given_up())

    def _hear(self, message: Any) -> None:
        settling, self._newest, self._quiet = self._epoch != self._newest, message.data, 0
        if not settling:
            self._settle()

    def _settle(self) -> None:
        self._quiet += 1
        if self._quiet > _QUIET_PASSES:
            self._epoch = self._newest
        else:
            soon(self._node, self._settle)
