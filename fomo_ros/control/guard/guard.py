"""Where every request reaches the guard: the gate (rule 1), one at a time (rule 11), the log."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from fomo_ros.arm.calibration import Units
from fomo_ros.arm.rules import PathRefusal, hot_servos, near_home, overheated
from fomo_ros.control.guard import by_hand, following, playing
from fomo_ros.control.guard.remote import STALE_AFTER, RemoteArm
from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Job, Task
from fomo_ros.errors import Code, Refusal
from fomo_ros.store.gate import bench_is_ok, check_bench
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.commands import Keyframe
from fomo_ros.vocabulary.verbs import CalibrateRequest

T = TypeVar("T")

COOLING_SPEED = 10.0  # °/s
_WAKING = 0.5  # seconds after a freeze in which what was queued meanwhile arrives


class Guard:
    """For one thread. Each request returns its Run, whose future gives a result or a Refusal."""

    def __init__(self, arm: RemoteArm, i_know: bool = False) -> None:
        self.arm = arm
        self.current: Run | None = None
        self._i_know = i_know
        self._log = Log(arm.folder)
        self._jobs: list[tuple[Run, Job[Any]]] = []
        self._ticked_at = math.inf
        self._awake_at = -math.inf
        self._tried_cooling = False

    @property
    def gate_open(self) -> bool:
        """Whether a request needs no i_know of its own."""
        return self._i_know or bench_is_ok(self.arm.folder)

    def tick(self) -> None:
        """Let every run go on. Call it after each state of the driver, and often anyway."""
        self._notice_freeze()
        self._jobs = [(run, job) for run, job in self._jobs if job.step()]
        self._cool_if_hot()

    def cancel_all(self, reason: Refusal) -> None:
        """Have every run end."""
        for run, _ in self._jobs:
            run.cancel(reason)

    def play(
        self,
        keyframes: Sequence[Keyframe],
        label: str = "play",
        i_know: bool = False,
        progress: playing.Progress = lambda *_: None,
    ) -> Run:
        """Play keyframes."""
        run = Run(self.arm, label)
        task = playing.play(run, keyframes, progress)
        return self._start(run, self._in_turn(run, task, i_know))

    def rehearse(self, keyframes: Sequence[Keyframe], label: str) -> Run:
        """Validate keyframes. That needs neither the gate nor a turn."""
        run = Run(self.arm, f"{label} (dry run)")
        return self._start(run, playing.rehearse(run, keyframes))

    def follow(
        self, goal: following.TrajectoryGoal, feedback: following.Feedback = lambda *_: None
    ) -> Run:
        """Follow a foreign trajectory, in place of an earlier one if it is valid."""
        run = Run(self.arm, "trajectory", foreign=True)
        running = self.current if self.current and self.current.foreign else None

        def take_over(rest_step: int) -> None:
            if self.current and self.current is not run:
                if not self.current.foreign:
                    raise self._busy()
                reason = Refusal(Code.PREEMPTED, "Preempted by a newer trajectory.")
                self.current.cancel(reason, rest_step if self.current is running else 0)
            self.current = run

        task = following.follow(run, goal, running, take_over, feedback)
        return self._start(run, self._in_turn(run, task, False, queued=running is not None))

    def set_torque(self, on: bool, i_know: bool = False) -> Run:
        """Hold the arm where it is, or let a folded one go limp."""
        run = Run(self.arm, f"torque {'on' if on else 'off'}")

        def task() -> Task[str]:
            yield from run.at_rest()
            state = run.state()
            if on and state.folded and (hot := hot_servos(state)):
                raise Refusal(Code.OVERHEATED, overheated(hot))
            return (yield from self.arm.answer(self.arm.host.set_torque(on)))

        return self._start(run, self._in_turn(run, task(), i_know or not on))

    def calibrate(self, request: CalibrateRequest, eeprom: list[int], i_know: bool) -> Run:
        """Change the calibration."""
        run = Run(self.arm, f"calibrate {request.mode}")
        if request.mode == "reset":
            return self._start(run, self._in_turn(run, by_hand.reset(run), i_know=True))
        task = by_hand.calibrate(run, request, eeprom)
        return self._start(run, self._in_turn(run, task, i_know))

    def record(self, seconds: float, i_know: bool) -> Run:
        """Be shown a motion."""
        run = Run(self.arm, "record")
        return self._start(run, self._in_turn(run, by_hand.record(run, seconds), i_know))

    def _in_turn(self, run: Run, task: Task[T], i_know: bool, queued: bool = False) -> Task[T]:
        if not (i_know or self._i_know):
            check_bench(self.arm.folder)
        if self._waking:
            raise Refusal(Code.INTERRUPTED, "The guard was held up, and this request may be old.")
        if not queued:
            if self.current:
                raise self._busy()
            self.current = run
        try:
            return (yield from task)
        finally:
            if self.current is run:
                self.current = None

    def _start(self, run: Run, task: Task[Any]) -> Run:
        self._notice_freeze()
        job = Job(self._logged(run, task))
        run.future = job.future
        if job.step():
            self._jobs.append((run, job))
        return run

    def _logged(self, run: Run, task: Task[T]) -> Task[T]:
        try:
            result = yield from task
        except Refusal as refusal:
            self._write_log(run, ok=False, code=refusal.code.value, text=refusal.text)
            if isinstance(refusal, PathRefusal):
                run.report = replace(run.report, refused_deg=refusal.pose.tolist())
                units = Units.of(self.arm.profile, self.arm.calibration_file.load_if_valid())
                self.arm.host.show_refusal(units.radians(refusal.pose), refusal.text)
            raise
        except Exception as error:
            # No more legs are sent, so the driver brakes; the caller must still get an answer.
            logging.getLogger(__name__).exception("%s failed", run.label)
            raise Refusal(
                Code.INTERNAL, f"The guard failed during {run.label}: {error!r}"
            ) from error
        self._write_log(run, ok=True, text=result if isinstance(result, str) else "")
        return result

    def _write_log(self, run: Run, **result: Any) -> None:
        targets: dict[str, float] = {}
        if (report := run.report).keyframes:

            def by_id(angles: Sequence[float]) -> dict[str, float]:
                return {
                    str(i): round(a, 2) for i, a in zip(self.arm.profile.ids, angles, strict=False)
                }

            frames = report.keyframes
            targets = by_id(frames[0].target_deg) if len(frames) == 1 else {"frames": len(frames)}
            result |= {
                "legs": report.legs,
                "reached": by_id(report.reached_deg),
                "s": round(report.elapsed_s, 2),
            }
        self._log.write(run.label, result, targets)

    @property
    def _waking(self) -> bool:
        return self.arm.clock() < self._awake_at

    def _busy(self) -> Refusal:
        label = self.current.label if self.current else ""
        return Refusal(Code.BUSY, f"Rule 11: the arm is busy with {label}. Wait, or stop it.")

    def _notice_freeze(self) -> None:
        """After a freeze, callers have given up and may have sent a stop: nothing may resume."""
        now = self.arm.clock()
        if now - self._ticked_at > STALE_AFTER:
            self._awake_at = now + _WAKING
            self.cancel_all(Refusal(Code.INTERRUPTED, "The guard was held up, so the arm holds."))
        self._ticked_at = now

    def _cool_if_hot(self) -> None:
        """Rule 10: fold a hot arm before its servo lets go. Once, so that a stop is final."""
        if self.current or not self.arm.heard:
            return
        state = self.arm.state
        if not hot_servos(state):
            self._tried_cooling &= any(not servo.fresh for servo in state.servos)
        elif state.powered and not (self._tried_cooling or state.problem or self._waking):
            calibration = self.arm.calibration_file.load_if_valid()
            if calibration and not near_home(calibration, state.measured):
                self._tried_cooling = True
                fold = Keyframe(home=True, speed=COOLING_SPEED)
                self.play([fold], "home (too hot)", i_know=True)
