"""The five verbs, each with one request and one result. Arguments are in their tools' order."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.arguments import argument
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.commands import MotionFrame, PlayReport
from fomo_ros.vocabulary.limits import MAX_OFFSET, MAX_SECONDS, MAX_TARGETS, mistake
from fomo_ros.vocabulary.reads import PhotoSource
from fomo_ros.vocabulary.state import Senses, ServoState
from fomo_ros.vocabulary.steps import HEIGHT, Spot, Step

CalibrateMode = Literal["report", "manual", "reset", "import", "touch", "camera", "zone", "undo"]
ForgetMarks = Literal["last", "all"]
PoseAction = Literal["list", "show", "save", "goto", "nudge", "delete", "restore"]
MotionAction = Literal["list", "show", "run", "save", "delete", "restore", "record"]

_LOOKS = ("", "list", "show")
MAX_ZONE_NAME = 60
ZONE_EXTENT = 10.0  # metres from the base; more is likely to be centimetres or millimetres
MIN_TEMPO, MAX_TEMPO = 0.1, 10.0

Degrees = Mapping[str, float]  # by a joint's name or id


def _name() -> str:
    return argument("", f"Which one: {limits.NAME_RULE}.", shown=None)


def _description() -> str:
    return argument("", f"For save: what it is, in up to {limits.MAX_DESCRIPTION} characters.")


def _i_know() -> bool:
    return argument(False, "Opens the gate for this call: a person has made sure the arm is clear.")


def _dry_run() -> bool:
    return argument(
        False,
        "Rehearse: check everything and report the duration, the legs and the margin to the "
        "nearest limit. Nothing moves or is saved, and no gate is needed.",
    )


def _speed(
    text: str = "Of the fastest joint, in °/s: 30 by default, lowered to $top_speed at most.",
) -> float:
    return argument(0.0, text, name="speed", least=0, shown=None)


def _seconds() -> float:
    return argument(0.0, "In place of a speed: how long the ramp should take. 0: not set.")


@dataclass(frozen=True)
class JointRange:
    """The ends of one joint's travel."""

    joint: str
    min_deg: float
    max_deg: float


@dataclass(frozen=True)
class JointCalibration:
    """One servo's entry in calib.json."""

    id: int
    name: str
    home_deg: float
    min_deg: float  # as measured; NaN if the joint was given no range
    max_deg: float
    window_min_deg: float  # what the guard allows
    window_max_deg: float
    method: str = ""
    verified: bool = False
    t: str = ""


@dataclass(frozen=True)
class CalibrateResult(Result):
    t: str = ""  # when the arm was calibrated; empty if it is not
    joints: Sequence[JointCalibration] = ()
    eeprom: Sequence[int] = ()  # the servos whose limits were saved
    camera_marks: int = 0  # these three answer the mode camera
    camera_measured: bool = False  # pixels can be turned into points
    camera_error_px: float = 0.0  # the root mean square of the marks' misses


@dataclass(frozen=True)
class CalibrateRequest(Request[CalibrateResult]):
    """Report the calibration, after any change to it."""

    mode: str = argument(
        "report",
        "report: show the calibration. manual: a person moves the limp arm through its travel and "
        "leaves it folded. import: take LeRobot's. reset: move it aside. touch: a person rests the "
        "fingertips on the table in several places. camera: measure the webcam's place. zone: a "
        "person puts the tip at the corners of a keep-out box. undo: bring the last one back.",
        choices=CalibrateMode,
    )
    i_know: bool = _i_know()
    hold_seconds: float = argument(
        0.0,
        "For manual and touch: how long the person has, from 20 to 600 s. Less means 20; touch "
        "ends by itself, and has 300 by default.",
    )
    extremes: Sequence[JointRange] = argument(
        (),
        "For manual, in place of moving the arm: the ends of each joint's travel in servo degrees, "
        'as {"$first_joint": [66.4, 251.0]}: an object with a list of two numbers for each joint. '
        "Other joints keep theirs.",
    )
    write_eeprom: bool = argument(
        False, "For manual: also store the windows of servos 1 to 4 in the servos."
    )
    source: str = argument(
        "", "For import: LeRobot's calibration file, or the robot's id in its cache.", shown=None
    )
    pixel: Sequence[float] = argument(
        (), "For camera: [u, v] where the shut fingertips meet in the last photo.", needs="gripper"
    )
    forget: str = argument(
        "",
        "For camera: take back the last mark, or all.",
        needs="gripper",
        choices=ForgetMarks,
        shown=None,
    )
    zone: str = argument("", "For zone: the box's name.", shown=None)

    def __post_init__(self) -> None:
        limits.check_choice("mode", self.mode, CalibrateMode)
        limits.check_choice("forget", self.forget, ForgetMarks)
        limits.check_coordinates("pixel", self.pixel, "u, v")
        limits.check_between("hold_seconds", self.hold_seconds, 0, MAX_SECONDS)
        limits.check_count("extremes", self.extremes, MAX_TARGETS)
        for ends in self.extremes:
            for end in (ends.min_deg, ends.max_deg):
                limits.check_between(f"extremes.{ends.joint[:40]}", end, 0, 360)
        limits.only_with(
            "mode",
            self.mode,
            extremes=(self.extremes, "manual"),
            write_eeprom=(self.write_eeprom, "manual"),
            source=(self.source, "import"),
            pixel=(self.pixel, "camera"),
            forget=(self.forget, "camera"),
            zone=(self.zone, "zone"),
        )
        if self.mode == "zone":
            _check_zone_name("zone", self.zone)
        if self.pixel and self.forget:
            raise mistake("forget", "give a pixel to mark or marks to forget, not both")
        if self.mode == "import" and not self.source:
            raise mistake("source", "import needs LeRobot's calibration file, or its id")

    @property
    def acts(self) -> bool:
        return self.mode not in ("", "report", "camera") or bool(self.pixel or self.forget)


