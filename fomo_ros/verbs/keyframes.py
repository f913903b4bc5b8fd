"""Turning servo degrees into the keyframes of a fomo/play goal."""

import math
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any

from fomo_ros.arm.profile import Profile
from fomo_ros.errors import Refusal
from fomo_ros.verbs.requests import JointDegrees, mistake

Target = dict[str, Any]


class Reference(IntEnum):
    """What a JointTarget counts from."""

    ABSOLUTE = 0
    FROM_HOME = 1
    FROM_PRESENT = 2


def by_name(profile: Profile, field: str, angles: Iterable[JointDegrees]) -> dict[str, float]:
    """Angles by joint name. A joint that is unknown, or there twice, is refused."""
    named: dict[str, float] = {}
    for angle in angles:
        try:
            name = profile.names[profile.index(angle["joint"])]
        except Refusal as unknown:
            raise mistake(field, unknown.text.removesuffix(".")) from None
        if name in named:
            raise mistake(field, f"{name} has two targets in one ramp; give each joint one")
        named[name] = angle["deg"]
    return named


def offset_targets(
    profile: Profile, offsets: Mapping[str, float], reference: Reference = Reference.FROM_HOME
) -> list[Target]:
    """Targets so many degrees from home, or from the present."""
    return [
        target(name, reference, math.radians(degrees * profile.signs[profile.index(name)]))
        for name, degrees in offsets.items()
    ]


def target(joint: str, reference: Reference, radians: float) -> Target:
    """A JointTarget."""
    return {"joint": joint, "reference": reference, "position": radians}


def keyframe(
    targets: Sequence[Target] = (),
    *,
    home: bool = False,
    speed_dps: float = 0.0,
    seconds: float = 0.0,
    hold_s: float = 0.0,
) -> dict[str, Any]:
    """A Keyframe."""
    speed = math.radians(speed_dps)
    return {"targets": targets, "home": home, "speed": speed, "seconds": seconds, "hold_s": hold_s}


def place(profile: Profile, offsets: Mapping[str, float], **pace: float) -> dict[str, Any]:
    """The keyframe for offsets from home.

    The fold itself is sent as `home`, for which the guard looks for a way around keep-out zones.
    """
    if len(offsets) == len(profile.joints) and not any(offsets.values()):
        return keyframe((), home=True, **pace)
    return keyframe(offset_targets(profile, offsets), home=False, **pace)


def goal(label: str, keyframes: Sequence[object], *, i_know: bool, dry_run: bool) -> dict[str, Any]:
    """A Play goal."""
    return {"keyframes": keyframes, "label": label, "i_know": i_know, "dry_run": dry_run}
