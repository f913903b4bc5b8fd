"""A path that is built from the gripper's own moves: over a thing, down to it, along, and away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from fomo_ros.model.arm_model import ArmModel
from fomo_ros.model.inverse import Goal, Solver
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.planning.attitudes import STEEP, TILTS
from fomo_ros.planning.jaw import Gripper, held_width, holding
from fomo_ros.planning.keyframes import Plan, Stage
from fomo_ros.planning.reach import UP, Reacher, shown
from fomo_ros.planning.retime import slowed
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code, Refusal

# Metres
_HOVERS = (0.06, 0.04, 0.02)  # above a thing, the first that can be reached
_GROUND = 0.002  # kept between the table and the fingers, or what they hold
_RAISES = np.arange(0, 0.03, 0.002)  # above a point, where the table is in the way
_FINE = 0.001


@dataclass(frozen=True, eq=False)
class Start:
    """The arm as a phase finds it, by measurement or by assumption."""

    scene: PlanningScene
    pose: Angles  # as commanded
    sag: Angles  # as commanded, less as measured
    held: float | None  # the width of what is in the gripper
    may_hold: bool = False  # an earlier phase, not yet played, may have closed it on something
    assumed: bool = False  # an earlier phase has yet to be played

    @classmethod
    def of(cls, scene: PlanningScene) -> "Start":
        """The arm as it is."""
        state = scene.state
        return cls(scene, state.commanded, state.commanded - state.measured, held_width(scene))


class HandPath:
    """Each move adds to it, and is refused if it breaks a rule. It ends at `pose`."""

    def __init__(self, start: Start, speed: float, touches: bool) -> None:
        self.start, self.speed, self.pose = start, speed, start.pose
        self.remarks: list[str] = []
        self._pieces, self._touches = [start.pose[None]], touches
        self.hold(start.held)

    def plan(self) -> Plan:
        """The path so far."""
        rows, most = np.vstack(self._pieces), float(self.start.scene.profile.speeds.max())
        stage = Stage(self.pose, min(self.speed, most), self.speed > most, 0, len(rows) - 1)
        return Plan(rows, [stage], self.remarks)

    @cached_property
    def gripper(self) -> Gripper:
        """Its jaw."""
        return Gripper(self.start.scene)

    @property
    def solver(self) -> Solver:
        """The arm's kinematics."""
        return self.reacher.solver

    def hold(self, width: float | None) -> None:
        """From here on there is a thing of this width in the gripper, or none."""
        scene = holding(self.start.scene, width)
        self.held, self._clear = width, Reacher(scene, self.speed)
        self.reacher = Reacher(scene.touching(), self.speed) if self._touches else self._clear

    def add(self, rows: Angles) -> None:
        """Go on along rows that end at rest."""
        rows, scene = np.vstack([self.pose, rows]), self.reacher.scene
        scene.check(rows := slowed(rows, scene) if self._touches else rows)
        self._pieces.append(rows[1:])
        self.pose = rows[-1]

    def open(self, per_cent: float) -> None:
        """Move the jaw alone."""
        self.add(self.reacher.ramp(self.pose, self.gripper.at(self.pose, per_cent)))

    def keep_squeezing(self) -> None:
        """Have the jaw go on closing all along the path so far, which has left it as it was.

        The driver bounds its force. A jaw that only held would lose a thing that turns in it.
        """
        rows, jaw = np.vstack(self._pieces), self.gripper.joint
        closing = self.reacher.ramp(rows[0], self.gripper.at(rows[0], 0))[:, jaw]
        rows = np.pad(rows, ((0, max(len(closing) + 1 - len(rows), 0)), (0, 0)), mode="edge")
        rows[1:, jaw] = np.pad(closing, (0, len(rows) - 1 - len(closing)), mode="edge")
        self.pose, self._pieces = rows[0], [rows[:1]]
        self.add(rows[1:])

    def approach(self, goals: Sequence[Goal], near: Angles) -> None:
        """To above the first goal that will do: up if the tip is low, and then across."""
        reacher, locate = self.reacher, self.solver.locate
        for low in self.low_poses(goals, near):
            if (above := next(self._retreats(low, self._backward(low)), None)) is None:
                continue
            rise = (locate(above[-1])[0] - locate(self.pose)[0])[2]
            if rise > _HOVERS[-1] and (up := self._retreat(self.pose, UP * rise)) is not None:
                self.add(up)
            if (way := reacher.way(self.pose, above[-1])) is None:
                raise reacher.no_way(self.pose, above[-1])
            self.add(way)
            return
        raise self._out_of_reach(goals, near)

    def go_straight(self, goals: Sequence[Goal], pace: float = np.inf) -> None:
        """To the first goal that will do, or just above it, at `pace` m/s at most."""
        for low in self.low_poses(goals, self.pose):
            for end in (self._beyond(low), low):
                if end is not None and (rows := self._line(end, pace)) is not None:
                    self.add(rows)
                    return
        raise self._out_of_reach(goals, self.pose)

    def sink(self, goals: Sequence[Goal], depth: float, pace: float) -> None:
        """Down through the first goal that will do, and on by as much of `depth` as is allowed."""
        for pose in self.low_poses(goals, self.pose):
            low = pose if (beyond := self._beyond(pose)) is None else beyond
            point, pitch = self.solver.locate(low)
            for deeper in np.linspace(depth, 0, 5):
                ends = next(self.solver.solutions(Goal(point - UP * deeper, float(pitch)), low))
                if len(ends) and (rows := self._line(self._furthest(ends[0]), pace)) is not None:
                    self.add(rows)
                    return
        raise self._out_of_reach(goals, self.pose)

    def unload(self) -> None:
        """Stop pressing on what the arm has met, or it would spring on as the jaw opens."""
        scene = self.start.scene
        if not self.start.assumed:
            shafts = scene.state.measured[None]
            sag = ArmModel.of(scene.chain, scene.calibration).sag(shafts, scene.state, lowered=True)
            eased = np.where(self._bends, (shafts - sag)[0].clip(*scene.window), self.pose)
            if not self.reacher.scene.collision(np.array([self.pose, eased])):
                self.add(self.reacher.ramp(self.pose, eased))

    def withdraw(self, direction: Vector | None = None) -> None:
        """Away from a thing; unless told, the way that the gripper came."""
        direction = self._backward(self.pose) if direction is None else direction
        if (rows := next(self._retreats(self.pose, direction), None)) is None:
            tip = self.solver.locate(self.pose)[0]
            raise Refusal(Code.OUT_OF_REACH, f"there is no room to withdraw from {shown(tip)}.")
        self.add(rows)

    def low_poses(self, goals: Sequence[Goal], near: Angles) -> Iterator[Angles]:
        """For each goal that has one, the lowest pose at it or just above it that keeps clear."""
        for goal in goals:
            raised = (replace(goal, point=goal.point + UP * rise) for rise in _RAISES)
            poses = (self._clear.pose(each, near, _GROUND) for each in raised)
            yield from islice((pose for pose in poses if pose is not None), 1)

    @property
    def _bends(self) -> Mask:
        """Every joint but the jaw."""
        return np.array([not joint.grips for joint in self.start.scene.profile.joints])

    def _beyond(self, pose: Angles) -> Angles | None:
        """The goals that put the shafts at a pose, if they are as far off there as here."""
        beyond = pose + self.start.sag * self._bends
        beyond = beyond.clip(*self.reacher.scene.window)
        return None if self.reacher.scene.collision(beyond[None]) else beyond

    def _furthest(self, end: Angles) -> Angles:
        """The last free pose on the straight line to another."""
        poses = self.solver.line(self.pose, end, 2 + int(self._distance(end) / _FINE))
        barred = np.flatnonzero(~self.reacher.scene.free(poses))
        furthest: Angles = poses[max(barred[0] - 2, 0)] if len(barred) else end
        return furthest

    def _line(self, end: Angles, pace: float) -> Angles | None:
        seconds, turn = self._distance(end) / pace, float(np.abs(end - self.pose).max())
        speed = min(self.speed, turn / seconds) if seconds else self.speed
        return Reacher(self.reacher.scene, speed).line(self.pose, end)

    def _distance(self, end: Angles) -> float:
        first, last = self.solver.locate(np.array([self.pose, end]))[0]
        return float(np.linalg.norm(last - first))

    def _backward(self, pose: Angles) -> Vector:
        """Away from a thing: up, or back along a gripper that is nearly level."""
        scene = self.start.scene
        sight: Vector = scene.chain.pose(scene.units.radians(pose), scene.chain.tip)[:3, 2]
        return UP if sight[2] < np.sin(np.radians(STEEP)) else -sight

    def _retreats(self, pose: Angles, direction: Vector) -> Iterator[Angles]:
        ways = (self._retreat(pose, direction * hover) for hover in _HOVERS)
        return (rows for rows in ways if rows is not None)

    def _retreat(self, pose: Angles, by: Vector) -> Angles | None:
        """A straight way from a pose, on which the pitch gives way as little as it must."""
        tip, pitch = self.solver.locate(pose)
        for tilt in TILTS:
            end = self.reacher.pose(Goal(tip + by, float(pitch) + tilt), pose)
            if end is not None and (rows := self.reacher.line(pose, end)) is not None:
                return rows
        return None

    def _out_of_reach(self, goals: Sequence[Goal], near: Angles) -> Refusal:
        if next(self.low_poses(goals, near), None) is not None:
            text = f"there is no free, straight way in to {shown(goals[0].point)} and out again."
            return Refusal(Code.OUT_OF_REACH, text)
        return self._clear.refusal(goals[-1], near)
