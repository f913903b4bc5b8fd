"""The `usb` source: snapshots through the Nicla's raw REPL."""

import binascii
import errno
import math
from contextlib import suppress
from time import monotonic

import serial

from fomo_ros.camera.jpeg import check_length, failed
from fomo_ros.camera.source import SILENCE, Frame, Frames, Quality
from fomo_ros.system import PORT_ERRORS, device_of, error_number, usb_ports
from fomo_ros.vocabulary.errors import Refusal

NICLA_USB_ID = (0x2341, 0x045F)  # under OpenMV's firmware
_BOARD_VENDORS = (0x2341, 0x37C5, 0x1209)  # Arduino, and OpenMV now and before
_BAUD_RATE = 115200  # some faster rates would select the IDE's debug protocol
_CHUNK = 128  # bytes; the REPL has no flow control
_RESET_WAIT = 0.5  # seconds

_ENTER_RAW_REPL = b"\r\x03\x03\x01"
_RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"
_RUN = b"\x04"
_RESET = b"import machine\nmachine.reset()\n"
_SET_UP = b"""\
import sensor, binascii
sensor.reset()
sensor.set_pixformat(sensor.RGB565)
sensor.set_framesize(sensor.QVGA)
sensor.skip_frames(time=300)
def _fomo_snap(quality):
    while True:
        try:
            jpeg = sensor.snapshot().to_jpeg(quality=quality).bytearray()
            break
        except OSError:
            if quality <= 10:
                raise
            quality = max(quality - 20, 10)
    for at in range(0, len(jpeg), 768):
        print(binascii.b2a_base64(jpeg[at:at + 768]).decode(), end="")
"""


class UsbCamera:
    """The Nicla at `path`, or the only one plugged in. `servo_port` is never opened."""

    def __init__(self, path: str, servo_port: str) -> None:
        self.interrupted_at = -math.inf  # when the board last ran our code in place of its own
        self._path = path
        self._servo_port = servo_port

    def frames(self, quality: Quality) -> Frames:
        """Take over the board, and restart it when closed."""
        path = self._find()
        try:
            with serial.Serial(
                path, _BAUD_RATE, timeout=0.1, write_timeout=SILENCE, exclusive=True
            ) as port:
                yield from self._snapshots(_RawRepl(port), quality)
        except PORT_ERRORS as error:
            raise failed(_why_not(path, error)) from error

    def _snapshots(self, repl: "_RawRepl", quality: Quality) -> Frames:
        try:
            repl.enter()
            self.interrupted_at = monotonic()
            repl.run(_SET_UP)
            while True:
                asked, chosen = monotonic(), quality()
                printed = repl.run(b"_fomo_snap(%d)" % chosen)
                self.interrupted_at = monotonic()
                try:
                    data = binascii.a2b_base64(printed)
                except binascii.Error as error:
                    raise failed("the board's reply is not base64") from error
                yield Frame(data, asked, nicla=True, quality=chosen)
        finally:
            repl.reset()

    def _find(self) -> str:
        ports = usb_ports()
        path = self._path
        if not path:
            found = sorted(port.device for port in ports if (port.vid, port.pid) == NICLA_USB_ID)
            if len(found) != 1:
                problem = f"several are ({', '.join(found)})" if found else "none is"
                raise failed(f"one Nicla must be plugged in, and {problem}; see FOMO_NICLA_PORT")
            path = found[0]
        device = device_of(path)
        if self._servo_port and device == device_of(self._servo_port):
            raise failed(f"{path} is the servos' port, so it was left alone")
        if any(port.device == device and port.vid not in _BOARD_VENDORS for port in ports):
            raise failed(f"{path} is no Nicla, and could be the servos' port, so it was left alone")
        return path


class _RawRepl:
    """MicroPython's protocol for running a program."""

    def __init__(self, port: serial.Serial) -> None:
        self._port = port
        self._received = bytearray()

    def enter(self) -> None:
        self._port.write(_ENTER_RAW_REPL)
        self._read_until(_RAW_PROMPT)

    def run(self, program: bytes) -> bytes:
        """Return what a program printed."""
        for at in range(0, len(program), _CHUNK):
            self._port.write(program[at : at + _CHUNK])
        self._port.write(_RUN)
        self._read_until(b"OK")
        printed = self._read_until(_RUN)
        if trace := self._read_until(_RUN + b">").decode(errors="replace").strip():
            raise failed(f"the board raised {trace.splitlines()[-1][:200]}")
        return printed

    def reset(self) -> None:
        """Only a hard reset runs main.py again, and with it the LAN server."""
        with suppress(Refusal, *PORT_ERRORS):  # the port goes away, which is what was asked for
            self._port.write_timeout = _RESET_WAIT
            self._port.write(_ENTER_RAW_REPL + _RESET + _RUN)
            self._read_until(_RUN + b">", _RESET_WAIT)
        with suppress(*PORT_ERRORS):
            self._port.reset_output_buffer()  # or closing waits on a board that takes nothing

    def _read_until(self, ending: bytes, timeout: float = SILENCE) -> bytes:
        received, searched, deadline = self._received, 0, monotonic() + timeout
        while (at := received.find(ending, searched)) < 0:
            if monotonic() > deadline:
                raise failed(f"{self._port.port} did not answer within {timeout:g} s")
            check_length(len(received) * 3 // 4)  # base64
            searched = max(len(received) - len(ending), 0)
            received += self._port.read(self._port.in_waiting or 1)
        text = bytes(received[:at])
        del received[: at + len(ending)]
        return text


def _why_not(path: str, error: Exception) -> str:
    match error_number(error):
        case errno.ENOENT:
            return f"{path} does not exist"
        case errno.EBUSY | errno.EAGAIN:
            return f"{path} is in use by another program"
        case errno.EACCES | errno.EPERM:
            return f"no permission to open {path}; join the group that owns it (usually dialout)"
    return f"cannot use {path} ({error})"
