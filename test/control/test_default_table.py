"""The table that a folder's first calibration brings, and the editing of zones.yaml for it."""

import pytest

from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.sim.servos.robot import seed_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.zones import load_zones, table_at
from fomo_ros.vocabulary.errors import Code, Refusal
from support.hand import calibrate
from support.rig import Rig

BOX = "{name: lämp, min: [1, 1, 0], max: [2, 2, 1]}"


def first_calibration(folder):
    rig = Rig(folder, "so101", calibrated=False)
    ends = [(joint.name, *joint.sim_travel) for joint in rig.profile.joints if joint.sim_travel]
    return rig, calibrate(rig, extremes=ends)


def test_a_first_calibration_brings_the_table_and_says_how_to_change_it(tmp_path):
    rig, run = first_calibration(tmp_path)
    text = rig.result(run)
    assert str(tmp_path / "zones.yaml") in text and "table: none" in text
    assert load_zones(tmp_path).table == BASE_UNDERSIDE
    assert rig.refusal(rig.move(shoulder_lift=170, elbow_flex=-70)).code is Code.KEEP_OUT
    assert rig.bus.writes == ()


@pytest.mark.parametrize("trace", ["calib.json", "calib.json.bak", "calib.json.damaged-1"])
def test_a_folder_that_was_calibrated_before_gets_none(tmp_path, trace):
    Rig(tmp_path, "so101", start=False).calibration_file.path.rename(tmp_path / trace)
    rig, run = first_calibration(tmp_path)
    assert "table" not in rig.result(run)
    assert not (tmp_path / "zones.yaml").exists()


@pytest.mark.parametrize("said", ["table: none", "table: None", "table: no", "table: {z: -0.1}"])
def test_what_the_owner_has_said_of_the_table_stands(tmp_path, said):
    (tmp_path / "zones.yaml").write_text(said)
    seed_calibration(tmp_path, load_profile("so101"))
    assert (tmp_path / "zones.yaml").read_text() == said
    assert load_zones(tmp_path).with_table().table == (-0.1 if "z" in said else None)


def test_the_simulators_calibration_brings_it_too(tmp_path):
    seed_calibration(tmp_path / "new", load_profile("fomo"))
    assert load_zones(tmp_path / "new").table == BASE_UNDERSIDE


def test_damaged_zones_are_named_before_a_first_calibration_begins(tmp_path):
    (tmp_path / "zones.yaml").write_text("boxes: [")
    rig, run = first_calibration(tmp_path)
    assert rig.refusal(run).code is Code.DAMAGED_FILE
    assert not rig.calibration_file.ever_saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("table:\n  z: 0.0  # oak\nboxes: [@]\n", "table:\n  z: -0.0310  # oak\nboxes: [@]\n"),
        ("boxes: [@]\ntable: {z: 1}", "boxes: [@]\ntable: {z: -0.0310}"),
        ("boxes: [@]\ntable: none # no", "boxes: [@]\ntable: {z: -0.0310} # no"),
        ("# é\r\nboxes:\r\n- @\r\n", "# é\r\nboxes:\r\n- @\r\ntable:\r\n  z: -0.0310\r\n"),
        ("  boxes: [@]  # end", "  boxes: [@]  # end\n  table:\n    z: -0.0310\n"),
        ("---\nboxes: [@]\n...\n", "---\nboxes: [@]\ntable:\n  z: -0.0310\n...\n"),
        ("boxes: [@]\ntable:\n  z:\t-1e-2\n", "boxes: [@]\ntable:\n  z:\t-0.0310\n"),
        ("{boxes: [@]}", "{table: {z: -0.0310}, boxes: [@]}"),
    ],
)
def test_storing_a_height_changes_no_other_byte(tmp_path, before, after, encoding):
    file = tmp_path / "zones.yaml"
    file.write_bytes(before.replace("@", BOX).encode(encoding))
    with table_at(tmp_path, -0.031):
        assert load_zones(tmp_path).table == -0.031
    assert file.read_bytes() == after.replace("@", BOX).encode(encoding)


def test_a_height_that_a_box_shares_is_left_alone(tmp_path):
    before = "boxes: [{name: a, min: [1, 1, &top 0], max: [2, 2, 1]}]\ntable: {z: *top}"
    (tmp_path / "zones.yaml").write_text(before)
    with pytest.raises(Refusal, match="shares"), table_at(tmp_path, 0.02):
        pass
    assert (tmp_path / "zones.yaml").read_text() == before


@pytest.mark.parametrize("before", [None, "table: {z: 0}"])
def test_the_table_is_taken_back_if_the_calibration_cannot_be_saved(tmp_path, before):
    file = tmp_path / "zones.yaml"
    if before:
        file.write_text(before)
    with pytest.raises(Refusal, match="full"), table_at(tmp_path, 0.02):
        raise Refusal(Code.STORAGE, "The disk is full.")
    assert (file.read_text() if file.exists() else None) == before
