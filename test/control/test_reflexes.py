"""What the driver does without the guard: stop, stall, a lost servo, a lost port, a lost guard."""

import numpy as np
import pytest

from fomo_ros.vocabulary.commands import PlayRequest
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin
from support.rig import Rig, frame


def stays(rig, seconds=3.0):
    """Whether no shaft moves, once it has caught up with its goal."""
    rig.run(0.2)
    before = rig.angles
    rig.run(seconds)
    return np.abs(rig.angles - before).max() < 0.1


@pytest.mark.parametrize("speed", [5, 30, 90])
@pytest.mark.parametrize("guard", ["running", "frozen"])
def test_a_stop_freezes_the_goal_in_the_next_cycle(rig, speed, guard):
    run = rig.move(speed, base=-100)
    rig.until(lambda: rig.offset("base") < -8)
    rig.frozen = {"guard"} if guard == "frozen" else set()
    last_goal = rig.goals("base")[1][-1]
    rig.bus.take_writes()
    assert "holds" in rig.result(rig.stop())
    rig.frozen = set()
    assert rig.refusal(run).code is Code.STOPPED
    assert stays(rig)
    assert set(rig.goals("base")[1]) <= {last_goal}


def test_a_stop_ends_a_hold_between_keyframes(rig):
    run = rig.play(frame(hold_s=20, pan=5), frame(pan=60))
    rig.run(2)
    rig.stop()
    assert rig.until(run.future.done) < 0.05
    assert stays(rig, 25)


def test_a_move_straight_after_a_stop_runs(upright):
    first = upright.move(base=60)
    upright.run(0.5)
    upright.result(upright.stop())
    upright.refusal(first)
    upright.result(upright.move(base=-10))
    assert upright.offset("base") == pytest.approx(-10, abs=0.4)


@pytest.mark.parametrize(("speed", "within"), [(30, 0.1), (90, 0.1), (1, 1.3)])
def test_a_blocked_joint_makes_every_joint_hold(upright, speed, within):
    run = upright.move(speed, base=60, pan=60)
    upright.run(0.4)
    upright.servo("base").jammed = True
    assert upright.until(lambda: not upright.driver.running) <= within
    refusal = upright.refusal(run)
    assert refusal.code is Code.STALLED and "base is blocked" in refusal.text
    assert upright.report.stalled == ("base",)
    upright.run(0.3)
    upright.servo("base").jammed = False
    assert stays(upright) and all(upright.torques)
    assert upright.servo("base").goal_degrees == pytest.approx(
        upright.servo("base").degrees, abs=0.2
    )


@pytest.mark.parametrize("distance", [1.2, 4])
def test_a_small_move_that_never_happened_is_no_success(rig, distance):
    rig.servo("pan").jammed = True
    assert rig.refusal(rig.move(pan=distance)).code is Code.STALLED


def test_the_arm_can_back_away_from_what_blocked_it(rig):
    rig.servo("base").obstacle = 200
    rig.refusal(rig.move(base=60))
    rig.result(rig.home())
    assert rig.report.folded


def test_a_joint_that_lags_but_advances_is_no_stall(rig):
    rig.servo("base").top_speed = 12
    rig.result(rig.move(90, base=60))
    assert rig.offset("base") == pytest.approx(60, abs=0.5)


def test_stalls_do_not_ratchet_a_sagging_arm_down(rig):
    shoulder = rig.servo("shoulder_lift")
    shoulder.sag_ticks = 25
    rig.raise_arm()
    height, rig.servo("pan").jammed = shoulder.degrees, True
    for _ in range(10):
        assert rig.refusal(rig.move(pan=30)).code is Code.STALLED
        rig.run(0.3)
    assert shoulder.degrees == pytest.approx(height, abs=0.1)


@pytest.mark.parametrize("speed", [2, 30, 90])
@pytest.mark.parametrize("fate", ["dies", "freezes"])
def test_without_the_guard_the_arm_brakes_and_stays_at_rest(rig, speed, fate):
    run = rig.move(speed, base=-105)
    rig.run(0.3)
    rig.bus.take_writes()
    rig.frozen, lost_at = {"guard"}, rig.now
    rig.until(lambda: not rig.driver.running)
    times, goals = rig.goals("base")
    assert times[-1] - lost_at < 0.65
    braking = np.abs(np.diff(goals[times > lost_at + 0.5]))
    assert braking.mean() < speed * 0.01 * 0.6
    assert np.abs(np.diff(goals[::5], 2)).max() <= 600 * 0.05**2 + 0.2
    rig.frozen = set()
    if fate == "dies":
        rig.start_guard()
    else:
        assert rig.refusal(run).code is Code.INTERRUPTED
    assert stays(rig)


def test_what_was_asked_before_a_stop_never_begins_though_the_guard_missed_the_stop(rig):
    asked, turn = Origin(epoch=rig.state.epoch), PlayRequest([frame(pan=30)])
    rig.frozen = {"guard"}
    rig.result(rig.stop())
    rig.frozen = set()
    for _ in range(2):  # before it has heard of the stop, and after
        assert rig.refusal(rig.guard.play(turn, origin=asked)).code is Code.STOPPED
    assert rig.bus.writes == ()


def test_what_was_asked_after_a_stop_waits_for_the_guard_to_hear_of_it(rig):
    earlier = rig.move(base=60)
    rig.run(0.5)
    rig.frozen = {"guard"}
    rig.result(rig.stop())
    later = rig.guard.play(PlayRequest([frame(pan=10)]), origin=Origin(epoch=rig.state.epoch))
    rig.frozen = set()
    assert "Moved" in rig.result(later) and rig.refusal(earlier).code is Code.STOPPED


