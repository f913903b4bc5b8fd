"""Calibrating and teaching, with a scripted hand on the simulated arm."""

import numpy as np
import pytest

from fomo_ros.bus.registers import Register
from fomo_ros.planning.simplify import MAX_RECORD_SECONDS, learn
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import MAX_FRAMES
from support.hand import calibrate, guide, sweep
from support.rig import Rig, calibrating, frame
from support.scenes import scene_of

ENDS = [("1", 66.4, 251.0), ("2", 83.2, 290.0), ("3", 68.7, 262.4), ("4", 84.3, 284.9)]


def test_a_sweep_takes_a_new_arm_to_its_first_move(tmp_path):
    rig = Rig(tmp_path, calibrated=False)
    run, began = calibrate(rig), rig.now
    sweep(rig)
    assert (run.total_s, run.done_s) == (20, pytest.approx(9, abs=0.2))
    assert "Calibrated" in rig.result(run)
    assert rig.now - began >= 20 and rig.bus.writes == ()
    assert rig.calibration.low[:4] == pytest.approx([end[1] for end in ENDS], abs=0.1)
    assert rig.calibration.high[:4] == pytest.approx([end[2] for end in ENDS], abs=0.1)
    rig.result(rig.move(shoulder_lift=20))
    rig.result(rig.home())
    assert rig.report.folded


def test_a_sweep_shows_which_joints_have_a_range_so_far(rig):
    run = calibrate(rig)
    guide(rig, 0.5, base=176)
    assert run.detail.startswith("Ranges so far: none. Not yet moved: base, shoulder_lift,")
    guide(rig, 1, base=226, elbow=260)
    rig.run(0.1)
    assert run.detail == "Ranges so far: base 50°. Not yet moved: shoulder_lift, elbow, wrist_flex."


def test_joints_that_were_not_swept_keep_their_windows(rig):
    rig.servo("base").travel = (100, 220)
    run = calibrate(rig)
    sweep(rig, ["base"])
    assert "stays for shoulder_lift, elbow, wrist_flex" in rig.result(run)
    assert rig.calibration.low[:2] == pytest.approx([100, 83.2], abs=0.1)


def test_a_measured_window_narrows_the_heads(rig):
    rig.result(calibrate(rig, extremes=[("pan", 150, 220)]))
    assert rig.refusal(rig.move(pan=40)).code is Code.OUT_OF_WINDOW


def cross_the_seam(rig):
    rig.servo("base").travel = None
    guide(rig, 4, base=410)
    guide(rig, 4, base=176)


def fidget(rig):
    sweep(rig)
    for _ in range(40):
        guide(rig, 0.3, base=170)
        guide(rig, 0.3, base=180)


@pytest.mark.parametrize(
    ("hand", "reason"),
    [
        (lambda _: None, "no joint of the arm moved"),
        (cross_the_seam, "seam"),
        (fidget, "still arm"),
        (lambda rig: (sweep(rig), rig.stop()), "Stopped"),
        (lambda rig: (sweep(rig), setattr(rig.bus[2], "silent", True)), "shoulder_lift"),
    ],
)
def test_a_bad_sweep_keeps_the_old_file(rig, hand, reason):
    before = rig.calibration_file.path.read_bytes()
    run = calibrate(rig)
    hand(rig)
    assert reason in rig.refusal(run).text
    assert rig.calibration_file.path.read_bytes() == before


@pytest.mark.parametrize(
    ("ends", "reason"),
    [
        ((251, 66.4), "reversed"),
        ((175, 177), "apart"),
        ((1, 359), "full turn"),
        ((200, 250), "outside its range"),
    ],
)
def test_bad_typed_ends_change_neither_file_nor_servo(rig, ends, reason):
    before = rig.calibration_file.path.read_bytes()
    assert reason in rig.refusal(calibrate(rig, extremes=[("1", *ends)], write_eeprom=True)).text
    assert (rig.calibration_file.path.read_bytes(), rig.bus.writes) == (before, ())


@pytest.mark.parametrize("request_", [{}, {"extremes": ENDS}, {"mode": "reset"}])
def test_an_upright_arm_is_not_calibrated(upright, request_):
    before = upright.calibration_file.path.read_bytes()
    assert upright.refusal(calibrate(upright, **request_)).code is Code.UPRIGHT
    assert (upright.calibration_file.path.read_bytes(), upright.bus.writes) == (before, ())


def test_a_reset_is_refused_while_the_servos_torque_is_unknown(upright):
    upright.bus.drop_rate = 1
    upright.start()
    assert upright.refusal(calibrate(upright, "reset")).code is Code.SERVO_SILENT
    assert upright.calibration_file.path.exists()


def test_a_servo_that_is_given_another_zero_voids_the_calibration(rig):
    rig.result(calibrate(rig, extremes=ENDS))
    rig.result(rig.move(base=20))
    rig.driver = None
    rig.servo("base").set(Register.OFFSET, 228)  # now it reads as if it were at home
    rig.servo("base").hold()
    rig.bus.take_writes()
    rig.start()
    rig.run(3)
    refusal = rig.refusal(rig.move(pan=5))
    assert refusal.code is Code.BAD_CALIBRATION and "base (servo 1)" in refusal.text
    assert rig.state.measured[0] == pytest.approx(176.66, abs=1) and rig.bus.writes == ()
    rig.result(rig.release())
    assert "base got no range" in rig.refusal(calibrate(rig, extremes=ENDS[1:])).text
    rig.result(calibrate(rig, extremes=[("base", 46.4, 231)]))
    assert "Moved" in rig.result(rig.move(pan=5))


