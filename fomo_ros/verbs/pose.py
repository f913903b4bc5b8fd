"""pose: named places."""

from typing import Any

import numpy as np

from fomo_ros.arm.calibration import HOME_SLACK
from fomo_ros.arm.repertoire import HOME, Pose
from fomo_ros.verbs.arm import Answer, Arm, prefixed
from fomo_ros.verbs.keyframes import by_name, keyframe, offset_targets, place, play
from fomo_ros.verbs.listing import delete, heading, listing, offsets_text, reach
from fomo_ros.verbs.requests import PoseRequest
from fomo_ros.vocabulary.commands import Reference


def pose(arm: Arm, request: PoseRequest) -> Answer:
    """Do the request's action."""
    match request.action:
        case "show":
            return _show(arm, request.name)
        case "save":
            return _save(arm, request)
        case "goto" | "nudge":
            return _goto(arm, request)
        case "delete":
            return delete(arm, arm.poses, request.name, request.dry_run)
        case _:
            return listing(arm.poses, _summary, _message)


def _show(arm: Arm, name: str) -> Answer:
    found = arm.poses.get(name)
    reachable, verdict = reach(arm, [found.rel])
    lines, absolute = [heading(name, found, _summary(found))], []
    if calibration := arm.calibration.load_if_valid():
        absolute = list(calibration.home + np.array(list(found.rel.values())))
        angles = (f"{joint} {deg:.1f}" for joint, deg in zip(found.rel, absolute, strict=True))
        lines.append(f"Servo degrees: {', '.join(angles)}.")
    return Answer(
        "\n".join([*lines, verdict]),
        {"poses": [_message(name, found)], "absolute_deg": absolute, "reachable": reachable},
    )


def _save(arm: Arm, request: PoseRequest) -> Answer:
    name = request.name
    arm.poses.check_name(name)
    calibration = arm.calibration.load()
    measured = arm.at_rest()
    # A joint that rests on its stop reads a tick past its window, and could never go back there.
    inside = np.clip(measured, calibration.low, calibration.high)
    where = np.where(np.abs(inside - measured) <= HOME_SLACK, inside, measured)
    offsets = (np.round(where - calibration.home, 2) + 0.0).tolist()
    found = Pose(dict(zip(arm.profile.names, offsets, strict=True)), request.description)
    if request.dry_run:
        text = f"Dry run: the pose {name} would be saved as {_summary(found)}."
    else:
        found, remark = arm.poses.save(name, found)
        text = f"Saved the pose {name}: {_summary(found)}.{remark}"
        arm.log.write(f"pose save {name}", {"ok": True, "text": text})
    reachable, verdict = reach(arm, [found.rel])
    return Answer(
        text if reachable else f"{text} {verdict}",
        {"poses": [_message(name, found)], "reachable": reachable},
    )


def _goto(arm: Arm, request: PoseRequest) -> Answer:
    nudge = by_name(arm.profile, "nudge", request.nudge)
    speed, seconds = request.speed_dps, request.seconds
    if request.name:
        rel = _offsets(arm, request.name)
        nudged = rel | {joint: rel.get(joint, 0.0) + more for joint, more in nudge.items()}
        ramp = place(arm.profile, nudged, speed_dps=speed, seconds=seconds)
    else:
        targets = offset_targets(arm.profile, nudge, Reference.FROM_PRESENT)
        ramp = keyframe(targets, speed_dps=speed, seconds=seconds)
    label = f"pose {request.name}" if request.name else "nudge"
    ending, report = play(arm, label, [ramp], request)
    added = f" ({offsets_text(nudge)})" if nudge else ""
    return Answer(prefixed(f"{label}{added}: ", ending), {"report": report})


def _offsets(arm: Arm, name: str) -> dict[str, float]:
    """A built-in pose that does not set the gripper leaves it be: it may be holding something."""
    found = arm.poses.get(name)
    spares = found.builtin and name != HOME
    return {
        joint.name: found.rel[joint.name]
        for joint in arm.profile.joints
        if found.rel[joint.name] or not (spares and joint.grips)
    }


def _summary(found: Pose) -> str:
    away = {joint: offset for joint, offset in found.rel.items() if offset}
    return f"{offsets_text(away)} from home" if away else "every joint at home"


def _message(name: str, found: Pose) -> dict[str, Any]:
    return {
        "name": name,
        "description": found.description,
        "builtin": found.builtin,
        "t": found.t,
        "rel_deg": list(found.rel.values()),
    }
