"""pose: named places."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fomo_ros.model.calibration import HOME_SLACK
from fomo_ros.model.repertoire import HOME, Pose
from fomo_ros.verbs import library
from fomo_ros.verbs.context import Context
from fomo_ros.verbs.keyframes import by_name, place, play, targets
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.commands import Keyframe, Reference
from fomo_ros.vocabulary.verbs import PoseRequest, PoseResult, StoredPose


def pose(context: Context, request: PoseRequest) -> PoseResult:
    """Do the request's action."""
    match request.action:
        case "show":
            result = _show(context, request.name)
        case "save":
            result = _save(context, request)
        case "goto" | "nudge":
            result = _goto(context, request)
        case "delete" | "restore":
            result = PoseResult(library.delete_or_restore(context, context.poses, request))
        case _:
            result = _list(context)
    return replace(result, joint_ids=context.profile.ids)


def offsets_of(context: Context, name: str, more: Mapping[str, float]) -> dict[str, float]:
    """A pose's offsets from home, with `more` added.

    A built-in pose that does not set the gripper leaves it be: it may be holding something.
    """
    found = context.poses.get(name)
    spares = found.builtin and name != HOME
    rel = {
        joint.name: found.rel[joint.name]
        for joint in context.profile.joints
        if found.rel[joint.name] or not (spares and joint.grips)
    }
    return rel | {joint: rel.get(joint, 0.0) + degrees for joint, degrees in more.items()}


def _list(context: Context) -> PoseResult:
    outcome, usable, problems = library.listing(context.poses, _summary)
    poses = [_stored(context, name, found) for name, found in usable.items()]
    poses += [StoredPose(name, problem=problem) for name, problem in problems.items()]
    return PoseResult(outcome, poses=poses, restorable=context.poses.restorable())


def _show(context: Context, name: str) -> PoseResult:
    found = context.poses.get(name)
    stored = _stored(context, name, found)
    lines, absolute = [library.heading(name, found, _summary(found))], []
    if calibration := context.calibration.load_if_valid():
        absolute = (calibration.home + np.array(stored.rel_deg)).tolist()
        angles = (f"{joint} {deg:.1f}" for joint, deg in zip(found.rel, absolute, strict=True))
        lines.append(f"Servo degrees: {', '.join(angles)}.")
    outcome = Outcome.of("\n".join([*lines, library.verdict(stored.out_of_reach)]))
    reachable = not stored.out_of_reach
    return PoseResult(outcome, poses=[stored], absolute_deg=absolute, reachable=reachable)


def _save(context: Context, request: PoseRequest) -> PoseResult:
    name = request.name
    context.poses.check_name(name)
    calibration = context.calibration.load()
    measured = context.at_rest()
    # A joint that rests on its stop reads a tick past its window, and could never go back there.
    inside = np.clip(measured, calibration.low, calibration.high)
    where = np.where(np.abs(inside - measured) <= HOME_SLACK, inside, measured)
    offsets = (np.round(where - calibration.home, 2) + 0.0).tolist()
    found = Pose(dict(zip(context.profile.names, offsets, strict=True)), request.description)
    if request.dry_run:
        text = f"Dry run: the pose {name} would be saved as {_summary(found)}."
    else:
        found, remark = context.poses.save(name, found)
        text = f"Saved the pose {name}: {_summary(found)}.{remark}"
        context.log.write(f"pose save {name}", {"ok": True, "text": text})
    stored = _stored(context, name, found)
    outcome = Outcome.of(f"{text} {stored.out_of_reach}".strip())
    return PoseResult(outcome, poses=[stored], reachable=not stored.out_of_reach)


def _goto(context: Context, request: PoseRequest) -> PoseResult:
    nudge = by_name(context.profile, "nudge", request.nudge)
    pace = Keyframe(speed=request.speed_dps, seconds=request.seconds)
    if request.name:
        ramp = place(context.profile, offsets_of(context, request.name, nudge), pace)
    else:
        ramp = replace(pace, targets=targets(nudge, Reference.FROM_PRESENT))
    label = f"pose {request.name}" if request.name else "nudge"
    played = play(context, label, request, [ramp])
    added = f" ({library.offsets_text(nudge)})" if nudge else ""
    return PoseResult(played.outcome.worded(f"{label}{added}: "), report=played.report)


def _summary(found: Pose) -> str:
    away = {joint: offset for joint, offset in found.rel.items() if offset}
    return f"{library.offsets_text(away)} from home" if away else "every joint at home"


def _stored(context: Context, name: str, found: Pose) -> StoredPose:
    barred = library.out_of_reach(context, [found.rel])
    rel_deg = list(found.rel.values())
    return StoredPose(name, found.description, found.builtin, found.t, rel_deg, "", barred)
