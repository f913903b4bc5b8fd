"""Reach, grip, pick and place: each is a few phases, and each phase a path from rest to rest.

A phase ends where the next needs a measurement: how far the arm sags above a thing, and how wide
the thing is. So a request is planned twice: whole, on assumptions, before anything moves; and a
phase at a time, from the arm as it then is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np

from fomo_ros.model.inverse import Goal
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.path import MAX_DURATION, STEP
from fomo_ros.model.profile import Angles
from fomo_ros.planning.jaw import USUAL_WIDTH, Gripper, held_width, holding
from fomo_ros.planning.keyframes import Plan, Stage, plan_keyframes
from fomo_ros.planning.reach import Reacher, shown
from fomo_ros.safety import rules
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import Keyframe, PlayRequest
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_TARGETS, check_count
from fomo_ros.vocabulary.steps import Step

# Metres
_BESIDE = 0.0125  # from a thing to the fixed finger, as that comes down
_SLANT = 0.010  # by which the jaw opens wider still, since it leans over the thing
_RELEASE = 0.012  # by which the jaw opens wider than the thing: little, to fit in a bowl
_HOVERS = (0.06, 0.04, 0.02)  # above a thing, the first that can be reached
_GROUND = 0.002  # kept between the table and the fingers, or what they hold
_RAISES = np.arange(0, 0.03, 0.002)  # above the point, where the table is in the way
_UNDERGROUND = 0.01  # by which a point may be below the table and still mean its top

_DOWN, _STEEP = -90.0, -45.0  # degrees of pitch
_TILTS = (0, 5, 10, 15, 20, 30, 40)  # degrees by which the pitch may give way
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Start:
    """The arm as a phase finds it, by measurement or by assumption."""

    scene: PlanningScene
    pose: Angles  # as commanded
    sag: Angles  # as commanded, less as measured
    held: float | None  # the width of what is in the gripper
    may_hold: bool = False  # an earlier phase, not yet played, may have closed it on something

    @classmethod
    def of(cls, scene: PlanningScene) -> "Start":
        """The arm as it is."""
        state = scene.state
        return cls(scene, state.commanded, state.commanded - state.measured, held_width(scene))


@dataclass(frozen=True)
class Phase:
    """A part of a request that is played without a pause."""

    plan: Callable[[Start], tuple[Plan, float | None]]  # gives what is held at its end, too
    name: str = ""  # such as "step 2 (pick)"; empty for the keyframes
    proves_grasp: bool = False  # it fails unless something is held at its end
    at_thing: bool = False  # it is meant to come close, and allows for sag by measurement


def phases_of(request: PlayRequest) -> list[Phase]:
    """What a request is played as: its keyframes, and then each step's phases."""
    check_count("steps", request.steps, MAX_TARGETS)
    with_keyframes = request.keyframes or not request.steps
    phases = [Phase(partial(_plan_keyframes, request.keyframes))] if with_keyframes else []
    for number, step in enumerate(request.steps, start=1):
        name = f"step {number} ({step.kind})" if len(request.steps) > 1 else step.kind
        phases += [
            Phase(
                partial(_plan_step, step, name, part),
                name,
                proves_grasp=part is _StepPlanner.lift,
                at_thing=part in (_StepPlanner.grasp, _StepPlanner.lift, _StepPlanner.release),
            )
            for part in _PARTS[step.kind]
        ]
    return phases


def plan_whole(phases: Sequence[Phase], scene: PlanningScene) -> list[Plan]:
    """Each phase's path, every one from the end of the last, or the refusal of them all."""
    start, plans = Start.of(scene), list[Plan]()
    grips = [joint.grips for joint in scene.profile.joints]
    for phase in phases:
        plan, held = phase.plan(start)
        plans.append(plan)
        if sum(len(each.rows) - 1 for each in plans) * STEP > MAX_DURATION + 1:
            text = f"The command would last more than {MAX_DURATION:.0f} s. Make it faster."
            raise Refusal(Code.BAD_ARGUMENT, text)
        opened = ((plan.rows[-1] - start.pose) * scene.profile.signs)[grips].sum()
        may_hold = opened < 0 or (start.may_hold and opened == 0)
        start = Start(scene, plan.rows[-1], np.zeros_like(start.sag), held, bool(may_hold))
    return plans


def joined(plans: Sequence[Plan]) -> Plan:
    """Plans that follow one another, as one."""
    stages, first = [], 0
    for plan in plans:
        stages += [
            replace(stage, first_step=first + stage.first_step, last_step=first + stage.last_step)
            for stage in plan.stages
        ]
        first += len(plan.rows) - 1
    rows = np.vstack([plans[0].rows[:1], *(plan.rows[1:] for plan in plans)])
    return Plan(rows, stages, [*dict.fromkeys(words for plan in plans for words in plan.remarks)])


