"""The topic, the gripper's action and the guard's live parameters, as ROS clients see them."""

import math

import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from rcl_interfaces.msg import ParameterType
from trajectory_msgs.msg import JointTrajectory

from fomo_ros.hosts.ros.guard.trajectories import read_goal
from fomo_ros.hosts.ros.messages import build
from fomo_ros.store.profiles import load_profile
from support.graph import running_graph
from support.motion import at_rest, home, stop
from support.waiting import wait_for

TOPIC = "arm_controller/joint_trajectory"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    with running_graph(folder, ["driver", "guard"], robot="so101", i_know=True) as graph:
        yield graph


@pytest.fixture
def graph(shared):
    home(shared)
    return shared


def trajectory(seconds, **radians):
    due = {"sec": int(seconds), "nanosec": round(seconds % 1 * 1e9)}
    point = {"positions": [*radians.values()], "time_from_start": due}
    return {"joint_names": [*radians], "points": [point]}


def follow(graph, seconds, **radians):
    return graph.send_goal(
        "arm_controller/follow_joint_trajectory",
        "control_msgs/action/FollowJointTrajectory",
        {"trajectory": trajectory(seconds, **radians)},
    )


def grip(graph, position):
    action = "gripper_controller/gripper_cmd", "control_msgs/action/GripperCommand"
    return graph.send_goal(*action, {"command": {"position": position}})


def set_parameter(graph, name, value):
    given = {"type": ParameterType.PARAMETER_DOUBLE, "double_value": value}
    if isinstance(value, bool):
        given = {"type": ParameterType.PARAMETER_BOOL, "bool_value": value}
    request = {"parameters": [{"name": name, "value": given}]}
    answer = graph.call("fomo_guard/set_parameters", "rcl_interfaces/srv/SetParameters", request)
    return answer.results[0].successful


def test_the_topic_moves_the_arm_until_a_stop(graph):
    publisher = graph.soon(graph.node.create_publisher, JointTrajectory, TOPIC, 1)
    message = build(JointTrajectory, trajectory(0.02, shoulder_pan=1.8))
    timer = graph.soon(graph.node.create_timer, 0.02, lambda: publisher.publish(message))
    try:
        wait_for(lambda: graph.bus[1].degrees > 195, "the stream")
        assert graph.guard_status.busy == "stream (topic)"
        assert stop(graph).success
        assert at_rest(graph, seconds=1.5)[0] < 280 and not graph.guard_status.busy
    finally:
        graph.soon(graph.node.destroy_timer, timer)


def test_the_gripper_grasps_while_the_arm_goes_on(graph):
    opened = grip(graph, 0.3).result()
    assert opened.result.reached_goal and opened.result.position == pytest.approx(0.3, abs=0.01)
    graph.bus[6].obstacle = graph.bus[6].degrees - 10
    arm = follow(graph, 2, shoulder_pan=0.4)
    wait_for(lambda: arm.feedback, "the arm")
    closed = grip(graph, -0.17).result()
    graph.bus[6].obstacle = None
    assert closed.status == arm.result().status == GoalStatus.STATUS_SUCCEEDED
    assert closed.result.stalled and not closed.result.reached_goal
    assert closed.result.effort == pytest.approx(0.73, abs=0.15)  # the model's, at 22 % of its duty
    assert grip(graph, math.nan).result().status == GoalStatus.STATUS_ABORTED


def test_the_gate_and_the_speed_scale_change_while_it_runs(graph):
    assert not any(set_parameter(graph, "speed_scale", bad) for bad in (0.0, 2.0, math.nan))
    assert set_parameter(graph, "speed_scale", 0.25)
    assert "Rule 5" in follow(graph, 0.5, shoulder_pan=0.3).result().result.error_string
    assert set_parameter(graph, "speed_scale", 1.0) and set_parameter(graph, "i_know", False)
    assert "Rule 1" in follow(graph, 0.5, shoulder_pan=0.3).result().result.error_string
    assert set_parameter(graph, "i_know", True)
    assert follow(graph, 0.5, shoulder_pan=0.3).result().status == GoalStatus.STATUS_SUCCEEDED


@pytest.mark.parametrize(("seconds", "meant"), [(-1, math.inf), (0, 2), (5, 5)])
def test_a_goal_time_tolerance_of_minus_one_is_off(seconds, meant):
    fields = {"trajectory": trajectory(1, gripper=0.0), "goal_time_tolerance": {"sec": seconds}}
    goal = read_goal(build(FollowJointTrajectory.Goal, fields), load_profile("so101"), 0.0)
    assert goal.goal_time_tolerance == meant
