"""What poses and motions have in common: lists, deleting, and how offsets are shown and judged."""

from collections.abc import Callable, Iterable, Mapping

from fomo_ros.store.named import Entry, NamedStore
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_DESCRIPTION
from fomo_ros.vocabulary.verbs import MotionRequest, PoseRequest

_ROUNDING = 1e-6  # degrees


def listing(
    store: NamedStore[Entry], summary: Callable[[Entry], str]
) -> tuple[Outcome, Mapping[str, Entry], Mapping[str, str]]:
    """Every entry. Bad ones are named beside the rest; a file with nothing else is an error."""
    usable, problems = store.entries()
    lines = [f"{len(usable)} {store.kind}s:"]
    lines += [f"- {heading(name, entry, summary(entry))}" for name, entry in usable.items()]
    if problems:
        lines.append(f"These entries of {store.path} are kept, but cannot be used:")
        lines += [f"- {name}: {problem}" for name, problem in problems.items()]
    text = "\n".join(lines)
    broken = problems and all(entry.builtin for entry in usable.values())
    return Outcome.of(Refusal(Code.DAMAGED_FILE, text) if broken else text), usable, problems


def heading(name: str, entry: Entry, summary: str) -> str:
    """An entry in one line."""
    words = " ".join(entry.description.split())[:MAX_DESCRIPTION]
    description = f": {words}" if words else ""
    return f"{name} ({'built in' if entry.builtin else 'saved'}; {summary}){description}"


def delete_or_restore(
    context: Context, store: NamedStore[Entry], request: PoseRequest | MotionRequest
) -> Outcome:
    """Remove a saved entry, or bring back the one that was last removed or replaced."""
    change = store.delete if request.action == "delete" else store.restore
    text = change(request.name, dry_run=request.dry_run)
    if not request.dry_run:
        route = f"{store.kind} {request.action} {request.name[:60]}"
        context.log.write(route, {"ok": True, "text": text})
    return Outcome.of(text)


def offsets_text(offsets: Mapping[str, float]) -> str:
    """Offsets such as "pan +40, tilt -7.5"."""
    return ", ".join(f"{name} {round(deg, 2) + 0:+g}" for name, deg in offsets.items())


def out_of_reach(context: Context, places: Iterable[Mapping[str, float]]) -> str:
    """Why not all of these offsets lie inside the windows; empty if they do."""
    try:
        calibration = context.calibration.load()
    except Refusal as missing:
        return missing.text
    ends = (calibration.home.tolist(), calibration.low.tolist(), calibration.high.tolist())
    joints = dict(zip(context.profile.names, zip(*ends, strict=True), strict=True))
    for offsets in places:
        for name, offset in offsets.items():
            home, low, high = joints[name]
            if not low - _ROUNDING <= home + offset <= high + _ROUNDING:
                return (
                    f"It is out of reach: {name} would be at {home + offset:.2f}°, outside its "
                    f"window of {low:.1f}° to {high:.1f}°."
                )
    return ""


def verdict(problem: str) -> str:
    """What `out_of_reach` found, as a sentence either way."""
    return problem or "It lies inside the windows."
