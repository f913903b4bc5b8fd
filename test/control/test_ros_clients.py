"""What ROS clients get beside trajectories: the topic, the gripper, the gate and a speed scale."""

import numpy as np
import pytest

from fomo_ros.control.guard.goals import Column, SentTrajectory
from fomo_ros.control.guard.topic import TopicStream
from fomo_ros.model.calibration import Units
from fomo_ros.vocabulary.errors import Code, Refusal
from support.rig import Rig, frame

SHUT = -10  # degrees, as the URDF counts
CANCEL = Refusal(Code.CANCELLED, "Cancelled.")


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path, "so101")


class Publisher:
    def __init__(self, rig):
        self.rig, self.warnings = rig, []
        self.topic = TopicStream(rig.guard, self.warnings.append)

    def publish(self, seconds, **degrees):
        given = Column(np.array([len(degrees)]), np.array([*degrees.values()], float))
        none = Column(np.array([0]), np.array([]))
        for _ in range(round(seconds / 0.02)):
            self.topic.receive(SentTrajectory([*degrees], np.array([0.02]), given, none, none))
            self.rig.run(0.02)


def urdf_degrees(rig, name):
    radians = Units.of(rig.profile, rig.calibration).radians(rig.angles)
    return np.degrees(radians[rig.profile.index(name)])


class TestTheTopic:
    def test_it_streams_until_two_seconds_of_silence(self, rig):
        Publisher(rig).publish(0.02, shoulder_pan=40)
        assert rig.until(lambda: not rig.guard.current) == pytest.approx(2, abs=0.1)
        assert urdf_degrees(rig, "shoulder_pan") == pytest.approx(40, abs=0.2)

    @pytest.mark.parametrize("streaming", [True, False])
    def test_after_a_stop_it_needs_a_second_of_silence(self, rig, streaming):
        publisher = Publisher(rig)
        if not streaming:
            rig.move(wrist_roll=60)
        publisher.publish(0.2, shoulder_pan=60)
        rig.stop()
        for pause in (0, 0.9):
            rig.run(pause)
            publisher.publish(1.2, shoulder_pan=60)
            assert urdf_degrees(rig, "shoulder_pan") < 60 * 0.2
        assert "1 s of silence" in publisher.warnings[-1]
        rig.run(1.05)
        publisher.publish(0.5, shoulder_pan=60)
        assert urdf_degrees(rig, "shoulder_pan") > 20

    @pytest.mark.parametrize(
        ("degrees", "said"), [({"shoulder_pan": np.nan}, "finite"), ({"knee": 1}, "'knee'")]
    )
    def test_a_bad_message_is_warned_of_once_and_moves_nothing(self, rig, degrees, said):
        (publisher := Publisher(rig)).publish(0.2, wrist_roll=5, **degrees)
        (warning,) = publisher.warnings
        assert said in warning and rig.bus.writes == () and not rig.guard.current

    def test_it_passes_the_gate_which_may_open_and_close_meanwhile(self, rig):
        rig.guard.i_know, publisher = False, Publisher(rig)
        publisher.publish(0.2, shoulder_pan=90)
        assert "gate is closed" in publisher.warnings[0] and rig.bus.writes == ()
        rig.guard.i_know = True
        publisher.publish(1.2, shoulder_pan=90)
        rig.guard.i_know = False
        publisher.publish(0.8, shoulder_pan=90)
        assert 5 < urdf_degrees(rig, "shoulder_pan") < 30 and not rig.guard.current

    def test_a_gripper_goal_runs_beside_it(self, rig):
        (publisher := Publisher(rig)).publish(0.1, shoulder_pan=0)
        grip = rig.guard.grip(10.0)
        publisher.publish(0.8, shoulder_pan=15)
        assert grip.future.result(0) == "Goal reached."
        reached = [urdf_degrees(rig, name) for name in ("gripper", "shoulder_pan")]
        assert reached == pytest.approx([10, 15], abs=0.3)


GRIPS = {
    "command": lambda rig, by: rig.guard.grip(SHUT + by + 1.5),  # home is 1.5° open
    "trajectory": lambda rig, by: rig.follow({"gripper": [(1.2, by)]}),
}


