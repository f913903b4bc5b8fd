"""The limits of what a request may hold, and the checks that refuse the rest by field."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import get_args

from fomo_ros.vocabulary.errors import Code, Refusal

NAME = re.compile(r"[A-Za-z0-9_-]{1,48}")
NAME_RULE = "1 to 48 letters, digits, _ or -"
MAX_DESCRIPTION = 500  # characters
MAX_SECONDS = 600.0  # of one ramp, recording or calibration by hand
MAX_TARGETS = 24
MAX_OFFSET = 360.0  # degrees
MAX_FRAMES = 999  # of a motion: enough for the longest recording of a busy hand
MAX_FRAME_HOLD = 30.0  # seconds
FRAME_SPEED = 60.0  # °/s, for a frame that names none


def mistake(field: str, reason: str) -> Refusal:
    """The refusal for one bad field."""
    return Refusal(Code.BAD_ARGUMENT, f"{field}: {reason}.")


def each_once(field: str, angles: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Degrees by joint. A joint that is there twice is refused."""
    named: dict[str, float] = {}
    for joint, degrees in angles:
        if joint in named:
            raise mistake(field, f"{joint[:40]} has two targets in one ramp; give each joint one")
        named[joint] = degrees
    return named


def check_choice(field: str, value: str, choices: object) -> None:
    """Refuse a word that is neither empty nor one of a Literal's."""
    if value and value not in get_args(choices):
        raise mistake(field, f"{value[:40]!r} is not one of {', '.join(get_args(choices))}")


def check_between(field: str, value: float, low: float, high: float) -> None:
    """Refuse a number that is out of range, or not finite."""
    if not math.isfinite(value):
        raise mistake(field, f"{value} is not a finite number")
    if value < low:
        raise mistake(field, f"{value:g} is below {low:g}")
    if value > high:
        raise mistake(field, f"{value:g} is above {high:g}")


def check_count(field: str, items: Sized, most: int) -> None:
    """Refuse too many items."""
    if len(items) > most:
        raise mistake(field, f"there are {len(items)}, and {most} at most are allowed")


def check_angles(field: str, angles: Mapping[str, float], limit: float = math.inf) -> None:
    """Refuse degrees by joint that are too many, or beyond ±`limit`."""
    check_count(field, angles, MAX_TARGETS)
    for joint, degrees in angles.items():
        check_between(f"{field}.{joint[:40]}", degrees, -limit, limit)


def check_coordinates(field: str, values: Sequence[float], names: str) -> None:
    """Refuse anything but nothing, or a number for each of `names`, such as "u, v"."""
    if values and len(values) != len(names.split()):
        raise mistake(field, f"give [{names}], not {len(values)} numbers")
    for value in values:
        check_between(field, value, -1e6, 1e6)


def check_pace(speed: float, seconds: float) -> None:
    """Refuse a bad speed or duration, or both at once."""
    check_between("speed", speed, 0, math.inf)
    check_between("seconds", seconds, 0, MAX_SECONDS)
    if speed and seconds:
        raise mistake("seconds", "give a speed or seconds, not both")


def check_entry(name: str, description: str, action: str, play: str, *, nameless: bool) -> None:
    """Refuse a bad name or description of a pose or a motion. `play` is the action that moves."""
    if action in ("", "list"):
        if name:
            raise mistake("name", f'a list takes none. For {name[:60]}, add action="{play}"')
    elif not (name or nameless):
        raise mistake("name", f"{action} needs one")
    # A file may hold an entry under any name, and its owner must be able to get rid of it.
    if name and action not in ("delete", "restore") and not NAME.fullmatch(name):
        raise mistake("name", f"{name[:60]!r} is not {NAME_RULE}")
    if len(description) > MAX_DESCRIPTION:
        raise mistake("description", f"it is longer than {MAX_DESCRIPTION} characters")


def only_with(selector: str, chosen: str, **fields: tuple[object, str]) -> None:
    """Refuse what would otherwise be ignored, since the caller then believes that it happened."""
    for field, (value, users) in fields.items():
        if value and chosen not in users.split(" or "):
            raise mistake(field, f"this works only with {selector} {users}")
