"""The parts of reach, grip, pick, place and push. Each adds one phase's moves to a path."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fomo_ros.model.inverse import Goal
from fomo_ros.model.kinematics import Vector
from fomo_ros.planning import attitudes
from fomo_ros.planning.attitudes import DOWN, SLANTED, STEEP
from fomo_ros.planning.hand_path import HandPath
from fomo_ros.planning.jaw import USUAL_WIDTH
from fomo_ros.planning.keyframes import plan_keyframes
from fomo_ros.planning.reach import UP, shown
from fomo_ros.safety.band import TABLE_BAND
from fomo_ros.vocabulary.commands import Keyframe
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.steps import Step

# Metres
_BESIDE = 0.0125  # from a thing to a finger that comes down next to it
_SLANT = 0.010  # by which the jaw opens wider still, since it leans over the thing
_RELEASE = 0.012  # by which the jaw opens wider than the thing: little, to fit in a bowl
_UNDERGROUND = 0.01  # by which a point may be below the table and still mean its top
_FINGER = 0.0065  # from a fingertip's middle to its side
_TURNING = 0.025  # that it takes to turn every gear from raising to lowering
_SHORTEST_PUSH = 0.002

_FEELING = 0.04  # m/s at which a thing is lowered, or pushed


def reach(path: HandPath, step: Step) -> None:
    """Go to the point."""
    reacher = path.reacher
    tip, pitch = path.solver.locate(path.pose)
    goal = Goal(tip + step.by if step.by else np.array(step.point), step.pitch, step.roll)
    if step.by and step.pitch is None:
        goal = replace(goal, pitch=float(pitch))
        # No wrist bends far enough to point down at any height, and a lift must not fail.
        lifts = pitch < STEEP and step.by[2] > 0 and not reacher.can_reach(goal, path.pose)
        if lifts and (tilted := reacher.nearest_pitch(goal, path.pose)) is not None:
            goal = replace(goal, pitch=tilted)
            path.remarks.append(f"The wrist cannot keep a pitch of {pitch:.0f}° so high up.")
    path.add(reacher.reach(path.pose, goal, step.straight))
    if path.held is not None:
        path.keep_squeezing()


def grip(path: HandPath, step: Step) -> None:
    """Open or close the jaw."""
    path.open(step.open or 0.0)
    path.hold(path.gripper.still_held(path.held, path.pose))


def fold(path: HandPath, _: Step) -> None:
    """Go home, and keep what is held."""
    scene = path.reacher.scene
    servos = tuple(
        replace(servo, commanded_deg=angle, grasping=joint.grips and path.held is not None)
        for servo, joint, angle in zip(
            scene.state.servos, scene.profile.joints, path.pose.tolist(), strict=True
        )
    )
    scene = replace(scene, state=replace(scene.state, servos=servos))
    plan = plan_keyframes([Keyframe(home=True, speed=path.speed)], scene)
    path.add(plan.rows[1:])
    path.remarks += plan.remarks


def withdraw(path: HandPath, _: Step) -> None:
    """Leave a thing."""
    path.withdraw()


# pick


def approach_thing(path: HandPath, step: Step) -> None:
    """Go above a thing, with the jaw open."""
    _check_empty(path)
    opened = path.gripper.at(path.pose, _opening(path, step))
    path.approach(_grasps(path, step, _BESIDE), opened)


def straddle(path: HandPath, step: Step) -> None:
    """Come down, with a finger on either side of it."""
    path.go_straight(_grasps(path, step, _BESIDE))


def grasp(path: HandPath, step: Step) -> None:
    """Bring the fixed finger up to it, so that it stays where it is, and close."""
    path.go_straight(_grasps(path, step, 0.0))
    path.open(0)
    path.hold(min(step.width or USUAL_WIDTH, path.gripper.width(_opening(path, step))))


def lift(path: HandPath, _: Step) -> None:
    """Rise, with whatever is held."""
    path.withdraw(UP)
    path.keep_squeezing()


def _opening(path: HandPath, step: Step) -> float:
    """Per cent."""
    width = max(step.width, USUAL_WIDTH)
    return step.open or path.gripper.opening(width + 2 * _BESIDE + _SLANT)


def _grasps(path: HandPath, step: Step, gap: float) -> list[Goal]:
    """The ways to have the fixed finger so far beside the thing, the best first."""
    room = max(path.gripper.width(_opening(path, step)) - _SLANT, 0) / 2
    half = step.width / 2 or max(room - _BESIDE, 0)
    across, solver = path.gripper.across, path.solver
    goal = Goal(_middle(path, step.point), step.pitch, step.roll, across * min(half + gap, room))

    def rolled(goal: Goal) -> Goal:
        if goal.roll is None and (goal.pitch or 0.0) > SLANTED:
            return attitudes.levelled(goal, solver, across, path.pose)
        if step.yaw is None:
            return goal
        return attitudes.squared(goal, solver, across, path.pose, step.yaw, every=90)

    return [*map(rolled, attitudes.pitched(goal))]


# place


def carry(path: HandPath, step: Step) -> None:
    """Take what is held to above its place."""
    if path.held is None and path.start.may_hold:
        path.hold(USUAL_WIDTH)
    path.approach(_places(path, step), path.pose)
    path.keep_squeezing()


def ease_down(path: HandPath, step: Step) -> None:
    """Begin to lower it. Until the gears have turned round, their friction feels like a surface."""
    goals = _places(path, step)
    above = path.solver.locate(path.pose - path.start.sag, goals[0].offset)[0][2]
    rise = max(above - goals[0].point[2] - _TURNING, (above - goals[0].point[2]) / 2, 0)
    path.go_straight([replace(goal, point=goal.point + UP * rise) for goal in goals])


def lower(path: HandPath, step: Step) -> None:
    """Lower it as far as a surface could be. The driver ends that when it feels one."""
    goals, table = _places(path, step), path.start.scene.zones.table
    above = 0.0 if table is None else goals[0].point[2] - table
    # A rehearsal takes the surface to be where it was said to be.
    path.sink(goals, 0.0 if path.start.assumed else above + TABLE_BAND, _FEELING)


def release(path: HandPath, _: Step) -> None:
    """Let go, and withdraw."""
    path.unload()
    path.open(path.gripper.opening((path.held or 0.0) + _RELEASE))
    path.hold(None)
    path.withdraw()


def _places(path: HandPath, step: Step) -> list[Goal]:
    """From above if that can be. A thing that was taken from the side is put down so, too."""
    if path.held is None:
        raise Refusal(Code.NOTHING_HELD, "the gripper holds nothing. Pick something first.")
    offset, pitch = path.gripper.across * path.held / 2, float(path.solver.locate(path.pose)[1])
    goal = Goal(_middle(path, step.point), step.pitch, step.roll, offset)
    return [*attitudes.pitched(goal, pitch if pitch > STEEP else DOWN)]


# push


def approach_push(path: HandPath, step: Step) -> None:
    """Go above and behind a thing. The fingers stand a little apart, so that it cannot slip off."""
    _check_empty(path)
    forked = path.gripper.at(path.pose, path.gripper.opening(_fork(step)))
    path.approach(_run_ups(path, step), forked)


def come_behind(path: HandPath, step: Step) -> None:
    """Come down behind it."""
    path.go_straight(_run_ups(path, step))


def push(path: HandPath, step: Step) -> None:
    """Go level, until the thing's middle is at the end. A second time makes up what was short."""
    end = _middle(path, [*pushed_to(step)[:2], step.start.point[2]])
    path.go_straight(_pushes(path, step, end), _FEELING)


