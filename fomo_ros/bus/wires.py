"""An open port as a `Wire`: by its descriptor, through pyserial, or a simulator's socket."""

import os
import select
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import perf_counter, sleep

import serial

from fomo_ros.bus.link import LinkError
from fomo_ros.system import PORT_ERRORS

WRITE_TIMEOUT = 0.05  # seconds
_POLL = 0.0005  # seconds
_CHUNK = 4096
_FULL = "it takes no more data"


class SerialWire:
    """All through pyserial, as on Windows, on a port whose read time-out is 0.

    It polls: a new time-out would set the port up again, and Wine takes a lapsed one for an error.
    """

    def __init__(self, path: str, port: serial.Serial) -> None:
        self._path, self._port = path, port

    def write(self, data: bytes) -> None:
        with _losing(self._path):
            try:
                self._send(data)
            except serial.SerialTimeoutException:
                # Old goals must not reach the servos later, nor hold up close().
                self._port.reset_output_buffer()
                raise OSError(_FULL) from None

    def read(self, timeout: float) -> bytes:
        deadline = perf_counter() + timeout
        with _losing(self._path):
            while not (data := self._port.read(_CHUNK)) and perf_counter() < deadline:
                sleep(_POLL)
        return data

    def pause(self, seconds: float) -> None:
        """Its reads poll, so no byte wakes it."""

    def discard_input(self) -> None:
        with _losing(self._path):
            self._port.reset_input_buffer()

    def close(self) -> None:
        with suppress(*PORT_ERRORS):  # a port that is gone is as closed as it gets
            self._port.close()

    def _send(self, data: bytes) -> None:
        self._port.write(data)


class DescriptorWire(SerialWire):
    """pyserial sets the port up; the bytes go by its descriptor, for fewer system calls."""

    def read(self, timeout: float) -> bytes:
        with _losing(self._path):
            descriptor = self._port.fileno()
            return _read(descriptor, lambda: os.read(descriptor, _CHUNK), timeout)

    def pause(self, seconds: float) -> None:
        sleep(seconds)

    def _send(self, data: bytes) -> None:
        descriptor, deadline = self._port.fileno(), perf_counter() + WRITE_TIMEOUT
        while True:
            with suppress(BlockingIOError):
                data = data[os.write(descriptor, data) :]
            if not data:
                return
            wait = deadline - perf_counter()
            if wait <= 0 or not select.select((), (descriptor,), (), wait)[1]:
                raise serial.SerialTimeoutException


class SocketWire:
    """pyserial's `socket://HOST:PORT`. Its own class for that would hold small writes back."""

    def __init__(self, url: str, address: tuple[str, int]) -> None:
        self._url, self._socket = url, socket.create_connection(address, 4 * WRITE_TIMEOUT)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def write(self, data: bytes) -> None:
        with _losing(self._url):
            self._socket.sendall(data)

    def read(self, timeout: float) -> bytes:
        with _losing(self._url):
            return _read(self._socket.fileno(), lambda: self._socket.recv(_CHUNK), timeout)

    def pause(self, seconds: float) -> None:
        """A simulator's replies come together."""

    def discard_input(self) -> None:
        while self.read(0.0):
            pass

    def close(self) -> None:
        self._socket.close()


def _read(descriptor: int, read: Callable[[], bytes], timeout: float) -> bytes:
    if not select.select((descriptor,), (), (), timeout)[0]:
        return b""
    if data := read():
        return data
    raise OSError("it was unplugged, or another program reads it")


@contextmanager
def _losing(path: str) -> Iterator[None]:
    try:
        yield
    except PORT_ERRORS as error:
        cause = error.args[-1] if error.args else type(error).__name__
        raise LinkError(f"Lost the servo port {path}: {cause}. Check the USB cable.") from error
