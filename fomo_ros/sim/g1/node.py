"""The simulated G1 behind Unitree's topics and types, under a prefix that no robot listens to."""

from functools import partial
from time import monotonic
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter
from std_msgs.msg import UInt32

from fomo_ros.g1.api import SERVICES
from fomo_ros.g1.rpc import Request
from fomo_ros.g1.topics import BATTERY, ODOMETRY, SLOW_LOW_STATE, SLOW_ODOMETRY, Topics
from fomo_ros.hosts.ros.g1.wire import RPC_DEPTH, unitree_types
from fomo_ros.hosts.ros.messages import LATCHED, build
from fomo_ros.hosts.ros.runtime import NodeProgram, quiet_publisher, run, steady_timer
from fomo_ros.sim.g1.robot import Fault, SimG1
from fomo_ros.vocabulary.errors import Code, Refusal

_TICK = 0.02  # seconds. The robot's odometry is ten times as fast, which nothing here needs.
_SLOW_ODOMETRY_EVERY, _HEALTH_EVERY = 3, 15  # ticks


class SimG1Node(NodeProgram):
    """The parameters `fsm` (the remote), `mode_machine` and `faults` can be set while it runs."""

    def __init__(self) -> None:
        super().__init__("sim_g1")
        self._types = types = unitree_types()
        self._robot = SimG1(monotonic())
        sport = self.node.declare_parameter(
            "sport_service", "sport", ParameterDescriptor(read_only=True)
        )
        defaults = {"fsm": self._robot.fsm, "mode_machine": self._robot.mode_machine, "faults": ""}
        start = [self.node.declare_parameter(name, value) for name, value in defaults.items()]
        if not (verdict := self._set(start)).successful:
            raise Refusal(Code.BAD_ARGUMENT, verdict.reason)
        self.node.add_on_set_parameters_callback(self._set)
        topics = Topics(simulated=True, sport_service=sport.value)
        self._replies = {
            service: quiet_publisher(self.node, types.response, topics.response(service), RPC_DEPTH)
            for service in SERVICES
        }
        for service in SERVICES:
            take = partial(self._take, service)
            self.node.create_subscription(types.request, topics.request(service), take, RPC_DEPTH)
        self._falls = quiet_publisher(self.node, UInt32, topics.name("falls"), LATCHED)
        self._falls.publish(UInt32(data=0))
        self._odometry, self._slow_odometry = (
            quiet_publisher(self.node, types.odometry, topics.name(topic), 1)
            for topic in (ODOMETRY, SLOW_ODOMETRY)
        )
        self._battery = quiet_publisher(self.node, types.battery, topics.name(BATTERY), 1)
        self._low_state = types.low_state()
        self._model = quiet_publisher(self.node, types.low_state, topics.name(SLOW_LOW_STATE), 1)
        self._ticks = 0
        steady_timer(self.node, _TICK, self._tick)  # one for all, since waking costs the most

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {parameter.name: parameter.value for parameter in parameters}
        if not 0 <= values.get("mode_machine", 0) <= 255:
            return SetParametersResult(successful=False, reason="mode_machine is from 0 to 255.")
        if "faults" in values:
            try:
                self._robot.faults = set(map(Fault, values["faults"].replace(",", " ").split()))
            except ValueError as error:
                reason = f"{error}. There are {', '.join(Fault)}."
                return SetParametersResult(successful=False, reason=reason)
        if "fsm" in values:
            self._robot.enter(values["fsm"])
        self._robot.mode_machine = values.get("mode_machine", self._robot.mode_machine)
        return SetParametersResult(successful=True)

    def _take(self, service: str, message: Any) -> None:
        self._advance()
        falls, identity = len(self._robot.falls), message.header.identity
        self._robot.receive(Request(service, identity.id, identity.api_id, message.parameter))
        if len(self._robot.falls) > falls:
            self.node.get_logger().error(f"The robot fell: it was {self._robot.falls[-1]}.")
            self._falls.publish(UInt32(data=len(self._robot.falls)))
        self._advance()

    def _advance(self) -> None:
        for reply in self._robot.advance(monotonic()):
            message = self._types.response(data=reply.data)
            message.header.identity.id, message.header.identity.api_id = reply.id, reply.api_id
            message.header.status.code = reply.code
            self._replies[reply.service].publish(message)

    def _tick(self) -> None:
        self._advance()
        self._ticks += 1
        self._publish_odometry(self._odometry)
        if self._ticks % _SLOW_ODOMETRY_EVERY == 0:
            self._publish_odometry(self._slow_odometry)
        if self._ticks % _HEALTH_EVERY == 0:
            self._battery.publish(build(self._types.battery, self._robot.body.battery()))
            self._low_state.mode_machine = self._robot.mode_machine
            self._model.publish(self._low_state)

    def _publish_odometry(self, publisher: Any) -> None:
        if Fault.SILENT_ODOMETRY not in self._robot.faults and publisher.get_subscription_count():
            publisher.publish(build(self._types.odometry, self._robot.body.odometry()))


def main() -> None:
    """Run the simulated G1."""
    run(SimG1Node)


if __name__ == "__main__":
    main()
