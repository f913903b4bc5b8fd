"""move: a stop, one ramp, a change of torque and a read, in that order."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fomo_ros.arm.aiming import aim, head_of, point_of_pixel
from fomo_ros.arm.calibration import Units
from fomo_ros.errors import Code, Refusal
from fomo_ros.verbs.arm import Answer, Arm, prefixed
from fomo_ros.verbs.keyframes import by_name, keyframe, offset_targets, play, target
from fomo_ros.verbs.reading import read
from fomo_ros.verbs.requests import JointDegrees, MoveRequest, mistake
from fomo_ros.vocabulary.commands import Reference


def move(arm: Arm, request: MoveRequest) -> Answer:
    """Do each part that was asked for, until one fails."""
    parts: list[tuple[bool, Callable[[Arm, MoveRequest], Answer]]] = [
        (request.stop, lambda arm, _: Answer(arm.nodes.stop())),
        (request.moves, _ramp),
        (request.switches_torque, _torque),
        (request.reads, lambda arm, _: read(arm)),
    ]
    done = ""
    fields: dict[str, Any] = {}
    for part in (part for wanted, part in parts if wanted):
        try:
            answer = part(arm, request)
        except Refusal as refusal:
            raise Refusal(refusal.code, done + refusal.text) from None
        fields |= answer.fields
        if isinstance(answer.ending, Refusal):
            return Answer(prefixed(done, answer.ending), fields)
        done += f"{answer.ending}\n"
    return Answer(done.removesuffix("\n"), fields)


def _ramp(arm: Arm, request: MoveRequest) -> Answer:
    profile = arm.profile
    look = _look(arm, request)
    named = by_name(profile, "actions", [*request.to, *request.by, *request.rel, *look])
    if request.torque_off and any(profile.folds[profile.index(name)] for name in named):
        raise mistake(
            "torque",
            "only a folded arm may go limp (rule 7), which contradicts the other targets. Use "
            "home with it",
        )
    to, by = by_name(profile, "to", request.to), by_name(profile, "by", request.by)
    rel = by_name(profile, "rel", [*request.rel, *look])
    if request.aims:
        to |= _aimed(arm, request, to, by, rel)
    units = Units.of(profile, arm.calibration.load_if_valid())
    radians = units.radians(np.array([to.get(name, 0.0) for name in profile.names]))
    targets = [
        *(target(name, Reference.ABSOLUTE, radians[profile.index(name)]) for name in to),
        *offset_targets(profile, by, Reference.FROM_PRESENT),
        *offset_targets(profile, rel),
    ]
    ramp = keyframe(
        targets, home=request.home, speed_dps=request.speed_dps, seconds=request.seconds
    )
    label = "move" if request.to or request.by or request.rel or request.home else "look"
    ending, report = play(arm, label, [ramp], request)
    return Answer(ending, {"report": report})


def _look(arm: Arm, request: MoveRequest) -> list[JointDegrees]:
    if not request.look:
        return []
    pan, tilt = (arm.profile.names[index] for index in head_of(arm.profile))
    head = {"pan": pan, "tilt": tilt}
    for offset in request.look:
        if offset["joint"] not in head:
            raise mistake("look", f"{offset['joint'][:40]!r} is neither pan nor tilt")
    return [{"joint": head[offset["joint"]], "deg": offset["deg"]} for offset in request.look]


def _aimed(
    arm: Arm,
    request: MoveRequest,
    to: dict[str, float],
    by: dict[str, float],
    rel: dict[str, float],
) -> dict[str, float]:
    """The pan and tilt that centre the request's point, once the other joints have arrived."""
    profile = arm.profile
    head = [profile.names[index] for index in head_of(profile)]
    if both := [name for name in head if name in to | by | rel]:
        raise mistake("look_at", f"it sets {both[0]}, which has another target too")
    calibration = arm.calibration.load()
    units = Units.of(profile, calibration)
    point: Any = request.look_at_point
    if request.look_at_pixel:
        view = arm.photos.last_view()
        if len(view.joints_deg) != len(profile.joints):
            raise Refusal(Code.NO_CAMERA, "The last photo is another robot's. Take a new one.")
        radians = units.radians(np.array(view.joints_deg))
        size = (view.size[0], view.size[1])
        point = point_of_pixel(
            profile, arm.chain, radians, view.matrix, size, request.look_at_pixel
        )
    present = arm.at_rest()
    arrived = (calibration.home if request.home else present).copy()
    for offsets, origin in ((to, 0 * present), (by, present), (rel, calibration.home)):
        for name, degrees in offsets.items():
            arrived[profile.index(name)] = origin[profile.index(name)] + degrees
    angles = aim(profile, arm.chain, units, arrived, calibration.low, calibration.high, point)
    return dict(zip(head, angles, strict=True))


def _torque(arm: Arm, request: MoveRequest) -> Answer:
    wanted = {"on": request.torque_on, "i_know": request.i_know}
    ending, response = arm.nodes.guard("torque", wanted)
    return Answer(ending, {"torque_ids": list(response.ids)})
