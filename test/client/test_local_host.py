"""The local host as a process: what it loads, who may reach it, and its death."""

import json
import os
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from fomo_ros.link.addresses import address_file
from fomo_ros.link.channel import dial
from fomo_ros.settings import runtime_folder
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import MoveRequest
from support.commands import from_home, goals, new_place, running, wait_until_turning, without
from support.hosts import running_host
from support.waiting import wait_for
from support.wall_clock import WallClock

SLOW_TURN = {"look": {"pan": 150}, "speed_dps": 5, "i_know": True}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("host")) as host:
        yield host


@pytest.fixture
def host(shared):
    shared.rest()
    return shared


def test_it_loads_no_ros_and_listens_to_its_own_user_alone(host):
    process = psutil.Process(host.pid())
    mapped = " ".join(each.path for each in process.memory_maps())
    assert [name for name in ("rclpy", "librcl", "/scipy/", "pydantic") if name in mapped] == []
    assert [each for each in process.net_connections("inet") if each.status == "LISTEN"] == []
    assert stat.S_IMODE(runtime_folder().stat().st_mode) == 0o700


def test_a_folder_that_others_can_enter_is_refused(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setenv("FOMO_RUNTIME", str(tmp_path))
    with pytest.raises(Refusal, match="another user"):
        runtime_folder()


@pytest.mark.parametrize("flags", [[], ["--no-ros"]])
def test_a_second_host_of_either_kind_is_refused(host, flags):
    ended = host.fomo("up", *flags, FOMO_NO_ROS="0")
    assert ended.returncode == 1 and "already running" in ended.stderr


def test_a_caller_with_ros_or_without_finds_it(host, tmp_path):
    for variables in ({"FOMO_NO_ROS": "0"}, without(tmp_path, "rclpy") | {"FOMO_NO_ROS": "0"}):
        assert host.fomo("stop", **variables, TMPDIR=str(tmp_path)).returncode == 0


@pytest.mark.parametrize("message", [b"\xff", b"[]", b'{"kind": "PlayRequest"}'])
def test_a_request_that_cannot_be_read_is_answered(host, message):
    channel = dial(address_file("bridge", int(os.environ["ROS_DOMAIN_ID"]), host.namespace))
    answer = json.loads(channel.exchange(message, "It"))
    assert answer["outcome"]["code"] == "bad_argument"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_its_end_drops_nothing_and_blocks_no_successor(host, number):
    host.client.move(rel={"elbow": -20}, speed_dps=90, i_know=True)
    with ThreadPoolExecutor() as threads:
        moving = threads.submit(host.client.move, **SLOW_TURN)
        wait_until_turning(host.bus)
        host.kill(number=number)
        assert moving.exception().code in (Code.UNCONFIRMED, Code.INTERRUPTED)
    host.wait_until_ready()
    assert not any(write.torque == 0 for write in host.bus.writes)
    assert from_home(host.bus, "elbow") == pytest.approx(-20, abs=1)
    assert not host.client.state().busy


def test_a_step_back_of_the_wall_clock_changes_nothing(tmp_path):
    clock = WallClock(tmp_path)
    with running_host(tmp_path, ["host"], environment=clock.variables) as host:
        with ThreadPoolExecutor() as threads:
            moving = threads.submit(host.client.move, look={"pan": 30}, speed_dps=20, i_know=True)
            wait_until_turning(host.bus)
            clock.step(-30)
            assert moving.result().outcome.ok
        assert host.client.move().servos


def test_without_rclpy_a_program_starts_it(tmp_path):
    program = """
from fomo_ros.client import connect
arm = connect(sim=True, robot="so101")
arm.move(by={"shoulder_pan": 10}, i_know=True)
print("pan", round(arm.move().servos[0].position_deg))
"""
    variables = new_place(tmp_path) | without(tmp_path, "rclpy", "fomo_msgs")
    with running([sys.executable, "-c", program], variables) as script:
        assert script.wait() == 0
    assert "pan 190" in script.output


def test_with_the_shipped_patience_a_silent_servo_ends_a_move(tmp_path):
    with running_host(tmp_path, ["host"], environment={"FOMO_SILENT_AFTER": ""}) as host:
        # On a busy machine the simulated servos are late by themselves now and then.
        wait_for(lambda: host.client.request(MoveRequest(by={"pan": 3}, i_know=True)).outcome.ok)
        with ThreadPoolExecutor() as threads:
            host.bus.take_writes()
            moving = threads.submit(host.client.move, **SLOW_TURN)
            wait_for(lambda: moving.done() or goals(host.bus), "the first goal")
            host.bus[1].silent = True
            assert moving.exception().code is Code.SERVO_SILENT
        assert from_home(host.bus, "pan") < 30
