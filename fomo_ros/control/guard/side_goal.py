"""A goal for one joint beside the arm's, as ROS has for a gripper. Neither ends the other.

The driver follows one path at a time. While the arm is free the goal is played like any other;
otherwise its joint is woven into the arm's trajectory, or lent by the topic's stream. Whenever what
carries it ends, it goes on from where it is.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from fomo_ros.control.guard import goals, player, trajectories
from fomo_ros.control.guard.run import Run
from fomo_ros.control.guard.stream import Stream
from fomo_ros.control.tasks import Job, Task
from fomo_ros.model.path import LEG_STEPS, STEP, ramp
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.planning.trajectory import inside_windows, plan_trajectory
from fomo_ros.planning.weave import woven
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import Keyframe, PlayRequest, Target
from fomo_ros.vocabulary.errors import Code, Refusal

_THERE = 0.01  # degrees
_HARMLESS = (Code.PREEMPTED, Code.CANCELLED, Code.OFF_PATH)  # to the gripper, as the arm's ending


class Turns(Protocol):
    """What it needs from the guard."""

    current: Run | None

    @property
    def streaming(self) -> Stream | None:
        """The stream whose turn it is."""

    def take_turn(self, run: Run, task: Task[str]) -> Task[str]:
        """Do a task in a turn of its own, or refuse it as busy."""

    def busy(self) -> Refusal:
        """The refusal of a request whose turn it is not."""


@dataclass(frozen=True)
class _Track:
    """The jaw's angle for every step from `began` on."""

    angles: Angles
    began: float

    def after(self, now: float) -> Angles:
        steps = round((now - self.began) / STEP)
        return self.angles[min(max(steps, 0), len(self.angles) - 1) :]


