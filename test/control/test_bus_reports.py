"""What has gone wrong for other people's STS3215 arms, each with the outcome that it has here."""

import numpy as np
import pytest

from fomo_ros.bus.registers import DEGREES_PER_TICK, Fault, Register
from fomo_ros.vocabulary.errors import Code
from support.rig import UPRIGHT, Rig, calibrating

ENDS = [("1", 66.4, 251.0), ("2", 83.2, 290.0), ("3", 68.7, 262.4), ("4", 84.3, 284.9)]


@pytest.fixture
def unstarted(tmp_path):
    return Rig(tmp_path, start=False)


def calibrate(rig, **request):
    return rig.guard.calibrate(calibrating("manual", **request), [], i_know=True)


def reads_true(rig, within=0.1):
    return rig.state.measured == pytest.approx(rig.angles, abs=within)


def test_a_servo_that_garbles_group_reads_is_read_alone_and_its_firmware_named(unstarted):
    """https://github.com/huggingface/lerobot/issues/1010"""
    rig = unstarted
    rig.bus[3].firmware, rig.bus[3].garbles_sync_reads = "3.9", True
    rig.start()
    assert "3.9 on id 3" in " ".join(rig.driver.wiring.notes)
    assert reads_true(rig)
    rig.result(rig.move(90, elbow=-30))
    assert reads_true(rig) and rig.offset("elbow") == pytest.approx(-30, abs=0.4)


def test_servos_on_too_high_a_supply_are_found_and_not_moved(unstarted):
    """https://github.com/TheRobotStudio/SO-ARM100/issues/174"""
    rig = unstarted
    rig.bus.voltage = 12.0
    rig.start()
    assert reads_true(rig) and all(servo.faults == ("voltage",) for servo in rig.state.servos)
    for run in (rig.move(pan=10), rig.guard.set_torque(True)):
        refusal = rig.refusal(run)
        assert refusal.code is Code.POWER and "12.0 V, above the 8.0 V" in refusal.text
    assert rig.bus.writes == ()


def test_a_blocked_servo_is_eased_long_before_it_overloads(rig):
    """https://github.com/open-edge-platform/physical-ai-studio/issues/955"""
    tilt = rig.bus[6]
    tilt.obstacle = tilt.degrees + 10
    run = rig.move(tilt=60)
    rig.until(lambda: rig.offset("tilt") > 9.99)
    assert rig.until(run.future.done) < 0.35
    assert rig.refusal(run).code is Code.STALLED
    assert tilt.goal_degrees == pytest.approx(tilt.degrees, abs=0.1)
    rig.run(3)
    assert not tilt.status


def test_a_servo_that_flags_an_overload_is_still_read_and_the_fault_named(rig):
    rig.bus[6].forced_status = Fault.OVERLOAD
    rig.run(0.1)
    assert "tilt (servo 6) reports: overload" in rig.result(rig.move(tilt=10))
    assert reads_true(rig)


def test_a_release_goes_on_past_a_flagged_servo_and_a_silent_one(upright):
    """https://github.com/humancomputerlab/lelamp_runtime/issues/9"""
    upright.bus[3].forced_status, upright.bus[4].silent = Fault.OVERLOAD, True
    refusal = upright.refusal(upright.release())
    assert refusal.code is Code.UNCONFIRMED
    assert refusal.text.count("(servo") == 1 and "wrist_flex (servo 4)" in refusal.text
    upright.run(1)
    assert upright.torques == [False, False, False, True, False, False]
    assert all(write.goal is None for write in upright.bus.writes)


def test_corrupt_replies_neither_end_a_move_nor_pass_as_angles(rig):
    """https://github.com/huggingface/lerobot/issues/3131"""

    def check():
        for believed, servo in zip(rig.driver.servos, rig.bus.servos, strict=True):
            assert not believed.answered or abs(believed.position - servo.degrees) < 0.1

    rig.bus.corrupt_rate, rig.after_cycle = 0.02, check
    rig.result(rig.move(**UPRIGHT))
    assert rig.driver.wiring.errors > 10


def test_a_servo_that_falls_silent_ends_the_move_and_the_others_hold(upright):
    run = upright.move(base=60, shoulder_lift=100)
    upright.run(0.5)
    upright.bus[2].silent = True
    assert upright.until(run.future.done) < 0.25
    refusal = upright.refusal(run)
    assert refusal.code is Code.SERVO_SILENT and "shoulder_lift (servo 2)" in refusal.text
    assert [servo.fresh for servo in upright.state.servos] == [True, False, True, True, True, True]
    upright.run(3)
    assert upright.offset("base") < 17 and all(upright.torques)


def test_two_servos_with_one_id_are_diagnosed_and_nothing_is_written(unstarted):
    """https://github.com/huggingface/lerobot/issues/526"""
    rig = unstarted
    rig.bus[2].set(Register.ID, 1)
    rig.start()
    refusal = rig.refusal(rig.move(pan=10))
    assert "shoulder_lift (servo 2)" in refusal.text and "duplicate id" in refusal.text
    assert rig.bus.writes == ()


