"""A call that may move a robot runs only if a person has allowed it since the last stop."""

import math
import secrets
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic

from fomo_ros.client import Client
from fomo_ros.client.connection import Connection, has_ros, shared_connection
from fomo_ros.client.target import Kind
from fomo_ros.settings import switch
from fomo_ros.store.log import Log
from fomo_ros.tools.definition import AnyTool, Given
from fomo_ros.tools.policy import GATE
from fomo_ros.tools.questions import question_about
from fomo_ros.vocabulary.approvals import Decision, Question, Questions
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status
from fomo_ros.waiting import wait_until

LIFETIME = 300.0  # seconds, of a question and then of its answer
MAX_WAITING = 8

_ANY_CALL = ""
_DISCOVERY = 10.0  # seconds, at most, until a G1's gate that runs is heard

StopCounts = Mapping[Kind, int | None]  # None: that robot does not answer


class Unanswered(Refusal):
    """A call that waits for the person."""

    def __init__(self, question: Question) -> None:
        super().__init__(
            Code.GATE_CLOSED,
            "Rule 1: only the person can open the gate, so nothing moved. Ask them to allow this "
            "call, with `fomo allow` in a terminal or in the cockpit. Then repeat it unchanged, "
            "but without any stop: a stop takes back what they have allowed.",
        )
        self.question = question


@dataclass
class _Asked:
    question: Question
    log: Log | None  # its robot's, if that runs on this machine
    until: float
    allowed: bool | None = None
    stops: StopCounts | None = None  # as they stood at the yes

    @property
    def shown(self) -> Question:
        left = self.until - monotonic()
        return replace(self.question, seconds_left=left if math.isfinite(left) else None)

    def note(self, event: str) -> None:
        if self.log:
            self.log.write("approval", {"ok": True, "text": f"{event}: {self.question.call}"})


