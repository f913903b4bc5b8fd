"""Finding the servo adapter, and holding it alone."""

import errno
import fcntl
import os
import select
import termios
from contextlib import suppress
from pathlib import Path
from time import monotonic

import serial
from serial.tools import list_ports

from fomo_ros.bus.link import LinkError, Wire
from fomo_ros.bus.packets import BAUD_RATE

ADAPTER_USB_ID = (0x1A86, 0x55D3)  # the CH343 on Waveshare's bus servo board
BY_ID = Path("/dev/serial/by-id")
WRITE_TIMEOUT = 0.05  # seconds

_PSEUDO_TERMINAL_MAJORS = range(136, 144)
_PORT_ERRORS = (OSError, termios.error, ValueError)  # pyserial raises all three
_NAME_IT = "Name the port with --port, FOMO_PORT or the port parameter."


def find_adapter() -> str:
    """Return the path of the one servo adapter, under a name that survives a replug."""
    stable = {os.path.realpath(link): str(link) for link in BY_ID.glob("*")}
    ports = {stable.get(p.device, p.device): p for p in list_ports.comports() if p.vid is not None}
    adapters = [path for path, port in ports.items() if (port.vid, port.pid) == ADAPTER_USB_ID]
    if len(adapters) == 1:
        return adapters[0]
    if not ports:
        raise LinkError(f"No USB serial port was found. Plug in the servo adapter. {_NAME_IT}")
    problem = "Several ports look" if adapters else "No port looks"
    listed = ", ".join(f"{path} ({ports[path].description})" for path in sorted(adapters or ports))
    raise LinkError(f"{problem} like the servo adapter. Candidates: {listed}. {_NAME_IT}")


def same_port(one: str, other: str) -> bool:
    """Whether two names lead to one device: as links do, and macOS's cu and tty."""

    def device(name: str) -> str:
        return os.path.normcase(os.path.realpath(name)).replace("/dev/tty.", "/dev/cu.")

    return device(one) == device(other)


def open_port(path: str) -> Wire:
    """Take a port for this process alone. An empty path means the one adapter there is."""
    if path.strip().lower() == "off":
        raise LinkError(f"The servo port is set to 'off', so there is no arm. {_NAME_IT}")
    path = path or find_adapter()
    try:
        # A pseudo-terminal's maker keeps it open, and on one TIOCEXCL would outlive a killed
        # holder and lock its successor out. There the flock has to do.
        hardware = not _is_pseudo_terminal(path)
        # Neither lock keeps out a program that came first and took no lock.
        if hardware and Path(path).is_char_device() and _holders(path):
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        port = serial.Serial(path, BAUD_RATE, timeout=0, exclusive=True)
        if hardware:
            fcntl.ioctl(port.fileno(), termios.TIOCEXCL)
    except _PORT_ERRORS as error:
        raise LinkError(_why_not_open(path, error)) from error
    return _SerialWire(path, port)


class _SerialWire:
    """pyserial sets the port up; the bytes go by its descriptor, for fewer system calls."""

    def __init__(self, path: str, port: serial.Serial) -> None:
        self._path = path
        self._port = port

    def write(self, data: bytes) -> None:
        try:
            descriptor = self._port.fileno()
            deadline = monotonic() + WRITE_TIMEOUT
            while True:
                with suppress(BlockingIOError):
                    data = data[os.write(descriptor, data) :]
                if not data:
                    return
                wait = deadline - monotonic()
                if wait <= 0 or not select.select((), (descriptor,), (), wait)[1]:
                    # Old goals must not reach the servos later, nor hold up close().
                    self._port.reset_output_buffer()
                    raise OSError("it takes no more data")
        except _PORT_ERRORS as error:
            raise self._lost(error) from error

    def read(self, timeout: float) -> bytes:
        try:
            descriptor = self._port.fileno()
            if not select.select((descriptor,), (), (), timeout)[0]:
                return b""
            if data := os.read(descriptor, 4096):
                return data
            raise OSError("it was unplugged, or another program reads it")
        except _PORT_ERRORS as error:
            raise self._lost(error) from error

    def discard_input(self) -> None:
        try:
            self._port.reset_input_buffer()
        except _PORT_ERRORS as error:
            raise self._lost(error) from error

    def close(self) -> None:
        with suppress(*_PORT_ERRORS):  # a port that is gone is as closed as it gets
            self._port.close()

    def _lost(self, error: Exception) -> LinkError:
        cause = error.args[-1] if error.args else type(error).__name__
        return LinkError(f"Lost the servo port {self._path}: {cause}. Check the USB cable.")


def _is_pseudo_terminal(path: str) -> bool:
    return os.major(Path(path).stat().st_rdev) in _PSEUDO_TERMINAL_MAJORS


def _why_not_open(path: str, error: Exception) -> str:
    code = error.errno if isinstance(error, OSError) else None
    if code == errno.ENOENT:
        return f"The servo port {path} does not exist. Plug in the adapter. {_NAME_IT}"
    if code in (errno.EBUSY, errno.EAGAIN):
        holder = " and ".join(_holders(path)) or "another program"
        return f"The servo port {path} is in use by {holder}. Stop that program first."
    if code in (errno.EACCES, errno.EPERM):
        return (
            f"No permission to open the servo port {path}. Join the group that owns it "
            "(usually `sudo usermod -aG dialout $USER`), then log in again."
        )
    return f"{path} cannot be used as a serial port: {error}. {_NAME_IT}"


def _holders(path: str) -> list[str]:
    """Name the processes that have locked a device, or else those that have it open."""
    device = os.path.realpath(path)
    opened, locked = {}, {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is another user's
            for descriptor in list((process / "fd").iterdir()):
                with suppress(OSError):
                    if str(descriptor.readlink()) != device:
                        continue
                    words = (process / "cmdline").read_text(errors="replace").replace("\0", " ")
                    opened[process] = f"pid {process.name} ({' '.join(words.split())[:160]})"
                    if "FLOCK" in (process / "fdinfo" / descriptor.name).read_text():
                        locked[process] = opened[process]
    return list((locked or opened).values())
