"""Rule 14: the next stretch of a stream. It ends at rest, and all of it keeps every rule."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fomo_ros.model.boxes import Depths
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles, Mask, Profile, Window
from fomo_ros.model.sag import Sag
from fomo_ros.planning.pursuit import pursue
from fomo_ros.safety import rules
from fomo_ros.safety.collisions import Collision
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.state import Limit

AHEAD = 10  # steps before the braking, which is how long the guard may be held up unnoticed
_LONGEST_BRAKING = 0.25  # seconds, so that a stretch fits into the driver's queue
_CONTACTS = 4  # that one stretch may be shortened for
_NOTICEABLE = 0.5  # degrees past a window: a leader arm on the same stop reads that much apart
_CLOSING = 1e-6  # metres
_MARGIN = 0.002  # metres, at any speed
_PLAY = 0.001  # metres more for a soft arm,
_SWINGING = 1.5  # and this many times the way that its shafts take a link in a step
_NEARING = 0.1  # seconds: the way that is left until a link is near, over this, is a joint's speed
_CAREFUL = 0.003  # metres that each joint may take a link in one step, once it is near
_GRAZE = 0.0002  # metres
_NO_SAG = 0.2  # degrees
_JAW_TRAILS = 5.0  # degrees
_SAME = 1e-6  # degrees


@dataclass(frozen=True, eq=False)
class Stretch:
    """`rows` is None if there is no way but the one that the arm is on, which also ends at rest."""

    rows: Angles | None
    limits: tuple[Limit, ...]
    near: bool  # to something, which makes a stretch several times as slow to work out


def top_speeds(profile: Profile) -> Angles:
    """Each joint's highest speed in a stream, in °/s."""
    return np.minimum(profile.stream_speeds, profile.stream_accelerations * _LONGEST_BRAKING)


def steer(
    scene: PlanningScene, sag: Sag, recent: Angles, target: Angles, speeds: Angles, swing: Angles
) -> Stretch:
    """The way on from two `recent` rows, as near to `target` as the rules allow.

    A joint whose target is NaN brakes. One that would break a rule stops short of that, and the
    others go on. `swing` is how fast the shafts have lately been: they may yet overshoot.
    """
    profile = scene.profile
    goals, limits = _allowed(scene, recent[1], target)
    chase = partial(pursue, recent, accelerations=profile.stream_accelerations, steps=AHEAD)
    rows = chase(goals, speeds)
    margin = _MARGIN + sag.softness * (_PLAY + _SWINGING * float(scene.clearance_for(swing)))
    room = margin + scene.clearance_for(np.diff(rows, axis=0, prepend=recent[:1]) / STEP)
    near = hit = _first_hit(scene, sag, rows, room)
    if hit:
        # Fast servos trail their goals unevenly, and overshoot: near anything, they are slow.
        nearing = np.abs(rows[max(hit[0].row - 1, 0)] - rows[0]) / _NEARING
        careful = _CAREFUL / scene.clearance_for(np.eye(len(speeds))).clip(min=1e-9)
        speeds = np.where(hit[0].joints, np.minimum(speeds, np.maximum(nearing, careful)), speeds)
        hit = _first_hit(scene, sag, rows := chase(goals, speeds), margin)
    if hit and hit[0].depth < _GRAZE:
        # The way out may dip into the margin, on which the arm has come to rest.
        at_the_end = np.append(np.zeros(len(rows) - 1), margin)
        hit = hit if _first_hit(scene, sag, rows, at_the_end) else None
    for attempt in range(1, _CONTACTS + 1):
        if not hit:
            break
        found, pose = hit
        free = rows[max(found.row - 1, 0)]
        closing = _closing(scene, found, pose, rows[found.row] - free)
        _note(limits, found, closing & ~np.isnan(goals), profile)
        # A joint that has been stopped short, and closes again, has to brake for all it is worth.
        brakes = ~(np.abs(goals - free) > _SAME) | (attempt == _CONTACTS)
        goals = np.where(closing, np.where(brakes, np.nan, free), goals)
        hit = _first_hit(scene, sag, rows := chase(goals, speeds), margin)
    free_way = None if hit or not _keeps_rules(scene, recent, rows) else rows
    return Stretch(free_way, tuple(limits), near is not None)


