"""Poses and motions: what an arm knows by name. Angles are servo degrees from home."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

NAME = re.compile(r"[A-Za-z0-9_-]{1,48}")
NAME_RULE = "1 to 48 letters, digits, _ or -"
NOT_TEXT = re.compile("[\\0\\ud800-\\udfff]")  # what a ROS string cannot carry
HOME = "home"  # the one pose that cannot be replaced
MAX_DESCRIPTION = 500  # characters
MAX_FRAMES = 40  # of a motion that is typed
MAX_STORED_FRAMES = 199  # of a recording: the guard takes 200, and one is the way home
MAX_FRAME_HOLD = 30.0  # seconds
MAX_OFFSET = 360.0
FRAME_SPEED = 60.0  # °/s, for a frame that names none


@dataclass(frozen=True)
class Pose:
    """A place. It has an offset for every joint, by name and in the profile's order."""

    rel: Mapping[str, float]
    description: str = ""
    t: str = ""
    builtin: bool = False


@dataclass(frozen=True)
class Frame:
    """One ramp of a motion, and the rest after it. Joints that it leaves out stay."""

    rel: Mapping[str, float]
    speed: float = FRAME_SPEED
    hold_s: float = 0.0


@dataclass(frozen=True)
class Motion:
    """Frames that play from wherever the arm is, and end at home unless the motion stays."""

    frames: tuple[Frame, ...]
    description: str = ""
    stay: bool = False
    t: str = ""
    builtin: bool = False
