"""Turning a foreign trajectory into a validated path, in its own time or not at all."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fomo_ros.model.path import MAX_ACCELERATION, STEP, accelerations, ramp, top_speed
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.safety import rules
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code

MAX_POINTS = 10_000
NEAR = 3.0  # degrees from the arm within which a point that is due at once is approached
ON_TIME = 0.25  # seconds by which a stamp may be past and still mean "now"

# What is taken for a planner's rounding, in degrees:
_SAME = 0.2  # past a window, or from where a joint that does not move already is
_STANDING = 0.6  # a second, of such a joint's speed
_SPEED_RIPPLE = 0.1  # of a spline through points that are exactly at the speed limit
_CORNER = 1.0  # of a spline through points that are exactly at the acceleration limit


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Waypoints in degrees as the URDF counts, a column for each of `joints`. NaN: not given."""

    joints: list[int]  # indexes in the profile
    times: Angles
    positions: Angles
    velocities: Angles
    accelerations: Angles

    def joined_late(self, seconds: float) -> "Trajectory":
        """What is left when its start is `seconds` past."""
        ahead = self.times > seconds
        derivatives = (self.positions, self.velocities, self.accelerations)
        return Trajectory(
            self.joints, self.times[ahead] - seconds, *(d[ahead] for d in derivatives)
        )


@dataclass(frozen=True, eq=False)
class Course:
    """A validated path whose trajectory begins `lead` seconds into it."""

    rows: Angles
    lead: float
    rounded_by: float  # degrees, at its sharpest corner
    joints: list[int]  # those that the trajectory names; the others stay wherever they are


def plan_trajectory(trajectory: Trajectory, start: Angles, scene: PlanningScene) -> Course:
    """The path from rest at `start` along a trajectory, or its refusal."""
    profile = scene.profile
    times, points, speeds, bends = _waypoints(trajectory, start, scene)
    points = inside_windows(points, times, start, scene)
    rules.check_speeds(points, times, np.nan_to_num(speeds), profile)
    means = np.diff(points, axis=0) / np.diff(times)[:, np.newaxis]
    rules.check_speeds(points[1:], times[1:], means, profile)

    grid = np.arange(math.ceil(times[-1] / STEP - 1e-9) + 1) * STEP
    rows = _curve(times, points, speeds, bends, grid)
    rows = _within_speed(inside_windows(rows, grid, start, scene), scene)
    rows, rounded_by = _round_corners(rows, scene, smooth=not np.isnan(speeds[1:]).any())
    return approached(Course(rows, 0.0, rounded_by, trajectory.joints), start, scene)


def approached(course: Course, start: Angles, scene: PlanningScene) -> Course:
    """A course with a ramp before it, from where the arm is to where it begins."""
    rows = np.where(np.isin(range(len(start)), course.joints), course.rows, start)
    approach = ramp(start, rows[0], top_speed(start, rows[0], scene.profile.speeds))
    rows = np.vstack([start, approach, rows[1:]])
    scene.check(rows)
    return replace(course, rows=rows, lead=course.lead + len(approach) * STEP)


def _waypoints(
    trajectory: Trajectory, start: Angles, scene: PlanningScene
) -> tuple[Angles, Angles, Angles, Angles]:
    """Times, and every joint's positions and derivatives in degrees, from a point at time 0."""
    units, state, given = scene.units, scene.state, trajectory.joints
    signs = units.signs[given]
    points = np.tile(start, (len(trajectory.times), 1))
    points[:, given] = trajectory.positions * signs + units.zero[given]
    # A planner sends a joint that it does not move as it read it: sagged below its goal.
    unmoved = np.zeros(len(start), dtype=bool)
    for reading in (start, state.measured):
        unmoved |= (np.abs(points - reading) <= _SAME).all(axis=0)
    unmoved[given] &= ~(np.abs(trajectory.velocities) > _STANDING).any(axis=0)
    points[:, unmoved] = start[unmoved]

    def spread(values: Angles) -> Angles:
        everyone = np.zeros_like(points)
        everyone[:, given] = values * signs
        everyone[:, unmoved] = 0
        everyone[np.isnan(values[:, 0])] = np.nan
        return everyone

    times, speeds, bends = (
        trajectory.times,
        spread(trajectory.velocities),
        spread(trajectory.accelerations),
    )
    if times[0] == 0:
        _check_near(points[0], start, scene)
        return times, points, speeds, bends
    rest = np.zeros_like(start)
    return (
        np.append(0.0, times),
        np.vstack([start, points]),
        np.vstack([rest, speeds]),
        np.vstack([rest, bends]),
    )


def _check_near(point: Angles, start: Angles, scene: PlanningScene) -> None:
    state = scene.state
    gaps = np.abs(point - np.array([start, state.measured, state.commanded])).min(axis=0)
    if gaps.max() > NEAR:
        index = int(gaps.argmax())
        raise rules.PathRefusal(
            Code.TOO_FAST,
            f"Rule 5: the point at 0.00 s has {scene.profile.names[index]} {gaps[index]:.1f}° "
            f"from where it is; the limit is {NEAR:.0f}°. Give that point a later time_from_start.",
            point,
        )


