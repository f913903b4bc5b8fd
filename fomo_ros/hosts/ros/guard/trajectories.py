"""ROS's trajectories in the core's terms. Nothing is judged here."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fomo_ros.control.guard import goals
from fomo_ros.model.profile import Profile

_OFF = -1  # as a tolerance


def read_goal(goal: Any, profile: Profile, ros_now: float) -> goals.TrajectoryGoal:
    """A FollowJointTrajectory goal. `ros_now` is the node's clock, in seconds."""
    now, stamp = time.monotonic(), _seconds(goal.trajectory.header.stamp)
    patience = _seconds(goal.goal_time_tolerance)
    sent = replace(
        read_trajectory(goal.trajectory),
        delay=stamp - ros_now if stamp else None,
        has_multi_dof=bool(goal.multi_dof_trajectory.points),
        path_tolerance=_tolerances(goal.path_tolerance),
        goal_tolerance=_tolerances(goal.goal_tolerance),
        goal_time_tolerance=math.inf if patience == _OFF else patience,
    )
    return goals.checked_goal(sent, profile, now)


def read_trajectory(message: Any) -> goals.SentTrajectory:
    """A JointTrajectory, without its stamp."""
    points = message.points
    goals.check_point_count(len(points))
    return goals.SentTrajectory(
        message.joint_names,
        np.array([_seconds(point.time_from_start) for point in points]),
        _column([point.positions for point in points]),
        _column([point.velocities for point in points]),
        _column([point.accelerations for point in points]),
        has_efforts=any(any(point.effort) for point in points),
    )


def _seconds(moment: Any) -> float:
    return float(moment.sec + moment.nanosec * 1e-9)


def _column(rows: Sequence[Any]) -> goals.Column:
    counts = np.fromiter(map(len, rows), np.intp, len(rows))
    with np.errstate(over="ignore"):  # what is too large for degrees is refused as infinite
        return goals.Column(counts, np.degrees(np.frombuffer(b"".join(rows))))


def _tolerances(entries: Sequence[Any]) -> list[tuple[str, float]]:
    return [(e.name, math.inf if e.position == _OFF else math.degrees(e.position)) for e in entries]
