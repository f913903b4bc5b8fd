"""Rule 14, on the wire: a stream follows its newest target, and is always able to stop."""

import gc
import math
import random
import weakref

import numpy as np
import pytest

from fomo_ros.bus.registers import Register
from fomo_ros.model.path import Leg
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.stream import OpenStream, StreamTarget
from support.rig import Rig
from support.streams import RAISED, Sender, lag, raised

TICK = 360 / 4096


@pytest.fixture
def rig(tmp_path):
    return raised(tmp_path)


@pytest.fixture
def sender(rig):
    """It has sent the pose that the arm is in, so the next target is no first one."""
    sender = Sender(rig)
    assert sender.opened.outcome.ok
    sender.hold(0.1, shoulder_pan=0, **RAISED)
    return sender


def swing(t, reach=40, speed=150):
    return reach * np.sin(np.maximum(t, 0) * speed / reach)


def assert_within_limits(rig, joint, speed=240, acceleration=3000):
    times, goals = rig.goals(joint)
    assert np.diff(times).min() > 0.009
    assert np.abs(np.diff(goals)).max() <= speed * 0.01 + TICK
    assert np.abs(np.diff(goals[::3], 2)).max() <= acceleration * 0.03**2 + 2 * TICK


def stays(rig, seconds=0.5):
    rig.run(0.3)
    before = rig.angles
    rig.run(seconds)
    return np.abs(rig.angles - before).max() < 0.1 and all(rig.torques)


@pytest.mark.parametrize(("rate", "delay"), [(30, 0), (60, 0), (30, 1), (1000, 0)])
def test_a_swinging_hand_is_followed_closely_by_a_goal_in_every_cycle(rig, sender, rate, delay):
    rig.delay, began = lambda: delay, rig.now
    answer = sender.play(1.7, lambda t: {"shoulder_pan": swing(t)}, rate)
    assert answer.outcome.ok and answer.limits == () and len(answer.tip) == 3
    times, goals = rig.goals("shoulder_pan")
    assert np.diff(times).max() < 0.011
    seconds, error = lag(times[-110:] - began, goals[-110:] - 180, swing)
    assert seconds < 0.04 + 0.02 * delay and error < 2
    assert_within_limits(rig, "shoulder_pan")


def test_a_steady_hand_at_30_hz_gives_a_steady_speed(rig, sender):
    sender.play(1.0, lambda t: {"shoulder_pan": 60 * t})
    assert np.abs(np.diff(rig.goals("shoulder_pan")[1][30:]) - 0.6).max() < 0.25


@pytest.mark.parametrize("gain", [32, 16])
def test_leaps_and_reversals_at_full_speed_are_no_stall(tmp_path, gain):
    def wear(servo):
        servo.set(Register.P_GAIN, gain)
        servo.noise_ticks, servo.play_ticks = 1, 6 * 32 / gain

    sender = Sender(rig := raised(tmp_path, wear))
    sender.hold(0.1, shoulder_pan=0)
    for seconds, pan in ((0.4, 100), (0.5, -100), (0.1, 100), (0.07, -100), (0.7, 20)):
        assert sender.hold(seconds, shoulder_pan=pan, wrist_roll=-pan).outcome.ok
    assert rig.top_speed("shoulder_pan", 10) == pytest.approx(240, abs=2)
    assert rig.offset("shoulder_pan") == pytest.approx(20, abs=1.2)
    assert_within_limits(rig, "shoulder_pan")
    assert not any(servo.eeprom_commits for servo in rig.bus.servos)


@pytest.mark.parametrize("speed", [30, 240])
def test_a_jam_is_contact_and_once_free_the_joint_follows_again_without_a_leap(rig, sender, speed):
    roll, jammed_at = rig.servo("wrist_roll"), rig.now + 0.25
    rig.before_cycle = lambda: setattr(roll, "jammed", rig.now > jammed_at)
    answer = sender.play(1.5, lambda t: {"wrist_roll": min(speed * t, 120), "shoulder_pan": 20 * t})
    assert answer.outcome.ok and rig.offset("shoulder_pan") > 25
    (limit,) = answer.limits
    assert (limit.code, limit.joints) == ("contact", ("wrist_roll",))
    assert 0 < roll.goal_degrees - roll.degrees < limit.target_deg[0] - roll.degrees < 10
    rig.before_cycle, roll.jammed = lambda: None, False
    rig.bus.take_writes()
    held_back = []
    rig.after_cycle = lambda: held_back.append(rig.driver.servos[4].held_back)
    assert sender.hold(1.5, wrist_roll=120).limits == () and max(held_back) < 32
    assert rig.offset("wrist_roll") == pytest.approx(120, abs=0.3)
    assert np.abs(np.diff(rig.goals("wrist_roll")[1])).max() < 2.4 + TICK


