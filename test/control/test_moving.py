"""Rules 1 to 5 and 11, judged by what the servos were sent."""

import math

import numpy as np
import pytest

from fomo_ros.bus.registers import Register
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.commands import Keyframe, Reference, Target
from fomo_ros.vocabulary.errors import Code
from support.rig import Rig, frame

TICK = 360 / 4096


def test_a_move_arrives_and_says_what_it_measured(rig):
    text = rig.result(rig.move(pan=40, tilt=20))
    assert rig.offset("pan") == pytest.approx(40, abs=0.4)
    assert rig.offset("tilt") == pytest.approx(20, abs=0.4)
    assert f"pan {rig.state.measured[4]:.1f}°" in text
    assert "elbow" not in text


def test_an_idle_driver_writes_nothing(rig):
    rig.run(5)
    assert rig.bus.writes == ()


def test_every_goal_carries_a_speed_and_an_acceleration(rig):
    rig.result(rig.move(base=20))
    goals = [write for write in rig.bus.writes if write.goal is not None]
    assert goals and all(write.speed > 0 and write.acceleration > 0 for write in goals)


@pytest.mark.parametrize(
    ("bench", "opens"),
    [
        (None, False),
        ('{"ok": true}', True),
        ('\ufeff{"ok": true}\r\n', True),
        ('{"ok": "false"}', False),
        ('{"ok": "true"}', False),
        ('{"ok": 1}', False),
        ('{"ok": false, "ok": true}', False),
        ("true", False),
        ("[]", False),
        ('{"ok": tr', False),
    ],
)
def test_only_a_literal_true_opens_the_gate(tmp_path, bench, opens):
    rig = Rig(tmp_path, i_know=False)
    if bench:
        (tmp_path / "bench.json").write_text(bench, encoding="utf-8")
    if opens:
        assert "Moved" in rig.result(rig.move(pan=5))
        return
    attempts = (
        lambda: rig.move(pan=5),
        lambda: rig.follow({"pan": [(1, 5)]}),
        lambda: rig.guard.set_torque(True),
        lambda: rig.guard.record(5, i_know=False),
    )
    assert {rig.refusal(attempt()).code for attempt in attempts} == {Code.GATE_CLOSED}
    assert rig.bus.writes == ()


def test_i_know_opens_the_gate_for_one_request_and_stop_needs_none(tmp_path):
    rig = Rig(tmp_path, i_know=False)
    assert "Moved" in rig.result(rig.play(frame(pan=5), i_know=True))
    assert rig.refusal(rig.move(pan=0)).code is Code.GATE_CLOSED
    assert "Stopped" in rig.result(rig.stop())


def test_a_long_fast_move_goes_in_short_legs_without_a_pause(rig):
    rig.result(rig.move(90, base=-100))
    rows = [leg.samples_deg.reshape(-1, 6) for leg in rig.legs]
    assert max(np.ptp(each, axis=0).max() for each in rows) <= 10
    assert max(map(len, rows)) <= 26
    cruise = -np.diff(rig.goals("base")[1])[25:-30]
    assert cruise.min() > 0.9 - 2 * TICK


def test_a_bad_last_frame_refuses_the_first(rig):
    refusal = rig.refusal(rig.play(frame(pan=10), frame(tilt=10), frame(base=170)))
    assert refusal.code is Code.OUT_OF_WINDOW
    assert all(part in refusal.text for part in ("Rule 4", "base", "frame 3", "251.0"))
    assert rig.bus.writes == ()
    assert rig.shown_refusals == [refusal.text]


@pytest.mark.parametrize(("joint", "reach"), [("pan", 160), ("tilt", 80)])
@pytest.mark.parametrize("side", [1, -1])
def test_the_head_goes_to_its_window_and_no_further(rig, joint, reach, side):
    refusal = rig.refusal(rig.move(**{joint: side * (reach + 0.1)}))
    assert (refusal.code, rig.bus.writes) == (Code.OUT_OF_WINDOW, ())
    assert "Rule 3" in refusal.text
    rig.result(rig.move(90, **{joint: side * reach}))
    home = rig.calibration.home[rig.profile.index(joint)]
    assert reach - TICK <= np.abs(rig.goals(joint)[1] - home).max() <= reach


def test_nothing_moves_without_a_calibration(tmp_path):
    rig = Rig(tmp_path, calibrated=False)
    assert rig.refusal(rig.move(pan=5)).code is Code.NOT_CALIBRATED
    (tmp_path / "calib.json").write_text('{"servos": {"1": {"home_')
    refusal = rig.refusal(rig.move(pan=5))
    assert refusal.code is Code.DAMAGED_FILE and "calib.json" in refusal.text
    assert rig.bus.writes == ()


