import math

import pytest

from fomo_ros.g1.api import Api
from fomo_ros.g1.battery import Battery, decode
from fomo_ros.g1.rpc import Request
from fomo_ros.sim.g1.robot import Fault, SimG1
from support.g1_world import code, text


def test_a_frame_is_decoded_without_its_padding():
    frame = {
        "soc": 83,
        "soh": 90,
        "cycle": 7,
        "current": -2156,
        "bmsvoltage": [52231, 52255, 0],
        "cell_vol": [4018] * 13 + [0] * 27,
        "temperature": [-4, -2] + [0] * 10,
    }
    assert decode(frame) == Battery(83, 90, 52.231, -2.156, 7, -2.0, [4.018] * 13)


def test_the_battery_tells_its_age_and_when_it_is_stale(world):
    fresh = world.call("battery", after=0.5, timeout=1.5)
    assert (fresh.soc_pct, fresh.age_s, fresh.stale) == (87, pytest.approx(0.5), False)
    world.battery_on = False
    old = world.call("battery", after=10.0, timeout=1.5)
    assert (old.stale, old.age_s) == (True, pytest.approx(12.0, abs=0.1))
    assert "Stale" in text(old)


def test_no_battery_frame_is_an_error(world):
    world.battery_on = False
    assert code(world.call("battery", timeout=1.5)) == "unreachable"
    assert code(world.call("battery", timeout=math.nan)) == "bad_argument"


@pytest.mark.parametrize(
    ("fsm", "walk", "gesture"), [(501, True, True), (802, False, True), (4, False, False)]
)
def test_the_state_says_what_is_allowed(make_world, fsm, walk, gesture):
    state = make_world(fsm).call("state", after=1.0)
    assert (state.fsm_id, state.can_walk, state.can_gesture) == (fsm, walk, gesture)
    assert (state.controller, state.at_rest, state.soc_pct) == ("ai", True, 87)


def test_the_state_gives_the_rest_where_the_mode_query_is_unknown(world, tool):
    world.sim.faults.add(Fault.NO_FSM_MODE)
    world.wait(1.0)
    state = tool("g1_state")
    keys = ("status", "fsm_id", "fsm_mode", "can_walk", "can_gesture", "soc_pct", "mode_machine")
    assert [state[key] for key in keys] == ["success", 501, None, True, True, 87, 5]


def test_the_state_names_debug_mode(make_world):
    state = make_world(faults=[Fault.DEBUG_MODE]).call("state")
    assert (code(state), state.debug_mode, state.can_walk) == ("timeout", True, False)
    assert "debug mode" in text(state)


def test_the_allowed_calls_reach_the_robot(world):
    def use(service, method, **fields):
        report = world.call("use_unitree", service=service, method=method, **fields)
        assert (code(report), report.rc) == ("ok", 0)
        return report

    assert use("loco", "get_fsm_id").value == 501
    assert use("sport", "7002").value == 0
    assert use("motion_switcher", "CheckMode").name == "ai"
    listed = {action.id: action.allowed for action in use("arm", "GetActionList").actions}
    assert (listed[1], listed[26]) == (False, True)
    use("voice", "SetVolume", volume=0)
    assert use("audio", "GetVolume").value == 0
    use("voice", "LedControl", r=1, g=2, b=255)
    use("voice", "TtsMaker", text='Say "你好"', speaker_id=-1)
    assert (world.sim.led, list(world.sim.spoken)) == ((1, 2, 255), ['Say "你好"'])


@pytest.mark.parametrize(
    ("service", "method", "fields", "expected"),
    [
        ("sport", "SetFsmId", {}, "not_allowed"),
        ("sport", "7105", {}, "not_allowed"),
        ("sport", "7107", {}, "not_allowed"),
        ("arm", "7106", {}, "not_allowed"),
        ("motion_switcher", "1003", {}, "not_allowed"),
        ("voice", "SetVolume", {"volume": 101}, "bad_argument"),
        ("voice", "LedControl", {"r": 1}, "bad_argument"),
        ("voice", "TtsMaker", {"text": "a" * 501}, "bad_argument"),
        ("sport", "GetFsmId", {"volume": 1}, "bad_argument"),
    ],
)
def test_nothing_else_does(world, service, method, fields, expected):
    assert code(world.call("use_unitree", service=service, method=method, **fields)) == expected
    assert world.sent == []


def test_the_gate_has_no_word_for_releasing_the_motion_mode():
    assert [api.number for api in Api if api.service == "motion_switcher"] == [1001]


@pytest.mark.parametrize(
    "request_",
    [Request("sport", 1, 7101, f'{{"data": {fsm}}}') for fsm in range(5)]
    + [Request("motion_switcher", 1, 1003, "")],
)
def test_the_simulator_records_a_fall_only_when_it_was_standing(request_):
    standing, lying = SimG1(0.0, 501), SimG1(0.0, 1)
    standing.receive(request_)
    lying.receive(request_)
    assert (len(standing.falls), len(lying.falls)) == (1, 0)


@pytest.mark.parametrize(
    ("api_id", "parameter", "rc"),
    [(1234, "", 3203), (7105, "{", 3204), (7101, '{"data": 7}', 7302)],
)
def test_the_simulator_rejects_nonsense_as_the_robot_does(api_id, parameter, rc):
    robot = SimG1(0.0)
    robot.receive(Request("sport", 5, api_id, parameter))
    assert [(reply.id, reply.code) for reply in robot.advance(0.0)] == [(5, rc)]
