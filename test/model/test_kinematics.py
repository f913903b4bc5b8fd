import io
import subprocess

import numpy as np
import pytest
import yourdfpy
from scipy.spatial.transform import Rotation
from trimesh import transform_points

from fomo_ros.model.kinematics import CAMERA_FRAME, OPTICAL_FRAME, quaternion, transform
from fomo_ros.safety.collision_pairs import PADDING
from fomo_ros.store.urdf import urdf_text
from support.robots import ROBOTS, model

# Where the SO-101's published model has each joint with all angles at zero.
PUBLISHED = {
    "upper_arm_link": (0.0692, -0.0183, 0.1166),
    "lower_arm_link": (0.0972, -0.0183, 0.2292),
    "wrist_link": (0.2321, -0.0183, 0.2344),
}
WRIST_ROLL = (0.2932, -0.0002, 0.2344)
ENDS = {
    "fomo": {"head_hub": WRIST_ROLL},
    "so101": {"gripper_link": WRIST_ROLL, "gripper_frame_link": (0.3914, 0, 0.2265)},
}


def peer(robot):
    return yourdfpy.URDF.load(io.StringIO(urdf_text(model(robot).profile)))


@pytest.mark.parametrize("robot", ENDS)
def test_zero_pose_matches_the_published_model(robot):
    poses = model(robot).chain.poses(np.zeros(6))
    for link, place in (PUBLISHED | ENDS[robot]).items():
        assert poses[link][:3, 3] == pytest.approx(place, abs=6e-5), link


def test_axes_match_the_published_model():
    chain = model("so101").chain
    poses = chain.poses(np.zeros(6))
    axes = [poses[link.name][:3, :3] @ link.axis for link in chain.links[:5]]
    expected = [(0, 0, -1), (0, 1, 0), (0, 1, 0), (0, 1, 0), (-1, 0, 0)]
    np.testing.assert_allclose(axes, expected, atol=1e-6)


@pytest.mark.parametrize("robot", ROBOTS)
def test_every_link_agrees_with_yourdfpy(robot):
    profile, chain, *_ = model(robot)
    other = peer(robot)
    rows = np.random.default_rng(1).uniform(-2.4, 2.4, (20, 6))
    poses = chain.poses(rows)
    assert set(poses) == set(other.link_map)
    for index, row in enumerate(rows):
        other.update_cfg(dict(zip(profile.names, row, strict=True)))
        for link, pose in poses.items():
            np.testing.assert_allclose(pose[index], other.get_transform(link), atol=1e-9)
        np.testing.assert_allclose(chain.pose(row, chain.tip), poses[chain.tip][index], atol=1e-12)


@pytest.mark.parametrize("namespace", ["", "/left"])
@pytest.mark.parametrize("robot", ROBOTS)
def test_urdfdom_accepts_it(robot, namespace, tmp_path):
    (tmp_path / "robot.urdf").write_text(urdf_text(model(robot).profile, namespace))
    checked = subprocess.run(
        ["check_urdf", tmp_path / "robot.urdf"], capture_output=True, text=True
    )
    assert (checked.returncode, checked.stderr) == (0, "")
    assert f"root Link: {'left/' if namespace else ''}base_link" in checked.stdout


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_file_alone_is_the_same_robot_as_with_the_profiles_mounts(robot):
    profile, chain, *_ = model(robot)
    alone = yourdfpy.URDF.load(str(profile.urdf))
    for link, pose in chain.poses(np.zeros(6)).items():
        np.testing.assert_allclose(pose, alone.get_transform(link), atol=1e-5)


@pytest.mark.parametrize("robot", ROBOTS)
def test_limits_hold_the_windows_with_room_and_the_profiles_speeds(robot):
    profile, _, calibration, units = model(robot)
    limits = [peer(robot).joint_map[name].limit for name in profile.names]
    room = np.radians(10)
    assert (units.radians(calibration.low) - room > [limit.lower for limit in limits]).all()
    assert (units.radians(calibration.high) + room < [limit.upper for limit in limits]).all()
    below = np.radians(profile.speeds) - [limit.velocity for limit in limits]
    assert ((below >= 0) & (below < 1e-3)).all()


@pytest.mark.parametrize("robot", ROBOTS)
def test_collision_boxes_hold_what_is_drawn(robot):
    chain, other = model(robot).chain, peer(robot)
    assert not chain.shapeless
    for link in {shape.link for shape in chain.shapes}:
        parts = other.scene.graph.transforms.children[link]
        drawn = [part for part in parts if part in other.scene.graph.nodes_geometry]
        assert drawn
        for part in drawn:
            pose, mesh = other.scene.graph.get(part, link)
            points = transform_points(other.scene.geometry[mesh].vertices, pose)
            outside = [
                np.abs(transform_points(points, np.linalg.inv(shape.origin))) - shape.half
                for shape in chain.shapes
                if shape.link == link
            ]
            assert np.max(outside, axis=2).min(axis=0).max() <= PADDING, link


def test_folded_fomo_looks_ahead_level_and_upright():
    fomo = model()
    home = fomo.radians()
    home[0] = 0
    np.testing.assert_allclose(fomo.chain.pose(home, CAMERA_FRAME)[:3, :3], np.eye(3), atol=0.005)
    right_down_forward = [[0, 0, 1], [-1, 0, 0], [0, -1, 0]]
    optical = fomo.chain.pose(home, OPTICAL_FRAME)[:3, :3]
    np.testing.assert_allclose(optical, right_down_forward, atol=0.005)


def test_origins_and_quaternions_agree_with_scipy():
    half_turns = np.pi * np.eye(3)
    for rpy in [*np.random.default_rng(2).uniform(-3, 3, (50, 3)), *half_turns, np.zeros(3)]:
        pose, rotation = transform((0, 0, 0), rpy), Rotation.from_euler("xyz", rpy)
        np.testing.assert_allclose(pose[:3, :3], rotation.as_matrix(), atol=1e-12)
        assert abs(quaternion(pose) @ rotation.as_quat()) == pytest.approx(1)
