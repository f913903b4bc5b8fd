"""Arms on pseudo-terminals, and a shell in which LeRobot's own commands find them.

The plugin starts the local host itself, in LeRobot's interpreter.
"""

import json
import math
import os
import re
import signal
import subprocess
from functools import partial
from pathlib import Path

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.sim.nicla.board import SimNicla
from fomo_ros.sim.physics.view import WorldView
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import calibrate_like_lerobot, folded_servos, seed_calibration
from fomo_ros.store.profiles import load_profile
from support.commands import running
from support.hosts import fomo
from support.waiting import wait_for

BIN = Path(os.environ["LEROBOT_ENV"]).absolute() / "bin"
PROFILE = load_profile("so101")
RAISED = [180, 150, 200, 200, 180, 230]  # servo degrees
SWING = 25  # degrees of pan
CAMERA = "--robot.cameras=" + json.dumps(
    {"top": {"type": "fomo", "width": 64, "height": 48, "fps": 30}}
)
_WITHOUT_FFMPEG = re.compile(r"\[start of libtorchcodec.*?\[end of libtorchcodec", re.DOTALL)
_READ_DATA_SET = """
import json, sys
from lerobot.datasets.lerobot_dataset import LeRobotDataset
data = LeRobotDataset("local/guarded", root=sys.argv[1])
keys = "episode_index", "action", "observation.state"
found = {key: [row.tolist() for row in data.hf_dataset[key]] for key in keys}
last = data[len(data) - 1]
print(json.dumps(found | {key: last[key].tolist() for key in data.meta.camera_keys}))
"""


class Leader(SimBus):
    """A limp arm, in a hand that holds it at `pose` and swings its pan."""

    pose = RAISED

    def __init__(self):
        super().__init__(folded_servos(PROFILE), record=0)

    def receive(self, data, now):
        for servo, degrees in zip(self.servos, self.pose, strict=True):
            servo.move_by_hand(degrees + SWING * math.sin(2 * now) * (servo.id == 1))
        super().receive(data, now)


