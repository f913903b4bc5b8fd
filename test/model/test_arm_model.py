"""The arm model against published figures, and against recordings of an arm made up here."""

import re
import shutil

import numpy as np
import pytest

from fomo_ros.model.arm_model import ArmModel
from fomo_ros.model.motor import Motor
from fomo_ros.model.recorded import compare
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.store.profiles import PROFILES, load_profile
from fomo_ros.store.urdf import load_chain

SO101 = load_profile("so101")
CHAIN, CALIBRATION = load_chain(SO101), true_calibration(SO101)
STATICS = ArmModel(CHAIN, CALIBRATION).statics
STRETCHED = CALIBRATION.zero + np.array([[0, 75, -75, 0, 0, 0]])


def test_the_stretched_arm_asks_what_its_published_masses_do():
    loads = STATICS.at(STRETCHED)
    assert loads.weight[0, :2] == pytest.approx([0, 0.87], abs=0.01)
    assert loads.per_kilogram[0, 1] == pytest.approx(9.81 * 0.41, abs=0.02)


def test_a_urdf_without_masses_is_taken_for_one_like_ours(tmp_path):
    urdf = shutil.copytree(PROFILES / "so101", tmp_path / "bare") / "robot.urdf"
    urdf.write_text(re.sub("<inertial>.*?</inertial>", "", urdf.read_text(), flags=re.DOTALL))
    guessed = ArmModel(load_chain(load_profile(str(urdf.parent))), CALIBRATION).statics
    assert guessed.at(STRETCHED).weight == pytest.approx(STATICS.at(STRETCHED).weight, abs=0.03)


def test_a_servo_is_as_stiff_as_was_measured_and_no_stronger_than_its_data_sheet():
    assert 1 / Motor(16, 7.4).compliance == pytest.approx(0.155, abs=0.002)
    assert Motor(32, 4.6).torque(1.0) == pytest.approx(1.15)


def recording(rate, degrees_per_nm, blocked_at=np.inf):
    """A first-order arm that sweeps. Its elbow cannot pass an angle."""
    times = np.arange(0, 8, 1 / rate)
    goals = CALIBRATION.zero + np.outer(1 - np.cos(times * 1.6), [20, -10, 15, -20, 30, 0])
    rests = goals + STATICS.at(goals).weight * degrees_per_nm
    positions = rests.copy()
    for frame in range(1, len(times)):
        before = positions[frame - 1]
        positions[frame] = before + (rests[frame - 1] - before) * -np.expm1(-1 / rate / 0.09)
        positions[frame, 2] = min(positions[frame, 2], blocked_at)
    return times, goals, positions


@pytest.mark.parametrize("rate", [20, 50])
@pytest.mark.parametrize("degrees_per_nm", [0, 6.5, 20])
def test_a_free_arm_is_learnt_and_is_never_blocked_be_it_stiff_or_laden(rate, degrees_per_nm):
    times, goals, positions = recording(rate, degrees_per_nm)
    found = compare(CHAIN, CALIBRATION, Motor(16, 7.4), times, goals, positions)
    assert found.spans == []
    assert np.sqrt(np.mean((found.expected - positions)[times > 4] ** 2)) < 0.7


@pytest.mark.parametrize("rate", [20, 50])
@pytest.mark.parametrize("volts", [5, 12])
def test_each_block_is_one_span_whatever_supply_is_assumed(rate, volts):
    times, goals, positions = recording(rate, 6.5, blocked_at=195)
    goals[5], positions[9] = np.nan, np.nan
    blocked = compare(CHAIN, CALIBRATION, Motor(16, volts), times, goals, positions).blocked
    assert [span.joint for span in blocked] == ["elbow_flex"] * 2
    assert [span.start_s for span in blocked] == pytest.approx([1.1, 5.0], abs=0.25)
