"""Rule 14, on the wire: a stream follows its newest target, and is always able to stop."""

import math
import random

import numpy as np
import pytest

from fomo_ros.bus.registers import Register
from fomo_ros.model.calibration import Units
from fomo_ros.model.path import Leg
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.stream import OpenStream, StreamTarget
from support import clearance
from support.physics import physics_rig
from support.rig import Rig
from support.streams import Sender, lag

RAISED = {"shoulder_lift": 70, "elbow_flex": -100, "wrist_flex": -30}
TICK = 360 / 4096
TABLE = -0.0024


def raised(folder, prepare=lambda servo: None):
    """An SO-101 that was left holding, well clear of the table."""
    rig = Rig(folder, "so101", start=False)
    for name, by in RAISED.items():
        rig.servo(name).move_by_hand(rig.servo(name).degrees + by)
    for servo in rig.bus.servos:
        prepare(servo)
        servo.hold()
    rig.start()
    return rig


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


def crossings(rig, degrees, table=TABLE):
    radians = Units.of(rig.profile, rig.calibration).radians(degrees)
    pose = dict(zip(rig.profile.names, radians, strict=True))
    return clearance.crossings(rig.profile.urdf, pose, {"table": {"z": table}})


@pytest.mark.parametrize(("rate", "delay"), [(30, 0), (60, 0), (30, 1), (1000, 0)])
def test_a_swinging_hand_is_followed_closely_by_a_goal_in_every_cycle(rig, sender, rate, delay):
    rig.delay, began = lambda: delay, rig.now
    answer = sender.play(1.7, lambda t: {"shoulder_pan": swing(t)}, rate)
    assert answer.outcome.ok and answer.limits == () and len(answer.tip) == 3
    times, goals = rig.goals("shoulder_pan")
    assert np.diff(times).max() < 0.011
    seconds, error = lag(times[40:] - began, goals[40:] - 180, swing)
    assert seconds < 0.07 and error < 2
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
def test_a_jam_ends_the_stream_and_every_joint_holds(rig, sender, speed):
    jammed_at = rig.now + 0.25
    rig.before_cycle = lambda: setattr(rig.servo("wrist_roll"), "jammed", rig.now > jammed_at)
    answer = sender.play(0.25 + 0.18, lambda t: {"wrist_roll": speed * t, "shoulder_pan": 20 * t})
    assert rig.state.command.blocked == ("wrist_roll",)
    rig.before_cycle, rig.servo("wrist_roll").jammed = lambda: None, False
    answer = sender.hold(0.1, wrist_roll=100)
    assert answer.outcome.code == "stalled" and "wrist_roll" in answer.outcome.text
    assert stays(rig)


def test_the_goal_waits_for_a_servo_that_is_slower_than_the_stream(rig, sender):
    roll, errors = rig.servo("wrist_roll"), []
    roll.top_speed, rig.after_cycle = 100, lambda: errors.append(roll.goal_degrees - roll.degrees)
    assert sender.hold(1.7, wrist_roll=150).outcome.ok
    assert max(errors) < 28 and rig.offset("wrist_roll") == pytest.approx(150, abs=0.3)


def test_late_messages_never_bend_the_way(rig, sender):
    delays = random.Random(1)
    rig.delay = lambda: delays.choice([0, 0, 0, 0, 1, 2, 6])
    assert sender.play(2, lambda t: {"shoulder_pan": swing(t, 30, 230)}).outcome.ok
    sender.hold(0.8, shoulder_pan=7)
    assert rig.offset("shoulder_pan") == pytest.approx(7, abs=0.2)
    assert_within_limits(rig, "shoulder_pan")


@pytest.mark.parametrize("when", ["at the start", "after a silence"])
def test_a_far_target_is_approached_slowly_and_then_followed_at_speed(rig, when):
    sender = Sender(rig)
    if when == "after a silence":
        sender.hold(0.1, shoulder_pan=0)
        sender.hold(0.4)
    sender.hold(0.9, shoulder_pan=25)
    assert np.diff(rig.goals("shoulder_pan")[1][:70]).max() <= 0.3 + TICK
    sender.hold(0.4, shoulder_pan=-30)
    assert rig.offset("shoulder_pan") < -25


def test_silence_brakes_the_arm_and_a_living_sender_keeps_its_turn(rig, sender):
    sender.send(wrist_roll=150)
    assert sender.hold(3.2).outcome.ok and stays(rig, 0.2)
    assert 50 < rig.offset("wrist_roll") < 240 * 0.28
    assert rig.refusal(rig.home()).code is Code.BUSY
    assert Sender(rig, service=sender.service).opened.outcome.code == "busy"


