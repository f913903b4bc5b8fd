"""The guard as both hosts serve it: a request of the vocabulary in, its result out."""

import random
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple, cast

from fomo_ros.arm.teaching import Lesson
from fomo_ros.control.guard import playing
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.run import Run
from fomo_ros.errors import Code, Refusal
from fomo_ros.vocabulary.base import Outcome, Request, Result
from fomo_ros.vocabulary.commands import (
    PlayRequest,
    PlayResult,
    RecordRequest,
    RecordResult,
    TorqueRequest,
    TorqueResult,
)
from fomo_ros.vocabulary.state import Status
from fomo_ros.vocabulary.verbs import CalibrateRequest, CalibrateResult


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

    def submit(
        self, request: Request[Result], progress: playing.Progress = lambda *_: None
    ) -> Submission:
        """Begin a request."""
        guard = self.guard
        match request:
            case PlayRequest():
                run = guard.play(request, progress)
                return self._answered(run, lambda outcome: PlayResult(outcome, run.report))
            case TorqueRequest():
                ids, run = guard.arm.profile.ids, guard.set_torque(request.on, request.i_know)
                return self._answered(run, lambda outcome: TorqueResult(outcome, ids * outcome.ok))
            case CalibrateRequest():
                eeprom: list[int] = []
                run = guard.calibrate(request, eeprom, request.i_know)
                return self._answered(run, lambda outcome: CalibrateResult(outcome, eeprom=eeprom))
            case RecordRequest():
                run = guard.record(request.seconds, request.i_know)
                return self._answered(run, lambda outcome: _recorded(run, outcome))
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
        return replace(words, done_s=float(run.done_s), total_s=float(run.total_s))

    def _answered(self, run: Run, result_of: Callable[[Outcome], Result]) -> Submission:
        answer: Future[Result] = Future()

        def finish(ended: "Future[object]") -> None:
            try:
                ending = ended.result()
                outcome = Outcome(text=ending if isinstance(ending, str) else "")
            except Refusal as refusal:
                outcome = Outcome.of(refusal)
            answer.set_result(result_of(replace(outcome, simulated=self._simulated)))

        run.future.add_done_callback(finish)
        return Submission(answer, run.cancel)


def _recorded(run: Run, outcome: Outcome) -> RecordResult:
    if not outcome.ok:
        return RecordResult(outcome)
    lesson, folded = cast(tuple[Lesson, bool], run.future.result())
    slowed = f"Frames slowed to the speed limits: {lesson.slowed}." if lesson.slowed else ""
    return RecordResult(outcome.worded(slowed), lesson.frames, lesson.error, folded)
