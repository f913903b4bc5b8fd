"""The extras that the verbs' results share."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeVar

from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.commands import PlayReport
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.verbs import MoveResult, PoseResult, StoredMotion, StoredPose

Extras = dict[str, object]
K = TypeVar("K")


def rounded(value: float) -> float | None:
    """A figure to 0.01, or None where there is no reading."""
    return round(float(value), 2) if math.isfinite(value) else None


def keyed(keys: Iterable[K], degrees: Sequence[float]) -> dict[K, float | None]:
    """Angles by id or name; nothing if there are none."""
    return dict(zip(keys, map(rounded, degrees), strict=False))


def metres(point: Sequence[float]) -> list[float]:
    """A point, to 0.1 mm."""
    return [round(each, 4) + 0.0 for each in point]


def tip(point: Sequence[float]) -> Extras:
    """Where the tip is, if that is known."""
    known = point and all(map(math.isfinite, point))
    return {"tip": metres(point)} if known else {}


def ramp(result: MoveResult | PoseResult, dry_run: bool) -> Extras:
    """The extras of a move or a goto."""
    report = result.report
    if dry_run:
        return rehearsal(result.outcome, report)
    if not report.keyframes:
        return refused_pose(report)
    return ending(result.outcome, report) | {
        "speed_dps": rounded(report.keyframes[0].speed_dps),
        "reached": keyed(result.joint_ids, report.reached_deg),
        "settle_s": rounded(report.settle_s),
    }


def ending(outcome: Outcome, report: PlayReport) -> Extras:
    """How a command that the guard had planned ended."""
    extras: Extras = {
        "ok": outcome.ok,
        "legs": max(report.legs, 1),
        "s": rounded(report.elapsed_s),
        "stopped": outcome.code in (Code.STOPPED, Code.CANCELLED),
        "folded": report.folded,
        "warnings": list(report.warnings),
        **tip(report.tip),
    }
    if not outcome.ok:
        extras |= {"legs_done": report.legs_done, "error": outcome.text}
    if report.stalled:
        extras["stalled"] = stalled(report)
    if report.grasping:
        extras["grasping"] = list(report.grasping)
    if report.things:
        extras["things"] = [
            {
                "action": thing.action,
                "point": metres(thing.point),
                "width": round(thing.width, 4),
                "height": round(thing.height, 4) + 0.0,
            }
            for thing in report.things
        ]
    return extras


def stalled(report: PlayReport) -> dict[str, float | None]:
    """Where each blocked joint is."""
    reached = keyed(report.joint_names, report.reached_deg)
    return {joint: reached.get(joint) for joint in report.stalled}


def refused_pose(report: PlayReport) -> Extras:
    """Where a refused path would have broken its rule, for drawing."""
    if not report.refused_deg:
        return {}
    angles = [rounded(angle) for angle in report.refused_deg]
    return {"refused_deg": angles, "refused_links": list(report.refused_links)}


def rehearsal(outcome: Outcome, report: PlayReport) -> Extras:
    """The extras of a dry run. `preview` is for drawing; the text leaves it out."""
    extras: Extras = {"dry_run": True, "verdict": "ok" if outcome.ok else "refused"}
    if not report.keyframes:
        return extras | refused_pose(report)
    width, path = len(report.joint_names), [rounded(angle) for angle in report.preview_deg]
    return extras | {
        "duration_s": rounded(report.duration_s),
        "legs": report.legs,
        "margin_deg": rounded(report.margin_deg) if report.margin_joint else None,
        "margin_joint": report.margin_joint or None,
        "warnings": list(report.warnings),
        **tip(report.tip),
        "preview": {
            "joint_names": list(report.joint_names),
            "step_s": report.preview_step_s,
            "deg": [path[start : start + width] for start in range(0, len(path), width)],
        },
    }


def leftovers(entries: Iterable[StoredPose | StoredMotion], restorable: Sequence[str]) -> Extras:
    """The saved entries that cannot be used, with the reasons, and those that can be restored."""
    damaged = {entry.name: entry.problem for entry in entries if entry.problem}
    found = {"damaged": damaged, "restorable": list(restorable)}
    return {key: value for key, value in found.items() if value}