class Approvals:
    """For any number of threads.

    With `each_call`, a yes is for one call, once. Without, the person is asked only about a real
    robot whose gate they have not opened, and a yes is for the rest of the run.
    """

    def __init__(self, robots: Collection[Kind], each_call: bool) -> None:
        self._robots, self._each_call = robots, each_call
        self._asked: dict[str, _Asked] = {}  # by call
        self._lock = threading.Lock()

    def check(self, tool: AnyTool, given: Given) -> bool:
        """Whether the person has opened the gate for a call. Raises if they must, and have not."""
        if not self._each_call and _needs_no_word(tool.robot):
            return False
        call = tool.name + tool.parse(given).model_dump_json(exclude={GATE})
        with self._lock:
            may_run = any(each.allowed for each in self._asked.values())
        if may_run:
            shared_connection().reach(tool.robot)  # or else that is the reason to give
        self._forget_what_has_lapsed(needed=tool.robot)
        with self._lock:
            asked = self._asked.get(call)
            if asked and asked.allowed is not None:
                del self._asked[call]
                if asked.allowed:
                    return True
                raise Refusal(
                    Code.GATE_CLOSED, "Rule 1: the person has declined this. Nothing moved."
                )
            if _ANY_CALL in self._asked:
                self._asked.pop(call, None)
                return True
        raise Unanswered((asked or self._ask(call, tool, given)).question)

    def forget_single_calls(self) -> None:
        """For when a pose or a motion changes, so that a name may not mean what was shown."""
        with self._lock:
            for call in [call for call, each in self._asked.items() if not each.question.standing]:
                if (asked := self._asked.pop(call)).allowed:
                    asked.note("The model changed what is stored, which ended the Allow for")

    def handle(self, request: Request[Result]) -> Questions:
        """List the questions, or settle some."""
        self._forget_what_has_lapsed()
        if isinstance(request, Decision):
            return self._decide(request)
        with self._lock:
            return _listed(self._asked.values())

    def _ask(self, call: str, tool: AnyTool, given: Given) -> _Asked:
        _start(tool.robot)
        question = question_about(tool, given, shared_connection())
        question = replace(question, standing=not self._each_call)
        asked = _Asked(question, _log_of([tool.robot]), monotonic() + LIFETIME)
        asked.note("A model asks for")
        with self._lock:
            unallowed = [each for each, other in self._asked.items() if not other.allowed]
            for oldest in unallowed[: 1 - MAX_WAITING]:
                del self._asked[oldest]
            return self._asked.setdefault(call, asked)

    def _decide(self, decision: Decision) -> Questions:
        seconds = 60 * decision.minutes * decision.allow
        for robot in self._robots if seconds else ():
            _start(robot)
        stops = self._stop_counts() if decision.allow else None
        with self._lock:
            chosen = {
                call: asked
                for call, asked in self._asked.items()
                if asked.question.id in decision.questions
            }
            before = _listed(chosen.values())
            for call, asked in chosen.items():
                if decision.allow and asked.allowed is None:
                    self._allow(call, asked, stops)
                elif not decision.allow and asked.allowed:
                    self._asked.pop(call).note("The person withdrew the Allow for")
                elif not decision.allow:
                    asked.allowed = False
                    asked.note("The person declined")
            if seconds:
                self._allow_all(seconds, _log_of(self._robots), stops)
        return before

    def _allow(self, call: str, asked: _Asked, stops: StopCounts | None) -> None:
        if asked.question.standing:
            self._asked.pop(call, None)
            self._allow_all(math.inf, asked.log, stops)
        else:
            asked.allowed, asked.stops, asked.until = True, stops, monotonic() + LIFETIME
            asked.note("The person allowed, once")

    def _allow_all(self, seconds: float, log: Log | None, stops: StopCounts | None) -> None:
        question = Question(secrets.token_hex(8), "every call", standing=True)
        allowed = _Asked(question, log, monotonic() + seconds, True, stops)
        self._asked = {c: each for c, each in self._asked.items() if each.allowed is not None}
        self._asked[_ANY_CALL] = allowed
        allowed.note("The person allowed")

    def _forget_what_has_lapsed(self, needed: Kind | None = None) -> None:
        """A `needed` robot that does not answer counts as stopped."""
        with self._lock:
            allows = {each.question.id: each.stops for each in self._asked.values() if each.stops}
        now = self._stop_counts() if allows else {}
        unknown = needed is not None and now.get(needed) is None
        for question, then in allows.items():
            if unknown or any(count not in (None, then[robot]) for robot, count in now.items()):
                self._take_back(question)
        with self._lock:
            self._asked = {c: each for c, each in self._asked.items() if monotonic() < each.until}

    def _take_back(self, question: str) -> None:
        with self._lock:
            for call in [c for c, each in self._asked.items() if each.question.id == question]:
                self._asked.pop(call).note("A stop or a restart took back the Allow for")

    def _stop_counts(self) -> StopCounts:
        return {robot: shared_connection().epoch(robot) for robot in self._robots}


def refuse_ungated(tool: AnyTool, _: Given) -> bool:
    """A `Policy.approve` for when nobody can be asked. A G1 has no `i_know` to be refused by."""
    if GATE in tool.arguments.model_fields or _needs_no_word(tool.robot):
        return False
    raise Refusal(
        Code.GATE_CLOSED,
        "Rule 1: only the person can let this robot move, so nothing moved. Ask them to start "
        "again with --i-know.",
    )


def _listed(asked: Collection[_Asked]) -> Questions:
    return Questions(
        waiting=[each.shown for each in asked if each.allowed is None],
        allowed=[each.shown for each in asked if each.allowed],
    )


def _start(robot: Kind) -> None:
    """Only a host that runs can count the stops to come."""
    with suppress(Refusal):
        shared_connection().reach(robot)


def _needs_no_word(robot: Kind) -> bool:
    """Whether it is simulated, or its owner has opened its gate. A G1's is open unless locked."""
    connection = shared_connection()
    if connection.target.sim or switch("FOMO_I_KNOW"):
        return True
    connection.reach(robot)
    status = _status(connection, robot)
    return status is not None and (status.simulated or (robot == "arm" and status.gate_open))


def _status(connection: Connection, robot: Kind) -> Status | None:
    with suppress(Refusal):
        if robot == "arm":
            return Client(connection).state().guard
        if has_ros() and connection.host(robot):
            graph = connection.graph(robot)
            wait_until(graph.status, _DISCOVERY)
            heartbeat: Status | None = graph.status()
            return heartbeat
    return None


def _log_of(robots: Collection[Kind]) -> Log | None:
    connection = shared_connection()
    statuses = (_status(connection, robot) for robot in robots if connection.runs_here(robot))
    return next((Log(Path(status.home)) for status in statuses if status), None)
