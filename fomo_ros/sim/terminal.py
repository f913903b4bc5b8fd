"""A pseudo-terminal that comes and goes behind a stable path, as a USB serial device does."""

import os
import select
import sys
from contextlib import suppress
from pathlib import Path
from time import sleep


class Terminal:
    """The device's end of a serial port that clients open at `path`. For one thread at a time.

    As a context manager it is plugged in on entry and unplugged on exit.
    """

    def __init__(self, link: Path) -> None:
        self.path = str(link)
        self._link = link
        self._ends: tuple[int, int] | None = None

    def __enter__(self) -> "Terminal":
        self.plug()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    @property
    def plugged(self) -> bool:
        """Whether the port exists."""
        return self._ends is not None

    def plug(self) -> None:
        """Put a new terminal behind the path, in place of a link that a killed process left."""
        if sys.platform == "win32":
            raise OSError("Windows has no pseudo-terminals")
        import tty

        self.unplug()
        self._link.parent.mkdir(parents=True, exist_ok=True)
        if self._link.is_symlink():
            self._link.unlink()
        # The client's end stays open here too, or reads would fail between clients.
        device, client = self._ends = os.openpty()
        tty.setraw(client)
        os.set_blocking(device, False)
        try:
            self._link.symlink_to(os.ttyname(client))
        except OSError:
            self.unplug()
            raise

    def unplug(self) -> None:
        """Remove the path, and fail the client's next call."""
        if sys.platform == "win32" or self._ends is None:
            return
        (device, client), self._ends = self._ends, None
        with suppress(OSError):
            if str(self._link.readlink()) == os.ttyname(client):
                self._link.unlink()
        os.close(device)
        os.close(client)

    def read(self, timeout: float) -> bytes:
        """Return what the client sent as soon as there is any; nothing after `timeout` seconds."""
        if self._ends is None:
            sleep(timeout)
        elif select.select(self._ends[:1], (), (), timeout)[0]:
            with suppress(BlockingIOError):  # the client flushed it meanwhile
                return os.read(self._ends[0], 4096)
        return b""

    def write(self, data: bytes, timeout: float = 0.0) -> None:
        """Send to the client. If it takes nothing for `timeout` seconds, the rest is lost."""
        while data and self._ends is not None:
            try:
                data = data[os.write(self._ends[0], data) :]
            except BlockingIOError:
                if not select.select((), self._ends[:1], (), timeout)[1]:
                    return
