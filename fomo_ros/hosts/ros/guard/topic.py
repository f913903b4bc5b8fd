"""arm_controller/joint_trajectory: a stream of targets, as MoveIt Servo publishes them."""

from collections import deque
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from trajectory_msgs.msg import JointTrajectory

from fomo_ros.control.guard.goals import SentTrajectory
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.topic import TopicStream
from fomo_ros.hosts.ros.guard.trajectories import read_trajectory
from fomo_ros.hosts.ros.runtime import soon
from fomo_ros.vocabulary.errors import Refusal

# Only the newest counts, and best effort hears reliable publishers too.
_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class TrajectoryTopic:
    """Messages are read on `node`'s thread. A flood of them never queues up for the guard's."""

    def __init__(self, node: Node, guard_node: Node, guard: Guard) -> None:
        self._guard_node = guard_node
        self._stream = TopicStream(guard, guard_node.get_logger().warning)
        self._newest: deque[SentTrajectory | Refusal] = deque(maxlen=1)
        self._announced = False
        node.create_subscription(
            JointTrajectory, "arm_controller/joint_trajectory", self._on_message, _NEWEST
        )

    def _on_message(self, message: Any) -> None:
        try:
            self._newest.append(read_trajectory(message))
        except Refusal as refusal:
            self._newest.append(refusal)
        if not self._announced:
            self._announced = True
            soon(self._guard_node, self._hand_over)

    def _hand_over(self) -> None:
        self._announced = False
        if self._newest:
            self._stream.receive(self._newest.pop())
