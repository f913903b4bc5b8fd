"""What poses and motions have in common: lists, and how their offsets are shown and judged."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fomo_ros.errors import Code, Refusal
from fomo_ros.store.named import Entry, NamedStore
from fomo_ros.verbs.arm import Answer, Arm
from fomo_ros.vocabulary.limits import MAX_DESCRIPTION

_ROUNDING = 1e-6  # degrees


def listing(
    store: NamedStore[Entry],
    summary: Callable[[Entry], str],
    message: Callable[[str, Entry], dict[str, Any]],
) -> Answer:
    """Every entry. Bad ones are named beside the rest; a file with nothing else is an error."""
    usable, problems = store.entries()
    lines = [f"{len(usable)} {store.kind}s:"]
    lines += [f"- {heading(name, entry, summary(entry))}" for name, entry in usable.items()]
    if problems:
        lines.append(f"These entries of {store.path} are kept, but cannot be used:")
        lines += [f"- {name}: {problem}" for name, problem in problems.items()]
    messages = [message(name, entry) for name, entry in usable.items()]
    messages += [{"name": name, "problem": problem} for name, problem in problems.items()]
    text = "\n".join(lines)
    broken = problems and all(entry.builtin for entry in usable.values())
    ending = Refusal(Code.DAMAGED_FILE, text) if broken else text
    return Answer(ending, {f"{store.kind}s": messages})


def heading(name: str, entry: Entry, summary: str) -> str:
    """An entry in one line."""
    words = " ".join(entry.description.split())[:MAX_DESCRIPTION]
    description = f": {words}" if words else ""
    return f"{name} ({'built in' if entry.builtin else 'saved'}; {summary}){description}"


def delete(arm: Arm, store: NamedStore[Entry], name: str, dry_run: bool) -> Answer:
    """Remove a saved entry."""
    text = store.delete(name, dry_run=dry_run)
    if not dry_run:
        arm.log.write(f"{store.kind} delete {name}", {"ok": True, "text": text})
    return Answer(text)


def offsets_text(offsets: Mapping[str, float]) -> str:
    """Offsets such as "pan +40, tilt -7.5"."""
    return ", ".join(f"{name} {round(deg, 2) + 0:+g}" for name, deg in offsets.items())


def reach(arm: Arm, places: Iterable[Mapping[str, float]]) -> tuple[bool, str]:
    """Whether all these offsets lie inside the windows, and a sentence that says so."""
    try:
        calibration = arm.calibration.load()
    except Refusal as missing:
        return False, missing.text
    for offsets in places:
        for name, offset in offsets.items():
            index = arm.profile.index(name)
            angle = calibration.home[index] + offset
            low, high = calibration.low[index], calibration.high[index]
            if not low - _ROUNDING <= angle <= high + _ROUNDING:
                return False, (
                    f"It is out of reach: {name} would be at {angle:.2f}°, outside its window of "
                    f"{low:.1f}° to {high:.1f}°."
                )
    return True, "It lies inside the windows."