@pytest.mark.parametrize(
    ("mode", "ends", "named"),
    [
        ("auto", (66, 251), "mode.*'auto'"),
        ("manual", (np.nan, np.nan), "extremes.1: nan"),
        ("manual", (-50, 200), "extremes.1: -50 is below 0"),
    ],
)
def test_a_senseless_request_cannot_be_made(mode, ends, named):
    with pytest.raises(Refusal, match=named):
        calibrating(mode, extremes=[("1", *ends)])


def test_nothing_is_powered_while_hands_are_on_the_arm(rig):
    calibrate(rig)
    rig.run(1)
    for run in (rig.move(pan=5), rig.follow({"pan": [(1, 5)]}), rig.guard.set_torque(True)):
        assert rig.refusal(run).code is Code.BUSY
    assert rig.bus.writes == ()


def test_limits_are_saved_in_servos_one_to_four_and_survive_a_power_cycle(rig):
    rig.result(calibrate(rig, extremes=ENDS, write_eeprom=True))
    rig.bus.power_cycle()
    assert rig.eeprom == [1, 2, 3, 4]
    saved = [rig.bus[1].get(end) * 360 / 4096 for end in (Register.MIN_LIMIT, Register.MAX_LIMIT)]
    assert saved == pytest.approx([66.4, 251], abs=0.1)
    assert [servo.get(Register.LOCK) for servo in rig.bus.servos] == [1] * 6
    assert rig.bus[5].eeprom_commits == rig.bus[6].eeprom_commits == 0
    rig.run(0.5)
    assert "Moved" in rig.result(rig.move(base=74))


def test_a_reset_keeps_a_backup_and_ends_motion(rig):
    before = rig.calibration_file.path.read_bytes()
    rig.result(calibrate(rig, "reset"))
    assert (rig.folder / "calib.json.bak").read_bytes() == before
    assert rig.refusal(rig.move(pan=5)).code is Code.NOT_CALIBRATED


class TestTeaching:
    def replay(self, rig, lesson):
        """Every row of angles that the arm goes through when the lesson is played."""
        rig.result(rig.home())
        played = []
        rig.after_cycle = lambda: played.append(rig.angles)
        rig.result(rig.play(*(frame(f.speed_dps, hold_s=f.hold_s, **f.rel) for f in lesson.frames)))
        return np.array(played)

    def test_a_few_keyframes_replay_within_two_degrees_of_what_was_shown(self, rig):
        run, shown, home = rig.guard.record(7, i_know=True), [], rig.angles
        rig.run(0.5)
        for t in np.linspace(0, np.pi, 600):
            for servo, angle in (("base", 40 * np.sin(2 * t)), ("elbow", -50 * np.sin(t))):
                rig.servo(servo).move_by_hand(home[rig.profile.index(servo)] + angle)
            rig.step()
            shown.append(rig.angles)
        lesson, folded = rig.result(run)
        assert folded and rig.bus.writes == ()
        assert len(lesson.frames) <= 16 and lesson.error <= 2
        gaps = np.abs(np.array(shown)[:, np.newaxis] - self.replay(rig, lesson)).max(axis=2)
        assert gaps.min(axis=1).max() <= 2 and gaps.min(axis=0).max() <= 2

    @pytest.mark.parametrize(("hertz", "within"), [(1, 2), (4, 30)])
    @pytest.mark.long
    def test_the_longest_recording_of_a_busy_hand_is_kept(self, rig, hertz, within):
        times = np.arange(0, MAX_RECORD_SECONDS, 0.02)
        turns = 2 * np.pi * hertz * times
        shown = rig.angles + 20 * np.outer(np.sin(turns), [0, 0, 0, 0, 1, 0])
        shown[:, 5] += 20 * np.sin(0.7 * turns)
        lesson = learn(times, shown, scene_of("fomo"))
        assert 240 < len(lesson.frames) <= MAX_FRAMES and lesson.error <= within

    def test_what_was_shown_too_fast_is_slowed_and_a_pause_is_kept(self, rig):
        run = rig.guard.record(4, i_know=True)
        rig.run(0.5)
        guide(rig, 0.3, tilt=240)
        rig.run(1.5)
        guide(rig, 1.5, tilt=180.44)
        lesson, _ = rig.result(run)
        assert (lesson.frames[0].speed_dps, round(lesson.frames[0].hold_s, 1)) == (55, 1.5)
        assert (len(lesson.frames), lesson.slowed) == (2, 1)

    def test_an_arm_that_is_left_upright_holds_there(self, rig):
        run = rig.guard.record(3, i_know=True)
        guide(rig, 2, shoulder_lift=140)
        assert rig.result(run)[1] is False
        rig.servo("shoulder_lift").rest_degrees = 84
        rig.run(5)
        assert rig.servo("shoulder_lift").degrees == pytest.approx(140, abs=0.2)

    def test_it_starts_only_from_the_fold(self, upright):
        assert upright.refusal(upright.guard.record(3, i_know=True)).code is Code.UPRIGHT
        assert upright.bus.writes == ()

    def test_an_arm_that_was_not_moved_teaches_nothing(self, rig):
        assert "Nothing was recorded" in rig.refusal(rig.guard.record(2, i_know=True)).text
