"""A foreign trajectory as it was sent, and the checks that refuse a malformed one.

Angles are degrees, counted as the URDF counts them. Refusals speak radians, as their senders do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.path import MAX_DURATION
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.planning.trajectory import MAX_POINTS, ON_TIME, Trajectory
from fomo_ros.vocabulary.errors import Code, Refusal

PATH_TOLERANCE = math.degrees(0.35)  # at full speed a healthy joint trails by a third of that
GOAL_TOLERANCE = math.degrees(0.11)  # at LeRobot's low gain, a loaded joint rests 0.10 rad short
GOAL_TIME_TOLERANCE = 2.0  # seconds

_AT_REST = math.degrees(1e-3)  # °/s
_ABSURD = 1e6  # rad


class BadGoal(Refusal):
    """A malformed goal."""

    def __init__(self, text: str) -> None:
        super().__init__(Code.BAD_ARGUMENT, text)


class BadJoints(BadGoal):
    """A goal that names no joint, one twice, or one that the arm lacks."""


class OldStamp(BadGoal):
    """A goal that had ended before it came."""


class Column(NamedTuple):
    """One field of every point: how many values each gives, and all of those in a row."""

    counts: NDArray[np.intp]
    values: Angles


@dataclass(frozen=True, eq=False)
class SentTrajectory:
    """Nothing in it has been checked. A tolerance of 0 is the default, and infinity is off."""

    joint_names: Sequence[str]
    times: Angles
    positions: Column
    velocities: Column
    accelerations: Column
    delay: float | None = None  # seconds from now to its stamp, if it has one
    has_efforts: bool = False
    has_multi_dof: bool = False
    path_tolerance: Sequence[tuple[str, float]] = ()
    goal_tolerance: Sequence[tuple[str, float]] = ()
    goal_time_tolerance: float = 0.0


@dataclass(frozen=True, eq=False)
class TrajectoryGoal:
    """A well-formed trajectory. Tolerances are degrees for every joint; infinite is off."""

    trajectory: Trajectory
    starts_at: float  # on the guard's clock; minus infinity: from its start, whenever that can be
    path_tolerance: Angles
    goal_tolerance: Angles
    goal_time_tolerance: float = GOAL_TIME_TOLERANCE


def check_point_count(count: int) -> None:
    """Refuse a trajectory by its length alone, before anything of it is read."""
    if not 1 <= count <= MAX_POINTS:
        raise BadGoal(f"The goal has {count} points; it may have 1 to {MAX_POINTS}.")


def checked_trajectory(sent: SentTrajectory, profile: Profile) -> Trajectory:
    """The waypoints of a trajectory, or its refusal."""
    check_point_count(len(sent.times))
    if sent.has_multi_dof:
        raise BadGoal("This arm has no multi-DOF joints.")
    joints = _indexes(sent.joint_names, profile, "joint_names")
    if not joints:
        raise BadJoints("The goal names no joints.")
    _check_times(sent.times)
    if sent.has_efforts:
        raise BadGoal("The goal has efforts, but these servos take only positions.")
    tables = (_table(sent, field) for field in ("positions", "velocities", "accelerations"))
    return Trajectory(joints, sent.times, *tables)


def checked_goal(sent: SentTrajectory, profile: Profile, now: float) -> TrajectoryGoal:
    """The goal that a trajectory stands for, or its refusal. `now` is on the guard's clock."""
    trajectory = checked_trajectory(sent, profile)
    duration, last_speeds = trajectory.times[-1], trajectory.velocities[-1]
    if (moving := np.abs(last_speeds) > _AT_REST).any():
        index = int(moving.argmax())
        raise BadGoal(
            f"{sent.joint_names[index]} would still move at {math.radians(last_speeds[index]):.3f} "
            f"rad/s at the last point, {duration:.2f} s; it must be 0."
        )
    delay = sent.delay or 0.0
    if delay < -ON_TIME and delay + duration <= 0:
        raise OldStamp(
            f"By its stamp the trajectory ended {-delay - duration:.2f} s ago. "
            "A stamp of zero means now."
        )
    if max(delay, 0) + duration > MAX_DURATION:
        raise BadGoal(
            f"The trajectory would end in {max(delay, 0) + duration:.1f} s; "
            f"the limit is {MAX_DURATION:.0f} s."
        )
    named = np.isin(range(len(profile.joints)), trajectory.joints)
    # A gripper trails on purpose, so that it closes gently.
    on_path = np.where(named & [not j.grips for j in profile.joints], PATH_TOLERANCE, math.inf)
    at_goal = np.where(named, GOAL_TOLERANCE, math.inf)
    return TrajectoryGoal(
        trajectory,
        -math.inf if sent.delay is None else now + delay,
        _tolerances(on_path, sent.path_tolerance, "path_tolerance", profile),
        _tolerances(at_goal, sent.goal_tolerance, "goal_tolerance", profile),
        sent.goal_time_tolerance if sent.goal_time_tolerance > 0 else GOAL_TIME_TOLERANCE,
    )


def _indexes(names: Sequence[str], profile: Profile, field: str) -> list[int]:
    for place, name in enumerate(names):
        if name not in profile.names:
            known = ", ".join(profile.names)
            raise BadJoints(f"{field} has {name[:60]!r}; the joints are {known}.")
        if name in names[:place]:
            raise BadJoints(f"{field} has {name} twice.")
    return [profile.names.index(name) for name in names]


def _check_times(times: Angles) -> None:
    if not times[0] >= 0:
        raise BadGoal(f"Point 0 is due at {times[0]:g} s; time_from_start cannot be negative.")
    if (stuck := ~(np.diff(times) > 0)).any():
        index = int(stuck.argmax()) + 1
        raise BadGoal(
            f"Point {index} is due at {times[index]:g} s, not after {times[index - 1]:g} s."
        )


def _table(sent: SentTrajectory, field: str) -> Angles:
    """A row for each point; NaN where it leaves a derivative out."""
    column: Column = getattr(sent, field)
    names, counts = sent.joint_names, column.counts
    given = counts == len(names)
    if (wrong := ~given & ((counts > 0) | (field == "positions"))).any():
        index = int(wrong.argmax())
        raise BadGoal(f"Point {index} has {counts[index]} {field} for {len(names)} joints.")
    table = np.full((len(counts), len(names)), np.nan)
    table[given] = column.values.reshape(-1, len(names))
    if (unusable := given[:, np.newaxis] & ~(np.abs(table) < math.degrees(_ABSURD))).any():
        row, joint = np.argwhere(unusable)[0]
        raise BadGoal(
            f"{field} has {math.radians(table[row, joint]):g} for {names[joint]} at "
            f"{sent.times[row]:.2f} s; it must be a finite number below {_ABSURD:g}."
        )
    return table


def _tolerances(
    defaults: Angles, entries: Sequence[tuple[str, float]], field: str, profile: Profile
) -> Angles:
    indexes = _indexes([name for name, _ in entries], profile, field)
    for index, (name, degrees) in zip(indexes, entries, strict=True):
        if not degrees >= 0:
            raise BadGoal(f"{field} of {name} is {math.radians(degrees):g}; give -1, 0 or more.")
        defaults[index] = degrees or defaults[index]
    return defaults
