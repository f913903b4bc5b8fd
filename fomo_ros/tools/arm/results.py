"""Calling the bridge, and the extras that the verbs' results share."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Any

from fomo_ros.errors import Code
from fomo_ros.tools.definition import Graph
from fomo_ros.verbs.requests import MAX_SECONDS

# Seconds. A bridge that dies is noticed by its heartbeat, long before any of these.
QUICK = 45.0
LONG = MAX_SECONDS + 120.0

Extras = dict[str, Any]


def ask(graph: Graph, verb: str, request: Any, timeout: float) -> Any:
    """Send one of verbs.requests to its service."""
    kind = f"fomo_msgs/srv/{verb.capitalize()}"
    return graph.call(f"fomo/{verb}", kind, dataclasses.asdict(request), timeout)


def rounded(value: float) -> float | None:
    """A figure to 0.01, or None where there is no reading."""
    return round(float(value), 2) if math.isfinite(value) else None


def keyed(keys: Iterable[Any], degrees: Sequence[float]) -> dict[Any, float | None]:
    """Angles by id or name; nothing if there are none."""
    return dict(zip(keys, map(rounded, degrees), strict=False))


def ramp(response: Any, dry_run: bool) -> Extras:
    """The extras of a move or a goto."""
    report = response.report
    if dry_run:
        return rehearsal(response)
    if not report.keyframes:
        return {}
    return ending(response) | {
        "speed_dps": rounded(report.keyframes[0].speed_dps),
        "reached": keyed(response.joint_ids, report.reached_deg),
        "settle_s": rounded(report.settle_s),
    }


def ending(response: Any) -> Extras:
    """How a command that reached the guard ended."""
    outcome, report = response.outcome, response.report
    extras = {
        "ok": outcome.ok,
        "legs": max(report.legs, 1),
        "s": rounded(report.elapsed_s),
        "stopped": outcome.code in (Code.STOPPED, Code.CANCELLED),
        "folded": report.folded,
        "warnings": list(report.warnings),
    }
    if not outcome.ok:
        extras |= {"legs_done": report.legs_done, "error": outcome.text}
    if report.stalled:
        reached = keyed(report.joint_names, report.reached_deg)
        extras["stalled"] = {joint: reached.get(joint) for joint in report.stalled}
    if report.grasping:
        extras["grasping"] = list(report.grasping)
    return extras


def rehearsal(response: Any) -> Extras:
    """The extras of a dry run. `preview` is for drawing; the text leaves it out."""
    report = response.report
    extras: Extras = {"dry_run": True, "verdict": "ok" if response.outcome.ok else "refused"}
    if not report.keyframes:
        return extras
    width, path = len(report.joint_names), [rounded(angle) for angle in report.preview_deg]
    return extras | {
        "duration_s": rounded(report.duration_s),
        "legs": report.legs,
        "margin_deg": rounded(report.margin_deg) if report.margin_joint else None,
        "margin_joint": report.margin_joint or None,
        "warnings": list(report.warnings),
        "preview": {
            "joint_names": list(report.joint_names),
            "step_s": report.preview_step_s,
            "deg": [path[start : start + width] for start in range(0, len(path), width)],
        },
    }


def problems(entries: Iterable[Any]) -> Extras:
    """The saved poses or motions that cannot be used, with the reasons."""
    damaged = {entry.name: entry.problem for entry in entries if entry.problem}
    return {"damaged": damaged} if damaged else {}
