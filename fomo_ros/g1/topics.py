"""The names of Unitree's topics, for a real robot and for a simulated one."""

from dataclasses import dataclass

from fomo_ros.vocabulary.errors import Code, Refusal

SIMULATED_PREFIX = "g1_sim/"  # relative, so each namespace can have a simulated robot
LOW_STATE = "lowstate"
SLOW_LOW_STATE = "lf/lowstate"
BATTERY = "lf/bmsstate"
ODOMETRY = "odommodestate"
SLOW_ODOMETRY = "lf/odommodestate"


def check_odometry_topic(name: str) -> None:
    """Refuse a name that the robot does not publish."""
    if name not in (ODOMETRY, SLOW_ODOMETRY):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"odometry_topic is {name[:40]!r}. Set it to {ODOMETRY} or {SLOW_ODOMETRY}.",
        )


@dataclass(frozen=True)
class Topics:
    """A simulated robot's names share nothing with a real one's, whatever the network."""

    simulated: bool
    sport_service: str = "sport"

    def name(self, topic: str) -> str:
        """The ROS name of one of the robot's topics."""
        return (SIMULATED_PREFIX if self.simulated else "/") + topic

    def request(self, service: str) -> str:
        """Where a service listens."""
        return self._api(service, "request")

    def response(self, service: str) -> str:
        """Where it replies."""
        return self._api(service, "response")

    def _api(self, service: str, way: str) -> str:
        return self.name(f"api/{self.sport_service if service == 'sport' else service}/{way}")