@pytest.mark.parametrize("tick", [4368, -100])
def test_a_servo_that_counts_turns_is_explained_and_given_no_goal(rig, tick):
    """https://github.com/huggingface/lerobot/issues/1296"""
    rig.bus[5].set(Register.PHASE, 28)
    rig.bus[5].move_by_hand(tick * DEGREES_PER_TICK)
    rig.run(0.3)
    refusal = rig.refusal(rig.move(base=10))
    assert f"pan (servo 5) reads tick {tick}" in refusal.text and "bit 4" in refusal.text
    assert "counts turns" in rig.refusal(calibrate(rig, extremes=ENDS)).text
    assert rig.bus.writes == ()


@pytest.mark.parametrize("tick", [0, 1, 2048, 4095])
def test_calibration_takes_a_joint_at_any_tick_and_never_recentres_it(rig, tick):
    """https://github.com/huggingface/lerobot/pull/3370"""
    pan = rig.bus[5]
    pan.move_by_hand(tick * DEGREES_PER_TICK)
    rig.run(0.3)
    rig.result(calibrate(rig, extremes=ENDS))
    assert rig.calibration.home[4] == pytest.approx(pan.degrees, abs=0.01)
    assert rig.bus.writes == ()
    inward = 10 if tick <= 2048 else -10
    rig.result(rig.move(pan=inward))
    assert rig.offset("pan") == pytest.approx(inward, abs=0.4)
    if tick != 2048:
        assert rig.refusal(rig.move(pan=-inward)).code is Code.OUT_OF_WINDOW


def test_a_sweep_across_the_seam_is_refused_and_never_saved_as_a_full_turn(rig):
    """https://github.com/huggingface/lerobot/issues/3586"""
    before, base = rig.calibration_file.path.read_bytes(), rig.bus[1]
    base.travel = None
    run = calibrate(rig)
    for tick in np.linspace(3500, 4096 + 1400, 300):
        base.move_by_hand(tick * DEGREES_PER_TICK)
        rig.step()
    assert "base crossed its encoder's seam" in rig.refusal(run).text
    assert rig.calibration_file.path.read_bytes() == before


def test_a_driver_that_starts_deaf_neither_moves_nor_drops_a_powered_arm(upright):
    """https://github.com/PickNikRobotics/moveit_pro_example_ws/pull/932"""
    before, upright.bus.drop_rate = upright.angles, 1.0
    upright.start()
    assert upright.refusal(upright.home()).code is Code.SERVO_SILENT
    assert upright.refusal(upright.guard.set_torque(False)).code is Code.UNCONFIRMED
    assert upright.refusal(upright.stop()).code is Code.UNCONFIRMED
    upright.bus.drop_rate = 0.0
    upright.run(3)
    assert reads_true(upright) and upright.bus.writes == ()
    assert (upright.angles == before).all() and all(upright.torques)


def test_a_late_acknowledgement_is_not_taken_for_a_reading(rig):
    """https://github.com/strands-labs/robots/issues/3398"""
    commit = rig.bus[1].write

    def acknowledge_late(address, data):
        rig.bus.delay_next_reply(1, 0.045)
        commit(address, data)

    def check():
        assert reads_true(rig)

    rig.bus[1].write, rig.after_cycle = acknowledge_late, check
    assert "1, 2, 3, 4 saved" in rig.result(calibrate(rig, extremes=ENDS, write_eeprom=True))
    assert rig.driver.wiring.errors


def test_a_mute_servo_does_not_pass_as_released(upright):
    upright.bus[6].mute = True
    assert "tilt (servo 6) did not confirm" in upright.refusal(upright.release()).text


def test_an_eeprom_that_was_left_open_is_locked_before_any_goal(unstarted):
    """https://github.com/strands-labs/robots/pull/3858"""
    rig = unstarted
    for servo in rig.bus.servos:
        servo.set(Register.LOCK, 0)
    rig.start()
    rig.result(rig.move(pan=20))
    rig.result(rig.stop())
    assert [write.value(Register.LOCK) for write in rig.bus.writes[:6]] == [1] * 6
    assert not any(servo.eeprom_commits for servo in rig.bus.servos)
    rig.result(calibrate(rig, extremes=ENDS, write_eeprom=True))
    assert all(servo.get(Register.LOCK) for servo in rig.bus.servos)
    rig.bus.power_cycle()
    assert rig.bus[1].get(Register.MIN_LIMIT) * DEGREES_PER_TICK == pytest.approx(66.4, abs=0.1)


def test_an_adapters_echo_is_never_an_angle(unstarted):
    """https://github.com/waveshareteam/ugv_base_general/issues/4"""
    rig = unstarted
    rig.bus.echo = True
    rig.start()
    rig.result(rig.move(pan=20))
    assert reads_true(rig) and not rig.driver.wiring.errors
    rig.bus.servos.clear()
    rig.start()
    assert np.isnan(rig.state.measured).all() and "No servo answers" in rig.state.problem


def test_a_loaded_joint_ends_short_and_says_so_and_stops_do_not_lower_it(rig):
    """https://github.com/TheRobotStudio/SO-ARM100/issues/134"""
    rig.bus[2].sag_ticks = 25
    assert "(+57.8° from home)" in rig.result(rig.move(**UPRIGHT))
    height = rig.bus[2].degrees
    for _ in range(20):
        assert "holds" in rig.result(rig.stop())
        rig.run(0.2)
    assert rig.bus[2].degrees == pytest.approx(height, abs=0.1)
