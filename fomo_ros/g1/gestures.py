"""The arm actions that may be played. Unitree warns that unlisted ones can make the robot fall."""

import re
from difflib import get_close_matches

from fomo_ros.g1.codes import NONE
from fomo_ros.vocabulary.errors import Code, Refusal

RELEASE = 99
GESTURES = {
    11: "two-hand kiss",
    12: "left kiss",
    13: "right kiss",
    15: "hands up",
    17: "clap",
    18: "high five",
    19: "hug",
    20: "heart",
    21: "right heart",
    22: "reject",
    23: "right hand up",
    24: "x-ray",
    25: "face wave",
    26: "high wave",
    27: "shake hand",
    RELEASE: "release arm",
}
LISTING = ", ".join(f"{name} ({number})" for number, name in GESTURES.items())


def spelling(name: str) -> str:
    """A name without what people vary: case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", name).casefold()


_BY_NAME = {spelling(name): number for number, name in GESTURES.items()} | {
    str(number): number for number in GESTURES
}


def find_gesture(name: str, number: int) -> int:
    """The id for a name, an id (or NONE), or both if they agree."""
    given = [text for text in (name.strip(), "" if number == NONE else str(number)) if text]
    if not given:
        raise Refusal(Code.BAD_ARGUMENT, f"Give action or action_id: {LISTING}.")
    for text in given:
        if spelling(text) not in _BY_NAME or text.startswith("-"):
            raise Refusal(Code.NOT_FOUND, f"No action {text[:40]!r}. {_suggestion(text)}")
    first, *others = {_BY_NAME[spelling(text)] for text in given}
    if others:
        raise Refusal(
            Code.BAD_ARGUMENT, f"action {name[:40]!r} and action_id {number} differ. Give one."
        )
    return first


def _suggestion(text: str) -> str:
    """The gestures that the text is part of, or is spelt like; else all of them."""
    names, wanted = {spelling(name): name for name in GESTURES.values()}, spelling(text)
    near = [key for key in names if len(wanted) > 2 and wanted in key]
    near = near or get_close_matches(wanted, names, cutoff=0.7)
    if not near:
        return f"Allowed: {LISTING}."
    return f"Did you mean {' or '.join(repr(names[key]) for key in near)}?"
