"""Control never waits for a file, yet a command is judged by the files as it found them."""

import os
from pathlib import Path

import pytest

from fomo_ros.control.guard.service import GuardService
from fomo_ros.store import zones
from fomo_ros.vocabulary.errors import Code
from support.rig import Rig, frame

CEILING = "boxes: [{name: shelf, min: [-1, -1, 0.3], max: [1, 1, 1]}]"


def test_neither_a_cycle_nor_a_tick_touches_a_file(tmp_path, monkeypatch):
    (tmp_path / "bench.json").write_text('{"ok": true}')
    (tmp_path / "zones.yaml").write_text("table: {z: -0.1}")
    rig = Rig(tmp_path, i_know=False)
    rig.thinking, rig.disk.hangs = 0.01, True
    touched, in_control = [], []

    def watched(look):
        def watching(path, *arguments, **options):
            if in_control and "fomo.log" not in str(path) and str(path) != str(tmp_path):
                touched.append(path)  # the log, and its folder, are another thread's
            return look(path, *arguments, **options)

        return watching

    for owner, name in ((os, "stat"), (os, "open"), (Path, "open"), (Path, "stat")):
        monkeypatch.setattr(owner, name, watched(getattr(owner, name)))

    def after():
        GuardService(rig.guard, simulated=True).status()
        in_control.clear()
        rig.disk.recover()
        rig.disk.hangs = True

    tick, rig.after_cycle = rig.guard.tick, after
    rig.guard.tick = lambda: (in_control.append(True), tick())
    rig.result(rig.move(pan=20))
    rig.result(rig.follow({"pan": [(0.5, 10)]}))
    rig.result(rig.guard.set_torque(False))
    rig.result(rig.stop(lock=True))
    rig.result(rig.resume())
    assert touched == []


def test_a_file_counts_from_the_moment_that_it_is_saved(tmp_path):
    rig = Rig(tmp_path, i_know=False)
    rig.thinking = 0.03
    lift = frame(90, shoulder_lift=90, elbow=-150)
    (tmp_path / "bench.json").write_text('{"ok": true}')
    (tmp_path / "zones.yaml").write_text(CEILING)
    assert rig.refusal(rig.play(lift)).code is Code.KEEP_OUT
    (tmp_path / "zones.yaml").unlink()
    assert "allowed" in rig.result(rig.play(lift, dry_run=True))
    (tmp_path / "bench.json").unlink()
    assert rig.refusal(rig.play(lift)).code is Code.GATE_CLOSED
    assert rig.bus.writes == ()


@pytest.mark.parametrize("name", ["zones.yaml", "calib.json"])
@pytest.mark.parametrize("stamp", [0, 0.8])
def test_a_file_that_is_damaged_in_mid_move_ends_only_the_next(rig, name, stamp):
    run = rig.follow({"base": [(1, 30)]}, stamp)
    rig.run(0.2)
    (rig.folder / name).write_text("{[")
    if (name, stamp) == ("calib.json", 0.8):  # the driver has yet to read its own
        assert rig.refusal(run).code is Code.DAMAGED_FILE
    else:
        assert "reached" in rig.result(run)
    assert rig.refusal(rig.home()).code is Code.DAMAGED_FILE


def test_a_zone_that_is_saved_while_a_goal_waits_for_its_stamp_counts(rig):
    run = rig.follow({"shoulder_lift": [(3, 90)], "elbow": [(3, -150)]}, stamp=0.8)
    (rig.folder / "zones.yaml").write_text(CEILING)
    assert rig.refusal(run).code is Code.KEEP_OUT


def test_a_parse_that_failed_is_not_repeated(tmp_path, monkeypatch):
    (tmp_path / "zones.yaml").write_text("table: [")
    loads, load = [], zones.load_zones
    monkeypatch.setattr(zones, "load_zones", lambda folder: (loads.append(folder), load(folder)))
    rig = Rig(tmp_path)
    rig.run(1)
    assert rig.refusal(rig.move(pan=5)).code is Code.DAMAGED_FILE
    assert len(loads) == 1


def test_a_command_whose_calibration_came_too_late_never_begins(rig):
    rig.disk.hangs = True
    assert rig.refusal(rig.move(pan=20)).code is Code.STORAGE
    assert "torque is off" in rig.result(rig.stop())
    rig.disk.recover()
    rig.run(0.5)
    assert rig.bus.writes == ()
