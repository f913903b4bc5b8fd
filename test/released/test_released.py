"""What users stored with a released main opens whole."""

import shutil
from pathlib import Path

import pytest

from fomo.tools import calibrate, motion, pose
from support.bench import done, running_bench

HERE = Path(__file__).parent


@pytest.mark.parametrize("robot", ["so101", str(HERE / "so101-profile")], ids=["ours", "a copy"])
def test_a_state_folder_and_a_profile_open_whole(tmp_path, robot):
    with running_bench(tmp_path, robot=robot) as arm:
        shutil.copytree(HERE / "so101-home", arm.folder, dirs_exist_ok=True)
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
