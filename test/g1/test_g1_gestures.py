import math

import pytest

from fomo_ros.g1.gestures import GESTURES
from fomo_ros.g1.reports import Report
from fomo_ros.sim.g1.robot import Fault
from support.g1_world import code, text


@pytest.mark.parametrize("fsm", [500, 501, 801])
def test_a_gesture_is_played_held_and_released(make_world, fsm):
    world = make_world(fsm)
    report = world.call("arm_action", action=" Shake_Hand", hold_seconds=3.0)
    assert (code(report), report.action, report.action_id) == ("ok", "shake hand", 27)
    assert (report.rc, report.execute_rc, report.release_rc) == (0, 0, 0)
    assert (report.fsm_before, report.fsm_after) == (fsm, fsm)
    assert world.steps == ["arm 27", "arm 99"]
    assert world.commands[1].time - world.commands[0].time == pytest.approx(5.0, abs=0.1)


def test_every_allowed_gesture_plays_by_name_and_by_id(world):
    for number, name in GESTURES.items():
        assert code(world.call("arm_action", action=name)) == "ok"
        assert world.call("arm_action", action_id=number).action == name
    assert not world.sim.holding


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({}, "bad_argument"),
        ({"action": "backflip"}, "not_found"),
        ({"action_id": 1}, "not_found"),
        ({"action_id": -26}, "not_found"),
        ({"action": "clap", "action_id": 26}, "bad_argument"),
        ({"action": "clap", "hold_seconds": math.nan}, "bad_argument"),
    ],
)
def test_bad_input_sends_nothing(world, request_, expected):
    assert code(world.call("arm_action", **request_)) == expected
    assert world.sent == []


def test_a_long_hold_is_clamped(world):
    report = world.call("arm_action", action="hug", hold_seconds=600.0)
    assert "hold_seconds from 600 to 15" in text(report)
    assert world.commands[-1].time < 18


@pytest.mark.parametrize("fsm", [0, 1, 2, 3, 4, 200, 702, 706, 9])
def test_no_way_is_sought_out_of_a_state_that_may_not_be_standing(make_world, fsm):
    world = make_world(fsm)
    report = world.call("arm_action", action="clap")
    assert (code(report), report.rc, report.fsm_before) == ("wrong_fsm", 7404, fsm)
    assert world.commands == []


def test_from_802_it_switches_and_restores(make_world):
    world = make_world(802)
    report = world.call("arm_action", action="clap")
    assert (code(report), report.fsm_before, report.fsm_after) == ("ok", 802, 802)
    assert world.steps == ["fsm 500", "arm 17", "arm 99", "fsm 802"]


@pytest.mark.parametrize(("mode", "first"), [(3, "arm 17"), (1, "fsm 500")])
def test_in_801_the_mode_decides(make_world, monkeypatch, mode, first):
    world = make_world(801)
    monkeypatch.setattr(type(world.sim), "mode", mode)
    world.call("arm_action", action="clap")
    assert world.steps[0] == first
    assert world.sim.fsm == 801


def test_locked_stand_needs_leave_and_is_never_restored(make_world):
    world = make_world(4, allow_stand_up=True)
    report = world.call("arm_action", action="clap")
    assert (code(report), report.fsm_after) == ("ok", 500)
    assert world.steps == ["fsm 500", "arm 17", "arm 99"]


@pytest.mark.parametrize("cause", ["moving", "silent", "auto_transition"])
@pytest.mark.parametrize("dry_run", [False, True])
def test_no_switch_unless_asked_for_and_at_rest(make_world, cause, dry_run):
    world = make_world(802, [Fault.SILENT_ODOMETRY] if cause == "silent" else [])
    world.sim.body.drive(0.3, 0.0, 0.0, 60.0 if cause == "moving" else 0.0)
    transition = cause != "auto_transition"
    report = world.call("arm_action", action="clap", auto_transition=transition, dry_run=dry_run)
    assert report.rc == 7404
    assert cause in text(report)
    assert world.commands == []


def test_a_switch_that_is_ignored_ends_it(make_world):
    world = make_world(802, [Fault.FSM_IGNORED])
    report = world.call("arm_action", action="clap")
    assert (report.rc, report.fsm_after) == (7404, 802)
    assert world.steps == ["fsm 500"]


def test_a_switch_whose_reply_is_lost_is_confirmed_by_reading_not_repeated(make_world):
    world = make_world(802)
    world.fail_on("fsm 500", Fault.LOST_REPLY)
    assert code(world.call("arm_action", action="clap")) == "ok"
    assert world.steps.count("fsm 500") == 1


def test_a_restore_that_is_ignored_is_an_error(make_world):
    world = make_world(802)
    world.at(1.5, world.sim.faults.add, Fault.FSM_IGNORED)
    report = world.call("arm_action", action="clap")
    assert (code(report), report.fsm_after) == ("unconfirmed", 500)
    assert "802 was not restored" in text(report)


def test_nothing_is_restored_over_a_person_who_took_over(make_world):
    world = make_world(802)
    world.at(2.7, world.sim.enter, 1)
    world.call("arm_action", action="clap")
    assert world.steps == ["fsm 500", "arm 17", "arm 99"]


@pytest.mark.parametrize("auto_release", [True, False])
def test_a_gesture_that_timed_out_is_not_repeated_but_released(make_world, auto_release):
    world = make_world(802)
    world.fail_on("arm 19", Fault.LOST_REPLY)
    report = world.call("arm_action", action="hug", auto_release=auto_release)
    assert (code(report), report.execute_rc, report.release_rc) == ("timeout", 3104, 0)
    assert world.steps == ["fsm 500", "arm 19", "arm 99", "fsm 802"]


