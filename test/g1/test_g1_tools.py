"""The tools, the gate and the simulated robot, over DDS."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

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


def test_a_turn_past_pi_is_measured_unwrapped(g1):
    result = g1.tool("g1_turn", angle_rad=-3.6, yaw_rate=0.6)
    assert result["moved"], result
    assert -4.2 < result["measured_rad"] < -math.pi


def test_a_gesture_from_802_switches_plays_releases_and_restores(g1):
    g1.remote(fsm=802)
    result = g1.tool("g1_arm_action", action=" Shake_Hand", hold_seconds=0)
    keys = ("status", "action_id", "fsm_before", "fsm_after", "execute_rc", "release_rc")
    assert [result[key] for key in keys] == ["success", 27, 802, 802, 0, 0]
    wait_for(lambda: g1.sent("sport", 7101) == [{"data": 500}, {"data": 802}], "both switches")
    assert g1.actions == [27, 99]


@pytest.mark.parametrize(
    ("fsm", "fault", "tool"),
    [
        (1, "", "g1_walk_forward"),
        (4, "", "g1_arm_action"),
        (501, "lost_reply", "g1_walk_forward"),
        (501, "late_reply", "g1_walk_forward"),
        (501, "foreign_reply", "g1_arm_action"),
        (501, "debug_mode", "g1_walk_forward"),
        (802, "fsm_ignored", "g1_arm_action"),
    ],
)
def test_no_motion_is_sent_unless_the_fsm_is_known_to_be_right(g1, fsm, fault, tool):
    g1.remote(fsm, fault)
    result = g1.tool(tool, **({"action": "clap"} if tool == "g1_arm_action" else {}))
    assert (result["code"], result["rc"]) == ("wrong_fsm", 7404)
    assert (g1.slices, g1.actions) == ([], [])


@pytest.mark.parametrize(
    ("fault", "code", "moved"),
    [("no_motion", "not_moved", False), ("silent_odometry", "unconfirmed", None)],
)
def test_a_walk_that_odometry_does_not_confirm_is_an_error_with_rc_0(g1, fault, code, moved):
    g1.remote(faults=fault)
    result = g1.tool("g1_move_velocity", vx=0.3, duration=0.8)
    assert (result["code"], result["rc"], result["moved"]) == (code, 0, moved)


def test_the_robots_own_7400_names_the_other_writer(g1):
    g1.remote(faults="other_writer")
    result = g1.tool("g1_arm_action", action_id=17)
    assert (result["code"], result["rc"]) == ("busy", 7400)
    assert "rt/armsdk" in text_of(result)


def test_bad_input_and_dry_runs_send_no_command(g1):
    for tool, arguments, code in [
        ("g1_walk_forward", {"distance": math.nan}, "bad_argument"),
        ("g1_walk_forward", {"distance": "0.3"}, "bad_argument"),
        ("g1_walk_forward", {"distance": 10**400}, "bad_argument"),
        ("g1_walk_forward", {"distance": 0}, "bad_argument"),
        ("g1_walk_forward", {"force": True}, "not_allowed"),
        ("g1_move_velocity", {"vx": True}, "bad_argument"),
        ("g1_move_velocity", {"vx": 0.1, "continuous": True}, "not_allowed"),
        ("g1_turn", {"angle_rad": math.inf}, "bad_argument"),
        ("g1_arm_action", {"action": "backflip"}, "not_found"),
        ("g1_arm_action", {"action": "\ud800"}, "bad_argument"),
        ("g1_arm_action", {"action_id": 1}, "not_found"),
        ("use_unitree", {"service": "sport", "method": "7101", "params": {}}, "not_allowed"),
        ("use_unitree", {"service": "motion_switcher", "method": "1003"}, "not_allowed"),
    ]:
        assert g1.tool(tool, **arguments).get("code") == code, arguments
    # A plain ROS client has no schema before it, so the gate checks again.
    raw = g1.call("g1/walk_forward", "fomo_msgs/srv/G1WalkForward", {"distance": math.nan})
    assert raw.outcome.code == "bad_argument"
    assert not any(g1.requests.values())

    walk = g1.tool("g1_walk_forward", distance=0.9, speed=0.3, dry_run=True)
    keys = ("verdict", "duration_s", "legs", "nearest_limit", "margin")
    assert [walk[key] for key in keys] == ["ok", 3.0, 8, "distance", 0.1]
    assert g1.tool("g1_arm_action", action="hug", dry_run=True)["verdict"] == "ok"
    g1.remote(fsm=1)
    assert g1.tool("g1_turn", angle_rad=1, dry_run=True)["verdict"] == "refused"
    assert (g1.sent("sport", 7105), g1.sent("sport", 7101), g1.actions) == ([], [], [])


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


def test_a_stop_ends_a_walk(g1):
    with ThreadPoolExecutor() as pool:
        walk = pool.submit(g1.tool, "g1_move_velocity", **LONG_WALK)
        wait_for(lambda: g1.slices, "the walk")
        assert g1.tool("g1_stop")["status"] == "success"
        assert walk.result()["code"] == "stopped"
    wait_for(lambda: g1.halted and not g1.moving, "rest")
    routes = [json.loads(line)["route"] for line in next(g1.home.rglob("fomo.log")).open()]
    assert set(routes[-2:]) == {"g1/stop", "g1/move_velocity"}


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
    g1.tool("g1_turn", angle_rad=0.5, yaw_rate=0.6)
    samples = g1.subscribe("g1/odom", "nav_msgs/msg/Odometry")
    wait_for(lambda: samples, "odometry")
    g1.tool("g1_move_velocity", vx=0.3, vy=-0.1, duration=1.5)
    walking = next(s.twist.twist.linear for s in samples if s.twist.twist.linear.x)
    assert (walking.x, walking.y) == pytest.approx((0.3, -0.1), abs=1e-3)
    pose, told = samples[-1].pose.pose, g1.tool("g1_state")["pose"]
    yaw = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
    assert (pose.position.x, pose.position.y, yaw) == pytest.approx(tuple(told.values()), abs=2e-3)
    assert (samples[-1].header.frame_id, samples[-1].child_frame_id) == ("odom", "base_link")


def test_the_simulator_refuses_a_fault_that_it_does_not_have(g1):
    verdict = g1.remote(faults="gremlins")[1]
    assert not verdict.successful
    assert "no_motion" in verdict.reason
