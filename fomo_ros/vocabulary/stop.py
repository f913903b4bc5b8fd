"""What goes straight to the driver, past every gate and queue."""

import math
from dataclasses import dataclass
from typing import ClassVar

from fomo_ros.vocabulary.base import Request, Result, Role


@dataclass(frozen=True)
class StopResult(Result):
    robot: str = ""
    namespace: str = ""
    torque: bool = False  # whether any servo still holds
    folded: bool = False
    epoch: int = 0  # the stop count after it; 0 if its host did not answer
    absent: bool = False  # its host has never found an arm


@dataclass(frozen=True)
class StopRequest(Request[StopResult]):
    """Halt now. The arm holds where it is, or goes limp if it is folded."""

    role: ClassVar[Role] = "driver"

    lock: bool = False  # also refuse all motion until a person resumes


@dataclass(frozen=True)
class ResumeRequest(Request[StopResult]):
    """Lift the lock that a stop has left."""

    role: ClassVar[Role] = "driver"

    @property
    def acts(self) -> bool:
        return True


@dataclass(frozen=True)
class ReleaseRequest(Request[StopResult]):
    """Switch torque off wherever the arm is: a person is holding it."""

    role: ClassVar[Role] = "driver"

    @property
    def acts(self) -> bool:
        return True


@dataclass(frozen=True)
class Epoch(Result):
    epoch: int = 0
    age_s: float = math.inf  # since the last stop


@dataclass(frozen=True)
class EpochRequest(Request[Epoch]):
    """The stop count, for a motion to carry."""

    role: ClassVar[Role] = "driver"

    of_g1: bool = False  # tells a cockpit which of its robots is meant