@dataclass(frozen=True)
class ZoneRequest(Request[Result]):
    """Add a keep-out box, move the one of that name, or delete it. It is for a person."""

    name: str
    low: Sequence[float] = ()  # two opposite corners, in metres in base_link
    high: Sequence[float] = ()
    delete: bool = False

    def __post_init__(self) -> None:
        _check_zone_name("name", self.name)
        for key, corner in (("low", self.low), ("high", self.high)):
            if bool(corner) == self.delete:
                raise mistake(key, "give two corners to store a box, and none to delete it")
            limits.check_coordinates(key, corner, "x, y, z")
            for metres in corner:
                limits.check_between(key, metres, -ZONE_EXTENT, ZONE_EXTENT)

    @property
    def acts(self) -> bool:
        return True


def _check_zone_name(key: str, name: str) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= MAX_ZONE_NAME):
        raise mistake(key, f"a zone's name has 1 to {MAX_ZONE_NAME} printable characters")


@dataclass(frozen=True)
class PhotoResult(Result):
    path: str = ""  # on the arm's host
    source: str = ""
    size: int = 0  # bytes
    width: int = 0
    height: int = 0
    on_head: bool = False
    jpeg: bytes = field(default=b"", repr=False)
    spots: Sequence[Spot] = ()  # for each pixel that was asked about, with its point and height


@dataclass(frozen=True)
class PhotoRequest(Request[PhotoResult]):
    """Take one photo, and save it; or say where pixels of the last one are."""

    source: str = argument("auto", "$cameras", choices=PhotoSource)
    quality: int = argument(
        0,  # the default
        "JPEG quality, for the sources that encode on request (USB cameras).",
        least=0,
        most=100,
        shown=60,
    )
    with_image: bool = argument(
        False, "Also return the image, so that you can see it.", name="inline"
    )
    pixels: Sequence[Spot] = argument(
        (), "[[u, v], ...] of the last photo: take no new one, and say where those are."
    )
    height: float | None = argument(None, HEIGHT)

    def __post_init__(self) -> None:
        limits.check_choice("source", self.source, PhotoSource)
        limits.check_between("quality", self.quality, 0, 100)
        limits.check_count("pixels", self.pixels, MAX_TARGETS)
        object.__setattr__(self, "pixels", tuple(map(Spot.of, self.pixels)))
        if self.height is not None and not self.pixels:
            raise mistake("height", "it goes with pixels")
        for index, spot in enumerate(self.spots):
            if spot.point or not spot.pixel:
                raise mistake(f"pixels.{index}", "give [u, v]")
            spot.check(f"pixels.{index}")

    @property
    def spots(self) -> list[Spot]:
        """The pixels, each with its own height or else the request's."""
        return [replace(s, height=self.height) if s.height is None else s for s in self.pixels]


