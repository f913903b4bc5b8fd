"""Playing keyframes, or rehearsing them."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from fomo_ros.arm.keyframes import Keyframe, Plan, plan_keyframes
from fomo_ros.arm.path import STEP, count_legs
from fomo_ros.arm.rules import near_home
from fomo_ros.arm.situation import Situation
from fomo_ros.arm.state import ArmState
from fomo_ros.control.guard.report import PlayReport, played, rehearsed
from fomo_ros.control.guard.run import Run, never_began
from fomo_ros.control.tasks import Task
from fomo_ros.errors import Code, Refusal

ATTEMPTS = 3
_PREVIEW_STEPS = 5
_PREVIEW_ROWS = 400
_TRAILING_STEPS = 3  # the shaft gets to a keyframe a little after its goal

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
    return rehearsed(report, plan, situation)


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
                    report.stalled = (
                        arm.state.command.blocked if refusal.code is Code.STALLED else ()
                    )
                    raise
    finally:
        report.elapsed_s = arm.clock() - began
        if arm.heard:
            report.conclude(arm.state)
    report.legs_done, report.settle_s = report.legs, max(report.elapsed_s - report.duration_s, 0)
    # The driver's own word for it comes a moment later, once the arm has been still for a while.
    report.folded = near_home(situation.calibration, arm.state.measured)
    for keyframe in report.keyframes:
        keyframe.reached_deg = keyframe.reached_deg or report.reached_deg
    return played(report, plan, situation)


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