class SideGoal:
    """`goal` is a trajectory of the gripper alone, or degrees as the URDF counts them."""

    def __init__(
        self,
        run: Run,
        joint: int,
        goal: goals.TrajectoryGoal | float,
        turns: Turns,
        feedback: trajectories.Feedback,
    ) -> None:
        self._run, self._goal, self._turns, self._feedback = run, goal, turns, feedback
        self._clock, self._joint = run.arm.clock, joint
        self._tolerance, self._patience = goals.GOAL_TOLERANCE, goals.GOAL_TIME_TOLERANCE
        if isinstance(goal, goals.TrajectoryGoal):
            self._tolerance = float(goal.goal_tolerance[self._joint])
            self._patience = goal.goal_time_tolerance

    def task(self, displace: Callable[[], Run | None]) -> Task[str]:
        """Validate the goal, and only then `displace` the gripper's earlier one."""
        run, goal, turns = self._run, self._goal, self._turns
        self._check_company()
        self._units = (scene := run.scene()).units
        angles = yield from run.arm.compute(partial(self._plan, scene))
        run.state()
        if earlier := displace():
            yield from run.until(lambda _: earlier.future.done(), math.inf)
        timed = goal if isinstance(goal, goals.TrajectoryGoal) else None
        self._track = _Track(angles, max(self._clock(), timed.starts_at if timed else 0.0))
        if timed and turns.current is None:
            follow = partial(trajectories.follow, goal=timed, feedback=self._feedback)
            if text := (yield from self._alone(follow)):
                return text
        yield from run.until(lambda _: self._clock() >= self._track.began, math.inf)
        while not (yield from self._go_on()):
            run.state()
        deadline = self._clock() + self._patience
        yield from run.until(lambda s: self._near(s) or self._clock() > deadline, math.inf)
        if not self._near(state := run.state()):
            error = math.radians(abs(state.measured[self._joint] - angles[-1]))
            raise trajectories.GoalMissed(
                Code.OFF_PATH,
                f"{scene.profile.names[self._joint]} is {error:.3f} rad from its goal; its goal "
                f"tolerance is {math.radians(self._tolerance):.3f} rad. The arm holds.",
            )
        return "Goal reached."

    def _plan(self, scene: PlanningScene) -> Angles:
        start, joint = scene.state.commanded, self._joint
        if isinstance(self._goal, goals.TrajectoryGoal):
            trajectory = trajectories.still_ahead(self._goal, self._clock())
            return plan_trajectory(trajectory, start, scene).rows[:, joint]
        end = start.copy()
        end[joint] = self._goal * scene.units.signs[joint] + scene.units.zero[joint]
        end = inside_windows(end[np.newaxis], np.zeros(1), start, scene)[0]
        rows = np.vstack([start, ramp(start, end, scene.profile.speeds[joint])])
        scene.check(rows)
        return rows[:, joint]

    def _check_company(self) -> None:
        current, stream = self._turns.current, self._turns.streaming
        if current and not (current.foreign or (stream and stream.shared)):
            raise self._turns.busy()

    def _go_on(self) -> Task[bool]:
        """Move by whatever means there is now, and say whether the track has been played."""
        self._check_company()
        if stream := self._turns.streaming:
            return (yield from self._in_stream(stream))
        if carrier := self._turns.current:
            return (yield from self._ride(carrier))
        return bool((yield from self._alone(self._rest_of_it)))

    def _alone(self, work: Callable[[Run], Task[str]]) -> Task[str]:
        """Take a turn. The result is empty if the arm's goal has taken it over."""
        run = self._run
        own = Run(run.arm, run.label, foreign=True)
        job: Job[object] = Job(self._turns.take_turn(own, work(own)))
        own.future = job.future
        while job.step():
            yield
            if run.ending:
                own.cancel(run.ending)
        error = job.future.exception()
        if isinstance(error, Refusal) and error.code is Code.PREEMPTED:
            run.state()
            return ""
        return str(job.future.result())

    def _rest_of_it(self, own: Run) -> Task[str]:
        """An ordinary move, at the pace that is left of the track."""
        track = self._track.after(self._clock())
        target = Target(own.arm.profile.names[self._joint], float(track[-1]))
        frame = Keyframe([target], seconds=len(track) * STEP)
        return player.play(own, PlayRequest([frame]), lambda *_: self._tell(own.arm.state))

    def _ride(self, carrier: Run) -> Task[bool]:
        """Go along in the part of the arm's path that the driver has not been sent yet."""
        run, turns = self._run, self._turns
        yield from run.until(lambda _: turns.current is not carrier or carrier.feeding, math.inf)
        rest = yield from self._weave_into(carrier, self._track.after)
        played = rest is not None and abs(rest[1] - self._track.angles[-1]) < _THERE
        while turns.current is carrier and not (played and rest and carrier.step >= rest[0]):
            self._tell(run.unless_stopped())
            if run.ending:
                yield from self._weave_into(carrier, lambda _: np.array([math.nan]))
                raise run.ending
            yield
        if turns.current is carrier:
            return True
        error = carrier.future.exception() if rest and carrier.future.done() else None
        if isinstance(error, Refusal) and error.code not in _HARMLESS:
            raise Refusal(error.code, error.text)
        return False

    def _weave_into(
        self, carrier: Run, track_after: Callable[[float], Angles]
    ) -> Task[tuple[int, float] | None]:
        """Returns the step and the angle at which the jaw comes to rest; None if it is too late."""
        ahead = LEG_STEPS  # of what has been sent: the time that validation may take
        while unsent := carrier.unsent(ahead):
            step, rows = unsent
            track = track_after(self._clock() + (step - carrier.step) * STEP)
            work = partial(woven, rows, step, self._joint, track, self._run.scene())
            amended, last = yield from self._run.arm.compute(work)
            if carrier.amend(rows, amended, step, self._joint):
                return last, float(amended[-1, self._joint])
            ahead *= 2
        return None

    def _in_stream(self, stream: Stream) -> Task[bool]:
        run, joint, final = self._run, self._joint, self._track.angles[-1]
        travel = abs(final - run.state().commanded[joint]) / run.scene().profile.speeds[joint]
        left = len(self._track.after(self._clock())) * STEP
        deadline = self._clock() + max(left, travel) + goals.GOAL_TIME_TOLERANCE
        try:
            while self._turns.streaming is stream:
                self._tell(state := run.state())
                track = self._track.after(self._clock())
                there = abs(state.commanded[joint] - final) < _THERE or self._grasps(state)
                if (there and len(track) == 1) or self._clock() > deadline:
                    return True
                stream.lend(joint, float(track[0]))
                yield
        finally:
            stream.lend(joint, None)
        if isinstance(error := stream.run.future.exception(), Refusal) and not stream.abandoned:
            raise Refusal(error.code, error.text)
        return False

    def _grasps(self, state: ArmState) -> bool:
        closing = self._track.angles[-1] - state.measured[self._joint]
        sign = self._run.arm.profile.joints[self._joint].sign
        return state.servos[self._joint].grasping and closing * sign < 0

    def _near(self, state: ArmState) -> bool:
        error = abs(state.measured[self._joint] - self._track.angles[-1])
        return bool(error <= self._tolerance) or self._grasps(state)

    def _tell(self, state: ArmState) -> None:
        desired, now = state.commanded.copy(), self._clock()
        desired[self._joint] = self._track.after(now)[0]
        radians = self._units.radians
        self._feedback(now - self._track.began, radians(desired), radians(state.measured))
