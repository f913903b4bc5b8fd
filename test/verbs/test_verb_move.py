"""Every action of `move`, judged by what the servos were sent and where they ended."""

import json

import numpy as np
import pytest

from fomo.tools import calibrate, move
from support.bench import ENDS, EVERY_HOST, UPRIGHT, done, refused
from support.waiting import wait_for

FAR = [{"joint": "base", "by": 60}]
GLANCE = [{"look": {"pan": 5}}]
STOP, READ, HOME = {"stop": True}, {"read": True}, {"home": True}


@EVERY_HOST
def test_all_kinds_of_target_make_one_ramp(arm):
    arm.set_by_hand(wrist_flex=-10)
    actions = [
        {"joint": "base", "to": 200},
        {"joint": 4, "by": -20},
        {"joint": "3", "rel": -15},
        {"look": {"pan": 40, "tilt": 10}},
    ]
    result = move(actions, True, speed=60)
    text = done(result)
    arm.assert_at(base=23.34, wrist_flex=-30, elbow=-15, pan=40, tilt=10)
    assert {"ok", "legs", "speed_dps", "reached", "settle_s", "s"} <= result.keys()
    assert (result["ok"], result["speed_dps"]) == (True, 60)
    assert result["legs"] >= 4
    assert result["reached"] == pytest.approx({s.id: s.degrees for s in arm.bus.servos}, abs=0.5)
    assert f"{result['reached'][5]:.0f}"[:2] in text
    assert text.startswith("[simulated]")
    pan, tilt = arm.goals("pan"), arm.goals("tilt")
    assert np.diff(pan).max() < 10
    assert np.abs(pan - 4 * tilt).max() < 1


def test_home_folds_and_the_arm_then_goes_limp(arm):
    arm.hold(shoulder_lift=14, elbow=-14, pan=10)
    assert not move([READ])["folded"]
    done(move([HOME], True))
    arm.assert_at()
    wait_for(lambda: not arm.powered, "the idle release")


def test_a_target_after_home_is_the_exception_to_it(arm):
    arm.hold(base=10, pan=10)
    done(move([HOME, {"look": {"tilt": 8}}], True))
    arm.assert_at(tilt=8)


def test_seconds_set_the_pace(arm):
    done(move([{"joint": 1, "by": 15}], True, seconds=2))
    assert arm.seconds_under_way("base") > 1.7


def test_a_speed_above_the_limit_is_lowered_and_the_text_says_so(arm):
    result = move([{"look": {"tilt": 30}}], True, speed=500)
    assert "55" in done(result)
    assert result["speed_dps"] == 55
    assert arm.seconds_under_way("tilt") > 30 / 55


@EVERY_HOST
def test_read_needs_no_gate_and_writes_nothing(arm):
    arm.set_by_hand(pan=20)
    result = move()
    text = done(result)
    assert result["joints"] == pytest.approx({s.id: s.degrees for s in arm.bus.servos}, abs=0.1)
    assert (result["folded"], result["voltage"], result["busy"]) == (True, 7.4, None)
    assert result["torque"] == dict.fromkeys("123456", False)
    assert result["eyes"] == {"ok": False} or arm.graph.nicla
    assert "pan 207.9 (home +20.0)" in text
    assert arm.bus.writes == ()


def test_a_read_comes_after_the_move_beside_it(arm):
    result = move([READ, {"joint": 1, "by": 12}], True)
    done(result)
    arm.assert_at(base=12)
    assert result["joints"][1] == pytest.approx(176.66 + 12, abs=0.5)


def test_torque_on_does_not_drop_the_move_beside_it(arm):
    done(move([{"torque": True}, {"joint": 1, "by": 12}], True))
    arm.assert_at(base=12)
    assert len(arm.powered) == 6


@EVERY_HOST
def test_torque_is_gated_on_and_free_off(arm):
    refused(move([{"torque": True}]), "gate_closed")
    result = move([{"torque": True}], True)
    assert (result["ok"], result["torque"], result["ids"]) == (True, True, [1, 2, 3, 4, 5, 6])
    assert len(arm.powered) == 6
    assert move([{"torque": False}])["torque"] is False
    assert not arm.powered
    arm.assert_at()


