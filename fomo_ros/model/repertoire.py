"""Poses and motions: what an arm knows by name. Angles are servo degrees from home."""

from collections.abc import Mapping
from dataclasses import dataclass

from fomo_ros.vocabulary.commands import MotionFrame

HOME = "home"  # the one pose that cannot be replaced


@dataclass(frozen=True)
class Pose:
    """A place. It has an offset for every joint, by name and in the profile's order."""

    rel: Mapping[str, float]
    description: str = ""
    t: str = ""
    builtin: bool = False


@dataclass(frozen=True)
class Motion:
    """Frames that play from wherever the arm is, and end at home unless the motion stays."""

    frames: tuple[MotionFrame, ...]
    description: str = ""
    stay: bool = False
    t: str = ""
    builtin: bool = False
    taught: bool = False  # by hand, so it may touch what the hand touched
