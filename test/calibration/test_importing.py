"""Importing LeRobot's calibrations. Those in data/lerobot are rebuilt from owners' figures."""

import json

import pytest

from fomo_ros.model.calibration import Units
from fomo_ros.store.profiles import PROFILES
from fomo_ros.vocabulary.errors import Code
from support.hand import calibrate, sweep
from support.lerobot_files import CASES, cached, case, imported
from support.rig import Rig

SHUT, OPEN = -0.174533, 1.74533  # the published URDF's limits


def radians(rig):
    return Units.of(rig.profile, rig.calibration).radians(rig.state.measured)


@pytest.mark.parametrize("by", ["id", "path", "windows"])
def test_it_takes_the_windows_and_writes_to_no_servo(arm, by):
    rig = arm(case("rests-past-limit"))
    if by == "windows":
        rig.file.write_text(rig.file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert "Warning" not in rig.result(imported(rig, "blue" if by == "id" else rig.file))
    assert rig.bus.writes == ()
    assert rig.calibration.low == pytest.approx([61.5, 79.2, 74.7, 79.1, 23, 177.5], abs=0.1)
    assert rig.calibration.fold == pytest.approx(rig.state.measured, abs=0.1)
    rig.result(rig.move(shoulder_pan=20))
    assert sum(servo.eeprom_commits for servo in rig.bus.servos) == 0


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"homing_offset": 512}, "another arm"),
        ({"range_max": 3000}, "elbow_flex (servo 3)"),
        ({"range_min": "950"}, "elbow_flex.range_min"),
        ({"range_min": 4000}, "elbow_flex"),
        ({"id": 2}, "same id"),
        ({"drive_mode": 1}, "elbow_flex drive_mode 1"),
    ],
)
def test_a_foreign_or_damaged_file_leaves_the_earlier_calibration(arm, change, named):
    rig = arm(case("rests-past-limit"))
    rig.result(imported(rig))
    before = rig.calibration_file.path.read_bytes()
    rig.file.write_text(json.dumps(case("rests-past-limit", elbow_flex=change)))
    assert named in rig.refusal(imported(rig)).text
    assert (rig.calibration_file.path.read_bytes(), rig.bus.writes) == (before, ())


def test_a_foreign_files_refusal_names_the_arms_own(arm, tmp_path):
    rig = arm(case("rests-past-limit"))
    cached(tmp_path, case("gripper-off-centre"), "robots/so_follower/red")
    assert f"These servos match {rig.file}" in rig.refusal(imported(rig, "red")).text


@pytest.mark.parametrize("source", ["red", "~nobody-here/red.json", "x" * 250])
def test_an_unknown_source_lists_the_known_ids(arm, source):
    rig = arm(case("rests-past-limit"))
    refusal = rig.refusal(imported(rig, source))
    assert refusal.code is Code.NOT_FOUND and "Blue" in refusal.text


@pytest.mark.parametrize("folder", ["robots/so100_follower", "teleoperators/so100_leader"])
def test_of_two_files_with_one_id_the_servos_choose(arm, tmp_path, folder):
    rig = arm(case("rests-past-limit"))
    cached(tmp_path, case("gripper-off-centre"), "robots/so_follower/red")
    cached(tmp_path, case("gripper-off-centre"), f"{folder}/red")
    assert "none fits" in rig.refusal(imported(rig, "red")).text
    cached(tmp_path, case("rests-past-limit"), f"{folder}/red")
    assert "Calibrated" in rig.result(imported(rig, "red"))


@pytest.mark.parametrize("name", ["gripper-off-centre", "rests-past-limit"])
def test_the_shut_end_is_the_models_and_a_planner_can_open_and_close(arm, name):
    rig = arm(case(name))
    rig.result(imported(rig))
    assert radians(rig)[5] == pytest.approx(SHUT, abs=0.002)
    for goal in (OPEN, SHUT):
        rig.result(rig.follow({"gripper": [(4, (goal - SHUT) * 57.29578)]}))
        assert radians(rig)[5] == pytest.approx(goal, abs=0.01)


