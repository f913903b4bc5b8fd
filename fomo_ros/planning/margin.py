"""Moving a validated path's goals off what the real arm, which sags and trails, would touch.

Nothing is refused here. The shafts will be between their goals and the lowest that the arm model
lets them sag to, so both of those are given room.
"""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fomo_ros.model.boxes import Depths
from fomo_ros.model.path import STEP, ramp, top_speed
from fomo_ros.model.profile import Angles
from fomo_ros.planning.keyframes import Plan
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Refusal

# Metres
_ROOM = 0.003  # at any speed
_FEEBLE = 0.0005  # a degree: a turn that gains less is hardly made
_SHORT = 0.0005  # of the room, which is not worth another round

# Degrees
_SPACING = 2.0  # of travel, between the poses that are looked at
_EASING = 6.0  # of travel: a shift is held this far to either side, and fades over twice that
_MOST_PUSH = 3.0  # in one round
_MOST_SHIFT = 10.0
_PROBE = 0.1
_WORTH_IT = 0.3
_PLAY = 0.7  # by which backlash may leave a link lower than its sag
_CREEP = 15.0  # a second

_COMPLIANT = (0.25, 0.6)  # shares of the model's sag over which an arm ceases to count as rigid
_UNDERRATED = 1.15  # times the sag that has been learnt
_SWINGS_ON = 15  # steps after it has slowed, for which a shaft may yet overshoot
_MOST_POSES = 1500
_ROUNDS = 8
_SMOOTHING = 10  # steps
_SLOWDOWNS = (1.0, 1.1, 1.25, 1.5, 2.0, 3.0)

_WEAK_SUPPLY = "It went slower than asked, as this supply can lift the arm no faster."
_NO_ROOM = "There was no room to allow for sag, so the arm may have brushed against something."


def with_margin(plan: Plan, scene: PlanningScene) -> Plan:
    """A plan that keeps every rule too, and is shifted and slowed no more than it has to be."""
    scene = _sagging(scene)
    compliance = np.interp(scene.state.estimate.raising, _COMPLIANT, (0.0, 1.0))
    if not (compliance and np.ptp(plan.rows, axis=0).any()):
        return plan
    plan = _within_power(plan, scene)
    rows, unfolded = plan.rows, scene.arm_model.unfolded(plan.rows)[:, 0]
    if not unfolded.any():  # the fold bears the arm
        return plan
    steps = np.diff(rows, axis=0, prepend=rows[:1])
    swing = np.pad(scene.clearance_for(steps / STEP), (_SWINGS_ON, 0))
    room = _ROOM + sliding_window_view(swing, _SWINGS_ON + 1).max(axis=1)
    room *= compliance * unfolded
    if not any(scene.collision(way, room) for way in (rows, rows + _lowest(rows, scene))):
        return plan
    travel = np.abs(steps).max(axis=1).cumsum()
    places = np.linspace(0, travel[-1], min(3 + int(travel[-1] / _SPACING), _MOST_POSES))
    shifts = _shifts(
        _resampled(rows, travel, places), np.interp(places, travel, room), places[1], scene
    )
    if not shifts.any():
        return plan
    low, high = scene.window
    shifted = rows + _resampled(shifts, places, travel)
    shifted = shifted.clip(np.minimum(low, rows), np.maximum(high, rows))
    for slowdown in _SLOWDOWNS:
        slowed = _retimed(plan, shifted, slowdown)
        try:
            scene.check(slowed.rows)
        except Refusal:
            continue
        return slowed
    return replace(plan, remarks=[*plan.remarks, _NO_ROOM])


def closer(plan: Plan, end: Angles, scene: PlanningScene) -> Plan | None:
    """The rest of the way to the `end` that a played plan was kept from, if there is now room."""
    here = scene.state.commanded
    end = np.where([joint.grips for joint in scene.profile.joints], here, end)
    speed = min(
        _CREEP, top_speed(here, end, scene.profile.speeds), *(s.speed for s in plan.stages[-1:])
    )
    rest = with_margin(Plan(np.vstack([here, ramp(here, end, speed)]), [], []), scene)
    gained = np.abs(end - here).max() - np.abs(end - rest.rows[-1]).max()
    if rest.remarks or not (gained > _WORTH_IT or np.array_equal(rest.rows[-1], end)):
        return None
    try:
        scene.check(rest.rows)
    except Refusal:
        return None
    return rest


def _within_power(plan: Plan, scene: PlanningScene) -> Plan:
    """No faster than the supply can lift: a shaft that fell behind would take another way."""
    speeds = np.diff(plan.rows, axis=0) / STEP
    haste = (np.abs(speeds) / scene.arm_model.top_speeds(plan.rows[1:], speeds, scene.state)).max()
    if not haste > 1:
        return plan
    slowed = _retimed(plan, plan.rows, haste)
    try:
        scene.check(slowed.rows)
    except Refusal:
        return plan
    return replace(slowed, remarks=[*plan.remarks, _WEAK_SUPPLY])


