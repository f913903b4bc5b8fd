"""The verbs on a stock SO-101 that LeRobot has calibrated."""

import json
import shutil

import pytest

from fomo.tools import calibrate, motion, move, photo, pose
from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from fomo_ros.settings import CONFIG
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.profiles import load_profile
from support.bench import done, refused, running_bench
from support.waiting import wait_for

PROFILE = load_profile("so101")
LEROBOT = {
    joint.name: {
        "id": joint.id,
        "drive_mode": 0,
        "homing_offset": 0,
        "range_min": round((joint.sim_travel or (0, 359.9))[0] / DEGREES_PER_TICK),
        "range_max": round((joint.sim_travel or (0, 359.9))[1] / DEGREES_PER_TICK),
    }
    for joint in PROFILE.joints
}


@pytest.fixture
def arm(tmp_path_factory, host):
    bus = SimBus(folded_servos(PROFILE))
    for entry in LEROBOT.values():
        bus[entry["id"]].set(Register.MIN_LIMIT, entry["range_min"])
        bus[entry["id"]].set(Register.MAX_LIMIT, entry["range_max"])
    cache = tmp_path_factory.mktemp("lerobot")
    (cache / "robots" / "so_follower").mkdir(parents=True)
    (cache / "robots" / "so_follower" / "my_follower.json").write_text(json.dumps(LEROBOT))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_LEROBOT_CALIBRATION", str(cache))
        with running_bench(tmp_path_factory.mktemp("bench"), host, robot="so101", bus=bus) as bench:
            yield bench


def test_from_an_id_in_lerobots_cache_to_a_first_motion(arm):
    (arm.folder / "calib.json").unlink()
    assert "--import" in refused(motion("run", "approve", True), "not_calibrated")
    assert "my_follower" in refused(calibrate("import", True, source="other"), "not_found")
    result = calibrate("import", True, source="my_follower")
    rest = PROFILE.joints[2].sim_rest
    assert f"elbow_flex (3): home {rest:.1f}°, window 83.5° to 276.5°" in done(result)
    assert result["calib"]["servos"]["1"]["method"] == "imported:my_follower.json"
    done(motion("run", "approve", True))
    assert arm.goals("wrist_flex").min() < -30
    assert [servo.eeprom_commits for servo in arm.bus.servos] == [0] * 6
    arm.assert_at()


@pytest.mark.parametrize(
    ("change", "code", "named"),
    [
        ({"homing_offset": 700}, "bad_calibration", "elbow_flex"),
        ({"range_max": None}, "damaged_file", "elbow_flex.range_max"),
    ],
)
def test_a_file_that_does_not_fit_keeps_the_calibration(arm, tmp_path, change, code, named):
    earlier, file = (arm.folder / "calib.json").read_bytes(), tmp_path / "other.json"
    file.write_text(json.dumps(LEROBOT | {"elbow_flex": LEROBOT["elbow_flex"] | change}))
    assert named in refused(calibrate("import", True, source=str(file)), code)
    assert (arm.folder / "calib.json").read_bytes() == earlier
    assert arm.bus.writes == ()


def test_a_grasp_is_a_success_that_survives_folding_and_idling(arm):
    done(move([{"joint": "gripper", "rel": 40}], True, speed=45))
    arm.servo("gripper").obstacle = 180 + 20
    result = move([{"joint": "gripper", "rel": 0}], True, speed=45)
    assert "gripper" in done(result)
    assert result["grasping"] == ["gripper"]
    assert 16 < arm.goals("gripper")[-1] < 20
    arm.bus.take_writes()
    done(pose("goto", "attention", i_know=True, speed=80))
    done(move([{"home": True}], True, speed=80))
    wait_for(lambda: arm.powered == ["gripper"], "the rest of the arm to go limp")
    assert "gripper is holding something" in done(move())
    assert arm.goals("gripper").max() < 20


def test_a_pose_that_leaves_out_the_gripper_leaves_it_open(arm):
    arm.set_by_hand(gripper=30)
    done(pose("goto", "attention", i_know=True, speed=80))
    arm.assert_at(wrist_flex=-30, gripper=30)


@pytest.mark.hosts("local")
def test_there_is_no_head_to_look_with(arm):
    assert "no pan and tilt" in refused(move([{"look": {"pan": 5}}], True), "bad_argument")
    assert "wrist_roll (5)" in refused(move([{"joint": "pan", "by": 5}], True), "bad_argument")
    result = photo()
    assert (result["source"], result["on_head"]) == ("local", False)


def test_every_built_in_passes_a_rehearsal_over_the_table(arm):
    shutil.copy(CONFIG / "zones.example.yaml", arm.folder / "zones.yaml")
    poses, motions = pose()["poses"], motion()["motions"]
    assert (len(poses), len(motions)) == (5, 9)
    for name in poses:
        done(pose("goto", name, dry_run=True))
    for name in motions:
        done(motion("run", name, dry_run=True))
