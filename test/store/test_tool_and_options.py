"""The tool frame is the one that the profile names, whatever else hangs on the gripper."""

import random
import shutil
from xml.etree import ElementTree as ET

import numpy as np
import pytest

from fomo_ros.link.envelope import Identity
from fomo_ros.model.kinematics import WRIST_OPTICAL_FRAME
from fomo_ros.store.profiles import PROFILES, load_profile
from fomo_ros.store.urdf import load_chain, urdf_text
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.steps import Step
from support.rig import Rig
from support.robots import model

POINT = (0.25, 0.05, 0.1)


def own_arm(folder, tool=None, frame="gripper_frame_link", seed=0):
    """An SO-101 with a camera on its gripper, and its links and joints in another order."""
    shutil.copytree(PROFILES / "so101", folder)
    text = urdf_text(load_profile("so101+wrist_camera")).replace("gripper_frame_link", frame)
    robot = ET.fromstring(text)
    robot[:] = random.Random(seed).sample(list(robot), len(robot))
    ET.ElementTree(robot).write(folder / "robot.urdf")
    file = folder / "robot.yaml"
    named = f"tool: {tool}" if tool else ""
    file.write_text(file.read_text().replace("tool: gripper_frame_link", named))
    return str(folder)


def reach(rig):
    return rig.play(steps=[Step("reach", POINT)])


@pytest.mark.parametrize(("tool", "frame"), [(None, "gripper_frame_link"), ("tcp", "tcp")])
def test_reach_takes_the_fingertips_to_the_point(tmp_path, tool, frame):
    rig = Rig(tmp_path, own_arm(tmp_path / "arm", tool, frame))
    rig.result(reach(rig))
    _, chain, _, units = model("so101")
    fingertips = chain.pose(units.radians(rig.angles), "gripper_frame_link")[:3, 3]
    assert fingertips == pytest.approx(POINT, abs=0.002)


def test_the_files_order_does_not_show(tmp_path):
    chains = [load_chain(load_profile(own_arm(tmp_path / str(n), seed=n))) for n in range(4)]
    assert len({chain.names for chain in chains}) == 1


def test_without_a_tool_frame_the_joints_move_and_reach_says_what_to_add(tmp_path):
    rig = Rig(tmp_path, own_arm(tmp_path / "arm", frame="tcp"))
    refusal = rig.refusal(reach(rig))
    assert refusal.code is Code.NOT_ALLOWED and "tool: LINK" in refusal.text
    assert not rig.bus.writes
    rig.result(rig.move(wrist_flex=-30))


@pytest.mark.parametrize(
    ("tool", "reason"),
    [("tpc", "no link for"), ("moving_jaw_link", "not with a jaw"), ("camera_link", "must move")],
)
def test_a_tool_that_cannot_be_is_named(tmp_path, tool, reason):
    with pytest.raises(Refusal, match=reason):
        load_chain(load_profile(own_arm(tmp_path / "arm", tool)))


@pytest.mark.parametrize("robot", ["so100", "so101"])
def test_the_wrist_camera_sees_the_fingertips_low_in_its_picture(robot):
    profile, chain, *_ = model(f"{robot}+wrist_camera")
    lens, tip = chain.poses(np.zeros(6), [WRIST_OPTICAL_FRAME, chain.tip]).values()
    right, down, ahead = np.linalg.solve(lens, tip[:, 3])[:3]
    assert abs(right) < 0.012 and 0 < np.degrees(np.arctan2(down, ahead)) < 20
    assert profile.name == f"{robot}+wrist_camera"
    assert WRIST_OPTICAL_FRAME not in model(robot).chain.names


def test_the_wrist_camera_keeps_out_of_a_zone_that_the_bare_gripper_passes(tmp_path):
    _, chain, calibration, units = model("so101+wrist_camera")
    up = {"shoulder_lift": 70, "elbow_flex": -80}
    pose = calibration.home + np.array([0, 70, -80, 0, 0, 0])
    lens = chain.pose(units.radians(pose), WRIST_OPTICAL_FRAME)[:3, 3]
    box = {"name": "post", "min": (lens - 0.01).tolist(), "max": (lens + 0.01).tolist()}
    (tmp_path / "zones.yaml").write_text(str({"boxes": [box]}))
    bare, fitted = Rig(tmp_path, "so101"), Rig(tmp_path, "so101+wrist_camera")
    bare.result(bare.move(**up))
    assert "wrist_camera" in fitted.refusal(fitted.move(**up)).text


def test_an_option_follows_a_path_too_and_an_unknown_one_is_named(tmp_path):
    shutil.copytree(PROFILES / "so101", folder := tmp_path / "c++arm")
    assert load_profile(str(folder)).options == ()
    assert load_profile(f"{folder}+Wrist_Camera").options == (folder / "wrist_camera.urdf",)
    with pytest.raises(Refusal, match=r"no option 'camera'\. It has wrist_camera"):
        load_profile("so101+camera")


def test_a_caller_who_asks_for_the_camera_is_refused_by_a_host_that_has_none():
    bare, fitted = Identity("so101"), Identity("so101+wrist_camera")
    bare.check(fitted, "here")
    with pytest.raises(Refusal, match="was asked for"):
        fitted.check(bare, "here")
