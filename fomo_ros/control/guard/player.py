"""Playing a request's keyframes and steps, or rehearsing them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fomo_ros.control.guard.report import measured, planned, played, rehearsed
from fomo_ros.control.guard.run import Run, never_began
from fomo_ros.control.guard.settle import SETTLES, close_in
from fomo_ros.control.tasks import Task
from fomo_ros.model.inverse import tip_of
from fomo_ros.model.path import STEP, Touch, count_legs
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.model.state import ArmState
from fomo_ros.planning.hand_path import Start
from fomo_ros.planning.homeward import lying_down
from fomo_ros.planning.jaw import held_width
from fomo_ros.planning.keyframes import Plan
from fomo_ros.planning.margin import with_margin
from fomo_ros.planning.phases import Phase, joined, phases_of, plan_whole, reworded
from fomo_ros.planning.reach import shown
from fomo_ros.safety.rules import near_home
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import PlayReport, PlayRequest, Thing
from fomo_ros.vocabulary.errors import Code, Refusal

ATTEMPTS = 3
_PREVIEW_STEPS = 5
_PREVIEW_ROWS = 400
_TRAILING_STEPS = 3  # the shaft gets to a keyframe a little after its goal

# The report so far, the index of the keyframe under way, and the joints in radians.
Progress = Callable[[PlayReport, int, Sequence[float]], None]


def rehearse(run: Run, request: PlayRequest) -> Task[str]:
    """Validate as for a real run, and send nothing."""
    scene = run.scene()
    run.report = measured(run.report, scene.state, scene)
    run.report, text, radians = yield from run.arm.compute(
        partial(_rehearsal, run.report, request, scene), spare=True
    )
    run.arm.host.show_path(radians)
    return text


def _rehearsal(
    report: PlayReport, request: PlayRequest, scene: PlanningScene
) -> tuple[PlayReport, str, Angles]:
    plan = joined(plan_whole(phases_of(request), scene))
    stride = max(_PREVIEW_STEPS, math.ceil(len(plan.rows) / _PREVIEW_ROWS))
    preview = np.vstack([plan.rows[:-1:stride], plan.rows[-1:]])
    report = replace(
        planned(report, plan, scene),
        preview_step_s=stride * STEP,
        preview_deg=preview.ravel().tolist(),
        tip=tip_of(scene.chain, scene.units, plan.rows[-1]),
    )
    return report, rehearsed(report, plan, scene, request), scene.units.radians(preview)


def play(run: Run, request: PlayRequest, progress: Progress) -> Task[str]:
    """Take the arm through a request, none of which is played unless all of it is allowed."""
    arm, began = run.arm, run.arm.clock()
    yield from run.at_rest()
    player = _Player(run, request, progress)
    try:
        try:
            yield from player.play()
        finally:
            run.report = replace(run.report, elapsed_s=arm.clock() - began)
            if arm.heard:
                run.report = measured(run.report, arm.state, player.scene)
    except Refusal as refusal:
        if refusal.code is Code.STALLED:
            run.report = replace(run.report, stalled=arm.state.command.blocked)
        if not (request.steps and run.report.legs_done and run.report.tip):
            raise
        so_far = f"The arm got as far as {run.detail}, with its tip at {shown(run.report.tip)}."
        raise reworded(refusal, f"{refusal.text} {so_far}") from None
    run.report = replace(
        run.report,
        settle_s=max(run.report.elapsed_s - run.report.duration_s, 0.0),
        # The driver's own word for it comes once the arm has been still for a while.
        folded=near_home(player.scene.calibration, arm.state.measured),
    )
    return played(run.report, joined(player.plans), replace(player.scene, state=arm.state), request)


class _Player:
    """Feeds a request's phases in turn, and keeps the run's report up to date."""

    def __init__(self, run: Run, request: PlayRequest, progress: Progress) -> None:
        self._run, self._progress = run, progress
        self._phases = phases_of(request)
        self.scene: PlanningScene = run.scene()
        self.plans: list[Plan] = []
        self._phase = 0
        self._reached: list[list[float]] = []  # as measured at the end of each stage
        self._shown = False
        self._found: Thing | None = None  # it is reported once its whole step has succeeded

    def play(self) -> Task[None]:
        """Play every phase."""
        run = self._run
        for index, phase in enumerate(self._phases):
            self._phase, run.detail = index, phase.name
            yield from self._play_phase()
            played_plans = self.plans[: self._phase + 1]
            while len(self._reached) < sum(len(plan.stages) for plan in played_plans):
                self._note_stage(run.arm.state)
            run.report = replace(run.report, legs_done=_legs(played_plans))
            if phase.touch and phase.name:
                yield from self._take_evidence(phase)
                following = self._phases[index + 1 : index + 2]
                if self._found and all(each.name != phase.name for each in following):
                    run.report = replace(run.report, things=[*run.report.things, self._found])
                    self._found = None

    def _take_evidence(self, phase: Phase) -> Task[None]:
        if phase.grasps:
            yield from self._run.until(self._holds, SETTLES)
        self._found = phase.evidence(self._run.scene()) or self._found

    def _play_phase(self) -> Task[None]:
        run = self._run
        for attempt in range(1, ATTEMPTS + 1):
            if self.plans:
                yield from run.at_rest()
                self.scene = run.scene()
            self.plans, end = yield from run.arm.compute(self._plan)
            self._report_plans()
            self._shown = False
            try:
                rows = self.plans[self._phase].rows
                yield from run.feed(rows, self._watch, *self._touch(rows))
                break
            except Refusal as refusal:
                if attempt == ATTEMPTS or not never_began(run, refusal):
                    raise
        final = self._phase == len(self._phases) - 1
        self.plans[self._phase] = yield from close_in(run, self.plans[self._phase], end, final)
        self._report_plans()

    def _touch(self, rows: Angles) -> tuple[Touch, Mask | None]:
        """What contact means along a path. Any path may touch as it lies down in the fold."""
        if touch := self._phases[self._phase].touch:
            return touch, None
        return "may", lying_down(rows, self.scene.calibration)

    def _plan(self) -> tuple[list[Plan], Angles]:
        """Every phase's plan, with a margin in the next one's, and where that was asked to end."""
        phase, plans = self._phases[self._phase], list(self.plans)
        if self._phase:
            plans[self._phase], _ = phase.plan(Start.of(self.scene))
        else:
            plans = plan_whole(self._phases, self.scene)
        asked = plans[self._phase]
        if not (phase.touch and phase.name):  # those steps allow for sag by measurement
            scene = self.scene.touching() if phase.touch else self.scene
            plans[self._phase] = with_margin(asked, scene)
        return plans, asked.rows[-1]

    def _report_plans(self) -> None:
        report = planned(self._run.report, joined(self.plans), self.scene, self._reached)
        self._run.report = replace(report, legs=_legs(self.plans))

    def _watch(self, state: ArmState) -> None:
        run, units, earlier = self._run, self.scene.units, self.plans[: self._phase]
        passed = len(self._reached) - sum(len(plan.stages) for plan in earlier)
        for stage in self.plans[self._phase].stages[passed:-1]:
            if run.step < stage.last_step + _TRAILING_STEPS:
                break
            self._note_stage(state)
        if run.step and not self._shown:  # once under way, so that drawing delays nothing
            run.arm.host.show_path(units.radians(joined(self.plans).rows))
            self._shown = True
        legs_done = _legs(earlier) + count_legs(run.step + 1e-9) - 1
        if legs_done > run.report.legs_done:
            run.report = replace(run.report, legs_done=legs_done)
            self._progress(run.report, len(self._reached), units.radians(state.measured).tolist())

    def _note_stage(self, state: ArmState) -> None:
        frames, index = list(self._run.report.keyframes), len(self._reached)
        self._reached.append(state.measured.tolist())
        frames[index] = replace(frames[index], reached_deg=self._reached[-1])
        self._run.report = replace(self._run.report, keyframes=frames)

    def _holds(self, state: ArmState) -> bool:
        return held_width(replace(self.scene, state=state)) is not None


def _legs(plans: Sequence[Plan]) -> int:
    return sum(count_legs(len(plan.rows) - 1) for plan in plans)
