"""What the recorder keeps, and how to ask for it. A value that is missing is NaN."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan
from typing import ClassVar

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.base import Request, Result, Role
from fomo_ros.vocabulary.state import Limit

MAX_INCIDENTS = 1000
MAX_SAMPLES = 5000

Curves = Sequence[Sequence[float]]  # for each joint, a value at each instant


@dataclass(frozen=True)
class Activity:
    """What the guard is after, as it tells the recorder whenever that changes."""

    run: int = 0  # tells one command from the next
    caller: str = ""
    label: str = ""
    streamed: bool = False
    target: tuple[float, ...] = ()  # servo degrees, if there is a new one
    limits: tuple[Limit, ...] = ()
    ended: bool = False
    abandoned: bool = False  # by a stream's sender
    code: str = ""  # why, unless it succeeded
    text: str = ""


@dataclass(frozen=True)
class Event:
    """Something that happened at one instant."""

    t: float  # seconds from the incident
    kind: str  # such as command, stream, limit, freed, stop, fault, end or refused
    code: str = ""
    caller: str = ""
    joints: tuple[str, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Incident:
    """What happened, in short."""

    name: str = ""
    t: float = nan  # seconds since 1970
    code: str = ""  # of the likeliest cause, as a refusal or a limit would have it
    cause: str = ""  # a value of recorder.findings.Cause
    joint: str = ""
    caller: str = ""  # whose command it was; for a stop, who sent that
    sure: bool = True  # False: the evidence fits more than one cause
    text: str = ""
    simulated: bool = False


@dataclass(frozen=True)
class Series:
    """Readings over time. Angles are servo degrees."""

    joints: Sequence[str] = ()
    t: Sequence[float] = ()  # seconds from the incident, or from now
    targets: Curves = ()  # what the caller asked for
    goals: Curves = ()  # what the servos were sent
    positions: Curves = ()
    loads: Curves = ()  # shares of full duty: the greatest until the next sample
    volts: Curves = ()  # the lowest until then
    temperatures: Curves = ()
    lost: Curves = ()  # replies until then


@dataclass(frozen=True)
class IncidentList(Result):
    incidents: Sequence[Incident] = ()  # newest first


@dataclass(frozen=True)
class IncidentsRequest(Request[IncidentList]):
    """The newest incidents."""

    limit: int = 50

    def __post_init__(self) -> None:
        limits.check_between("limit", self.limit, 1, MAX_INCIDENTS)


@dataclass(frozen=True)
class IncidentResult(Result):
    incident: Incident = Incident()
    series: Series = Series()
    events: Sequence[Event] = ()
    photo: str = ""  # the saved photo that is nearest in time, if one is near
    photo_t: float = nan  # seconds from the incident
    file: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class IncidentRequest(Request[IncidentResult]):
    """One incident by its name, or the last."""

    name: str = ""
    samples: int = 600  # at most
    with_file: bool = False

    def __post_init__(self) -> None:
        limits.check_between("samples", self.samples, 0, MAX_SAMPLES)


@dataclass(frozen=True)
class SaveIncidentRequest(Request[IncidentResult]):
    """Keep the last 30 s as an incident. The answer has no series."""

    role: ClassVar[Role] = "driver"


@dataclass(frozen=True)
class ServoHealth:
    """One servo's life in this state folder."""

    name: str
    hours: float = 0.0  # under torque
    hottest_c: float = 0.0
    hottest_t: float = 0.0  # seconds since 1970
    strain_s: float = 0.0  # at over half its duty
    packets: int = 0  # replies that were due
    lost_packets: int = 0
    trips: int = 0  # of its own protection against overload, current or heat


@dataclass(frozen=True)
class HealthResult(Result):
    servos: Sequence[ServoHealth] = ()
    recent: Series = Series()
    problem: str = ""  # why these are of this run alone, or are not being kept


@dataclass(frozen=True)
class HealthRequest(Request[HealthResult]):
    """Each servo's totals, and its last 30 s."""

    role: ClassVar[Role] = "driver"

    samples: int = 0  # at most

    def __post_init__(self) -> None:
        limits.check_between("samples", self.samples, 0, MAX_SAMPLES)
