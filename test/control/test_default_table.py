"""Rules 12 and 13 fail closed: the table that is there by default, and storing its height."""

import shutil
import xml.etree.ElementTree as ET

import pytest

from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.zones import load_zones, table_at
from fomo_ros.vocabulary.errors import Code, Refusal
from support.rig import Rig, frame
from support.streams import Sender

BOX = "{name: lämp, min: [1, 1, 0], max: [2, 2, 1]}"
DIVE = {"shoulder_lift": 170, "elbow_flex": -70}


@pytest.mark.parametrize("said", [None, "boxes: []", f"boxes: [{BOX.replace('lämp', 'table')}]"])
def test_the_table_is_there_for_moves_and_trajectories_though_no_file_names_it(tmp_path, said):
    if said:
        (tmp_path / "zones.yaml").write_text(said)
    rig = Rig(tmp_path, "so101")
    assert load_zones(tmp_path).table == BASE_UNDERSIDE
    assert rig.refusal(rig.move(**DIVE)).code is Code.KEEP_OUT
    assert rig.refusal(rig.follow({j: [(5, by)] for j, by in DIVE.items()})).code is Code.KEEP_OUT
    assert rig.bus.writes == ()


@pytest.mark.parametrize("said", ["table: none", "table: None", "table: no", "table: {z: -0.5}"])
def test_what_the_owner_has_said_of_the_table_stands(tmp_path, said):
    (tmp_path / "zones.yaml").write_text(said)
    rig = Rig(tmp_path, "so101")
    assert load_zones(tmp_path).table == (-0.5 if "z" in said else None)
    assert "allowed" in rig.result(rig.play(frame(**DIVE), dry_run=True))


@pytest.mark.parametrize("link", ["wrist_link", "base_link"])
def test_a_link_that_cannot_be_checked_refuses_every_motion_and_says_what_to_add(tmp_path, link):
    profile = shutil.copytree(load_profile("so101").urdf.parent, tmp_path / "profile")
    urdf = ET.parse(profile / "robot.urdf")
    for box in urdf.iterfind(f"link[@name='{link}']/collision/geometry/*"):
        box.tag, box.attrib = "mesh", {"filename": "package://absent/link.dae"}
    urdf.write(profile / "robot.urdf")
    rig = Rig(tmp_path / "home", str(profile))
    move, trajectory = rig.move(wrist_roll=5), lambda: rig.follow({"wrist_roll": [(1, 5)]})
    for text in rig.refusal(move).text, rig.refusal(trajectory()).text:
        assert f"give {link} a <collision>" in text
    assert f"give {link} a <collision>" in Sender(rig).opened.outcome.text
    assert rig.bus.writes == ()


@pytest.mark.parametrize("before", [None, "table: {z: 0}"])
def test_the_table_is_taken_back_if_the_calibration_cannot_be_saved(tmp_path, before):
    file = tmp_path / "zones.yaml"
    if before:
        file.write_text(before)
    with pytest.raises(Refusal, match="full"), table_at(tmp_path, 0.02):
        raise Refusal(Code.STORAGE, "The disk is full.")
    assert (file.read_text() if file.exists() else None) == before
