"""`fomo setup` on a terminal, with simulated servos behind a port of their own."""

import os
import pty
import select
import subprocess
from contextlib import closing, contextmanager

import pytest

from fomo_ros.bus.ids import renumber
from fomo_ros.bus.link import Bus
from fomo_ros.bus.registers import Register
from fomo_ros.hosts.bringup.plan import ArmOptions, arm_plan
from fomo_ros.sim.servos.bus import MemoryWire, SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.store.preferences import Preferences, save_preferences
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Refusal
from support.hosts import FOMO, fomo, unique_namespace
from support.lerobot_files import known_to_lerobot
from support.waiting import PATIENCE

SO101 = load_profile("so101")


class Terminal:
    def __init__(self, screen, process):
        self._screen, self.process, self._unread = screen, process, ""

    def sees(self, words):
        """What was shown until these words."""
        while words not in self._unread:
            assert select.select([self._screen], [], [], PATIENCE)[0], self._unread
            self._unread += os.read(self._screen, 4096).decode(errors="replace")
        before, _, self._unread = self._unread.partition(words)
        return before

    def answers(self, question, answer=""):
        before = self.sees(question)
        os.write(self._screen, f"{answer}\n".encode())
        return before


@contextmanager
def setting_up(variables, *arguments):
    screen, device = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
    process = subprocess.Popen([*FOMO, "setup", *arguments], env=os.environ | variables, **streams)
    try:
        yield Terminal(screen, process)
    finally:
        process.terminate()
        process.wait(PATIENCE)
        os.close(screen)
        os.close(device)


@pytest.fixture
def variables(tmp_path):
    return {
        "FOMO_HOME": str(tmp_path / "home"),
        "FOMO_NAMESPACE": unique_namespace(),
        "FOMO_NO_ROS": "1",
        "FOMO_WEBCAM": "off",
        "HF_LEROBOT_CALIBRATION": str(tmp_path / "lerobot"),
    }


def as_lerobot_leaves_it(cache):
    bus = SimBus(folded_servos(SO101))
    mine = known_to_lerobot(cache / "robots/so_follower/mine.json", bus)
    mine.with_name("another.json").write_text(mine.read_text().replace('set": 0', 'set": 9'))
    return bus


def test_it_takes_a_lerobot_arm_to_its_first_move_and_no_flag_is_needed_after(tmp_path, variables):
    bus = as_lerobot_leaves_it(tmp_path / "lerobot")
    with ServoPort(bus, tmp_path / "servos") as port:
        with setting_up(variables, "--port", str(tmp_path / "typo")) as terminal:
            terminal.answers("[so101]", "so102")
            assert "No robot is called 'so102'" in terminal.answers("[so101]")
            assert "does not exist" in terminal.answers("Type the port's path", port.path)
            terminal.answers("Use the servo adapter")
            assert "All the servos answer" in terminal.answers("Remember so101")
            assert "another.json" not in terminal.answers("mine.json?")
            assert "Calibrated" in terminal.sees("Is the base clamped")
            assert not any(write.goal for write in bus.writes)
            terminal.answers("[y/N]", "y")
            terminal.sees("Done.")
            assert terminal.process.wait(PATIENCE) == 0
        wrist = [write.goal for write in bus.writes if write.id == 4 and write.goal]
        assert wrist[-1] - min(wrist) > 200 and not any(servo.torque for servo in bus.servos)
        moved = fomo(
            "move", '[{"joint": "gripper", "by": 20}]', "--i-know", **variables, FOMO_PORT=""
        )
        assert moved.returncode == 0 and bus[6].degrees == pytest.approx(200, abs=1)


def test_the_leader_is_named_by_its_file_and_left_alone(tmp_path, variables):
    bus = SimBus(folded_servos(SO101))
    file = known_to_lerobot(tmp_path / "lerobot/teleoperators/so_leader/black.json", bus)
    with (
        ServoPort(bus, tmp_path / "servos") as port,
        setting_up(variables, "--robot", "so101", "--port", port.path) as terminal,
    ):
        terminal.answers("Use the servo adapter")
        assert str(file) in terminal.sees("Swap the two ports")
        assert terminal.process.wait(PATIENCE) == 1
    assert not bus.writes and not list((tmp_path / "home").rglob("*.json"))


def test_new_servos_get_their_ids_one_at_a_time_and_a_no_ends_it(tmp_path, variables):
    servos = [SimServo(1, joint.sim_rest + joint.id) for joint in SO101.joints]
    bus = SimBus(servos)

    def connect(*some):
        for servo in servos:
            servo.silent = servo not in some

    with (
        ServoPort(bus, tmp_path / "servos") as port,
        setting_up(variables, "--robot", "so101", "--port", port.path) as terminal,
    ):
        terminal.answers("Use the servo adapter")
        assert "No answer from" in terminal.answers("Are the servos new?", "y")
        terminal.answers("servo of gripper connected?")
        terminal.sees("More than one servo answers")
        for joint, servo in reversed(list(zip(SO101.joints, servos, strict=True))):
            connect(servo)
            terminal.answers(f"servo of {joint.name} connected?")
            terminal.sees(f"now has id {joint.id}")
        connect(*servos)
        terminal.answers("Ready?")
        assert "All the servos answer" in terminal.answers("Remember so101", "n")
        terminal.answers("Measure it by hand?", "n")
        assert terminal.process.wait(PATIENCE) == 1
    bus.power_cycle()
    assert [(servo.id, servo.get(Register.LOCK)) for servo in servos] == [(i, 1) for i in SO101.ids]
    assert not any(write.goal for write in bus.writes)
    assert not [*(tmp_path / "home").rglob("calib.json"), *(tmp_path / "home").rglob("setup.json")]


@pytest.mark.parametrize(("ids", "reason"), [([], "No servo answers"), ([1, 2], "More than one")])
def test_an_id_is_given_only_to_a_servo_that_is_alone(ids, reason):
    servos = SimBus([SimServo(each, 180) for each in ids])
    with closing(Bus(MemoryWire(servos, lambda: 0))) as bus, pytest.raises(Refusal, match=reason):
        renumber(bus, 5)
    assert servos.writes == ()


def test_a_servo_with_an_unusual_id_is_found():
    servos = SimBus([SimServo(200, 180)])
    assert renumber(Bus(MemoryWire(servos, lambda: 0)), 5) == 200 and servos.servos[0].id == 5


def test_what_is_remembered_yields_to_what_is_said_and_never_reaches_a_simulation(
    tmp_path, monkeypatch
):
    def driver(**options):
        plan = arm_plan(ArmOptions(home=str(tmp_path), **options))
        given = next(each.parameters for each in plan.processes if each.name == "driver")
        return given["robot"], given.get("port")

    save_preferences(str(tmp_path), "", Preferences("so101", "/dev/mine"))
    assert driver() == ("so101", None)  # the driver reads FOMO_PORT itself
    monkeypatch.delenv("FOMO_PORT")
    assert driver() == ("so101", "/dev/mine")
    assert driver(robot="fomo", port="/dev/other") == ("fomo", "/dev/other")
    assert driver(namespace="left") == ("fomo", None)
    assert "sim-" in driver(sim=True)[1]
