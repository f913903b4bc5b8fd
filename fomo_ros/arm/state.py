"""What the driver knows about the arm. The fields are those of fomo_msgs' messages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fomo_ros.arm.profile import Angles
from fomo_ros.errors import Code, Refusal


@dataclass(frozen=True, slots=True)
class ServoState:
    """One servo. While it is not fresh its readings are NaN, and `torque` is the last known."""

    name: str
    id: int
    fresh: bool = False
    torque: bool = False
    grasping: bool = False
    position_deg: float = np.nan
    commanded_deg: float = np.nan
    speed_dps: float = np.nan
    load: float = np.nan
    voltage: float = np.nan
    temperature: float = np.nan
    faults: tuple[str, ...] = ()
    unfit: str = ""
    min_limit_deg: float = np.nan
    max_limit_deg: float = np.nan
    max_voltage: float = np.nan
    offset: int = 0

    def __str__(self) -> str:
        return f"{self.name} (servo {self.id})"


@dataclass(frozen=True, slots=True)
class CommandState:
    """The command that the driver follows, or the last one that it followed."""

    id: int = 0
    running: bool = False
    step: float = 0.0
    code: str = ""
    text: str = ""
    blocked: tuple[str, ...] = ()

    @property
    def failure(self) -> Refusal | None:
        """Why it ended early, if it did."""
        return Refusal(Code(self.code), self.text) if self.code else None


@dataclass(frozen=True)
class ArmState:
    """The whole arm at one instant."""

    connected: bool
    problem: str
    epoch: int
    folded: bool
    servos: tuple[ServoState, ...]
    command: CommandState

    @cached_property
    def measured(self) -> Angles:
        """Where the joints are."""
        return np.array([servo.position_deg for servo in self.servos])

    @cached_property
    def commanded(self) -> Angles:
        """Where the next path must start: the last goal, or the reading of a limp joint."""
        return np.array([servo.commanded_deg for servo in self.servos])

    @property
    def offsets(self) -> list[int]:
        """The servos' homing offsets."""
        return [servo.offset for servo in self.servos]

    @property
    def powered(self) -> bool:
        """Whether any servo has torque."""
        return any(servo.torque for servo in self.servos)