def test_a_release_that_is_not_confirmed_is_an_error(world):
    world.fail_on("arm 99", Fault.LOST_REPLY)
    report = world.call("arm_action", action="hug")
    assert (code(report), report.execute_rc, report.release_rc) == ("timeout", 0, 3104)


def test_the_robots_own_7400_names_the_other_writer(make_world):
    world = make_world(faults=[Fault.OTHER_WRITER])
    report = world.call("arm_action", action="clap")
    assert (code(report), report.rc) == ("busy", 7400)
    assert "another writer on rt/armsdk" in text(report)
    assert world.steps == ["arm 17"]


def test_without_auto_release_the_release_and_the_restore_wait_for_release_arm(make_world):
    world = make_world(802)
    assert code(world.call("arm_action", action="hug", auto_release=False)) == "ok"
    assert (world.sim.holding, world.sim.fsm) == (19, 500)
    assert "g1_release_arm" in text(world.call("arm_action", action="clap"))
    assert code(world.call("release_arm")) == "ok"
    assert (world.sim.holding, world.sim.fsm) == (0, 802)


@pytest.mark.parametrize("ender", ["stop", "release_arm"])
@pytest.mark.parametrize("when", [1.0, 4.0], ids=["playing", "holding"])
@pytest.mark.parametrize("faults", [[], [Fault.NO_QUEUE]], ids=["queue", "no_queue"])
def test_stop_and_release_pass_the_mutex_and_end_the_hold(make_world, ender, when, faults):
    world = make_world(802, faults)
    gesture = world.start("arm_action", action="hug", hold_seconds=15.0)
    assert code(world.call(ender, after=when)) == "ok"
    assert code(world.finish(gesture)) == "stopped"
    assert world.loop.time() < 7
    assert (world.sim.holding, world.sim.fsm) == (0, 802)


@pytest.mark.parametrize("walking", [False, True])
def test_stop_releases_an_arm_that_was_left_holding(world, walking):
    world.call("arm_action", action="hug", auto_release=False)
    if walking:
        world.start("walk_forward", distance=1.0, speed=0.2)
    repeated = world.start("stop", after=1.3)
    stop = world.call("stop", after=1.0)
    assert code(world.finish(repeated)) == "ok"
    assert (code(stop), world.sim.holding, world.sim.playing) == ("ok", 0, 0)
    assert "The arm is released" in text(stop)
    assert [step for step in world.steps if step != "walk"][:2] == ["arm 19", "halt"]
    assert world.steps.count("arm 99") == 1


def test_stop_restores_the_fsm_of_a_gesture_that_was_left_holding(make_world):
    world = make_world(802)
    world.call("arm_action", action="hug", auto_release=False)
    assert (code(world.call("stop")), world.sim.fsm) == ("ok", 802)


def test_stop_does_not_claim_a_gesture_that_plays_on(world, monkeypatch):
    monkeypatch.setattr("fomo_ros.sim.g1.robot.GESTURE_SECONDS", 9.0)
    gesture = world.start("arm_action", action="hug", hold_seconds=15.0)
    stop = world.call("stop", after=0.5)
    assert (code(stop), world.sim.playing) == ("unconfirmed", 19)
    assert "plays a gesture to its end" in text(stop)
    assert (world.finish(gesture).release_rc, world.sim.holding) == (0, 0)


@pytest.mark.parametrize(
    ("fsm", "faults", "expected"), [(501, {Fault.OTHER_WRITER}, "unconfirmed"), (1, set(), "ok")]
)
def test_a_release_that_fails_fails_the_stop_if_the_arm_may_hold(world, fsm, faults, expected):
    world.call("arm_action", action="hug", auto_release=False)
    world.sim.fsm, world.sim.faults = fsm, faults
    assert code(world.call("stop")) == expected
    world.wait(10)
    assert world.sim.holding


def test_a_gesture_goes_under_the_keys_of_both_sdks(world):
    world.call("arm_action", action="clap")
    sent = [each.parameter for each in world.commands]
    assert sent == [{"data": 17, "action_id": 17}, {"data": 99, "action_id": 99}]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("wave", ["face wave", "high wave"]),
        (" KISS", ["two-hand kiss", "left kiss", "right kiss"]),
        ("shake hands", ["shake hand"]),
    ],
)
def test_a_name_that_is_near_gets_suggestions_and_plays_nothing(world, name, meant):
    report = world.call("arm_action", action=name)
    assert (code(report), world.sent) == ("not_found", [])
    assert [each for each in GESTURES.values() if each in text(report).split(".", 1)[1]] == meant


def test_in_801_firmware_without_the_mode_query_gestures_after_a_switch(make_world):
    world = make_world(801, [Fault.NO_FSM_MODE])
    assert code(world.call("arm_action", action="clap")) == "ok"
    assert world.steps == ["fsm 500", "arm 17", "arm 99", "fsm 801"]


def test_a_release_on_its_way_does_not_count_for_the_next_gesture(world):
    world.start("release_arm")
    assert world.call("arm_action", after=0.1, action="hug").release_rc == 0
    assert not world.sim.holding


def test_closing_releases_an_arm_that_was_left_holding(world):
    world.call("arm_action", action="hug", auto_release=False)
    world.finish(world.gate.close(Report()))
    assert not world.sim.holding


def test_a_dry_run_lists_the_steps_and_sends_only_reads(make_world):
    world = make_world(802)
    report = world.call("arm_action", action="hug", hold_seconds=4.0, dry_run=True)
    steps = [leg.command for leg in report.plan.legs]
    assert steps == ["switch to FSM 500", "hug", "hold", "release", "switch to FSM 802"]
    assert (code(report), report.plan.margin) == ("ok", 11.0)
    assert code(world.call("arm_action", action="release arm", dry_run=True)) == "ok"
    assert world.commands == []
