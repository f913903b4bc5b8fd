"""An incident in a few plain sentences: of all that a recording shows, what explains it best."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fomo_ros.recorder import findings
from fomo_ros.recorder.findings import Cause, Finding
from fomo_ros.recorder.recording import Recording
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.reads import LogEntry
from fomo_ros.vocabulary.records import Event, Incident

Finder = Callable[[Recording, Recording], Finding | None]

_NEAR = (-1.5, 1.0)  # seconds about an incident in which its cause shows
_A_MOMENT = 2.0  # seconds

# What can bring each trigger about. Each may cause the later ones' signs, and not the reverse.
_SUSPECTS: dict[str, Sequence[Finder]] = {
    Code.STALLED: (findings.supply, findings.heat, findings.blocked),
    Code.POWER: (findings.supply, findings.rule),
    Code.SERVO_SILENT: (findings.supply, findings.cable),
    Code.SERVO_FAULT: (findings.supply, findings.heat, findings.cable, findings.blocked),
    Code.NO_ARM: (findings.cable,),
    Code.OVERHEATED: (findings.heat,),
    Code.INTERRUPTED: (findings.lost_sender,),
    Code.STOPPED: (findings.stop, findings.blocked),
}
_HARDWARE = (findings.supply, findings.cable, findings.heat)
_OTHERS = (findings.blocked, findings.late_sender, findings.held_up, findings.rule, findings.stop)


def explain(incident: Incident, trigger: Event, recording: Recording) -> Incident:
    """The same incident, with its cause and its text. The trigger is at the recording's time 0."""
    saved = trigger.kind == "saved"
    found = _notable(recording) if saved else _suspects(trigger, recording)
    best, *others = found or [_nothing() if saved else _unexplained(trigger)]
    began = findings.last(recording.between(-float("inf"), best.t), "command", "stream")
    if best.cause is Cause.RULE and not best.joint:  # a refusal, which names its own caller
        began = None
    sentences = [
        f"{-best.t:.0f} s before it was saved:" if saved and best.t < -_A_MOMENT else "",
        _activity(began, recording, best.t),
        best.seen,
        *([best.verdict, best.advice, *map(_aside, others)] if saved else _weighed(best, others)),
    ]
    return replace(
        incident,
        code=best.code,
        cause=best.cause.value,
        joint=best.joint or next((other.joint for other in others if not saved), ""),
        caller=began.caller if began and best.cause is not Cause.STOP else best.caller,
        sure=best.sure and (saved or not _rival(best, others)),
        text=" ".join(filter(None, sentences)),
    )


def refusal_explained(entry: LogEntry) -> Incident | None:
    """A line of the log, if it is a rule's refusal."""
    found = None if entry.ok else findings.refusal(Event(0.0, "end", entry.code, entry.caller))
    if not found:
        return None
    text = f"{found.seen} {entry.text}"
    return Incident("", entry.t, entry.code, found.cause.value, caller=entry.caller, text=text)


def _suspects(trigger: Event, recording: Recording) -> list[Finding]:
    """The findings that could explain a trigger; first the deepest cause that is sure."""
    near = recording.between(*_NEAR)
    found = filter(None, (find(recording, near) for find in _SUSPECTS.get(trigger.code, ())))
    return sorted(found, key=lambda each: not each.sure)


def _notable(recording: Recording) -> list[Finding]:
    """With no trigger to go by: faults of the hardware, and then whatever came last."""
    before = recording.between(-float("inf"), 0.0)
    hardware = [found for find in _HARDWARE if (found := find(recording, before))]
    others = [found for find in _OTHERS if (found := find(recording, before))]
    others.sort(key=lambda each: -each.t)
    grave = [each for each in hardware if each.sure or each.code == Code.SERVO_SILENT.value]
    return [*grave, *others, *(each for each in hardware if each not in grave)]


def _rival(best: Finding, others: Sequence[Finding]) -> Finding | None:
    """A supply that sags a little may have stalled a joint, or sag because one is blocked."""
    return next(
        (o for o in others if o.cause is Cause.SUPPLY and best.cause is Cause.BLOCKED), None
    )


def _weighed(best: Finding, others: Sequence[Finding]) -> list[str]:
    if rival := _rival(best, others):
        undecided = "The evidence does not decide between a thing in its way and a weak supply."
        return [rival.seen, undecided, best.advice, f"If there is nothing: {rival.advice}"]
    return [*(other.seen for other in others), best.verdict, best.advice]


def _aside(finding: Finding) -> str:
    when = f", {-finding.t:.0f} s before" if finding.t < -_A_MOMENT else ""
    said = finding.verdict if finding.cause in (Cause.RULE, Cause.STOP) else finding.seen
    return f"Also{when}: {said}"


def _activity(began: Event | None, recording: Recording, t: float) -> str:
    if began is None:
        return ""
    caller = began.caller or "A caller that gave no name"
    if findings.ended(recording, began, t - _A_MOMENT):
        return f"The arm was at rest, last moved by {caller}."
    return f"{caller} was streaming." if began.kind == "stream" else f"{caller} ran {began.text!r}."


def _unexplained(trigger: Event) -> Finding:
    joint = trigger.joints[0] if trigger.joints else ""
    if trigger.code in (Code.INTERRUPTED, Code.INTERNAL):
        verdict = "The arm itself was sound: a part of the host was held up, failed or was ended."
        advice = "See what the host has printed, and whether the computer is overloaded."
        return Finding(Cause.HOST, trigger.code, 0.0, trigger.text, verdict, advice)
    verdict = "The supply, the cables and the heat show nothing, so the evidence does not decide."
    advice = "Run `fomo doctor`, and look at the curves with `fomo why --mcap`."
    return Finding(Cause.UNCLEAR, trigger.code, 0.0, trigger.text, verdict, advice, joint, False)


def _nothing() -> Finding:
    seen = "Nothing went wrong in the 30 s before it was saved:"
    verdict = (
        "the supply was steady, every servo answered, none was warm, and no rule held it back."
    )
    return Finding(Cause.NOTHING, "", 0.0, seen, verdict, "")
