"""Playing keyframes, or rehearsing them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from fomo_ros.arm.keyframes import Plan, plan_keyframes
from fomo_ros.arm.path import STEP, count_legs
from fomo_ros.arm.planning_scene import PlanningScene
from fomo_ros.arm.rules import near_home
from fomo_ros.arm.state import ArmState
from fomo_ros.control.guard.report import measured, planned, played, rehearsed
from fomo_ros.control.guard.run import Run, never_began
from fomo_ros.control.tasks import Task
from fomo_ros.errors import Code, Refusal
from fomo_ros.vocabulary.commands import Keyframe, PlayReport, PlayRequest

ATTEMPTS = 3
_PREVIEW_STEPS = 5
_PREVIEW_ROWS = 400
_TRAILING_STEPS = 3  # the shaft gets to a keyframe a little after its goal

# The report so far, the index of the keyframe under way, and the joints in radians.
Progress = Callable[[PlayReport, int, Sequence[float]], None]


def rehearse(run: Run, request: PlayRequest | Sequence[Keyframe]) -> Task[str]:
    """Validate as for a real run, and send nothing."""
    keyframes = request.keyframes if isinstance(request, PlayRequest) else request
    scene = run.arm.scene()
    run.report = measured(run.report, scene.state)
    plan = yield from run.arm.compute(partial(plan_keyframes, keyframes, scene))
    stride = max(_PREVIEW_STEPS, math.ceil(len(plan.rows) / _PREVIEW_ROWS))
    run.report = replace(
        planned(run.report, plan, scene),
        preview_step_s=stride * STEP,
        preview_deg=[*plan.rows[:-1:stride].ravel().tolist(), *plan.rows[-1].tolist()],
    )
    run.arm.host.show_path(scene.units.radians(plan.rows))
    return rehearsed(run.report, plan, scene)


def play(run: Run, request: PlayRequest | Sequence[Keyframe], progress: Progress) -> Task[str]:
    """Take the arm through keyframes."""
    keyframes = request.keyframes if isinstance(request, PlayRequest) else request
    arm, began = run.arm, run.arm.clock()
    try:
        for attempt in range(1, ATTEMPTS + 1):
            yield from run.at_rest()
            scene = arm.scene()
            plan = yield from arm.compute(partial(plan_keyframes, keyframes, scene))
            run.report = planned(run.report, plan, scene)
            try:
                yield from run.feed(plan.rows, _Watcher(run, plan, scene, progress))
                break
            except Refusal as refusal:
                if refusal.code is Code.STALLED:
                    run.report = replace(run.report, stalled=arm.state.command.blocked)
                if attempt == ATTEMPTS or not never_began(run, refusal):
                    raise
    finally:
        run.report = replace(run.report, elapsed_s=arm.clock() - began)
        if arm.heard:
            run.report = measured(run.report, arm.state)
    report = run.report
    run.report = replace(
        report,
        keyframes=[
            replace(frame, reached_deg=frame.reached_deg or report.reached_deg)
            for frame in report.keyframes
        ],
        legs_done=report.legs,
        settle_s=max(report.elapsed_s - report.duration_s, 0.0),
        # The driver's own word for it comes once the arm has been still for a while.
        folded=near_home(scene.calibration, arm.state.measured),
    )
    return played(run.report, plan, scene)


class _Watcher:
    """Keeps a run's report up to date while a plan is fed."""

    def __init__(self, run: Run, plan: Plan, scene: PlanningScene, progress: Progress) -> None:
        self._run, self._plan, self._progress = run, plan, progress
        self._units = scene.units
        self._stage = 0
        self._shown = False

    def __call__(self, state: ArmState) -> None:
        run, stages = self._run, self._plan.stages
        while self._stage + 1 < len(stages):
            if run.step < stages[self._stage].last_step + _TRAILING_STEPS:
                break
            frames = list(run.report.keyframes)
            frames[self._stage] = replace(frames[self._stage], reached_deg=state.measured.tolist())
            run.report = replace(run.report, keyframes=frames)
            self._stage += 1
        if run.step and not self._shown:  # once under way, so that drawing delays nothing
            run.arm.host.show_path(self._units.radians(self._plan.rows))
            self._shown = True
        legs_done = count_legs(run.step + 1e-9) - 1
        if legs_done > run.report.legs_done:
            run.report = replace(run.report, legs_done=legs_done)
            self._progress(run.report, self._stage, self._units.radians(state.measured).tolist())