def test_an_upright_arm_is_released_only_after_it_has_folded(arm):
    arm.hold(shoulder_lift=20, elbow=-20)
    assert "home" in refused(move([{"torque": False}]), "upright")
    assert not arm.was_released
    done(move([HOME, {"torque": False}], True))
    assert not arm.powered
    arm.assert_at()


@pytest.mark.parametrize(
    ("actions", "status"),
    [
        ([STOP], "success"),
        ([READ, STOP], "success"),
        ([STOP, {"joint": "base", "by": "far"}], "error"),
        ([{"stop": "true"}], "error"),
    ],
    ids=["alone", "beside a read", "beside a mistake", "misspelt"],
)
def test_stop_ends_a_move_whatever_else_is_in_the_call(arm, actions, status):
    moving = arm.start(move, FAR, True, speed=10)
    arm.wait_until_past("base", 6)
    stopped = move(actions)
    assert stopped["status"] == status
    assert "Stopped" in stopped["content"][0]["text"]
    result = moving.result()
    assert "base" in refused(result, "stopped")
    assert (result["ok"], result["stopped"]) == (False, True)
    assert result["legs_done"] < result["legs"]
    assert arm.goals("base").max() < 55
    assert len(arm.powered) == 6


def test_stop_says_how_it_left_the_arm(arm):
    result = move([STOP])
    assert (result["ok"], result["torque"], result["folded"]) == (True, False, True)
    assert not arm.powered
    arm.hold(**UPRIGHT)
    result = move([STOP])
    assert (result["ok"], result["torque"], result["folded"]) == (True, True, False)


@EVERY_HOST
def test_stop_and_home_in_one_call_replace_a_running_move(arm):
    moving = arm.start(move, FAR, True, speed=10)
    arm.wait_until_past("base", 6)
    done(move([STOP, HOME], True))
    refused(moving.result(), "stopped")
    arm.assert_at()


@EVERY_HOST
def test_while_it_moves_only_reads_are_served(arm):
    moving = arm.start(move, [{"joint": 2, "by": 90}, {"joint": 3, "by": -90}], True, speed=8)
    arm.wait_until_past("shoulder_lift", 2)
    refused(move([{"torque": False}]), "busy")
    refused(move(GLANCE, True), "busy")
    refused(calibrate("manual", True, extremes=ENDS), "busy")
    assert move()["busy"] == "move"
    arm.wait_until_past("shoulder_lift", 8)
    done(move([STOP]))
    refused(moving.result(), "stopped")
    assert not arm.was_released


@pytest.mark.parametrize(
    "content", [None, '{"ok": "false"}', '{"ok": "no"}', '{"ok": 1}', "true", "[]", '{"ok": tr']
)
def test_nothing_but_a_literal_true_opens_the_gate(arm, content):
    if content:
        (arm.folder / "bench.json").write_text(content)
    text = refused(move(GLANCE), "gate_closed")
    assert "i_know" in text
    assert "bench.json" in text
    assert arm.bus.writes == ()


def test_a_bench_file_from_notepad_opens_the_gate(arm):
    (arm.folder / "bench.json").write_bytes(b'\xef\xbb\xbf{"ok": true}\r\n')
    done(move(GLANCE))
    arm.assert_at(pan=5)


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ({"joint": 1, "to": 10}, ["Rule 4", "base", "10°", "66.4", "251.0"]),
        ({"joint": 2, "by": -5}, ["Rule 4", "shoulder_lift", "83.2"]),
        ({"look": {"pan": 161}}, ["Rule 3", "pan", "+160"]),
        ({"look": {"tilt": -81}}, ["Rule 3", "tilt", "-80"]),
    ],
)
def test_a_target_outside_its_window_refuses_the_whole_list(arm, action, words):
    text = refused(move([{"joint": "wrist_flex", "by": -10}, action], True), "out_of_window")
    assert [word for word in words if word not in text] == []
    assert arm.bus.writes == ()


