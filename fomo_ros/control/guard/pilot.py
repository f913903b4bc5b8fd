"""Where a stream's arm goes next: after the setpoint, or on an approach to a far target."""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import numpy as np

from fomo_ros.control.guard.run import Run
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles
from fomo_ros.planning.approach import FAR, Approach, waypoints
from fomo_ros.planning.attainable import near_shafts, within_rules
from fomo_ros.planning.horizon import Steering
from fomo_ros.planning.jaw import with_held
from fomo_ros.planning.pursuit import AHEAD, REACTION
from fomo_ros.planning.setpoint import Course, Setpoint
from fomo_ros.planning.shafts import ShaftModel
from fomo_ros.safety.collision_pairs import Held
from fomo_ros.safety.proximity import Proximity
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.state import Limit

LONG_SILENCE = 1.0  # seconds without a target, after which the next is as a first one
_STUCK_AFTER = 0.5  # seconds in which an arm that is held back has not got this far:
_PROGRESS = 2.0  # degrees
_AGAIN_AFTER = (REACTION + 0.5) * STEP  # seconds: at 30 Hz the next target comes first
_THERE = 1e-6  # degrees


class Pilot:
    """`steer` is due again at `due_at`, or with the next target."""

    def __init__(self, run: Run) -> None:
        self.limits: tuple[Limit, ...] = ()
        self.lent: dict[int, float] = {}  # the targets of joints that a goal moves meanwhile
        self.due_at = math.inf
        self._run, self._clock = run, run.arm.clock
        self._arm_joints = np.array([not joint.grips for joint in run.arm.profile.joints])
        self.setpoint = Setpoint(len(self._arm_joints))
        self._first = False  # the target is the first, or follows a long silence
        self._late = False  # a speed limit has left the arm behind the setpoint
        self.approach: Approach | None = None
        self._search: Future[list[Angles]] | None = None
        self._searched: Angles = np.full(len(self._arm_joints), np.inf)  # the last way sought
        self._moved_to: Angles = self._searched
        self._moved_at = -math.inf
        self._shafts = ShaftModel(len(self._arm_joints))
        self._held: tuple[list[bool], Held | None] = ([], None)
        self._proximity: Proximity | None = None

    def aim(self, position: Mapping[int, float]) -> None:
        """Take servo degrees, by joint index."""
        self._first |= self._clock() - self.setpoint.aimed_at >= LONG_SILENCE
        self.setpoint.aim(position, self._clock())

    def lend(self, joint: int, degrees: float | None) -> bool:
        """Put another's target in place of one joint's, or none. Returns whether that is news."""
        news = self.lent.pop(joint, None) != degrees
        if degrees is None:
            self.setpoint.forget(joint)
        else:
            self.lent[joint] = degrees
        return news

    def brake(self, recent: Angles) -> Angles | None:
        """The rows to rest from two `recent` ones; None to stay on those that were sent."""
        self.limits = ()
        return self._steering(recent).brake().rows

    def steer(self, recent: Angles) -> Angles | None:
        """The rows that go on from two `recent` ones; None to stay on those that were sent."""
        steering, here, now = self._steering(recent), recent[1], self._clock()
        scene, wanted = steering.scene, self.setpoint.target.copy()
        wanted[list(self.lent)] = list(self.lent.values())
        target, limits = within_rules(scene, here, wanted)
        course = self._approached(scene, here, target) or self._course(scene, here, target)
        goal, contacts = near_shafts(scene, recent, course.target)
        slope = course.slope * (goal == course.target)
        horizon = steering.follow(course._replace(target=goal, slope=slope))
        self._notice_wedge(scene, here, target, held=bool(contacts or horizon.limits))
        self.limits = (
            *(_with_target(limit, scene, target) for limit in limits),
            *(_with_target(limit, scene, horizon.goal) for limit in (*horizon.limits, *contacts)),
        )
        self._late = (course.late or not horizon.joins) and not (self.limits or self.approach)
        if not (horizon.limits or contacts) and (not horizon.joins or self._far(here, target)):
            # Said before the arm gets there, or a data set would hold the dive until then.
            ahead, furthest = steering.wall_before(target)
            self.limits += tuple(_with_target(limit, scene, furthest) for limit in ahead)
        rows = horizon.rows
        arrives = rows is not None and np.abs(rows[-1] - target).max() < _THERE
        self.approach = None if arrives else self.approach
        self.due_at = math.inf if arrives and not contacts else now + _AGAIN_AFTER
        if self.setpoint.jumps.pending(now):
            self.due_at = now + _AGAIN_AFTER
        elif slope.any() and not self._late:
            self.due_at = now + (AHEAD - 1.5) * STEP
        self.due_at = min(self.due_at, max(self.setpoint.overdue_at, now + STEP))
        return rows

    def _course(self, scene: PlanningScene, here: Angles, target: Angles) -> Course:
        """The setpoint's, for the joints that are free to follow it."""
        setpoint, now = self.setpoint, self._clock()
        course = setpoint.course_from(here, now) if self._late else setpoint.course(now)
        free = (target == setpoint.target) & ~np.isnan(course.target)
        inside = np.minimum(np.maximum(course.target, scene.window[0]), scene.window[1])
        return course._replace(target=np.where(free, inside, target), slope=course.slope * free)

    def _approached(self, scene: PlanningScene, here: Angles, target: Angles) -> Course | None:
        """The course of an approach, if one is under way."""
        if self._first and self._far(here, target):
            self.approach = Approach([])
            self.setpoint.jumps.clear()
            self._seek(scene, here, target)
        self._first = False
        if self._search and self._search.done():
            found, self._search = self._search.result(), None
            self.approach = Approach(found) if found else self.approach
        if self._search and self.approach:
            return Course.to(here)
        moves = self.setpoint.overdue_at < math.inf
        course = self.approach.course(here, target, moves) if self.approach else None
        self.approach = self.approach if course else None
        return course

    def _notice_wedge(self, scene: PlanningScene, here: Angles, target: Angles, held: bool) -> None:
        """Look for a way round whatever has kept the arm from a far target for a while."""
        now = self._clock()
        if not held or np.abs(here - self._moved_to)[self._arm_joints].max() > _PROGRESS:
            self._moved_at, self._moved_to = now, here
        elif now - self._moved_at > _STUCK_AFTER and not self._search:
            self._moved_at = now
            skipped = self.approach and self.approach.skip()
            if not skipped and self._far(here, target) and self._far(self._searched, here - target):
                self._seek(scene, here, target)

    def _seek(self, scene: PlanningScene, here: Angles, target: Angles) -> None:
        self._searched = here - target
        self._search = self._run.arm.host.compute(partial(waypoints, here, target, scene))

    def _far(self, here: Angles, target: Angles) -> bool:
        """A jaw alone sweeps through nothing, and a script does not wait for it."""
        return bool(np.abs(target - here)[self._arm_joints].max() > FAR)

    def _steering(self, recent: Angles) -> Steering:
        scene = self._run.scene(held=False)
        grasps = [servo.grasping for servo in scene.state.servos]
        if grasps != self._held[0]:
            self._held = grasps, with_held(scene).held
        scene = replace(scene, held=self._held[1], touches=True)
        if self._proximity is None or self._proximity.model is not scene.model:
            self._proximity = Proximity(scene.model)
        roughness = self.setpoint.jumps.roughness(self._clock())
        shafts = self._shafts.foreseen(scene, recent, roughness, self._clock())
        return Steering(scene, self._proximity, recent, shafts)


def _with_target(limit: Limit, scene: PlanningScene, goal: Angles) -> Limit:
    angles = (float(goal[scene.profile.names.index(name)]) for name in limit.joints)
    return replace(limit, target_deg=tuple(angles))
