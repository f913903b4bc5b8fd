"""Calibrating by touch, on arms whose real zeros are not those that their ranges give."""

import re

import numpy as np
import pytest

from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from fomo_ros.calibration.touch import TableFitter
from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.store.zones import load_zones
from fomo_ros.vocabulary.errors import Code
from support.hand import calibrate, rest_at, sweep
from support.rig import Rig
from support.touching import SPREAD, RealArm

ZONES = (
    "# my desk\ntable:\n  z: 0.0  # oak\nboxes: [{name: lamp, min: [1, 1, 0], max: [2, 2, 1]}]\n"
)


@pytest.fixture
def rig(tmp_path):
    (tmp_path / "zones.yaml").write_text(ZONES)
    return Rig(tmp_path, "so101")


def touched(rig, poses, fold=True, **request):
    run = calibrate(rig, "touch", **request)
    rig.run(0.2)
    for pose in poses:
        rest_at(rig, pose)
    if fold:
        rest_at(rig, rig.calibration.home)
    return run


def files(rig):
    return [(rig.folder / name).read_bytes() for name in ("calib.json", "zones.yaml")]


# The URDF's degrees, then the mm from the base's underside up to TheRobotStudio's lowest mesh.
ON_THE_MESHES = [
    (-33.82, -11.27, 61.15, 35.62, -61.07, 38.42, -30.34),
    (13.97, 67.35, -55.7, 78.76, -56.28, 75.61, -51.12),
    (50.65, 1.9, 78.26, 4.57, 124.96, 9.61, -69.09),
    (30.68, 70.81, 65.12, -89.83, 158.52, 39.15, -119.96),
    (51.81, 80.76, -48.65, 6.32, -12.51, 88.67, -70.08),
    (-63.61, 32.93, 56.41, -55.15, -136.82, 85.46, -58.45),
    (74.8, -68.38, 91.92, 60.49, 77.15, 23.63, -27.52),
    (50.02, 31.52, 35.1, 82.18, 130.69, -1.43, -14.74),
    (48.2, 31.32, 57.99, -24.64, 15.25, 23.51, -88.6),
    (-5.3, 23.89, 62.69, -7.84, 138.62, 88.75, -84.85),
]


def test_the_fingertips_are_where_the_published_meshes_end():
    arm, measured = RealArm(0, [0] * 6), np.array(ON_THE_MESHES)
    fitter, zero = TableFitter(arm.chain, arm.nominal, 0), arm.nominal.zero
    heights = fitter.lowest(measured[:, :6] + zero, zero) - BASE_UNDERSIDE
    assert heights * 1000 == pytest.approx(measured[:, 6], abs=0.8)


@pytest.mark.parametrize("seed", range(12))
def test_the_fingers_height_is_right_to_three_millimetres(seed):
    arm = RealArm(seed)
    readings = np.round(np.array(arm.touches(SPREAD)) / DEGREES_PER_TICK) * DEGREES_PER_TICK
    fit = TableFitter(arm.chain, arm.nominal, 0).fit(readings)
    assert not fit.problem
    assert arm.worst_error(fit.calibration, fit.table) < 0.003 < arm.worst_error(arm.nominal, 0)
    assert fit.table == pytest.approx(arm.table, abs=0.003)


def test_a_person_who_follows_the_advice_is_soon_done_and_both_files_are_stored(rig):
    arm, run = RealArm(1, [3, -5, 5, -4, 2, 0]), calibrate(rig, "touch")
    rig.run(0.2)
    assert "fingertips" in run.hint
    out, pitch = 0.25, -70
    while "Enough" not in run.detail:
        assert not run.future.done()
        rough = out + arm.random.uniform(-0.03, 0.03), pitch + arm.random.uniform(0, 10)
        for pose in arm.touches([rough]):
            rest_at(rig, pose)
            centimetres, degrees, *_ = [*re.findall(r"(\d+)(?: cm|°)", run.detail), 90, 90]
            out, pitch = int(centimetres) / 100, -int(degrees)
    assert "Touches: 8." in run.detail
    text = rig.result(run, limit=16)  # the arm is left lying there
    assert re.search(r"8 touches, which lie 0\.\d mm", text) and "fold it" in text
    table = load_zones(rig.folder).table
    assert arm.worst_error(rig.calibration, table) < 0.003
    stored = (rig.folder / "zones.yaml").read_text()
    assert stored.split() == ZONES.replace("0.0 ", f"{table} ").split()
    assert rig.bus.writes == ()


