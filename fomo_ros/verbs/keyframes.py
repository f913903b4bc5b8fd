"""Turning servo degrees into the keyframes of a fomo/play goal, and playing it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fomo_ros.arm.profile import Profile
from fomo_ros.errors import Refusal
from fomo_ros.verbs.arm import Arm
from fomo_ros.verbs.requests import JointDegrees, MotionRequest, MoveRequest, PoseRequest, mistake
from fomo_ros.vocabulary.commands import Reference

Target = dict[str, Any]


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


def play(
    arm: Arm,
    label: str,
    keyframes: Sequence[object],
    request: MoveRequest | PoseRequest | MotionRequest,
) -> tuple[Refusal | str, Any]:
    """Have the guard play keyframes. If they are cut short, the refusal says where."""
    switches = {"i_know": request.i_know, "dry_run": request.dry_run}
    ending, report = arm.nodes.play({"keyframes": keyframes, "label": label, **switches})
    if isinstance(ending, Refusal) and report.keyframes:
        ending = Refusal(ending.code, f"{ending.text} {_whereabouts(report)}".strip())
    return ending, report


def _whereabouts(report: Any) -> str:
    sentences = []
    if (total := len(report.keyframes)) > 1:
        played = sum(bool(frame.reached_deg) for frame in report.keyframes)
        sentences.append(f"It ended in keyframe {min(played + 1, total)} of {total}.")
    angles = zip(report.joint_names, report.reached_deg, strict=False)
    if known := [f"{name} {angle:.1f}°" for name, angle in angles if math.isfinite(angle)]:
        sentences.append(f"Last measured: {', '.join(known)}.")
    return " ".join(sentences)
