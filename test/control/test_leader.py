import numpy as np
import pytest

from fomo_ros.bus.registers import Register
from fomo_ros.control.teleop import SILENT_AFTER, Leader
from fomo_ros.sim.leader import PERIOD, LeaderBus, waving
from fomo_ros.sim.servos.bus import MemoryWire, SimBus
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import JointDescription
from support.lerobot_files import known_to_lerobot

SO101 = load_profile("so101")
TRUTH = true_calibration(SO101)
TICK = 0.1


def described(sign=1):
    columns = zip(SO101.joints, TRUTH.zero, TRUTH.home, TRUTH.low, TRUTH.high, strict=True)
    return [
        JointDescription(
            name=j.name,
            id=j.id,
            sign=sign,
            zero_deg=zero,
            speed_dps=j.speed,
            grips=j.grips,
            home_deg=home,
            low_deg=low,
            high_deg=high,
        )
        for j, zero, home, low, high in columns
    ]


class Hand:
    """A leader on a virtual clock."""

    def __init__(self, bus, sign=1, **options):
        self.bus, self.now = bus, 0.0
        wire = MemoryWire(bus, lambda: self.now)
        self.leader = Leader(wire, described(sign), clock=lambda: self.now, **options)

    def at(self, seconds):
        self.now = seconds
        return np.array(list(self.leader.targets().values()))


def test_a_leader_with_its_horns_elsewhere_gives_the_same_pose_and_is_only_read():
    hand, pose = Hand(LeaderBus(SO101, record=None)), waving(SO101)
    for seconds in np.arange(0, PERIOD, 0.1):
        assert hand.at(seconds) == pytest.approx(pose(seconds), abs=2 * TICK)
    assert hand.bus.reads
    assert not hand.bus.writes


@pytest.mark.parametrize("sign", [1, -1])
def test_the_triggers_range_is_the_grippers_whatever_its_length(sign):
    pose = np.array([180.0, 180, 180, 180, 180, 0])
    bus = LeaderBus(SO101, lambda _: pose)
    bus[6].set(Register.MIN_LIMIT, 1024)
    bus[6].set(Register.MAX_LIMIT, 1536)
    hand = Hand(bus, sign)
    ends = []
    for trigger in (90, 135):
        pose[5] += trigger - bus[6].degrees
        ends.append(hand.at(0)[5])
    assert ends == pytest.approx([TRUTH.low[5], TRUTH.high[5]][::sign])


def test_a_roll_past_the_encoders_end_does_not_swing_the_follower_round():
    hand = Hand(LeaderBus(SO101, lambda seconds: TRUTH.fold + np.eye(6)[4] * seconds))
    rolls = [hand.at(seconds)[4] for seconds in range(0, 240, 20)]
    assert np.diff(rolls) == pytest.approx(20, abs=TICK)


def test_a_leader_that_was_never_calibrated_is_matched_in_the_fold():
    servos = folded_servos(SO101)
    for servo in servos:
        servo.set(Register.OFFSET, 2040)
    with pytest.raises(Refusal, match=r"no range for shoulder_pan.*--from-fold"):
        Hand(SimBus(servos))
    hand = Hand(SimBus(servos), from_fold=True)
    assert hand.at(0) == pytest.approx(TRUTH.home)
    servos[0].move_by_hand(servos[0].degrees - 30)
    assert hand.at(0)[0] == pytest.approx(TRUTH.home[0] - 30, abs=TICK)


def test_a_leader_with_torque_or_without_a_servo_is_refused_and_left_alone():
    bus = LeaderBus(SO101, record=None)
    bus[2].hold()
    with pytest.raises(Refusal, match=r"torque on shoulder_lift.*follower's port"):
        Hand(bus)
    bus[3].silent = True
    with pytest.raises(Refusal, match=r"elbow_flex \(servo 3\) did not answer"):
        Hand(bus)
    assert not bus.writes


def test_a_servo_that_misses_is_left_out_until_it_has_been_silent_too_long():
    hand = Hand(LeaderBus(SO101))
    hand.bus[4].silent = True
    assert len(hand.at(SILENT_AFTER / 2)) == 5
    with pytest.raises(Refusal, match="wrist_flex stopped answering"):
        hand.at(SILENT_AFTER * 1.1)
    hand.bus.unplugged = True
    with pytest.raises(Refusal, match="The leader is gone") as lost:
        hand.at(1)
    assert lost.value.code is Code.NO_ARM


@pytest.mark.parametrize(
    ("servo", "ticks", "named"), [(6, 7, "gripper (servo 6): 0.6°"), (2, 1100, "shoulder_lift")]
)
def test_a_leader_that_was_not_swept_to_its_ends_is_refused(servo, ticks, named):
    bus = LeaderBus(SO101)
    bus[servo].set(Register.MAX_LIMIT, bus[servo].get(Register.MIN_LIMIT) + ticks)
    with pytest.raises(Refusal, match="too short a range") as refused:
        Hand(bus)
    assert named in refused.value.text


def test_the_follower_on_the_leaders_port_is_named_by_its_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_LEROBOT_CALIBRATION", str(tmp_path))
    bus = SimBus(folded_servos(SO101))
    known_to_lerobot(tmp_path / "robots/so_follower/blue.json", bus)
    with pytest.raises(Refusal, match=r"leader's port is a follower.*blue\.json"):
        Hand(bus)
    known_to_lerobot(tmp_path / "teleoperators/so_leader/blue.json", bus)
    assert len(Hand(bus).at(0)) == 6
