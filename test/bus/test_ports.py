import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import serial
from serial.tools.list_ports_common import ListPortInfo

from fomo_ros.bus import ports
from fomo_ros.bus.link import Bus, LinkError
from fomo_ros.bus.ports import find_adapter, open_port, same_port
from fomo_ros.bus.wires import SerialWire
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.sim.socket_port import ANY_SOCKET
from fomo_ros.sim.terminal import Terminal

NICLA = (0x2341, 0x045F)

# Root passes both file modes and TIOCEXCL, so the holder gives root up.
HOLDER = """
import os, sys
from fomo_ros.bus import ports
if os.getuid() == 0:
    os.setuid(65534)
try:
    wire = ports.open_port(sys.argv[1])
    print("open", flush=True)
except ports.LinkError as error:
    print(error, flush=True)
sys.stdin.read()
"""


@contextmanager
def holder(device):
    command = [sys.executable, "-c", HOLDER, str(device)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process.stdout.readline().decode().strip()
        finally:
            process.kill()


@pytest.fixture
def port(tmp_path):
    with ServoPort(SimBus([SimServo(1)]), tmp_path / "arm") as port:
        yield port


@pytest.fixture
def device(port):
    device = Path(port.path).resolve()
    device.chmod(0o666)
    return device


def test_a_second_opener_is_told_who_holds_the_port(port):
    with closing(open_port(port.path)), pytest.raises(LinkError) as refusal:
        open_port(port.path)
    assert f"{port.path} is in use by pid {os.getpid()} (" in str(refusal.value)
    open_port(port.path).close()


def test_a_killed_holder_leaves_the_port_free(device):
    for _ in range(2):
        with holder(device) as said:
            assert said == "open"
            with pytest.raises(LinkError, match="in use"):
                open_port(str(device))


def test_hardware_is_closed_even_to_programs_that_take_no_lock(monkeypatch, device):
    monkeypatch.setattr(ports, "_PSEUDO_TERMINAL_MAJORS", ())
    monkeypatch.setattr(ports, "_holders", lambda path: [])
    open_port(str(device)).close()  # the flock goes; on a pseudo-terminal TIOCEXCL stays
    with holder(device) as said:
        assert "in use" in said


def test_hardware_that_another_program_has_open_is_refused(monkeypatch, port):
    monkeypatch.setattr(ports, "_PSEUDO_TERMINAL_MAJORS", ())
    with pytest.raises(LinkError, match=f"in use by pid {os.getpid()}"):
        open_port(port.path)


def test_a_forbidden_port_says_how_to_get_permission(device):
    device.chmod(0)
    with holder(device) as said:
        assert f"No permission to open the servo port {device}" in said
        assert "dialout" in said


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent", "does not exist"), ("file", "cannot be used"), (".", "cannot be used")],
)
def test_what_is_no_port_is_named(tmp_path, name, cause):
    (tmp_path / "file").write_text("kept")
    with pytest.raises(LinkError, match=cause) as refusal:
        open_port(str(tmp_path / name))
    assert str(tmp_path / name) in str(refusal.value)
    assert (tmp_path / "file").read_text() == "kept"


@pytest.mark.parametrize("word", ["off", "OFF"])
def test_off_is_no_port(word):
    with pytest.raises(LinkError, match="set to 'off'"):
        open_port(word)


def test_every_call_on_an_unplugged_port_is_a_link_error_and_a_replug_reopens(port):
    wire = open_port(port.path)
    port.unplug()
    for call in (lambda: wire.write(b"x"), lambda: wire.read(5), wire.discard_input):
        with pytest.raises(LinkError, match=f"Lost the servo port {port.path}"):
            call()
    wire.close()
    with pytest.raises(LinkError, match="Lost"):
        wire.write(b"x")
    with pytest.raises(LinkError, match="does not exist"):
        open_port(port.path)
    port.replug()
    with closing(Bus(open_port(port.path))) as bus:
        assert any(bus.ping(1) for _ in range(500))


def test_a_simulator_behind_a_url_has_one_owner_and_can_be_unplugged():
    with ServoPort(SimBus([SimServo(1)]), ANY_SOCKET) as port:
        with closing(Bus(open_port(port.path))) as bus, closing(open_port(port.path)) as second:
            assert any(bus.ping(1) for _ in range(500))
            with pytest.raises(LinkError, match="Lost"):
                second.read(5)
        port.unplug()
        with pytest.raises(LinkError, match="does not exist"):
            open_port(port.path)
        port.replug()
        with serial.serial_for_url(port.path, timeout=5) as other_program:
            other_program.write(bytes.fromhex("ffff010201fb"))  # a ping
            assert other_program.read(3) == bytes.fromhex("ffff01")


def test_the_wire_that_windows_uses_reads_writes_and_notices_an_unplugging(port):
    wire = SerialWire(port.path, serial.Serial(port.path, timeout=0))
    with closing(Bus(wire)) as bus:
        assert any(bus.ping(1) for _ in range(500)) and not bus.ping(2)
        port.unplug()
        with pytest.raises(LinkError, match="Lost"):
            wire.read(5)


def test_a_write_that_nobody_takes_gives_up(tmp_path):
    with (
        Terminal(tmp_path / "stuck") as terminal,
        closing(open_port(terminal.path)) as wire,
        pytest.raises(LinkError, match="takes no more data"),
    ):
        wire.write(bytes(1_000_000))


@pytest.fixture
def usb(monkeypatch, tmp_path):
    """Plug in USB serial devices, given by their ids, as tty0, tty1 and so on."""

    def plug(*usb_ids):
        listed = [ListPortInfo(str(tmp_path / f"tty{k}")) for k in range(len(usb_ids))]
        for info, usb_id in zip(listed, usb_ids, strict=True):
            info.vid, info.pid = usb_id
        monkeypatch.setattr("serial.tools.list_ports.comports", lambda: listed)

    monkeypatch.setattr(ports, "BY_ID", tmp_path / "by-id")
    return plug


def test_the_one_adapter_is_found_under_its_stable_name(usb, tmp_path):
    usb(NICLA, ports.ADAPTER_USB_ID)
    assert find_adapter() == str(tmp_path / "tty1")
    ports.BY_ID.mkdir()
    (ports.BY_ID / "adapter").symlink_to(tmp_path / "tty1")
    assert find_adapter() == str(ports.BY_ID / "adapter")


@pytest.mark.parametrize(
    ("plugged", "text"),
    [
        ([], "No USB serial port"),
        ([NICLA], "No port looks.*tty0"),
        ([ports.ADAPTER_USB_ID] * 2, "Several ports.*tty0.*tty1"),
    ],
)
def test_no_adapter_is_guessed(usb, plugged, text):
    usb(*plugged)
    with pytest.raises(LinkError, match=text):
        open_port("")


def test_a_port_is_known_by_its_other_names(tmp_path):
    (tmp_path / "by-id").symlink_to(tmp_path / "ttyACM0")
    assert same_port(f"{tmp_path}/by-id", f"{tmp_path}/ttyACM0")
    assert same_port("/dev/tty.usbmodem58", "/dev/cu.usbmodem58")
    assert not same_port(f"{tmp_path}/by-id", f"{tmp_path}/ttyACM1")
