"""The five verbs' requests, field for field as their services carry them.

Making one checks everything that can be checked without knowing the robot. The tools make them
before they call, and the bridge again, since any ROS client may call it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from fomo_ros.errors import Code, Refusal
from fomo_ros.vocabulary.limits import (
    MAX_DESCRIPTION,
    MAX_FRAME_HOLD,
    MAX_FRAMES,
    MAX_OFFSET,
    NAME,
    NAME_RULE,
)

MAX_SECONDS = 600.0  # of one ramp, recording or calibration by hand
MAX_TARGETS = 24

CalibrateMode = Literal["report", "manual", "reset", "import"]
PhotoSource = Literal["auto", "lan", "usb", "dash", "local"]
PoseAction = Literal["list", "show", "save", "goto", "nudge", "delete"]
MotionAction = Literal["list", "show", "run", "save", "delete", "record"]


class JointDegrees(TypedDict):
    joint: str
    deg: float


class JointRange(TypedDict):
    joint: str
    min_deg: float
    max_deg: float


class MotionFrame(TypedDict):
    rel: Sequence[JointDegrees]
    speed_dps: float
    hold_s: float


def joint_degrees(offsets: Mapping[str, float]) -> list[JointDegrees]:
    """Angles by joint, as the services list them."""
    return [{"joint": joint, "deg": deg} for joint, deg in offsets.items()]


def mistake(field: str, reason: str) -> Refusal:
    """The refusal for one bad field."""
    return Refusal(Code.BAD_ARGUMENT, f"{field}: {reason}.")


@dataclass(frozen=True)
class CalibrateRequest:
    mode: str = ""
    i_know: bool = False
    hold_seconds: float = 0.0
    extremes: Sequence[JointRange] = ()
    write_eeprom: bool = False
    source: str = ""

    def __post_init__(self) -> None:
        _choice("mode", self.mode, CalibrateMode)
        _between("hold_seconds", self.hold_seconds, 0, MAX_SECONDS)
        _few("extremes", self.extremes, MAX_TARGETS)
        for ends in self.extremes:
            for end in (ends["min_deg"], ends["max_deg"]):
                _between(f"extremes.{ends['joint'][:40]}", end, 0, 360)
        _only_with(
            "mode",
            self.mode,
            extremes=(self.extremes, "manual"),
            write_eeprom=(self.write_eeprom, "manual"),
            source=(self.source, "import"),
        )
        if self.mode == "import" and not self.source:
            raise mistake("source", "import needs LeRobot's calibration file, or its id")


@dataclass(frozen=True)
class PhotoRequest:
    source: str = ""
    quality: int = 0
    with_image: bool = False

    def __post_init__(self) -> None:
        _choice("source", self.source, PhotoSource)
        _between("quality", self.quality, 0, 100)


@dataclass(frozen=True)
class MoveRequest:
    to: Sequence[JointDegrees] = ()
    by: Sequence[JointDegrees] = ()
    rel: Sequence[JointDegrees] = ()
    look: Sequence[JointDegrees] = ()
    look_at_pixel: Sequence[float] = ()
    look_at_point: Sequence[float] = ()
    home: bool = False
    stop: bool = False
    torque_on: bool = False
    torque_off: bool = False
    read: bool = False
    speed_dps: float = 0.0
    seconds: float = 0.0
    i_know: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        for field in ("to", "by", "rel", "look"):
            _angles(field, getattr(self, field), math.inf)  # the guard names the window
        _coordinates("look_at.pixel", self.look_at_pixel, "u, v")
        _coordinates("look_at.point", self.look_at_point, "x, y, z")
        _pace(self.speed_dps, self.seconds)
        if self.look_at_pixel and self.look_at_point:
            raise mistake("look_at", "give a pixel or a point, not both")
        if self.torque_on and self.torque_off:
            raise mistake("torque", "it cannot be both on and off")
        if self.dry_run and self.switches_torque:
            raise mistake("dry_run", "a change of torque cannot be rehearsed; leave it out")

    @property
    def aims(self) -> bool:
        """Whether it has a look_at."""
        return bool(self.look_at_pixel or self.look_at_point)

    @property
    def moves(self) -> bool:
        """Whether it has any target."""
        return bool(self.to or self.by or self.rel or self.look) or self.home or self.aims

    @property
    def switches_torque(self) -> bool:
        """Whether it turns torque on or off."""
        return self.torque_on or self.torque_off

    @property
    def reads(self) -> bool:
        """Whether it ends in a read, as a request for nothing else does."""
        return self.read or not (self.stop or self.moves or self.switches_torque)


@dataclass(frozen=True)
class PoseRequest:
    action: str = ""
    name: str = ""
    description: str = ""
    nudge: Sequence[JointDegrees] = ()
    speed_dps: float = 0.0
    seconds: float = 0.0
    i_know: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        _choice("action", self.action, PoseAction)
        from_present = self.action == "nudge" and bool(self.nudge)
        _name(self.name, self.action, needed=self.action not in ("", "list") and not from_present)
        _description(self.description)
        _angles("nudge", self.nudge, MAX_OFFSET)
        _pace(self.speed_dps, self.seconds)
        _only_with("action", self.action, nudge=(self.nudge, "goto or nudge"))


@dataclass(frozen=True)
class MotionRequest:
    action: str = ""
    name: str = ""
    description: str = ""
    frames: Sequence[MotionFrame] = ()
    speed_dps: float = 0.0
    stay: bool = False
    go_home: bool = False
    seconds: float = 0.0
    i_know: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        _choice("action", self.action, MotionAction)
        _name(self.name, self.action, needed=self.action not in ("", "list"))
        _description(self.description)
        _between("speed", self.speed_dps, 0, math.inf)
        _between("seconds", self.seconds, 0, MAX_SECONDS)
        _only_with(
            "action",
            self.action,
            frames=(self.frames, "save"),
            speed=(self.speed_dps, "run"),
            seconds=(self.seconds, "record"),
        )
        if self.stay and self.go_home:
            raise mistake("stay", "it contradicts go_home")
        if self.action == "record" and self.dry_run:
            raise mistake("dry_run", "a recording cannot be rehearsed")
        if self.action == "save" and not self.frames:
            raise mistake("frames", f"save needs 1 to {MAX_FRAMES} of them")
        _few("frames", self.frames, MAX_FRAMES)
        for index, frame in enumerate(self.frames):
            if not frame["rel"]:
                raise mistake(f"frames.{index}.rel", "name at least one joint")
            _angles(f"frames.{index}.rel", frame["rel"], MAX_OFFSET)
            _between(f"frames.{index}.speed", frame["speed_dps"], 0, math.inf)
            _between(f"frames.{index}.hold_s", frame["hold_s"], 0, MAX_FRAME_HOLD)
        if (held := sum(frame["hold_s"] for frame in self.frames)) >= MAX_SECONDS:
            raise mistake("frames", f"they hold for {held:g} s; the limit is {MAX_SECONDS:g} s")


def _choice(field: str, value: str, choices: object) -> None:
    if value and value not in get_args(choices):
        raise mistake(field, f"{value[:40]!r} is not one of {', '.join(get_args(choices))}")


def _between(field: str, value: float, low: float, high: float) -> None:
    if not math.isfinite(value):
        raise mistake(field, f"{value} is not a finite number")
    if value < low:
        raise mistake(field, f"{value:g} is below {low:g}")
    if value > high:
        raise mistake(field, f"{value:g} is above {high:g}")


def _few(field: str, items: Sequence[object], most: int) -> None:
    if len(items) > most:
        raise mistake(field, f"there are {len(items)}, and {most} at most are allowed")


def _angles(field: str, angles: Sequence[JointDegrees], limit: float) -> None:
    _few(field, angles, MAX_TARGETS)
    for angle in angles:
        _between(f"{field}.{angle['joint'][:40]}", angle["deg"], -limit, limit)


def _coordinates(field: str, values: Sequence[float], names: str) -> None:
    if values and len(values) != len(names.split()):
        raise mistake(field, f"give [{names}], not {len(values)} numbers")
    for value in values:
        _between(field, value, -1e6, 1e6)


def _pace(speed: float, seconds: float) -> None:
    _between("speed", speed, 0, math.inf)
    _between("seconds", seconds, 0, MAX_SECONDS)
    if speed and seconds:
        raise mistake("seconds", "give a speed or seconds, not both")


def _name(name: str, action: str, *, needed: bool) -> None:
    if needed and not name:
        raise mistake("name", f"{action} needs one")
    if name and not NAME.fullmatch(name):
        raise mistake("name", f"{name[:60]!r} is not {NAME_RULE}")


def _description(text: str) -> None:
    if len(text) > MAX_DESCRIPTION:
        raise mistake("description", f"it is longer than {MAX_DESCRIPTION} characters")


def _only_with(selector: str, chosen: str, **fields: tuple[object, str]) -> None:
    """Refuse what would otherwise be ignored, since the caller then believes that it happened."""
    for field, (value, users) in fields.items():
        if value and chosen not in users.split(" or "):
            raise mistake(field, f"this works only with {selector} {users}")
