"""poses.json and motions.json: whatever is in them, a save loses nothing."""

import json
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from fomo_ros.model.repertoire import Motion
from fomo_ros.store.files import MAX_FILE_BYTES
from fomo_ros.store.named import open_stores
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.trash import KEPT
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.errors import Code, Refusal
from support.robots import edited_robot

SAVED = Path(__file__).parents[1] / "data" / "fomo-home"
PROFILE = load_profile("fomo")
NOD = Motion((MotionFrame({"tilt": -10.0}),))


@pytest.fixture
def stores(tmp_path):
    shutil.copytree(SAVED, tmp_path, dirs_exist_ok=True)
    return open_stores(tmp_path, PROFILE)


def refusal_of(function, *arguments):
    with pytest.raises(Refusal) as caught:
        function(*arguments)
    return caught.value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad_reads_like_a_clean_one(stores, encoding):
    for store in stores:
        clean = store.entries()
        store.path.write_bytes(store.path.read_text().replace("\n", "\r\n").encode(encoding))
        assert store.entries() == clean


def test_an_entry_is_written_back_as_fomo_the_arm_wrote_it(stores):
    for store in stores:
        for name, entry in json.loads(store.path.read_text()).items():
            assert store.dump(store.get(name)) == entry


def test_unknown_keys_and_unusable_entries_survive_a_save(stores):
    _, motions = stores
    document = json.loads(motions.path.read_text())
    document["rise"]["author"] = "lab"
    document["double_take"]["frames"][0]["sound"] = "gasp"
    document |= {"_note": "keep me", "long": {"frames": [{"rel": {}, "hold_s": float("inf")}]}}
    motions.path.write_text(json.dumps(document))
    motions.save("rise", NOD)
    after = json.loads(motions.path.read_text())
    assert after.pop("rise")["author"] == document.pop("rise")["author"]
    assert after == document
    assert motions.entries()[1].keys() == {"_note", "long"}


def test_a_description_stays_whole_and_cannot_steer_a_terminal(stores):
    _, motions = stores
    description = "\x1b[2J" + "long ☕ " * 200
    motions.path.write_text(json.dumps({"a": {"frames": 3, "description": description}}))
    saved, _ = motions.save("a", NOD)
    assert saved.description == "\ufffd" + description[1:]
    assert json.loads(motions.path.read_text())["a"]["description"] == description


def test_a_saved_home_does_not_replace_the_fold(stores):
    poses, _ = stores
    poses.path.write_text(json.dumps({"home": {"rel_deg": {"2": 66}}}))
    assert not any(poses.get("home").rel.values())
    assert "reserved" in poses.entries()[1]["home"]
    poses.delete("home")
    assert json.loads(poses.path.read_text()) == {}


def test_a_pose_typed_with_joint_names_is_told_the_ids(stores):
    poses, _ = stores
    poses.path.write_text(json.dumps({"a": {"rel_deg": {"pan": 5}}}))
    assert '"5"' in refusal_of(poses.get, "a").text


def test_several_processes_that_save_at_once_keep_everything(stores):
    _, motions = stores
    names = [f"m{number}" for number in range(20)]
    with ProcessPoolExecutor(4, mp_context=get_context("spawn")) as processes:
        list(processes.map(motions.save, names, [NOD] * 20))
    assert json.loads(motions.path.read_text()).keys() == {*names, "rise", "double_take"}


