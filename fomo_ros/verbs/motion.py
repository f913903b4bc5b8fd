"""motion: named keyframes, typed or shown by hand."""

from collections.abc import Iterable, Iterator
from typing import Any

from fomo_ros.arm.repertoire import MAX_STORED_FRAMES, Motion
from fomo_ros.errors import Code, Refusal
from fomo_ros.verbs.arm import Answer, Arm, prefixed
from fomo_ros.verbs.keyframes import by_name, keyframe, place, play
from fomo_ros.verbs.listing import delete, heading, listing, offsets_text, reach
from fomo_ros.verbs.requests import MotionRequest, joint_degrees
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.limits import FRAME_SPEED

RECORD_SECONDS = 10.0


def motion(arm: Arm, request: MotionRequest) -> Answer:
    """Do the request's action."""
    match request.action:
        case "show":
            return _show(arm, request.name)
        case "run":
            return _run(arm, request, arm.motions.get(request.name))
        case "save":
            arm.motions.check_name(request.name)
            typed = _typed(arm, request)
            return (_run if request.dry_run else _save)(arm, request, typed)
        case "record":
            return _record(arm, request)
        case "delete":
            return delete(arm, arm.motions, request.name, request.dry_run)
        case _:
            return listing(arm.motions, _summary, _message)


def _show(arm: Arm, name: str) -> Answer:
    found = arm.motions.get(name)
    reachable, verdict = reach(arm, (frame.rel for frame in found.frames))
    return Answer(
        f"{heading(name, found, _summary(found))}\n{_frames_text(found)}\n{verdict}",
        {"motions": [_message(name, found)], "reachable": reachable},
    )


def _run(arm: Arm, request: MotionRequest, found: Motion) -> Answer:
    stay = request.stay or (found.stay and not request.go_home)
    keyframes = [
        place(
            arm.profile,
            frame.rel,
            speed_dps=request.speed_dps or frame.speed_dps,
            hold_s=frame.hold_s,
        )
        for frame in found.frames
    ]
    if not stay:
        keyframes.append(keyframe(home=True, speed_dps=request.speed_dps))
    label = f"motion {request.name}"
    ending, report = play(arm, label, keyframes, request)
    return Answer(
        prefixed(f"{label}{'' if stay else ', then home'}: ", ending),
        {"motions": [_message(request.name, found)], "stay": stay, "report": report},
    )


def _save(arm: Arm, request: MotionRequest, new: Motion) -> Answer:
    saved, remark = arm.motions.save(request.name, new)
    text = f"Saved the motion {request.name}: {_summary(saved)}.{remark}"
    arm.log.write(f"motion save {request.name}", {"ok": True, "text": text})
    reachable, verdict = reach(arm, (frame.rel for frame in saved.frames))
    return Answer(
        text if reachable else f"{text} {verdict}",
        {"motions": [_message(request.name, saved)], "reachable": reachable},
    )


def _record(arm: Arm, request: MotionRequest) -> Answer:
    arm.motions.check_name(request.name)  # before a person has shown it in vain
    wanted = {"seconds": request.seconds or RECORD_SECONDS, "i_know": request.i_know}
    ending, response = arm.nodes.guard("record", wanted)
    if isinstance(ending, Refusal):
        return Answer(ending)
    frames = tuple(_changes(response.frames))
    shown = Motion(frames, request.description, request.stay)
    left = "lies folded and limp" if response.folded else "was left upright, and holds there"
    text = f"Recorded to within {response.error_deg:.1f}°; the arm {left}."
    if ending:
        text += f" {ending}"
    if len(frames) > MAX_STORED_FRAMES:
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"{text} It was not saved: it takes {len(frames)} frames, and a motion holds "
            f"{MAX_STORED_FRAMES}. Show a shorter or a smoother one.",
        )
    try:
        saved = _save(arm, request, shown)
    except Refusal as failure:
        text = f"{text} It was not saved: {failure.text} Its frames:\n{_frames_text(shown)}"
        raise Refusal(failure.code, text) from None
    return Answer(prefixed(f"{text}\n", saved.ending), saved.fields)


def _changes(recorded: Iterable[Any]) -> Iterator[MotionFrame]:
    """Recorded frames, each with only the joints that it moves, so that a person can edit them."""
    before: dict[str, float] = {}
    for frame in recorded:
        rel = {each.joint: each.deg for each in frame.rel}
        changed = {joint: deg for joint, deg in rel.items() if deg != before.get(joint)}
        yield MotionFrame(changed or rel, frame.speed_dps, frame.hold_s)
        before = rel


def _typed(arm: Arm, request: MotionRequest) -> Motion:
    parsed = (
        MotionFrame(
            by_name(arm.profile, f"frames.{index}.rel", frame["rel"]),
            frame["speed_dps"] or FRAME_SPEED,
            frame["hold_s"],
        )
        for index, frame in enumerate(request.frames)
    )
    return Motion(tuple(parsed), request.description, request.stay)


def _summary(found: Motion) -> str:
    count = len(found.frames)
    return f"{count} frame{'s' * (count != 1)}, {'then it stays' if found.stay else 'then home'}"


def _frames_text(found: Motion) -> str:
    return "\n".join(
        f"{number}. {offsets_text(frame.rel) or 'no move'} at {frame.speed_dps:g}°/s"
        + (f", hold {frame.hold_s:g} s" if frame.hold_s else "")
        for number, frame in enumerate(found.frames, start=1)
    )


def _message(name: str, found: Motion) -> dict[str, Any]:
    frames = [
        {"rel": joint_degrees(frame.rel), "speed_dps": frame.speed_dps, "hold_s": frame.hold_s}
        for frame in found.frames
    ]
    return {
        "name": name,
        "description": found.description,
        "builtin": found.builtin,
        "t": found.t,
        "frames": frames,
        "stay": found.stay,
    }
