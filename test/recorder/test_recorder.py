"""What is kept, and that keeping it can harm nothing else."""

import errno
import json
import os
import time

import numpy as np
import pytest

from fomo_ros.recorder.incidents import Incidents, decoded
from fomo_ros.recorder.recording import Channel, Recording
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.records import Incident, IncidentRequest
from support.incidents import RAISED, Recorded, Scene
from support.rig import Rig


@pytest.fixture
def recorded(tmp_path):
    return Recorded(Rig(tmp_path, "so101"))


def stall(recorded):
    rig = recorded.rig
    rig.servo("shoulder_pan").jammed = True
    assert rig.refusal(recorded.move(shoulder_pan=30, **RAISED)).code is Code.STALLED
    rig.servo("shoulder_pan").jammed = False
    rig.run(0.2)


def health(recorded):
    return {servo.name: servo for servo in recorded.recorder.health(0).result().servos}


def test_an_incident_has_every_cycle_of_30_s_before_and_3_after(recorded):
    recorded.rig.run(35)
    stall(recorded)
    recorded.rig.run(4)
    found = recorded.incidents.read(IncidentRequest(samples=100, with_file=True))
    _, recording = decoded(found.file, recorded.rig.folder)
    assert recording.times[[0, -1]] == pytest.approx([-30, 3], abs=0.02)
    assert np.diff(recording.times) == pytest.approx(0.01)
    sent = recorded.rig.goals("shoulder_pan")[1]
    assert recording[Channel.GOAL][:, 0].max() == pytest.approx(sent.max(), abs=0.1)
    assert np.nanmax(recording[Channel.TARGET][:, 0]) == 210
    assert 90 < len(found.series.t) <= 100
    assert len(recorded.all()) == 1


def test_ordinary_use_leaves_no_incident(recorded):
    rig = recorded.rig
    rig.result(recorded.move(speed=90, **RAISED))
    rig.refusal(recorded.move(shoulder_pan=170))
    rig.result(recorded.stop("fomo stop"))
    rig.result(rig.home(90))
    rig.run(2.5)
    rig.bus.voltage = 0
    rig.run(0.5)
    assert not recorded.all()


def test_each_stall_is_an_incident_of_its_own(recorded):
    stall(recorded)
    stall(recorded)
    assert [each.name[:4] for each in recorded.all()] == ["0001", "0002"]
    assert recorded.incidents.read(IncidentRequest("1")).incident == recorded.all()[0]


def test_closing_keeps_an_incident_that_has_only_just_happened(recorded):
    Scene(recorded, 0, streamed=False)
    recorded.stop("fomo move")
    recorded.recorder.close()
    assert recorded.last().caller == "fomo move"


def test_a_disk_that_hangs_holds_up_nothing_and_piles_nothing_up(recorded):
    recorded.disk.hangs = True
    for _ in range(4):
        stall(recorded)
    assert len(recorded.disk._waiting) <= 3
    recorded.disk.recover()
    stall(recorded)
    assert recorded.last().code == "stalled"


def test_a_full_disk_loses_the_incident_alone(recorded, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    stall(recorded)
    recorded.rig.run(3)
    earlier = recorded.all()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        stall(recorded)
        assert "No space" in recorded.recorder.save("fomo why").result().outcome.text
        recorded.rig.result(recorded.move(shoulder_pan=10))
        recorded.recorder.close()
    assert recorded.all() == earlier
    assert len(list((recorded.rig.folder / "incidents").iterdir())) == 1
    recorded.recorder.close()
    assert json.loads((recorded.rig.folder / "health.json").read_text())["gripper"]["hours"] > 0


def noise(seed=0):
    values = np.random.default_rng(seed).random((100, 1, len(Channel)), np.float32)
    return Recording(("pan",), np.arange(100.0), values, np.zeros(0))


def test_the_oldest_incidents_make_room_whatever_the_clock_says(tmp_path):
    incidents = Incidents(tmp_path, cap=30_000)
    for number in range(12):
        incidents.save(Incident(t=1e9 - number), noise(number))
        assert sum(path.stat().st_size for path in (tmp_path / "incidents").iterdir()) <= 30_000
    assert [each.name[:4] for each in incidents.newest(3).incidents] == ["0012", "0011", "0010"]


def test_a_damaged_incident_is_named_and_hides_no_other(tmp_path):
    incidents = Incidents(tmp_path)
    first, second = (incidents.save(Incident(t=1e9), noise()) for _ in range(2))
    (tmp_path / "incidents" / f"{second.name}.npz").write_bytes(b"PK\x03\x04 and no more")
    assert incidents.newest(9).incidents == [first]
    with pytest.raises(Refusal, match=f"{second.name}.npz is damaged"):
        incidents.read(IncidentRequest())
    with pytest.raises(Refusal, match="There is no incident"):
        incidents.read(IncidentRequest("../calib"))


def test_health_adds_up_over_runs(recorded):
    rig = recorded.rig
    rig.result(recorded.move(speed=90, **RAISED))
    before, elbow = health(recorded), rig.servo("elbow_flex")
    for trouble in (True, False, True, False):
        elbow.temperature, elbow.forced_status = (58, 0x20) if trouble else (40, 0)
        rig.run(1)
    rig.servo("gripper").silent = True
    rig.run(0.1)
    rig.servo("gripper").silent = False
    rig.run(0.9)
    recorded.recorder.close()
    next_run = Recorded(rig)
    rig.run(4)
    after = health(next_run)
    hours = after["elbow_flex"].hours - before["elbow_flex"].hours
    assert hours * 3600 == pytest.approx(9, abs=0.05)
    assert [servo.trips for servo in after.values()] == [0, 0, 2, 0, 0, 0]
    assert [servo.lost_packets for servo in after.values()] == [0, 0, 0, 0, 0, 10]
    assert after["elbow_flex"].hottest_c == 58
    assert after["elbow_flex"].hottest_t == pytest.approx(time.time(), abs=60)


def test_a_damaged_health_file_is_named_and_left_alone(recorded):
    (path := recorded.rig.folder / "health.json").write_text('{"gripper": {"hours": "many"}}')
    recorded.rig.result(recorded.move(shoulder_pan=5))
    recorded.recorder.close()
    result = recorded.recorder.health(0).result()
    assert "health.json is damaged" in result.problem
    assert result.servos[0].hours > 0
    assert "many" in path.read_text()


def test_the_log_has_a_warm_spell_and_a_limit_once_each(recorded):
    scene = Scene(recorded, 0, streamed=True)
    scene.sending, servo = False, recorded.rig.servo("elbow_flex")
    for celsius in (56, 54, 58, 50):
        servo.temperature = celsius
        scene.run(0.5, lambda: scene.stream.aim({0: 350}))
    entries = Log(recorded.rig.folder).entries(20)
    texts = {entry.route: entry.text for entry in entries}
    assert [entry.route for entry in entries if entry.route != "move"] == [
        "limit",
        "warm",
        "cooled",
    ]
    assert "up to 58 °C" in texts["cooled"]
    assert "shoulder_pan" in texts["limit"]
