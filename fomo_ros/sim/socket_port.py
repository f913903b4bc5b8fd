"""A serial port behind pyserial's `socket://` URL, where there are no pseudo-terminals to use."""

import select
import socket
from contextlib import suppress
from time import sleep
from urllib.parse import urlsplit

ANY_SOCKET = "socket://127.0.0.1:0"


class SocketPort:
    """Like a `Terminal`. It listens on loopback, and hangs up on a second client."""

    def __init__(self, url: str) -> None:
        self.path = url
        self._listener: socket.socket | None = None
        self._client: socket.socket | None = None

    @property
    def plugged(self) -> bool:
        """Whether the port exists."""
        return self._listener is not None

    def plug(self) -> None:
        """Listen. Port 0 becomes a free one, which `path` then names."""
        self.unplug()
        self._listener = socket.create_server(("127.0.0.1", urlsplit(self.path).port or 0))
        self.path = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def unplug(self) -> None:
        """Stop listening, and fail the client's next call."""
        for each in filter(None, (self._client, self._listener)):
            each.close()
        self._listener = self._client = None

    def read(self, timeout: float) -> bytes:
        """Return what the client sent as soon as there is any; nothing after `timeout` seconds."""
        if not (listener := self._listener):
            sleep(timeout)
            return b""
        ready = select.select([*filter(None, (self._client, listener))], (), (), timeout)[0]
        if self._client and self._client in ready:
            with suppress(OSError):
                if data := self._client.recv(4096):
                    return data
            self._client.close()
            self._client = None
        elif ready:
            with suppress(OSError):
                self._take(listener.accept()[0])
        return b""

    def write(self, data: bytes) -> None:
        """Send to the client. What it has no room for is lost."""
        if data and self._client:
            with suppress(OSError):
                self._client.send(data)

    def _take(self, client: socket.socket) -> None:
        if self._client:
            client.close()
        else:
            client.setblocking(False)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._client = client