def test_a_file_never_grows_past_what_can_be_read(stores):
    _, motions = stores
    full = json.dumps({"_note": "x" * (MAX_FILE_BYTES - 50)})
    motions.path.write_text(full)
    assert refusal_of(motions.save, "nod", NOD).code is Code.STORAGE
    assert motions.path.read_text() == full
    motions.path.write_text(full + " " * 50)
    assert "larger than" in refusal_of(motions.entries).text


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("{tilt: 20}", "{tlit: 20}", "attention"),
        ("speed: 45}", "speed: fast}", "approve"),
        ("speed: 45}", "sped: 45}", "sped"),
        ("motions:", "moves:", "moves"),
    ],
)
def test_a_slip_in_an_owners_built_ins_is_named(tmp_path, old, new, named):
    profile = load_profile(edited_robot(tmp_path, "builtins.yaml", old, new))
    text = refusal_of(open_stores, tmp_path, profile).text
    assert "builtins.yaml" in text
    assert named in text


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (3, "frames.1, a frame must be"),
        ({"speed": 3}, "frames.1, a frame must be"),
        ({"rel": [1]}, "frames.1.rel, [1] is not an object"),
        ({"rel": {"tilt": True}}, "frames.1.rel.tilt, True is not a number"),
        ({"rel": {"tilt": "5"}}, "frames.1.rel.tilt, '5' is not a number"),
        ({"rel": {"tilt": float("nan")}}, "frames.1.rel.tilt, NaN"),
        ({"rel": {"tilt": 10**400}}, "greater than the maximum"),
        ({"rel": {"tilt": 1, "6": 2}}, "tilt is there twice"),
        ({"rel": {}, "speed": 0}, "frames.1.speed, it must be above 0"),
        ({"rel": {}, "speed": None}, "frames.1.speed, None is not a number"),
        ({"rel": {}, "hold_s": -1}, "frames.1.hold_s, -1 is less than"),
    ],
)
def test_a_bad_frame_is_named(stores, frame, reason):
    _, motions = stores
    motions.path.write_text(json.dumps({"a": {"frames": [{"rel": {"tilt": 1}}, frame]}}))
    assert reason in motions.entries()[1]["a"]


def test_a_list_is_worked_out_once_for_each_change(stores):
    _, motions = stores
    assert motions.entries() is motions.entries()
    motions.save("new", NOD)
    assert "new" in motions.entries()[0]


def test_a_file_that_only_fits_without_indents_can_still_be_changed(stores):
    _, motions = stores
    motions.path.write_text(json.dumps({"_note": [[0] * 1000] * 800, "a": 1}))
    motions.delete("a")
    assert json.loads(motions.path.read_text()).keys() == {"_note"}


def test_a_replaced_entry_comes_back_and_so_does_its_replacement(stores):
    _, motions = stores
    original = motions.get("rise")
    replacement, _ = motions.save("rise", NOD)
    assert motions.restorable() == ["rise"]
    motions.restore("rise", dry_run=True)
    assert motions.get("rise") == replacement
    for expected in (original, replacement, original):
        motions.restore("rise")
        assert motions.get("rise") == expected


def test_a_deleted_entry_comes_back_after_a_restart_as_it_was_stored(stores, tmp_path):
    _, motions = stores
    before = json.loads(motions.path.read_text())
    motions.delete("rise")
    assert json.loads(motions.path.read_text()).keys() == {"double_take"}
    _, motions = open_stores(tmp_path, PROFILE)
    motions.restore("rise")
    assert json.loads(motions.path.read_text()) == before
    assert motions.restorable() == []
    assert refusal_of(motions.restore, "rise").code is Code.NOT_FOUND


def test_the_trash_forgets_the_oldest(stores):
    _, motions = stores
    names = [f"m{number}" for number in range(KEPT + 1)]
    motions.path.write_text(json.dumps(dict.fromkeys(names, 0)))
    for name in names:
        motions.delete(name)
    assert motions.restorable() == names[:0:-1]


@pytest.mark.parametrize("name", ["my pose", "", "\x1b[2J", "\ud800", "long" * 30])
def test_an_invalid_name_is_deleted_and_restored_as_it_is_listed(stores, name):
    poses, _ = stores
    document = {name: {"rel_deg": {}}}
    poses.path.write_text(json.dumps(document))
    (listed,) = poses.entries()[1]
    assert poses.delete(listed).isprintable()
    assert json.loads(poses.path.read_text()) == {}
    poses.restore(listed)
    assert json.loads(poses.path.read_text()) == document


def test_a_damaged_trash_hides_nothing_bars_no_save_and_is_kept(stores):
    _, motions = stores
    trash = motions.path.with_suffix(".trash.json")
    trash.write_text("[{")
    assert motions.restorable() == []
    assert refusal_of(motions.restore, "rise").code is Code.DAMAGED_FILE
    motions.save("rise", NOD)
    assert motions.restorable() == ["rise"]
    assert [path.read_text() for path in trash.parent.glob("*.damaged-*")] == ["[{"]
