"""What the guard is asked to do, and its report. Arrays of angles are in the profile's order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

from fomo_ros.vocabulary.arguments import argument
from fomo_ros.vocabulary.base import Request, Result, Role
from fomo_ros.vocabulary.limits import FRAME_SPEED, MAX_FRAME_HOLD
from fomo_ros.vocabulary.steps import Step


class Reference(IntEnum):
    """What a target is counted from."""

    ABSOLUTE = 0
    FROM_HOME = 1
    FROM_PRESENT = 2


@dataclass(frozen=True)
class Target:
    """Where one joint goes."""

    joint: str  # its name or id
    position: float  # servo degrees
    reference: int = Reference.ABSOLUTE


@dataclass(frozen=True)
class Keyframe:
    """One ramp, and a rest after it."""

    targets: Sequence[Target] = ()
    home: bool = False  # the joints without a target go home
    speed: float = 0.0  # °/s; 0: the default
    seconds: float = 0.0  # in place of a speed
    hold_s: float = 0.0
    touches: bool = False  # it may touch the table and the arm, slowly and softly


@dataclass(frozen=True)
class KeyframeReport:
    """One keyframe as it was planned and played."""

    target_deg: Sequence[float]
    speed_dps: float
    slowed: bool  # to a joint's limit
    duration_s: float
    reached_deg: Sequence[float] = ()  # measured as it ended; empty if it was not reached


@dataclass(frozen=True)
class Thing:
    """What a pick, place or push found, as the arm measured it. Metres in base_link."""

    action: str
    point: Sequence[float]  # its middle: where it was picked, let go of, or pushed to
    width: float
    height: float  # of its underside above the table, if it is as tall as it is wide
    above_target: float = 0.0  # place: by how much it rests higher than was asked


@dataclass(frozen=True)
class PlayReport:
    """What the guard planned, and what came of it."""

    joint_names: Sequence[str] = ()
    keyframes: Sequence[KeyframeReport] = ()
    legs: int = 0
    legs_done: int = 0
    duration_s: float = 0.0  # as planned
    elapsed_s: float = 0.0
    settle_s: float = 0.0
    reached_deg: Sequence[float] = ()
    folded: bool = False
    torque: bool = False
    stalled: Sequence[str] = ()
    grasping: Sequence[str] = ()
    warnings: Sequence[str] = ()
    margin_deg: float = 0.0  # the closest that a moving joint comes to the end of its window
    margin_joint: str = ""
    preview_step_s: float = 0.0  # a dry run's path: a row of all joints for each step
    preview_deg: Sequence[float] = ()
    tip: Sequence[float] = ()  # where it ended, or would: metres in base_link
    refused_deg: Sequence[float] = ()  # the pose in which a rule would have been broken
    refused_links: Sequence[str] = ()  # the links that would have hit something there
    things: Sequence[Thing] = ()  # one for each pick, place and push that succeeded


@dataclass(frozen=True)
class PlayResult(Result):
    report: PlayReport = PlayReport()


@dataclass(frozen=True)
class PlayRequest(Request[PlayResult]):
    """Keyframes and then steps, validated whole and played from wherever the arm is."""

    role: ClassVar[Role] = "guard"

    keyframes: Sequence[Keyframe] = ()
    steps: Sequence[Step] = ()
    label: str = "play"  # for the log and the status
    i_know: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class TorqueResult(Result):
    ids: Sequence[int] = ()  # the servos that confirmed


@dataclass(frozen=True)
class TorqueRequest(Request[TorqueResult]):
    """Hold the arm where it is, or let a folded one go limp."""

    role: ClassVar[Role] = "guard"

    on: bool = False
    i_know: bool = False


@dataclass(frozen=True)
class MotionFrame:
    """One ramp of a motion, and the rest after it. Joints that it leaves out stay."""

    rel: Mapping[str, float] = argument(
        {},
        'Degrees from home, as {"$outer_joint": 25}: an object with a number for each joint. '
        "Joints left out stay.",
    )
    speed_dps: float = argument(
        0.0, "Of the fastest joint, in °/s.", name="speed", least=0, shown=FRAME_SPEED
    )
    hold_s: float = argument(0.0, f"Rest afterwards, up to {MAX_FRAME_HOLD:g} s.")
    pose: str = argument("", "A pose to go to; rel is then added to it.")


@dataclass(frozen=True)
class RecordResult(Result):
    frames: Sequence[MotionFrame] = ()
    error_deg: float = 0.0  # the furthest that they stray from what was shown
    folded: bool = False  # false: the arm was left upright, and holds there


@dataclass(frozen=True)
class RecordRequest(Request[RecordResult]):
    """Let the folded arm go limp, and watch a person move it."""

    role: ClassVar[Role] = "guard"

    seconds: float = 0.0
    i_know: bool = False
