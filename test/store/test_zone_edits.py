"""Changing zones.yaml keeps what else its owner wrote there."""

import numpy as np
import pytest

from fomo_ros.model.zones import BASE_UNDERSIDE, Zone
from fomo_ros.store.zones import MAX_BOXES, delete_box, load_zones, save_box, save_table
from fomo_ros.vocabulary.errors import Refusal

DESK = """\
# My désk.
table:
  z: 0.0  # oak
  contact: false
boxes:
  # on the left
  - name: lamp  # heavy
    min: [1, 1, 0]
    max: [2, 2, 1]  # with its shade
"""
BOX = "{name: lämp, min: [1, 1, 0], max: [2, 2, 1]}"


def box(name, corner=0.3):
    return Zone(name, np.full(3, corner), np.full(3, 0.5))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_and_other_keys_stay(tmp_path, encoding, newline):
    (file := tmp_path / "zones.yaml").write_text(DESK, encoding, newline=newline)
    save_table(tmp_path, 0.5)
    save_box(tmp_path, box("cup"))
    assert save_box(tmp_path, box("lamp")).high.tolist() == [2, 2, 1]
    delete_box(tmp_path, "cup")
    moved = DESK.replace("[1, 1, 0]", "[0.3, 0.3, 0.3]").replace("[2, 2, 1]", "[0.5, 0.5, 0.5]")
    assert file.read_text("utf-8").split() == moved.replace("0.0", "0.5").split()
    delete_box(tmp_path, "lamp")
    assert load_zones(tmp_path).boxes == () and "# oak" in file.read_text("utf-8")
    assert "# heavy" in (tmp_path / "zones.yaml.bak").read_text("utf-8")


@pytest.mark.parametrize(
    "before",
    [
        "boxes: [@]\ntable: none # no",
        "  boxes: [@]  # end",
        "---\nboxes:\n- @\n...\n",
        "boxes: [@]\ntable:\n  z:\t-1e-2\n",
        "{boxes: [@]}",
        "boxes: [{name: lämp, min: [1, 1, &top 0], max: [2, 2, 1]}]\ntable: {z: *top}",
    ],
)
def test_any_layout_takes_a_table_and_a_box(tmp_path, before):
    (tmp_path / "zones.yaml").write_text(before.replace("@", BOX), "utf-8")
    save_table(tmp_path, -0.031)
    save_box(tmp_path, box("cup"))
    zones = load_zones(tmp_path)
    assert (zones.table, [each.name for each in zones.boxes]) == (-0.031, ["lämp", "cup"])
    assert zones.boxes[0].low.tolist() == [1, 1, 0]


@pytest.mark.parametrize("name", ["no", "12:30", "1e3", 'a "b": #c', "é"])
def test_a_name_stays_text_and_a_first_box_leaves_the_table(tmp_path, name):
    save_box(tmp_path, box(name, -0.00001))
    zones = load_zones(tmp_path)
    assert (zones.table, zones.boxes[0].name) == (BASE_UNDERSIDE, name)


def test_what_cannot_be_done_changes_nothing(tmp_path):
    lines = (f"- {BOX.replace('lämp', f'b{n}')}\n" for n in range(MAX_BOXES))
    (file := tmp_path / "zones.yaml").write_text(full := "boxes:\n" + "".join(lines))
    for change, reason in [
        (lambda: save_box(tmp_path, box("one more")), "32 zones already"),
        (lambda: save_box(tmp_path, box("table")), "the table's own"),
        (lambda: save_box(tmp_path, box("b1", -11)), "was not changed"),
        (lambda: delete_box(tmp_path, "lamp"), "There are: 'b0'"),
    ]:
        with pytest.raises(Refusal, match=reason):
            change()
    assert file.read_text() == full