def test_a_command_dies_with_its_caller_only_until_it_has_begun(rig):
    rig.thinking = 0.3
    for patience in (0.5, 1.5):
        origin = Origin(given_up=lambda until=rig.now + patience: rig.now > until)
        run = rig.guard.play(PlayRequest([frame(10, pan=20)]), origin=origin)
        rig.until(run.future.done)
        assert bool(run.future.exception()) == (rig.bus.writes == ()) == (patience < 1)


@pytest.mark.parametrize("fate", ["dies", "freezes"])
def test_a_driver_that_comes_back_resumes_nothing(upright, fate):
    run = upright.move(base=70)
    upright.run(0.5)
    upright.frozen = {"driver"}
    assert upright.refusal(run).code is Code.NO_ARM
    upright.frozen = set()
    if fate == "dies":
        upright.start_driver()
    assert stays(upright) and upright.releases == []


def test_a_hiccup_makes_the_arm_late_and_not_fast(rig):
    run = rig.move(base=60)
    rig.run(0.5)
    rig.frozen = {"driver"}
    rig.run(0.3)
    rig.frozen = set()
    rig.result(run)
    assert np.diff(rig.goals("base")[1]).max() < 30 * 0.05 + 0.1


def test_after_a_replug_the_driver_reconnects_and_nothing_moves(upright):
    run = upright.move(base=70)
    upright.run(0.5)
    upright.bus.unplugged = True
    assert upright.refusal(run).code is Code.NO_ARM
    assert upright.refusal(upright.stop()).code is Code.UNCONFIRMED
    upright.bus.take_writes()
    upright.bus.unplugged = False
    upright.until(lambda: upright.state.connected, 1.0)
    assert stays(upright) and upright.bus.writes == ()
    assert "Moved" in upright.result(upright.home())


@pytest.mark.parametrize("fault", ["silent", "mute"])
def test_a_servo_that_does_not_answer_refuses_motion_by_name(rig, fault):
    setattr(rig.servo("base"), fault, True)
    rig.run(0.3)
    refusal = rig.refusal(rig.move(pan=10))
    assert refusal.code is Code.SERVO_SILENT and "base (servo 1)" in refusal.text
    assert rig.bus.writes == ()


def test_a_noisy_line_neither_ends_a_move_nor_bends_it(rig):
    bus = rig.bus
    bus.corrupt_rate = bus.drop_rate = bus.late_rate = bus.request_drop_rate = 0.03
    rig.result(rig.move(base=60))
    assert (np.diff(rig.goals("base")[1]) >= 0).all()
    assert rig.offset("base") == pytest.approx(60, abs=0.5)
    assert rig.driver.wiring.errors > 20


def test_a_cancelled_move_brakes_along_its_path(rig):
    run = rig.move(90, base=-100, pan=50)
    rig.run(0.5)
    run.cancel(Refusal(Code.CANCELLED, "Cancelled."))
    assert rig.refusal(run).code is Code.CANCELLED
    assert stays(rig, 1)
    assert -65 < rig.offset("base") < -40
    assert rig.offset("pan") == pytest.approx(rig.offset("base") / -2, abs=0.2)


class TestGripper:
    @pytest.fixture
    def rig(self, tmp_path):
        rig = Rig(tmp_path, "so101")
        rig.result(rig.move(gripper=60))
        rig.servo("gripper").obstacle = 210
        rig.text = rig.result(rig.move(90, gripper=0))
        return rig

    def squeeze(self, rig):
        gripper = rig.servo("gripper")
        return gripper.degrees - gripper.goal_degrees if gripper.torque else 0

    def test_it_closes_gently_and_reports_a_grasp(self, rig):
        assert rig.report.grasping == ["gripper"] and "grasps" in rig.text
        assert 210 - 2.6 < rig.goals("gripper")[1][-1] < 210 - 1

    def test_neither_idling_nor_a_stop_nor_going_home_lets_go(self, rig):
        rig.run(10)
        assert rig.torques == [False] * 5 + [True]
        assert "grasp" in rig.result(rig.stop())
        rig.result(rig.move(shoulder_pan=30))
        rig.result(rig.home())
        rig.start_driver()
        rig.run(10)
        assert 1 < self.squeeze(rig) < 2.6
        assert 6 not in rig.releases

    def test_a_new_driver_knows_of_the_grasp_as_soon_as_it_takes_commands(self, rig):
        rig.start_driver()
        rig.until(lambda: rig.driver.servos[-1].fresh)
        for _ in range(20):
            assert rig.driver.servos[-1].state().grasping
            rig.step()

    def test_it_opens_again(self, rig):
        rig.result(rig.move(gripper=60))
        assert rig.report.grasping == []
        assert rig.offset("gripper") == pytest.approx(60, abs=0.5)

    def test_being_blocked_while_opening_is_a_stall(self, rig):
        rig.servo("gripper").jammed = True
        assert rig.refusal(rig.move(gripper=60)).code is Code.STALLED


def test_the_other_joints_wait_for_a_servo_that_misses_a_stretch(rig):
    run = rig.move(90, base=-100, wrist_flex=-100)
    rig.run(0.4)
    rig.servo("base").silent = True
    rig.run(0.13)
    assert rig.servo("base").goal_degrees - rig.servo("wrist_flex").goal_degrees < -79.8 + 4.6
    rig.servo("base").silent = False
    assert "Moved" in rig.result(run)