def test_the_goal_waits_for_a_servo_that_is_slower_than_the_stream(rig, sender):
    roll, errors = rig.servo("wrist_roll"), []
    roll.top_speed, rig.after_cycle = 100, lambda: errors.append(roll.goal_degrees - roll.degrees)
    assert sender.hold(1.7, wrist_roll=150).outcome.ok
    assert max(errors) < 30 and rig.offset("wrist_roll") == pytest.approx(150, abs=0.3)


def test_late_messages_never_bend_the_way(rig, sender):
    delays = random.Random(1)
    rig.delay = lambda: delays.choice([0, 0, 0, 0, 1, 2, 6])
    assert sender.play(2, lambda t: {"shoulder_pan": swing(t, 30, 230)}).outcome.ok
    sender.hold(0.8, shoulder_pan=7)
    assert rig.offset("shoulder_pan") == pytest.approx(7, abs=0.2)
    assert_within_limits(rig, "shoulder_pan")


@pytest.mark.parametrize(("silence", "speed"), [(None, 60), (1.0, 60), (0.9, 240)])
def test_a_far_target_is_approached_slowly_at_first_and_after_a_second(rig, silence, speed):
    sender = Sender(rig)
    if silence:
        sender.send(shoulder_pan=0)
        sender.hold(silence + 0.01)
    sender.hold(1.2, shoulder_pan=60)
    assert 0.85 * speed < rig.top_speed("shoulder_pan", 10) < speed + 1
    sender.hold(0.5, shoulder_pan=-30)
    assert rig.offset("shoulder_pan") < -15


def test_one_target_is_reached_and_a_living_sender_keeps_its_turn(rig):
    sender = Sender(rig)
    sender.send(shoulder_pan=40)
    assert sender.hold(3.2).outcome.ok and rig.offset("shoulder_pan") == pytest.approx(40, abs=0.1)
    assert rig.refusal(rig.home()).code is Code.BUSY
    assert Sender(rig, service=sender.service).opened.outcome.code == "busy"


def test_a_loop_at_3_hz_reaches_each_of_its_targets(rig, sender):
    sender.hold(0.2)
    for pan in range(12, 73, 12):
        sender.send(shoulder_pan=pan)
        sender.hold(1 / 3)
        assert rig.offset("shoulder_pan") == pytest.approx(pan, abs=0.2)
    assert rig.goals("shoulder_pan")[1].max() < 180 + 72 + TICK


def test_a_gripper_reaches_targets_that_are_a_second_apart(rig):
    sender = Sender(rig)
    sender.send(shoulder_pan=20)  # an approach that is over must not slow what follows
    sender.hold(1.01)
    for opening in (77, 11, 77):
        sender.send(gripper=opening)
        sender.hold(1.01)
        assert rig.offset("gripper") == pytest.approx(opening, abs=0.3)


def test_a_jump_in_a_motion_is_spread_and_the_motion_is_not_delayed(rig, sender):
    def policy(t):
        return 20 * t + 8 * (t >= 0.6)

    began = rig.now
    sender.play(1.5, lambda t: {"shoulder_pan": policy(t)})
    times, goals = rig.goals("shoulder_pan")
    assert np.abs(np.diff(goals[30::5], 2)).max() / 0.05**2 < 350
    behind = policy(times - began) - (goals - 180)
    before, just_after, at_the_end = np.interp([0.5, 0.7, 1.4], times - began, behind)
    assert just_after > 5 and max(abs(before), abs(at_the_end)) < 20 * 0.05


