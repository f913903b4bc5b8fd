"""What users stored with a released main opens whole."""

import shutil
from pathlib import Path

import pytest

from fomo.tools import calibrate, motion, pose
from fomo_ros.store.lock import is_locked
from fomo_ros.store.photos import Photos
from fomo_ros.store.preferences import load_preferences
from fomo_ros.store.zones import load_zones
from fomo_ros.vocabulary.steps import Step
from support.bench import done, running_bench

FIRST, SECOND = (Path(__file__).parent / f"format-{number}" for number in (1, 2))


@pytest.mark.parametrize("robot", ["so101", str(FIRST / "profile")], ids=["ours", "a copy"])
def test_a_state_folder_and_a_profile_of_format_1_open_whole(tmp_path, robot):
    with running_bench(tmp_path, robot=robot) as arm:
        shutil.copytree(FIRST / "home", arm.folder, dirs_exist_ok=True)
        assert calibrate()["calib"]["servos"]["1"]["min_deg"] == 75
        done(pose("goto", "aside", i_know=True))
        assert (arm.offset("shoulder_pan"), arm.offset("wrist_flex")) == pytest.approx(
            (20, -30), abs=1
        )
        assert motion("show", "twist")["motion"]["frames"][0]["hold_s"] == 0.2
        done(motion("run", "twist", True))
        arm.assert_at(elbow_flex=276 - arm.joints["elbow_flex"].sim_rest)  # the stored fold
        assert arm.graph.client.log().entries[0].route == "calibrate manual"
        assert not (arm.folder / "zones.yaml").exists()


@pytest.mark.parametrize("robot", ["so101", str(SECOND / "profile")], ids=["ours", "a copy"])
def test_those_of_format_2_do(tmp_path, robot):
    with running_bench(tmp_path, robot=robot) as arm:
        shutil.copytree(SECOND / "home", arm.folder, dirs_exist_ok=True)
        stored = {path: path.read_bytes() for path in arm.folder.glob("*.*")}
        client = arm.graph.client
        assert is_locked(arm.folder) and client.resume()[0].outcome.ok
        assert load_preferences(str(arm.folder), "") == ("so101", "/dev/ttyACM0")
        pan, lift, *_ = client.describe().joints
        assert (pan.low_deg, pan.zero_deg) == (100, 180)  # narrowed, with its zero kept
        assert lift.zero_deg == pytest.approx(181.4, abs=0.1)  # fitted by touch
        zones = load_zones(arm.folder)
        assert (zones.table, [box.name for box in zones.boxes]) == (-0.0116, ["monitor"])
        camera = client.calibrate("camera")
        assert (camera.camera_marks, camera.camera_measured) == (8, True)
        assert Photos(arm.folder).last()[0] == next((arm.folder / "photos").iterdir()).name
        assert "calibrate touch" in [entry.route for entry in client.log().entries]

        done(pose("goto", "aside", i_know=True))
        done(motion("run", "twist", True))
        arm.assert_at(shoulder_pan=20, wrist_flex=-30, wrist_roll=25)
        reached = client.move(steps=[Step("reach", (0.25, 0, 0.1))], i_know=True)
        assert reached.tip == pytest.approx((0.25, 0, 0.1), abs=0.002)
        changed = [path.name for path, content in stored.items() if path.read_bytes() != content]
        assert changed == ["fomo.log"]

        done(pose("restore", "left"))
        done(motion("restore", "old"))
        assert motion("show", "old")["motion"]["frames"][0]["rel"] == {"wrist_flex": -20}
