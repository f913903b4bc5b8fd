"""A request as phases, each a path from rest to rest.

A phase ends where the next needs a measurement: how far the arm sags above a thing, and how wide
the thing is. So a request is planned twice: whole, on assumptions, before anything moves; and a
phase at a time, from the arm as it then is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fomo_ros.model.path import MAX_DURATION, STEP, Touch
from fomo_ros.planning import evidence, manipulation
from fomo_ros.planning.hand_path import HandPath, Start
from fomo_ros.planning.jaw import Gripper
from fomo_ros.planning.keyframes import Plan, plan_keyframes
from fomo_ros.safety import rules
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import PlayRequest, Thing
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_TARGETS, check_count
from fomo_ros.vocabulary.steps import Step


class _Part(NamedTuple):
    moves: Callable[[HandPath, Step], None]
    touch: Touch = ""
    evidence: Callable[[PlanningScene, Step], Thing | None] = lambda *_: None
    grasps: bool = False


_PARTS = {
    "reach": [_Part(manipulation.reach)],
    "grip": [_Part(manipulation.grip)],
    "pick": [
        _Part(manipulation.approach_thing),
        _Part(manipulation.straddle, "may"),
        _Part(manipulation.grasp, "may", evidence.grasped, grasps=True),
        _Part(manipulation.lift, "may", evidence.lifted, grasps=True),
    ],
    "place": [
        _Part(manipulation.carry),
        _Part(manipulation.ease_down, "may"),
        _Part(manipulation.lower, "until", evidence.set_down, grasps=True),
        _Part(manipulation.release, "may"),
    ],
    "push": [
        _Part(manipulation.approach_push),
        _Part(manipulation.come_behind, "may"),
        _Part(manipulation.push, "may"),
        _Part(manipulation.push, "may", evidence.pushed),
        _Part(manipulation.withdraw, "may"),
    ],
    "home": [_Part(manipulation.fold)],
}


@dataclass(frozen=True)
class Phase:
    """A part of a request that is played without a pause."""

    plan: Callable[[Start], tuple[Plan, float | None]]  # gives what is held at its end, too
    name: str = ""  # such as "step 2 (pick)"; empty for the keyframes
    touch: Touch = ""
    evidence: Callable[[PlanningScene], Thing | None] = lambda _: None  # it raises a failure
    grasps: bool = False  # something should be held at its end


def phases_of(request: PlayRequest) -> list[Phase]:
    """What a request is played as: its keyframes, and then each step's phases."""
    check_count("steps", request.steps, MAX_TARGETS)
    with_keyframes = request.keyframes or not request.steps
    touch: Touch = "may" if any(keyframe.touches for keyframe in request.keyframes) else ""
    phases = [Phase(partial(_plan_keyframes, request), touch=touch)] if with_keyframes else []
    for number, step in enumerate(request.steps, start=1):
        name = f"step {number} ({step.kind})" if len(request.steps) > 1 else step.kind
        phases += [
            Phase(
                partial(_plan_part, step, name, part),
                name,
                part.touch,
                partial(_judge, step, part),
                part.grasps,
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
        start = Start(scene, plan.rows[-1], np.zeros_like(start.sag), held, bool(may_hold), True)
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


def _plan_keyframes(request: PlayRequest, start: Start) -> tuple[Plan, float | None]:
    plan = plan_keyframes(request.keyframes, start.scene)
    return plan, start.held and Gripper(start.scene).still_held(start.held, plan.rows[-1])


def _plan_part(step: Step, name: str, part: _Part, start: Start) -> tuple[Plan, float | None]:
    try:
        if step.has_pixel:
            raise Refusal(Code.BAD_ARGUMENT, "the guard has no photo. Give it a point.")
        path = HandPath(start, step.speed_dps or rules.DEFAULT_SPEED, bool(part.touch))
        part.moves(path, step)
        return path.plan(), path.held
    except Refusal as refusal:
        raise reworded(refusal, f"{name.capitalize()}: {refusal.text}") from None


def _judge(step: Step, part: _Part, scene: PlanningScene) -> Thing | None:
    return part.evidence(scene, step)
