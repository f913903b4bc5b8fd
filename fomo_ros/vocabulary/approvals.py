"""A model's calls that wait for a person's word, under `fomo mcp --ask`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.base import Request, Result, Role

MAX_MINUTES = 240.0


@dataclass(frozen=True)
class Question:
    """One call that a model would like to make."""

    id: str
    call: str  # as Python would write it


@dataclass(frozen=True)
class Questions(Result):
    waiting: Sequence[Question] = ()  # oldest first


@dataclass(frozen=True)
class QuestionsRequest(Request[Questions]):
    role: ClassVar[Role] = "asker"


@dataclass(frozen=True)
class Decision(Request[Questions]):
    """The person's answer. Its result is the questions that it settled."""

    role: ClassVar[Role] = "asker"

    allow: bool
    questions: Sequence[str] = ()  # their ids
    minutes: float = 0.0  # also allow every call for this long

    def __post_init__(self) -> None:
        limits.check_between("minutes", self.minutes, 0, MAX_MINUTES)
