"""The built-in motions, judged by where the camera or the gripper points in each frame."""

import numpy as np
import pytest

from fomo_ros.model.calibration import Units
from fomo_ros.model.path import ramp_duration, top_speed
from fomo_ros.store.builtins import load_builtins
from fomo_ros.store.calibration import CalibrationFile
from support.bench import SAVED
from support.robots import ROBOTS, model

NAMES = ["approve", "deny", "happy", "frustrated", "curious", "wave", "look_around", "up", "sleep"]

pytestmark = pytest.mark.parametrize("robot", ROBOTS)


class Performance:
    """A motion from the fold. Each array has a value for the start, and one for every frame."""

    def __init__(self, robot, name):
        profile, chain, calibration, _ = model(robot)
        if robot == "fomo":
            calibration = CalibrationFile(SAVED, profile).load()
        self.calibration, self.motion = calibration, load_builtins(profile).motions[name]
        rows = [calibration.home]
        for frame in self.motion.frames:
            rows.append(rows[-1].copy())
            for joint, offset in frame.rel.items():
                rows[-1][profile.index(joint)] = rows[0][profile.index(joint)] + offset
        self.degrees = np.array(rows)
        face = chain.pose(Units.of(profile, calibration).radians(self.degrees), chain.tip)
        x, y, z = face[:, :3, 2].T
        self.left, self.up = np.degrees([np.arctan2(y, x), np.arcsin(z)])
        self.ahead, self.height = face[:, 0, 3], face[:, 2, 3]
        self.pauses = sum(frame.hold_s >= 0.5 for frame in self.motion.frames)


def swings(values, least):
    """How often the direction changes, among the steps of at least that size."""
    steps = np.diff(values)
    return np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) >= least])))


def test_there_are_five_poses_and_nine_motions(robot):
    poses, motions = load_builtins(model(robot).profile)
    assert list(poses) == ["home", "attention", "up", "look_around_left", "look_around_right"]
    assert list(motions) == NAMES
    assert [name for name, motion in motions.items() if motion.stay] == ["up"]


@pytest.mark.parametrize("name", NAMES)
def test_each_keeps_to_the_windows_and_is_never_slowed(robot, name):
    shown, seconds = Performance(robot, name), 0.0
    assert (shown.calibration.low <= shown.degrees).all()
    assert (shown.degrees <= shown.calibration.high).all()
    for frame, start, end in zip(
        shown.motion.frames, shown.degrees, shown.degrees[1:], strict=False
    ):
        assert frame.speed_dps <= top_speed(start, end, model(robot).profile.speeds)
        seconds += ramp_duration(np.abs(end - start).max(), frame.speed_dps) + frame.hold_s
    assert 1 < seconds < 9


def test_approve_nods_and_deny_shakes(robot):
    yes, no = Performance(robot, "approve"), Performance(robot, "deny")
    assert (swings(yes.up, 15) >= 2, np.ptp(yes.left) < 2) == (True, True)
    assert (swings(no.left, 15) >= 2, np.ptp(no.up[1:-1]) < 3) == (True, True)


def test_happy_bounces_with_its_head_high(robot):
    happy = Performance(robot, "happy")
    assert swings(happy.height, 0.02) >= 4
    assert happy.up[1:].min() > 5


def test_frustrated_looks_up_drops_and_turns_away(robot):
    frustrated = Performance(robot, "frustrated")
    assert frustrated.up[1] - frustrated.up[2] > 45
    assert abs(frustrated.left[-1]) > 25
    assert frustrated.up[-1] < -10


def test_curious_leans_in_and_lingers(robot):
    curious = Performance(robot, "curious")
    assert curious.ahead[2] - curious.ahead[0] > 0.04
    assert curious.pauses == 2


def test_wave_swings_while_it_is_raised(robot):
    wave = Performance(robot, "wave")
    assert swings(wave.left[wave.height > wave.height[0] + 0.08], 10) >= 3


def test_look_around_pauses_on_both_sides(robot):
    look = Performance(robot, "look_around")
    assert (look.left.max() > 40, look.left.min() < -40, look.pauses) == (True, True, 2)


def test_up_rises_and_sleep_ends_at_the_fold(robot):
    up, sleep = Performance(robot, "up"), Performance(robot, "sleep")
    assert up.height[-1] - up.height[0] > 0.05
    assert sleep.motion.frames[-1].rel == dict.fromkeys(model(robot).profile.names, 0)
