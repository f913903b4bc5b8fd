"""`make lerobot-check`: LeRobot's own commands, unmodified, with the plugin and simulated servos.

LeRobot takes 2 GB, so this file's name keeps it out of `make test`.
"""

import json
import re
import signal
from contextlib import ExitStack

import numpy as np
import pytest

from fomo_ros.lerobot.units import MOTORS
from fomo_ros.settings import SIDES
from support.hosts import fomo
from support.lerobot_desk import PROFILE, RAISED, SWING, Desk, goals, is_limp
from support.waiting import wait_for

pytestmark = pytest.mark.timeout(900)

UNDER_THE_TABLE = [180, 265, 200, 200, 200, RAISED[5]]


@pytest.fixture
def desk(tmp_path):
    with ExitStack() as stack:
        yield Desk(tmp_path, stack)


def assert_swung_and_folded(bus):
    pans = goals(bus, 1)
    assert (min(pans), max(pans)) == pytest.approx((180 - SWING, 180 + SWING), abs=2)
    assert goals(bus, 2)[-1] == pytest.approx(PROFILE.joints[1].sim_rest, abs=1)
    assert is_limp(bus)
    bus.take_writes()


def wait_until_raised(bus):
    wait_for(lambda: abs(bus[2].degrees - RAISED[1]) < 2, "the arm to follow", 90)


def test_a_first_teleoperation_needs_the_type_and_two_answers(desk):
    output = desk.teleoperate(typed="y\ny\n")
    assert "Does it have room?" in output and "Is the arm folded" in output
    assert_swung_and_folded(desk.follower)


@pytest.mark.parametrize("flag", ["i_know=false", "max_relative_target=-5"])
def test_a_refusal_is_one_line_and_nothing_moves(desk, flag):
    output = desk.admitted().teleoperate(f"--robot.{flag}", fails=True)
    (line,) = re.findall("fomo: .*", output)
    assert flag.partition("=")[0] in line and "Traceback" not in output
    assert not goals(desk.follower, 1)


def test_a_data_set_holds_what_the_arm_was_told_and_the_log_names_the_episode(desk):
    recording = desk.admitted().start(*desk.recording(episodes=2, seconds=6))
    wait_until_raised(desk.follower)
    recording.wait_for_output("Recording episode 1")
    desk.leader.pose = UNDER_THE_TABLE
    assert recording.process.wait(300) == 0
    deepest = max(goals(desk.follower, 2))
    assert_swung_and_folded(desk.follower)

    info = json.loads((desk.data / "meta/info.json").read_text())
    assert (info["robot_type"], info["total_episodes"]) == ("so_follower", 2)
    assert info["features"]["observation.state"]["names"] == [f"{name}.pos" for name in MOTORS]
    data = {key: np.array(column) for key, column in desk.recorded().items()}
    free, limited = (data["action"][data["episode_index"] == index] for index in (0, 1))
    # The leader's values are LeRobot's own, so this judges our units by theirs.
    assert data["observation.state"][len(free) - 1][1:] == pytest.approx(free[-1][1:], abs=0.7)
    assert len(np.unique(free[:, 1:], axis=0)) == 1
    lift = RAISED[1] + limited[:, 1] - free[0, 1]
    assert lift.max() == pytest.approx(deepest, abs=3) and deepest < UNDER_THE_TABLE[1] - 15
    log = fomo("log", FOMO_HOME=str(desk.home)).stdout
    assert "in episode 1 of local/guarded: keep_out" in log and "episode 0" not in log

    replay = "lerobot-replay", *desk.robot, *desk.data_set, "--play_sounds=false"
    desk.run(*replay, "--dataset.episode=0")
    assert_swung_and_folded(desk.follower)


def test_a_hot_servo_is_announced_and_the_last_line_is_true(desk):
    run = desk.admitted().start("lerobot-teleoperate", *desk.robot, *desk.teleop)
    wait_until_raised(desk.follower)
    desk.follower[2].temperature = 56
    run.wait_for_output("shoulder_lift (servo 2) is at 5")
    desk.follower[2].temperature = 67
    assert run.process.wait(120) == run.wait() == 1
    (line,) = re.findall("fomo: .*", run.output)
    assert "°C" in line and line.endswith("The arm is folded.")
    assert desk.follower[2].degrees == pytest.approx(PROFILE.joints[1].sim_rest, abs=5)
    wait_for(lambda: is_limp(desk.follower), "the folded arm to go limp")


def test_two_arms_are_recorded_with_the_stock_pairs_keys(tmp_path):
    with ExitStack() as stack:
        desk = Desk(tmp_path, stack, SIDES).admitted()
        desk.leaders[1].pose = [*RAISED[:4], 150, RAISED[5]]
        desk.run(*desk.recording(episodes=1, seconds=7))
        assert [min(goals(bus, 5)) for bus in desk.followers] == pytest.approx([180, 150], abs=1)
        for bus in desk.followers:
            assert_swung_and_folded(bus)
    info = json.loads((desk.data / "meta/info.json").read_text())
    assert info["robot_type"] == "bi_so_follower"
    names = [f"{side}_{name}.pos" for side in SIDES for name in MOTORS]
    assert info["features"]["action"]["names"] == names


def test_ctrl_c_folds_and_another_stops_the_fold(desk):
    run = desk.admitted().start("lerobot-teleoperate", *desk.robot, *desk.teleop)
    wait_until_raised(desk.follower)
    run.process.send_signal(signal.SIGINT)
    desk.interrupt_the_fold(run)
