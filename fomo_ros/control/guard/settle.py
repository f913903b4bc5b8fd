"""Winning back the room that a path kept for sag, once that can be measured at its end."""

from dataclasses import replace
from functools import partial

import numpy as np

from fomo_ros.control.guard.run import Run
from fomo_ros.control.tasks import Task
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.planning.keyframes import Plan
from fomo_ros.planning.margin import closer
from fomo_ros.planning.phases import joined

SETTLES = 0.3  # seconds: a joint shows its sag, and a jaw its grasp, only once it is still
_STILL = 5.0  # °/s
_NOTICEABLE = 0.2  # degrees
_SHIFTED = "Its goals end {:.1f}° from those asked for, so that it does not sag into anything."


def close_in(run: Run, played: Plan, end: Angles, final: bool = True) -> Task[Plan]:
    """Creep as near to `end` as there is room for. A `final` plan says what is left."""
    if np.array_equal(played.rows[-1], end):
        return played
    yield from run.until(_still, SETTLES)
    if rest := (yield from run.arm.compute(partial(closer, played, end, run.scene()))):
        yield from run.feed(rest.rows, lambda _: None)
        played = joined([played, rest])
    arm_joints = [not joint.grips for joint in run.arm.profile.joints]
    shift = np.abs(played.rows[-1] - end)[arm_joints].max()
    if final and shift > _NOTICEABLE:
        return replace(played, remarks=[*played.remarks, _SHIFTED.format(shift)])
    return played


def _still(state: ArmState) -> bool:
    return all(abs(servo.speed_dps) < _STILL for servo in state.servos)
