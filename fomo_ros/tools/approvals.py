"""A call that may move a robot runs only once a person has allowed it."""

import secrets
import threading
from dataclasses import dataclass
from time import monotonic

from fomo_ros.tools.definition import AnyTool, Given
from fomo_ros.tools.policy import GATE
from fomo_ros.vocabulary.approvals import Decision, Question, Questions
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.errors import Code, Refusal

LIFETIME = 300.0  # seconds, of a question and then of its answer
MAX_WAITING = 8


class Unanswered(Refusal):
    """A call that waits for the person."""

    def __init__(self, question: Question) -> None:
        super().__init__(
            Code.GATE_CLOSED,
            "Rule 1: only the person can open the gate, so nothing moved. Ask them to allow this "
            "call, with `fomo allow` in a terminal or in the cockpit. Then repeat it unchanged.",
        )
        self.question = question


@dataclass
class _Asked:
    question: Question
    since: float
    allowed: bool | None = None


class Approvals:
    """An answer is for one call, once. For any number of threads."""

    def __init__(self) -> None:
        self._asked: dict[str, _Asked] = {}  # by call
        self._open_until = 0.0
        self._lock = threading.Lock()

    def check(self, tool: AnyTool, given: Given) -> None:
        """Refuse a call unless the person has allowed it."""
        arguments = tool.parse(given).model_dump(exclude={GATE}, exclude_defaults=True)
        call = f"{tool.name}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"
        with self._lock:
            if monotonic() < self._open_until:
                self._asked.pop(call, None)
                return
            self._forget_old()
            fresh = _Asked(Question(secrets.token_hex(8), call), monotonic())
            asked = self._asked.setdefault(call, fresh)
            if asked.allowed is None:
                raise Unanswered(asked.question)
            del self._asked[call]
        if not asked.allowed:
            raise Refusal(Code.GATE_CLOSED, "Rule 1: the person has declined this. Nothing moved.")

    def handle(self, request: Request[Result]) -> Questions:
        """List the questions, or settle some."""
        with self._lock:
            self._forget_old()
            waiting = [asked for asked in self._asked.values() if asked.allowed is None]
            if isinstance(request, Decision):
                waiting = [asked for asked in waiting if asked.question.id in request.questions]
                for asked in waiting:
                    asked.allowed, asked.since = request.allow, monotonic()
                if request.minutes or not request.allow:
                    self._open_until = monotonic() + 60 * request.minutes * request.allow
                if not request.allow:  # a no also takes back each yes that is still unused
                    self._asked = {c: each for c, each in self._asked.items() if not each.allowed}
        return Questions(waiting=[asked.question for asked in waiting])

    def _forget_old(self) -> None:
        newest = list(self._asked.items())[-MAX_WAITING:]
        self._asked = {call: each for call, each in newest if monotonic() - each.since < LIFETIME}
