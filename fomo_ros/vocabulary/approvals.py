"""A model's calls that wait for a person's word, under `fomo mcp`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.base import Request, Result, Role

MAX_MINUTES = 240.0


@dataclass(frozen=True)
class Question:
    """What a model would like to do, or has been allowed to."""

    id: str
    call: str  # in plain words, with its defaults
    forecast: str = ""  # what its dry run found
    standing: bool = False  # a yes is for every later call too
    seconds_left: float | None = None  # None: for as long as the server runs
    preview_deg: Sequence[Sequence[float]] = ()  # an arm's path: rows of servo degrees
    duration_s: float = 0.0
    travel: Sequence[float] = ()  # a G1's: metres forward and to the left, and radians


@dataclass(frozen=True)
class Questions(Result):
    """Oldest first."""

    waiting: Sequence[Question] = ()
    allowed: Sequence[Question] = ()  # and not used up


@dataclass(frozen=True)
class QuestionsRequest(Request[Questions]):
    role: ClassVar[Role] = "asker"


@dataclass(frozen=True)
class Decision(Request[Questions]):
    """The person's answer; a no also withdraws a yes. Its result is the questions as they were."""

    role: ClassVar[Role] = "asker"

    allow: bool
    questions: Sequence[str] = ()  # their ids
    minutes: float = 0.0  # also allow every call for this long

    def __post_init__(self) -> None:
        limits.check_between("minutes", self.minutes, 0, MAX_MINUTES)
