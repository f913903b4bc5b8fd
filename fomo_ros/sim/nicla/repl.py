"""The Nicla's USB port: MicroPython's raw REPL, which runs what it is sent."""

import binascii
import builtins
import io
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from fomo_ros.sim.nicla.http import Faults, LanServer
from fomo_ros.sim.scene.view import View
from fomo_ros.sim.terminal import Terminal

REBOOT_TIME = 0.3  # seconds without a port after a hard reset
_CTRL_A, _CTRL_B, _CTRL_C, _CTRL_D = 1, 2, 3, 4
_RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"
_PROMPT = b"\r\n>>> "
_BUILTINS = (
    "Exception ImportError MemoryError OSError bytearray bytes int len max memoryview min range str"
)


class _HardReset(BaseException):
    """machine.reset() does not return, and no `except Exception` catches it."""


class _Sensor:
    """As much of OpenMV's `sensor` module as a snapshot takes."""

    RGB565, QVGA = "RGB565", "QVGA"

    def __init__(self, view: View, faults: Faults) -> None:
        self._view = view
        self._faults = faults
        self.reset()

    def reset(self) -> None:
        self._format = self._size = ""

    def set_pixformat(self, pixel_format: str) -> None:
        self._format = pixel_format

    def set_framesize(self, size: str) -> None:
        self._size = size

    def skip_frames(self, n: int = 0, time: int = 0) -> None:
        """The simulated exposure needs no time to settle."""

    def snapshot(self) -> SimpleNamespace:
        if (self._format, self._size) != (self.RGB565, self.QVGA):
            raise OSError("Pixel format or frame size is not supported or is not set.")
        time.sleep(1 / 30)
        return SimpleNamespace(to_jpeg=self._encode, compress=self._encode)

    def _encode(self, quality: int = 90) -> SimpleNamespace:
        jpeg = self._faults.frame or self._view.jpeg(quality)
        if len(jpeg) > (self._faults.jpeg_bytes or len(jpeg)):
            raise OSError("Compression Failed!")
        return SimpleNamespace(bytearray=partial(bytearray, jpeg), size=jpeg.__len__)


class UsbRepl:
    """While entered, serves the REPL at `link` on a thread.

    As on the board, Ctrl-C kills the LAN server, and only `machine.reset()` starts it again.
    """

    def __init__(self, view: View, faults: Faults, lan: LanServer, link: Path) -> None:
        self.resets = 0
        self._new_sensor = partial(_Sensor, view, faults)
        self._faults = faults
        self._lan = lan
        self._terminal = Terminal(link)
        self._raw = False
        self._source = bytearray()
        self._printed = io.StringIO()
        self._globals = self._boot()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="nicla usb", daemon=True)

    def __enter__(self) -> "UsbRepl":
        self._terminal.plug()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self._terminal.unplug()

    def _serve(self) -> None:
        while not self._stopping.is_set():
            try:
                for byte in self._terminal.read(0.1):
                    if not self._faults.hang:
                        self._take(byte)
            except _HardReset:
                self._restart()

    def _take(self, byte: int) -> None:
        if byte == _CTRL_C:
            self._source.clear()
            if self._lan.running:
                self._lan.stop()
                self._say(b"Traceback (most recent call last):\r\nKeyboardInterrupt: " + _PROMPT)
        elif self._lan.running:
            pass  # main.py does not read its input
        elif byte in (_CTRL_A, _CTRL_B):
            self._source.clear()
            self._raw = byte == _CTRL_A
            self._say(b"\r\n" + _RAW_PROMPT if self._raw else _PROMPT)
        elif byte == _CTRL_D and not self._source:
            self._globals = self._boot()
            self._say(b"OK\r\nMPY: soft reboot\r\n" + (_RAW_PROMPT if self._raw else _PROMPT))
        elif byte == _CTRL_D:
            self._run()
        elif self._raw:
            self._source.append(byte)

    def _run(self) -> None:
        source, self._source = bytes(self._source), bytearray()
        self._printed = io.StringIO()
        self._say(b"OK")
        trace = ""
        try:
            exec(source, self._globals)
        except Exception as error:
            trace = f"Traceback (most recent call last):\n{type(error).__name__}: {error}\n"
        self._say(f"{self._printed.getvalue()}\4{trace}\4>".replace("\n", "\r\n").encode())

    def _restart(self) -> None:
        self._terminal.unplug()
        self._raw, self._globals = False, self._boot()
        self._stopping.wait(REBOOT_TIME)
        self._lan.start()
        self._terminal.plug()
        self.resets += 1

    def _boot(self) -> dict[str, Any]:
        """A program's globals, with the board's few modules in place of this computer's."""
        modules = {
            "sensor": self._new_sensor(),
            "machine": SimpleNamespace(reset=_reset),
            "binascii": SimpleNamespace(b2a_base64=binascii.b2a_base64),
        }

        def load(name: str, *_: object) -> object:
            if name.removeprefix("u") not in modules:
                raise ImportError(f"no module named {name!r}")
            return modules[name.removeprefix("u")]

        def write(*values: object, end: str = "\n") -> None:
            print(*values, end=end, file=self._printed)

        names: dict[str, Callable[..., object]] = {"__import__": load, "print": write}
        return {"__builtins__": names | {n: getattr(builtins, n) for n in _BUILTINS.split()}}

    def _say(self, data: bytes) -> None:
        self._terminal.write(data, timeout=1.0)


def _reset() -> None:
    raise _HardReset
