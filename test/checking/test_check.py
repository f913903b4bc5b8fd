"""What the guard makes of an episode, and the command that says so."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from fomo_ros.checking import report
from fomo_ros.checking.check import Check
from support.datasets import WORKING, in_ticks, waving, write_dataset

HIGH = np.array([0.0, -20, -20, 10, 106, 30])
UNDER_THE_TABLE = np.array([0.0, 75, 10, 5, 0, 30])


def diving():
    """A second in the air, two on the way down, and one far under the table."""
    shares = np.clip(np.arange(120) / 60 - 0.5, 0, 1)[:, None]
    actions = in_ticks(WORKING + shares * (UNDER_THE_TABLE - WORKING))
    return actions, actions


def checked(folder, episodes, **info):
    check = Check(write_dataset(folder, episodes, robot_type="so_follower", **info))
    check.run(jobs=1)
    return check


@pytest.mark.parametrize("fps", [10, 50])
def test_work_in_free_air_is_not_altered(tmp_path, fps):
    [verdict] = checked(tmp_path, [waving(fps=fps, about=HIGH, reach=25)], fps=fps).verdicts
    assert (verdict.frames, verdict.altered_frames) == (2 * fps, 0)
    assert verdict.limits == verdict.ended == verdict.blocked == []


def test_a_dive_of_either_arm_is_held_and_is_listed_first(tmp_path):
    free = waving(seconds=4)
    both = [tuple(map(np.hstack, zip(free, other, strict=True))) for other in (free, diving())]
    check = checked(tmp_path, both)
    clean, dive = report.as_json(check)["episodes"]
    assert clean["altered_frames"] == 0
    assert 30 < dive["altered_frames"] < 90
    assert dive["worst_mm"] > 50
    held = [limit for limit in dive["limits"] if limit["code"] == "keep_out"]
    assert 1 < held[0]["start_s"] < 3 < held[-1]["end_s"]
    assert all(joint.startswith("right_") for joint in held[0]["joints"])
    table = report.as_text(check).partition("what happened\n")[2].splitlines()
    assert [row.split()[0] for row in table[:2]] == ["1", "0"]


def test_a_joint_that_the_real_arm_could_not_move_is_blocked_and_no_fault(tmp_path):
    actions, states = waving(seconds=5, about=HIGH, reach=0)
    times = np.arange(len(actions)) / 30
    actions[:, 0] = np.interp(times, [0, 2, 4], [0, 40, 0])
    states[:, 0] = np.interp(times - 0.11, [0, 2, 4], [0, 40, 0]).clip(max=24)
    check = checked(tmp_path, [(in_ticks(actions), in_ticks(states))])
    [span] = check.verdicts[0].blocked
    assert (span.joint, check.faults) == ("shoulder_pan", [])
    assert 1.2 < span.start_s < 1.7 < 2.4 < span.end_s < 3.1


def test_an_arm_that_the_guard_brought_slowly_to_its_leader_was_not_blocked(tmp_path):
    actions, states = waving(seconds=4, about=HIGH, reach=0)
    times = np.arange(len(actions)) / 30
    for joint, by in enumerate((-70, -30, 25)):
        states[:, joint] += np.interp(times, [0.15, 1.3], [by, 0])
    [verdict] = checked(tmp_path, [(in_ticks(actions), in_ticks(states))]).verdicts
    assert verdict.altered_frames > 20 and verdict.blocked == []
    states[:, 1] -= np.interp(times, [0.7, 1.3], [0, 15])
    [verdict] = checked(tmp_path / "stuck", [(in_ticks(actions), in_ticks(states))]).verdicts
    assert [span.joint for span in verdict.blocked] == ["shoulder_lift"]


@pytest.mark.parametrize("speed", [55, 80])
def test_a_weak_arm_that_lifts_as_fast_as_it_can_is_not_blocked(tmp_path, speed):
    actions, states = waving(seconds=4, about=WORKING, reach=0)
    times = np.arange(len(actions)) / 30
    actions[:, 2] -= 70 * (times > 1)
    states[:, 2] -= np.interp(times, [1.1, 1.1 + 70 / speed], [0, 70])
    assert checked(tmp_path, [(in_ticks(actions), in_ticks(states))]).verdicts[0].blocked == []


def test_the_command_exits_with_1_for_a_fault_and_draws_it_without_ros(tmp_path):
    episodes = [waving(1), waving(1)]
    episodes[1][0][9, 2] = np.nan
    folder, picture = write_dataset(tmp_path / "set", episodes, "v2.1"), tmp_path / "worst.png"
    program = "import sys; sys.modules['rclpy'] = None; from fomo_ros.cli.main import main; main()"
    options = ["check", folder, "--json", "--jobs", "2", "--plot", picture]
    done = subprocess.run([sys.executable, "-c", program, *options], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"Drew episode 1 in {picture}.\n")
    document = json.loads(done.stdout)
    assert [(fault["code"], fault["at_s"]) for fault in document["faults"]] == [("nan", 0.3)]
    assert [episode["frames"] for episode in document["episodes"]] == [30, 30]
    assert Image.open(picture).size == (1200, 1200)