def _sagging(scene: PlanningScene) -> PlanningScene:
    """An arm that is seen to sag does so by its whole weight, whatever contact has taught."""
    state = scene.state
    if not (np.abs(state.commanded - state.measured)[scene.profile.folds] > _PLAY).any():
        return scene
    estimate = replace(state.estimate, raising=max(state.estimate.raising, 1.0))
    return replace(scene, state=replace(state, estimate=estimate))


def _lowest(rows: Angles, scene: PlanningScene) -> Angles:
    """What to add to each row of goals for the lowest that the shafts may come to rest."""
    sag = scene.arm_model.sag(rows, scene.state)
    lowest: Angles = sag * _UNDERRATED + sag.clip(-_PLAY, _PLAY)
    return lowest


def _shifts(poses: Angles, room: Depths, spacing: float, scene: PlanningScene) -> Angles:
    """What to add to each of a path's evenly spaced poses: nothing to the first, nor to a jaw."""
    lower = _lowest(poses, scene)
    ways = np.array([poses, poses + lower])
    gaps = np.array([scene.gaps(way) for way in ways])
    # Goals that begin with less room may keep what they have, until they have more. Room that was
    # lost to sag is won back, or each move along the table would spend more of the allowance.
    wanted = np.minimum(np.outer(room, scene.keeps_clear), np.maximum.accumulate(gaps[0]))
    width = min(round(_EASING / spacing), len(poses) - 1)
    onset = np.minimum(np.arange(len(poses)) / max(width, 1), 1)[:, np.newaxis]
    free = (
        onset
        * scene.arm_model.unfolded(poses)
        * [not joint.grips for joint in scene.profile.joints]
    )
    # Lifting comes first: from inside a zone, the nearest way out is often back along the path.
    short, lost = wanted - gaps[1], np.maximum(gaps[0] - gaps[1], 1e-9)
    shares = np.where((short > _SHORT) & (lost > _SHORT), short / lost, 0).max(axis=1).clip(0, 1)
    shifts: Angles = _spread(-lower * shares[np.newaxis, :, np.newaxis], width) * free
    for _ in range(_ROUNDS):
        pushes = [_pushes(way + shifts, wanted, scene) for way in ways]
        if not np.any(pushes * free):
            break
        shifts = (shifts + _spread(np.array(pushes), width) * free).clip(-_MOST_SHIFT, _MOST_SHIFT)
    return shifts


def _pushes(poses: Angles, wanted: Depths, scene: PlanningScene) -> Angles:
    """For each pose, the least turn that gives room to the pair that lacks it most."""
    short, pushes = wanted - scene.gaps(poses), np.zeros_like(poses)
    near = np.flatnonzero(short.max(axis=1) > _SHORT)
    if not len(near):
        return pushes
    pairs, (low, high) = short[near].argmax(axis=1), scene.window
    probes = _PROBE * np.eye(poses.shape[1]) * [not joint.grips for joint in scene.profile.joints]
    probed = [scene.gaps(poses[near] + probe)[np.arange(len(near)), pairs] for probe in probes]
    slopes = (np.array(probed) - (wanted - short)[near, pairs]).T / _PROBE
    slopes *= np.where(slopes > 0, poses[near] < high, poses[near] > low)
    turns = (
        slopes * (short[near, pairs] / (np.square(slopes).sum(axis=1) + _FEEBLE**2))[:, np.newaxis]
    )
    pushes[near] = turns.clip(-_MOST_PUSH, _MOST_PUSH)
    return pushes


def _spread(pushes: Angles, width: int) -> Angles:
    """A smooth curve that is everywhere as large as each way's pushes, unless they are opposed."""

    def windows(values: Angles) -> Angles:
        padded = np.pad(values, ((width, width), (0, 0)), mode="edge")
        return sliding_window_view(padded, 2 * width + 1, axis=0)

    up, down = windows(pushes.max(axis=0)).max(axis=-1), windows(pushes.min(axis=0)).min(axis=-1)
    spread: Angles = windows(up.clip(min=0) + down.clip(max=0)).mean(axis=-1)
    return spread


def _retimed(plan: Plan, rows: Angles, slowdown: float) -> Plan:
    """The plan along other rows, with their kinks smoothed. Its rests last as long as they did."""
    clock = np.cumsum([0, *np.where(np.diff(plan.rows, axis=0).any(axis=1), slowdown, 1.0)])
    steps = np.diff(_resampled(rows, clock, np.arange(np.ceil(clock[-1]) + 1)), axis=0)
    smooth = [np.convolve(joint, np.full(_SMOOTHING, 1 / _SMOOTHING)) for joint in steps.T]
    path = np.vstack([rows[0], rows[0] + np.cumsum(smooth, axis=1).T])
    path[-1] = rows[-1]
    moved = np.interp(clock, [0, clock[-1]], [0, len(path) - 1]).round().astype(int).tolist()
    stages = [
        replace(stage, first_step=moved[stage.first_step], last_step=moved[stage.last_step])
        for stage in plan.stages
    ]
    return Plan(path, stages, plan.remarks)


def _resampled(rows: Angles, along: Angles, places: Angles) -> Angles:
    return np.column_stack([np.interp(places, along, joint) for joint in rows.T])
