"""A real arm's host that a caller has started stays for as long as the arm needs it."""

import signal
import sys

import pytest

from support.commands import from_home, is_alive, plugged_in, running, wait_until_turning
from support.hosts import FOMO, fomo
from support.waiting import wait_for

LIFT = """
from fomo_ros.client import connect
arm = connect()
arm.move(rel={"elbow": -9}, speed_dps=90)
print("lifted", flush=True)
input()
"""


def leave_it_up(script):
    """The processes that the script has left behind."""
    script.wait_for_output("lifted")
    processes = script.descendants()
    script.process.stdin.write("\n")
    script.process.stdin.flush()
    assert script.wait() == 0 and "its host stays" in script.output
    assert all(map(is_alive, processes))
    return processes


@pytest.fixture
def devices(tmp_path):
    with plugged_in(tmp_path) as made:
        made.variables["FOMO_NO_ROS"] = "1"
        yield made


@pytest.mark.parametrize("no_ros", ["1", "0"], ids=["local", "ros"])
def test_it_folds_an_arm_that_grows_hot_and_then_ends(devices, no_ros):
    variables = devices.variables | {"FOMO_NO_ROS": no_ros}
    with running([sys.executable, "-c", LIFT], variables | {"FOMO_I_KNOW": "1"}) as script:
        leave_it_up(script)
        assert "gate" in fomo("move", "--home", **variables).stdout  # not left open
        devices.bus[3].temperature = 66
        wait_for(lambda: not script.orphans(), "its end")
    assert from_home(devices.bus, "elbow") == pytest.approx(0, abs=2)
    assert not any(servo.torque for servo in devices.bus.servos)


def test_it_gives_way_to_fomo_up_and_drops_nothing(devices):
    with running([sys.executable, "-c", LIFT], devices.variables | {"FOMO_I_KNOW": "1"}) as script:
        leave_it_up(script)
        with running([*FOMO, "up"], devices.variables) as up:
            up.wait_for_output("Ready")
            assert not script.orphans() and "given way" in up.output
    assert not any(write.torque == 0 for write in devices.bus.writes)


def test_a_killed_caller_s_move_is_stopped_and_a_silent_arm_is_left(devices):
    program = LIFT.replace("input()", 'arm.move(look={"pan": 150}, speed_dps=5)')
    variables = devices.variables | {"FOMO_I_KNOW": "1", "FOMO_SILENT_AFTER": "0.5"}
    with running([sys.executable, "-c", program], variables) as script:
        wait_until_turning(devices.bus)
        script.end(signal.SIGKILL)
        wait_for(lambda: '"route": "stop"' in (devices.folder / "fomo.log").read_text(), "a stop")
        assert script.orphans() and devices.bus[3].torque
        for servo in devices.bus.servos:
            servo.silent = True
        wait_for(lambda: not script.orphans(), "its end")
    assert from_home(devices.bus, "pan") < 60