def test_a_joint_outside_its_window_may_only_come_back(rig):
    rig.servo("base").travel = None
    rig.servo("base").move_by_hand(262)
    rig.run(0.3)
    further = Keyframe([Target("base", 1.15, Reference.FROM_PRESENT)])
    assert rig.refusal(rig.play(further)).code is Code.OUT_OF_WINDOW
    assert rig.bus.writes == ()
    rig.result(rig.home())
    assert (np.diff(rig.goals("base")[1]) <= 0).all()
    assert rig.offset("base") == pytest.approx(0, abs=0.4)


def test_a_window_is_cut_to_the_limits_in_the_eeprom(tmp_path):
    rig = Rig(tmp_path, start=False)
    rig.servo("base").set(Register.MAX_LIMIT, round(200 / TICK))
    rig.start()
    assert "200.0°" in rig.refusal(rig.move(base=40)).text
    rig.servo("base").move_by_hand(220)
    rig.run(0.3)
    assert "jump" in rig.refusal(rig.home()).text
    assert rig.bus.writes == ()


@pytest.mark.parametrize(
    ("joint", "asked", "given"),
    [("base", 0, 30), ("base", 10, 10), ("base", 500, 90), ("pan", 90, 70), ("tilt", 90, 55)],
)
def test_speed_is_lowered_to_the_limit_and_the_result_says_so(rig, joint, asked, given):
    text = rig.result(rig.move(asked, **{joint: -60}))
    assert rig.top_speed(joint) == pytest.approx(given, abs=0.6)
    assert (f"lowered to {given}°/s" in text) == (asked > given)


def test_acceleration_is_bounded(rig):
    rig.result(rig.play(frame(90, base=40), frame(90, base=-40)))
    coarse = rig.goals("base")[1][::5]
    assert np.abs(np.diff(coarse, 2)).max() <= 600 * 0.05**2 + 2 * TICK


def test_seconds_and_holds_are_honoured(rig):
    began = rig.now
    rig.result(rig.play(frame(seconds=5, hold_s=1, base=15)))
    assert 6 <= rig.now - began <= 6.2


@pytest.mark.parametrize(
    "keyframe",
    [
        frame(pan=math.nan),
        frame(pan=math.inf),
        frame(math.nan, pan=5),
        frame(-1, pan=5),
        frame(1e-300, pan=5),
        frame(hold_s=1e9, pan=5),
        frame(seconds=math.inf, pan=5),
        frame(10, seconds=2, pan=5),
        frame(knee=5),
        Keyframe([Target("pan", 186), Target("5", 191)]),
        Keyframe([Target("pan", 0.1, 7)]),
    ],
)
def test_a_malformed_keyframe_is_refused(rig, keyframe):
    assert rig.refusal(rig.play(keyframe)).code is Code.BAD_ARGUMENT
    assert rig.bus.writes == ()


@pytest.mark.parametrize("extreme", [{"speed": 1e300}, {"seconds": 1e-300}])
def test_an_absurd_hurry_is_lowered_like_any_other(rig, extreme):
    assert "lowered to 70°/s" in rig.result(rig.play(frame(**extreme, pan=30)))


@pytest.mark.parametrize("count", [0, 1001])
def test_the_number_of_keyframes_is_limited(rig, count):
    assert "1 to 1000" in rig.refusal(rig.play(*[frame(pan=1)] * count)).text


def test_a_second_request_is_busy_and_the_first_goes_on(rig):
    first = rig.move(base=60)
    rig.run(0.5)
    others = (rig.move(pan=5), rig.follow({"pan": [(1, 5)]}), rig.guard.set_torque(False))
    assert {rig.refusal(other).code for other in others} == {Code.BUSY}
    rig.result(first)
    assert rig.offset("base") == pytest.approx(60, abs=0.4)
    assert np.ptp(rig.goals("pan")[1]) == 0


def test_a_rehearsal_needs_no_gate_writes_nothing_and_foretells_the_run(tmp_path):
    rig = Rig(tmp_path, i_know=False)
    rehearsal = rig.play(frame(tilt=70), label="move", dry_run=True)
    text, report = rig.result(rehearsal), rehearsal.report
    assert rig.bus.writes == ()
    assert (report.margin_joint, report.margin_deg) == ("tilt", pytest.approx(10))
    assert "10.0° away" in text and f"{report.legs} legs" in text
    rig.result(rig.play(frame(tilt=70), i_know=True))
    assert len(rig.legs) == report.legs
    assert rig.report.elapsed_s == pytest.approx(report.duration_s, abs=0.2)


def test_progress_is_told_leg_by_leg(rig):
    told = []
    rig.result(rig.play(frame(pan=30), progress=lambda report, *_: told.append(report.legs_done)))
    assert told == list(range(1, len(told) + 1))
    assert len(told) >= rig.report.legs - 1


def test_commands_and_refusals_are_logged(rig):
    rig.result(rig.move(pan=5))
    rig.refusal(rig.move(pan=500))
    done, refused = (entry["result"] for entry in Log(rig.folder).tail(5))
    assert done["ok"] and done["reached"]["5"] == pytest.approx(192.8, abs=0.4)
    assert (refused["ok"], refused["code"]) == (False, "out_of_window")
