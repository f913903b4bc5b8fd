"""`make lerobot-check`: LeRobot's own commands, unmodified, with the plugin and simulated servos.

LeRobot takes 2 GB, so this file's name keeps it out of `make test`. Both arms are served here, on
pseudo-terminals; the plugin starts the local host itself, in LeRobot's interpreter.
"""

import json
import math
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from fomo_ros.lerobot.units import MOTORS
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import calibrate_like_lerobot, folded_servos, seed_calibration
from fomo_ros.store.profiles import load_profile

pytestmark = pytest.mark.timeout(900)

BIN = Path(os.environ["LEROBOT_ENV"]).absolute() / "bin"
PROFILE = load_profile("so101")
RAISED = [180, 150, 200, 200, 180, 230]  # servo degrees
SWING = 25  # degrees of pan
READ_DATA_SET = """
import json, sys
from lerobot.datasets.lerobot_dataset import LeRobotDataset
data = LeRobotDataset("local/guarded", root=sys.argv[1])
columns = {key: [row.tolist() for row in data.hf_dataset[key]] for key in sys.argv[2:]}
print(json.dumps({"shape": list(data[0]["observation.images.top"].shape), **columns}))
"""


class Leader(SimBus):
    """A limp arm, in a hand that holds it at `pose` and swings its pan."""

    pose = RAISED

    def receive(self, data, now):
        for servo, degrees in zip(self.servos, self.pose, strict=True):
            servo.move_by_hand(degrees + SWING * math.sin(2 * now) * (servo.id == 1))
        super().receive(data, now)


class Follower(SimBus):
    """It notes the goals of the pan and of the lift."""

    def __init__(self, servos):
        super().__init__(servos)
        self.goals = []

    def receive(self, data, now):
        super().receive(data, now)
        if self[1].torque:
            self.goals.append((self[1].goal_degrees, self[2].goal_degrees))


class Desk:
    """Two calibrated arms, and a shell in which LeRobot finds their files by id."""

    def __init__(self, folder, stack):
        self.folder = folder
        self.leader, self.follower = (
            Leader(folded_servos(PROFILE)),
            Follower(folded_servos(PROFILE)),
        )
        self.flags = {}
        for role, bus, place, kind in (
            ("teleop", self.leader, "teleoperators/so_leader", "so101_leader"),
            ("robot", self.follower, "robots/so_follower", "fomo_follower"),
        ):
            file = folder / "lerobot/calibration" / place / "mine.json"
            file.parent.mkdir(parents=True)
            file.write_text(json.dumps(calibrate_like_lerobot(PROFILE, bus.servos)))
            port = stack.enter_context(ServoPort(bus, folder / role))
            self.flags[role] = [f"--{role}.type={kind}", f"--{role}.port={port.path}"]
            self.flags[role].append(f"--{role}.id=mine")
        ours = ("PYTHON", "_ROS_WHEELS", "LD_LIBRARY_PATH", "DISPLAY")
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith(ours)} | {
            "FOMO_HOME": str(folder / "fomo"),
            "HF_HOME": str(folder / "hub"),
            "HF_LEROBOT_HOME": str(folder / "lerobot"),
            "HF_HUB_OFFLINE": "1",
            "PYTHONPATH": str(Path(__file__).parent),
        }

    def run(self, program, *arguments, typed=None, fails=False):
        """The program's output. What is `typed` reaches it from a terminal."""
        keyboard, terminal = os.openpty()
        os.write(keyboard, (typed or "").encode())
        ended = subprocess.run(
            [BIN / program, *map(str, arguments)],
            cwd=self.folder,
            env=self.variables,
            stdin=terminal if typed else subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        os.close(keyboard)
        os.close(terminal)
        assert bool(ended.returncode) == fails, ended.stderr[-4000:]
        return ended.stdout if program == "python" else ended.stdout + ended.stderr

    def teleoperate(self, *flags, **how):
        arms = *self.flags["robot"], *self.flags["teleop"]
        return self.run("lerobot-teleoperate", *arms, "--teleop_time_s=8", *flags, **how)

    def assert_swung_and_folded(self):
        pans = [pan for pan, _ in self.follower.goals]
        assert (min(pans), max(pans)) == pytest.approx((180 - SWING, 180 + SWING), abs=2)
        assert self.follower.goals[-1] == pytest.approx((180, PROFILE.joints[1].sim_rest), abs=1)
        assert not any(servo.torque for servo in self.follower.servos)
        self.follower.goals.clear()


@pytest.fixture
def desk(tmp_path):
    with ExitStack() as stack:
        yield Desk(tmp_path, stack)


def test_a_first_teleoperation_needs_the_type_and_two_answers(desk):
    output = desk.teleoperate(typed="y\ny\n")
    assert "Does it have room?" in output and "Is the arm folded" in output
    desk.assert_swung_and_folded()


def test_without_a_person_nothing_moves(desk):
    seed_calibration(desk.folder / "fomo", PROFILE)
    assert "--robot.i_know=true" in desk.teleoperate(fails=True)
    assert desk.follower.goals == []


def test_a_leader_under_the_table_is_not_followed_there(desk):
    seed_calibration(desk.folder / "fomo", PROFILE)
    desk.leader.pose = [180, 250, 200, 200, 200, RAISED[5]]
    output = desk.teleoperate(
        *("--robot.i_know=true", "--robot.disable_torque_on_disconnect=false"),
        *("--robot.use_degrees=false", "--teleop.use_degrees=false"),
    )
    assert "the guard holds" in output and "keep_out" in output
    assert 170 < max(lift for _, lift in desk.follower.goals) < 235
    assert desk.follower[2].torque
    assert desk.follower[5].goal_degrees == pytest.approx(200, abs=0.3)
    assert desk.follower[6].goal_degrees == pytest.approx(RAISED[5], abs=0.3)


def test_two_episodes_with_a_camera_are_recorded_and_one_is_replayed(desk):
    seed_calibration(desk.folder / "fomo", PROFILE)
    root, camera = desk.folder / "data", {"type": "grey", "width": 64, "height": 48, "fps": 30}
    common = [*desk.flags["robot"], "--robot.i_know=true", "--play_sounds=false"]
    common += ["--dataset.repo_id=local/guarded", f"--dataset.root={root}"]
    desk.run(
        "lerobot-record",
        *common,
        *desk.flags["teleop"],
        "--robot.discover_packages_path=grey_camera",
        f"--robot.cameras={json.dumps({'top': camera})}",
        *("--dataset.single_task=swing", "--dataset.push_to_hub=false", "--dataset.video=false"),
        *("--dataset.num_episodes=2", "--dataset.episode_time_s=7", "--dataset.reset_time_s=1"),
    )
    desk.assert_swung_and_folded()

    info = json.loads((root / "meta/info.json").read_text())
    assert (info["robot_type"], info["total_episodes"]) == ("so_follower", 2)
    assert info["features"]["observation.state"]["names"] == [f"{name}.pos" for name in MOTORS]
    data = json.loads(desk.run("python", "-c", READ_DATA_SET, root, "action", "observation.state"))
    assert data["shape"] == [3, 48, 64]
    # The leader's values are LeRobot's own, so this judges our units by theirs.
    assert data["observation.state"][-1][1:] == pytest.approx(data["action"][-1][1:], abs=0.7)

    desk.run("lerobot-replay", *common, "--dataset.episode=1")
    desk.assert_swung_and_folded()
