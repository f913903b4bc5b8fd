"""The Unix sockets of the hosts on this machine: one for each role, namespace and ROS domain.

A connection carries one request and its result. While the caller waits it sends empty messages,
and each is answered with the guard's status, so it learns of progress and of a frozen host.
"""

import socket
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from fomo_ros.link.envelope import MAX_REQUEST_BYTES, Endpoint, decode, encode
from fomo_ros.settings import runtime_folder
from fomo_ros.vocabulary.base import Role
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status

if TYPE_CHECKING:
    Channel = Connection[object, object]

SILENCE = 3.0  # seconds without a sign of life after which a call is given up
_TICK = 0.1  # seconds between a caller's questions for progress
_RESULT, _PROGRESS = b"r", b"p"
_BACKLOG = 128


def address(role: Role, domain: int, namespace: str) -> Path:
    """Where a role listens. A checksum stands for the namespace, since the path must be short."""
    return runtime_folder() / f"{role}@{domain}-{zlib.crc32(namespace.strip('/').encode()):08x}"


def addresses(role: Role, domain: int) -> list[Path]:
    """Those of every namespace. A killed host leaves its own behind."""
    return sorted(runtime_folder().glob(f"{role}@{domain}-*"))


def lost(what: str) -> Refusal:
    """The refusal for a request that left and was never answered."""
    return Refusal(
        Code.UNCONFIRMED,
        f"{what} before it answered. The command may have run in part, and was not sent again. "
        "Read the robot's state before going on.",
    )


def dial(path: Path) -> "Channel | None":
    """A connection, if anybody listens."""
    with socket.socket(socket.AF_UNIX) as handle:
        handle.settimeout(SILENCE)  # multiprocessing's Client would wait for ever on a frozen host
        try:
            handle.connect(str(path))
        except OSError:
            return None
        handle.settimeout(None)
        return Connection(handle.detach())


def exchange(
    channel: "Channel",
    message: bytes,
    who: str,
    waiting: Callable[[Status], None],
    silence: float = SILENCE,
) -> bytes:
    """Send a request once, and wait for as long as the host shows signs of life."""
    heard, status = monotonic(), Status()
    try:
        channel.send_bytes(message)
        while True:
            if channel.poll(_TICK):
                heard, reply = monotonic(), channel.recv_bytes()
                if reply[:1] == _RESULT:
                    return reply[1:]
                status = decode(Status, reply[1:])
            elif monotonic() - heard > silence:
                raise lost(f"{who} fell silent")
            else:
                with suppress(OSError):  # it has just answered and hung up, or the next read says
                    channel.send_bytes(b"")
                waiting(status)
    except (EOFError, OSError):
        raise lost(f"{who} ended") from None


class SocketServer:
    """Serves an endpoint until it is closed. Its maker holds the role's claim, or adds a suffix."""

    def __init__(self, endpoint: Endpoint, domain: int, namespace: str, suffix: str = "") -> None:
        self.open_calls: set[object] = set()
        self._endpoint = endpoint
        path = address(endpoint.role, domain, namespace).with_suffix(suffix)
        path.unlink(missing_ok=True)
        self._listener = Listener(str(path), "AF_UNIX", _BACKLOG)
        _on_thread(self._accept)

    def close(self) -> None:
        """Take no more calls. Those that are open still get their answers."""
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                _on_thread(self._serve, self._listener.accept())

    def _serve(self, channel: "Channel") -> None:
        sending = threading.Lock()

        def send(message: bytes) -> None:
            with sending, suppress(OSError):
                channel.send_bytes(message)

        def answer(request: bytes) -> None:
            self.open_calls.add(channel)
            try:
                send(_RESULT + self._endpoint.answer(request))
            finally:
                self.open_calls.discard(channel)

        with suppress(EOFError, OSError):
            request = channel.recv_bytes(MAX_REQUEST_BYTES)
            # What a caller gave up on while this host was frozen must not run now, but for a stop.
            while self._endpoint.role != "driver" and channel.poll():
                channel.recv_bytes(0)  # raises once it has hung up
            _on_thread(answer, request)
            while True:
                channel.recv_bytes(0)
                send(_PROGRESS + encode(self._endpoint.progress() or Status()))
        with sending:
            channel.close()


def _on_thread(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, name="link", daemon=True).start()
