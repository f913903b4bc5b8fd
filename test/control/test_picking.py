"""grip, pick and place, on the wire. The thing is an obstacle to the gripper's servo."""

import numpy as np
import pytest

from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.planning.reach import shown
from fomo_ros.vocabulary.commands import Keyframe, Target
from fomo_ros.vocabulary.errors import Code
from support.reaching import (
    between_the_fingers,
    do,
    frames,
    grip,
    pick,
    pitch,
    place,
    reach,
    refused,
    sent,
    tip,
)
from support.rig import Rig

MM = 0.001
CUBE, BLOCK = 16.5, 44  # degrees from shut: 25 and 60 mm


@pytest.fixture
def rig(tmp_path):
    """These servos cannot feel a table, so it is a wall, on which a thing is known to rest."""
    (tmp_path / "zones.yaml").write_text(f"table: {{z: {BASE_UNDERSIDE}, contact: false}}\n")
    return Rig(tmp_path, "so101")


def at_the_jaws_turn(rig, turn):
    """The tip's pose when the jaw was last at its narrowest (np.min) or widest (np.max)."""
    rows = sent(rig)
    return frames(rig, rows[np.flatnonzero(rows[:, 5] == turn(rows[:, 5]))[-1]])


def test_a_pick_closes_about_the_thing_where_it_is_and_lifts_it(rig):
    between_the_fingers(rig, CUBE)
    text = do(rig, pick(0.22, -0.1, 0.02))
    low = at_the_jaws_turn(rig, np.max)
    assert low[2, 2] == pytest.approx(-1, abs=1e-3)
    assert (low @ [-0.0125, 0, 0, 1])[:3] == pytest.approx([0.22, -0.1, 0.02], abs=2 * MM)
    assert tip(rig) == pytest.approx(low[:3, 3] + [0, 0, 0.06], abs=2 * MM)
    assert rig.report.grasping == ["gripper"]
    assert "It is about 25 mm wide" in text
    (thing,) = rig.report.things
    assert thing.point == pytest.approx([0.22, -0.1, 0.02], abs=2 * MM)
    assert f"The thing was at {shown(thing.point)} m" in text


def test_a_point_on_the_table_means_what_lies_there(rig):
    between_the_fingers(rig, CUBE)
    do(rig, pick(0.22, 0.1, BASE_UNDERSIDE))
    assert 7 * MM < at_the_jaws_turn(rig, np.max)[2, 3] - BASE_UNDERSIDE < 14 * MM
    do(rig, place(0.22, -0.1, BASE_UNDERSIDE))
    assert "under the table" in refused(rig, pick(0.22, 0.1, -0.05)).text


def test_a_pick_makes_up_for_sag(rig):
    rig.servo("shoulder_lift").sag_ticks = -25
    between_the_fingers(rig, CUBE)
    heights = []
    run = rig.play(steps=[pick(0.25, 0, 0.025)])
    rig.until(lambda: rig.servo("gripper").obstacle)
    rig.after_cycle = lambda: heights.append(tip(rig)[2])
    rig.result(run)
    assert min(heights) == pytest.approx(0.025, abs=2 * MM)


def test_far_out_it_slants_with_its_fingers_side_by_side(rig):
    between_the_fingers(rig, CUBE)
    do(rig, pick(0.38, 0, 0.01))
    low = at_the_jaws_turn(rig, np.max)
    assert -0.9 < low[2, 2] < -0.7
    assert low[2, 0] == pytest.approx(0, abs=0.02)
    assert refused(rig, place(0.6, 0, 0)).code is Code.OUT_OF_REACH


def test_a_pick_that_closes_on_nothing_is_an_error_and_ends_the_request(rig):
    refusal = rig.refusal(rig.play(steps=[pick(0.22, -0.1, 0.01), place(0.22, 0.1, 0.01)]))
    assert refusal.code is Code.NOTHING_HELD
    assert tip(rig)[1] < -0.08
    assert tip(rig)[2] > 0.05  # out of the way of another look


def test_fingers_that_press_on_each_other_hold_nothing(rig):
    between_the_fingers(rig, 1.8)
    assert rig.refusal(rig.play(steps=[pick(0.22, -0.1, 0.01)])).code is Code.NOTHING_HELD


def test_a_thing_that_is_lost_on_the_way_is_not_reported_as_placed(rig):
    between_the_fingers(rig, CUBE)
    run = rig.play(steps=[pick(0.22, -0.1, 0.01), place(0.22, 0.1, 0.01)])
    rig.until(lambda: run.detail == "step 2 (place)")
    rig.run(0.2)
    rig.servo("gripper").obstacle = None
    assert rig.refusal(run).code is Code.NOTHING_HELD