def inside_windows(rows: Angles, times: Angles, start: Angles, scene: PlanningScene) -> Angles:
    """Rows without what a planner's rounding has put past a window. More than that is refused."""
    inside = np.clip(rows, np.minimum(scene.window[0], start), np.maximum(scene.window[1], start))
    excess = np.abs(rows - inside)
    if found := rules.first(~(excess <= _SAME)):
        joint = found[1]
        row = int(excess[:, joint].argmax())
        radians = scene.units.radians(np.array([rows[row], *scene.window]))[:, joint]
        when = f" at {times[row]:.2f} s"
        refusal = rules.out_of_window(scene.profile, joint, rows[row], scene.window, when)
        in_ros = f"That is {radians[0]:.3f} rad, against {min(radians[1:]):.3f} to "
        text = f"{refusal.text} {in_ros}{max(radians[1:]):.3f} rad."
        raise rules.PathRefusal(refusal.code, text, rows[row])
    return inside


def _curve(times: Angles, points: Angles, speeds: Angles, bends: Angles, grid: Angles) -> Angles:
    """Each segment is a line, a cubic or a quintic, by what both of its ends give."""
    if len(times) == 1:
        return points

    def at_both_ends(values: Angles) -> Mask:
        given: Mask = ~np.isnan(values[:, :1])
        return given[:-1] & given[1:]

    # In the share of each segment's time, a cubic and a line are quintics with particular ends.
    spans, travel = np.diff(times)[:, np.newaxis], np.diff(points, axis=0)
    cubic = at_both_ends(speeds)
    quintic = cubic & at_both_ends(bends)
    v0 = np.where(cubic, speeds[:-1] * spans, travel)
    v1 = np.where(cubic, speeds[1:] * spans, travel)
    a0 = np.where(quintic, bends[:-1] * spans**2, 6 * travel - 4 * v0 - 2 * v1)
    a1 = np.where(quintic, bends[1:] * spans**2, 2 * v0 + 4 * v1 - 6 * travel)
    powers = (
        6 * travel - 3 * (v0 + v1) + (a1 - a0) / 2,
        -15 * travel + 8 * v0 + 7 * v1 + 1.5 * a0 - a1,
        10 * travel - 6 * v0 - 4 * v1 - 1.5 * a0 + a1 / 2,
        a0 / 2,
        v0,
        points[:-1],
    )
    segment = np.searchsorted(times[1:-1], grid, side="right")
    share = np.minimum((grid - times[segment])[:, np.newaxis] / spans[segment], 1.0)
    rows = np.zeros((len(grid), points.shape[1]))
    for coefficients in powers:  # Horner's rule
        rows *= share
        rows += coefficients[segment]
    rows[-1] = points[-1]
    return rows


def _within_speed(rows: Angles, scene: PlanningScene) -> Angles:
    """Flatten a ripple above the speed limit; refuse anything more."""
    most = scene.profile.speeds * STEP
    steps = np.diff(rows, axis=0)
    if (np.abs(steps) <= most).all():
        return rows
    padded = np.vstack([rows[:1], rows, rows[-1:]])
    cone = np.outer(np.arange(len(padded)), most)

    def highest_below(curve: Angles) -> Angles:
        forward = np.minimum.accumulate(curve - cone) + cone
        both_ways: Angles = np.minimum.accumulate((forward + cone)[::-1])[::-1] - cone
        return both_ways

    flattened: Angles = (highest_below(padded) - highest_below(-padded)) / 2
    if np.abs(flattened - padded).max() > _SPEED_RIPPLE:
        times = (np.arange(len(steps)) + 0.5) * STEP
        rules.check_speeds(rows[1:], times, steps / STEP, scene.profile)
    return flattened


def _round_corners(rows: Angles, scene: PlanningScene, smooth: bool) -> tuple[Angles, float]:
    """Average over the shortest time that brings the acceleration within its limit.

    Straight segments meet in corners that no servo can take. A curve that is meant to be smooth
    may be changed only very little.
    """
    sharpness = np.abs(accelerations(rows))
    if sharpness.max() <= MAX_ACCELERATION:
        return rows, 0.0
    widest = 2 * math.ceil(rules.MAX_SPEED * 1.001 / MAX_ACCELERATION / STEP) + 1
    padded = np.pad(rows, ((widest, widest), (0, 0)), mode="edge")
    steps = np.diff(padded, axis=0)
    width = next(
        width
        for width in range(3, widest + 1, 2)
        if np.abs(steps[width:] - steps[:-width]).max() <= MAX_ACCELERATION * width * STEP**2
    )
    padded = padded[widest - width + 1 : len(padded) - widest + width - 1]
    sums = np.cumsum(np.vstack([padded[:1], padded]) - rows[0], axis=0)
    rounded = rows[0] + (sums[width:] - sums[:-width]) / width
    rounded[-1] = rows[-1]
    change = np.abs(rounded[width // 2 : -(width // 2)] - rows)
    if smooth and change.max() > _CORNER:
        joint = int(change.max(axis=0).argmax())
        row = int(sharpness[:, joint].argmax())
        name = scene.profile.names[joint]
        raise rules.too_sharp(name, sharpness[row, joint], row * STEP, rows[row])
    return rounded, float(change.max())
