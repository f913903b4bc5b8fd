"""A finished check, for a person and for a program."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from fomo_ros.checking.check import Check
from fomo_ros.checking.episode import Verdict
from fomo_ros.checking.faults import Fault
from fomo_ros.checking.survey import Units

_ROWS = 10
_UNITS = {
    Units.DEGREES: "degrees",
    Units.RANGE: "−100 to 100",
    Units.OLD_DEGREES: "degrees from the outstretched arm",
}


def as_json(check: Check) -> dict[str, Any]:
    """Every episode, in the data set's order."""
    episodes = [asdict(verdict) for verdict in check.verdicts]
    for episode in episodes:
        episode["faults"] = [fault["code"].value for fault in episode["faults"]]
    document: dict[str, Any] = _rounded(
        {
            "dataset": str(check.dataset.folder),
            "version": check.dataset.version,
            "robot": check.arms[0].calibration.profile.name,
            "arms": len(check.arms),
            "units": check.survey.units.value,
            "volts": check.arms[0].volts,
            "assumed": check.assumed,
            "notes": check.notes,
            "frames": check.frames,
            "altered_frames": sum(verdict.altered_frames for verdict in check.verdicts),
            "faults": [
                asdict(fault) | {"code": fault.code.value, "text": _sentence(fault)}
                for fault in check.faults
            ],
            "episodes": episodes,
        }
    )
    return document


def as_text(check: Check) -> str:
    """What was checked, the worst episodes, the faults, and the sum of it."""
    table = _table(worst_first(check.verdicts))
    parts = _heading(check), table, _faults(check.faults), check.notes, _summary(check)
    return "\n\n".join(text for part in parts if (text := "\n".join(part)))


def worst_first(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """By faults, then by what happened to the real arm, then by what the guard would do."""

    def badness(verdict: Verdict) -> tuple[float, ...]:
        blocked = sum(span.end_s - span.start_s for span in verdict.blocked)
        altered = verdict.altered_frames / verdict.frames
        return len(verdict.faults), len(verdict.ended), blocked, altered, verdict.worst_mm

    return sorted(verdicts, key=badness, reverse=True)


def _heading(check: Check) -> Iterator[str]:
    survey, arms = check.survey, "one arm" if len(check.arms) == 1 else "two arms"
    yield (
        f"{check.dataset.folder}: {_count(survey.episodes, 'episode')} of {arms}, "
        f"{_count(survey.frames, 'frame')} at {check.dataset.fps:g} Hz."
    )
    if survey.evidence:
        yield f"It is in {_UNITS[survey.units]}, going by {survey.evidence}."
    elif any(verdict.played for verdict in check.verdicts):
        yield f"It is taken to be in {_UNITS[survey.units]}."
    yield "Assumed:"
    yield from (f"  {sentence}" for sentence in check.assumed)


def _table(verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield "episode  frames  altered    worst  what happened"
    for verdict in verdicts[:_ROWS]:
        altered = f"{100 * verdict.altered_frames / verdict.frames:.1f} %"
        figures = (altered, f"{verdict.worst_mm:.0f} mm") if verdict.played else ("-", "-")
        row = f"{verdict.index:>7} {verdict.frames:>7} {figures[0]:>8} {figures[1]:>8}"
        yield f"{row}  {'; '.join(_events(verdict))}".rstrip()
    if len(verdicts) > _ROWS:
        yield f"… and {len(verdicts) - _ROWS:,} that are no worse; --json has them all."


def _events(verdict: Verdict) -> Iterator[str]:
    if verdict.faults:
        yield "FAULT: " + ", ".join(dict.fromkeys(fault.code.value for fault in verdict.faults))
    for ending in verdict.ended[:1]:
        yield f"ended as {ending.code} at {ending.start_s:.1f} s"
    for joint, times in Counter(span.joint for span in verdict.blocked).items():
        first = next(span for span in verdict.blocked if span.joint == joint)
        more = f" and {_count(times - 1, 'time')} more" if times > 1 else ""
        yield f"{joint} blocked at {first.start_s:.1f} s{more}"
    seconds: dict[str, float] = defaultdict(float)
    for span in verdict.limits:
        seconds[span.code] += span.end_s - span.start_s
    yield from (f"{code} for {max(total, 0.1):.1f} s" for code, total in seconds.items())


def _faults(faults: Sequence[Fault]) -> Iterator[str]:
    alike: dict[object, list[Fault]] = defaultdict(list)
    for fault in faults:
        alike[fault.code, fault.joint].append(fault)
    for first, *others in alike.values():
        more = f" The like in {_count(len(others), 'more episode')}." if others else ""
        yield f"FAULT {first.code.value}: {_sentence(first)}{more}"


def _summary(check: Check) -> Iterator[str]:
    played = [verdict for verdict in check.verdicts if verdict.played]
    sentences = [f"{_count(len(check.faults), 'fault')}." if check.faults else "No faults."]
    if frames := sum(verdict.frames for verdict in played):
        altered = sum(verdict.altered_frames for verdict in played)
        share = 100 * altered / frames
        sentences.append(f"The guard would alter {altered:,} of {frames:,} frames ({share:.1f} %).")
    if blocked := sum(bool(verdict.blocked) for verdict in played):
        sentences.append(f"A joint was blocked in {_count(blocked, 'episode')}.")
    yield " ".join(sentences)


def _sentence(fault: Fault) -> str:
    if fault.episode is None:
        return fault.text
    when = "" if fault.at_s is None else f", {fault.at_s:.1f} s"
    return f"Episode {fault.episode}{when}: {fault.text}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 2) if isinstance(value, float) else value
