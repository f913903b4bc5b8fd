"""The guard as MuJoCo judges it: a sample of bench/physical.py, and what it has found."""

import numpy as np
import pytest

from fomo_ros.model.zones import BASE_UNDERSIDE
from support.physics import LEROBOT_GAIN, SUPPLIES, physics_rig
from support.reaching import do, frames, reach, tip
from support.rig import Rig, frame
from support.trials import MEASURED, SO101, Session, Tally, fetch, seeded_cube

MM = 0.001
LOW = (0.36, 0.0, 0.015)


def heavy_arm(folder, gain):
    (folder / "zones.yaml").write_text(f"table: {{z: {BASE_UNDERSIDE}}}\n")
    rig = physics_rig(folder, gain=gain)
    return rig.world, rig


def touched(world):
    return {other for _, other in world.take_contacts()}


@pytest.mark.parametrize(("seed", "volts"), [(0, 5), (8, 7.4), (15, 12)])
def test_a_cube_is_picked_by_its_pixel_and_ends_in_the_bowl(tmp_path, seed, volts):
    assert fetch(tmp_path, seeded_cube(seed), seed=seed, volts=volts, deviate=MEASURED) == ""


def test_what_the_guard_allows_touches_nothing_and_is_no_stall(tmp_path):
    tally = Tally()
    for seed, volts in enumerate(SUPPLIES):
        (folder := tmp_path / str(seed)).mkdir()
        Session(folder, seed, tally, volts).run(6)
    assert (tally.contacts, tally.stalls) == ([], [])
    # A guard that refused everything would touch nothing too.
    assert set(tally.allowed) == {"move", "graze", "reach"}
    assert tally.allowed.total() >= 9


def test_on_a_weak_supply_a_fast_lift_is_slowed_and_keeps_its_way(tmp_path):
    Session(tmp_path, 70000, tally := Tally(), volts=5).run(5)
    assert (tally.contacts, tally.stalls) == ([], [])
    assert tally.allowed["reach"]


@pytest.mark.parametrize("gain", [32, LEROBOT_GAIN])
def test_a_low_reach_is_lifted_by_what_the_arm_sags_and_says_so(tmp_path, gain):
    world, rig = heavy_arm(tmp_path, gain)
    assert "so that it does not sag into anything" in do(rig, reach(*LOW, pitch=-45))
    assert "table" not in touched(world)
    assert frames(rig, rig.state.commanded)[2, 3] > LOW[2] + 10 * MM
    assert tip(rig) == pytest.approx(LOW, abs=15 * MM)


def test_a_stiff_arm_ends_where_it_was_asked_to_though_its_sag_was_unknown(tmp_path):
    rig = Rig(tmp_path, "so101")
    assert "sag" not in do(rig, reach(*LOW, pitch=-45))
    assert frames(rig, rig.state.commanded)[:3, 3] == pytest.approx(LOW, abs=1 * MM)


def test_a_motion_that_was_taught_along_the_table_is_played_and_keeps_its_rests(tmp_path):
    (stiff := tmp_path / "stiff").mkdir()
    teacher, taught = Rig(stiff, "so101"), []
    for y in (-0.1, 0.0, 0.1):
        do(teacher, reach(LOW[0], y, LOW[2], pitch=-45))
        offsets = teacher.state.commanded - teacher.calibration.home
        taught.append(frame(90, hold_s=2, **dict(zip(SO101.names, offsets.tolist(), strict=True))))
    world, rig = heavy_arm(tmp_path, 32)
    rig.result(rig.play(*taught))
    assert "table" not in touched(world)
    assert 2 < rig.report.keyframes[1].duration_s < 2.7
    for stage, y in zip(rig.report.keyframes, (-0.1, 0.0, 0.1), strict=True):
        assert frames(rig, np.array(stage.reached_deg))[1, 3] == pytest.approx(y, abs=10 * MM)


@pytest.mark.parametrize("gain", [32, LEROBOT_GAIN])
def test_a_shoulder_that_bears_the_arm_over_its_back_is_no_stall(tmp_path, gain):
    _, rig = heavy_arm(tmp_path, gain)
    rig.result(rig.move(90, shoulder_lift=60, elbow_flex=-170, wrist_flex=-40))
    rig.result(rig.move(90, shoulder_lift=12))
    assert 12 - rig.offset("shoulder_lift") > 2.4 * 32 / gain


def test_a_foreign_trajectory_is_kept_clear_with_its_sag_and_says_so(tmp_path):
    (stiff := tmp_path / "stiff").mkdir()
    planner = Rig(stiff, "so101")
    do(planner, reach(*LOW, pitch=-45))
    low = planner.state.commanded - planner.calibration.home
    high = low - [0, 30, 0, 0, 0, 0]
    points = {j: [(4, high[i]), (6, low[i])] for i, j in enumerate(planner.profile.names[:4])}
    planner.result(planner.home(90))
    assert planner.result(planner.follow(points)).count("sag") == 0
    assert planner.state.commanded - planner.calibration.home == pytest.approx(low, abs=0.05)
    world, rig = heavy_arm(tmp_path, LEROBOT_GAIN)
    assert "so that it does not sag into anything" in rig.result(rig.follow(points))
    assert "table" not in touched(world)
