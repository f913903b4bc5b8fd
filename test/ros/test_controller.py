"""arm_controller/follow_joint_trajectory, as a client sees it."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory

from fomo_ros.hosts.ros.guard.trajectories import read_goal
from fomo_ros.hosts.ros.messages import build
from fomo_ros.model.path import MAX_ACCELERATION
from fomo_ros.settings import CONFIG
from fomo_ros.store.profiles import load_profile
from support.motion import at_rest, stop
from support.waiting import PATIENCE, wait_for

Result = FollowJointTrajectory.Result
EXAMPLE = Path(__file__).parents[2] / "examples" / "follow_trajectory.py"


def duration(seconds):
    return dict(zip(("sec", "nanosec"), divmod(round(seconds * 1e9), 10**9), strict=True))


def point(seconds, *positions, **derivatives):
    return {"time_from_start": duration(seconds), "positions": positions, **derivatives}


def send(graph, names, points, stamp=0.0, **fields):
    trajectory = {"header": {"stamp": duration(stamp)}, "joint_names": names, "points": points}
    return graph.send_goal(
        "arm_controller/follow_joint_trajectory",
        "control_msgs/action/FollowJointTrajectory",
        {"trajectory": trajectory, **fields},
    )


def under_way(graph):
    goal = send(graph, ["base"], [point(60, -1.9)])
    wait_for(lambda: goal.feedback, "feedback")
    return goal


def test_a_goal_shaped_as_moveit_shapes_it_succeeds(graph):
    state = graph.latest("joint_states", "sensor_msgs/msg/JointState")
    names = sorted(state.name)
    start = np.array([state.position[state.name.index(name)] for name in names])
    travel = np.array([0.4, -0.3, 0.5, 0.3, -0.2, -0.3])
    points = [
        point(
            t,
            *(start + travel * (1 - math.cos(t * math.pi)) / 2),
            velocities=travel * math.pi * math.sin(t * math.pi) / 2,
            accelerations=travel * math.pi**2 * math.cos(t * math.pi) / 2,
        )
        for t in np.linspace(0, 1, 11)
    ]
    goal = send(graph, names, points)
    ended = goal.result()
    assert (ended.status, ended.result.error_code) == (GoalStatus.STATUS_SUCCEEDED, 0)
    reached = [graph.bus[graph.profile.index(name) + 1].degrees for name in names]
    assert reached == pytest.approx(180 + np.degrees(start + travel), abs=0.5)
    feedback = goal.feedback[-1]
    assert feedback.joint_names == list(graph.profile.names) and feedback.header.stamp.sec
    desired, actual = np.array(feedback.desired.positions), np.array(feedback.actual.positions)
    assert feedback.error.positions == pytest.approx(desired - actual)


MALFORMED = {
    "0 points": (["pan"], [], {}, Result.INVALID_GOAL),
    "no joints": ([], [point(1)], {}, Result.INVALID_JOINTS),
    "'knee'": (["knee"], [point(1, 0)], {}, Result.INVALID_JOINTS),
    "pan twice": (["pan", "pan"], [point(1, 0, 0)], {}, Result.INVALID_JOINTS),
    "2 positions for 1": (["pan"], [point(1, 0, 0)], {}, Result.INVALID_GOAL),
    "nan for pan at 1.00 s": (["pan"], [point(1, math.nan)], {}, Result.INVALID_GOAL),
    "inf for pan": (["pan"], [point(1, 0, velocities=[math.inf])], {}, Result.INVALID_GOAL),
    "efforts": (["pan"], [point(1, 0, effort=[1])], {}, Result.INVALID_GOAL),
    "not after 1 s": (["pan"], [point(1, 0), point(1, 0)], {}, Result.INVALID_GOAL),
    "still move": (["pan"], [point(1, 0, velocities=[0.2])], {}, Result.INVALID_GOAL),
    "limit is 600 s": (["pan"], [point(601, 0)], {}, Result.INVALID_GOAL),
    "1 to 10000": (["pan"], [point(1, 0)] * 10_001, {}, Result.INVALID_GOAL),
    "ago": (["pan"], [point(1, 0)], {"stamp": 1000}, Result.OLD_HEADER_TIMESTAMP),
    "outside its window": (["tilt"], [point(9, 2)], {}, Result.INVALID_GOAL),
    "its limit is 70°/s": (["pan"], [point(1, 2)], {}, Result.INVALID_GOAL),
    "give -1": (
        ["pan"],
        [point(1, 0)],
        {"goal_tolerance": [{"name": "pan", "position": -2}]},
        Result.INVALID_GOAL,
    ),
}


def test_a_bad_goal_is_aborted_with_its_reason_and_sends_nothing(graph):
    for reason, (names, points, fields, code) in MALFORMED.items():
        ended = send(graph, names, points, **fields).result()
        assert (ended.status, ended.result.error_code) == (GoalStatus.STATUS_ABORTED, code), reason
        assert reason in ended.result.error_string
    assert all(write.goal is None for write in graph.bus.writes)


def test_a_refusal_of_ten_thousand_points_leaves_the_running_goal_alone(graph):
    names = list(graph.profile.names)
    start = [math.radians(angle - 180) for angle in at_rest(graph)]
    still = {"velocities": [0] * 6, "accelerations": [0] * 6}
    points = [point(0.05 * n, *start, **still) for n in range(1, 10_000)]
    points.append(point(590, *start[:5], 3, **still))
    running = under_way(graph)
    command = graph.state.command.id
    assert "tilt" in send(graph, names, points).result().result.error_string
    step = graph.state.command.step
    wait_for(lambda: running.done() or graph.state.command.step > step + 60, "it to go on")
    assert not running.done() and graph.state.command.id == command
    running.cancel()


def test_a_goal_without_a_stamp_is_never_joined_late():
    trajectory = {"joint_names": ["pan"], "points": [point(1, 0)]}
    goal = build(FollowJointTrajectory.Goal, {"trajectory": trajectory})
    assert read_goal(goal, load_profile("fomo"), 1000.0).starts_at == -math.inf


def test_a_cancelled_goal_comes_to_rest(graph):
    goal = under_way(graph)
    assert goal.cancel().goals_canceling
    assert goal.result().status == GoalStatus.STATUS_CANCELED
    assert at_rest(graph)[0] > 100


def test_a_stop_aborts_the_goal(graph):
    goal = under_way(graph)
    assert stop(graph).success
    assert goal.result().status == GoalStatus.STATUS_ABORTED
    assert "Stopped" in goal.result().result.error_string


def test_a_newer_goal_preempts(graph):
    older = under_way(graph)
    assert send(graph, ["base"], [point(2, 0.2)]).result().status == GoalStatus.STATUS_SUCCEEDED
    assert older.result().status == GoalStatus.STATUS_ABORTED
    assert "Preempted" in older.result().result.error_string
    assert graph.bus[1].degrees == pytest.approx(180 + math.degrees(0.2), abs=0.4)


def test_a_jam_and_a_missed_goal_have_their_own_codes(graph):
    graph.bus[5].jammed = True
    jammed = send(graph, ["pan"], [point(3, 2)]).result().result
    graph.bus[5].jammed, graph.bus[5].sag_ticks = False, 20
    strict = {"goal_tolerance": [{"name": "pan", "position": 0.01}]}
    missed = send(graph, ["pan"], [point(1, 0.5)], goal_time_tolerance=duration(0.2), **strict)
    missed.result()
    graph.bus[5].sag_ticks = 0
    assert jammed.error_code == Result.PATH_TOLERANCE_VIOLATED and "pan" in jammed.error_string
    assert missed.result().result.error_code == Result.GOAL_TOLERANCE_VIOLATED


def test_the_example_client_moves_the_arm(graph):
    command = [sys.executable, EXAMPLE, "--ros-args", "-r", f"__ns:={graph.namespace}"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=2 * PATIENCE)
    assert (ended.returncode, ended.stdout) == (0, "[simulated] Goal reached.\n"), ended.stderr
    ticks = [write.goal for write in graph.bus.writes if write.id == 6 and write.goal]
    assert np.ptp(ticks) * math.tau / 4096 == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("robot", ["fomo", "so101"])
def test_moveits_files_hold_the_guards_own_limits(robot):
    profile, folder = load_profile(robot), CONFIG / "moveit" / robot
    limits = yaml.safe_load((folder / "joint_limits.yaml").read_bytes())["joint_limits"]
    manager = yaml.safe_load((folder / "moveit_controllers.yaml").read_bytes())
    controller = manager["moveit_simple_controller_manager"]["arm_controller"]
    assert list(limits) == controller["joints"] == list(profile.names)
    for joint in profile.joints:
        assert 0 <= math.radians(joint.speed) - limits[joint.name]["max_velocity"] < 0.002
        assert 0 <= math.radians(MAX_ACCELERATION) - limits[joint.name]["max_acceleration"] < 0.01
