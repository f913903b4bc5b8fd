"""What the arm measures at the end of a phase: where a thing is, or that the step has failed."""

from dataclasses import replace

import numpy as np

from fomo_ros.model.kinematics import Vector
from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.planning.jaw import USUAL_WIDTH, Gripper, held_width
from fomo_ros.planning.manipulation import heading, pushed_to
from fomo_ros.planning.reach import shown
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import Thing
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.steps import Step

# Metres
_RESTING = 0.006  # from a known surface, within which a thing is on it though nothing was felt
_SHORT = 0.01  # by which a push may fall short


def grasped(scene: PlanningScene, step: Step) -> Thing | None:
    """Where the fingers have closed on a thing."""
    width = held_width(scene)
    return None if width is None else _between_fingers(scene, step, width)


def lifted(scene: PlanningScene, _: Step) -> None:
    """Refuse a pick that ends with an empty gripper."""
    if held_width(scene) is None:
        raise Refusal(
            Code.NOTHING_HELD,
            "The gripper closed on nothing, or lost it on the way up. Look again, and aim at the "
            "middle of the thing.",
        )


def set_down(scene: PlanningScene, step: Step) -> Thing:
    """Where a thing rests. It is not let go of unless something is under it."""
    if (width := held_width(scene)) is None:
        raise Refusal(Code.NOTHING_HELD, "The gripper lost the thing before it was set down.")
    thing = _between_fingers(scene, step, width)
    x, y, z = thing.point
    tops = (
        zone.high[2]
        for zone in scene.zones.solids
        if (zone.low[:2] <= (x, y)).all() and (zone.high[:2] >= (x, y)).all()
    )
    if not (scene.state.command.touched or any(abs(z - width / 2 - t) <= _RESTING for t in tops)):
        raise Refusal(
            Code.NOT_FOUND,
            f"The thing was lowered to {shown(thing.point)}, which is as far as it may go there, "
            "and met no surface. It is still held.",
        )
    expected = max(step.point[2], _table(scene) + width / 2)
    return replace(thing, above_target=z - expected)


def pushed(scene: PlanningScene, step: Step) -> Thing:
    """Where a thing is if it has kept to the fingers. A light one cannot be felt."""
    width = step.width or USUAL_WIDTH
    fingers = _at(scene, width / 4)
    off = fingers - pushed_to(step)
    if (short := -float(off @ heading(step))) > _SHORT:
        raise Refusal(
            Code.STALLED,
            f"The push ended {1000 * short:.0f} mm short: the thing is too heavy, or is blocked.",
        )
    x, y, _ = step.end.point + off
    return _thing(scene, step, np.array([x, y, fingers[2]]), width)


def _between_fingers(scene: PlanningScene, step: Step, width: float) -> Thing:
    return _thing(scene, step, _at(scene, width / 2), width)


def _thing(scene: PlanningScene, step: Step, middle: Vector, width: float) -> Thing:
    height = float(middle[2]) - width / 2 - _table(scene)
    return Thing(step.kind, (middle.round(4) + 0.0).tolist(), width, height)


def _at(scene: PlanningScene, from_fixed_finger: float) -> Vector:
    tip = scene.chain.pose(scene.units.radians(scene.state.measured), scene.chain.tip)
    point: Vector = tip[:3, 3] + tip[:3, :3] @ Gripper(scene).across * from_fixed_finger
    return point


def _table(scene: PlanningScene) -> float:
    return BASE_UNDERSIDE if scene.zones.table is None else scene.zones.table
