"""move: one ramp and the steps, a change of torque and a read, in that order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fomo_ros.planning.aim import aim, head_of, point_of_pixel
from fomo_ros.planning.jaw import gripper_joint
from fomo_ros.verbs.context import Context
from fomo_ros.verbs.keyframes import by_name, play, targets
from fomo_ros.verbs.pixels import LastPhoto
from fomo_ros.verbs.read import read
from fomo_ros.vocabulary.commands import Keyframe, Reference, TorqueRequest
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import mistake
from fomo_ros.vocabulary.steps import KINDS, Step
from fomo_ros.vocabulary.verbs import Degrees, MoveRequest, MoveResult

# It is given the result so far, and adds its own to it.
Part = Callable[[Context, MoveRequest, MoveResult], MoveResult]


def move(context: Context, request: MoveRequest) -> MoveResult:
    """Do each part that was asked for, until one fails."""
    parts: list[tuple[bool, Part]] = [
        (request.moves, _motion),
        (request.switches_torque, _torque),
        (request.reads, lambda context, _, result: read(context, result)),
    ]
    result, done = MoveResult(joint_ids=context.profile.ids), ""
    for part in (part for wanted, part in parts if wanted):
        try:
            result = part(context, request, result)
        except Refusal as refusal:
            raise Refusal(refusal.code, done + refusal.text) from None
        result = replace(result, outcome=result.outcome.worded(done))
        if not result.outcome.ok:
            break
        done = f"{result.outcome.text}\n"
    return result


def _motion(context: Context, request: MoveRequest, result: MoveResult) -> MoveResult:
    only_looks = not (request.to or request.by or request.rel or request.home or request.steps)
    keyframes = [_ramp(context, request)] if request.ramps else []
    steps = _steps(context, request)
    played = play(context, "look" if only_looks else "move", request, keyframes, steps)
    return replace(result, outcome=played.outcome, report=played.report, tip=played.report.tip)


def _steps(context: Context, request: MoveRequest) -> list[Step]:
    """As the guard takes them: with the request's speed, and with points for pixels."""
    if request.steps and request.seconds:
        raise mistake("seconds", f"it times one ramp, not a {request.steps[0].kind}. Give a speed")
    if request.steps and request.torque_off and request.steps[-1].kind != "home":
        raise mistake("torque", "only a folded arm may go limp (rule 7). End with home")
    steps = [replace(step, speed_dps=step.speed_dps or request.speed_dps) for step in request.steps]
    if any(KINDS[step.kind].needs for step in steps if step.kind in KINDS and step.has_pixel):
        gripper_joint(context.profile)
    if not any(step.has_pixel for step in steps):
        return steps
    return [*map(LastPhoto(context).located, steps)]


def _ramp(context: Context, request: MoveRequest) -> Keyframe:
    profile, look = context.profile, _look(context, request)
    named = by_name(profile, "actions", request.to, request.by, request.rel, look)
    if request.torque_off and any(profile.folds[profile.index(name)] for name in named):
        raise mistake(
            "torque",
            "only a folded arm may go limp (rule 7), which contradicts the other targets. Use "
            "home with it",
        )
    to, by = by_name(profile, "to", request.to), by_name(profile, "by", request.by)
    rel = by_name(profile, "rel", request.rel, look)
    if request.aims:
        to |= _aimed(context, request, to, by, rel)
    everything = [
        *targets(to, Reference.ABSOLUTE),
        *targets(by, Reference.FROM_PRESENT),
        *targets(rel, Reference.FROM_HOME),
    ]
    return Keyframe(everything, request.home, request.speed_dps, request.seconds)


def _look(context: Context, request: MoveRequest) -> Degrees:
    if not request.look:
        return {}
    pan, tilt = (context.profile.names[index] for index in head_of(context.profile))
    head = {"pan": pan, "tilt": tilt}
    for joint in request.look.keys() - head.keys():
        raise mistake("look", f"{joint[:40]!r} is neither pan nor tilt")
    return {head[joint]: degrees for joint, degrees in request.look.items()}


def _aimed(
    context: Context, request: MoveRequest, to: Degrees, by: Degrees, rel: Degrees
) -> Mapping[str, float]:
    """The pan and tilt that centre the request's point, once the other joints have arrived."""
    profile = context.profile
    head = [profile.names[index] for index in head_of(profile)]
    if both := [name for name in head if name in {**to, **by, **rel}]:
        raise mistake("look_at", f"it sets {both[0]}, which has another target too")
    calibration, units = context.calibration.load(), context.units
    point = request.look_at_point or _point_of(context, request)
    present = context.at_rest()
    arrived = (calibration.home if request.home else present).copy()
    for offsets, origin in ((to, 0 * present), (by, present), (rel, calibration.home)):
        for name, degrees in offsets.items():
            arrived[profile.index(name)] = origin[profile.index(name)] + degrees
    angles = aim(profile, context.chain, units, arrived, calibration.low, calibration.high, point)
    return dict(zip(head, angles, strict=True))


def _point_of(context: Context, request: MoveRequest) -> Sequence[float]:
    view, pixel = context.photos.last_view(), request.look_at_pixel
    if request.look_at_height is not None:
        return list(LastPhoto(context).point(pixel, request.look_at_height))
    if len(view.joints_deg) != len(context.profile.joints):
        raise Refusal(Code.NO_CAMERA, "The last photo is another robot's. Take a new one.")
    radians, size = context.units.radians(np.array(view.joints_deg)), (view.size[0], view.size[1])
    return list(point_of_pixel(context.profile, context.chain, radians, view.matrix, size, pixel))


def _torque(context: Context, request: MoveRequest, result: MoveResult) -> MoveResult:
    switched = context.ask_guard(TorqueRequest(request.torque_on, request.i_know))
    return replace(result, outcome=switched.outcome, torque_ids=switched.ids)
