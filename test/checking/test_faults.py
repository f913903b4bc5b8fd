"""Each fault is named for what it is, and what real arms do is none."""

import numpy as np
import pytest

from fomo_ros.checking.check import Check, Options
from fomo_ros.checking.episode import faults_of
from support.datasets import WORKING, in_ticks, waving, write_calibration, write_dataset

PAN, LIFT, ELBOW, ROLL, GRIPPER = 0, 1, 2, 4, 5
FRAMES = 240


def faults(tmp_path, change, units="degrees", calibrated=False):
    """Of a data set whose second episode is changed in place, in degrees."""
    episodes = [waving(seconds=8, seed=seed, reach=30) for seed in (0, 1)]
    change(*episodes[1])
    episodes = [tuple(in_ticks(each, units) for each in episode) for episode in episodes]
    files = [write_calibration(tmp_path / "arm.json")] * calibrated
    check = Check(write_dataset(tmp_path / "set", episodes), Options(files))
    found = [fault for episode in check.episodes() for fault in faults_of(episode, check.arms)]
    assert {fault.episode for fault in found} <= {1}
    return {(fault.code.value, fault.joint) for fault in found}


def nan(actions, states):
    states[40, LIFT] = np.nan


def infinite(actions, states):
    actions[40:43, PAN] = np.inf


def dead(actions, states):
    states[:, ELBOW] = 10


def dead_gripper(actions, states):
    states[:, GRIPPER] = 0


def dead_leader(actions, states):
    actions[:, PAN] = states[0, PAN]


def frozen(actions, states):
    states[60:180, PAN] = states[60, PAN]


def step(actions, states):
    actions[100:, PAN] += 60
    states[100:, PAN] += np.minimum(np.arange(FRAMES - 100) * 8, 60)


def spike(actions, states):
    actions[100, ELBOW] += 30


def false_reading(actions, states):
    states[100, LIFT] += 40


def wrap(actions, states):
    for each in (actions, states):
        each[:, ROLL] = (np.linspace(150, 210, FRAMES) + 180) % 360 - 180


def far(actions, states):
    actions[:, PAN] = np.linspace(0, 150, FRAMES)
    states[:, PAN] = np.linspace(0, 108, FRAMES)


@pytest.mark.parametrize("units", ["degrees", "range"])
@pytest.mark.parametrize(
    ("change", "code", "joint"),
    [
        (nan, "nan", "shoulder_lift"),
        (infinite, "nan", "shoulder_pan"),
        (dead, "dead", "elbow_flex"),
        (dead_gripper, "dead", "gripper"),
        (dead_leader, "dead", "shoulder_pan"),
        (frozen, "frozen", "shoulder_pan"),
        (step, "leap", "shoulder_pan"),
        (spike, "leap", "elbow_flex"),
        (false_reading, "leap", "shoulder_lift"),
        (wrap, "wrap", "wrist_roll"),
        (far, "out_of_range", "shoulder_pan"),
    ],
)
def test_a_fault_is_named_with_its_joint(tmp_path, change, code, joint, units):
    assert faults(tmp_path, change, units) == {(code, joint)}


@pytest.mark.parametrize("columns", [[0], [1], [0, 1]], ids=["actions", "states", "both"])
@pytest.mark.parametrize(
    ("convert", "word"), [(np.radians, "radians"), (lambda a: np.round(a * 11.4 + 2048), "ticks")]
)
def test_other_units_are_one_fault_and_are_not_played(tmp_path, convert, word, columns):
    episode = [in_ticks(each) for each in waving()]
    for column in columns:
        episode[column] = convert(episode[column])
    check = Check(write_dataset(tmp_path, [episode]))
    check.run()
    [fault] = check.faults
    assert (fault.code.value, check.verdicts[0].played) == ("units", False)
    assert word in fault.text


def holds_a_thing(actions, states):
    actions[:, GRIPPER] = np.linspace(45, 0, FRAMES)
    states[:, GRIPPER] = actions[:, GRIPPER].clip(40)


def snaps_its_gripper(actions, states):
    actions[:, GRIPPER] = 100 * (np.arange(FRAMES) > 100)
    states[:, GRIPPER] = ((np.arange(FRAMES) - 103) * 7).clip(0, 100)


def leans_on_a_box(actions, states):
    states[:, ELBOW] = states[:, ELBOW].clip(WORKING[ELBOW] - 18, WORKING[ELBOW] + 18)


def leaves_a_joint_alone(actions, states):
    actions[:, ROLL], states[:, ROLL] = 106, 105


def starts_far_away(actions, states):
    actions[:, PAN], states[:, PAN] = 60, np.minimum(np.arange(FRAMES) * 8, 60)


def is_led_a_little_past_its_stop(actions, states):
    actions[:, LIFT] = np.linspace(-90, -106, FRAMES)
    states[:, LIFT] = actions[:, LIFT].clip(-102.3)


def hovers_about_mid_range(actions, states):
    for each in (actions, states):
        each[:, :5] = (each - WORKING)[:, :5] / 10


@pytest.mark.parametrize(
    "change",
    [
        holds_a_thing,
        snaps_its_gripper,
        leans_on_a_box,
        leaves_a_joint_alone,
        starts_far_away,
        is_led_a_little_past_its_stop,
        hovers_about_mid_range,
    ],
)
def test_what_real_arms_do_is_no_fault(tmp_path, change):
    assert faults(tmp_path, change, calibrated=True) == set()


def test_a_calibration_narrows_the_range(tmp_path):
    def change(actions, states):
        actions[:, LIFT] = np.linspace(-90, -112, FRAMES)
        states[:, LIFT] = np.linspace(-90, -102, FRAMES)

    assert faults(tmp_path, change, calibrated=True) == {("out_of_range", "shoulder_lift")}


def test_a_limp_arm_past_its_calibration_gets_a_note(tmp_path):
    states = in_ticks(waving(about=np.array([0, -112, 40, 40, 0, 30]), reach=1)[1])
    folder = write_dataset(tmp_path / "set", [(states, states)])
    check = Check(folder, Options([write_calibration(tmp_path / "arm.json")]))
    assert not faults_of(next(check.episodes()), check.arms)
    assert "shoulder_lift was really" in check.notes[0]


def test_a_joint_that_never_stirs_and_missing_episodes_show_in_the_whole(tmp_path):
    episodes = [tuple(map(in_ticks, waving(8, seed=seed, reach=30))) for seed in (0, 1)]
    for actions, states in episodes:
        actions[:, ELBOW] = states[:, ELBOW] = 0
    check = Check(write_dataset(tmp_path, episodes, total_episodes=3))
    assert [fault.code.value for fault in check.faults] == ["incomplete", "dead"]
