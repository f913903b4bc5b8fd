"""What the tools take and give, with the gate and the robot on the virtual clock."""

import json
import math

import pytest

from fomo_ros.sim.g1.robot import Fault
from fomo_ros.tools.catalogue import g1_tools
from fomo_ros.tools.results import text_of
from fomo_ros.tools.schemas import plain_schema


def test_a_turn_past_pi_is_measured_unwrapped(tool):
    result = tool("g1_turn", angle_rad=-3.6, yaw_rate=0.6)
    assert (result["moved"], result["measured_rad"]) == (True, pytest.approx(-3.6, abs=0.02))


@pytest.mark.parametrize(("angle", "rate"), [(1, 0.3), (3.14159, 0.314), (-4.7, 0.47), (6, 0.6)])
@pytest.mark.parametrize("unset", [{}, {"yaw_rate": 0}])
def test_a_turn_without_a_rate_takes_one_that_fits(world, tool, angle, rate, unset):
    result = tool("g1_turn", angle_rad=angle, **unset)
    assert (result["requested_rad"], result["clamps"]) == (round(angle, 3), [])
    assert world.sim.body.heading == pytest.approx(angle, abs=0.01)
    assert abs(world.commands[0].parameter["velocity"][2]) == pytest.approx(rate, abs=1e-3)


@pytest.mark.parametrize("arguments", [{"angle_rad": 6.283}, {"angle_rad": 3.15, "yaw_rate": 0.3}])
def test_a_turn_that_cannot_fit_says_how_far_it_gets(tool, arguments):
    assert "95 % of the way" in text_of(tool("g1_turn", **arguments))


@pytest.mark.parametrize(("angle", "radians"), [(90, "1.571"), (-10, "-0.1745"), (360, "6.283")])
def test_an_angle_that_looks_like_degrees_is_refused_with_its_radians(world, tool, angle, radians):
    result = tool("g1_turn", angle_rad=angle)
    assert (result["code"], world.sent) == ("bad_argument", [])
    assert "degrees" in text_of(result)
    assert radians in text_of(result)


def test_a_gesture_from_802_switches_plays_releases_and_restores(world, tool):
    world.sim.enter(802)
    result = tool("g1_arm_action", action=" Shake_Hand", hold_seconds=0)
    keys = ("status", "action_id", "fsm_before", "fsm_after", "execute_rc", "release_rc")
    assert [result[key] for key in keys] == ["success", 27, 802, 802, 0, 0]
    assert world.steps == ["fsm 500", "arm 27", "arm 99", "fsm 802"]


@pytest.mark.parametrize(
    ("fsm", "faults", "name"),
    [
        (1, [], "g1_walk_forward"),
        (4, [], "g1_arm_action"),
        (501, [Fault.LOST_REPLY], "g1_walk_forward"),
        (501, [Fault.LATE_REPLY], "g1_walk_forward"),
        (501, [Fault.FOREIGN_REPLY], "g1_arm_action"),
        (501, [Fault.DEBUG_MODE], "g1_walk_forward"),
        (802, [Fault.FSM_IGNORED], "g1_arm_action"),
    ],
)
def test_no_motion_is_sent_unless_the_fsm_is_known_to_be_right(world, tool, fsm, faults, name):
    world.sim.fsm, world.sim.faults = fsm, set(faults)
    result = tool(name, **({"action": "clap"} if name == "g1_arm_action" else {}))
    assert (result["code"], result["rc"]) == ("wrong_fsm", 7404)
    assert set(world.steps) <= {"fsm 500"}


@pytest.mark.parametrize(
    ("fault", "code", "moved"),
    [(Fault.NO_MOTION, "not_moved", False), (Fault.SILENT_ODOMETRY, "unconfirmed", None)],
)
def test_a_walk_that_odometry_does_not_confirm_fails_with_rc_0(world, tool, fault, code, moved):
    world.sim.faults.add(fault)
    result = tool("g1_move_velocity", vx=0.3, duration=0.8)
    assert (result["code"], result["rc"], result["moved"]) == (code, 0, moved)


def test_the_robots_own_7400_names_the_other_writer(world, tool):
    world.sim.faults.add(Fault.OTHER_WRITER)
    result = tool("g1_arm_action", action_id=17)
    assert (result["code"], result["rc"]) == ("busy", 7400)
    assert "rt/armsdk" in text_of(result)


@pytest.mark.parametrize(
    ("name", "arguments", "code"),
    [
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
    ],
)
def test_bad_input_sends_nothing(world, tool, name, arguments, code):
    assert (tool(name, **arguments)["code"], world.sent) == (code, [])


def test_dry_runs_send_no_command(world, tool):
    walk = tool("g1_walk_forward", distance=0.9, speed=0.3, dry_run=True)
    keys = ("verdict", "duration_s", "legs", "nearest_limit", "margin")
    assert [walk[key] for key in keys] == ["ok", 3.0, 8, "distance", 0.1]
    assert [(step["start_s"], step["duration_s"]) for step in walk["steps"]] == [(0, 3)]
    hug = tool("g1_arm_action", action="hug", dry_run=True)
    assert (hug["verdict"], len(hug["steps"])) == ("ok", 3)
    world.sim.enter(1)
    assert tool("g1_turn", angle_rad=1, dry_run=True)["verdict"] == "refused"
    assert world.commands == []


@pytest.mark.parametrize("fsm", [501, 500, 802, 1])
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("g1_move_velocity", {"vx": 1.234, "vy": -1.234, "vyaw": 1.234, "duration": 12.34}),
        ("g1_walk_forward", {"distance": 2, "speed": 0.01}),
        ("g1_turn", {"angle_rad": 3.14159}),
        ("g1_arm_action", {"action": "two-hand kiss", "hold_seconds": 60}),
    ],
)
def test_a_dry_run_is_short_as_a_model_sees_it(world, tool, fsm, name, arguments):
    world.sim.enter(fsm)
    words, facts = tool(name, **arguments, dry_run=True)["content"]
    # Figures and punctuation take a token for about every 2.2 characters.
    assert len(words["text"] + json.dumps(facts["json"])) / 2.2 < 300


def test_models_are_not_shown_what_is_ignored_or_always_refused():
    hidden = [
        name
        for each in g1_tools()
        for name in each.arguments.model_fields
        if name not in plain_schema(each)["properties"]
    ]
    assert sorted(hidden) == ["continuous", *["force"] * 3, *["network_interface"] * 9]