@pytest.mark.parametrize(("place", "height"), [(2, 0.015), (8, -0.01)])
def test_a_slip_is_left_out_and_the_other_touches_are_kept(rig, place, height):
    arm, places = RealArm(3), [*SPREAD[:place], (0.3, -50, height), *SPREAD[place:]]
    assert "Slips that were left out: 1" in rig.result(touched(rig, arm.touches(places)), limit=1)
    assert arm.worst_error(rig.calibration, load_zones(rig.folder).table) < 0.003


def test_the_countdown_is_the_time_that_is_really_left(rig):
    run = touched(rig, RealArm(2).touches(SPREAD), fold=False)
    promised = rig.now + run.total_s - run.done_s
    rig.result(run, limit=70)
    assert rig.now == pytest.approx(promised, abs=0.5)


def test_a_pause_high_in_the_air_is_no_touch(rig):
    arm = RealArm(2)
    text = rig.result(touched(rig, arm.touches([(0.3, -30, 0.2), *SPREAD])), limit=1)
    assert "left out: 1" in text and "fold it" not in text
    assert arm.worst_error(rig.calibration, load_zones(rig.folder).table) < 0.003


@pytest.mark.parametrize(
    ("places", "errors", "reason"),
    [
        (SPREAD[:5], None, "6 touches or more, and got 5"),
        ([(0.17 + 0.02 * step, -80 + step / 2) for step in range(7)], None, "too alike"),
        ([*SPREAD[:4], (0.3, -50, 0.015), *SPREAD[4:7]], None, "contradict"),
        (SPREAD, [0, 0, 0, 20, 0, 0], "zero of wrist_flex by 20°"),
    ],
)
def test_bad_touches_change_nothing(rig, places, errors, reason):
    before, arm = files(rig), RealArm(3, errors or [0] * 6)
    refusal = rig.refusal(touched(rig, arm.touches(places)))
    assert refusal.code is Code.BAD_CALIBRATION and reason in refusal.text
    assert files(rig) == before


def test_it_ends_by_itself_when_nobody_comes(rig):
    began = rig.now
    assert "got none" in rig.refusal(calibrate(rig, "touch", hold_seconds=20)).text
    assert rig.now - began < 21


def test_a_stop_changes_nothing(rig):
    before, run = files(rig), touched(rig, RealArm(4).touches(SPREAD), fold=False)
    rig.stop()
    assert rig.refusal(run).code is Code.STOPPED and files(rig) == before


def test_it_needs_a_gripper_a_calibration_and_a_folded_arm(rig, tmp_path):
    fomo, new = Rig(tmp_path / "a"), Rig(tmp_path / "b", "so101", calibrated=False)
    assert "no gripper" in fomo.refusal(calibrate(fomo, "touch")).text
    assert new.refusal(calibrate(new, "touch")).code is Code.NOT_CALIBRATED
    rig.result(rig.move(90, wrist_flex=-40))
    assert rig.refusal(calibrate(rig, "touch")).code is Code.UPRIGHT and all(rig.torques[:4])


class TestMeasuringAgain:
    @pytest.fixture
    def fitted(self, rig):
        rig.result(touched(rig, RealArm(5).touches(SPREAD)))
        return rig.calibration.zero

    def test_fitted_zeros_outlive_a_sweep(self, rig, fitted):
        run = calibrate(rig)
        sweep(rig, rig.profile.names[:4])
        assert "by touch stay" in rig.result(run)
        assert rig.calibration.zero == pytest.approx(fitted, abs=0.05)

    def test_they_follow_a_new_homing_offset_but_not_a_refitted_horn(self, rig, fitted):
        rig.servo("shoulder_lift").set(Register.OFFSET, 228)  # it reads 20° less
        rig.start()
        ends = [("shoulder_lift", 60, 260), ("wrist_flex", 99.4, 289.4)]
        assert "travel of wrist_flex has shifted" in rig.result(calibrate(rig, extremes=ends))
        expected = [fitted[1] - 20.04, fitted[2], 194.4]
        assert rig.calibration.zero[1:4] == pytest.approx(expected, abs=0.02)

    def test_a_narrowed_window_keeps_its_zero_until_it_is_measured_again(self, rig):
        zero, ends = rig.calibration.zero, [("shoulder_pan", 150, 290)]
        assert "zero left where it was" in rig.result(calibrate(rig, extremes=ends))
        rig.result(calibrate(rig, extremes=[("wrist_roll", 170, 250)]))
        assert rig.calibration.zero == pytest.approx(zero) and rig.calibration.low[0] == 150
        rig.servo("shoulder_pan").travel = (80, 290)
        run = calibrate(rig)
        sweep(rig, ["shoulder_pan"])
        rig.result(run)
        assert rig.calibration.zero[0] == pytest.approx(185, abs=0.05)