def test_a_speed_limit_slows_all_joints_together(rig, sender):
    way = {"shoulder_pan": 100, "wrist_roll": -50, "wrist_flex": -20}
    sender.hold(0.8, **{joint: RAISED.get(joint, 0) + by for joint, by in way.items()})
    pan, *others = (rig.goals(joint)[1] for joint in way)
    assert pan[-1] - pan[0] > 99
    for goals, by in zip(others, (-50, -20), strict=True):
        assert np.abs(goals - goals[0] - (pan - pan[0]) * by / 100).max() < 0.6


def test_a_dead_sender_s_arm_brakes_and_its_turn_is_free_within_three_seconds(rig, sender):
    sender.send(wrist_roll=150)
    assert rig.until(lambda: not rig.guard.current) < 3
    assert "silent" in sender.send(wrist_roll=0).outcome.text and stays(rig)
    assert 50 < rig.offset("wrist_roll") < 240 * 0.28


@pytest.mark.parametrize("fate", ["frozen", "dead"])
def test_without_the_guard_the_arm_comes_to_rest_within_the_limits(rig, sender, fate):
    sender.hold(0.2, wrist_roll=150)
    rig.frozen = {"guard"}
    assert rig.until(lambda: not rig.driver.running) < 0.6
    assert_within_limits(rig, "wrist_roll")
    assert stays(rig) and rig.offset("wrist_roll") < 80
    rig.frozen = set()
    if fate == "dead":
        rig.start_guard()
        sender.service = type(sender.service)(rig.guard, True)
    assert sender.hold(0.2, wrist_roll=0).outcome.code == "interrupted"
    assert stays(rig) and rig.offset("wrist_roll") > 50


def test_a_stop_ends_it_for_good(rig, sender):
    sender.hold(0.2, wrist_roll=150)
    stop, last = rig.stop(), rig.goals("wrist_roll")[1][-1]
    assert sender.hold(0.5, wrist_roll=150).outcome.code == "stopped"
    assert sender.ask(OpenStream(sender.id)).outcome.code == "stopped"
    assert "holds" in rig.result(stop) and rig.goals("wrist_roll")[1].max() == last


def test_closing_brakes_holds_and_frees_the_turn(rig, sender):
    sender.hold(0.2, wrist_roll=150)
    closed = sender.close()
    assert closed.outcome.ok and not closed.busy
    assert closed.position["wrist_roll"] == pytest.approx(rig.servo("wrist_roll").degrees, abs=0.4)
    assert_within_limits(rig, "wrist_roll")
    assert sender.send(wrist_roll=0).outcome.code == "cancelled" and stays(rig)
    rig.bus.take_writes()
    rig.result(rig.move(500, wrist_roll=30))
    assert rig.top_speed("wrist_roll", 10) < 91 and rig.releases == []


def test_the_guard_lets_go_of_an_ended_stream_and_still_says_how_it_ended(rig, sender):
    stream = weakref.ref(rig.guard.streaming)
    closed = sender.close().outcome
    Sender(rig, service=sender.service)
    gc.collect()
    assert stream() is None
    assert closed.ok and sender.close().outcome == closed
    assert sender.send(shoulder_pan=5).outcome.code == Code.CANCELLED
    assert sender.ask(OpenStream(sender.id)).outcome.code == Code.CANCELLED
    assert "no such stream" in sender.ask(StreamTarget(-1, {})).outcome.text


def test_a_bad_target_moves_nothing_and_the_stream_goes_on(rig, sender):
    for bad in (math.nan, math.inf):
        target = StreamTarget(sender.id, position := {"shoulder_pan": 185})
        position["wrist_roll"] = bad  # past the request's own check
        assert "finite" in sender.ask(target).outcome.text
    assert "Unknown joint 'knee'" in sender.send(shoulder_pan=5, knee=1).outcome.text
    twice = StreamTarget(sender.id, {"shoulder_pan": 185, "1": 190})
    assert "two targets" in sender.ask(twice).outcome.text
    assert stays(rig, 0) and rig.offset("shoulder_pan") == pytest.approx(0, abs=0.1)
    assert sender.hold(0.3, shoulder_pan=5).position["shoulder_pan"] == pytest.approx(185, abs=0.3)


