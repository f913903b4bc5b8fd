"""One end of a connection. A message is a call's number, and then a request or its answer.

A number alone says that its caller has given up.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from fomo_ros.system import Pipe

_NUMBER = 8  # bytes
_LOOK = 0.25  # seconds in which the reader notices that this end has hung up
_MOST_AT_ONCE = 1000


class Message(NamedTuple):
    number: int
    body: bytes


class Line:
    """It reads and writes on threads of its own, so a frozen peer holds up nobody.

    `hear` gets all that has come at once, and is called a last time when `open` has become false.
    """

    def __init__(
        self, pipe: "Pipe", hear: Callable[[list[Message]], None], longest: int | None = None
    ) -> None:
        self.open = True
        self._pipe, self._hear, self._longest = pipe, hear, longest and longest + _NUMBER
        self._outbox: SimpleQueue[tuple[int, Callable[[], bytes]] | None] = SimpleQueue()
        self._writer = threading.Thread(target=self._write, name="link writer", daemon=True)

    def start(self) -> None:
        """Begin to read and write."""
        self._writer.start()
        threading.Thread(target=self._read, name="link reader", daemon=True).start()

    def send(self, number: int, body: Callable[[], bytes] = bytes) -> None:
        """Queue a message. Its body is made on the writer's thread."""
        self._outbox.put((number, body))

    def close(self) -> None:
        """Hang up, once what is queued has left."""
        self.open = False
        self._outbox.put(None)

    @property
    def sending(self) -> bool:
        """Whether anything may yet be written."""
        return self._writer.is_alive()

    def _write(self) -> None:
        with suppress(OSError):
            while queued := self._outbox.get():
                self._pipe.send_bytes(queued[0].to_bytes(_NUMBER, "big") + queued[1]())

    def _read(self) -> None:
        messages: list[Message] = []
        with suppress(EOFError, OSError):
            while self.open:
                # Whoever thaws finds a request together with the news that its caller has left.
                while len(messages) < _MOST_AT_ONCE and self._pipe.poll(0 if messages else _LOOK):
                    data = self._pipe.recv_bytes(self._longest)
                    messages.append(Message(int.from_bytes(data[:_NUMBER], "big"), data[_NUMBER:]))
                self._hear(messages)
                messages = []
        self.close()
        self._hear(messages)
        self._writer.join()
        self._pipe.close()
