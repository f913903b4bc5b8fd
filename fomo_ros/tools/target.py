"""What a caller asks for, and what it learns of the other end while it waits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fomo_ros.bringup.plan import ros_namespace
from fomo_ros.errors import Code, Refusal
from fomo_ros.settings import variable, wants_simulation

DEFAULT_COCKPIT = "http://127.0.0.1:8091"
SILENCE = 3.0  # seconds without a heartbeat after which a call is given up

Kind = Literal["arm", "g1"]


class Progress(NamedTuple):
    """How far the running command is."""

    busy: str
    done_s: float
    total_s: float
    hint: str  # what a person should do meanwhile


# Called just before a request leaves, with None, and then a few times a second until its answer.
Watch = Callable[[Progress | None], None]


@dataclass(frozen=True)
class Target:
    """Which robot a caller means."""

    namespace: str = ""
    robot: str = ""  # empty: whichever answers
    sim: bool = False
    cockpit: str = ""  # its URL; empty: use none
    i_know: bool = False  # for a guard that the caller has to start
    domain: int = 0
    home: str = ""

    @classmethod
    def from_environment(cls, *, cockpit: bool = True, i_know: bool = False) -> "Target":
        """What FOMO_NAMESPACE, FOMO_ROBOT, FOMO_SIM, FOMO_DASH, FOMO_HOME and ROS_DOMAIN_ID say."""
        url = variable("FOMO_DASH", DEFAULT_COCKPIT).rstrip("/")
        domain = variable("ROS_DOMAIN_ID", "0")
        if not (domain.isdecimal() and len(domain) < 4 and int(domain) <= 232):
            raise Refusal(
                Code.BAD_ARGUMENT, f"ROS_DOMAIN_ID is {domain[:40]!r}. It can be 0 to 232."
            )
        return cls(
            namespace=ros_namespace(),
            robot=variable("FOMO_ROBOT"),
            sim=wants_simulation(),
            cockpit=url if cockpit and url.lower() != "off" else "",
            i_know=i_know,
            domain=int(domain),
            home=variable("FOMO_HOME"),
        )

    @property
    def place(self) -> str:
        """Where on the ROS graph, for messages."""
        return f"namespace {self.namespace or '/'} of ROS domain {self.domain}"

    def check(self, where: str, simulated: bool | None, robot: str = "") -> None:
        """Refuse another robot than the one that was asked for."""
        if self.sim and not simulated:
            raise Refusal(
                Code.NOT_SIMULATED,
                f"Simulation was asked for, but the robot at {where} is not known to be simulated, "
                "so nothing was sent. Give the simulation a FOMO_NAMESPACE of its own.",
            )
        if self.robot and robot and self.robot != robot and self._profile_name() != robot:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f"The robot {self.robot} was asked for, but the one at {where} is {robot}. "
                "Give each robot a FOMO_NAMESPACE of its own.",
            )

    def _profile_name(self) -> str:
        from fomo_ros.store.profiles import load_profile  # too slow an import for a stop

        return load_profile(self.robot).name


def lost(what: str) -> Refusal:
    """The refusal for a request that left and was never answered."""
    return Refusal(
        Code.UNCONFIRMED,
        f"{what} before it answered. The command may have run in part, and was not sent again. "
        "Read the robot's state before going on.",
    )


def not_stopped(cause: Refusal, kind: Kind = "arm") -> Refusal:
    """The refusal for a stop that nobody confirmed."""
    remedy = "cut its power" if kind == "arm" else "stop it with its remote"  # or it would fall
    return Refusal(cause.code, f"NOT STOPPED. {cause.text} If the robot is moving, {remedy}.")
