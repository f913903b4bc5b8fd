"""A zone from where the tip is put or from its corners, and the last calibration brought back."""

import numpy as np
import pytest

from fomo.tools import calibrate as calibrate_tool
from fomo_ros.bus.registers import Register
from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.store.zones import load_zones
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.steps import Step
from fomo_ros.vocabulary.verbs import ZoneRequest
from support.bench import done, running_bench
from support.hand import calibrate, rest_at
from support.rig import Rig
from support.touching import SPREAD, RealArm

PERFECT = [0] * 6


def shown(rig, name, places):
    arm, run = RealArm(1, PERFECT), calibrate(rig, "zone", zone=name)
    rig.run(0.5)
    poses = arm.touches(places)
    for pose in [*poses, arm.nominal.home]:
        rest_at(rig, pose)
    return run, arm.chain.pose(arm.units.radians(np.array(poses)), arm.chain.tip)[:, :3, 3]


def test_a_zone_is_the_box_around_where_the_tip_rested_and_the_arm_keeps_out(tmp_path):
    rig = Rig(tmp_path, "so101")
    run, tips = shown(rig, "mug", [(0.3, -60, 0.05), (0.37, -30, 0.15)])
    assert "'mug'" in rig.result(run)
    (mug,) = load_zones(tmp_path).boxes
    assert mug.low == pytest.approx(tips.min(axis=0) - 0.01, abs=0.001)
    assert mug.high == pytest.approx(tips.max(axis=0) + 0.01, abs=0.001)
    assert not [write for write in rig.bus.writes if write.goal is not None]
    inside = Step("reach", tuple(tips.mean(axis=0)))
    assert "'mug'" in rig.refusal(rig.play(steps=[inside])).text


def test_one_place_makes_none(tmp_path):
    rig = Rig(tmp_path, "so101")
    assert "two places or more" in rig.refusal(shown(rig, "mug", [(0.3, -60, 0.05)])[0]).text
    assert not (tmp_path / "zones.yaml").exists()


def test_a_box_is_added_moved_and_deleted_by_request_but_never_laid_over_the_fold(tmp_path):
    with running_bench(tmp_path, robot="so101") as arm:
        client = arm.graph.client

        def asked(*arguments, **named):
            return client.request(ZoneRequest("lamp", *arguments, **named)).outcome

        assert asked((0.3, 0.2, 0.2), (0.4, 0.1, 0)).ok
        assert "It was from [0.3, 0.1, 0.0]" in asked((0.3, -0.2, 0), (0.4, -0.1, 0.2)).text
        assert "could never go home" in asked((0, -0.1, 0), (0.3, 0.1, 0.2)).text
        (lamp,) = load_zones(arm.folder).boxes
        assert lamp.low.tolist() == [0.3, -0.2, 0]
        assert asked(delete=True).ok and asked(delete=True).code == Code.NOT_FOUND
        assert load_zones(arm.folder).boxes == ()


def test_undo_exchanges_the_last_two_and_brings_one_back_that_was_reset(tmp_path):
    def pan(*arguments, **named):
        done(calibrate_tool(*arguments, i_know=True, **named))
        return calibrate_tool()["calib"]["servos"]["1"]["min_deg"]

    with running_bench(tmp_path, robot="so101"):
        assert calibrate_tool("undo", i_know=True)["code"] == "not_found"
        assert pan("manual", extremes={"shoulder_pan": [120, 240]}) == 120
        assert [pan("undo"), pan("undo")] == [70, 120]
        done(calibrate_tool("reset"))
        assert pan("undo") == 120


def test_it_takes_the_tables_height_along_with_the_zeros_of_a_touch(tmp_path):
    rig, arm = Rig(tmp_path, "so101"), RealArm(7)
    run = calibrate(rig, "touch")
    rig.run(0.5)
    for pose in [*arm.touches(SPREAD), arm.nominal.home]:
        rest_at(rig, pose)
    rig.result(run)
    fitted = load_zones(tmp_path).table, rig.calibration.zeros
    assert "the table's height" in rig.result(calibrate(rig, "undo"))
    assert (load_zones(tmp_path).table, rig.calibration.zeros) == (BASE_UNDERSIDE, {})
    rig.result(calibrate(rig, "undo"))
    assert (load_zones(tmp_path).table, rig.calibration.zeros) == fitted


def test_one_from_before_lerobot_moved_the_offsets_stays_away(tmp_path):
    rig = Rig(tmp_path, "so101")
    for low in (100, 110):
        rig.result(calibrate(rig, extremes=[("shoulder_pan", low, 240)]))
    rig.servo("wrist_flex").set(Register.OFFSET, 40)
    rig.start()
    assert "wrist_flex another homing offset" in rig.refusal(calibrate(rig, "undo")).text
    assert rig.calibration.low[0] == 110
