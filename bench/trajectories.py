"""A FollowJointTrajectory client, in the form of tools for caller.py."""

from functools import cache
from typing import Any

import numpy as np
import rclpy
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectoryPoint

from bench.devices import PROFILE
from fomo_ros.model.calibration import Units
from fomo_ros.settings import ros_namespace
from fomo_ros.sim.servos.robot import true_calibration

SPACING = 0.02  # seconds between the points of a sweep
_SWING = (-30.0, 25.0, -40.0, -40.0, 30.0, 20.0)  # degrees from home, for each joint
_LEAD_IN = 2.0  # seconds to reach the first point from wherever the arm is
_PERIOD = 5.0  # seconds for one swing out and back
_TIMEOUT = 15.0  # seconds; an action's client is not told of its server's death
_CODES = {"Stopped": "stopped", "Rule 12": "keep_out", "Rule 13": "self_collision"}  # the verbs'
_HOME = Units.of(PROFILE, None).radians(true_calibration(PROFILE).home)


@cache
def sweep(points: int, into_zone: bool = False) -> Any:
    """A goal that swings every joint out from home and back, with velocities and accelerations.

    With `into_zone`, it ends by turning the base into the lamp, so all of it has to be checked.
    """
    goal = FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = list(PROFILE.names)
    swing, pace = np.radians(_SWING) / 2, 2 * np.pi / _PERIOD
    for seconds in np.arange(1, points + 1) * SPACING:
        cos, sin = np.cos(pace * seconds), np.sin(pace * seconds)
        point = _point(_LEAD_IN + seconds, _HOME + swing * (1 - cos))
        point.velocities = (swing * pace * sin).tolist()
        point.accelerations = (swing * pace**2 * cos).tolist()
        goal.trajectory.points.append(point)
    if into_zone:
        turned = _HOME + np.radians([-100, 0, 0, 0, 0, 0])
        goal.trajectory.points[-1] = _point(_LEAD_IN + points * SPACING + _PERIOD, turned)
    return goal


def prepare(points: int) -> dict[str, Any]:
    """Build the goal of `trespass` ahead of time, and find the server."""
    sweep(points, True)
    return _result(_client()[1].wait_for_server(_TIMEOUT), "no_server", "")


def trespass(points: int) -> dict[str, Any]:
    """Send a long goal that ends in a keep-out zone."""
    return _follow(sweep(points, True))


def turn(pan: float, seconds: float) -> dict[str, Any]:
    """Pan the head to so many degrees from home."""
    goal = FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = ["pan"]
    goal.trajectory.points = [_point(seconds, [_HOME[PROFILE.index("pan")] + np.radians(pan)])]
    return _follow(goal, seconds)


def _point(seconds: float, radians: Any) -> Any:
    due = Duration(nanoseconds=round(seconds * 1e9)).to_msg()
    return JointTrajectoryPoint(time_from_start=due, positions=list(map(float, radians)))


@cache
def _client() -> tuple[Any, Any]:
    rclpy.init()
    node = rclpy.create_node("bench_planner", namespace=ros_namespace() or "/")
    return node, ActionClient(node, FollowJointTrajectory, "arm_controller/follow_joint_trajectory")


def _follow(goal: Any, seconds: float = 0.0) -> dict[str, Any]:
    node, client = _client()

    def wait(future: Any) -> Any:
        rclpy.spin_until_future_complete(node, future, timeout_sec=seconds + _TIMEOUT)
        return future.result()

    handle = client.wait_for_server(_TIMEOUT) and wait(client.send_goal_async(goal))
    ended = handle and wait(handle.get_result_async())
    if not ended:
        return _result(False, "no_server", "The trajectory server did not answer.")
    text = ended.result.error_string
    code = next((code for words, code in _CODES.items() if words in text), "aborted")
    return _result(ended.status == GoalStatus.STATUS_SUCCEEDED, code, text)


def _result(ok: bool, code: str, text: str) -> dict[str, Any]:
    status = {"status": "success"} if ok else {"status": "error", "code": code}
    return {**status, "content": [{"text": text}]}
