"""What real STS3215s do and ideal ones don't: noise, play, sag, soft gains, their own cut-outs."""

from dataclasses import replace

import numpy as np
import pytest

from fomo_ros.bus.registers import DEGREES_PER_TICK as TICK
from fomo_ros.bus.registers import Fault, Register
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.vocabulary.errors import Code
from support.rig import UPRIGHT, Rig, frame


def worn(tmp_path, robot="fomo", gain=32):
    """The published worst case. Play and sag are errors, so half the gain doubles them."""
    rig = Rig(tmp_path, robot, start=False)
    for joint, servo in zip(rig.profile.joints, rig.bus.servos, strict=True):
        servo.set(Register.P_GAIN, gain)
        servo.noise_ticks, servo.play_ticks = 1, 6 * 32 / gain
        servo.sag_ticks = {2: 24, 3: -24}.get(joint.id, 0) * 32 / gain  # toward the fold
    rig.start()
    return rig


@pytest.mark.parametrize("gain", [32, 16])
@pytest.mark.parametrize("speed", [8, 90])
def test_a_worn_arm_goes_there_and_back_and_lets_go(tmp_path, gain, speed):
    rig = worn(tmp_path, gain=gain)
    there = frame(speed, hold_s=0.5, shoulder_lift=15, elbow=-15, pan=15)
    rig.result(rig.play(there, frame(90, shoulder_lift=40), frame(90, shoulder_lift=10), there))
    rig.result(rig.home(speed))
    rig.until(lambda: not any(rig.torques), 3)


def test_taking_up_the_play_after_a_pause_is_no_stall(tmp_path):
    rig = worn(tmp_path)
    shoulder = rig.servo("shoulder_lift")
    run = rig.play(frame(90, hold_s=1, shoulder_lift=20, elbow=-20), frame(90, **UPRIGHT))
    rig.run(1)
    shoulder.jammed, resting = True, shoulder.goal_degrees
    rig.until(lambda: shoulder.goal_degrees > resting)
    rig.run(0.1)
    shoulder.jammed = False
    rig.result(run)
    assert rig.offset("shoulder_lift") > 57


@pytest.mark.parametrize(("gain", "within"), [(32, 0.3), (16, 0.35)])
def test_a_worn_joint_that_is_blocked_is_noticed(tmp_path, gain, within):
    rig = worn(tmp_path, gain=gain)
    run = rig.move(base=60)
    rig.run(0.5)
    rig.servo("base").jammed = True
    assert rig.until(lambda: not rig.driver.running) <= within
    assert rig.refusal(run).code is Code.STALLED


def test_restarts_do_not_ratchet_a_soft_arm_down(tmp_path):
    rig = worn(tmp_path, gain=16)
    rig.raise_arm()
    before = rig.angles
    for _ in range(3):
        rig.start()
        rig.result(rig.stop())
    assert rig.angles == pytest.approx(before, abs=0.1)


def test_a_noisy_arm_that_was_powered_without_a_goal_can_move(tmp_path):
    rig = worn(tmp_path)
    for servo in rig.bus.servos:
        servo.set(Register.TORQUE, 1)
    rig.start()
    assert "Moved" in rig.result(rig.move(base=10))


def test_a_joint_that_collapses_while_others_move_ends_the_command(upright):
    elbow = upright.servo("elbow")
    elbow.rest_degrees, elbow.lift_voltage = 262, 9
    refusal = upright.refusal(upright.move(base=60))
    assert refusal.code is Code.STALLED and "elbow" in refusal.text


def test_a_joint_that_overheated_and_sank_does_not_spring_back(upright):
    upright.frozen = {"guard"}  # or it would try to fold the arm
    elbow = upright.servo("elbow")
    elbow.rest_degrees, elbow.temperature = 230, 75
    upright.run(1.5)
    elbow.temperature = 40
    upright.run(0.2)
    upright.frozen = set()
    upright.run(0.6)
    upright.result(upright.move(base=5))
    assert elbow.degrees == pytest.approx(230, abs=3.1) and all(upright.torques)


def test_a_joint_that_gave_way_to_an_overload_is_held_where_it_is(upright):
    elbow = upright.servo("elbow")
    elbow.rest_degrees, elbow.lift_voltage = 220, 9
    elbow.forced_status = Fault.OVERLOAD
    upright.run(1)
    elbow.lift_voltage = elbow.forced_status = 0
    upright.run(1)
    assert elbow.degrees == pytest.approx(220, abs=3.1)


def test_one_wild_status_byte_starts_no_fold(upright):
    upright.servo("elbow").forced_status = Fault.OVER_TEMPERATURE
    upright.step()
    upright.servo("elbow").forced_status = 0
    upright.run(1)
    assert upright.bus.writes == ()


def test_a_faulty_sensor_ends_the_command_and_its_reading_never_becomes_a_goal(upright):
    run, base = upright.move(base=60, pan=60), upright.servo("base")
    upright.run(0.5)
    base.misreads_by = -500
    assert "angle sensor" in upright.refusal(run).text
    upright.run(0.3)
    assert upright.offset("pan") == pytest.approx(upright.offset("base"), abs=2)
    held = base.degrees
    upright.result(upright.stop())
    base.misreads_by = 0
    upright.run(1)
    assert base.degrees == pytest.approx(held, abs=0.1)


