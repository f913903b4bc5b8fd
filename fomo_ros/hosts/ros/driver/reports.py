"""What the driver publishes: joint_states, fomo/state and /diagnostics."""

import math
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from fomo_msgs.msg import ArmState as ArmStateMessage
from rclpy.node import Node
from sensor_msgs.msg import JointState

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.control.driver.service import DriverService
from fomo_ros.hosts.ros.messages import build
from fomo_ros.hosts.ros.runtime import quiet_publisher
from fomo_ros.model.calibration import Units
from fomo_ros.model.state import ArmState
from fomo_ros.safety.rules import HOT, WARM
from fomo_ros.store.robot import Robot
from fomo_ros.vocabulary.state import ServoState

_DIAGNOSTICS_PERIOD = 1.0  # seconds
_OWN_LISTENERS = 2  # to fomo/state: the guard and the bridge


class Reports:
    """For the thread that cycles the driver."""

    def __init__(self, node: Node, robot: Robot, service: DriverService) -> None:
        self._node, self._robot, self._service = node, robot, service
        self._driver, self._pace, self._port = service.driver, service.pace, service.port
        self._joint_states = quiet_publisher(node, JointState, "joint_states", 10)
        self._states = quiet_publisher(node, ArmStateMessage, "fomo/state", 1)
        self._diagnostics = quiet_publisher(node, DiagnosticArray, "/diagnostics", 10)
        self._calibration = self._driver.calibration
        self._units = Units.of(robot.profile, self._calibration)
        self._diagnosed_at = -math.inf
        self._problem = ""

    def publish(self, state: ArmState | None) -> None:
        """Publish what is due after a cycle."""
        driver, now = self._driver, time.monotonic()
        if driver.calibration is not self._calibration:
            self._calibration = driver.calibration
            self._units = Units.of(self._robot.profile, driver.calibration)
        stamp = self._node.get_clock().now().to_msg()
        if wants_joints := self._joint_states.get_subscription_count():
            self._publish_joints(stamp)
        if state is None:
            return
        self._publish_state(state, stamp)
        onlookers = self._states.get_subscription_count() > _OWN_LISTENERS
        wants_diagnostics = self._diagnostics.get_subscription_count()
        self._service.watched = bool(wants_joints or onlookers or wants_diagnostics)
        if wants_diagnostics and now - self._diagnosed_at >= _DIAGNOSTICS_PERIOD:
            self._diagnosed_at = now
            self._publish_diagnostics(state, stamp)
        if state.problem != self._problem:
            self._problem = state.problem
            if state.problem:
                self._node.get_logger().warning(state.problem)
            else:
                self._node.get_logger().info("Every servo answers.")

    def _publish_joints(self, stamp: object) -> None:
        """All of one reading or none of it. Only a servo that has fallen silent is left out."""
        servos = self._driver.servos
        present = [index for index, servo in enumerate(servos) if servo.fresh]
        if not present or not all(servos[index].answered for index in present):
            return
        radians = self._units.radians(np.array([servo.position for servo in servos]))
        message = JointState()
        message.header.stamp = stamp
        message.name = [servos[index].joint.name for index in present]
        message.position = radians[present].tolist()
        signed = [(s.reading, s.joint.sign) for s in servos if s.fresh and s.reading]
        message.velocity = [math.radians(r.speed * DEGREES_PER_TICK) * sign for r, sign in signed]
        message.effort = [servo.effort * servo.joint.sign for servo in servos if servo.fresh]
        self._joint_states.publish(message)

    def _publish_state(self, state: ArmState, stamp: object) -> None:
        message = build(ArmStateMessage, state)
        message.header.stamp = stamp
        message.robot, message.simulated = self._robot.profile.name, self._robot.simulated
        message.loop_hz, message.longest_gap_s = self._pace.hz, self._pace.longest_gap
        message.errors = self._driver.wiring.errors
        self._states.publish(message)

    def _publish_diagnostics(self, state: ArmState, stamp: object) -> None:
        notes = " ".join(self._driver.wiring.notes)
        loop = {
            "rate (Hz)": f"{self._pace.hz:.1f}",
            "longest gap (ms)": f"{self._pace.longest_gap * 1000:.1f}",
            "errors": str(self._driver.wiring.errors),
            "simulated": str(self._robot.simulated).lower(),
        }
        message = DiagnosticArray(status=[self._status("loop", state.problem, notes, loop)])
        message.header.stamp = stamp
        for servo in state.servos:
            readings = {
                "voltage (V)": f"{servo.voltage:.1f}",
                "temperature (C)": f"{servo.temperature:.0f}",
                "load (%)": f"{servo.load * 100:.0f}",
                "faults": ", ".join(servo.faults),
                "torque": str(servo.torque).lower(),
            }
            status = self._status(servo.name, *_complaints(servo, state.weak_supply), readings)
            if not servo.fresh:
                status.level = DiagnosticStatus.STALE
            message.status.append(status)
        self._diagnostics.publish(message)

    def _status(
        self, part: str, error: str, warning: str, values: dict[str, str]
    ) -> DiagnosticStatus:
        level = DiagnosticStatus.WARN if warning else DiagnosticStatus.OK
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if error else level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: {part}",
            message=error or warning or "OK",
            hardware_id=self._port or self._robot.profile.name,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )


def _complaints(servo: ServoState, weak_supply: bool) -> tuple[str, str]:
    """What refuses motion, and what only warns."""
    errors = {
        "silent": not servo.fresh,
        servo.unfit: bool(servo.unfit),
        "too hot": servo.temperature >= HOT,
        "supply too high": servo.voltage > servo.max_voltage,
    }
    warnings = {"warm": servo.temperature >= WARM, "supply weak": weak_supply}
    return (
        ", ".join(text for text, found in errors.items() if found),
        ", ".join([*(text for text, found in warnings.items() if found), *servo.faults]),
    )
