"""One call under way: its progress, and stopping the robot if the caller gives it up."""

import threading
from collections.abc import Callable
from types import TracebackType

from fomo_ros.client.connection import Connection
from fomo_ros.client.stopping import stop_robot
from fomo_ros.client.target import Kind, Link
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status


class Call:
    """Enter it for the length of the call. Ctrl-C then stops a robot that it `acts` on.

    Once `cancelled` is set, a command is not sent, or is stopped.
    """

    def __init__(
        self,
        connection: Connection,
        kind: Kind,
        acts: bool,
        progress: Callable[[Status], None] | None = None,
        cancelled: threading.Event | None = None,
    ) -> None:
        self._connection, self._kind, self._acts, self._progress = connection, kind, acts, progress
        self._cancelled = cancelled or threading.Event()
        self._stops_before = connection.stops
        self._sent = False

    def __enter__(self) -> Link:
        return self._connection.reach(self._kind, self._cancelled)

    def __exit__(
        self, kind: type[BaseException] | None, _: object, __: TracebackType | None
    ) -> None:
        if kind is KeyboardInterrupt and self._acts and self._sent:
            stop_robot(self._connection, self._kind)

    def watch(self, status: Status | None) -> None:
        """The Watch for each of its requests."""
        if status is None:
            self._before_sending()
        elif self._cancelled.is_set():
            if not self._acts:
                raise Refusal(Code.CANCELLED, "Cancelled.")
            # Again at every look, in case the first stop overtook the command.
            stop_robot(self._connection, self._kind)
        elif self._acts and self._progress and status.busy:
            self._progress(status)

    def _before_sending(self) -> None:
        if self._cancelled.is_set():
            raise Refusal(Code.CANCELLED, "Cancelled before it was sent.")
        if self._acts and self._connection.stops != self._stops_before:
            raise Refusal(Code.STOPPED, "A stop came before this command was sent.")
        self._sent = True