def test_so_is_one_that_was_measured_by_hand(tmp_path):
    rig = Rig(tmp_path, "so101")
    rig.servo("gripper").travel = (130, 250)
    rig.servo("gripper").move_by_hand(130)
    run = calibrate(rig)
    sweep(rig, ["gripper"])
    rig.result(run)
    assert Units.of(rig.profile, rig.calibration).radians(130)[5] == pytest.approx(SHUT, abs=0.002)


def own_profile(tmp_path, old, new):
    text = (PROFILES / "so101/robot.yaml").read_text().replace(old, new)
    for file in ("robot.urdf", "builtins.yaml"):
        text = text.replace(file, str(PROFILES / "so101" / file))
    (tmp_path / "own.yaml").write_text(text)
    return str(tmp_path / "own.yaml")


def test_an_owners_profile_keeps_the_grippers_zero_that_it_gives(arm, tmp_path):
    rig = arm(case("gripper-off-centre"), own_profile(tmp_path, "{shut: -10}", "180"))
    rig.result(imported(rig))
    assert radians(rig)[5] == pytest.approx(-1.063, abs=0.002)


def test_a_mirrored_joint_is_honoured_by_a_profile_that_says_so(arm, tmp_path):
    document = case("gripper-off-centre", gripper={"drive_mode": 1})
    rig = arm(document, own_profile(tmp_path, "grips:", "sign: -1, grips:"), gripper=2828)
    rig.result(imported(rig))
    assert radians(rig)[5] == pytest.approx(SHUT, abs=0.002)


@pytest.mark.parametrize("tick", [890, 878])
def test_an_arm_that_rests_past_its_limit_has_its_home_on_the_limit(arm, tick):
    rig = arm(case("rests-past-limit"), shoulder_lift=tick)
    rig.result(imported(rig))
    assert rig.calibration.home[1] == rig.calibration.low[1] == pytest.approx(79.19)
    rig.run(0.5)
    assert rig.state.folded
    rig.result(rig.move(shoulder_lift=20, elbow_flex=-30))
    assert rig.goals("shoulder_lift")[1][0] == pytest.approx(79.19, abs=0.3)


def test_one_that_rests_far_past_it_is_refused(arm):
    rig = arm(case("rests-past-limit"), shoulder_lift=840)
    assert "shoulder_lift rests at 73.8°" in rig.refusal(imported(rig)).text


@pytest.mark.parametrize("robot", ["so101", "fomo"])
def test_servos_that_are_numbered_otherwise_are_refused_by_name(arm, robot):
    rig = arm(case("ids-reversed"), robot)
    refusal = rig.refusal(imported(rig))
    assert refusal.code is Code.BAD_CALIBRATION and "gripper has id 1 and not 6" in refusal.text
    assert not list(rig.folder.glob("calib.json*"))


def test_the_older_format_is_called_that(arm):
    rig = arm(case("rests-past-limit"))
    refusal = rig.refusal(imported(rig, CASES / "old-format.json"))
    assert refusal.code is Code.BAD_CALIBRATION
    assert "older format" in refusal.text and "lerobot-calibrate" in refusal.text


@pytest.mark.parametrize(
    "cut", [{"range_min": 1500, "range_max": 4095}, {"range_min": 3, "range_max": 2600}]
)
def test_a_range_that_ends_at_the_seam_is_warned_of(arm, cut):
    rig = arm(case("rests-past-limit", shoulder_pan=cut))
    text = rig.result(imported(rig))
    assert "Warning: shoulder_pan's range" in text and "seam" in text


def test_a_range_that_crosses_it_is_refused(arm):
    rig = arm(case("rests-past-limit", shoulder_pan={"range_min": 2, "range_max": 4093}))
    assert "seam" in rig.refusal(imported(rig)).text


def test_a_calib_json_of_servos_with_other_offsets_is_refused(arm, tmp_path):
    rig = arm(case("rests-past-limit"))
    rig.result(imported(rig))
    (tmp_path / "other.json").write_text(rig.calibration_file.path.read_text().replace("-300", "7"))
    assert "another arm" in rig.refusal(imported(rig, tmp_path / "other.json")).text
