import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
import scservo_sdk

from fomo_ros.bus.registers import Register
from fomo_ros.sim.arm_state import ArmStateFile
from fomo_ros.sim.physics.props import CUBES
from fomo_ros.sim.physics.world_state import whereabouts
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Refusal
from support.waiting import PATIENCE, wait_for

FOMO = load_profile("fomo")
PAN = 5


@pytest.fixture
def start(tmp_path):
    """Start the simulator on `tmp_path`, and return once it serves or has ended."""

    def started(*extra, http_port=0, **variables):
        port = tmp_path / "servos"
        port.unlink(missing_ok=True)
        command = [sys.executable, "-m", "fomo_ros.sim.arm", "--home", tmp_path, "--port", port]
        command += ["--camera-port", tmp_path / "nicla", "--http-port", str(http_port), *extra]
        process = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=os.environ | variables
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        wait_for(lambda: port.exists() or process.poll() is not None)
        return process

    with ExitStack() as stack:
        yield started


def servos_at(path):
    port = scservo_sdk.PortHandler(str(path))
    port.openPort()
    port.setPacketTimeout = lambda _: port.setPacketTimeoutMillis(PATIENCE * 1000)
    return scservo_sdk.sms_sts(port)


def ending(process):
    complaint = process.communicate(timeout=PATIENCE)[1]
    return process.returncode, complaint


def test_the_arm_stays_as_it_was_left_even_after_a_kill(start, tmp_path):
    first = start()
    servos = servos_at(tmp_path / "servos")
    servos.unLockEprom(1)
    servos.write2ByteTxRx(1, Register.MIN_LIMIT.address, 900)
    servos.WritePosEx(PAN, 2560, 2000, 100)
    saved = tmp_path / "sim-arm.json"
    wait_for(lambda: json.loads(saved.read_text())["fomo"]["pan"]["degrees"] == 225)
    servos.portHandler.closePort()
    first.kill()
    first.wait()
    start()
    servos = servos_at(tmp_path / "servos")
    assert servos.ReadPos(PAN)[0] == 2560
    assert [servos.read1ByteTxRx(each, Register.TORQUE.address)[0] for each in (1, PAN)] == [0, 1]
    assert servos.read2ByteTxRx(1, Register.MIN_LIMIT.address)[0] == 900
    servos.portHandler.closePort()
    assert not (tmp_path / "calib.json").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_quietly_and_takes_the_links_away(start, tmp_path, number):
    process = start("--seed-calibration", "--ros-args", "-r", "__ns:=/left")
    assert json.loads((tmp_path / "calib.json").read_text())["servos"]["5"]["home_deg"] == 187.82
    process.send_signal(number)
    assert ending(process) == (0, "")
    assert not (tmp_path / "servos").is_symlink()
    assert not (tmp_path / "nicla").is_symlink()


def test_the_physics_runs_behind_the_same_wires_and_says_where_things_are(start, tmp_path):
    process = start("--physics", "--robot", "so101")
    servos = servos_at(tmp_path / "servos")
    goal = servos.ReadPos(3)[0] - 500
    servos.WritePosEx(3, goal, 2000, 100)
    wait_for(lambda: 3 < servos.ReadPos(3)[0] - goal < 40 and not servos.ReadMoving(3)[0])
    servos.portHandler.closePort()
    red = whereabouts(tmp_path)["red"]
    assert red.position[:2] == pytest.approx([CUBES[0].x, CUBES[0].y], abs=1e-3)
    assert not red.in_bowl
    process.terminate()
    assert ending(process) == (0, "")


def test_an_orphan_ends_and_a_calibration_is_never_replaced(start, tmp_path):
    (tmp_path / "calib.json").write_text("mine")
    assert ending(start("--seed-calibration", FOMO_PARENT_PID="0")) == (0, "")
    assert (tmp_path / "calib.json").read_text() == "mine"


def test_a_taken_http_port_is_named(start):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        number = taken.getsockname()[1]
        code, complaint = ending(start(http_port=number))
    assert code == 3
    assert f"cannot listen on port {number}" in complaint


def test_a_damaged_state_is_named_and_kept(start, tmp_path):
    (tmp_path / "sim-arm.json").write_text('{"fomo": {"base"')
    code, complaint = ending(start())
    assert code == 3
    assert "sim-arm.json is damaged" in complaint
    assert (tmp_path / "sim-arm.json").read_text() == '{"fomo": {"base"'


@pytest.mark.parametrize("change", [{"degrees": float("nan")}, {"torque": 1}, {"max_limit": 5000}])
def test_an_impossible_servo_is_named(tmp_path, change):
    state = ArmStateFile(tmp_path, FOMO)
    state.save(state.load())
    document = json.loads(state.path.read_text())
    document["fomo"]["elbow"] |= change
    state.path.write_text(json.dumps(document))
    with pytest.raises(Refusal, match="elbow"):
        state.load()


def test_two_robots_take_turns_in_one_folder(tmp_path):
    for robot, degrees in (("fomo", 150), ("so101", 200)):
        state = ArmStateFile(tmp_path, load_profile(robot))
        servos = state.load()
        servos[0].move_by_hand(degrees)
        state.save(servos)
    assert ArmStateFile(tmp_path, FOMO).load()[0].degrees == pytest.approx(150)


@pytest.mark.parametrize(
    ("options", "reading"), [(("--volts", "4.7"), 47), (("--physics", "--volts", "12"), 120)]
)
def test_the_servos_read_the_chosen_supply_and_are_made_for_it(start, tmp_path, options, reading):
    start(*options)
    servos = servos_at(tmp_path / "servos")
    assert servos.read1ByteTxRx(PAN, Register.VOLTAGE.address) == (reading, 0, 0)
