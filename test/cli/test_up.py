"""`fomo up` and `fomo demo`: starting, restarting and ending the nodes."""

import json
import re
import shutil
import signal
import sys
from pathlib import Path

import cv2
import pytest

from support.commands import from_home, goals, new_place, plugged_in, running
from support.graph import FOMO, fomo
from support.hosts import running_host, typed
from support.waiting import wait_for


@pytest.fixture(scope="class")
def devices(tmp_path_factory):
    with plugged_in(tmp_path_factory.mktemp("up")) as devices:
        yield devices


@pytest.fixture(scope="class")
def up(devices):
    # A user's own module must not take a library's place in the nodes.
    (devices.folder / "serial.py").write_text("raise SystemExit('not pyserial')")
    command = [Path(sys.executable).with_name("fomo"), "up", "--i-know"]
    with running(command, devices.variables, cwd=devices.folder) as up:
        up.wait_for_output("Ready: fomo on")
        yield up


class TestOnDevices:
    """These share one `fomo up`, which the last of them ends."""

    def test_it_says_where_it_is_and_sends_nothing(self, up, devices):
        assert devices.variables["FOMO_PORT"] in up.output
        assert "The gate is open" in up.output
        assert goals(devices.bus) == []

    def test_every_socket_is_on_loopback(self, up):
        sockets = [each for child in up.descendants() for each in child.net_connections("inet")]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}

    def test_a_second_one_is_refused(self, up, devices):
        second = typed("up", "--sim", **devices.variables)
        assert second.returncode == 1
        assert "already running" in second.stderr

    def test_nodes_that_die_come_back_and_work(self, up, devices):
        names = ("driver", "guard", "bridge")
        for name in names:
            up.node(name).kill()
        for name in names:
            up.wait_for_output(f"[{name}] was killed by signal 9; starting it again")
        wait_for(lambda: typed("doctor", **devices.variables).returncode == 0, "a sound graph")
        moved = typed("move", "--look", 10, 0, **devices.variables)
        assert moved.returncode == 0, moved.stdout
        assert from_home(devices.bus, "pan") == pytest.approx(10, abs=1)

    def test_ctrl_c_during_a_move_leaves_an_upright_arm_holding(self, up, devices):
        lift = json.dumps([{"joint": "elbow", "by": -90}])
        with running([*FOMO, "move", lift, "--speed", 10], devices.variables) as move:
            wait_for(lambda: from_home(devices.bus, "elbow") < -8, "the lift")
            assert up.end() == 0
            assert up.orphans() == []
            assert move.wait() == 1
        assert from_home(devices.bus, "elbow") > -80
        assert all(devices.bus[joint].torque for joint in (1, 2, 3, 4))


def test_ctrl_c_while_the_nodes_are_starting(tmp_path):
    with running([*FOMO, "up", "--sim"], new_place(tmp_path)) as up:
        up.node("bridge")
        assert up.end() == 0
        assert up.orphans() == []


def test_a_simulated_so101_whose_nodes_end_when_it_is_killed(tmp_path):
    place = new_place(tmp_path)
    with running([*FOMO, "up", "--sim", "--robot", "so101"], place) as up:
        up.wait_for_output("Ready: so101")
        grip = json.dumps([{"joint": "gripper", "by": 10}])
        moved = typed("move", grip, "--i-know", "--read", "--robot", "so101", **place)
        assert moved.returncode == 0, moved.stdout
        assert "wrist_roll" in moved.stdout
        mistaken = typed("move", "--home", "--i-know", "--robot", "fomo", **place)
        assert mistaken.returncode == 1
        assert "is so101" in mistaken.stdout
        up.end(signal.SIGKILL)
        wait_for(lambda: not up.orphans(), "the nodes' end")


def test_an_absent_port_is_named_and_waited_for(tmp_path):
    port = tmp_path / "ttyACM9"
    with running([*FOMO, "up", "--no-ros", "--port", port], new_place(tmp_path)) as up:
        up.wait_for_output("keep trying to reach the arm")
        assert str(port) in up.output.splitlines()[-1]


def test_a_parameter_out_of_bounds_ends_it(tmp_path):
    (file := tmp_path / "mine.yaml").write_text("/**:\n  ros__parameters:\n    rate: 1.0\n")
    ended = fomo("up", "--params-file", file, **new_place(tmp_path))
    assert ended.returncode == 1
    assert "Parameter rate" in ended.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sim", "--port", "/dev/arm"], "brings its own port"),
        (["--robot", "so102"], "so101"),
        (["--namespace", "my-arm"], "not a ROS name"),
    ],
)
def test_a_mistake_starts_nothing(tmp_path, options, cause):
    ended = typed("up", *options, **new_place(tmp_path))
    assert ended.returncode != 0
    assert cause in ended.stderr
    assert ended.stdout == ""


@pytest.mark.long
def test_the_demo_plays_and_leaves_a_real_arm_alone(tmp_path):
    with running_host(tmp_path, ["host"], simulated=False, i_know=True) as real:
        towards_it = real.variables | {"FOMO_PORT": real.port.path, "HOME": str(tmp_path)}
        towards_it["FOMO_NO_ROS"] = "0"
        files = set(real.home.rglob("*"))
        with running([*FOMO, "demo"], towards_it) as demo:
            demo.wait_for_output("take a photo\n")
            assert demo.wait() == 0
            assert demo.orphans() == []
        assert goals(real.bus) == []
        new = set(real.home.rglob("*")) - files
        assert {file.name for file in new} <= {"health.json", ".health.json.lock"}  # its own
    assert demo.output.count("[simulated]") == 4
    pan, tilt = (re.search(rf"{j} \S+ \((\S+)°", demo.output)[1] for j in ("pan", "tilt"))
    assert (float(pan), float(tilt)) == pytest.approx((40, 15), abs=1.5)
    photo = Path(demo.output.split("The photo is ")[1].strip())
    assert cv2.imread(str(photo)).std() > 10
    shutil.rmtree(photo.parents[1])
