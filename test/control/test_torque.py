"""Rules 6 to 8 and 10: when torque comes and goes, and what the supply and the heat allow."""

import numpy as np
import pytest

from fomo_ros.vocabulary.errors import Code
from support.rig import frame

ALL = [1, 2, 3, 4, 5, 6]


def test_a_folded_arm_goes_limp_two_seconds_after_the_last_command(rig):
    rig.result(rig.move(pan=20))
    assert rig.until(lambda: rig.releases) == pytest.approx(2, abs=0.05)
    assert rig.releases == ALL


@pytest.mark.parametrize("joint", ["base", "shoulder_lift", "elbow", "wrist_flex"])
def test_six_degrees_from_home_is_not_folded(rig, joint):
    rig.result(rig.move(**{joint: 6 if joint == "shoulder_lift" else -6}))
    rig.run(5)
    assert "holds" in rig.result(rig.stop())
    assert rig.refusal(rig.guard.set_torque(False)).code is Code.UPRIGHT
    assert rig.releases == []


def test_a_stop_lets_a_folded_arm_go_limp_and_never_powers_a_limp_one(rig):
    assert "torque is off" in rig.result(rig.stop())
    assert rig.bus.writes == ()
    rig.move(pan=90)
    rig.run(0.5)
    assert "torque is off" in rig.result(rig.stop())
    assert not any(rig.torques)


def test_a_stop_that_comes_with_the_first_legs_leaves_the_arm_limp(rig):
    run = rig.move(base=40)
    rig.stop()
    assert rig.refusal(run).code is Code.STOPPED
    rig.run(1)
    assert rig.bus.writes == ()


def test_an_arm_that_may_not_be_folded_keeps_its_torque(rig):
    rig.result(rig.move(pan=5))
    rig.servo("elbow").mute = True
    rig.run(5)
    assert rig.refusal(rig.stop()).code is Code.UNCONFIRMED
    assert rig.releases == []


def test_release_is_the_one_way_to_drop_an_upright_arm(upright):
    refusal = upright.refusal(upright.guard.set_torque(False))
    assert "shoulder_lift is 60° from home" in refusal.text
    assert upright.releases == []
    assert upright.result(upright.release()) == "Torque is off."
    assert not any(upright.torques)


def test_torque_comes_on_where_the_arm_is(rig):
    for servo in rig.bus.servos:
        servo.jumps_to_stale_goal, servo.goal_turns_torque_on = True, False
    rig.servo("base").move_by_hand(120)
    rig.run(0.3)
    before = rig.angles
    rig.result(rig.guard.set_torque(True))
    rig.run(1)
    assert all(rig.torques)
    assert rig.angles == pytest.approx(before, abs=0.1)


@pytest.mark.parametrize("node", ["driver", "guard"])
def test_a_restart_neither_moves_nor_drops_an_upright_arm(upright, node):
    getattr(upright, f"start_{node}")()
    upright.run(5)
    assert upright.bus.writes == ()
    upright.result(upright.home())
    assert upright.report.folded


def test_a_weak_supply_lets_the_arm_fold_but_not_lift(upright):
    upright.bus.voltage = 4.5
    upright.run(0.2)
    for lift in (frame(shoulder_lift=70), frame(elbow=-80)):
        refusal = upright.refusal(upright.play(frame(pan=10), lift))
        assert refusal.code is Code.POWER and "4.5 V" in refusal.text
    assert upright.bus.writes == ()
    upright.result(upright.move(pan=10))
    upright.result(upright.home())
    assert upright.report.folded


def test_a_supply_that_fails_in_mid_lift_ends_it(rig):
    run = rig.move(shoulder_lift=90, elbow=-90)
    rig.run(0.5)
    rig.bus.voltage = 4.5
    assert rig.refusal(run).code is Code.POWER
    assert rig.offset("shoulder_lift") < 35
    assert all(rig.torques)


def test_a_warm_servo_warns(rig):
    rig.servo("elbow").temperature = 56
    rig.run(0.2)
    assert "elbow (servo 3) is at 56 °C" in rig.result(rig.move(pan=5))


def test_a_hot_servo_refuses_motion_by_name(rig):
    rig.servo("elbow").temperature = 65
    rig.run(0.2)
    for run in (rig.move(pan=5), rig.guard.set_torque(True)):
        refusal = rig.refusal(run)
        assert refusal.code is Code.OVERHEATED and "elbow" in refusal.text
    assert rig.bus.writes == ()


def test_a_hot_idle_arm_folds_slowly_by_itself_and_cools_limp(upright):
    upright.servo("shoulder_lift").temperature = 66
    upright.until(lambda: not any(upright.torques))
    assert upright.state.folded
    assert upright.top_speed("elbow") == pytest.approx(10, abs=0.6)


def test_a_stop_of_that_fold_is_final(upright):
    upright.servo("shoulder_lift").temperature = 66
    upright.run(1)
    upright.result(upright.stop())
    upright.run(0.2)
    held = upright.angles
    upright.run(10)
    assert upright.angles == pytest.approx(held, abs=0.1)
    upright.result(upright.home())
    assert upright.report.folded


def test_one_wild_reading_of_heat_or_supply_changes_nothing(upright):
    upright.servo("elbow").temperature, upright.bus.voltage = 99, 4.2
    upright.step()
    upright.servo("elbow").temperature, upright.bus.voltage = 30, 7.4
    upright.run(1)
    assert upright.bus.writes == ()


@pytest.mark.parametrize("moving", [True, False])
def test_a_rebooted_servo_is_held_where_it_now_is(upright, moving):
    elbow = upright.servo("elbow")
    elbow.rest_degrees = 262
    run = upright.move(base=60) if moving else None
    upright.run(0.5)
    before = elbow.degrees
    elbow.reboot()
    upright.run(0.5)
    assert elbow.torque and 1 < elbow.degrees - before < 8
    assert (
        np.ptp(upright.goals("elbow")[1][-1] - np.array([elbow.degrees, elbow.goal_degrees])) < 0.2
    )
    if run:
        refusal = upright.refusal(run)
        assert refusal.code is Code.SERVO_FAULT and "elbow" in refusal.text
        assert upright.offset("base") < 20


def fall_silent(rig, silent=True):
    for servo in rig.bus.servos:
        servo.silent = silent


def test_a_release_reaches_servos_that_have_only_just_come_back(upright):
    fall_silent(upright)
    upright.run(0.5)
    fall_silent(upright, False)
    assert upright.result(upright.release()) == "Torque is off."
    assert not any(upright.torques)


def test_a_release_that_nobody_heard_drops_nothing_later(upright):
    fall_silent(upright)
    assert upright.refusal(upright.release()).code is Code.UNCONFIRMED
    fall_silent(upright, False)
    upright.run(3)
    assert all(upright.torques)


def test_a_release_is_sent_to_a_servo_that_hears_but_does_not_answer(upright):
    upright.servo("elbow").mute = True
    upright.run(0.5)
    assert "elbow (servo 3) did not confirm" in upright.refusal(upright.release()).text
    upright.servo("elbow").mute = False
    upright.run(1)
    assert not any(upright.torques)


def test_torque_that_a_servo_slept_through_is_no_success(rig):
    run = rig.guard.set_torque(True)
    rig.servo("elbow").silent = True
    rig.run(0.25)
    rig.servo("elbow").silent = False
    assert rig.refusal(run).code is Code.UNCONFIRMED
