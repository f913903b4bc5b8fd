"""What differs between Linux, macOS and Windows."""

import os
import secrets
import socket
import sys
from multiprocessing import connection
from pathlib import Path
from typing import TYPE_CHECKING, cast

from fomo_ros.vocabulary.errors import Code, Refusal

if TYPE_CHECKING:
    Pipe = connection.Connection[object, object]

WINDOWS = sys.platform == "win32"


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