@EVERY_HOST
def test_a_rehearsal_needs_no_gate_and_writes_nothing(arm):
    result = move(FAR, dry_run=True)
    text = done(result)
    assert (result["verdict"], result["margin_joint"]) == ("ok", "base")
    assert result["margin_deg"] == pytest.approx(251 - 176.66 - 60, abs=0.3)
    assert 2 <= result["duration_s"] < 2.6
    assert f"{result['legs']} legs" in text
    assert "14." in text
    result = move([{"joint": "base", "by": 80}], True, dry_run=True)
    refused(result, "out_of_window")
    assert result["verdict"] == "refused"
    assert arm.bus.writes == ()


@pytest.mark.parametrize("fault", ["silent", "mute"])
def test_a_servo_that_does_not_answer_is_sent_nothing(arm, fault):
    arm.silence("base", fault=fault)
    assert "base" in refused(move([{"joint": 1, "to": 240}], True), "servo_silent")
    result = move()
    assert "base silent" in refused(result, "servo_silent")
    assert result["joints"][1] is None
    assert arm.bus.writes == ()


def test_a_dead_bus_is_no_success(arm):
    arm.hold(**UPRIGHT)
    arm.silence(*arm.joints)
    refused(move(), "servo_silent")
    assert "confirm" in refused(move([STOP]), "unconfirmed")


def test_a_servo_that_dies_on_the_way_halts_the_others(arm):
    moving = arm.start(move, [*FAR, {"look": {"pan": 60}}], True, speed=20)
    arm.wait_until_past("base", 6)
    arm.servo("base").silent = True
    assert "base" in refused(moving.result(), "servo_silent")
    assert arm.goals("pan").max() < 55


@EVERY_HOST
def test_a_pulled_cable_is_an_error_for_move_read_and_stop(arm):
    moving = arm.start(move, FAR, True, speed=10)
    arm.wait_until_past("base", 6)
    arm.graph.port.unplug()
    assert arm.graph.port.path in refused(moving.result(), "no_arm")
    assert arm.graph.port.path in refused(move(), "no_arm")
    refused(move([STOP]), "unconfirmed")


@EVERY_HOST
def test_a_jam_holds_the_arm_where_it_is(arm):
    arm.hold(**UPRIGHT)
    arm.servo("pan").jammed = True
    result = move([{"look": {"pan": 60}}], True)
    assert "pan" in refused(result, "stalled")
    assert list(result["stalled"]) == ["pan"]
    assert np.ptp(arm.goals("shoulder_lift")) < 0.5
    assert not arm.was_released
    arm.assert_at(**UPRIGHT)


def test_a_weak_supply_lifts_nothing_even_with_a_servo_silent(arm):
    lift = [{"joint": "elbow", "by": -30}]
    arm.set_voltage(4.5)
    assert "4.5 V" in refused(move(lift, True), "power")
    arm.silence("shoulder_lift")
    refused(move(lift, True), "servo_silent")
    assert arm.bus.writes == ()


def test_heat_warns_and_then_refuses(arm):
    arm.servo("shoulder_lift").temperature = 85
    arm.wait_until_seen(lambda state: state.servos[1].temperature == 85)
    assert "85 °C" in refused(move([{"joint": 2, "by": 30}], True), "overheated")
    assert arm.bus.writes == ()
    arm.servo("shoulder_lift").temperature = 58
    arm.wait_until_seen(lambda state: state.servos[1].temperature == 58)
    assert "58 °C" in done(move(GLANCE, True))
    assert "58 °C" in done(move())


@EVERY_HOST
def test_every_command_and_refusal_is_one_line_of_the_log(arm):
    move(GLANCE)
    move([{"joint": "knee", "by": 1}], True)
    move([{"torque": True}], True)
    move(GLANCE, True)
    calibrate("manual", True, extremes=ENDS)
    move([STOP])

    def lines():
        log = arm.folder / "fomo.log"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    wait_for(lambda: "stop" in [line["route"] for line in lines()], "the stop's line")
    logged = [(line["route"], line["result"]["ok"]) for line in lines()]
    earlier = ("release", "incident")  # of the test before, and of tidying up after it
    assert [entry for entry in logged if not entry[0].startswith(earlier)] == [
        ("look", False),
        ("move", False),
        ("torque on", True),
        ("look", True),
        ("calibrate manual", True),
        ("stop", True),
    ]
    assert all({"t", "route", "targets", "result"} <= line.keys() for line in lines())
