"""A stream of targets. Each request is answered at once, with the robot's state."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.base import Request, Role
from fomo_ros.vocabulary.state import RobotState


@dataclass(frozen=True)
class OpenStream(Request[RobotState]):
    """Pass the gate, and take the arm's turn."""

    role: ClassVar[Role] = "guard"

    stream: int  # a random number, by which its later requests are known
    i_know: bool = False
    label: str = "stream"

    @property
    def acts(self) -> bool:
        return True


@dataclass(frozen=True)
class StreamTarget(Request[RobotState]):
    """The newest target. Without a position it only says that the sender is alive.

    Once the stream has ended, the answer is the refusal that ended it.
    """

    role: ClassVar[Role] = "guard"

    stream: int
    position: Mapping[str, float] = field(default_factory=dict)  # servo degrees

    def __post_init__(self) -> None:
        limits.check_angles("position", self.position)


@dataclass(frozen=True)
class CloseStream(Request[RobotState]):
    """Brake and hold. It is answered once the arm is at rest and its turn is free."""

    role: ClassVar[Role] = "guard"

    stream: int
