"""What a front end may look at. None of these changes anything, or is logged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import ClassVar, Literal

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.base import Request, Result, Role
from fomo_ros.vocabulary.state import RobotState

PhotoSource = Literal["auto", "lan", "usb", "dash", "local", "wrist"]

MAX_LISTED = 1000


@dataclass(frozen=True)
class StateRequest(Request[RobotState]):
    """The latest that is known of the whole robot."""


@dataclass(frozen=True)
class DriverStateRequest(Request[RobotState]):
    """The driver's part alone, for when the bridge has gone."""

    role: ClassVar[Role] = "driver"


@dataclass(frozen=True)
class JointDescription:
    """One joint. Until the arm is calibrated, home and the window are NaN."""

    name: str
    id: int
    sign: int  # URDF radians = radians(servo degrees - zero_deg) × sign
    speed_dps: float
    plus: str = ""  # which way more degrees go
    grips: bool = False
    zero_deg: float = nan
    home_deg: float = nan
    low_deg: float = nan
    high_deg: float = nan


@dataclass(frozen=True)
class KeepOutBox:
    """A zone along the axes of base_link, in metres."""

    name: str
    low: Sequence[float]
    high: Sequence[float]


@dataclass(frozen=True)
class Description(Result):
    """A robot as its profile and its state folder have it now."""

    robot: str = ""
    urdf_folder: str = ""  # where its meshes are, on the arm's host
    joints: Sequence[JointDescription] = ()
    head: Sequence[int] = ()  # where pan and tilt stand among the joints
    poses: Sequence[str] = ()  # the built-in ones
    motions: Sequence[str] = ()
    tip_link: str = ""
    urdf: str = field(default="", repr=False)
    calibrated: bool = False
    table: float | None = None  # its height
    boxes: Sequence[KeepOutBox] = ()
    problems: Sequence[str] = ()  # damaged files
    # For log, photos, poses, motions, webcam and description: a word that changes whenever they do.
    revisions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class DescriptionRequest(Request[Description]):
    with_urdf: bool = False


@dataclass(frozen=True)
class Solution(Result):
    position_deg: Sequence[float] = ()  # of every joint, in the profile's order
    tip: Sequence[float] = ()  # where they put it: metres in base_link


@dataclass(frozen=True)
class SolveRequest(Request[Solution]):
    """A pose near `start_deg`, with its roll, whose tip is at `point` or near it.

    The pitch turns up by `pitch_by` degrees, or else stays as far as the joints let it.
    Without a point it is `start_deg` itself. Only the joints' windows are checked.
    """

    start_deg: Sequence[float]
    point: Sequence[float] = ()
    pitch_by: float = 0.0

    def __post_init__(self) -> None:
        limits.check_between("pitch_by", self.pitch_by, -180, 180)
        limits.check_count("start_deg", self.start_deg, limits.MAX_TARGETS)
        for degrees in self.start_deg:
            limits.check_between("start_deg", degrees, -limits.MAX_OFFSET, 2 * limits.MAX_OFFSET)
        limits.check_coordinates("point", self.point, "x, y, z")


@dataclass(frozen=True)
class LogEntry:
    """One command, refusal or stop. fomo-the-arm's have no text."""

    t: float  # seconds since 1970
    route: str
    ok: bool
    code: str
    text: str
    refused_deg: Sequence[float] = ()  # the pose in which a rule would have been broken
    refused_links: Sequence[str] = ()
    caller: str = ""  # the front end that asked


@dataclass(frozen=True)
class LogResult(Result):
    entries: Sequence[LogEntry] = ()  # oldest first


@dataclass(frozen=True)
class LogRequest(Request[LogResult]):
    limit: int = 60

    def __post_init__(self) -> None:
        limits.check_between("limit", self.limit, 1, MAX_LISTED)


@dataclass(frozen=True)
class AlbumResult(Result):
    sizes: Mapping[str, int] = field(default_factory=dict)  # bytes by file name, newest first


@dataclass(frozen=True)
class AlbumRequest(Request[AlbumResult]):
    """The newest saved photos."""

    limit: int = 50

    def __post_init__(self) -> None:
        limits.check_between("limit", self.limit, 1, MAX_LISTED)


@dataclass(frozen=True)
class Picture(Result):
    """A JPEG, and where it came from."""

    jpeg: bytes = field(default=b"", repr=False)
    source: str = ""
    on_head: bool = False
    width: int = 0
    height: int = 0
    matrix: Sequence[float] = (0.0,) * 9  # as CameraInfo's k; zeros for an unknown lens


@dataclass(frozen=True)
class SavedPhotoRequest(Request[Picture]):
    name: str


@dataclass(frozen=True)
class CaptureRequest(Request[Picture]):
    """A frame that is exposed after this arrives. It is not saved."""

    source: str = "auto"
    quality: int = 0

    def __post_init__(self) -> None:
        limits.check_choice("source", self.source, PhotoSource)
        limits.check_between("quality", self.quality, 0, 100)


@dataclass(frozen=True)
class FrameRequest(Request[Picture]):
    """The stream's next frame. Asking turns a webcam on, for a while."""

    patience: float = 1.0  # seconds

    def __post_init__(self) -> None:
        limits.check_between("patience", self.patience, 0, 10)
