"""motion: named keyframes, typed or shown by hand."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from fomo_ros.model.repertoire import Motion
from fomo_ros.safety.rules import DEFAULT_SPEED, MAX_HOLD
from fomo_ros.verbs import library
from fomo_ros.verbs.context import Context
from fomo_ros.verbs.keyframes import by_name, place, play
from fomo_ros.verbs.pose import offsets_of
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.commands import Keyframe, MotionFrame, RecordRequest
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.limits import FRAME_SPEED
from fomo_ros.vocabulary.verbs import MotionRequest, MotionResult, StoredMotion

RECORD_SECONDS = 10.0


def motion(context: Context, request: MotionRequest) -> MotionResult:
    """Do the request's action."""
    match request.action:
        case "show":
            return _show(context, request.name)
        case "run":
            found = (
                _typed(context, request) if request.frames else context.motions.get(request.name)
            )
            return _run(context, request, found)
        case "save":
            context.motions.check_name(request.name)
            return (_run if request.dry_run else _save)(context, request, _typed(context, request))
        case "record":
            return _record(context, request)
        case "delete" | "restore":
            return MotionResult(library.delete_or_restore(context, context.motions, request))
        case _:
            return _list(context)


def _list(context: Context) -> MotionResult:
    outcome, usable, problems = library.listing(context.motions, _summary)
    motions = [_stored(context, name, found) for name, found in usable.items()]
    motions += [StoredMotion(name, problem=problem) for name, problem in problems.items()]
    return MotionResult(outcome, motions, restorable=context.motions.restorable())


def _show(context: Context, name: str) -> MotionResult:
    found = context.motions.get(name)
    stored, heading = _stored(context, name, found), library.heading(name, found, _summary(found))
    text = f"{heading}\n{_frames_text(found)}\n{library.verdict(stored.out_of_reach)}"
    return MotionResult(Outcome.of(text), [stored], not stored.out_of_reach)


def _run(context: Context, request: MotionRequest, found: Motion) -> MotionResult:
    stay, tempo = request.stay or (found.stay and not request.go_home), request.tempo or 1.0

    def pace(speed: float, hold_s: float = 0.0) -> Keyframe:
        speed = (request.speed_dps or speed) * tempo
        return Keyframe(speed=speed, hold_s=min(hold_s / tempo, MAX_HOLD), touches=found.taught)

    keyframes = [
        place(context.profile, frame.rel, pace(frame.speed_dps, frame.hold_s))
        for frame in found.frames
    ]
    if not stay:
        keyframes.append(replace(pace(DEFAULT_SPEED), home=True, touches=False))
    label = f"motion {request.name}".strip()
    played = play(context, label, request, keyframes)
    outcome = played.outcome.worded(f"{label}{'' if stay else ', then home'}: ")
    stored = _stored(context, request.name, found)
    return MotionResult(outcome, [stored], stay=stay, report=played.report)


def _save(context: Context, request: MotionRequest, new: Motion) -> MotionResult:
    saved, remark = context.motions.save(request.name, new)
    text = f"Saved the motion {request.name}: {_summary(saved)}.{remark}"
    context.log.write(f"motion save {request.name}", {"ok": True, "text": text})
    stored = _stored(context, request.name, saved)
    outcome = Outcome.of(f"{text} {stored.out_of_reach}".strip())
    return MotionResult(outcome, [stored], not stored.out_of_reach)


def _record(context: Context, request: MotionRequest) -> MotionResult:
    context.motions.check_name(request.name)  # before a person has shown it in vain
    seconds = request.seconds or RECORD_SECONDS
    recorded = context.ask_guard(RecordRequest(seconds, request.i_know))
    if not recorded.outcome.ok:
        return MotionResult(recorded.outcome)
    shown = Motion(tuple(_changes(recorded.frames)), request.description, request.stay, taught=True)
    left = "lies folded and limp" if recorded.folded else "was left upright, and holds there"
    text = f"Recorded to within {recorded.error_deg:.1f}°; the arm {left}. {recorded.outcome.text}"
    text = text.strip()
    try:
        saved = _save(context, request, shown)
    except Refusal as failure:
        text = f"{text} It was not saved: {failure.text} Its frames:\n{_frames_text(shown)}"
        raise Refusal(failure.code, text) from None
    return replace(saved, outcome=saved.outcome.worded(f"{text}\n"))


def _changes(recorded: Iterable[MotionFrame]) -> Iterator[MotionFrame]:
    """Recorded frames, each with only the joints that it moves, so that a person can edit them."""
    before: Mapping[str, float] = {}
    for frame in recorded:
        changed = {joint: deg for joint, deg in frame.rel.items() if deg != before.get(joint)}
        yield replace(frame, rel=changed or frame.rel)
        before = frame.rel


def _typed(context: Context, request: MotionRequest) -> Motion:
    frames = []
    for index, frame in enumerate(request.frames):
        rel = by_name(context.profile, f"frames.{index}.rel", frame.rel)
        rel = offsets_of(context, frame.pose, rel) if frame.pose else rel
        frames.append(MotionFrame(rel, frame.speed_dps or FRAME_SPEED, frame.hold_s))
    return Motion(tuple(frames), request.description, request.stay)


def _summary(found: Motion) -> str:
    count = len(found.frames)
    return f"{count} frame{'s' * (count != 1)}, {'then it stays' if found.stay else 'then home'}"


def _frames_text(found: Motion) -> str:
    return "\n".join(
        f"{number}. {library.offsets_text(frame.rel) or 'no move'} at {frame.speed_dps:g}°/s"
        + (f", hold {frame.hold_s:g} s" if frame.hold_s else "")
        for number, frame in enumerate(found.frames, start=1)
    )


def _stored(context: Context, name: str, found: Motion) -> StoredMotion:
    barred = library.out_of_reach(context, (frame.rel for frame in found.frames), found.taught)
    return StoredMotion(
        name, found.description, found.builtin, found.t, found.frames, found.stay, "", barred
    )