@dataclass(frozen=True)
class MoveResult(Result):
    joint_ids: Sequence[int] = ()
    report: PlayReport = PlayReport()
    torque_ids: Sequence[int] = ()  # the servos that confirmed a change of torque
    tip: Sequence[float] = ()
    # What a read found:
    servos: Sequence[ServoState] = ()
    folded: bool = False
    busy: str = ""
    senses: Senses = Senses()
    touching: bool = False  # the arm pushes on something; a grasp does not count
    force_n: float = 0.0  # about how hard


@dataclass(frozen=True)
class MoveRequest(Request[MoveResult]):
    """One ramp to all targets, then the steps, then torque, then a read. Empty, it only reads."""

    to: Degrees = field(default_factory=dict)
    by: Degrees = field(default_factory=dict)  # from where the joint is
    rel: Degrees = field(default_factory=dict)  # from home
    look: Degrees = field(default_factory=dict)  # pan and tilt, from home
    look_at_pixel: Sequence[float] = argument(
        (), name="pixel", look_at="[u, v] in the last photo, from its top left corner."
    )
    look_at_point: Sequence[float] = argument(
        (), name="point", look_at="[x, y, z] in metres from the base: x ahead, y left, z up."
    )
    look_at_height: float | None = argument(None, name="height", look_at=HEIGHT)
    home: bool = False  # the joints without a target go home
    steps: Sequence[Step] = ()
    torque_on: bool = False
    torque_off: bool = False
    read: bool = False
    i_know: bool = _i_know()
    seconds: float = _seconds()
    speed_dps: float = _speed()
    dry_run: bool = _dry_run()

    def __post_init__(self) -> None:
        for name in ("to", "by", "rel", "look"):
            limits.check_angles(name, getattr(self, name))  # the guard names the window
        limits.check_coordinates("look_at.point", self.look_at_point, "x, y, z")
        Spot((), self.look_at_pixel, self.look_at_height).check("look_at")
        limits.check_count("steps", self.steps, MAX_TARGETS)
        limits.check_pace(self.speed_dps, self.seconds)
        if self.look_at_pixel and self.look_at_point:
            raise mistake("look_at", "give either a pixel or a point, not both")
        if self.torque_on and self.torque_off:
            raise mistake("torque", "it cannot be both on and off")
        if self.dry_run and self.switches_torque:
            raise mistake("dry_run", "a change of torque cannot be rehearsed; leave it out")

    @property
    def acts(self) -> bool:
        return self.switches_torque or (self.moves and not self.dry_run)

    @property
    def aims(self) -> bool:
        """Whether it has a look_at."""
        return bool(self.look_at_pixel or self.look_at_point)

    @property
    def ramps(self) -> bool:
        """Whether it has a target for any joint."""
        return bool(self.to or self.by or self.rel or self.look) or self.home or self.aims

    @property
    def moves(self) -> bool:
        """Whether it asks for any motion."""
        return self.ramps or bool(self.steps)

    @property
    def switches_torque(self) -> bool:
        """Whether it turns torque on or off."""
        return self.torque_on or self.torque_off

    @property
    def reads(self) -> bool:
        """Whether it ends in a read, as a request for nothing else does."""
        return self.read or not (self.moves or self.switches_torque)


@dataclass(frozen=True)
class StoredPose:
    """A place, built in or saved."""

    name: str
    description: str = ""
    builtin: bool = False
    t: str = ""  # when it was saved
    rel_deg: Sequence[float] = ()  # from home, for all joints
    problem: str = ""  # why it is damaged; it then has only a name
    out_of_reach: str = ""  # why the arm cannot go there as it is calibrated


@dataclass(frozen=True)
class PoseResult(Result):
    joint_ids: Sequence[int] = ()
    poses: Sequence[StoredPose] = ()  # all for list, else the one that was named
    absolute_deg: Sequence[float] = ()
    reachable: bool = False
    report: PlayReport = PlayReport()
    restorable: Sequence[str] = ()  # list: the names that were deleted or replaced