def pushed_to(step: Step) -> Vector:
    """Where the middle of the fingertips ends."""
    half = (step.width or USUAL_WIDTH) / 2
    end: Vector = step.end.point - heading(step) * (half + _FINGER)
    return end


def heading(step: Step) -> Vector:
    """The level direction of a push."""
    way: Vector = np.subtract(step.end.point, step.start.point) * [1, 1, 0]
    if (length := float(np.linalg.norm(way))) < _SHORTEST_PUSH:
        raise Refusal(Code.BAD_ARGUMENT, "from and to are one place, seen from above.")
    return way / length


def _fork(step: Step) -> float:
    return (step.width or USUAL_WIDTH) / 2


def _run_ups(path: HandPath, step: Step) -> list[Goal]:
    corner = (step.width or USUAL_WIDTH) / np.sqrt(2)
    behind = _middle(path, step.start.point) - heading(step) * (corner + _FINGER + _BESIDE)
    return _pushes(path, step, behind)


def _pushes(path: HandPath, step: Step, point: Vector) -> list[Goal]:
    """The ways to have the fingers side by side about a point, facing the way of the push."""
    across, (x, y, _) = path.gripper.across, heading(step)
    sideways = float(np.degrees(np.arctan2(y, x))) + 90
    goals = attitudes.pitched(Goal(point, offset=across * _fork(step) / 2))
    return [attitudes.squared(g, path.solver, across, path.pose, sideways, 180) for g in goals]


def _check_empty(path: HandPath) -> None:
    if path.held is not None:
        text = "the gripper already holds something. Place it, or open the grip, first."
        raise Refusal(Code.NOT_ALLOWED, text)


def _middle(path: HandPath, given: Sequence[float]) -> Vector:
    """A thing's middle, which is no lower than the table and what is held allow."""
    point, table = np.array(given, dtype=float), path.start.scene.zones.table
    if table is None:
        return point
    if point[2] < table - _UNDERGROUND:
        raise Refusal(
            Code.KEEP_OUT,
            f"Rule 12: {shown(point)} is under the table, whose top is at z = {table:.3f}.",
        )
    point[2] = max(point[2], table + (path.held or 0.0) / 2)
    return point
