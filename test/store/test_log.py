import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fomo_ros.store.log import MAX_LOG_BYTES, Log


def test_the_originals_log_is_continued(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "data/fomo-home/fomo.log", tmp_path)
    Log(tmp_path).write("stop", {"ok": True, "s": float("nan")})
    entries = Log(tmp_path).tail(100)
    assert len(entries) == 11 and entries[-1]["result"] == {"ok": True, "s": None}
    assert entries[0].keys() <= entries[-1].keys()


def test_writers_at_once_lose_no_line(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: Log(tmp_path).write("move", {"n": n}), range(40)))
    assert sorted(entry["result"]["n"] for entry in Log(tmp_path).tail(100)) == list(range(40))


def test_it_rotates_and_keeps_three_old_files(tmp_path):
    for _ in range(6):
        Log(tmp_path).write("move", {"text": "x" * MAX_LOG_BYTES})
    names = sorted(path.name for path in tmp_path.glob("fomo.log*"))
    assert names == ["fomo.log", "fomo.log.1", "fomo.log.2", "fomo.log.3"]


def test_a_log_that_cannot_be_written_fails_no_command(tmp_path, caplog):
    (tmp_path / "fomo.log").mkdir()
    Log(tmp_path).write("stop", {"ok": True})
    assert "Not logged" in caplog.text