@pytest.mark.parametrize("grip", GRIPS.values(), ids=GRIPS)
class TestAGripperGoal:
    @pytest.mark.parametrize("seconds", [0.6, 1.2, 2.4])
    def test_leaves_the_arms_goal_its_own_time(self, rig, grip, seconds):
        arm, began = rig.follow({"shoulder_pan": [(seconds, 30)]}), rig.now
        rig.run(0.1)
        jaw = grip(rig, 40)
        assert "reached" in rig.result(arm) and rig.now - began < seconds + 0.35
        assert (rig.offset("gripper") > 10) == (seconds > 1)
        assert "reached" in rig.result(jaw)
        rig.run(0.2)
        assert [rig.offset("shoulder_pan"), rig.offset("gripper")] == pytest.approx(
            [30, 40], abs=0.3
        )
        assert np.abs(np.diff(rig.goals("gripper")[1])).max() < 0.45 + 0.1

    @pytest.mark.parametrize("after", [0, 0.4])
    def test_outlasts_the_arms_goals(self, rig, grip, after):
        jaw = grip(rig, 40)
        rig.run(after)
        first = rig.follow({"shoulder_pan": [(2, 30)]})
        rig.run(0.9)
        second = rig.follow({"shoulder_pan": [(1, -10)]})
        assert rig.refusal(first).code is Code.PREEMPTED
        assert "reached" in rig.result(jaw) and "reached" in rig.result(second)
        rig.run(0.2)
        assert [rig.offset("shoulder_pan"), rig.offset("gripper")] == pytest.approx(
            [-10, 40], abs=0.3
        )
        assert np.diff(rig.goals("gripper")[1]).min() >= 0

    def test_takes_the_jaw_from_a_goal_that_names_every_joint(self, rig, grip):
        arm = rig.follow({"shoulder_pan": [(2.5, 30)], "gripper": [(2.5, 0)]})
        assert "reached" in rig.result(grip(rig, 40)) and "reached" in rig.result(arm)
        assert rig.offset("gripper") == pytest.approx(40, abs=0.3)

    @pytest.mark.parametrize("riding", [True, False])
    @pytest.mark.parametrize("ending", [Code.CANCELLED, Code.PREEMPTED, Code.STOPPED])
    def test_ends_as_any_goal_does(self, rig, grip, riding, ending):
        arm = rig.follow({"shoulder_pan": [(2.2, 30)]}) if riding else None
        jaw = grip(rig, 50)
        rig.run(0.3)
        {
            Code.CANCELLED: lambda: jaw.cancel(CANCEL),
            Code.PREEMPTED: lambda: rig.guard.grip(0.0),
            Code.STOPPED: rig.stop,
        }[ending]()
        assert rig.refusal(jaw).code is ending
        if arm and ending is not Code.STOPPED:
            assert "reached" in rig.result(arm)
        rig.run(0.8)
        assert rig.offset("gripper") < 25 and not rig.driver.running

    @pytest.mark.parametrize("riding", [True, False])
    def test_that_closes_on_something_succeeds(self, rig, grip, riding):
        rig.servo("gripper").move_by_hand(215)
        rig.servo("gripper").obstacle = 200
        rig.run(0.2)
        arm = rig.follow({"shoulder_pan": [(2.5, 30)]}) if riding else None
        assert "reached" in rig.result(grip(rig, 0)) and rig.state.servos[5].grasping
        assert not arm or "reached" in rig.result(arm)

    def test_that_is_invalid_or_meets_a_verb_is_refused_and_disturbs_nothing(self, rig, grip):
        arm = rig.follow({"shoulder_pan": [(0.6, 10)]})
        assert rig.refusal(grip(rig, -9)).code is Code.OUT_OF_WINDOW
        rig.result(arm)
        move = rig.move(shoulder_pan=0)
        assert rig.refusal(grip(rig, 10)).code is Code.BUSY
        rig.result(move)
        assert np.ptp(rig.goals("gripper")[1]) == 0


@pytest.mark.parametrize("position", [np.nan, np.inf])
def test_a_gripper_command_needs_a_number(rig, position):
    assert rig.refusal(rig.guard.grip(position)).code is Code.BAD_ARGUMENT


def test_the_speed_scale_slows_a_verb_openly_and_refuses_a_trajectory(rig):
    rig.guard.speed_scale = 0.5
    assert "limit is 45°/s" in rig.refusal(rig.follow({"shoulder_pan": [(1, 50)]})).text
    assert "lowered to 45°/s" in rig.result(rig.move(90, shoulder_pan=30))
    assert rig.top_speed("shoulder_pan") == pytest.approx(45, abs=0.5)
    for bad in (0, 1.1, np.nan):
        with pytest.raises(Refusal, match="speed_scale"):
            rig.guard.speed_scale = bad


def test_closing_the_gate_ends_only_what_it_let_in(rig):
    run = rig.move(shoulder_pan=60)
    rig.run(0.2)
    rig.guard.i_know = False
    assert rig.refusal(run).code is Code.GATE_CLOSED and rig.offset("shoulder_pan") < 15
    assert "Moved" in rig.result(rig.play(frame(shoulder_pan=0), i_know=True))
