"""Playing keyframes, or rehearsing them, and reporting what came of it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from fomo_ros.arm.keyframes import Keyframe, Plan, plan_keyframes
from fomo_ros.arm.path import STEP, count_legs
from fomo_ros.arm.rules import warnings
from fomo_ros.arm.situation import Situation
from fomo_ros.arm.state import ArmState
from fomo_ros.control.guard.run import Run, never_began
from fomo_ros.control.tasks import Task
from fomo_ros.errors import Code, Refusal

ATTEMPTS = 3
_PREVIEW_STEPS = 5
_PREVIEW_ROWS = 400
_TRAILING_STEPS = 3  # the shaft gets to a keyframe a little after its goal


@dataclass
class KeyframeReport:
    """As fomo_msgs/KeyframeReport."""

    target_deg: list[float]
    speed_dps: float
    slowed: bool
    duration_s: float
    reached_deg: list[float] = field(default_factory=list)


@dataclass
class PlayReport:
    """As fomo_msgs/PlayReport. It is filled in as the run goes, however that ends."""

    joint_names: Sequence[str]
    keyframes: list[KeyframeReport] = field(default_factory=list)
    legs: int = 0
    legs_done: int = 0
    duration_s: float = 0.0
    elapsed_s: float = 0.0
    settle_s: float = 0.0
    reached_deg: list[float] = field(default_factory=list)
    folded: bool = False
    torque: bool = False
    stalled: Sequence[str] = ()
    grasping: Sequence[str] = ()
    warnings: Sequence[str] = ()
    margin_deg: float = 0.0
    margin_joint: str = ""
    preview_step_s: float = 0.0
    preview_deg: Sequence[float] = ()

    def expect(self, plan: Plan, situation: Situation) -> None:
        """Enter what is known before the arm moves."""
        self.keyframes = [
            KeyframeReport(
                stage.target.tolist(),
                stage.speed,
                stage.slowed,
                (stage.last_step - stage.first_step) * STEP,
            )
            for stage in plan.stages
        ]
        self.legs, self.duration_s = count_legs(len(plan.rows) - 1), (len(plan.rows) - 1) * STEP
        self.margin_deg, self.margin_joint = situation.margin(plan.rows)
        self.warnings = [*plan.remarks, *warnings(situation.state)]

    def conclude(self, state: ArmState) -> None:
        """Enter where the arm has ended up."""
        self.reached_deg = state.measured.tolist()
        self.folded, self.torque = state.folded, state.powered
        self.grasping = [servo.name for servo in state.servos if servo.grasping]


# The report so far, the index of the keyframe under way, and the joints in radians.
Progress = Callable[[PlayReport, int, Sequence[float]], None]


def rehearse(run: Run, keyframes: Sequence[Keyframe], report: PlayReport) -> Task[str]:
    """Validate as for a real run, and send nothing."""
    situation = run.arm.situation()
    report.conclude(situation.state)
    plan = yield from run.arm.compute(partial(plan_keyframes, keyframes, situation))
    report.expect(plan, situation)
    stride = max(_PREVIEW_STEPS, math.ceil(len(plan.rows) / _PREVIEW_ROWS))
    report.preview_step_s = stride * STEP
    report.preview_deg = [*plan.rows[:-1:stride].ravel(), *plan.rows[-1]]
    run.arm.surroundings.show_path(situation.units.radians(plan.rows))
    return f"It would take {report.duration_s:.2f} s, in {report.legs} legs. Nothing was moved."


def play(
    run: Run, keyframes: Sequence[Keyframe], report: PlayReport, progress: Progress
) -> Task[str]:
    """Take the arm through keyframes."""
    arm, began = run.arm, run.arm.clock()
    try:
        for attempt in range(1, ATTEMPTS + 1):
            yield from run.at_rest()
            situation = arm.situation()
            plan = yield from arm.compute(partial(plan_keyframes, keyframes, situation))
            report.expect(plan, situation)
            try:
                yield from run.feed(plan.rows, _Watcher(run, plan, situation, report, progress))
                break
            except Refusal as refusal:
                if attempt == ATTEMPTS or not never_began(run, refusal):
                    report.stalled = arm.state.command.blocked if refusal.code is Code.STALLED else ()
                    raise
    finally:
        report.elapsed_s = arm.clock() - began
        if arm.heard:
            report.conclude(arm.state)
    report.legs_done, report.settle_s = report.legs, max(report.elapsed_s - report.duration_s, 0)
    for keyframe in report.keyframes:
        keyframe.reached_deg = keyframe.reached_deg or report.reached_deg
    return f"Played {report.legs} legs in {report.elapsed_s:.2f} s."


class _Watcher:
    """Keeps a report up to date while a plan is fed."""

    def __init__(
        self, run: Run, plan: Plan, situation: Situation, report: PlayReport, progress: Progress
    ) -> None:
        self._run, self._plan, self._report, self._progress = run, plan, report, progress
        self._units = situation.units
        self._stage = 0
        self._shown = False

    def __call__(self, state: ArmState) -> None:
        step, stages, report = self._run.step, self._plan.stages, self._report
        while self._stage + 1 < len(stages):
            if step < stages[self._stage].last_step + _TRAILING_STEPS:
                break
            report.keyframes[self._stage].reached_deg = state.measured.tolist()
            self._stage += 1
        if step and not self._shown:  # once under way, so that drawing delays nothing
            self._run.arm.surroundings.show_path(self._units.radians(self._plan.rows))
            self._shown = True
        legs_done = count_legs(step + 1e-9) - 1
        if legs_done > report.legs_done:
            report.legs_done = legs_done
            self._progress(report, self._stage, self._units.radians(state.measured).tolist())
