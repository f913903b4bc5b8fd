import pytest

from fomo_ros.model.zones import Zones
from fomo_ros.settings import CONFIG
from fomo_ros.store.zones import MAX_BOXES, load_zones
from fomo_ros.vocabulary.errors import Code, Refusal

CLEAN = """\
table: {z: -0.01}
boxes:
  - name: Tasse é
    min: [0.3, -0.1, 0]
    max: [0.4, 0.1, 0.2]
"""


def loaded(folder, content):
    (folder / "zones.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_zones(folder)


def boxes(count):
    lines = (f"- {{name: b{n}, min: [1, 1, 1], max: [2, 2, 2]}}\n" for n in range(count))
    return "boxes:\n" + "".join(lines)


def test_no_file_is_the_table_alone(tmp_path):
    assert load_zones(tmp_path) == Zones()
    assert load_zones(tmp_path / "not made yet") == Zones()
    assert loaded(tmp_path, "boxes: []") == Zones()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, encoding, newline):
    zones = loaded(tmp_path, CLEAN.replace("\n", newline).encode(encoding))
    (box,) = zones.boxes
    assert (zones.table, box.name) == (-0.01, "Tasse é")
    assert (box.low.tolist(), box.high.tolist()) == ([0.3, -0.1, 0], [0.4, 0.1, 0.2])


def test_the_example_has_the_table_and_a_box_to_uncomment(tmp_path):
    example = (CONFIG / "zones.example.yaml").read_text()
    zones = loaded(tmp_path, example)
    assert zones
    assert (zones.table, zones.boxes) == (-0.0024, ())
    uncommented = example.replace("# boxes:", "boxes:").replace("#   ", "  ")
    assert [box.name for box in loaded(tmp_path, uncommented).boxes] == ["monitor"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (CLEAN, "", "the top level"),
        ("table", "Table", "'Table' was unexpected"),
        ("{z: -0.01}", "{}", "at table, 'z' is a required"),
        ("-0.01", ".nan", "at table.z, NaN"),
        ("-0.01", "-.inf", "at table.z"),
        ("-0.01", "1 cm", "at table.z"),
        ("    max: [0.4, 0.1, 0.2]\n", "", "at boxes.0, 'max' is a required"),
        ("0.4, 0.1, 0.2]", "0.4, 0.1", "line 5"),
        ("0.4, 0.1, 0.2", "0,4, 0,1, 0,2", "at boxes.0.max"),
        ("0.4, 0.1, 0.2", "400, 0.1, 0.2", "at boxes.0.max.0, 400 is greater than"),
        ("0.4, 0.1, 0.2", "0.4, .NaN, 0.2", "at boxes.0.max.1, NaN"),
        ("0.4, 0.1, 0.2", "0.4, -0.2, 0.2", "at boxes.0, min has y = -0.1, above max's -0.2"),
        ("Tasse é", "table", "at boxes.0.name, another zone"),
        ("0.2]\n", "0.2]\nboxes: []\n", "at boxes, line 6 repeats the key"),
        ("0.2]\n", "0.2]\n    name: the dash is missing\n", "at boxes.0.name, line 6 repeats"),
    ],
)
def test_damage_is_named_with_its_field(tmp_path, old, new, reason):
    content = CLEAN.replace(old, new)
    with pytest.raises(Refusal, match=reason) as refused:
        loaded(tmp_path, content)
    assert refused.value.code is Code.DAMAGED_FILE
    assert str(tmp_path / "zones.yaml") in refused.value.text
    assert (tmp_path / "zones.yaml").read_text(encoding="utf-8") == content


def test_boxes_have_a_limit(tmp_path):
    assert len(loaded(tmp_path, boxes(MAX_BOXES)).boxes) == MAX_BOXES
    with pytest.raises(Refusal, match=f"the limit is {MAX_BOXES}"):
        loaded(tmp_path, boxes(MAX_BOXES + 1))
    with pytest.raises(Refusal, match="larger than 64,000 bytes"):
        loaded(tmp_path, boxes(10_000))


@pytest.mark.parametrize("name", ["zones.yml", "Zones.yaml", "ZONES.YAML"])
def test_a_misnamed_file_is_not_taken_for_no_zones(tmp_path, name):
    (tmp_path / name).write_text("table: {z: 0}")
    with pytest.raises(Refusal, match=r"only under the name zones\.yaml"):
        load_zones(tmp_path)


def test_a_broken_link_is_not_taken_for_no_zones(tmp_path):
    (tmp_path / "zones.yaml").symlink_to(tmp_path / "gone")
    with pytest.raises(Refusal, match="link to a file that is gone"):
        load_zones(tmp_path)
