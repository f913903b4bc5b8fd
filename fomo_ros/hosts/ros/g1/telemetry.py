"""The robot's odometry, battery and model: passed to the gate, and on in ROS's standard types."""

import asyncio
import math
from collections.abc import Callable
from time import monotonic
from typing import Any

from geometry_msgs.msg import Transform, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import BatteryState
from tf2_msgs.msg import TFMessage

from fomo_ros.g1.battery import Battery, decode
from fomo_ros.g1.odometry import Sample
from fomo_ros.g1.robot import Robot
from fomo_ros.g1.topics import LOW_STATE, SLOW_LOW_STATE, Topics
from fomo_ros.hosts.ros.g1.wire import unitree_types
from fomo_ros.hosts.ros.messages import plain
from fomo_ros.hosts.ros.runtime import quiet_publisher

_SHORTEST_GAP = 0.015  # seconds between the samples that are decoded, of the robot's 500 a second
_MODEL_GAP = 0.5  # seconds
_TF_DEPTH = 100  # as tf2's broadcaster has it


class Telemetry:
    """Publishes g1/odom and g1/battery, and with `publish_tf` odom to base_link on /tf."""

    def __init__(
        self, node: Node, robot: Robot, loop: asyncio.AbstractEventLoop, *, publish_tf: bool
    ) -> None:
        self._node, self._robot, self._loop = node, robot, loop
        self._types = types = unitree_types()
        self._decoded = -math.inf
        self._odometry = quiet_publisher(node, Odometry, "g1/odom", 10)
        self._battery = quiet_publisher(node, BatteryState, "g1/battery", 1)
        self._tf = quiet_publisher(node, TFMessage, "/tf", _TF_DEPTH) if publish_tf else None
        # Best effort matches a writer of either kind.
        qos = qos_profile_sensor_data
        source = robot.odometer.source
        node.create_subscription(types.odometry, source, self._take_odometry, qos, raw=True)
        node.create_subscription(types.battery, robot.battery_topic, self._take_battery, qos)

    def _take_odometry(self, raw: bytes) -> None:
        if monotonic() - self._decoded < _SHORTEST_GAP:
            return
        self._decoded = monotonic()
        state = deserialize_message(raw, self._types.odometry)
        (x, y, _), (vx, vy, _) = state.position.tolist(), state.velocity.tolist()
        sample = Sample(x, y, float(state.imu_state.rpy[2]), math.hypot(vx, vy), state.yaw_speed)
        self._loop.call_soon_threadsafe(self._robot.hear_odometry, sample)
        if sample.is_finite() and (self._tf or self._odometry.get_subscription_count()):
            odometry = self._stamped(_odometry(state))
            self._odometry.publish(odometry)
            if self._tf:
                self._tf.publish(TFMessage(transforms=[_transform(odometry)]))

    def _take_battery(self, frame: Any) -> None:
        battery = decode(plain(frame))
        self._loop.call_soon_threadsafe(self._robot.hear_battery, battery)
        self._battery.publish(self._stamped(_battery_state(battery)))

    def _stamped(self, message: Any) -> Any:
        message.header.stamp = self._node.get_clock().now().to_msg()
        return message


class ModelListener:
    """Reads mode_machine from the robot's low-level state, which comes at two rates."""

    def __init__(self, node: Node, topics: Topics, hear: Callable[[int], object]) -> None:
        self._node, self._hear, self._kind = node, hear, unitree_types().low_state
        self._decoded = -math.inf
        self._fast = self._subscribe(topics.name(LOW_STATE), self._take)
        self._subscribe(topics.name(SLOW_LOW_STATE), self._take_slow)

    def _subscribe(self, topic: str, take: Callable[[bytes], None]) -> Any:
        qos = qos_profile_sensor_data
        return self._node.create_subscription(self._kind, topic, take, qos, raw=True)

    def _take_slow(self, raw: bytes) -> None:
        if self._fast:  # hundreds of messages a second, which are now of no use
            self._node.destroy_subscription(self._fast)
            self._fast = None
        self._take(raw)

    def _take(self, raw: bytes) -> None:
        if monotonic() - self._decoded >= _MODEL_GAP:
            self._decoded = monotonic()
            self._hear(deserialize_message(raw, self._kind).mode_machine)


def _transform(odometry: Odometry) -> TransformStamped:
    pose = odometry.pose.pose
    place = Vector3(x=pose.position.x, y=pose.position.y, z=pose.position.z)
    return TransformStamped(
        header=odometry.header,
        child_frame_id=odometry.child_frame_id,
        transform=Transform(translation=place, rotation=pose.orientation),
    )


def _odometry(state: Any) -> Odometry:
    message = Odometry(child_frame_id="base_link")
    message.header.frame_id = "odom"
    pose, twist = message.pose.pose, message.twist.twist
    pose.position.x, pose.position.y, pose.position.z = state.position.tolist()
    turn = pose.orientation
    turn.w, turn.x, turn.y, turn.z = state.imu_state.quaternion.tolist()
    # Unitree gives velocity in the world's frame, and ROS wants it in the robot's.
    vx, vy, twist.linear.z = state.velocity.tolist()
    cos, sin = math.cos(state.imu_state.rpy[2]), math.sin(state.imu_state.rpy[2])
    twist.linear.x, twist.linear.y = vx * cos + vy * sin, vy * cos - vx * sin
    twist.angular.z = state.yaw_speed
    return message


def _battery_state(battery: Battery) -> BatteryState:
    charging = battery.current_a > 0
    return BatteryState(
        voltage=battery.voltage_v,
        temperature=battery.temp_max_c,
        current=battery.current_a,
        charge=math.nan,
        capacity=math.nan,
        design_capacity=math.nan,
        percentage=battery.soc_pct / 100,
        power_supply_status=BatteryState.POWER_SUPPLY_STATUS_CHARGING
        if charging
        else BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
        present=True,
        cell_voltage=battery.voltage_cells,
    )