def test_a_place_lowers_the_thing_to_what_is_under_it_and_opens_only_a_little(rig):
    between_the_fingers(rig, CUBE)
    do(rig, pick(0.22, -0.1, 0.01))
    rig.bus.take_writes()
    do(rig, place(0.2, 0.12, 0.08))
    rows = sent(rig)
    low = frames(rig, rows[np.argmax(rows[:, 5] > rows[0, 5] + 1)])
    assert (low @ [-0.0125, 0, 0, 1])[:3] == pytest.approx([0.2, 0.12, 0.012], abs=2 * MM)
    assert 5 < rows[-1, 5] - rig.servo("gripper").obstacle < 12
    assert tip(rig) == pytest.approx(low[:3, 3] + [0, 0, 0.06], abs=2 * MM)
    assert rig.report.grasping == []


def test_a_thing_that_meets_no_surface_is_not_let_go_of(rig):
    (rig.folder / "zones.yaml").write_text("table: none")
    between_the_fingers(rig, CUBE)
    refusal = rig.refusal(rig.play(steps=[pick(0.22, -0.1, 0.01), place(0.22, 0.1, 0.01)]))
    assert (refusal.code, "met no surface" in refusal.text) == (Code.NOT_FOUND, True)
    assert [thing.action for thing in rig.report.things] == ["pick"]
    assert rig.report.grasping == ["gripper"]


def test_place_needs_something_and_pick_an_empty_hand(rig):
    assert refused(rig, place(0.22, 0.1, 0)).code is Code.NOTHING_HELD
    assert refused(rig, grip(50), place(0.22, 0.1, 0)).code is Code.NOTHING_HELD
    assert refused(rig, pick(0.22, 0, 0), pick(0.22, 0.1, 0)).code is Code.NOT_ALLOWED
    assert refused(rig, pick(0.22, 0, 0), place(0.9, 0, 0)).code is Code.OUT_OF_REACH
    do(rig, pick(0.22, 0, 0), place(0.22, 0.1, 0), pick(0.22, 0.1, 0), dry_run=True)


def test_close_on_something_lift_it_and_put_it_down_to_the_left(rig):
    between_the_fingers(rig, CUBE)
    down = reach(0.22, 0, 0.012, pitch=-90)
    do(rig, grip(50), down, grip(0), reach(by=(0, 0, 0.1)), place(0.22, 0.1, 0))
    assert tip(rig)[1] == pytest.approx(0.1, abs=15 * MM)
    assert rig.report.grasping == []


def test_a_thing_that_is_taken_from_the_side_stays_upright(rig):
    shelf = "{name: shelf, min: [0.35, 0.1, 0], max: [0.38, 0.14, 0.044]}"
    (rig.folder / "zones.yaml").write_text(f"boxes: [{shelf}]")
    between_the_fingers(rig, CUBE)
    do(rig, pick(0.38, 0, 0.06, pitch=0), place(0.36, 0.12, 0.06))
    assert pitch(rig) == pytest.approx(0, abs=1)


@pytest.mark.parametrize(("size", "fits"), [(CUBE, True), (BLOCK, False)])
def test_what_is_held_counts_at_the_size_that_the_grip_tells(rig, size, fits):
    (rig.folder / "zones.yaml").write_text(f"table: {{z: {BASE_UNDERSIDE}}}\n")
    do(rig, reach(0.22, 0, 0.02, pitch=-90))
    low = dict(zip(rig.profile.names[:4], rig.angles, strict=False))
    between_the_fingers(rig, size)
    do(rig, reach(by=(0, 0, 0.04)), grip(70), grip(0))
    home = dict(zip(rig.profile.names, rig.calibration.home, strict=True))
    ways_down = [
        lambda: rig.play(steps=[reach(0.22, 0, 0.02, pitch=-90)]),
        lambda: rig.play(Keyframe([Target(*each) for each in low.items()])),
        lambda: rig.follow({name: [(1.5, low[name] - home[name])] for name in low}),
    ]
    for way_down in ways_down:
        if fits:
            rig.result(way_down())
            do(rig, reach(by=(0, 0, 0.04)))
        else:
            refusal = rig.refusal(way_down())
            assert (refusal.code, "held object" in refusal.text) == (Code.KEEP_OUT, True)
    do(rig, grip(70), reach(0.22, 0, 0.02, pitch=-90))


def test_a_thing_that_gives_way_a_little_is_still_held_until_it_is_gone(rig):
    between_the_fingers(rig, CUBE)
    do(rig, pick(0.22, -0.1, 0.01))
    jaw = rig.servo("gripper")
    for _ in range(70):
        jaw.obstacle -= 0.02
        rig.step()
        assert rig.state.servos[5].grasping
    jaw.obstacle = None
    rig.run(0.2)
    assert not rig.state.servos[5].grasping
