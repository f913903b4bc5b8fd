"""Feetech's own SDK drives the simulator over a pseudo-terminal, as a check on it and our codec."""

import time
from pathlib import Path

import pytest
import scservo_sdk as sdk

from fomo_ros.bus.link import Bus, Goal
from fomo_ros.bus.packets import BYTE_TIME
from fomo_ros.bus.ports import open_port
from fomo_ros.bus.registers import Fault, Register
from fomo_ros.sim.servos.bus import MemoryWire, SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.sim.terminal import Terminal


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


@pytest.fixture
def sim():
    return SimBus(SimServo(i, 45 * i) for i in range(1, 7))


@pytest.fixture
def path(sim, tmp_path):
    with ServoPort(sim, tmp_path / "arm", wire_timing=True) as port:
        yield port.path


@pytest.fixture
def feetech(path, monkeypatch):
    monkeypatch.setattr("scservo_sdk.port_handler.LATENCY_TIMER", 5000)  # ms, for a busy machine
    handler = sdk.PortHandler(path)
    assert handler.openPort()
    yield sdk.sms_sts(handler)
    handler.closePort()


def test_ping_and_status(sim, feetech):
    sim[2].forced_status = Fault.OVERLOAD
    assert feetech.ping(1) == (777, sdk.COMM_SUCCESS, 0)
    assert feetech.ReadPos(2) == (1024, sdk.COMM_SUCCESS, sdk.ERRBIT_OVERLOAD)


def test_a_goal_is_reached_with_no_further_traffic(sim, feetech):
    assert feetech.WritePosEx(4, 2000, 1000, 50) == (sdk.COMM_SUCCESS, 0)
    eventually(lambda: not sim[4].moving)
    assert feetech.ReadPosSpeed(4) == (2000, 0, sdk.COMM_SUCCESS, 0)


def test_a_parked_write_waits_for_action(sim, feetech):
    feetech.RegWritePosEx(1, 600, 1000, 50)
    assert (sim[1].torque, sim[1].get(Register.WRITE_PARKED)) == (False, 1)
    feetech.RegAction()
    eventually(lambda: feetech.ReadPos(1)[0] == 600)


def test_our_sync_write_is_the_sdks(sim, feetech):
    feetech.SyncWritePosEx(5, 2600, 300, 20)
    feetech.SyncWritePosEx(6, 3071, 255, 254)
    feetech.groupSyncWrite.txPacket()
    feetech.ping(1)
    twin = SimBus([SimServo(5), SimServo(6)])
    Bus(MemoryWire(twin, lambda: 0)).write_goals({5: Goal(2600, 300, 20), 6: Goal(3071, 255, 254)})
    assert len(twin.writes) == 2
    assert [write[1:] for write in sim.writes] == [write[1:] for write in twin.writes]


def test_our_telemetry_is_the_sdks(sim, path, feetech):
    sim[5].set(Register.PHASE, 28)
    sim[5].move_by_hand(-9)
    group = sdk.GroupSyncRead(feetech, 40, 31)
    for i in range(1, 7):
        group.addParam(i)
    assert group.txRxPacket() == sdk.COMM_SUCCESS
    bus = Bus(open_port(path))
    ours = eventually(lambda: len(found := bus.read_telemetry(range(1, 7))) == 6 and found)
    bus.close()
    assert ours[5].position == -102
    for i, servo in ours.items():
        position = group.getData(i, sdk.SMS_STS_PRESENT_POSITION_L, 2)
        assert servo.position == feetech.scs_tohost(position, 15)
        assert servo.voltage == group.getData(i, sdk.SMS_STS_PRESENT_VOLTAGE, 1) / 10
        assert servo.temperature == group.getData(i, sdk.SMS_STS_PRESENT_TEMPERATURE, 1)
        assert servo.locked == group.getData(i, sdk.SMS_STS_LOCK, 1)


def test_an_echo_fools_the_sdk_as_it_does_on_a_real_adapter(sim, feetech):
    sim.echo = True
    assert feetech.ReadPos(1) == (568, sdk.COMM_SUCCESS, 2)


def test_no_reply_comes_sooner_than_the_wire_allows(feetech):
    start = time.monotonic()
    assert feetech.readTxRx(1, 0, 80)[1] == sdk.COMM_SUCCESS
    assert time.monotonic() - start >= (8 + 86) * BYTE_TIME


def test_a_terminal_replaces_a_stale_link_but_never_a_file(tmp_path):
    link = tmp_path / "port"
    link.symlink_to(tmp_path / "gone")
    with Terminal(link) as terminal:
        assert Path(terminal.path).is_char_device()
        terminal.write(bytes(1_000_000))  # nobody reads, and that must not block
    link.write_text("kept")
    with pytest.raises(FileExistsError):
        Terminal(link).plug()
    assert link.read_text() == "kept"
