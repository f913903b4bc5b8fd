"""What poses and motions have in common: lists, deleting, and how offsets are shown and judged."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from fomo_ros.model.calibration import Calibration
from fomo_ros.model.profile import Angles
from fomo_ros.model.zones import TABLE
from fomo_ros.safety.rules import near_home
from fomo_ros.safety.space import space_of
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


def out_of_reach(
    context: Context, places: Iterable[Mapping[str, float]], touches: bool = False
) -> str:
    """Why the arm cannot go through these offsets, wherever it comes from."""
    try:
        poses = _poses(calibration := context.calibration.load(), places)
    except Refusal as refusal:
        return refusal.text
    try:
        scene = space_of(calibration, load_zones(context.folder), context.chain)
        return _barred(scene.touching() if touches else scene, poses)
    except Refusal:
        return ""  # it is not this entry's fault, and any command says what is wrong


def _poses(calibration: Calibration, places: Iterable[Mapping[str, float]]) -> Angles:
    """Each place in servo degrees, or the refusal of one that is outside the windows."""
    names = calibration.profile.names
    ends = (calibration.home.tolist(), calibration.low.tolist(), calibration.high.tolist())
    joints = dict(zip(names, zip(*ends, strict=True), strict=True))
    reached, poses = dict.fromkeys(joints, 0.0), []
    for offsets in places:
        reached |= offsets
        poses.append([*reached.values()])
        for name, offset in offsets.items():
            home, low, high = joints[name]
            if not low - _ROUNDING <= home + offset <= high + _ROUNDING:
                raise Refusal(
                    Code.OUT_OF_WINDOW,
                    f"It is out of reach: {name} would be at {home + offset:.2f}°, outside its "
                    f"window of {low:.1f}° to {high:.1f}°.",
                )
    degrees: Angles = calibration.home + np.array(poses)
    return degrees


def _barred(scene: PlanningScene, poses: Angles) -> str:
    """Of a way home only the end counts, since the guard goes round what bars that."""
    folded = [not scene.touches and near_home(scene.calibration, pose) for pose in poses]
    homes = [index for index in range(1, len(poses)) if folded[index] and not folded[index - 1]]
    for first, way in zip([0, *homes], np.split(poses, homes), strict=True):
        if found := scene.collision(way[:1]) or scene.collision(way):
            box = found.zone and (
                "the table" if found.zone == TABLE else f"the zone {found.zone!r}"
            )
            when = f" by frame {first + found.row + 1}" if len(poses) > 1 else ""
            return f"It is barred: {found.links[0]} would enter {box or found.links[1]}{when}."
    return ""


def verdict(problem: str) -> str:
    """What `out_of_reach` found, as a sentence either way."""
    return problem or "It lies inside the windows."
