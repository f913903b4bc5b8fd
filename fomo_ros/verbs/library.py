"""What poses and motions have in common: lists, deleting, and how offsets are shown and judged."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import numpy as np

from fomo_ros.model.calibration import Calibration
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.store.named import Entry, NamedStore
from fomo_ros.store.zones import load_zones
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
    """Why the arm cannot go to each of these offsets in turn, by its windows and zones."""
    try:
        calibration = context.calibration.load()
    except Refusal as missing:
        return missing.text
    ends = (calibration.home.tolist(), calibration.low.tolist(), calibration.high.tolist())
    joints = dict(zip(context.profile.names, zip(*ends, strict=True), strict=True))
    reached, poses = dict.fromkeys(joints, 0.0), []
    for offsets in places:
        reached |= offsets
        poses.append([*reached.values()])
        for name, offset in offsets.items():
            home, low, high = joints[name]
            if not low - _ROUNDING <= home + offset <= high + _ROUNDING:
                return (
                    f"It is out of reach: {name} would be at {home + offset:.2f}°, outside its "
                    f"window of {low:.1f}° to {high:.1f}°."
                )
    return _barred(context, calibration, calibration.home + np.array(poses))


def _barred(context: Context, calibration: Calibration, poses: Angles) -> str:
    """The table is not asked, since a motion may touch it."""
    with suppress(Refusal):  # a command will say what is wrong with the files
        boxes, state = load_zones(context.folder).boxes, context.backend.latest().driver
        if boxes and isinstance(state, ArmState):
            scene = PlanningScene(calibration, state, Zones(None, boxes), context.chain)
            for pair, gap in zip(scene.pairs, scene.gaps(poses).min(axis=0), strict=True):
                if pair.zone and gap < 0:
                    return f"It is barred: {pair.links[0]} would enter the zone {pair.zone!r}."
    return ""


def verdict(problem: str) -> str:
    """What `out_of_reach` found, as a sentence either way."""
    return problem or "It lies inside the windows."