def test_a_faulty_sensor_that_reads_home_is_no_fold(rig):
    rig.result(rig.move(90, shoulder_lift=20))
    rig.servo("shoulder_lift").misreads_by = -228
    rig.start()
    rig.run(3)
    assert rig.refusal(rig.guard.set_torque(False)).code is Code.UPRIGHT
    assert rig.releases == []


@pytest.mark.parametrize("gain", [32, 16])
class TestAGrasp:
    @pytest.fixture
    def rig(self, tmp_path, gain):
        rig = worn(tmp_path, "so101", gain)
        rig.result(rig.move(90, gripper=40))
        rig.servo("gripper").obstacle = 210
        rig.result(rig.move(90, gripper=0))
        rig.run(2.5)
        return rig

    def force(self, rig):
        """Per mille of full duty."""
        return -rig.servo("gripper").get(Register.LOAD)

    def test_is_as_firm_whatever_the_gain(self, rig):
        assert rig.report.grasping == ["gripper"] and 200 < self.force(rig) < 260

    def test_outlasts_a_gap_in_the_replies(self, rig):
        rig.servo("gripper").mute = True
        rig.run(0.5)
        rig.servo("gripper").mute = False
        rig.run(0.5)
        assert self.force(rig) > 200

    def test_outlasts_a_thing_that_gives(self, rig):
        rig.servo("gripper").obstacle = 209.3
        rig.run(0.5)
        assert self.force(rig) > 130

    def test_outlasts_a_stop_while_the_thing_pushes_back(self, rig):
        gripper = rig.servo("gripper")
        gripper.obstacle, gripper.sag_ticks = None, -70
        rig.run(0.5)
        gripper.jammed = True
        rig.result(rig.stop())
        rig.run(0.5)
        assert self.force(rig) > 200


def test_full_speed_with_the_slowest_ramp_that_servos_ship_with_is_no_stall(tmp_path):
    rig = worn(tmp_path)
    swings = [frame(90, base=side * 20, pan=side * 15) for side in (1, -1) * 3]
    rig.result(rig.play(*swings))
    assert np.ptp(rig.goals("base")[1]) == pytest.approx(40, abs=0.2)


@pytest.mark.parametrize(("past", "starts"), [(11, True), (23, True), (35, False)])
@pytest.mark.parametrize("goal_gives_torque", [True, False])
def test_an_arm_that_rests_a_little_past_a_limit_can_start(
    tmp_path, past, starts, goal_gives_torque
):
    rig = Rig(tmp_path, "so101", calibrated=False, start=False)
    shoulder, truth = rig.servo("shoulder_lift"), true_calibration(rig.profile)
    rest = shoulder.rest_degrees = shoulder.degrees
    shoulder.goal_turns_torque_on = goal_gives_torque
    shoulder.set(Register.MIN_LIMIT, round(rest / TICK) + past)
    low = truth.measured_low.copy()
    low[1] = min(shoulder.get(Register.MIN_LIMIT) * TICK, rest + 2.4)
    rig.calibration_file.save(replace(truth, measured_low=low), "imported", range(6))
    rig.start()
    if not starts:
        assert "by hand" in rig.refusal(rig.move(shoulder_pan=10)).text and rig.bus.writes == ()
        return
    rig.result(rig.move(90, shoulder_pan=10))
    assert rig.goals("shoulder_lift")[1].max() - rest <= (past + 1) * TICK
    rig.result(rig.move(90, shoulder_lift=20, elbow_flex=-20))
    rig.result(rig.home(90))
    rig.result(rig.stop())
    rig.run(0.3)
    assert shoulder.degrees == pytest.approx(rest, abs=0.1)
    assert "Moved" in rig.result(rig.move(90, shoulder_lift=10, elbow_flex=-10))


@pytest.mark.parametrize("speed", [30, 90])
@pytest.mark.parametrize(
    ("after", "within"), [(0, 0.155), (0.06, 0.125), (0.12, 0.085), (0.4, 0.085)]
)
def test_a_jam_is_given_way_to_at_once_unless_the_joint_has_yet_to_set_off(
    rig, speed, after, within
):
    rig.move(speed, pan=60)
    rig.until(lambda: rig.bus.writes)
    rig.run(after)
    rig.servo("pan").jammed = True
    assert rig.until(lambda: not rig.driver.running) < within
    assert rig.state.command.blocked == ("pan",)


def test_a_shoulder_that_is_stretched_out_may_sag_further(rig):
    rig.result(rig.move(90, shoulder_lift=60, elbow=-150, wrist_flex=-80))
    shoulder = rig.servo("shoulder_lift")
    rig.before_cycle = lambda: setattr(shoulder, "sag_ticks", -(shoulder.degrees - 144) / 2)
    assert "Moved" in rig.result(rig.move(90, shoulder_lift=150))
    assert rig.offset("shoulder_lift") > 154
