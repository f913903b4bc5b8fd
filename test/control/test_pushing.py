"""Rule 9: a blocked arm pushes softly, a free one is left alone, and a gripper eases."""

import shutil

import numpy as np
import pytest

from fomo_ros.bus.registers import Register
from fomo_ros.control.guard.run import Run
from fomo_ros.model.path import ramp
from fomo_ros.store.profiles import PROFILES
from fomo_ros.vocabulary.errors import Code, Refusal
from support.physics import physics_rig
from support.reaching import do, grip, reach, tip
from support.rig import Rig
from support.streams import Sender

RAISED = {"shoulder_lift": 80, "elbow_flex": -80}
PAN_AXIS = (0.0388, 0.0)
TORQUE_PER_VOLT = 0.45  # at full duty


def raised(folder, gain=32, volts=7.4, robot="so101"):
    rig = Rig(folder, robot, start=False)
    rig.bus.voltage = volts
    for servo in rig.bus.servos:
        servo.set(Register.P_GAIN, gain)
        servo.set(Register.MAX_VOLTAGE, 140)
    for joint, by in RAISED.items():
        rig.servo(joint).move_by_hand(rig.servo(joint).degrees + by)
        rig.servo(joint).hold()
    rig.start()
    return rig


def duty(rig, joint):
    return abs(rig.servo(joint).get(Register.LOAD)) / 1000


def newtons_sideways(rig):
    lever = np.hypot(*(tip(rig)[:2] - PAN_AXIS))
    return duty(rig, "shoulder_pan") * rig.bus.voltage * TORQUE_PER_VOLT / lever


@pytest.mark.parametrize(("gain", "volts"), [(32, 12), (16, 7.4)])
def test_a_blocked_stream_pushes_with_5_newtons_and_then_follows_without_a_leap(
    tmp_path, gain, volts
):
    rig = raised(tmp_path, gain, volts)
    sender, pan = Sender(rig), rig.servo("shoulder_pan")
    pan.obstacle = pan.degrees + 5
    answer = sender.play(1.2, lambda t: {"shoulder_pan": min(60 * t, 40)})
    assert answer.outcome.ok and answer.driver.touching and answer.servos[0].contact == 1
    assert 4 < newtons_sideways(rig) < 5.5
    assert 3 < answer.driver.force_n < 5 and answer.driver.force[1] > 0
    rig.bus.take_writes()
    pan.obstacle = None
    answer = sender.hold(1.2, shoulder_pan=40)
    assert rig.offset("shoulder_pan") == pytest.approx(40, abs=0.3) and not answer.driver.touching
    assert np.diff(rig.goals("shoulder_pan")[1]).max() < 2.5


def test_it_pushes_less_as_it_warms_and_not_at_all_once_hot(tmp_path):
    rig = raised(tmp_path)
    sender, pan = Sender(rig), rig.servo("shoulder_pan")
    pan.jammed, pan.temperature = True, 60
    sender.hold(0.8, shoulder_pan=9)
    assert 2 < newtons_sideways(rig) < 3.2
    rig.frozen, pan.temperature = {"guard"}, 66
    rig.run(0.3)
    assert duty(rig, "shoulder_pan") == 0


def test_a_blow_at_full_speed_is_eased_at_once_and_the_servo_gets_its_own_limit_back(tmp_path):
    rig = raised(tmp_path, gain=16, volts=12)
    sender, pan, hard = Sender(rig), rig.servo("shoulder_pan"), []
    pan.set(Register.TORQUE_LIMIT, 900)
    pan.obstacle = pan.degrees + 40
    rig.after_cycle = lambda: hard.append(
        pan.degrees > pan.obstacle - 0.1 and duty(rig, "1") > 0.45
    )
    sender.play(1.2, lambda t: {"shoulder_pan": min(230 * t, 80)})
    assert 0 < sum(hard) <= 8 and pan.get(Register.TORQUE_LIMIT) == 900


@pytest.mark.parametrize("celsius", [30, 63])
def test_an_arm_that_was_left_leaning_may_move_away_or_other_joints_but_not_on(tmp_path, celsius):
    rig = raised(tmp_path)
    sender, pan = Sender(rig), rig.servo("shoulder_pan")
    pan.obstacle, pan.temperature = pan.degrees + 2, celsius
    sender.hold(0.7, shoulder_pan=9)
    assert sender.close().driver.touching
    rig.result(rig.move(wrist_roll=5))
    assert rig.refusal(rig.move(shoulder_pan=9)).code is Code.STALLED
    (sender := Sender(rig)).hold(0.5, shoulder_pan=9)
    sender.close()
    assert "Moved" in rig.result(rig.move(shoulder_pan=-5))


def test_no_push_trips_an_overload(tmp_path):
    file = shutil.copytree(PROFILES / "so101", tmp_path / "strong") / "robot.yaml"
    file.write_text(file.read_text().replace("push_force: 5", "push_force: 30"))
    rig = raised(tmp_path, volts=4.5, robot=str(file))
    rig.servo("shoulder_pan").jammed = True
    Sender(rig).hold(2.8, shoulder_pan=40)
    assert 0.55 < duty(rig, "shoulder_pan") <= 0.8 and not rig.servo("shoulder_pan").status


