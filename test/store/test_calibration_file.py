import json
import shutil
from pathlib import Path

import pytest

from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Code, Refusal

ORIGINALS = Path(__file__).parents[1] / "data" / "fomo-home"


@pytest.fixture
def file(tmp_path):
    shutil.copy(ORIGINALS / "calib.json", tmp_path)
    return CalibrationFile(tmp_path, load_profile("fomo"))


def edit(file, change):
    document = json.loads(file.path.read_bytes())
    change(document)
    file.path.write_text(json.dumps(document))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_originals_file_opens_however_it_was_saved(file, encoding):
    file.path.write_text(file.path.read_text(), encoding=encoding, newline="\r\n")
    calibration = file.load()
    assert calibration.low == pytest.approx([66.4, 83.2, 68.7, 84.3, 27.82, 100.44])
    assert calibration.home[2] == 262.35


def test_a_home_that_is_a_tick_past_its_window_is_taken_to_be_on_it(file):
    shutil.copy(ORIGINALS / "calib-home-past-window.json", file.path)
    assert (file.load().fold[2], file.load().home[2]) == (262.44, 262.4)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda d: d["servos"].pop("1"), "servos.1 (base) is missing"),
        (lambda d: d["servos"]["1"].update(min_deg="66.4"), "servos.1.min_deg"),
        (lambda d: d["servos"]["1"].update(min_deg=float("nan")), "min_deg < max_deg"),
        (lambda d: d["servos"]["1"].update(min_deg=None, max_deg=None), "min_deg < max_deg"),
        (lambda d: d["servos"]["2"].update(home_deg=10), "servos.2.home_deg"),
        (lambda d: d.pop("servos"), "servos"),
    ],
)
def test_damage_is_named_with_its_field(file, change, named):
    edit(file, change)
    with pytest.raises(Refusal) as refused:
        file.load()
    assert refused.value.code is Code.DAMAGED_FILE
    assert str(file.path) in refused.value.text and named in refused.value.text


def test_another_robots_file_is_refused(file):
    with pytest.raises(Refusal, match="--robot"):
        CalibrationFile(file.path.parent, load_profile("so101")).load()


def test_unknown_keys_survive_a_save(file):
    edit(file, lambda d: (d.update(owner="lab"), d["servos"]["1"].update(serial=7)))
    file.save(file.load(), "typed", [0])
    assert (file.document()["owner"], file.document()["servos"]["1"]["serial"]) == ("lab", 7)


def test_a_damaged_file_is_set_aside_and_spoils_no_backup(file):
    calibration, good = file.load(), file.path.read_bytes()
    file.save(calibration, "typed", [0])
    file.path.write_bytes(good[:200])
    assert "calib.json.damaged-1" in file.save(calibration, "typed", [0])
    assert file.path.with_name("calib.json.damaged-1").read_bytes() == good[:200]
    assert file.path.with_name("calib.json.bak").read_bytes() == good
