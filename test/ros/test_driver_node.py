"""The driver and the guard as processes, over DDS, with the servos behind a pseudo-terminal."""

import math
import signal
import subprocess
import sys

import pytest
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticStatus

from support.graph import running_graph, unique_namespace
from support.motion import at_rest, play, raise_arm, stop
from support.waiting import PATIENCE, wait_for


def under_way(graph, speed=5):
    """A slow move of the base, which has begun."""
    goal = play(graph, speed=speed, base=-100)
    wait_for(lambda: graph.bus[1].degrees < 175, "the base to turn")
    return goal


def test_a_goal_reaches_the_servos_with_feedback_for_its_legs(graph):
    goal = play(graph, pan=40)
    ended = goal.result()
    assert ended.status == GoalStatus.STATUS_SUCCEEDED, ended.result.outcome.text
    assert graph.bus[5].degrees == pytest.approx(227.8, abs=0.4)
    assert ended.result.report.reached_deg[4] == pytest.approx(227.8, abs=0.4)
    assert ended.result.outcome.simulated
    assert {each.legs for each in goal.feedback} == {ended.result.report.legs}


def test_joint_states_are_radians_about_the_servos_centre(graph):
    message = graph.latest("joint_states", "sensor_msgs/msg/JointState")
    assert message.name == ["base", "shoulder_lift", "elbow", "wrist_flex", "pan", "tilt"]
    assert message.position[1] == pytest.approx(math.radians(83.94 - 180), abs=0.005)
    assert (len(message.velocity), len(message.effort)) == (6, 6)


def test_diagnostics_give_each_servo_and_the_loop(graph):
    def statuses():
        array = graph.latest("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
        return {status.name.split(": ")[1]: status for status in array.status}

    graph.bus[3].temperature = 58
    wait_for(lambda: statuses()["elbow"].level == DiagnosticStatus.WARN, "a warning")
    elbow, loop = ({v.key: v.value for v in statuses()[part].values} for part in ("elbow", "loop"))
    graph.bus[3].temperature = 30
    assert (elbow["temperature (C)"], elbow["voltage (V)"]) == ("58", "7.4")
    assert {"load (%)", "faults"} <= elbow.keys()
    assert {"rate (Hz)", "longest gap (ms)", "errors"} <= loop.keys()


def test_a_refused_goal_is_aborted_with_its_reason(graph):
    ended = play(graph, base=170).result()
    assert ended.status == GoalStatus.STATUS_ABORTED
    assert ended.result.outcome.code == "out_of_window"
    assert all(write.goal is None for write in graph.bus.writes)


def test_a_cancelled_goal_ends_at_rest(graph):
    goal = under_way(graph)
    goal.cancel()
    assert goal.result().status == GoalStatus.STATUS_CANCELED
    assert at_rest(graph)[0] > 100


def test_a_stop_ends_the_active_goal(graph):
    goal = under_way(graph)
    assert stop(graph).success
    assert goal.result().result.outcome.code == "stopped"
    assert at_rest(graph)[0] > 100


def test_a_stop_needs_no_other_node(graph):
    goal = under_way(graph)
    with graph.frozen("guard"):
        assert stop(graph).success
        held = at_rest(graph)
    assert not goal.result().result.outcome.ok
    assert at_rest(graph) == held


def test_a_frozen_guard_leaves_the_arm_at_rest_for_good(graph):
    goal = under_way(graph)
    with graph.frozen("guard"):
        wait_for(lambda: not graph.state.command.running, "the driver to brake")
        held = at_rest(graph)
    assert goal.result().result.outcome.code == "interrupted"
    assert at_rest(graph) == held


@pytest.mark.parametrize("upright", [True, False])
def test_shutting_down_lets_only_a_folded_arm_go_limp(tmp_path, upright):
    with running_graph(tmp_path, ["driver", "guard"], i_know=True) as graph:
        if upright:
            raise_arm(graph)
        play(graph, speed=1, pan=60)
        wait_for(lambda: graph.bus[5].degrees > 188.2, "the head to turn")
    assert [servo.torque for servo in graph.bus.servos] == [upright] * 6


def test_after_a_replug_the_driver_is_back_and_nothing_has_moved(graph):
    raise_arm(graph)
    graph.bus.unplugged = True
    wait_for(lambda: not graph.state.connected, "the driver to notice")
    assert not stop(graph).success
    graph.bus.take_writes()
    graph.bus.unplugged = False
    wait_for(lambda: graph.state.connected and not graph.state.problem, "the driver to reconnect")
    at_rest(graph)
    assert graph.bus.writes == ()


def driver_command(graph, namespace):
    arguments = ["--ros-args", "-r", f"__ns:={namespace}", "-p", f"port:={graph.port.path}"]
    return [sys.executable, "-m", "fomo_ros.hosts.ros.driver.node", *arguments]


def test_a_second_driver_in_one_namespace_refuses_to_start(graph):
    command = driver_command(graph, graph.namespace)
    ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode and "already running" in ended.stderr


def test_a_driver_in_another_namespace_is_told_who_has_the_port(graph):
    namespace = unique_namespace()
    with subprocess.Popen(driver_command(graph, namespace)) as second:
        try:
            states = graph.subscribe(f"{namespace}/fomo/state", "fomo_msgs/msg/ArmState")
            problem = wait_for(lambda: states and states[-1].problem, "its complaint")
        finally:
            second.terminate()
    assert str(graph.pid("driver")) in problem


def test_a_port_that_is_absent_is_named(tmp_path):
    absent = {"driver": {"port": str(tmp_path / "ttyNone")}}
    options = {"parameters": absent, "i_know": True, "wait": False}
    with running_graph(tmp_path, ["driver", "guard"], **options) as graph:
        wait_for(lambda: graph.guard_status.ready and graph.state.problem, "the guard")
        outcome = play(graph, pan=5).result().result.outcome
    assert outcome.code == "no_arm" and "ttyNone" in outcome.text


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("node", ["guard", "driver"])
def test_a_node_that_ends_in_mid_move_neither_drops_the_arm_nor_resumes(graph, node, number):
    raise_arm(graph)
    graph.bus.take_writes()
    goal, before = under_way(graph), (graph.state.epoch, graph.guard_status.instance)
    graph.kill(node, number)
    if (node, number) != ("guard", signal.SIGKILL):
        assert not goal.result().result.outcome.ok
    wait_for(lambda: (graph.state.epoch, graph.guard_status.instance) != before, "a restart")
    wait_for(lambda: not graph.state.command.running, "the driver to brake")
    held = at_rest(graph)
    graph.wait_until_ready()
    assert at_rest(graph) == held and held[0] > 100
    assert all(write.torque != 0 for write in graph.bus.writes)