def test_a_load_that_is_too_heavy_is_not_followed_down(tmp_path):
    rig = raised(tmp_path)
    sender, elbow = Sender(rig), rig.servo("elbow_flex")
    sender.hold(0.2, **RAISED)
    for ticks in range(0, 90, 3):
        elbow.sag_ticks = -ticks
        sender.hold(0.03, **RAISED)
    sender.hold(0.5, **RAISED)
    sunk = rig.offset("elbow_flex")
    sender.hold(1, **RAISED)
    assert rig.offset("elbow_flex") == pytest.approx(sunk, abs=0.2) and sunk < -80 + 12


def feed(rig, touch, degrees):
    """Turn the pan by legs that are marked so."""
    run = Run(rig.guard.arm, "legs")
    start = rig.state.commanded
    rows = np.vstack([start, ramp(start, start + np.eye(6)[0] * degrees, 20)])
    for _ in run.feed(rows, lambda _: None, touch):
        rig.step()
    return rig.state.command


def test_legs_that_may_touch_do_so_softly_but_are_not_held_far_back(tmp_path):
    rig = raised(tmp_path)
    pan = rig.servo("shoulder_pan")
    pan.obstacle = pan.degrees + 5
    assert feed(rig, "may", 11).touched and 2 < newtons_sideways(rig) < 5.8
    with pytest.raises(Refusal, match="shoulder_pan is blocked"):
        feed(rig, "may", 20)


def test_legs_that_go_on_until_they_touch_end_there_and_push_no_more(tmp_path):
    rig = raised(tmp_path)
    assert not feed(rig, "until", 5).touched
    pan = rig.servo("shoulder_pan")
    pan.obstacle = pan.degrees + 5
    assert feed(rig, "until", 30).touched
    rig.run(0.1)
    assert newtons_sideways(rig) < 1


def test_under_physics_free_motion_is_not_noticed_and_the_sag_is_learnt(tmp_path):
    rig = physics_rig(tmp_path, seed=101, volts=5, gain=16)
    do(rig, reach(0.3, 0.0, 0.25), reach(0.22, 0.1, 0.12), reach(0.33, 0, 0.2, speed_dps=25))
    rig.run(0.4)
    state, contacts = rig.state, []
    model, sag = rig.guard.arm.scene().arm_model, (state.measured - state.commanded)[1:3]
    least, most = (model.sag(state.measured[None], state, way)[0, 1:3] for way in (True, False))
    assert (least - 0.7 < sag).all() and (sag < most + 0.7).all() and (most < 1.8 * sag).all()
    here = dict(zip(rig.profile.names, state.commanded - rig.calibration.home, strict=True))
    rig.after_cycle = lambda: contacts.extend(s.held_back for s in rig.driver.servos[:5])
    swung = {"shoulder_pan": 35, "shoulder_lift": -15, "wrist_flex": -25, "wrist_roll": 35}
    Sender(rig).play(
        2, lambda t: {j: here[j] + by * (1 - np.cos(6.5 * t)) for j, by in swung.items()}
    )
    assert rig.top_speed("shoulder_pan", 5) > 190 and not any(contacts)


def test_a_shoulder_that_crosses_its_backlash_as_it_takes_the_weight_has_not_stalled(tmp_path):
    rig = physics_rig(tmp_path, seed=10)
    assert "Moved" in rig.result(rig.move(45, shoulder_lift=42, elbow_flex=-120))


class TestGripper:
    @pytest.fixture
    def rig(self, tmp_path):
        rig = raised(tmp_path, gain=16)
        rig.servo("gripper").move_by_hand(200)
        rig.servo("gripper").obstacle = 195
        rig.run(0.1)
        return rig

    def test_it_is_as_strong_as_lerobots_and_eases_before_it_trips(self, rig):
        gripper = rig.servo("gripper")
        gripper.set(Register.OVERLOAD_THRESHOLD, 25)  # as LeRobot leaves it
        rig.start()
        sender = Sender(rig)
        sender.hold(1.2, gripper=0)
        assert duty(rig, "gripper") == pytest.approx(0.5, abs=0.02)
        answer = sender.hold(2, gripper=0)
        assert 0.2 < duty(rig, "gripper") < 0.25 and answer.servos[5].grasping
        assert not gripper.status

    @pytest.mark.parametrize("how", ["step", "joint", "goal", "stream"])
    @pytest.mark.parametrize("hot", ["gripper", "elbow_flex"])
    def test_however_hot_the_arm_it_opens(self, rig, hot, how):
        do(rig, grip(0))
        rig.servo(hot).temperature = 67
        rig.run(0.3)
        assert (duty(rig, "gripper") == 0) == (hot == "gripper")
        if how == "stream":
            Sender(rig).hold(0.7, gripper=40)
        elif how == "step":
            do(rig, grip(37))
        else:
            rig.result(rig.move(90, gripper=40) if how == "joint" else rig.guard.grip(31.0))
        assert rig.offset("gripper") > 37
        if (hot, how) == ("elbow_flex", "step"):
            rig.until(lambda: rig.guard.current and "too hot" in rig.guard.current.label, 2.5)

    def test_a_hot_one_takes_no_grasp_and_says_why(self, rig):
        rig.servo("gripper").temperature = 67
        rig.run(0.1)
        assert rig.refusal(rig.play(steps=[grip(0)])).code is Code.OVERHEATED
        rig.run(0.1)
        assert duty(rig, "gripper") == 0
