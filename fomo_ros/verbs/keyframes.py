"""Turning degrees by joint into keyframes, and having the guard play them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from fomo_ros.model.profile import Profile
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.commands import (
    Keyframe,
    PlayReport,
    PlayRequest,
    PlayResult,
    Reference,
    Target,
)
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.limits import each_once, mistake
from fomo_ros.vocabulary.steps import Step
from fomo_ros.vocabulary.verbs import MotionRequest, MoveRequest, PoseRequest


def by_name(profile: Profile, field: str, *groups: Mapping[str, float]) -> dict[str, float]:
    """Angles by joint name. A joint that is unknown, or there twice, is refused."""

    def name(joint: str) -> str:
        try:
            return profile.names[profile.index(joint)]
        except Refusal as unknown:
            raise mistake(field, unknown.text.removesuffix(".")) from None

    return each_once(field, ((name(j), deg) for group in groups for j, deg in group.items()))


def targets(degrees: Mapping[str, float], reference: Reference) -> list[Target]:
    """A target for each of these joints."""
    return [Target(joint, angle, reference) for joint, angle in degrees.items()]


def place(profile: Profile, offsets: Mapping[str, float], pace: Keyframe) -> Keyframe:
    """The keyframe for offsets from home.

    The fold itself is sent as `home`, for which the guard looks for a way round what bars it.
    """
    if len(offsets) == len(profile.joints) and not any(offsets.values()):
        return replace(pace, home=True)
    return replace(pace, targets=targets(offsets, Reference.FROM_HOME))


def play(
    context: Context,
    label: str,
    request: MoveRequest | PoseRequest | MotionRequest,
    keyframes: Iterable[Keyframe],
    steps: Sequence[Step] = (),
) -> PlayResult:
    """Have the guard play. If that is cut short, the text says where."""
    command = PlayRequest(tuple(keyframes), steps, label, request.i_know, request.dry_run)
    result = context.ask_guard(command)
    if result.outcome.ok or not result.report.keyframes:
        return result
    where = _whereabouts(result.report, in_steps=bool(steps))  # the guard names the step itself
    return replace(result, outcome=result.outcome.worded(after=where))


def _whereabouts(report: PlayReport, in_steps: bool) -> str:
    text = ""
    if (total := len(report.keyframes)) > 1 and not in_steps:
        played = sum(bool(frame.reached_deg) for frame in report.keyframes)
        text += f" It ended in keyframe {min(played + 1, total)} of {total}."
    angles = zip(report.joint_names, report.reached_deg, strict=False)
    if known := [f"{name} {angle:.1f}°" for name, angle in angles if math.isfinite(angle)]:
        text += f" Last measured: {', '.join(known)}."
    return text
