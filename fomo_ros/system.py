"""What differs between Linux, macOS and Windows."""

import ctypes
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from functools import cache
from multiprocessing import connection
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from fomo_ros.vocabulary.errors import Code, Refusal

if TYPE_CHECKING:
    Pipe = connection.Connection[object, object]

WINDOWS = sys.platform == "win32"
# For subprocess.Popen: a child that neither Ctrl-C nor a closed terminal reaches.
if sys.platform == "win32":
    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}

_CONSOLE_GRACE = 4.5  # seconds: Windows ends a process 5 s after its console is closed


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


def private_folder(folder: Path) -> Path:
    """Make a folder that no other user can enter, or refuse one that is open."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if sys.platform != "win32":
        status = folder.lstat()
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise Refusal(
                Code.STORAGE, f"{folder} is open to another user. Remove it, or set FOMO_RUNTIME."
            )
    return folder


def new_address(folder: Path) -> str:
    """Where this user alone can connect: a socket in a private folder, or a named pipe."""
    name = secrets.token_hex(6)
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
