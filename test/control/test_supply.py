"""Rule 8 on the supply that an SO-101 is sold with."""

import shutil
from pathlib import Path

import pytest

from fomo_ros.store.profiles import PROFILES, load_profile
from fomo_ros.vocabulary.errors import Code
from support.rig import Rig
from support.streams import Sender

LIFT = {"shoulder_lift": 40, "elbow_flex": -40}
STRETCHED = {"shoulder_lift": 174, "elbow_flex": -164, "wrist_flex": -40}
RELEASED = Path(__file__).parents[1] / "released"


def supplied(folder, volts, robot="so101"):
    rig = Rig(folder, robot, start=False)
    rig.bus.voltage = volts
    rig.start()
    return rig


def test_it_lifts_on_its_own_supply_through_a_dip_but_not_on_one_that_stays_low(tmp_path):
    rig = supplied(tmp_path, 4.5)
    run = rig.move(**LIFT)
    rig.run(0.2)
    rig.bus.voltage = 4.1
    rig.run(0.45)
    rig.bus.voltage = 4.5
    assert "Moved" in rig.result(run)
    rig.bus.voltage = 4.2
    rig.run(0.6)
    refusal = rig.refusal(rig.move(shoulder_lift=60))
    assert refusal.code is Code.POWER and "4.2 V, below the 4.3 V" in refusal.text
    assert "folded" in rig.result(rig.home(90))


def test_a_stored_profile_gets_the_floor_of_its_kind(tmp_path):
    stored = [load_profile(str(path)) for path in RELEASED.rglob("robot.yaml")]
    assert {(p.supply_floor.volts, p.supply_floor.seconds) for p in stored} == {(4.3, 0.5)}
    file = shutil.copytree(PROFILES / "fomo", tmp_path / "fomo") / "robot.yaml"
    file.write_text(file.read_text().replace("supply_floor", "# supply_floor"))
    assert load_profile(str(file)).supply_floor == load_profile("fomo").supply_floor


@pytest.fixture
def heavy_hand(tmp_path):
    urdf = shutil.copytree(PROFILES / "so101", tmp_path / "heavy") / "robot.urdf"
    urdf.write_text(urdf.read_text().replace('mass value="0.087"', 'mass value="0.16"'))
    return str(urdf.parent)


def test_a_pose_that_the_supply_cannot_hold_is_refused_and_a_stronger_one_holds_it(
    tmp_path, heavy_hand
):
    rig = supplied(tmp_path, 4.7, heavy_hand)
    refusal = rig.refusal(rig.move(90, **STRETCHED))
    assert refusal.code is Code.POWER and "4.7 V, shoulder_lift can hold 0.94 N·m" in refusal.text
    assert rig.bus.writes == ()
    rig.bus.voltage = 7.4
    rig.run(0.2)
    assert "Moved" in rig.result(rig.move(90, **STRETCHED))


def test_a_stream_is_held_short_of_such_a_pose(tmp_path, heavy_hand):
    rig = supplied(tmp_path, 4.7, heavy_hand)
    answer = Sender(rig).play(2.5, lambda t: {j: a * min(t, 1) for j, a in STRETCHED.items()})
    assert [limit.code for limit in answer.limits] == ["power"]
    assert 100 < rig.offset("shoulder_lift") < 160
