"""The documents of /api/poses, /api/motions, /api/photos and /api/log."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fomo_ros.cockpit.lookout import Folder
from fomo_ros.cockpit.replies import Rejection
from fomo_ros.cockpit.state import Document
from fomo_ros.errors import Code
from fomo_ros.store.entries import motion_entry, pose_entry, printable

_PHOTO = re.compile(r"[A-Za-z0-9_-]{1,100}\.jpg")
_SLACK = 0.3  # degrees: offsets are stored rounded


def poses(folder: Folder) -> Document:
    """Every pose by name, with `ok`, or `why` it cannot be used."""
    usable, problems = folder.stores[0].entries()
    return _damaged(problems, rel_deg={}) | {
        name: pose_entry(pose, folder.profile) | _verdict(folder, pose.builtin, [pose.rel])
        for name, pose in usable.items()
    }


def motions(folder: Folder) -> Document:
    """Every motion by name, likewise."""
    usable, problems = folder.stores[1].entries()
    return _damaged(problems, frames=[]) | {
        name: motion_entry(motion)
        | _verdict(folder, motion.builtin, [frame.rel for frame in motion.frames])
        for name, motion in usable.items()
    }


def photos(folder: Folder, limit: int) -> list[Document]:
    """The newest photos, newest first."""
    found = []
    for path in folder.photos.glob("*.jpg"):
        if _PHOTO.fullmatch(path.name):
            with suppress(OSError):  # deleted meanwhile
                found.append((path.stat(), path.name))
    found.sort(key=lambda each: (each[0].st_mtime_ns, each[1]), reverse=True)
    return [
        {"name": name, "bytes": status.st_size, "url": f"/photos/{name}"}
        for status, name in found[:limit]
    ]


def photo_file(folder: Folder, name: str) -> Path:
    """The file of one photo."""
    if _PHOTO.fullmatch(name) and (folder.photos / name).is_file():
        return folder.photos / name
    raise Rejection(HTTPStatus.NOT_FOUND, Code.NOT_FOUND, f"There is no photo {name[:100]!r}.")


def log(folder: Folder, limit: int) -> list[Document]:
    """The log's last lines, oldest first. fomo-the-arm's lines have no text."""
    lines = []
    for entry in folder.log.tail(limit):
        result, when = entry.get("result"), entry.get("t")
        if isinstance(result, dict) and isinstance(when, int | float) and 0 <= when < 1e11:
            lines.append(
                {
                    "t": when,
                    "route": printable(entry.get("route")),
                    "ok": result.get("ok") is not False,
                    "code": printable(result.get("code")),
                    "text": printable(
                        result.get("text") or result.get("error") or result.get("path")
                    ),
                }
            )
    return lines


def _damaged(problems: Mapping[str, str], **empty: Any) -> Document:
    blank = {"description": "", "builtin": False, "ok": False, **empty}
    return {name: blank | {"why": f"Damaged: {why}"} for name, why in problems.items()}


def _verdict(folder: Folder, builtin: bool, places: Iterable[Mapping[str, float]]) -> Document:
    why = _unreachable(folder, places)
    return {"builtin": builtin, "ok": not why, "why": why}


def _unreachable(folder: Folder, places: Iterable[Mapping[str, float]]) -> str | None:
    calibration = folder.calibration.load_if_valid()
    if not calibration:
        return "The arm is not calibrated."
    for joint, offset in (item for place in places for item in place.items()):
        index = folder.profile.index(joint)
        angle, low, high = (
            calibration.home[index] + offset,
            calibration.low[index],
            calibration.high[index],
        )
        if not low - _SLACK <= angle <= high + _SLACK:
            return f"{joint} would be at {angle:.1f}°, outside {low:.1f}° to {high:.1f}°."
    return None
