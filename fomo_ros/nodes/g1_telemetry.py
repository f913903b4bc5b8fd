"""The robot's odometry and battery: passed to the gate, and on in ROS's standard types."""

import asyncio
import math
from time import monotonic
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import BatteryState

from fomo_ros.g1.battery import Battery, decode
from fomo_ros.g1.odometry import Sample
from fomo_ros.g1.robot import Robot
from fomo_ros.nodes.g1_wire import unitree_types
from fomo_ros.nodes.messages import plain

_SHORTEST_GAP = 0.015  # seconds between the samples that are decoded, of the robot's 500 a second


class Telemetry:
    """Publishes g1/odom and g1/battery."""

    def __init__(self, node: Node, robot: Robot, loop: asyncio.AbstractEventLoop) -> None:
        self._node, self._robot, self._loop = node, robot, loop
        self._types = types = unitree_types()
        self._decoded = -math.inf
        self._odometry = node.create_publisher(Odometry, "g1/odom", 10)
        self._battery = node.create_publisher(BatteryState, "g1/battery", 1)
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
        if sample.is_finite() and self._odometry.get_subscription_count():
            self._odometry.publish(self._stamped(_odometry(state)))

    def _take_battery(self, frame: Any) -> None:
        battery = decode(plain(frame))
        self._loop.call_soon_threadsafe(self._robot.hear_battery, battery)
        self._battery.publish(self._stamped(_battery_state(battery)))

    def _stamped(self, message: Any) -> Any:
        message.header.stamp = self._node.get_clock().now().to_msg()
        return message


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