@dataclass(frozen=True)
class PoseRequest(Request[PoseResult]):
    """List, show, save, go to, nudge or delete a named place."""

    action: str = argument(
        "list",
        "save stores where the arm is now. goto and nudge move it. restore undoes a delete or a "
        "save that replaced one.",
        choices=PoseAction,
    )
    name: str = _name()
    description: str = _description()
    i_know: bool = _i_know()
    seconds: float = _seconds()
    nudge: Degrees = argument(
        {},
        'Degrees to add to the pose, as {"$outer_joint": 5}: an object with a number for each '
        "joint. With action nudge and no name, they are added to where the arm is.",
    )
    speed_dps: float = _speed()
    dry_run: bool = _dry_run()

    def __post_init__(self) -> None:
        limits.check_choice("action", self.action, PoseAction)
        nameless = self.action == "nudge" and bool(self.nudge)
        limits.check_entry(self.name, self.description, self.action, "goto", nameless=nameless)
        limits.check_angles("nudge", self.nudge, MAX_OFFSET)
        limits.check_pace(self.speed_dps, self.seconds)
        limits.only_with("action", self.action, nudge=(self.nudge, "goto or nudge"))

    @property
    def acts(self) -> bool:
        return not (self.action in _LOOKS or self.dry_run)


@dataclass(frozen=True)
class StoredMotion:
    """Keyframes, built in or saved."""

    name: str
    description: str = ""
    builtin: bool = False
    t: str = ""
    frames: Sequence[MotionFrame] = ()
    stay: bool = False  # it ends in its last frame, not at home
    problem: str = ""
    out_of_reach: str = ""


@dataclass(frozen=True)
class MotionResult(Result):
    motions: Sequence[StoredMotion] = ()  # all for list, else the one that was named
    reachable: bool = False
    stay: bool = False
    report: PlayReport = PlayReport()
    restorable: Sequence[str] = ()


@dataclass(frozen=True)
class MotionRequest(Request[MotionResult]):
    """List, show, run, save, record or delete a sequence of keyframes."""

    action: str = argument(
        "list",
        "run plays one. save stores frames. record lets the folded arm go limp, and stores what a "
        "person shows by hand. restore undoes a delete or a save that replaced one.",
        choices=MotionAction,
    )
    name: str = _name()
    i_know: bool = _i_know()
    speed_dps: float = _speed(
        "For run: one °/s for every frame. To play it slower or faster, use tempo."
    )
    stay: bool = argument(
        False,
        "true: end in the last frame. false: end at home. Unset: as it was saved.",
        shown=None,
    )
    go_home: bool = False  # even if the motion says stay
    frames: Sequence[MotionFrame] = argument(
        (),
        "Keyframes, in order: to save, or to run unsaved.",
        most=limits.MAX_FRAMES,
    )
    description: str = _description()
    seconds: float = argument(0.0, "For record: how long the person has. 0 means 10.")
    dry_run: bool = _dry_run()
    tempo: float = argument(0.0, "For run: 0.5 is half as fast, 2 twice. 0 means 1.", least=0)

    def __post_init__(self) -> None:
        limits.check_choice("action", self.action, MotionAction)
        unsaved = self.action == "run" and bool(self.frames)
        limits.check_entry(self.name, self.description, self.action, "run", nameless=unsaved)
        limits.check_between("tempo", self.tempo, MIN_TEMPO if self.tempo else 0, MAX_TEMPO)
        limits.check_between("speed", self.speed_dps, 0, math.inf)
        limits.check_between("seconds", self.seconds, 0, MAX_SECONDS)
        limits.only_with(
            "action",
            self.action,
            frames=(self.frames, "save or run"),
            tempo=(self.tempo, "run"),
            speed=(self.speed_dps, "run"),
            seconds=(self.seconds, "record"),
        )
        if self.stay and self.go_home:
            raise mistake("stay", "it contradicts go_home")
        if self.action == "record" and self.dry_run:
            raise mistake("dry_run", "a recording cannot be rehearsed")
        if self.action == "save" and not self.frames:
            raise mistake("frames", "save needs at least one")
        self._check_frames()

    @property
    def acts(self) -> bool:
        return not (self.action in _LOOKS or self.dry_run)

    def _check_frames(self) -> None:
        limits.check_count("frames", self.frames, limits.MAX_FRAMES)
        for index, frame in enumerate(self.frames):
            if not (frame.rel or frame.pose):
                raise mistake(f"frames.{index}.rel", "name at least one joint, or a pose")
            limits.check_angles(f"frames.{index}.rel", frame.rel, MAX_OFFSET)
            limits.check_between(f"frames.{index}.speed", frame.speed_dps, 0, math.inf)
            limits.check_between(f"frames.{index}.hold_s", frame.hold_s, 0, limits.MAX_FRAME_HOLD)
        if (held := sum(frame.hold_s for frame in self.frames)) >= MAX_SECONDS:
            raise mistake("frames", f"they hold for {held:g} s; the limit is {MAX_SECONDS:g} s")
