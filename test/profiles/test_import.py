"""`fomo robot import`, on the SO-100 as CAD programs export one: meshes, and other conventions."""

import random
from xml.etree import ElementTree as ET

import numpy as np
import pytest
import trimesh

from fomo_ros.model.kinematics import OPTICAL_FRAME, WRIST_OPTICAL_FRAME, transform
from fomo_ros.profiles.draft import Draft
from fomo_ros.profiles.elements import set_origin
from fomo_ros.profiles.fitting import fit_boxes
from fomo_ros.profiles.from_urdf import import_urdf
from fomo_ros.store.profiles import PROFILES, load_profile
from fomo_ros.store.urdf import load_chain, urdf_text
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.steps import Step
from support.hosts import fomo
from support.rig import Rig
from support.robots import model

TRUE = model("so100+wrist_camera")
POSES = np.random.default_rng(0).uniform(-1.5, 1.5, (20, 6))


def solid(shapes):
    return trimesh.util.concatenate([trimesh.creation.box(2 * s.half, s.origin) for s in shapes])


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """It faces -y above its table, has other names, zeros and signs, and no tool frame."""
    package = tmp_path_factory.mktemp("arm_description-main")
    (package / "meshes").mkdir()
    (file := package / "arm.urdf").write_text(urdf_text(TRUE.profile))
    draft = Draft(file)
    for name, link in draft.links.items():
        link[:] = link.findall("inertial")
        if shapes := [s for s in TRUE.chain.shapes + TRUE.chain.base_shapes if s.link == name]:
            solid(shapes).apply_scale(1000).export(package / f"meshes/{name}.STL", "stl")
            geometry = ET.SubElement(ET.SubElement(link, "visual"), "geometry")
            where = f"package://arm_description/meshes/{name}.STL"
            ET.SubElement(geometry, "mesh", filename=where, scale="0.001 0.001 0.001")
    frames = ("gripper_frame_", "camera_")
    draft.robot[:] = [each for each in draft.robot if not each.get("name").startswith(frames)]
    draft.set_limits(5, (-11, 110))
    draft.move_zero(1, -100)
    draft.move_zero(4, 90)
    draft.set_limits(4, (-180, 180))
    for index in (0, 5):
        draft.reverse(index)
    draft.move_base(transform((0, 0, 0.03), (0, 0, -np.pi / 2)))
    draft.rename_link("base_link", "Base")
    draft.rename_link(WRIST_OPTICAL_FRAME, OPTICAL_FRAME)
    for joint, name in zip(draft.joints, ["1", "2", "3", "4", "5", "Jaw"], strict=True):
        joint.set("name", name)
    draft.robot[:] = random.Random(0).sample(list(draft.robot), len(draft.robot))
    ET.ElementTree(draft.robot).write(file)
    return file


