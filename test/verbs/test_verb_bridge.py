"""The bridge when what it depends on is absent, or goes away."""

import shutil
import signal

import pytest

from fomo.tools import calibrate, motion, move, photo, pose
from support.bench import done, refused, running_bench
from support.waiting import wait_for

pytestmark = pytest.mark.hosts("ros")

FAR = [{"joint": "base", "by": 60}]


def test_a_guard_that_dies_is_an_error_and_the_next_one_serves(arm):
    moving = arm.start(move, FAR, True, speed=10)
    arm.wait_until_past("base", 6)
    arm.graph.kill("guard")
    assert "guard" in refused(moving.result(), "interrupted")
    assert arm.goals("base").max() < 55
    wait_for(lambda: move(FAR, dry_run=True)["status"] == "success", "the new guard")
    done(move([{"home": True}], True))
    arm.assert_at()


def test_a_bridge_that_is_shut_down_ends_its_move(arm):
    moving = arm.start(move, FAR, True, speed=10)
    arm.wait_until_past("base", 6)
    arm.graph.kill("bridge", signal.SIGTERM)
    assert moving.result()["status"] == "error"
    wait_for(lambda: move().get("busy", "no answer") is None, "the new bridge")
    assert arm.goals("base").max() < 55


def test_a_photo_without_the_camera_node_says_how_to_start_it(tmp_path, host):
    with running_bench(tmp_path, host, nodes=["bridge"]) as arm:
        wait_for(lambda: arm.graph.status, "the bridge")
        assert "fomo up" in refused(photo(), "no_camera")


@pytest.mark.hosts("virtual")
def test_a_state_folder_that_is_a_file_is_named(arm):
    aside = shutil.move(arm.folder, f"{arm.folder}-aside")
    arm.folder.write_text("mine")
    try:
        for result in (pose(), motion(), calibrate(), pose("save", "new"), move(FAR, True)):
            assert str(arm.folder) in refused(result, "storage")
    finally:
        arm.folder.unlink()
        shutil.move(aside, arm.folder)


@pytest.mark.hosts("local", "ros")
def test_without_an_arm_the_stored_entries_still_open(tmp_path, host):
    absent = {"driver": {"port": str(tmp_path / "absent")}}
    with running_bench(
        tmp_path, host, nicla=False, simulated=False, parameters=absent, wait=False
    ) as arm:
        wait_for(arm.graph.client.connection.is_ready, "the host")
        for result in (move(), move(FAR, True), pose("save", "new")):
            assert str(tmp_path / "absent") in refused(result, "no_arm")
        done(motion("show", "rise"))
        done(calibrate())
