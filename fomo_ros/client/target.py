"""Which robot a caller means, and the ways to reach one."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from fomo_ros import settings
from fomo_ros.link.channel import SILENCE
from fomo_ros.link.envelope import Envelope, Identity
from fomo_ros.settings import variable
from fomo_ros.vocabulary.base import R, Request, Role
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.state import Status
from fomo_ros.vocabulary.stop import StopRequest

DEFAULT_COCKPIT = "http://127.0.0.1:8091"

Kind = Literal["arm", "g1"]
SERVED_BY: dict[Kind, Role] = {"arm": "driver", "g1": "g1"}  # who takes its stops
# Called just before a request leaves, with None, and then a few times a second until its answer.
Watch = Callable[[Status | None], None]


def unwatched(_: Status | None) -> None:
    """The Watch of a caller that only waits."""


class Link(Protocol):
    """One way to an arm's host."""

    def call(
        self,
        request: Request[R],
        watch: Watch = unwatched,
        silence: float = SILENCE,
        epoch: int = 0,
    ) -> R:
        """Send a request once, with its stop count. It raises only if no answer comes."""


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
    no_ros: bool = False  # the arm is on the local host
    physics: bool = False
    port: str = ""  # the servo adapter, for a host that the caller has to start

    @classmethod
    def from_environment(cls, *, cockpit: bool = True, i_know: bool = False) -> "Target":
        """What the FOMO_ variables and ROS_DOMAIN_ID say."""
        url = variable("FOMO_DASH", DEFAULT_COCKPIT).rstrip("/")
        return cls(
            namespace=settings.ros_namespace(),
            robot=variable("FOMO_ROBOT"),
            sim=settings.wants_simulation(),
            cockpit=url if cockpit and url.lower() != "off" else "",
            i_know=i_know,
            domain=settings.ros_domain(),
            home=variable("FOMO_HOME"),
            no_ros=settings.switch("FOMO_NO_ROS"),
            physics=settings.wants_physics(),
        )

    @property
    def place(self) -> str:
        """Where, for messages."""
        return settings.place(self.namespace, self.domain)

    def envelope(self, request: Request[R], epoch: int = 0) -> Envelope:
        """A request as it is sent. A stop is for whichever robot is there, simulated or not."""
        robot = "" if request.role == "driver" else self._profile_name
        wanted = Identity(robot, self.sim and not isinstance(request, StopRequest))
        return Envelope(request, wanted, _this_program(), epoch)

    def check(self, where: str, simulated: bool | None, robot: str = "") -> None:
        """Refuse another robot than the one that was asked for."""
        wanted = Identity(self._profile_name if robot else "", self.sim)
        wanted.check(Identity(robot, bool(simulated)), where)

    @cached_property
    def _profile_name(self) -> str:
        if not self.robot or settings.is_shipped(self.robot):
            return self.robot.lower()
        from fomo_ros.store.profiles import load_profile  # slow, and seldom needed

        return load_profile(self.robot).name


def _this_program() -> str:
    """Such as "fomo mcp" or "lerobot-record", for the log and the recorder."""
    name = Path(sys.argv[0] if sys.argv else "").stem.strip("-") or "python"
    return " ".join([name, *sys.argv[1:2]]) if name == "fomo" else name


def not_stopped(cause: Refusal, kind: Kind | None = None) -> Refusal:
    """The refusal for a stop that nobody confirmed, by a robot of this kind or of any."""
    remedies = {
        "arm": "If the arm is moving, cut its power.",
        "g1": "If a G1 is moving, stop it with its remote.",  # without power it would fall
    }
    remedy = remedies[kind] if kind else " ".join(remedies.values())
    return Refusal(cause.code, f"NOT STOPPED. {cause.text} {remedy}")
