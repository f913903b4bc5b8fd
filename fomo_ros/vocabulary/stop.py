"""What goes straight to the driver, past every gate and queue."""

from dataclasses import dataclass
from typing import ClassVar

from fomo_ros.vocabulary.base import Request, Result, Role


@dataclass(frozen=True)
class StopResult(Result):
    robot: str = ""
    namespace: str = ""
    torque: bool = False  # whether any servo still holds
    folded: bool = False
    epoch: int = 0


@dataclass(frozen=True)
class StopRequest(Request[StopResult]):
    """Halt now. The arm holds where it is, or goes limp if it is folded."""

    role: ClassVar[Role] = "driver"

    lock: bool = False  # also refuse all motion until a person resumes


@dataclass(frozen=True)
class ResumeRequest(Request[StopResult]):
    """Lift the lock that a stop has left."""

    role: ClassVar[Role] = "driver"


@dataclass(frozen=True)
class ReleaseRequest(Request[StopResult]):
    """Switch torque off wherever the arm is: a person is holding it."""

    role: ClassVar[Role] = "driver"
