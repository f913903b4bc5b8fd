"""reach, on the wire."""

import json
import re

import numpy as np
import pytest

from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.steps import Step
from support.reaching import do, frames, grip, pick, pitch, reach, refused, sent, tip
from support.rig import Rig, frame

MM = 0.001
WALL = "boxes:\n- {name: wall, min: [0.2, -0.01, 0], max: [0.5, 0.01, 0.16]}\n"


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path, "so101")


def point_in(text):
    return json.loads(re.search(r"can be reached is (\[.*?\])", text)[1])


def test_the_tip_goes_to_the_point_and_the_report_says_so(rig):
    text = do(rig, reach(0.25, 0.1, 0.15, pitch=-20, roll=45))
    assert tip(rig) == pytest.approx([0.25, 0.1, 0.15], abs=MM)
    assert pitch(rig) == pytest.approx(-20, abs=0.5)
    assert rig.servo("wrist_roll").degrees == pytest.approx(225, abs=0.2)
    assert rig.report.tip == pytest.approx(tip(rig), abs=MM / 2)
    assert re.search(r"The tip is at \[0\.25\d, 0\.[01]\d\d, 0\.1[45]\d\] m, pitch -20°", text)


def test_on_fomo_the_point_is_the_camera_and_the_head_stays(tmp_path):
    rig = Rig(tmp_path)
    do(rig, reach(0.2, -0.05, 0.2, pitch=10))
    assert rig.guard.arm.chain.tip == "camera_optical_frame"
    assert tip(rig) == pytest.approx([0.2, -0.05, 0.2], abs=MM)
    assert pitch(rig) == pytest.approx(10, abs=0.5)
    assert [rig.offset("pan"), rig.offset("tilt")] == pytest.approx([0, 0], abs=0.2)
    assert "no wrist that rolls" in refused(rig, reach(0.2, 0, 0.2, roll=10)).text
    for step in (grip(50), pick(0.2, 0, 0)):
        assert "fomo has no gripper" in refused(rig, step).text


def test_a_plain_move_gives_the_tip_too(rig):
    assert "The tip is at [" in rig.result(rig.move(90, wrist_flex=-30))
    assert rig.report.tip == pytest.approx(tip(rig), abs=MM / 2)


def test_a_reach_to_where_it_is_moves_nothing(rig):
    do(rig, reach(0.25, 0.1, 0.15, pitch=-50))
    before = rig.angles
    do(rig, reach(0.25, 0.1, 0.15), reach(by=(0, 0, 0), straight=True))
    assert rig.angles == pytest.approx(before, abs=0.3)


def test_by_keeps_the_pitch_or_names_one_that_would_do(rig):
    do(rig, reach(0.3, 0, 0.1, pitch=-30), reach(by=(-0.03, 0.05, 0.04)))
    assert tip(rig) == pytest.approx([0.27, 0.05, 0.14], abs=MM)
    assert pitch(rig) == pytest.approx(-30, abs=0.5)
    refusal = refused(rig, reach(by=(0, 0, 0.25)))
    assert refusal.code is Code.OUT_OF_REACH
    other = float(re.search(r"reached at pitch (-?\d+)°", refusal.text)[1])
    do(rig, reach(by=(0, 0, 0.25), pitch=other))


def test_a_lift_tilts_a_gripper_that_points_down_and_says_so(rig):
    text = do(rig, reach(0.22, 0, 0.02, pitch=-90), reach(by=(0, 0, 0.1)))
    assert tip(rig) == pytest.approx([0.22, 0, 0.12], abs=MM)
    assert -80 < pitch(rig) < -70
    assert "cannot keep a pitch of -90°" in text
    assert refused(rig, reach(0.22, 0, 0.12, pitch=-90)).code is Code.OUT_OF_REACH


@pytest.mark.parametrize("speed", [0, 90])
@pytest.mark.parametrize(
    ("start", "end"),
    [
        ((0.2, -0.18, 0.05), (0.22, 0.18, 0.2)),
        ((0.3, 0, 0.12), (0.478, 0, 0.12)),  # until the arm is stretched out
        ((0.15, 0, 0.42), (-0.02, 0, 0.42)),  # over the pan axis
    ],
)
def test_straight_keeps_to_the_line(rig, start, end, speed):
    do(rig, reach(*start))
    rig.bus.take_writes()
    do(rig, reach(*end, straight=True, speed_dps=speed))
    points = frames(rig, sent(rig))[:, :3, 3] - start
    direction = np.subtract(end, start) / np.linalg.norm(np.subtract(end, start))
    assert np.linalg.norm(np.cross(points, direction), axis=1).max() < 2 * MM
    assert tip(rig) == pytest.approx(end, abs=2 * MM)
    assert max(map(rig.top_speed, rig.profile.names[:4])) < (speed or 30) * 1.03


def test_it_goes_round_a_zone_unless_it_must_go_straight(rig):
    do(rig, reach(0.25, -0.15, 0.05, pitch=-60))
    (rig.folder / "zones.yaml").write_text(WALL)
    refusal = refused(rig, reach(0.25, 0.15, 0.05, pitch=-60, straight=True))
    assert (refusal.code, "'wall'" in refusal.text) == (Code.KEEP_OUT, True)
    do(rig, reach(0.25, 0.15, 0.05, pitch=-60))
    x, y, z = frames(rig, sent(rig))[:, :3, 3].T
    assert not ((x > 0.2) & (np.abs(y) < 0.01) & (z < 0.16)).any()
    assert tip(rig) == pytest.approx([0.25, 0.15, 0.05], abs=MM)


