"""Finding the servo adapter, and holding it alone."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import serial

from fomo_ros.bus.link import LinkError, Wire
from fomo_ros.bus.packets import BAUD_RATE
from fomo_ros.bus.wires import WRITE_TIMEOUT, DescriptorWire, SerialWire, SocketWire
from fomo_ros.system import PORT_ERRORS, device_of, error_number, usb_ports

ADAPTER_USB_ID = (0x1A86, 0x55D3)  # the CH343 on Waveshare's bus servo board
BY_ID = Path("/dev/serial/by-id")

_PSEUDO_TERMINAL_MAJORS = range(136, 144)
_NAME_IT = "Name the port with --port, FOMO_PORT or the port parameter."


def find_adapter() -> str:
    """Return the path of the one servo adapter, under a name that survives a replug."""
    stable = {os.path.realpath(link): str(link) for link in BY_ID.glob("*")}
    ports = {stable.get(p.device, p.device): p for p in usb_ports()}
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
    return device_of(one) == device_of(other)


def open_port(path: str) -> Wire:
    """Take a port for this process alone. An empty path means the one adapter there is."""
    if path.strip().lower() == "off":
        raise LinkError(f"The servo port is set to 'off', so there is no arm. {_NAME_IT}")
    path = path or find_adapter()
    try:
        if path.startswith("socket://"):
            url = urlsplit(path)
            return SocketWire(path, (url.hostname or "", url.port or 0))
        return _open_device(path)
    except PORT_ERRORS as error:
        raise LinkError(_why_not_open(path, error)) from error


def _open_device(path: str) -> Wire:
    if sys.platform == "win32":  # which lets only one process open a port
        name = device_of(path)
        port = serial.Serial(name, BAUD_RATE, timeout=0, write_timeout=WRITE_TIMEOUT)
        return SerialWire(path, port)
    import fcntl
    import termios

    # A pseudo-terminal's maker keeps it open, and on one TIOCEXCL would outlive a killed holder
    # and lock its successor out. There the flock has to do.
    hardware = os.major(Path(path).stat().st_rdev) not in _PSEUDO_TERMINAL_MAJORS
    # Neither lock keeps out a program that came first and took no lock.
    if hardware and Path(path).is_char_device() and _holders(path):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
    port = serial.Serial(device_of(path), BAUD_RATE, timeout=0, exclusive=True)
    if hardware:
        fcntl.ioctl(port.fileno(), termios.TIOCEXCL)
    return DescriptorWire(path, port)


def _why_not_open(path: str, error: Exception) -> str:
    code = error_number(error)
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
    for process in Path("/proc").glob("[0-9]*"):  # only Linux can say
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