def reworded(refusal: Refusal, text: str) -> Refusal:
    """The same refusal, with another text."""
    if isinstance(refusal, rules.PathRefusal):
        return rules.PathRefusal(refusal.code, text, refusal.pose, refusal.links)
    return Refusal(refusal.code, text)


def _plan_keyframes(keyframes: Sequence[Keyframe], start: Start) -> tuple[Plan, float | None]:
    plan = plan_keyframes(keyframes, start.scene)
    return plan, _still_held(start, plan.rows[-1])


def _plan_step(
    step: Step, name: str, part: Callable[["_StepPlanner"], None], start: Start
) -> tuple[Plan, float | None]:
    try:
        planner = _StepPlanner(step, start)
        part(planner)
        return planner.plan(), planner.held
    except Refusal as refusal:
        raise reworded(refusal, f"{name.capitalize()}: {refusal.text}") from None


def _still_held(start: Start, pose: Angles) -> float | None:
    if start.held is None:
        return None
    gripper = Gripper(start.scene)
    return start.held if gripper.width(gripper.per_cent(pose)) <= start.held else None


class _StepPlanner:
    """Builds one phase of a step. Each of its public parts adds to the path."""

    def __init__(self, step: Step, start: Start) -> None:
        if step.pixel:
            raise Refusal(Code.BAD_ARGUMENT, "the guard has no photo. Give it a point.")
        self._step, self._start = step, start
        self._speed = step.speed_dps or rules.DEFAULT_SPEED
        self._bare = start.scene
        self._pose, self._pieces, self._remarks = start.pose, [start.pose[None]], list[str]()
        self._hold(start.held)

    def plan(self) -> Plan:
        """The path so far."""
        rows, most = np.vstack(self._pieces), float(self._bare.profile.speeds.max())
        stage = Stage(self._pose, min(self._speed, most), self._speed > most, 0, len(rows) - 1)
        return Plan(rows, [stage], self._remarks)

    def reach(self) -> None:
        """Go to the point."""
        step, reacher = self._step, self._reacher
        tip, pitch = reacher.solver.locate(self._pose)
        goal = Goal(tip + step.by if step.by else np.array(step.point), step.pitch, step.roll)
        if step.by and step.pitch is None:
            goal = replace(goal, pitch=float(pitch))
            # No wrist bends far enough to point down at any height, and a lift must not fail.
            lifts = pitch < _STEEP and step.by[2] > 0 and not reacher.can_reach(goal, self._pose)
            if lifts and (tilted := reacher.nearest_pitch(goal, self._pose)) is not None:
                goal = replace(goal, pitch=tilted)
                self._remarks.append(f"The wrist cannot keep a pitch of {pitch:.0f}° so high up.")
        self._add(reacher.reach(self._pose, goal, step.straight))
        if self.held is not None:
            self._keep_squeezing()

    def grip(self) -> None:
        """Open or close the jaw."""
        self._open(self._step.open or 0.0)
        self._hold(_still_held(self._start, self._pose))

    def fold(self) -> None:
        """Go home, and keep what is held."""
        state = self._start.scene.state
        servos = tuple(
            replace(servo, commanded_deg=angle, grasping=joint.grips and self.held is not None)
            for servo, joint, angle in zip(
                state.servos, self._bare.profile.joints, self._pose.tolist(), strict=True
            )
        )
        scene = replace(self._reacher.scene, state=replace(state, servos=servos))
        self._add(plan_keyframes([Keyframe(home=True, speed=self._speed)], scene).rows[1:])

    def approach_thing(self) -> None:
        """Go above a thing, with the jaw open."""
        if self.held is not None:
            text = "the gripper already holds something. Place it, or open the grip, first."
            raise Refusal(Code.NOT_ALLOWED, text)
        self._approach(self._grasp_goal(), self._gripper.at(self._pose, self._opening))

    def grasp(self) -> None:
        """Come down beside it, and close."""
        self._descend(self._grasp_goal())
        self._open(0)
        self._hold(min(self._step.width or USUAL_WIDTH, self._gripper.width(self._opening)))

    def lift(self) -> None:
        """Rise, with whatever is held."""
        self._withdraw(_UP)
        self._keep_squeezing()

    def approach_place(self) -> None:
        """Carry what is held to above its place."""
        if self.held is None and self._start.may_hold:
            self._hold(USUAL_WIDTH)
        self._approach(self._place_goal(), self._pose)
        self._keep_squeezing()

    def release(self) -> None:
        """Lower it, let go, and withdraw."""
        self._descend(self._place_goal())
        self._open(self._gripper.opening((self.held or 0.0) + _RELEASE))
        self._hold(None)
        self._withdraw(self._backward(self._pose))

    @cached_property
    def _gripper(self) -> Gripper:
        return Gripper(self._bare)

    @property
    def _opening(self) -> float:
        """Per cent, for a pick."""
        width = max(self._step.width, USUAL_WIDTH)
        return self._step.open or self._gripper.opening(width + 2 * _BESIDE + _SLANT)

    def _hold(self, width: float | None) -> None:
        self.held, self._reacher = width, Reacher(holding(self._bare, width), self._speed)

    def _add(self, rows: Angles) -> None:
        self._reacher.scene.check(np.vstack([self._pose, rows]))
        self._pieces.append(rows)
        self._pose = rows[-1]

    def _open(self, per_cent: float) -> None:
        self._add(self._reacher.ramp(self._pose, self._gripper.at(self._pose, per_cent)))

    def _keep_squeezing(self) -> None:
        """Have the jaw go on closing all along the path so far, which has left it as it was.

        The driver bounds its force. A jaw that only held would lose a thing that turns in it.
        """
        rows, jaw = np.vstack(self._pieces), self._gripper.joint
        closing = self._reacher.ramp(rows[0], self._gripper.at(rows[0], 0))[:, jaw]
        rows = np.pad(rows, ((0, max(len(closing) + 1 - len(rows), 0)), (0, 0)), mode="edge")
        rows[1:, jaw] = np.pad(closing, (0, len(rows) - 1 - len(closing)), mode="edge")
        self._pose, self._pieces = rows[0], [rows[:1]]
        self._add(rows[1:])

    def _grasp_goal(self) -> Goal:
        beside = max(self._gripper.width(self._opening) - _SLANT, 0) / 2
        return self._goal(self._gripper.across * beside)

    def _place_goal(self) -> Goal:
        across = self._gripper.across
        if self.held is None:
            raise Refusal(Code.NOTHING_HELD, "the gripper holds nothing. Pick something first.")
        return self._goal(across * self.held / 2)

    def _goal(self, offset: Vector) -> Goal:
        point, table = np.array(self._step.point, dtype=float), self._bare.zones.table
        if table is not None and point[2] < table - _UNDERGROUND:
            raise Refusal(
                Code.KEEP_OUT,
                f"Rule 12: {shown(point)} is under the table, whose top is at z = {table:.3f}.",
            )
        if table is not None:
            point[2] = max(point[2], table + (self.held or 0.0) / 2)
        return Goal(point, self._step.pitch, self._step.roll, offset)

    def _approach(self, goal: Goal, near: Angles) -> None:
        """Up if the tip is low, so as to sweep nothing away, and then across."""
        reacher = self._reacher
        for low in self._low_poses(goal, near):
            if (above := next(self._retreats(low, self._backward(low)), None)) is None:
                continue
            rise = (reacher.solver.locate(above[-1])[0] - reacher.solver.locate(self._pose)[0])[2]
            if rise > _HOVERS[-1] and (up := self._retreat(self._pose, _UP * rise)) is not None:
                self._add(up)
            if (way := reacher.way(self._pose, above[-1])) is None:
                raise reacher.no_way(self._pose, above[-1])
            self._add(way)
            return
        raise self._out_of_reach(goal, near)

    def _descend(self, goal: Goal) -> None:
        solver, pose = self._reacher.solver, self._pose
        # The arm will sag about as it does here, so the goal is as much beyond the point.
        droop = solver.locate(pose)[0] - solver.locate(pose - self._start.sag)[0]
        for low in self._low_poses(goal, pose):
            point, pitch = solver.locate(low)
            for end in (self._reacher.pose(Goal(point + droop, float(pitch)), low), low):
                if end is not None and (rows := self._reacher.line(pose, end)) is not None:
                    self._add(rows)
                    return
        raise self._out_of_reach(goal, pose)

    def _withdraw(self, direction: Vector) -> None:
        if (rows := next(self._retreats(self._pose, direction), None)) is None:
            tip = self._reacher.solver.locate(self._pose)[0]
            raise Refusal(Code.OUT_OF_REACH, f"there is no room to withdraw from {shown(tip)}.")
        self._add(rows)

    def _low_poses(self, goal: Goal, near: Angles) -> Iterator[Angles]:
        """For each pitch, the best first: the lowest free pose at the goal or just above it."""
        for pitched in self._pitches(goal):
            raised = (replace(pitched, point=goal.point + _UP * rise) for rise in _RAISES)
            poses = (self._reacher.pose(each, near, _GROUND) for each in raised)
            yield from islice((pose for pose in poses if pose is not None), 1)

    def _pitches(self, goal: Goal) -> Iterator[Goal]:
        """From above if that can be. A thing that was taken from the side is put down so, too."""
        pitch = float(self._reacher.solver.locate(self._pose)[1])
        first = pitch if self.held is not None and pitch > _STEEP else _DOWN
        for each in [first + tilt for tilt in _TILTS] if goal.pitch is None else [goal.pitch]:
            slants = goal.roll is None and self.held is None and each > _DOWN + _TILTS[2]
            pitched = replace(goal, pitch=each, roll=self._level_roll() if slants else goal.roll)
            yaw = self._step.yaw
            yield pitched if slants or yaw is None else self._squared(pitched, yaw)

    def _squared(self, goal: Goal, yaw: float) -> Goal:
        """A steep goal, with the nearest roll at which the fingers lie flat on a thing's sides."""
        scene, solver, pose = self._bare, self._reacher.solver, self._pose
        for _ in range(2):  # the roll moves the tip about the thing, and so turns the arm a little
            if solver.roll_joint is None or not len(found := next(solver.solutions(goal, pose))):
                break
            radians = scene.units.radians(pose := found[0])
            rolled = radians + 1e-3 * np.eye(len(pose))[solver.roll_joint]
            frames = scene.chain.pose(np.array([radians, rolled]), scene.chain.tip)
            x, y, _ = (frames[:, :3, :3] @ self._gripper.across).T
            now, later = x + 1j * y
            turn = ((yaw - np.angle(now, deg=True) + 45) % 90 - 45) * np.sign(np.angle(later / now))
            roll = float(np.degrees(radians[solver.roll_joint]) + turn)
            ends = np.degrees(scene.units.radians(np.array(scene.window)))[:, solver.roll_joint]
            goal = replace(goal, roll=roll + 90 * (int(roll < ends.min()) - int(roll > ends.max())))
        return goal

    def _level_roll(self) -> float | None:
        """The nearest roll at which the fingers are side by side, and neither is underneath."""
        joint, scene = self._reacher.solver.roll_joint, self._bare
        if joint is None:
            return None
        poses = np.tile(scene.calibration.home, (360, 1))
        poses[:, joint] = np.linspace(scene.window[0][joint], scene.window[1][joint], len(poses))
        radians = scene.units.radians(poses)
        radians[:, self._reacher.solver.arm] = 0
        jaws = scene.chain.pose(radians, scene.chain.tip)[:, :3, :3] @ self._gripper.across
        travel = np.abs(poses[:, joint] - self._pose[joint]) / 3600
        return float(np.degrees(radians[(np.abs(jaws[:, 2]) + travel).argmin(), joint]))

    def _backward(self, pose: Angles) -> Vector:
        """Away from a thing: up, or back along a gripper that is nearly level."""
        scene = self._bare
        sight: Vector = scene.chain.pose(scene.units.radians(pose), scene.chain.tip)[:3, 2]
        return _UP if sight[2] < np.sin(np.radians(_STEEP)) else -sight

    def _retreats(self, pose: Angles, direction: Vector) -> Iterator[Angles]:
        ways = (self._retreat(pose, direction * hover) for hover in _HOVERS)
        return (rows for rows in ways if rows is not None)

    def _retreat(self, pose: Angles, by: Vector) -> Angles | None:
        """A straight way from a pose, on which the pitch gives way as little as it must."""
        tip, pitch = self._reacher.solver.locate(pose)
        for tilt in _TILTS:
            end = self._reacher.pose(Goal(tip + by, float(pitch) + tilt), pose)
            if end is not None and (rows := self._reacher.line(pose, end)) is not None:
                return rows
        return None

    def _out_of_reach(self, goal: Goal, near: Angles) -> Refusal:
        if next(self._low_poses(goal, near), None) is not None:
            text = f"there is no free, straight way in to {shown(goal.point)} and out again."
            return Refusal(Code.OUT_OF_REACH, text)
        return self._reacher.refusal([*self._pitches(goal)][-1], near)


_PARTS: dict[str, tuple[Callable[[_StepPlanner], None], ...]] = {
    "reach": (_StepPlanner.reach,),
    "grip": (_StepPlanner.grip,),
    "pick": (_StepPlanner.approach_thing, _StepPlanner.grasp, _StepPlanner.lift),
    "place": (_StepPlanner.approach_place, _StepPlanner.release),
    "home": (_StepPlanner.fold,),
}