@pytest.mark.parametrize(
    ("point", "options", "code", "shortfall"),
    [
        ((0.6, 0, 0.1166), {}, Code.OUT_OF_REACH, (119, 123)),  # the arm ends at x = 0.480
        ((0.25, 0, 0.3), {"pitch": -90}, Code.OUT_OF_REACH, (200, 230)),
        ((-0.3, 0, 0.02), {"pitch": -90}, Code.OUT_OF_REACH, (1, 340)),
        ((0.25, 0, -0.05), {}, Code.KEEP_OUT, (50, 70)),
        ((0, 0, 0.04), {}, Code.SELF_COLLISION, (40, 130)),
    ],
)
def test_a_refusal_names_the_shortfall_and_a_point_that_works(rig, point, options, code, shortfall):
    refusal = refused(rig, reach(*point, **options))
    assert refusal.code is code
    nearest, said = point_in(refusal.text), int(re.search(r"(\d+) mm", refusal.text)[1])
    assert said == pytest.approx(np.linalg.norm(np.subtract(nearest, point)) / MM, abs=1)
    assert shortfall[0] <= said <= shortfall[1]
    do(rig, reach(*nearest, **options))


def test_the_table_is_assumed_unless_the_zones_say_otherwise(rig):
    below = reach(0.3, 0, -0.03)
    assert "'table'" in refused(rig, below).text
    for zones in ("table: none\n", "table: {z: -0.1}\n"):
        (rig.folder / "zones.yaml").write_text(zones)
        do(rig, below, dry_run=True)


def test_a_bad_last_step_refuses_them_all(rig):
    refusal = refused(rig, reach(0.25, 0, 0.15), grip(50), reach(by=(0.5, 0, 0)))
    assert refusal.text.startswith("Step 3 (reach): ")
    assert refused(rig, reach(0.25, 0, 0.15, roll=170)).code is Code.OUT_OF_WINDOW
    assert "more than 600 s" in refused(rig, reach(0.25, 0, 0.15, speed_dps=1e-9)).text
    assert "no photo" in refused(rig, Step("pick", pixel=(1, 2))).text


def test_keyframes_come_first_and_all_is_one_turn(rig):
    run = rig.play(frame(90, wrist_flex=-40), steps=[reach(by=(0, 0.05, 0.05)), grip(40)])
    turns = set()
    rig.after_cycle = lambda: turns.add(rig.guard.current) if not run.future.done() else None
    assert rig.result(run).startswith("Moved, then reached, then set the grip")
    assert turns == {run}
    first, second, third = (np.array(stage.reached_deg) for stage in rig.report.keyframes)
    moved = frames(rig, second)[:3, 3] - frames(rig, first)[:3, 3]
    assert moved == pytest.approx([0, 0.05, 0.05], abs=1.5 * MM)
    low, high = rig.calibration.low[5], rig.calibration.high[5]
    assert third[5] == pytest.approx(low + 0.4 * (high - low), abs=0.3)
    assert rig.report.legs_done == rig.report.legs == len(rig.legs)


def test_a_stop_between_two_steps_ends_the_rest(rig):
    rig.thinking = 0.3
    run = rig.play(steps=[reach(0.25, 0, 0.15), reach(0.25, 0.2, 0.15)])
    rig.until(lambda: run.detail == "step 2 (reach)")
    rig.stop()
    refusal = rig.refusal(run)
    assert (refusal.code, "got as far as step 2" in refusal.text) == (Code.STOPPED, True)
    rig.run(1)
    assert tip(rig) == pytest.approx([0.25, 0, 0.15], abs=MM)
    assert rig.report.tip == pytest.approx(tip(rig), abs=MM)


def test_a_dry_run_previews_every_step_and_writes_nothing(rig):
    text = do(rig, reach(0.25, 0.1, 0.15), reach(by=(0, -0.2, 0)), dry_run=True)
    assert (rig.legs, any(rig.torques)) == ([], False)
    assert "The tip would be at [0.250, -0.100, 0.150] m" in text
    assert rig.report.tip == pytest.approx([0.25, -0.1, 0.15], abs=MM / 2)
    preview = frames(rig, np.reshape(rig.report.preview_deg, (-1, 6)))[:, :3, 3]
    assert np.linalg.norm(preview - [0.25, 0.1, 0.15], axis=1).min() < 2 * MM


@pytest.mark.parametrize(
    ("kind", "fields", "words"),
    [
        ("fly", {}, "kind: 'fly' is not one of"),
        ("", {}, "is not one of"),
        ("reach", {}, "give either point or by"),
        ("reach", {"point": [0, 0, 0], "by": [0, 0, 0]}, "give either point or by"),
        ("reach", {"point": [0.1, 0.2]}, "not 2 numbers"),
        ("reach", {"point": [200, 0, 100]}, "use metres"),
        ("reach", {"by": [0, np.nan, 0]}, "not a finite number"),
        ("reach", {"open": 5}, "reach takes point, by"),
        ("reach", {"by": [0, 0, 0], "pitch": 270}, "reach.pitch: 270 is above 180"),
        ("grip", {}, "give open"),
        ("grip", {"open": -1}, "below 0"),
        ("grip", {"open": 0, "pitch": 0}, "grip takes open"),
        ("place", {"pixel": [1, 2], "straight": True}, "place.straight"),
        ("pick", {"pixel": [1, 2], "speed_dps": -1}, "speed: -1 is below 0"),
    ],
)
def test_a_step_that_makes_no_sense_cannot_be_made(kind, fields, words):
    with pytest.raises(Refusal, match=re.escape(words)) as caught:
        Step(kind, **fields)
    assert caught.value.code is Code.BAD_ARGUMENT
