"""robot_description, /tf and /tf_static, for where robot_state_publisher is not installed."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.hosts.ros.parameters import declare_robot
from fomo_ros.hosts.ros.runtime import NodeProgram, quiet_publisher, run, steady_timer
from fomo_ros.model.kinematics import Link, Pose, quaternion
from fomo_ros.store.urdf import frame_prefix, load_chain, urdf_text

RATE = 20.0  # Hz at most on /tf, as robot_state_publisher has it

_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_TF_DEPTH = 100
_UNHEARD_PERIOD = 1.0  # seconds between looks for a first listener


class _Turnstile(ReentrantCallbackGroup):
    """While it is shut, the executor neither wakes for the group's messages nor decodes them."""

    is_open = False

    def can_execute(self, entity: object) -> bool:
        return self.is_open


class Description(NodeProgram):
    """Publishes the robot's model, and its links' poses while anybody listens."""

    def __init__(self) -> None:
        super().__init__("fomo_description")
        profile = declare_robot(self.node).profile
        namespace = self.node.get_namespace()
        links = load_chain(profile).links
        self._prefix = frame_prefix(namespace)
        self._moving = {
            profile.names[each.column]: each for each in links if each.column is not None
        }
        self._last: dict[Link, tuple[float, TransformStamped]] = {}

        model = quiet_publisher(self.node, String, "robot_description", LATCHED)
        model.publish(String(data=urdf_text(profile, namespace)))
        fixed = [self._transform(link, link.origin) for link in links if link.column is None]
        quiet_publisher(self.node, TFMessage, "/tf_static", LATCHED).publish(
            TFMessage(transforms=fixed)
        )

        self._tf = quiet_publisher(self.node, TFMessage, "/tf", _TF_DEPTH)
        self._turnstile = _Turnstile()
        self._joints: Any = None
        self._timer = steady_timer(self.node, 1 / RATE, self._let_one_through)

    def _let_one_through(self) -> None:
        self._turnstile.is_open = self._tf.get_subscription_count() > 0
        # Only while it is needed, since a driver that nobody listens to does less.
        if self._turnstile.is_open and not self._joints:
            self._joints = self.node.create_subscription(
                JointState, "joint_states", self._on_joints, _NEWEST, callback_group=self._turnstile
            )
        elif self._joints and not self._turnstile.is_open:
            self.node.destroy_subscription(self._joints)
            self._joints = None
        period = 1 / RATE if self._turnstile.is_open else _UNHEARD_PERIOD
        self._timer.timer_period_ns = int(period * 1e9)

    def _on_joints(self, state: JointState) -> None:
        self._turnstile.is_open = False
        transforms = [
            self._turned(self._moving[name], angle)
            for name, angle in zip(state.name, state.position, strict=False)
            if name in self._moving and math.isfinite(angle)
        ]
        for stamped in transforms:
            stamped.header.stamp = state.header.stamp
        if transforms:
            self._tf.publish(TFMessage(transforms=transforms))

    def _turned(self, link: Link, angle: float) -> TransformStamped:
        """Most joints stand still most of the time, and their messages are costly to make."""
        if link not in self._last or self._last[link][0] != angle:
            pose = link.placed(np.full(len(self._moving), angle))
            self._last[link] = angle, self._transform(link, pose)
        return self._last[link][1]

    def _transform(self, link: Link, pose: Pose) -> TransformStamped:
        stamped = TransformStamped(child_frame_id=self._prefix + link.name)
        stamped.header.stamp = self.node.get_clock().now().to_msg()
        stamped.header.frame_id = self._prefix + link.parent
        place, turn = stamped.transform.translation, stamped.transform.rotation
        place.x, place.y, place.z = pose[:3, 3].tolist()
        turn.x, turn.y, turn.z, turn.w = quaternion(pose).tolist()
        return stamped


def main() -> None:
    """Run the node."""
    run(Description)


if __name__ == "__main__":
    main()
