import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fomo_ros.store.files import locked
from fomo_ros.store.log import MAX_LOG_BYTES, MAX_WAITING, Log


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
    assert Log.flush()
    names = sorted(path.name for path in tmp_path.glob("fomo.log*"))
    assert names == ["fomo.log", "fomo.log.1", "fomo.log.2", "fomo.log.3"]


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_a_log_that_cannot_be_written_fails_no_command(tmp_path, caplog, make):
    make(tmp_path / "fomo.log")
    Log(tmp_path).write("stop", {"ok": True})
    assert Log.flush()
    assert "Not logged" in caplog.text
    assert Log(tmp_path).tail(5) == []


def test_writing_does_not_wait_for_the_lock(tmp_path):
    log = Log(tmp_path)
    with locked(log.path):
        log.write("stop", {"ok": True})
        assert not log.flush(0.05)
    assert log.flush()
    assert [entry["route"] for entry in log.tail(5)] == ["stop"]


def test_lines_that_cannot_wait_are_dropped_and_counted(tmp_path, caplog):
    log = Log(tmp_path)
    with locked(log.path):
        for number in range(MAX_WAITING + 10):
            log.write("move", {"n": number})
    assert log.flush()
    dropped = MAX_WAITING + 10 - len(log.path.read_text().splitlines())
    assert dropped >= 9
    assert f"Not logged: {dropped} lines" in caplog.text


def test_a_line_after_a_torn_one_is_whole(tmp_path):
    (tmp_path / "fomo.log").write_text('{"t": 1, "route": "mo')
    Log(tmp_path).write("stop", {"ok": True})
    assert [entry["route"] for entry in Log(tmp_path).tail(5)] == ["stop"]


def test_a_process_leaves_its_last_line_and_ends_even_if_it_cannot(tmp_path):
    script = "import pathlib, fomo_ros.store.log as m; m.Log(pathlib.Path()).write('stop', {})"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    with locked(tmp_path / "fomo.log"):
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(Log(tmp_path).tail(5)) == 1
