"""What a robot is made of: its joints, as a profile under config/robots describes them."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fomo_ros.vocabulary.errors import Code, Refusal

# One value for each joint, in the profile's order; or a row of them for each instant.
Angles = NDArray[np.float64]
Mask = NDArray[np.bool_]

DEFAULT_FIELD_OF_VIEW = 65.0
DEFAULT_WRIST_FIELD_OF_VIEW = 76.0
DEFAULT_PUSH_FORCE = 5.0  # newtons
DEFAULT_STREAM_ACCELERATION = 600.0  # °/s², as rule 5 allows any path


class Window(Enum):
    """Where a joint's limits come from. A measured range narrows any of them."""

    MEASURED = "measured"
    ABOUT_HOME = "about_home"
    ABOUT_ZERO = "about_zero"


@dataclass(frozen=True)
class Joint:
    """One servo. Angles are servo degrees: 180 is tick 2048."""

    name: str
    id: int
    window: Window
    speed: float  # °/s at most
    sim_rest: float
    sim_travel: tuple[float, float] | None = None
    reach: float = 0.0  # to either side, for a window about home or zero
    zero: float | None = None  # the angle that ROS calls 0; None: it follows from the travel
    shut: float | None = None  # ROS's degrees at the measured shut end; None: 0 is mid-range
    sign: int = 1  # -1 if ROS counts the other way
    folds: bool = False  # must be at home before the arm may go limp
    lifts: bool = False  # raises the arm's weight
    grips: bool = False
    plus: str = ""  # which way more servo degrees go, such as "right"; empty if nobody has said
    stream_speed: float | None = None  # °/s at most in a stream; None: `speed`
    stream_acceleration: float = DEFAULT_STREAM_ACCELERATION
    travel: tuple[float, float] | None = None  # the least and the most between real arms' stops
    fold: float | None = None  # ROS's degrees at which a real arm rests folded


@dataclass(frozen=True)
class Mount:
    """An origin that takes the place of a URDF joint's own."""

    joint: str
    xyz: tuple[float, ...]  # metres
    rpy: tuple[float, ...]  # degrees


@dataclass(frozen=True)
class Fingertip:
    """A small box that is the very end of a finger, in metres in its link's frame."""

    link: str
    xyz: tuple[float, ...]  # its centre
    size: tuple[float, ...]


@dataclass(frozen=True)
class SupplyFloor:
    """A supply that has been under `volts` for `seconds` is too weak to lift the arm (rule 8)."""

    volts: float = 4.3
    seconds: float = 0.5


@dataclass(frozen=True)
class Profile:
    """A kind of robot."""

    name: str
    joints: tuple[Joint, ...]
    urdf: Path
    builtins: Path
    head: tuple[int, int] | None = None  # where pan and tilt stand among the joints
    field_of_view: float = DEFAULT_FIELD_OF_VIEW  # degrees across the image's width
    mounts: tuple[Mount, ...] = ()
    fingertips: tuple[Fingertip, ...] = ()
    supply_floor: SupplyFloor = SupplyFloor()
    push_force: float = DEFAULT_PUSH_FORCE  # newtons at the tip of a blocked arm (rule 9)
    tool: str = ""  # the link that `reach` sends to a point; empty: the usual one
    options: tuple[Path, ...] = ()  # URDFs whose links and joints are added to `urdf`'s
    wrist_field_of_view: float = DEFAULT_WRIST_FIELD_OF_VIEW

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The joints' names."""
        return tuple(joint.name for joint in self.joints)

    @cached_property
    def ids(self) -> tuple[int, ...]:
        """The servos' ids."""
        return tuple(joint.id for joint in self.joints)

    @cached_property
    def speeds(self) -> Angles:
        """Each joint's highest speed, in °/s."""
        return np.array([joint.speed for joint in self.joints], dtype=float)

    @cached_property
    def stream_speeds(self) -> Angles:
        """Each joint's highest speed in a stream, in °/s."""
        return np.array([joint.stream_speed or joint.speed for joint in self.joints], dtype=float)

    @cached_property
    def stream_accelerations(self) -> Angles:
        """Each joint's highest acceleration in a stream, in °/s²."""
        return np.array([joint.stream_acceleration for joint in self.joints], dtype=float)

    @cached_property
    def signs(self) -> Angles:
        """1 where ROS counts as the servo does, else -1."""
        return np.array([joint.sign for joint in self.joints], dtype=float)

    @cached_property
    def folds(self) -> Mask:
        """The joints that make up the fold."""
        return np.array([joint.folds for joint in self.joints])

    def index(self, joint: str | int) -> int:
        """Find a joint by name or id."""
        wanted = str(joint).strip().lower()
        for index, candidate in enumerate(self.joints):
            if wanted in (candidate.name, str(candidate.id)):
                return index
        known = ", ".join(f"{each.name} ({each.id})" for each in self.joints)
        raise Refusal(
            Code.BAD_ARGUMENT, f"Unknown joint {str(joint)[:60]!r}. {self.name} has {known}."
        )