def _allowed(scene: PlanningScene, here: Angles, target: Angles) -> tuple[Angles, list[Limit]]:
    """The target inside the windows (rules 3 and 4), and within the supply's means (rule 8)."""
    profile, (low, high), home = scene.profile, scene.window, scene.calibration.home
    goals, limits = np.clip(target, low, high), []
    for index in np.flatnonzero(np.abs(goals - target) > _NOTICEABLE):
        joint = profile.joints[index]
        text = (
            f"Rule {3 if joint.window is Window.ABOUT_HOME else 4}: {joint.name} is kept inside "
            f"its window of {low[index]:.1f}° to {high[index]:.1f}°."
        )
        limits.append(Limit(Code.OUT_OF_WINDOW.value, (joint.name,), text))
    if (voltage := min(servo.voltage for servo in scene.state.servos)) < rules.MIN_LIFT_VOLTAGE:
        lowered = np.clip(goals, np.minimum(here, home), np.maximum(here, home))
        held = (np.abs(lowered - goals) > _SAME) & [joint.lifts for joint in profile.joints]
        goals = np.where(held, np.where(lowered == here, np.nan, lowered), goals)
        text = (
            f"Rule 8: the supply is {voltage:.1f} V, below the {rules.MIN_LIFT_VOLTAGE:.1f} V "
            "that a lift needs. Check the power supply; the arm may still fold."
        )
        limits += [Limit(Code.POWER.value, _named(profile, held), text)] * bool(held.any())
    return goals, limits


def _first_hit(
    scene: PlanningScene, sag: Sag, rows: Angles, room: float | Depths
) -> tuple[Collision, Angles] | None:
    """The earliest collision of any way that the shafts may take along the rows, and its pose."""
    if len(rows) == 1:
        return None
    lower = sag.at(rows)
    ways = [rows, rows + lower] if np.abs(lower).max() > _NO_SAG else [rows]
    # A jaw closes no faster than it can do so gently, which may be far behind its rows.
    jaws = [joint.grips for joint in scene.profile.joints]
    late = jaws & (np.abs(scene.state.measured - rows[0]) > _JAW_TRAILS)
    if late.any():
        ways.append(np.where(late, scene.state.measured, ways[-1]))
    hits = [(found, way[found.row]) for way in ways if (found := scene.collision(way, room))]
    return min(hits, key=lambda hit: hit[0].row, default=None)


def _closing(scene: PlanningScene, found: Collision, hit: Angles, turns: Angles) -> Mask:
    """The joints that bring a collision about, rather than lead away from it or past it."""
    own = [pair == (found.code, found.links, found.zone) for pair in scene.pairs]
    gaps = scene.gaps(np.vstack([hit, hit - np.diag(turns * found.joints)]))[:, own]
    nearest = gaps[:, gaps[0].argmin()]
    closing: Mask = nearest[1:] > nearest[0] + _CLOSING
    return closing if closing.any() else found.joints


def _keeps_rules(scene: PlanningScene, recent: Angles, rows: Angles) -> bool:
    """Whether the driver would take these rows."""
    joined = np.vstack([recent[:1], rows, rows[-1:]])
    try:
        rules.check_path(joined, scene.calibration, scene.state, streamed=True)
    except rules.PathRefusal:
        return False
    return True


def _note(limits: list[Limit], found: Collision, held: Mask, profile: Profile) -> None:
    text = (
        f"Rule 12: {found.links[0]} is kept out of the zone {found.zone!r}."
        if found.zone
        else f"Rule 13: {found.links[0]} is kept out of {found.links[1]}."
    )
    earlier = [limit for limit in limits if limit.text == text]
    if earlier:
        held = held | np.isin(profile.names, earlier[0].joints)
        limits.remove(earlier[0])
    if held.any():
        limits.append(Limit(found.code.value, _named(profile, held), text))


def _named(profile: Profile, joints: Mask) -> tuple[str, ...]:
    return tuple(name for name, chosen in zip(profile.names, joints, strict=True) if chosen)