@pytest.fixture(scope="module")
def imported(exported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        ended = fomo("robot", "import", str(exported))
    assert ended.returncode == 0, ended.stderr
    return folder, ended.stdout


def test_it_says_what_it_guessed(imported):
    for said in (
        "The root is Base. As base_link, it is turned by 90°",
        "-30.0 mm",
        "2: 0 is now the middle of its limits, your 100.0°",
        "as the servos of an SO arm do: 1, Jaw.",
        "Jaw is gripper",
        "The tool frame is new",
        "shut at -11.0°",
    ):
        assert said in imported[1]


def test_every_link_the_tool_and_the_camera_are_where_the_true_arms_are(imported):
    profile = load_profile(str(imported[0]))
    assert profile.names == TRUE.profile.names
    found, true = load_chain(profile).poses(POSES), TRUE.chain.poses(POSES)
    for name in (*{shape.link for shape in TRUE.chain.shapes}, TRUE.chain.tip, WRIST_OPTICAL_FRAME):
        assert found[name] == pytest.approx(true[name], abs=3e-4), name
    assert np.ptp(found[OPTICAL_FRAME], axis=0).max() == 0  # the fixed webcam's


def test_the_profile_needs_no_mesh_and_its_arm_reaches(imported, tmp_path):
    assert "<mesh" not in (imported[0] / "robot.urdf").read_text()
    rig = Rig(tmp_path, str(imported[0]))
    rig.result(rig.play(steps=[Step("reach", (0.25, 0.05, 0.1))]))
    tip = TRUE.chain.pose(TRUE.units.radians(rig.angles), TRUE.chain.tip)[:3, 3]
    assert tip == pytest.approx((0.25, 0.05, 0.1), abs=0.002)
    assert "'table'" in rig.refusal(rig.move(shoulder_lift=170, elbow_flex=-70)).text


@pytest.mark.parametrize("askew", [0, 0.6])
def test_the_boxes_hold_a_mesh_whole_and_little_else(askew):
    upright = trimesh.creation.cylinder(0.01, 0.12, transform=transform((0, 0, 0.06), (0, 0, 0)))
    foot = trimesh.creation.box((0.06, 0.02, 0.02), transform((0.02, 0, 0), (0, 0, 0)))
    mesh = (upright + foot).apply_transform(transform((0, 0, 0), (askew, 0, askew)))
    boxes = fit_boxes(mesh, 3)
    points = np.vstack([mesh.vertices, mesh.sample(2000)])
    outside = [
        (np.abs(trimesh.transform_points(points, np.linalg.inv(origin))) - size / 2).max(axis=1)
        for origin, size in boxes
    ]
    assert np.min(outside, axis=0).max() < 1e-6
    assert sum(box.size.prod() for box in boxes) < 1.6 * mesh.volume


def test_an_arm_of_another_kind_moves_too(tmp_path):
    guesses = import_urdf(PROFILES / "fomo/robot.urdf", tmp_path)
    assert any("no SO arm" in guess for guess in guesses)
    rig = Rig(tmp_path / "home", str(tmp_path))
    rig.result(rig.move(base=30))
    assert rig.offset("base") == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("wrist_link.STL", "gone.STL", "needs the mesh package://arm_description/meshes/gone"),
        ("meshes/wrist_link.STL", "arm.urdf", "arm.urdf cannot be read"),
        (' scale="0.001 0.001 0.001"', "", "drawn in millimetres"),
        ('name="3" type="revolute"', 'name="3" type="prismatic"', "at joint 3, a joint must be"),
        ("</robot>", '<link name="loose"/></robot>', "one root"),
        ("</robot>", '<x:macro xmlns:x="http://www.ros.org/wiki/xacro"/></robot>', "is xacro"),
        ("</robot>", "", "no element found"),
    ],
)
def test_what_cannot_be_imported_is_named_and_nothing_is_written(
    exported, tmp_path, old, new, reason
):
    (edited := exported.with_name("edited.urdf")).write_text(exported.read_text().replace(old, new))
    with pytest.raises(Refusal, match=reason):
        import_urdf(edited, tmp_path)
    assert not list(tmp_path.iterdir())


def test_no_file_is_overwritten(tmp_path):
    (source := tmp_path / "robot.urdf").write_text(text := urdf_text(model("so101").profile))
    import_urdf(source, tmp_path)
    assert source.read_text() == text and load_profile(str(tmp_path)).urdf != source
    with pytest.raises(Refusal, match=r"robot\.yaml exists"):
        import_urdf(source, tmp_path)


@pytest.mark.parametrize("rpy", [(0.3, -1, 2), (0.4, np.pi / 2, 1), (3, -np.pi / 2, 0)])
def test_an_origin_is_written_as_it_is_read(rpy):
    set_origin(joint := ET.Element("joint"), pose := transform((1, 2, 3), rpy))
    xyz, angles = (np.fromstring(joint[0].get(key), sep=" ") for key in ("xyz", "rpy"))
    assert transform(xyz, angles) == pytest.approx(pose, abs=1e-5)
