import dataclasses

import numpy as np
import pytest

from fomo_ros.model.kinematics import CAMERA_FRAME
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import frame_prefix, load_chain, urdf_text
from fomo_ros.vocabulary.errors import Code, Refusal
from support.robots import edited_robot, model

CRADLE = '<box size="0.027 0.038 0.032"/>'


def test_the_shipped_profiles():
    fomo, so101 = load_profile(" Fomo "), load_profile("so101")
    assert fomo.names == ("base", "shoulder_lift", "elbow", "wrist_flex", "pan", "tilt")
    assert (fomo.head, so101.head) == ((4, 5), None)
    assert [joint.name for joint in so101.joints if joint.grips] == ["gripper"]
    with pytest.raises(Refusal, match="Name fomo, so10"):
        load_profile("so102")


def test_a_folder_stands_for_its_profile(tmp_path):
    assert load_profile(edited_robot(tmp_path)) == load_profile(str(tmp_path))


def test_an_unknown_users_home_is_no_robot():
    with pytest.raises(Refusal, match="No robot is called"):
        load_profile("~nobody-here/robot.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_like_clean_ones(tmp_path, encoding):
    robot, clean = edited_robot(tmp_path), model().profile
    for file in (tmp_path / "robot.yaml", tmp_path / "robot.urdf"):
        file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    profile = load_profile(robot)
    assert dataclasses.replace(profile, urdf=clean.urdf, builtins=clean.builtins) == clean
    assert urdf_text(profile) == urdf_text(clean)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("urdf: robot.urdf", "", "'urdf' is a required"),
        ("id: 2", "id: 1", "two have the same id"),
        ("speed: 70", "speed: 700", "at joints.4.speed"),
        ("speed: 70", "speed: .nan", "at joints.4.speed, NaN"),
        ("speed: 70", "speed: 70, speed: 90", "at joints.4.speed, line 15 repeats"),
        ("[66.4, 251.0]", "[66.4, .nan]", "at joints.0.sim_travel.1, NaN"),
        ("[66.4, 251.0]", "[251.0, 66.4]", "at joints.0, sim_travel must go from below"),
        ("reach: 160, ", "", "at joints.4, 'reach' is a required"),
        ("lifts: true", "lift: true", "'lift' was unexpected"),
        ("tilt: tilt}", "tilt: nod}", "at head, pan and tilt must be two of"),
        ("tilt: tilt}", "tilt: pan}", "at head"),
        ("field_of_view: 68", "field_of_view: 1.2", "at field_of_view"),
        ("[0.014, 0, 0]", "[14, 0, 0]", "at mounts.camera_mount.xyz.0"),
        (", rpy: [0, 27.7, 0]", "", "at mounts.tilt, 'rpy' is a required"),
    ],
)
def test_a_damaged_profile_is_named_with_its_field(tmp_path, old, new, reason):
    robot = edited_robot(tmp_path, "robot.yaml", old, new)
    with pytest.raises(Refusal, match=reason) as refused:
        load_profile(robot)
    assert refused.value.code is Code.DAMAGED_FILE
    assert robot in refused.value.text


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("</robot>", "", "no element found"),
        ('name="elbow"', 'name="elbow_flex"', "at joint elbow_flex"),
        ('"elbow" type="revolute"', '"elbow" type="fixed"', "one revolute joint called elbow"),
        ('"elbow" type="revolute"', '"elbow" type="prismatic"', "at joint elbow"),
        ("-0.11257 -0.028 0", "-0,11257 -0,028 0", "at joint elbow, xyz is"),
        ("-0.11257 -0.028 0", "nan 0 0", "not 3 numbers"),
        ('axis xyz="0 -1 0"', 'axis xyz="0 0 0"', "at joint tilt, the axis is zero"),
        ('<parent link="wrist_link"/>', "", "at joint pan, the parent"),
        ('<parent link="wrist_link"/>', '<parent link="camera_link"/>', "no joints lead there"),
        ('<link name="base_link">', '<link name="base">', "at link base, .* one tree"),
        ('<link name="imu_link"/>', "", "no link called imu_link"),
        ('name="imu_mount"', 'name="imu"', "no joint for the profile's mounts.imu_mount"),
        ('<parent link="camera_link"/>', '<parent link="base_link"/>', "camera_optical_frame must"),
        (CRADLE, "<box/>", "at link head_cradle, size"),
        (CRADLE, '<box size="0.1 0.1 -0.1"/>', "at link head_cradle, a size is negative"),
    ],
)
@pytest.mark.parametrize("read", [load_chain, urdf_text])
def test_a_damaged_urdf_is_named_with_its_place(tmp_path, read, old, new, reason):
    with pytest.raises(Refusal, match=reason) as refused:
        read(load_profile(edited_robot(tmp_path, "robot.urdf", old, new)))
    assert str(tmp_path / "robot.urdf") in refused.value.text


def test_a_missing_urdf_is_named(tmp_path):
    with pytest.raises(Refusal, match=r"gone\.urdf: No such file"):
        load_chain(load_profile(edited_robot(tmp_path, "robot.yaml", "robot.urdf", "gone.urdf")))


@pytest.mark.parametrize(
    ("geometry", "half"),
    [
        ('<cylinder radius="0.02" length="0.1"/>', [[0.02, 0.02, 0.05]]),
        ('<sphere radius="0.02"/>', [[0.02, 0.02, 0.02]]),
        ('<mesh filename="cradle.stl"/>', []),
    ],
)
def test_other_collision_shapes_get_a_box_or_are_marked_unknown(tmp_path, geometry, half):
    chain = load_chain(load_profile(edited_robot(tmp_path, "robot.urdf", CRADLE, geometry)))
    assert [shape.half.tolist() for shape in chain.shapes if shape.link == "head_cradle"] == half
    assert chain.shapeless == (() if half else ("head_cradle",))


def test_a_mount_corrects_the_guess(tmp_path):
    fomo = model()
    old, upside_down = "[0.014, 0, 0], rpy: [0, 0, 0]", "[0.024, 0, 0], rpy: [180, 0, 0]"
    profile = load_profile(edited_robot(tmp_path, "robot.yaml", old, upside_down))
    guessed = fomo.chain.pose(fomo.radians(), CAMERA_FRAME)
    change = np.linalg.inv(guessed) @ load_chain(profile).pose(fomo.radians(), CAMERA_FRAME)
    assert change.diagonal() == pytest.approx([1, -1, -1, 1])
    assert change[:3, 3] == pytest.approx([0.01, 0, 0])
    assert 'xyz="0.024 0 0"' in urdf_text(profile)


@pytest.mark.parametrize(
    ("namespace", "prefix"), [("", ""), ("/", ""), ("left", "left/"), ("/lab/left", "lab/left/")]
)
def test_frames_carry_the_namespace_without_a_leading_slash(namespace, prefix):
    assert frame_prefix(namespace) == prefix
    assert f'<link name="{prefix}base_link">' in urdf_text(model().profile, namespace)
