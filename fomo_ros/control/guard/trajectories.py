"""Following a foreign trajectory: its stamp, its tolerances, and the one that it replaces."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from fomo_ros.control.guard.goals import TrajectoryGoal
from fomo_ros.control.guard.player import ATTEMPTS
from fomo_ros.control.guard.run import Run, never_began
from fomo_ros.control.guard.settle import close_in
from fomo_ros.control.tasks import Task
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.planning.homeward import lying_down
from fomo_ros.planning.keyframes import Plan
from fomo_ros.planning.margin import with_margin
from fomo_ros.planning.trajectory import ON_TIME, Course, Trajectory, approached, plan_trajectory
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code, Refusal

T = TypeVar("T")


class GoalMissed(Refusal):
    """The arm played the trajectory, and did not end up at its last point."""


# Seconds into the trajectory, and all joints as desired and as measured, in radians.
Feedback = Callable[[float, Angles, Angles], None]


def still_ahead(goal: TrajectoryGoal, now: float) -> Trajectory:
    """A goal's trajectory, without the part that its stamp has put in the past."""
    late, trajectory = now - goal.starts_at, goal.trajectory
    return trajectory.joined_late(late) if ON_TIME < late < trajectory.times[-1] else trajectory


def follow(
    run: Run,
    goal: TrajectoryGoal,
    feedback: Feedback,
    running: Run | None = None,
    take_over: Callable[[int], None] = lambda _: None,
) -> Task[str]:
    """Validate a goal, and only then displace the one that is `running`."""
    arm = run.arm
    if running is None:
        yield from run.at_rest()
    trajectory, scene = still_ahead(goal, arm.clock()), run.scene()
    rest_step, start = running.next_rest() if running else (0, scene.state.commanded)
    course, plan = yield from arm.compute(
        partial(_planned, plan_trajectory, trajectory, start, scene)
    )
    run.state()
    take_over(rest_step)

    waits = running is not None or goal.starts_at > arm.clock()
    for attempt in range(1, ATTEMPTS + 1):
        if waits or attempt > 1:
            yield from run.until(lambda _: arm.clock() >= goal.starts_at, np.inf)
            yield from run.until(lambda _: running is None or running.future.done(), np.inf)
            yield from run.at_rest()
            scene = run.scene()
            start = scene.state.commanded
            course, plan = yield from arm.compute(
                partial(_planned, approached, course, start, scene)
            )
        judge = _Judge(run, goal, replace(course, rows=plan.rows), scene, feedback)
        try:
            yield from run.feed(plan.rows, judge, "may", lying_down(plan.rows, scene.calibration))
            break
        except Refusal as refusal:
            if refusal.code is Code.STALLED and judge.played:
                raise GoalMissed(refusal.code, refusal.text) from None
            if attempt == ATTEMPTS or not never_began(run, refusal):
                raise
    plan = yield from close_in(run, plan, course.rows[-1])
    judge.end = plan.rows[-1]
    yield from run.until(lambda state: not judge.missed(state) or judge.overdue, np.inf)
    if missed := judge.missed(arm.state):
        raise missed
    rounded = f" Corners were rounded by up to {course.rounded_by:.1f}°."
    return " ".join([f"Goal reached.{rounded if course.rounded_by >= 0.5 else ''}", *plan.remarks])


def _planned(
    planner: Callable[[T, Angles, PlanningScene], Course],
    asked: T,
    start: Angles,
    scene: PlanningScene,
) -> tuple[Course, Plan]:
    """The course as it was asked for, and the rows that keep the sagging arm clear along it."""
    course = planner(asked, start, scene)
    return course, with_margin(Plan(course.rows, [], []), scene)


class _Judge:
    """Holds the measured arm to a goal's tolerances."""

    def __init__(
        self,
        run: Run,
        goal: TrajectoryGoal,
        course: Course,
        scene: PlanningScene,
        feedback: Feedback,
    ) -> None:
        self._run, self._goal, self._course, self._feedback = run, goal, course, feedback
        self._units, self._names = scene.units, scene.profile.names
        self._under_way_at = run.arm.clock()
        self._shown = False
        self.end: Angles = course.rows[-1]

    @property
    def played(self) -> bool:
        return self._run.step >= len(self._course.rows) - 1

    @property
    def overdue(self) -> bool:
        return self._run.arm.clock() - self._under_way_at > self._goal.goal_time_tolerance

    def missed(self, state: ArmState) -> GoalMissed | None:
        text = self._astray(state, self.end, self._goal.goal_tolerance, "goal")
        return GoalMissed(Code.OFF_PATH, text) if text else None

    def __call__(self, state: ArmState) -> None:
        run, rows = self._run, self._course.rows
        if not run.step:
            return
        if not self._shown:
            run.arm.host.show_path(self._units.radians(rows))
            self._shown = True
        desired = rows[round(run.step)]
        seconds = max(run.step * STEP - self._course.lead, 0.0)
        self._feedback(seconds, self._units.radians(desired), self._units.radians(state.measured))
        if not self.played:
            self._under_way_at = run.arm.clock()
            if text := self._astray(state, desired, self._goal.path_tolerance, "path"):
                run.cancel(Refusal(Code.OFF_PATH, text))
        elif self.overdue and (missed := self.missed(state)):
            run.cancel(missed)

    def _astray(self, state: ArmState, desired: Angles, tolerance: Angles, kind: str) -> str:
        errors = np.abs(desired - state.measured)
        for index in np.flatnonzero(~(errors <= tolerance)):
            if not (state.servos[index].grasping or index in self._run.lent):
                seconds = max(self._run.step * STEP - self._course.lead, 0.0)
                error, most = np.radians([errors[index], tolerance[index]])
                return (
                    f"{self._names[index]} is {error:.3f} rad from the trajectory at "
                    f"{seconds:.2f} s; its {kind} tolerance is {most:.3f} rad. The arm holds."
                )
        return ""
