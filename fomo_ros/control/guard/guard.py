"""Where every request reaches the guard: the gate (rule 1), one at a time (rule 11), the log."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from fomo_ros.control.guard import demonstration, player, trajectories
from fomo_ros.control.guard.activity import ActivityReporter
from fomo_ros.control.guard.files import usable
from fomo_ros.control.guard.goals import TrajectoryGoal
from fomo_ros.control.guard.heat import COOLING_SPEED, Cooling
from fomo_ros.control.guard.remote import STALE_AFTER, RemoteArm
from fomo_ros.control.guard.run import TAKE_LIMIT, Run
from fomo_ros.control.guard.side_goal import SideGoal
from fomo_ros.control.guard.stream import Stream
from fomo_ros.control.tasks import Job, Task, until
from fomo_ros.model.calibration import Units
from fomo_ros.safety.rules import PathRefusal, check_unlocked, hot_servos, overheated
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.commands import Keyframe, PlayRequest
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import check_between
from fomo_ros.vocabulary.origin import NOW, Origin
from fomo_ros.vocabulary.verbs import CalibrateRequest

T = TypeVar("T")
Calibrator = Callable[[Run, CalibrateRequest, list[int]], Task[str]]

MIN_SPEED_SCALE = 0.05


class Guard:
    """For one thread. Each request returns its Run, whose future gives a result or a Refusal."""

    def __init__(
        self, arm: RemoteArm, i_know: bool = False, calibrator: Calibrator | None = None
    ) -> None:
        self.arm = arm
        self._calibrator = calibrator
        self.current: Run | None = None
        self.gripper = next((i for i, joint in enumerate(arm.profile.joints) if joint.grips), None)
        self.i_know = i_know  # opens the gate. Taking it back ends the command that it let in
        self.on_epoch: list[Callable[[], None]] = []  # told of each stop, and restart of the driver
        self._epoch: int | None = None
        self._streams: list[Stream] = []
        self._side_goal: Run | None = None
        self._log = Log(arm.folder)
        self.activity = ActivityReporter()
        self._jobs: list[tuple[Run, Job[object]]] = []
        self._let_in: set[Run] = set()  # by `i_know` alone
        self._starting = 0  # runs in their first step
        self._ticked_at = math.inf
        self._cooling = Cooling(arm, self._fold)

    @property
    def gate_open(self) -> bool:
        """Whether a request needs no i_know of its own."""
        return self.i_know or self.arm.files.bench is None

    @property
    def speed_scale(self) -> float:
        """The share of each joint's speed limit that later commands, and a stream, may use."""
        return self.arm.speed_scale

    @speed_scale.setter
    def speed_scale(self, scale: float) -> None:
        check_between("speed_scale", scale, MIN_SPEED_SCALE, 1.0)
        self.arm.speed_scale = scale

    @property
    def streaming(self) -> Stream | None:
        """The stream whose turn it is."""
        return next((each for each in self._streams if each.run is self.current), None)

    @property
    def idle(self) -> bool:
        """Whether no run is open, nor being started."""
        return not (self._jobs or self._starting)

    def tick(self) -> None:
        """Let every run go on. Call it after each state of the driver, and often anyway."""
        self._notice_freeze()
        self.notice_epoch()
        self.arm.refresh_files()
        if not self.gate_open:
            for run in self._let_in:
                run.cancel(Refusal(Code.GATE_CLOSED, "Rule 1: the gate was closed; the arm holds."))
        for _, job in list(self._jobs):  # an answer may bring the next request
            job.step()
        self._jobs = [(run, job) for run, job in self._jobs if not job.future.done()]
        self.activity.follow(self.current, self.streaming)
        if self.arm.heard:
            self._cooling.tick(self.current)

    def notice_epoch(self) -> None:
        """Tell `on_epoch` if the driver's has changed."""
        if self.arm.heard and self.arm.state.epoch != self._epoch:
            for listener in self.on_epoch if self._epoch is not None else ():
                listener()
            self._epoch = self.arm.state.epoch

    def cancel_all(self, reason: Refusal) -> None:
        """Have every run end."""
        for run, _ in self._jobs:
            run.cancel(reason)

    def play(
        self,
        request: PlayRequest,
        progress: player.Progress = lambda *_: None,
        origin: Origin = NOW,
    ) -> Run:
        """Play keyframes and steps. A dry run needs neither the gate nor a turn."""
        label = request.label[:80] or "play"
        if not request.dry_run:
            run = Run(self.arm, label, origin)
            task = player.play(run, request, progress)
            turn = self._in_turn(run, task, request.i_know)
            grips = self._only_grips(request) and (request.i_know or self.gate_open)
            return self._start(run, self._cooling.make_way(run, turn) if grips else turn)
        run = Run(self.arm, f"{label} (dry run)", Origin(origin.caller))

        def rehearsal() -> Task[str]:
            run.files = yield from self.arm.read_files()
            return (yield from player.rehearse(run, request))

        return self._start(run, rehearsal())

    def follow(
        self,
        goal: TrajectoryGoal,
        feedback: trajectories.Feedback = lambda *_: None,
        origin: Origin = NOW,
    ) -> Run:
        """Follow a foreign trajectory, in place of an earlier one if it is valid."""
        if goal.trajectory.joints == [self.gripper]:
            return self.grip(goal, feedback, origin)
        run = Run(self.arm, "trajectory", origin, foreign=True)
        running = self.current if self.current and self.current.foreign else None

        def take_over(rest_step: int) -> None:
            if self.current and self.current is not run:
                if not self.current.foreign:
                    raise self.busy()
                self.current.cancel(_preempted(), rest_step if self.current is running else 0)
            if self._side_goal and self.gripper in goal.trajectory.joints:
                self._side_goal.cancel(_preempted())
            self.current = run

        task = trajectories.follow(run, goal, feedback, running, take_over)
        return self._start(run, self._in_turn(run, task, False, queued=running is not None))

    def grip(
        self,
        goal: TrajectoryGoal | float,
        feedback: trajectories.Feedback = lambda *_: None,
        origin: Origin = NOW,
    ) -> Run:
        """Move the gripper alone, along a trajectory or to degrees as the URDF counts them."""
        run = Run(self.arm, "gripper", origin)

        def displace() -> Run | None:
            earlier, self._side_goal = self._side_goal, run
            if earlier:
                earlier.cancel(_preempted())
            return earlier

        def task() -> Task[str]:
            if self.gripper is None:
                raise Refusal(Code.NOT_ALLOWED, f"{self.arm.profile.name} has no gripper.")
            if not isinstance(goal, TrajectoryGoal):
                check_between("position", goal, -math.inf, math.inf)
            return (yield from SideGoal(run, self.gripper, goal, self, feedback).task(displace))

        turn = self._in_turn(run, self._cooling.make_way(run, task()), False, queued=True)
        return self._start(run, turn)

    def take_turn(self, run: Run, task: Task[str]) -> Task[str]:
        """Do a part of a request, which has passed the gate, in a turn of its own."""
        return self._in_turn(run, task, i_know=True)

    def busy(self) -> Refusal:
        """The refusal of a request whose turn it is not."""
        label = self.current.label if self.current else ""
        return Refusal(Code.BUSY, f"Rule 11: the arm is busy with {label}. Wait, or stop it.")

    def stream(
        self,
        label: str,
        patience: float,
        i_know: bool = False,
        shared: bool = False,
        origin: Origin = NOW,
    ) -> Stream:
        """Open a stream, which ends after `patience` seconds without a word from its sender."""
        stream = Stream(Run(self.arm, label[:80] or "stream", origin), patience, shared)
        turn = self._in_turn(stream.run, stream.task(), i_know)
        grasps = self.arm.heard and any(servo.grasping for servo in self.arm.state.servos)
        lets_go = grasps and not shared and (i_know or self.gate_open)
        self._start(stream.run, self._cooling.make_way(stream.run, turn) if lets_go else turn)
        self._streams = [each for each in (*self._streams, stream) if not each.run.future.done()]
        return stream

    def set_torque(self, on: bool, i_know: bool = False, origin: Origin = NOW) -> Run:
        """Hold the arm where it is, or let a folded one go limp."""
        run = Run(self.arm, f"torque {'on' if on else 'off'}", origin)

        def task() -> Task[str]:
            yield from run.at_rest()
            state = run.state()
            run.origin.check(state.epoch, run.label)
            if on and state.folded and (hot := hot_servos(state)):
                raise Refusal(Code.OVERHEATED, overheated(hot))
            return (yield from self.arm.answer(self.arm.host.set_torque(on, run.epoch)))

        return self._start(run, self._in_turn(run, task(), i_know or not on, powers=on))

    def calibrate(
        self, request: CalibrateRequest, eeprom: list[int], i_know: bool, origin: Origin = NOW
    ) -> Run:
        """Change the calibration."""
        run = Run(self.arm, f"calibrate {request.mode}", origin)
        resets = request.mode == "reset"

        def task() -> Task[str]:
            if self._calibrator is None:
                raise Refusal(Code.NOT_ALLOWED, "This guard's calibration cannot be changed.")
            text = yield from self._calibrator(run, request, eeprom)
            yield from self.arm.read_files()  # whoever hears the answer finds the status true
            return text

        return self._start(run, self._in_turn(run, task(), i_know or resets, powers=False))

    def record(self, seconds: float, i_know: bool, origin: Origin = NOW) -> Run:
        """Be shown a motion."""
        run = Run(self.arm, "record", origin)
        return self._start(run, self._in_turn(run, demonstration.record(run, seconds), i_know))

    def _only_grips(self, request: PlayRequest) -> bool:
        grippers = [joint for joint in self.arm.profile.joints if joint.grips]
        names = [name for joint in grippers for name in (joint.name, str(joint.id))]
        return all(step.kind == "grip" for step in request.steps) and all(
            frame.targets and all(target.joint.lower() in names for target in frame.targets)
            for frame in request.keyframes
        )

    def _fold(self, refused_before: str) -> Run:
        run = Run(self.arm, "home (too hot)", Origin("the guard"))
        request = PlayRequest([Keyframe(home=True, speed=COOLING_SPEED)])
        task = self._in_turn(run, player.play(run, request, lambda *_: None), i_know=True)
        return self._start(run, task, lambda refusal: refusal.code != refused_before)

    def _in_turn(
        self, run: Run, task: Task[T], i_know: bool, *, queued: bool = False, powers: bool = True
    ) -> Task[T]:
        yield from run.catch_up()
        if run.origin.epoch:  # what a stop has cut short may need a moment to notice
            yield from until(
                lambda: not self.current or self.current.epoch == run.epoch,
                self.arm.clock,
                TAKE_LIMIT,
            )
        if powers and self.arm.heard:
            check_unlocked(self.arm.state)
        if self.current and not queued:
            if not (i_know or self.i_know):
                usable(self.arm.files.bench)
            raise self.busy()
        if not queued:
            self.current = run
        try:
            run.files = yield from self.arm.read_files()
            if not i_know and run.files.bench:
                if not self.i_know:
                    usable(run.files.bench)
                self._let_in.add(run)
            return (yield from task)
        finally:
            self._let_in.discard(run)
            if self.current is run:
                self.current = None

    def _start(
        self, run: Run, task: Task[object], is_news: Callable[[Refusal], bool] = lambda _: True
    ) -> Run:
        self._notice_freeze()
        job = Job(self._logged(run, task, is_news))
        run.future = job.future
        self._starting += 1
        if job.step():
            self._jobs.append((run, job))
        self._starting -= 1
        return run

    def _logged(self, run: Run, task: Task[T], is_news: Callable[[Refusal], bool]) -> Task[T]:
        try:
            result = yield from task
        except Refusal as refusal:
            if isinstance(refusal, PathRefusal):
                pose, links = refusal.pose, refusal.links
                run.report = replace(run.report, refused_deg=pose.tolist(), refused_links=links)
                units = Units.of(self.arm.profile, run.files.calibration)
                self.arm.host.show_refusal(units.radians(pose), refusal.text, links)
            if is_news(refusal):
                self._write_log(run, ok=False, code=refusal.code.value, text=refusal.text)
            raise
        except Exception as error:
            # No more legs are sent, so the driver brakes; the caller must still get an answer.
            logging.getLogger(__name__).exception("%s failed", run.label)
            raise Refusal(
                Code.INTERNAL, f"The guard failed during {run.label}: {error!r}"
            ) from error
        text = result if isinstance(result, str) else f"Watched for {run.done_s:.1f} s."
        self._write_log(run, ok=True, text=text)
        return result

    def _write_log(self, run: Run, **result: object) -> None:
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
        if report.refused_deg:
            pose = [round(angle, 2) for angle in report.refused_deg]
            result |= {"refused_deg": pose, "refused_links": list(report.refused_links)}
        self.activity.end(run, str(result.get("code", "")), str(result["text"]))
        self._log.write(run.label, {**result, "caller": run.origin.caller}, targets)

    def _notice_freeze(self) -> None:
        """The driver has braked meanwhile, so nothing may resume."""
        now = self.arm.clock()
        if now - self._ticked_at > STALE_AFTER:
            self.cancel_all(Refusal(Code.INTERRUPTED, "The guard was held up, so the arm holds."))
        self._ticked_at = now


def _preempted() -> Refusal:
    return Refusal(Code.PREEMPTED, "Preempted by a newer trajectory.")
