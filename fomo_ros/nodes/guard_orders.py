"""Reading a FollowJointTrajectory goal, and refusing one that is malformed."""

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory

from fomo_ros.arm.path import MAX_DURATION
from fomo_ros.arm.profile import Angles, Profile
from fomo_ros.arm.trajectory import MAX_POINTS, ON_TIME, Trajectory
from fomo_ros.control.guard import following
from fomo_ros.errors import Code, Refusal

Result = FollowJointTrajectory.Result

_AT_REST = 1e-3  # rad/s
_ABSURD = 1e6


class BadGoal(Refusal):
    """A malformed goal, with the action's own code for it."""

    def __init__(self, text: str, error_code: int = Result.INVALID_GOAL) -> None:
        super().__init__(Code.BAD_ARGUMENT, text)
        self.error_code = error_code


def read_order(goal: Any, profile: Profile, ros_now: float) -> following.TrajectoryGoal:
    """The order that a goal stands for. `ros_now` is the node's clock, in seconds."""
    now, points = time.monotonic(), goal.trajectory.points
    if not 1 <= len(points) <= MAX_POINTS:
        raise BadGoal(f"The goal has {len(points)} points; it may have 1 to {MAX_POINTS}.")
    if goal.multi_dof_trajectory.points:
        raise BadGoal("This arm has no multi-DOF joints.")
    names = goal.trajectory.joint_names
    joints = _indexes(names, profile, "joint_names")
    if not joints:
        raise BadGoal("The goal names no joints.", Result.INVALID_JOINTS)
    times = _times(points)
    if any(any(point.effort) for point in points):
        raise BadGoal("The goal has efforts, but these servos take only positions.")
    positions, velocities, accelerations = (
        _table(points, field, names, times)
        for field in ("positions", "velocities", "accelerations")
    )
    if (moving := np.abs(velocities[-1]) > _AT_REST).any():
        index = int(moving.argmax())
        raise BadGoal(
            f"{names[index]} would still move at {velocities[-1, index]:.3f} rad/s at the last "
            f"point, {times[-1]:.2f} s; it must be 0."
        )
    stamp = _seconds(goal.trajectory.header.stamp)
    delay = stamp - ros_now if stamp else 0.0
    if delay < -ON_TIME and delay + times[-1] <= 0:
        raise BadGoal(
            f"By its stamp the trajectory ended {-delay - times[-1]:.2f} s ago. "
            "A stamp of zero means now.",
            Result.OLD_HEADER_TIMESTAMP,
        )
    if max(delay, 0) + times[-1] > MAX_DURATION:
        raise BadGoal(
            f"The trajectory would end in {max(delay, 0) + times[-1]:.1f} s; "
            f"the limit is {MAX_DURATION:.0f} s."
        )
    patience = _seconds(goal.goal_time_tolerance)
    return following.TrajectoryGoal(
        Trajectory(joints, times, positions, velocities, accelerations),
        now + delay if stamp else -math.inf,
        _tolerances(goal, "path_tolerance", following.PATH_TOLERANCE, joints, profile),
        _tolerances(goal, "goal_tolerance", following.GOAL_TOLERANCE, joints, profile),
        min(patience, MAX_DURATION) if patience > 0 else following.GOAL_TIME_TOLERANCE,
    )


def _seconds(moment: Any) -> float:
    return float(moment.sec + moment.nanosec * 1e-9)


def _indexes(names: Sequence[str], profile: Profile, field: str) -> list[int]:
    for place, name in enumerate(names):
        if name not in profile.names:
            known = ", ".join(profile.names)
            text = f"{field} has {name[:60]!r}; the joints are {known}."
            raise BadGoal(text, Result.INVALID_JOINTS)
        if name in names[:place]:
            raise BadGoal(f"{field} has {name} twice.", Result.INVALID_JOINTS)
    return [profile.names.index(name) for name in names]


def _times(points: Sequence[Any]) -> Angles:
    times = np.array([_seconds(point.time_from_start) for point in points])
    if times[0] < 0:
        raise BadGoal(f"Point 0 is due at {times[0]:g} s; time_from_start cannot be negative.")
    if (stuck := np.diff(times) <= 0).any():
        index = int(stuck.argmax()) + 1
        raise BadGoal(
            f"Point {index} is due at {times[index]:g} s, not after {times[index - 1]:g} s."
        )
    return times


def _table(points: Sequence[Any], field: str, names: Sequence[str], times: Angles) -> Angles:
    """A row for each point; NaN where it leaves a derivative out."""
    rows = [getattr(point, field) for point in points]
    lengths = np.fromiter(map(len, rows), int, len(rows))
    given = lengths == len(names)
    if (wrong := ~given & ((lengths > 0) | (field == "positions"))).any():
        index = int(wrong.argmax())
        raise BadGoal(f"Point {index} has {lengths[index]} {field} for {len(names)} joints.")
    table = np.full((len(rows), len(names)), np.nan)
    table[given] = np.frombuffer(b"".join(rows)).reshape(-1, len(names))
    if (unusable := given[:, np.newaxis] & ~(np.abs(table) < _ABSURD)).any():
        row, column = np.argwhere(unusable)[0]
        raise BadGoal(
            f"{field} has {table[row, column]} for {names[column]} at {times[row]:.2f} s; "
            f"it must be a finite number below {_ABSURD:g}."
        )
    return table


def _tolerances(
    goal: Any, field: str, default: float, joints: list[int], profile: Profile
) -> Angles:
    entries = getattr(goal, field)
    tolerances = np.full(len(profile.joints), math.inf)
    tolerances[joints] = default
    if field == "path_tolerance":  # a gripper trails on purpose, so that it closes gently
        tolerances[[joint.grips for joint in profile.joints]] = math.inf
    for index, entry in zip(
        _indexes([e.name for e in entries], profile, field), entries, strict=True
    ):
        if entry.position == -1:
            tolerances[index] = math.inf
        elif entry.position > 0:
            tolerances[index] = entry.position
        elif entry.position != 0:
            raise BadGoal(f"{field} of {entry.name} is {entry.position}; give -1, 0 or more.")
    return tolerances
