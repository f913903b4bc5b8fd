"""The guard as both hosts serve it: a request of the vocabulary in, its result out."""

import random
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple, cast

from fomo_ros.control.guard import player
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.run import Run
from fomo_ros.control.guard.stream import Stream
from fomo_ros.model.calibration import Units
from fomo_ros.model.inverse import tip_of
from fomo_ros.planning.simplify import Lesson
from fomo_ros.vocabulary.base import Outcome, Request, Result
from fomo_ros.vocabulary.commands import (
    PlayRequest,
    PlayResult,
    RecordRequest,
    RecordResult,
    TorqueRequest,
    TorqueResult,
)
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import each_once
from fomo_ros.vocabulary.origin import NOW, Origin
from fomo_ros.vocabulary.state import RobotState, Status
from fomo_ros.vocabulary.stream import CloseStream, OpenStream, StreamTarget
from fomo_ros.vocabulary.verbs import CalibrateRequest, CalibrateResult
from fomo_ros.waiting import completed

_STREAM_PATIENCE = 2.4  # seconds: with the braking, a dead sender's stream is over within three
_REMEMBERED = 16  # endings of streams, whose senders may yet ask why


class Submission(NamedTuple):
    """A request under way. `result` always comes, and never as an exception."""

    result: "Future[Result]"
    cancel: Callable[[Refusal], None] = lambda _: None


class GuardService:
    """For the guard's thread."""

    def __init__(self, guard: Guard, simulated: bool) -> None:
        self.guard = guard
        self._simulated = simulated
        self._instance = random.SystemRandom().getrandbits(63)
        self._streams: dict[int, Stream] = {}
        self._endings: dict[int, Outcome] = {}

    def submit(
        self,
        request: Request[Result],
        origin: Origin = NOW,
        progress: player.Progress = lambda *_: None,
    ) -> Submission:
        """Begin a request."""
        guard = self.guard
        match request:
            case PlayRequest():
                run = guard.play(request, progress, origin)
                return self._answered(run, lambda outcome: PlayResult(outcome, run.report))
            case TorqueRequest():
                ids, run = (
                    guard.arm.profile.ids,
                    guard.set_torque(request.on, request.i_know, origin),
                )
                return self._answered(run, lambda outcome: TorqueResult(outcome, ids * outcome.ok))
            case CalibrateRequest():
                eeprom: list[int] = []
                run = guard.calibrate(request, eeprom, request.i_know, origin)
                return self._answered(run, lambda outcome: CalibrateResult(outcome, eeprom=eeprom))
            case RecordRequest():
                run = guard.record(request.seconds, request.i_know, origin)
                return self._answered(run, lambda outcome: _recorded(run, outcome))
            case OpenStream():
                return self._open(request, origin)
            case StreamTarget() | CloseStream():
                return self._go_on(request)
        raise Refusal(Code.BAD_ARGUMENT, f"The guard takes no {type(request).__name__}.")

    def status(self) -> Status:
        """The heartbeat."""
        arm, run = self.guard.arm, self.guard.current
        idle = Status(
            instance=self._instance,
            robot=arm.profile.name,
            simulated=self._simulated,
            ready=arm.heard,
            gate_open=self.guard.gate_open,
            calibrated=arm.files.calibration is not None,
            home=str(arm.folder),
            epoch=arm.state.epoch if arm.heard else 0,
        )
        if run is None:
            return idle
        words = replace(idle, busy=run.label, hint=run.hint, detail=run.detail)
        limits = stream.limits if (stream := self.guard.streaming) else ()
        return replace(words, done_s=float(run.done_s), total_s=float(run.total_s), limits=limits)

    def _open(self, request: OpenStream, origin: Origin) -> Submission:
        number = request.stream
        if number in self._endings:
            return self._told(self._gone(number))
        if not (stream := self._streams.get(number)):
            stream = self._streams[number] = self.guard.stream(
                request.label, _STREAM_PATIENCE, request.i_know, origin=origin
            )
            stream.run.future.add_done_callback(lambda ended: self._retire(number, ended))
        answer: Future[Result] = Future()

        def finish(_: object) -> None:
            if not answer.done():
                answer.set_result(self._robot_state(self._gone(number)))

        stream.opened.add_done_callback(finish)
        stream.run.future.add_done_callback(finish)
        return Submission(answer, stream.run.cancel)

    def _retire(self, number: int, ended: "Future[object]") -> None:
        """Only its ending is kept: the stream holds its scene and its paths."""
        del self._streams[number]
        self._endings[number] = _outcome(ended)
        if len(self._endings) > _REMEMBERED:
            del self._endings[next(iter(self._endings))]

    def _go_on(self, request: StreamTarget | CloseStream) -> Submission:
        number, profile = request.stream, self.guard.arm.profile
        if isinstance(request, CloseStream) and number in self._endings:
            return self._told(self._endings[number])
        if not (stream := self._streams.get(number)):
            return self._told(self._gone(number))
        if isinstance(request, CloseStream):
            stream.close()
            return self._answered(stream.run, self._robot_state)
        try:
            given = request.position.items()
            named = each_once("position", ((profile.names[profile.index(j)], a) for j, a in given))
            stream.aim({profile.index(name): degrees for name, degrees in named.items()})
        except Refusal as refusal:
            return self._told(Outcome.of(refusal))
        return self._told(Outcome())

    def _gone(self, number: int) -> Outcome:
        """Why a stream takes no more targets; a success while it does."""
        if number in self._streams:
            return Outcome()
        if (ending := self._endings.get(number)) is None:
            text = "The guard knows no such stream. It may have restarted; open a new one."
            return Outcome.of(Refusal(Code.INTERRUPTED, text))
        return Outcome.of(Refusal(Code.CANCELLED, "The stream is closed.")) if ending.ok else ending

    def _told(self, outcome: Outcome) -> Submission:
        return Submission(completed(self._robot_state(outcome)))

    def _robot_state(self, outcome: Outcome) -> RobotState:
        arm, outcome = self.guard.arm, replace(outcome, simulated=self._simulated)
        if not arm.heard:
            return RobotState(outcome, robot=arm.profile.name, guard=self.status())
        tip = tip_of(arm.chain, Units.of(arm.profile, arm.files.calibration), arm.state.measured)
        return RobotState(
            outcome, robot=arm.profile.name, driver=arm.state, guard=self.status(), tip=tip
        )

    def _answered(self, run: Run, result_of: Callable[[Outcome], Result]) -> Submission:
        answer: Future[Result] = Future()

        def finish(ended: "Future[object]") -> None:
            answer.set_result(result_of(replace(_outcome(ended), simulated=self._simulated)))

        run.future.add_done_callback(finish)
        return Submission(answer, run.cancel)


def _outcome(ended: "Future[object]") -> Outcome:
    try:
        ending = ended.result()
    except Refusal as refusal:
        return Outcome.of(refusal)
    return Outcome(text=ending if isinstance(ending, str) else "")


def _recorded(run: Run, outcome: Outcome) -> RecordResult:
    if not outcome.ok:
        return RecordResult(outcome)
    lesson, folded = cast(tuple[Lesson, bool], run.future.result())
    slowed = f"Frames slowed to the speed limits: {lesson.slowed}." if lesson.slowed else ""
    return RecordResult(outcome.worded(slowed), lesson.frames, lesson.error, folded)
