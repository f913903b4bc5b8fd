"""The tools, the gate and the simulated robot, over DDS."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from fomo_ros.store.files import locked
from fomo_ros.store.log import Log
from fomo_ros.tools.results import text_of
from support.graph import fomo
from support.waiting import wait_for

LONG_WALK = {"vx": 0.1, "duration": 10.0}


def test_a_walk_is_measured_and_its_keys_are_in_both_places(g1):
    result = g1.tool("g1_walk_forward", distance=-0.4, speed=3.0, network_interface="eth0")
    assert result["status"] == "success", result
    facts = result["content"][1]["json"]
    assert facts.items() <= result.items()
    assert (facts["rc"], facts["fsm_before"], facts["moved"]) == (0, 501, True)
    assert facts["requested_m"] == 0.4
    assert facts["measured_m"] == pytest.approx(0.4, rel=0.5)
    assert facts["clamps"] == [{"name": "speed", "requested": 3.0, "used": 0.5}]
    assert text_of(result).startswith("[simulated]")
    wait_for(lambda: g1.halted, "the closing stop")
    assert g1.slices == [{"velocity": [-0.5, 0, 0], "duration": 0.8}]


def test_the_gate_checks_again_what_a_plain_ros_client_sends(g1):
    raw = g1.call("g1/walk_forward", "fomo_msgs/srv/G1WalkForward", {"distance": math.nan})
    assert raw.outcome.code == "bad_argument"
    assert not g1.asked


def test_the_model_on_the_wire_decides_whether_500_walks(g1):
    for mode_machine, verdict in ((4, "ok"), (5, "refused")):
        g1.remote(fsm=500, mode_machine=mode_machine)
        wait_for(lambda m=mode_machine: g1.tool("g1_state")["mode_machine"] == m, "the model")
        assert g1.tool("g1_walk_forward", dry_run=True)["verdict"] == verdict


def test_replies_to_other_clients_are_no_fsm(g1):
    g1.remote(faults="foreign_reply")
    assert g1.tool("g1_arm_action", action="clap")["rc"] == 7404
    assert g1.actions == []


def test_the_mutex_holds_across_processes_and_a_stop_passes_it(g1):
    words = ("g1", "arm_action", "hug", "--hold-seconds", 15, "--json")
    with ThreadPoolExecutor() as pool:
        gesture = pool.submit(fomo, *words, **g1.variables)
        wait_for(lambda: g1.actions, "the gesture")
        busy = g1.tool("g1_walk_forward")
        assert (busy["code"], busy["rc"]) == ("busy", 7400)
        assert g1.tool("g1_stop")["status"] == "success"
        ended = json.loads(gesture.result().stdout)
    assert (ended["code"], ended["release_rc"]) == ("stopped", 0)
    wait_for(lambda: g1.actions == [19, 99], "the release")
    assert g1.slices == []


def test_a_stop_ends_a_walk_and_answers_while_another_process_holds_the_log(g1):
    def routes():
        return [entry["route"] for entry in log.tail(100)[len(before) :]]

    log = Log(g1.home / "robots" / g1.namespace.strip("/"))
    with ThreadPoolExecutor() as pool, locked(log.path):
        before = log.tail(100)
        walk = pool.submit(g1.tool, "g1_move_velocity", **LONG_WALK)
        wait_for(lambda: g1.slices, "the walk")
        assert g1.tool("g1_stop")["status"] == "success"
        assert walk.result()["code"] == "stopped"
        assert g1.tool("g1_state")["status"] == "success"  # a reading, so not for the log
        assert log.tail(100) == before
    wait_for(lambda: g1.halted and not g1.moving, "rest")
    wait_for(lambda: {"g1/stop", "g1/move_velocity"} <= set(routes()), "the log")
    assert "g1/state" not in routes()


def test_use_unitree_reads_and_speaks(g1):
    def call(service, method, params=None):
        result = g1.tool("use_unitree", service=service, method=method, params=params)
        assert (result["rc"], result["rc_text"]) == (0, "accepted"), result
        return result["data"]

    call("voice", "SetVolume", {"volume": 0})
    assert call("voice", "GetVolume") == 0
    assert call("motion_switcher", "CheckMode")["name"] == "ai"
    assert {"id": 1, "name": "hidden_from_the_app", "allowed": False} in call("arm", "7107")
    call("voice", "TtsMaker", {"text": '你好 "G1"'})
    assert wait_for(lambda: g1.sent("voice", 1001), "the speech")[0]["text"] == '你好 "G1"'


def test_the_battery_as_a_tool_and_as_a_topic(g1):
    result = g1.tool("g1_battery", timeout=30)
    state = g1.latest("g1/battery", "sensor_msgs/msg/BatteryState")
    assert len(result["voltage_cells"]) == len(state.cell_voltage) == 13
    assert result["voltage_v"] == pytest.approx(sum(result["voltage_cells"]), abs=0.01)
    assert state.voltage == pytest.approx(result["voltage_v"], abs=0.2)
    assert state.percentage == pytest.approx(result["soc_pct"] / 100, abs=0.02)
    assert state.power_supply_status == state.POWER_SUPPLY_STATUS_DISCHARGING


def test_odom_has_the_pose_in_the_world_and_the_velocity_in_the_robots_frame(g1):
    g1.tool("g1_turn", angle_rad=0.3, yaw_rate=0.6)
    samples = g1.subscribe("g1/odom", "nav_msgs/msg/Odometry")
    transforms = g1.subscribe("/tf", "tf2_msgs/msg/TFMessage")
    wait_for(lambda: samples and transforms, "odometry")
    g1.tool("g1_move_velocity", vx=0.3, vy=-0.1, duration=0.8)
    walking = next(s.twist.twist.linear for s in samples if s.twist.twist.linear.x)
    assert (walking.x, walking.y) == pytest.approx((0.3, -0.1), abs=1e-3)
    pose, told = samples[-1].pose.pose, g1.tool("g1_state")["pose"]
    yaw = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
    assert (pose.position.x, pose.position.y, yaw) == pytest.approx(tuple(told.values()), abs=2e-3)
    assert (samples[-1].header.frame_id, samples[-1].child_frame_id) == ("odom", "base_link")
    (stamped,) = transforms[-1].transforms
    assert (stamped.header.frame_id, stamped.child_frame_id) == ("odom", "base_link")
    place, turn = stamped.transform.translation, stamped.transform.rotation
    assert (place.x, place.y, turn) == (pose.position.x, pose.position.y, pose.orientation)


def test_the_simulator_refuses_a_fault_that_it_does_not_have(g1):
    verdict = g1.remote(faults="gremlins")[1]
    assert not verdict.successful
    assert "no_motion" in verdict.reason