def test_a_target_outside_a_window_is_limited_and_named(rig, sender):
    rig.step()
    (limit,) = sender.send(shoulder_pan=1e300, wrist_roll=20).limits
    sender.hold(0.9)
    assert (limit.code, limit.joints) == ("out_of_window", ("shoulder_pan",))
    assert limit.target_deg == (rig.calibration.high[0],)
    assert rig.goals("shoulder_pan")[1].max() == pytest.approx(rig.calibration.high[0], abs=TICK)
    assert rig.offset("wrist_roll") == pytest.approx(20, abs=0.2)
    assert sender.hold(0.1, shoulder_pan=0).limits == ()


def test_it_leaves_the_fold_and_returns_to_it_and_the_arm_goes_limp(tmp_path):
    sender = Sender(rig := Rig(tmp_path, "so101"))
    answer = sender.play(2, lambda t: {j: by * math.sin(t * np.pi / 2) for j, by in RAISED.items()})
    assert answer.outcome.ok and rig.goals("shoulder_lift")[1].max() > 149
    sender.hold(0.2, **dict.fromkeys(RAISED, 0))
    assert sender.hold(2.7).folded and not any(rig.torques)
    assert sender.hold(0.4, shoulder_pan=5).position["shoulder_pan"] == pytest.approx(185, abs=0.3)


def test_a_weak_supply_holds_the_lift_back_and_nothing_else(rig, sender):
    sender.hold(0.1, shoulder_lift=100)
    rig.bus.voltage = 4.1
    sender.hold(0.7)
    answer = sender.hold(0.8, shoulder_lift=150, shoulder_pan=20)
    assert [(limit.code, limit.joints) for limit in answer.limits] == [
        ("power", ("shoulder_lift",))
    ]
    assert rig.offset("shoulder_lift") < 130
    sender.hold(0.6, shoulder_lift=50)
    assert [rig.offset("shoulder_lift"), rig.offset("shoulder_pan")] == pytest.approx(
        [50, 20], abs=0.3
    )


def test_heat_ends_it_and_the_fold_begins(rig, sender):
    rig.servo("elbow_flex").temperature = 66
    answer = sender.play(1, lambda t: {"shoulder_pan": swing(t)})
    assert answer.outcome.code == "overheated" and answer.busy == "home (too hot)"


def test_a_gripper_closes_briskly_and_still_squeezes_gently(rig, sender):
    gripper = rig.servo("gripper")
    sender.hold(0.7, gripper=100)
    gripper.obstacle = 200
    answer = sender.hold(0.9, gripper=0)
    assert answer.servos[5].grasping and 1 < gripper.degrees - gripper.goal_degrees < 5.6
    assert sender.hold(0.6, shoulder_pan=20).servos[5].grasping
    assert sender.close().servos[5].grasping


def test_it_passes_the_gate_and_the_lock(tmp_path):
    rig = Rig(tmp_path, "so101", i_know=False)
    assert Sender(rig).hold(0.1, shoulder_pan=5).outcome.code == "gate_closed"
    rig.result(rig.stop(lock=True))
    assert Sender(rig, i_know=True).opened.outcome.code == "locked"
    assert rig.bus.writes == ()


def test_a_profile_without_stream_limits_keeps_those_of_rule_5(tmp_path):
    sender = Sender(rig := Rig(tmp_path))
    sender.hold(0.1, pan=0)
    assert sender.hold(0.8, pan=100).outcome.ok
    assert_within_limits(rig, "pan", 70, 600)
    assert rig.top_speed("pan") == pytest.approx(70, abs=1)


def test_the_speed_scale_slows_a_stream_that_runs(rig, sender):
    sender.hold(0.15, wrist_roll=150)
    rig.guard.speed_scale = 0.25
    assert sender.hold(0.5, wrist_roll=150).outcome.ok
    assert np.diff(rig.goals("wrist_roll")[1][-30:]).mean() == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize(
    "steps",
    [
        [0.3, 0.6, 0.9],  # it does not end at rest
        [0.6, 0.3],
        [*np.arange(1, 10) * 0.3, *np.arange(8, 0, -1) * 0.3],  # 270°/s
        [0.1] * 51,
    ],
)
def test_the_driver_checks_a_streamed_leg_by_itself(rig, steps):
    rows = rig.state.commanded + np.outer(np.cumsum([0, *steps]), np.eye(6)[0])
    rig.driver.take(Leg(7, rig.state.epoch, 0, rows.ravel(), streamed=True))
    rig.run(0.1)
    assert rig.state.command.failure and rig.bus.writes == ()