def test_a_dead_sender_loses_its_turn_within_three_seconds(rig, sender):
    sender.send(wrist_roll=150)
    assert rig.until(lambda: not rig.guard.current) < 3
    assert "silent" in sender.send(wrist_roll=0).outcome.text and stays(rig)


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


def test_a_bad_target_moves_nothing_and_the_stream_goes_on(rig, sender):
    for bad in (math.nan, math.inf):
        with pytest.raises(Refusal, match="finite"):
            sender.send(shoulder_pan=5, wrist_roll=bad)
    assert "Unknown joint 'knee'" in sender.send(shoulder_pan=5, knee=1).outcome.text
    twice = StreamTarget(sender.id, {"shoulder_pan": 185, "1": 190})
    assert "two targets" in sender.ask(twice).outcome.text
    assert stays(rig, 0) and rig.offset("shoulder_pan") == pytest.approx(0, abs=0.1)
    assert sender.hold(0.3, shoulder_pan=5).position["shoulder_pan"] == pytest.approx(185, abs=0.3)


def test_a_target_outside_a_window_is_limited_and_named(rig, sender):
    (limit,) = sender.hold(0.9, shoulder_pan=1e300, wrist_roll=20).limits
    assert (limit.code, limit.joints) == ("out_of_window", ("shoulder_pan",))
    assert rig.goals("shoulder_pan")[1].max() == pytest.approx(rig.calibration.high[0], abs=TICK)
    assert rig.offset("wrist_roll") == pytest.approx(20, abs=0.2)
    assert sender.hold(0.1, shoulder_pan=0).limits == ()


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ({"shoulder_lift": 190}, "keep_out"),
        ({"shoulder_lift": 160, "elbow_flex": -60, "wrist_flex": 0}, "keep_out"),
        ({"shoulder_lift": 40, "elbow_flex": 7, "wrist_flex": 55}, "self_collision"),
    ],
)
def test_a_dive_at_full_speed_stops_just_short_and_the_other_joints_go_on(
    rig, sender, target, code
):
    poses = []
    rig.after_cycle = lambda: poses.append(rig.angles)
    answer = sender.hold(1.2, shoulder_pan=40, **target)
    assert code in [limit.code for limit in answer.limits]
    assert all("shoulder_pan" not in limit.joints for limit in answer.limits if code == "keep_out")
    assert not any(crossings(rig, pose) for pose in poses[::4])
    assert code != "keep_out" or crossings(rig, rig.angles, TABLE + 0.012)
    assert rig.offset("shoulder_pan") == pytest.approx(40, abs=0.2)
    assert sender.hold(0.9, **RAISED).limits == ()
    assert rig.offset("shoulder_lift") == pytest.approx(70, abs=0.3)


def test_the_table_is_assumed_unless_zones_yaml_denies_it(rig):
    (rig.folder / "zones.yaml").write_text("table: none")
    sender = Sender(rig)
    sender.hold(0.1, **RAISED)
    assert sender.hold(0.8, shoulder_lift=170).limits == () and crossings(rig, rig.angles)


def test_an_arm_that_sags_is_kept_off_the_table_too(tmp_path):
    rig = physics_rig(tmp_path, volts=12)
    world = rig.world
    rig.result(rig.move(90, **RAISED))
    sender = Sender(rig)
    sender.hold(0.2, **RAISED)
    world.take_contacts()
    assert sender.hold(2.0, shoulder_lift=200, elbow_flex=-150).limits
    assert world.take_contacts() == {} and crossings(rig, rig.angles, TABLE + 0.015)


def test_it_leaves_the_fold_and_returns_to_it_and_the_arm_goes_limp(tmp_path):
    sender = Sender(rig := Rig(tmp_path, "so101"))
    answer = sender.play(2, lambda t: {j: by * math.sin(t * np.pi / 2) for j, by in RAISED.items()})
    assert answer.outcome.ok and rig.goals("shoulder_lift")[1].max() > 149
    sender.hold(0.2, **dict.fromkeys(RAISED, 0))
    assert sender.hold(2.7).folded and not any(rig.torques)
    assert sender.hold(0.4, shoulder_pan=5).position["shoulder_pan"] == pytest.approx(185, abs=0.3)


def test_a_weak_supply_holds_the_lift_back_and_nothing_else(rig, sender):
    sender.hold(0.1, shoulder_lift=100)
    rig.bus.voltage = 4.5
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
    assert answer.servos[5].grasping and 1 < gripper.degrees - gripper.goal_degrees < 2.6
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
