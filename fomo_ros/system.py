"""What differs between Linux, macOS and Windows.

Control reads `time.perf_counter`: it is the monotonic clock elsewhere, and on Windows the fine one.
"""

import errno
import io
import os
import re
import signal
import socket
import subprocess
import sys
import time
import zlib
from collections.abc import Callable
from functools import cache
from multiprocessing import connection
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from fomo_ros.vocabulary.errors import Code, Refusal

if TYPE_CHECKING:
    from serial.tools.list_ports_common import ListPortInfo

    Pipe = connection.Connection[object, object]

T = TypeVar("T")

WINDOWS = sys.platform == "win32"
LINUX = sys.platform == "linux"  # where there is ROS, and a pseudo-terminal takes 1 Mbaud

_CONSOLE_GRACE = 4.5  # seconds: Windows ends a process 5 s after its console is closed
_FILE_IN_USE = 2.0  # seconds for which another process may have a file open
_DEVICE_NAME = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)

if sys.platform == "win32":
    import ctypes

    # For subprocess.Popen: a child that neither Ctrl-C nor a closed terminal reaches.
    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
    PORT_ERRORS: tuple[type[Exception], ...] = (OSError, ValueError)  # what pyserial raises
else:
    import termios

    DETACHED: dict[str, Any] = {"start_new_session": True}
    PORT_ERRORS: tuple[type[Exception], ...] = (OSError, ValueError, termios.error)


# Processes


def prepare_process() -> None:
    """For each of our programs: any text can be printed, and a wait can last a millisecond."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.platform == "win32":
        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        ctypes.windll.winmm.timeBeginPeriod(1)
        # PROCESS_POWER_THROTTLING_STATE: without a window, Windows 11 would ignore that request.
        unthrottled, this_process = (ctypes.c_ulong * 3)(1, 0b101, 0), ctypes.c_void_p(-1)
        if hasattr(kernel, "SetProcessInformation"):
            kernel.SetProcessInformation(this_process, 4, unthrottled, ctypes.sizeof(unthrottled))
        for console in map(kernel.GetStdHandle, (-11, -12)):  # to obey the codes that redraw a line
            if kernel.GetConsoleMode(console, ctypes.byref(mode)):
                kernel.SetConsoleMode(console, mode.value | 4)


def ending_signals() -> list[signal.Signals]:
    """Ctrl-C, a kill and, unless under nohup, a closed terminal."""
    if sys.platform == "win32":
        _hear_console_close()
        return [signal.SIGINT, signal.SIGTERM, signal.SIGBREAK]
    nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if nohup else [signal.SIGHUP])]


if sys.platform == "win32":

    @cache  # which also keeps the handler alive
    def _hear_console_close() -> object:
        """Windows ends a process as soon as its handler returns, before Python's has run."""

        def on_event(event: int) -> bool:
            if event in (signal.CTRL_C_EVENT, signal.CTRL_BREAK_EVENT):
                return False
            signal.raise_signal(signal.SIGBREAK)
            time.sleep(_CONSOLE_GRACE)
            return True

        handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_event)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
        return handler


# Connections


def default_runtime_folder() -> Path:
    """Not under TMPDIR, which a desktop's MCP client does not share with a shell."""
    if sys.platform == "win32":
        return Path.home() / "AppData" / "Local" / "fomo"
    return Path(f"/tmp/fomo-{os.getuid()}")


def private_folder(folder: Path) -> Path:
    """Make a folder that no other user can enter, or refuse one that is open."""
    folder.mkdir(mode=0o700, parents=WINDOWS, exist_ok=True)
    if sys.platform != "win32":  # there it is the pipe that keeps others from writing to a host
        status = folder.lstat()
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise Refusal(
                Code.STORAGE, f"{folder} is open to another user. Remove it, or set FOMO_RUNTIME."
            )
    return folder


def new_address(folder: Path) -> str:
    """Where this user alone can connect: a socket in a private folder, or a named pipe."""
    name = os.urandom(6).hex()
    return rf"\\.\pipe\fomo-{name}" if WINDOWS else str(folder / f"{name}.sock")


def files_of(address: str) -> list[Path]:
    """What a listener there has on the disk."""
    return [] if WINDOWS else [Path(address)]


def connect(address: str, timeout: float) -> "Pipe":
    """A connection, or OSError."""
    if sys.platform == "win32":
        return cast("Pipe", connection.Client(address))
    with socket.socket(socket.AF_UNIX) as handle:
        handle.settimeout(timeout)  # Client would wait for ever on a frozen host's full backlog
        handle.connect(address)
        handle.settimeout(None)
        return connection.Connection(handle.detach())


# Files and devices


def when_free(use: Callable[[], T]) -> T:
    """Open or replace a file. Windows refuses either while another process does the other."""
    deadline = time.monotonic() + _FILE_IN_USE * WINDOWS
    while True:
        try:
            return use()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.005)


def subfolder(parent: Path, name: str) -> Path:
    """One for this name alone, where letter case is folded and CON is a device, too."""
    if LINUX:
        return parent / name
    marked = f"{zlib.crc32(name.encode()):08x}-{name}"
    taken = [each.name for each in parent.iterdir()] if parent.is_dir() else []
    folded = name not in taken and name.casefold() in map(str.casefold, taken)
    return parent / (marked if folded or marked in taken or _DEVICE_NAME.fullmatch(name) else name)


def usb_ports() -> list["ListPortInfo"]:
    """The serial ports that are on USB."""
    from serial.tools import list_ports  # only now: it binds much of the system as it loads

    return [port for port in list_ports.comports() if port.vid is not None]


def device_of(port: str) -> str:
    """The one name of a serial port that has several."""
    if "://" in port:
        return port
    if WINDOWS:
        return port.removeprefix("\\\\.\\").upper()
    return os.path.realpath(port).replace("/dev/tty.", "/dev/cu.")  # as macOS has them


def error_number(error: Exception) -> int | None:
    """Why a serial port did not open. On Windows, pyserial says that only in words."""
    if WINDOWS and "PermissionError" in str(error):
        return errno.EBUSY
    if isinstance(error, ConnectionError | TimeoutError) or "FileNotFoundError" in str(error):
        return errno.ENOENT
    return error.errno if isinstance(error, OSError) else None
