"""A calibration that cannot be is refused by the joint at fault, and real owners' all pass."""

import json

import numpy as np
import pytest

from fomo_ros.bus.registers import Register
from fomo_ros.vocabulary.errors import Code
from support.hand import calibrate, guide, sweep
from support.lerobot_files import case, imported
from support.rig import Rig

ARM = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "gripper"]
# The lowest, resting and highest tick of ARM's joints, from owners' published logs.
# The last gave no rest for its first three joints, so those are on their stops.
OWNERS = [
    np.array(ticks.split(), int).reshape(5, 3).tolist()
    for ticks in (
        "651 2016 3162  911 912 3225  831 3063 3073  834 2907 3288  2044 2056 3487",
        "790 2067 3372  822 848 3181  1037 3076 3080  920 2879 3283  2020 2081 3391",
        "1085 2035 3389  841 847 3184  876 3090 3092  828 2841 3109  1794 1795 3232",
        "1131 2048 2953  716 720 3175  801 3170 3173  679 2980 3227  1986 2061 3570",
    )
]
HALF_SWEPT = [(1955, 2007, 3132), (709, 724, 2057), (1605, 3036, 3110), *OWNERS[0][3:]]


def owners(arm, ticks, robot="so101"):
    joints = dict(zip(ARM, ticks, strict=True))
    ranges = {
        name: {"range_min": low, "range_max": high} for name, (low, _, high) in joints.items()
    }
    resting = {name: rest for name, (_, rest, _) in joints.items()}
    return arm(case("rests-past-limit", **ranges), robot, **resting)


def refused(rig, run):
    before = rig.calibration_file.load_if_valid()
    refusal = rig.refusal(run)
    assert refusal.code is Code.BAD_CALIBRATION
    assert rig.calibration_file.load_if_valid() is before
    return refusal.text


@pytest.mark.parametrize("robot", ["so101", "fomo"])
@pytest.mark.parametrize("ticks", OWNERS)
def test_real_owners_calibrations_pass(arm, ticks, robot):
    rig = owners(arm, ticks, robot)
    assert "Warning" not in rig.result(imported(rig))


def test_a_file_with_half_ranges_is_refused_by_each_of_them(arm):
    rig = owners(arm, HALF_SWEPT)
    text = refused(rig, imported(rig))
    assert [name for name in ARM if name in text] == ARM[:3] and "lerobot-calibrate" in text


def test_so_is_a_range_that_runs_on_to_the_encoders_seam(arm):
    rig = arm(case("rests-past-limit", shoulder_pan={"range_max": 4095}))
    assert "shoulder_pan spans 298°" in refused(rig, imported(rig))


def test_a_sweep_of_part_of_the_range_names_its_joint_and_only_that_is_done_again(tmp_path):
    rig = Rig(tmp_path, "so101")
    run = calibrate(rig)
    guide(rig, 1, elbow_flex=170)
    assert "(go further). Not yet moved: shoulder_pan" in run.detail
    guide(rig, 1, elbow_flex=269)
    assert "elbow_flex spans only 99°" in refused(rig, run)
    run = calibrate(rig)
    sweep(rig, ["elbow_flex"])
    rig.result(run)
    assert rig.calibration.zero[2] == pytest.approx(180, abs=0.2)


def test_typed_ends_that_are_short_move_no_zero_and_cannot_give_a_first(tmp_path):
    rig = Rig(tmp_path, "so101")
    for ends in [(120, 240), (100, 230)]:
        rig.result(calibrate(rig, extremes=[("shoulder_pan", *ends)]))
        assert rig.calibration.zero[0] == 180
    rig.calibration_file.path.unlink()
    ends = [(j.name, *(j.sim_travel or (0, 360))) for j in rig.profile.joints[1:]]
    run = calibrate(rig, extremes=[("shoulder_pan", 100, 230), *ends])
    assert "shoulder_pan spans only" in refused(rig, run)


@pytest.mark.parametrize("robot", ["so101", "fomo"])
@pytest.mark.parametrize(
    ("resting", "named"),
    [
        ({"shoulder_lift": 2048, "elbow_flex": 1500}, "shoulder_lift is"),
        ({"elbow_flex": 2500}, "elbow"),
    ],
)
def test_a_pose_in_mid_air_is_no_home(arm, robot, resting, named):
    rig = arm(case("rests-past-limit"), robot, **resting)
    assert f"not folded: {named}" in refused(rig, imported(rig))


def test_one_with_the_hand_on_the_table_is_if_there_is_a_table(arm):
    rig = arm(case("rests-past-limit"), shoulder_lift=1700, elbow_flex=2750, wrist_flex=2450)
    rig.result(imported(rig))
    (rig.folder / "zones.yaml").write_text("table: none")
    assert "shoulder_lift is" in refused(rig, imported(rig))


def test_a_gripper_that_rests_at_the_top_of_its_range_is_not_taken_for_open(arm):
    rig = arm(case("gripper-off-centre"), gripper=2820)
    text = refused(rig, imported(rig))
    assert "gripper rests 99% open" in text and "sign: -1" in text


@pytest.mark.parametrize("zero", [185, 250, 100])
def test_the_rolls_zero_lies_between_its_stops_wherever_the_horn_sits(tmp_path, zero):
    rig = Rig(tmp_path, "so101")
    roll = rig.servo("wrist_roll")
    roll.travel = (zero - 168, zero + 168)
    run = calibrate(rig)
    for degrees in (zero - 200, zero + 200, zero + 30):
        guide(rig, 2, wrist_roll=degrees)
    rig.result(run)
    assert rig.calibration.zero[4] == pytest.approx(zero, abs=0.2)


def test_one_without_stops_is_shown_and_outlives_lerobots_next_calibration(arm):
    rig = arm(case("rests-past-limit"))
    assert "wrist_roll's zero is taken to be 180°" in rig.result(imported(rig))
    run, roll = calibrate(rig), rig.servo("wrist_roll")
    start = roll.degrees
    for turn in (-200, 200, 40):
        guide(rig, 2, wrist_roll=start + turn)
    assert "as it rests" in rig.result(run)
    assert rig.calibration.zero[4] == pytest.approx(220, abs=0.2)
    roll.set(Register.OFFSET, 0)
    rig.file.write_text(json.dumps(case("rests-past-limit", wrist_roll={"homing_offset": 0})))
    rig.start()
    rig.result(imported(rig))
    assert rig.calibration.zero[4] == pytest.approx(rig.state.measured[4], abs=0.2)


def test_a_roll_that_is_turned_part_of_the_way_is_refused(tmp_path):
    rig = Rig(tmp_path, "so101")
    run = calibrate(rig)
    guide(rig, 1, wrist_roll=280)
    assert "wrist_roll spans only 100°" in refused(rig, run)