class Desk:
    """A leader and a follower, or two of each. With a `world` the follower is under physics."""

    def __init__(self, folder, stack, sides=("",), world=None, record=100_000):
        self.folder, self.home, self._stack = folder, folder / "fomo", stack
        self.data = folder / "data"
        ours = ("PYTHON", "_ROS_WHEELS", "LD_LIBRARY_PATH", "DISPLAY")
        self._inherited = [name for name in os.environ if name.startswith(ours)]
        self.variables = {
            "FOMO_HOME": str(self.home),
            "FOMO_WEBCAM": "off",
            "HF_HOME": str(folder / "hub"),
            "HF_LEROBOT_HOME": str(folder / "lerobot"),
            "HF_HUB_OFFLINE": "1",
            "OMP_NUM_THREADS": "1",
        }
        self.leaders = [Leader() for _ in sides]
        self.followers = [
            world.bus if world else SimBus(folded_servos(PROFILE), record=record) for _ in sides
        ]
        self.leader, self.follower = self.leaders[0], self.followers[0]
        two = len(sides) == 2
        self.teleop = self._flags("teleop", "bi_so_leader" if two else "so101_leader", sides)
        # Unlike a real one, this leader waits for a core, and LeRobot gives it 50 ms a try.
        for side in sides:
            self.teleop.append(f"--teleop.{side and f'{side}_arm_config.'}num_read_retries=40")
        self.robot = self._flags("robot", "bi_fomo_follower" if two else "fomo_follower", sides)
        self._sides = sides
        if world:
            view = partial(WorldView, world)
            camera = SimNicla(PROFILE, world.servos, folder / "camera", view=view)
            self.variables["FOMO_WEBCAM"] = f"{stack.enter_context(camera).url}/stream"

    def admitted(self):
        """As after the first run's two answers."""
        for side in self._sides:
            seed_calibration(self.home / "robots" / side if side else self.home, PROFILE)
        self.robot.append("--robot.i_know=true")
        return self

    def _flags(self, role, kind, sides):
        place = "robots/so_follower" if role == "robot" else "teleoperators/so_leader"
        flags = [f"--{role}.type={kind}", f"--{role}.id=mine"]
        for side, bus in zip(
            sides, self.followers if role == "robot" else self.leaders, strict=True
        ):
            file = self.folder / "lerobot/calibration" / place / f"mine_{side}".strip("_")
            file.parent.mkdir(parents=True, exist_ok=True)
            document = calibrate_like_lerobot(PROFILE, bus.servos)
            file.with_suffix(".json").write_text(json.dumps(document))
            port = self._stack.enter_context(ServoPort(bus, self.folder / f"{role}{side}"))
            flags.append(f"--{role}.{side and f'{side}_arm_config.'}port={port.path}")
        return flags

    def words(self, program, *arguments):
        unset = [word for name in self._inherited for word in ("-u", name)]
        return ["env", "-C", self.folder, *unset, BIN / program, *map(str, arguments)]

    def run(self, program, *arguments, typed=None, fails=False):
        """The program's output. What is `typed` reaches it from a terminal."""
        keyboard, terminal = os.openpty()
        os.write(keyboard, (typed or "").encode())
        ended = subprocess.run(
            self.words(program, *arguments),
            env=os.environ | self.variables,
            stdin=terminal if typed else subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        os.close(keyboard)
        os.close(terminal)
        assert bool(ended.returncode) == fails, ended.stderr[-4000:]
        return ended.stdout if program == "python" else ended.stdout + ended.stderr

    def start(self, program, *arguments):
        words = [*map(str, self.words(program, *arguments))]
        run = self._stack.enter_context(running(words, self.variables))
        # Where FFmpeg is missing, LeRobot prints tracebacks of its own and goes on.
        self._stack.callback(lambda: setattr(run, "output", _WITHOUT_FFMPEG.sub("", run.output)))
        return run

    def interrupt_the_fold(self, run):
        """Ctrl-C leaves the arm holding, and watched. It is then put away."""
        run.wait_for_output("Folding the arm")
        self.follower.take_writes()
        wait_for(lambda: len(set(goals(self.follower, 2))) > 3, "the fold to begin")
        run.process.send_signal(signal.SIGINT)
        run.wait_for_output("Ctrl-C stopped the fold. The arm holds")
        run.process.wait(60)
        assert self.follower[2].goal_degrees > PROFILE.joints[1].sim_rest + 20
        self.put_away()

    def put_away(self):
        assert not is_limp(self.follower)
        assert fomo("move", "--home", "--i-know", **self.variables).returncode == 0
        wait_for(lambda: is_limp(self.follower), "the folded arm to go limp")

    def teleoperate(self, *flags, **how):
        arms = *self.robot, *self.teleop
        return self.run("lerobot-teleoperate", *arms, "--teleop_time_s=6", *flags, **how)

    def recording(self, episodes, seconds, pause=1):
        """The words of a lerobot-record."""
        return (
            *("lerobot-record", *self.robot, *self.teleop, *self.data_set, "--play_sounds=false"),
            *("--dataset.single_task=swing", "--dataset.push_to_hub=false"),
            *("--dataset.video=false", f"--dataset.num_episodes={episodes}"),
            *(f"--dataset.episode_time_s={seconds}", f"--dataset.reset_time_s={pause}"),
        )

    @property
    def data_set(self):
        return "--dataset.repo_id=local/guarded", f"--dataset.root={self.data}"

    def recorded(self):
        """The data set's columns as LeRobot reads them, and its last picture."""
        return json.loads(self.run("python", "-c", _READ_DATA_SET, self.data))


def goals(bus, servo_id):
    """Those that one servo was sent, in degrees."""
    return [
        w.goal * DEGREES_PER_TICK for w in bus.writes if w.id == servo_id and w.goal is not None
    ]


def is_limp(bus):
    return not any(servo.torque for servo in bus.servos)
