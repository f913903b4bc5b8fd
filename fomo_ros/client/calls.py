"""One call under way: its stop count, its progress, and stopping the robot if it is given up."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from time import perf_counter

from fomo_ros.client.connection import GLANCE, Connection
from fomo_ros.client.stopping import stop_robot
from fomo_ros.client.target import Kind, Link
from fomo_ros.freezes import earliest_sending
from fomo_ros.link.epochs import epoch_at
from fomo_ros.vocabulary.base import R, Request
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status
from fomo_ros.vocabulary.stop import EpochRequest


@dataclass(frozen=True)
class Asked:
    """When a command was asked for: by the stop count, if its asker knew that, or by the clock."""

    epoch: int = 0
    time: float = field(default_factory=earliest_sending)


@dataclass
class Call:
    """Enter it for the length of the call. Ctrl-C then stops a robot that it `acts` on.

    Once `cancelled` is set, a command is not sent, or is stopped.
    """

    connection: Connection
    kind: Kind
    acts: bool
    asked: Asked = field(default_factory=Asked)
    progress: Callable[[Status], None] | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    _under_way: bool = False

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is KeyboardInterrupt:
            self._stop()

    @cached_property
    def link(self) -> Link:
        """The way to the robot. This starts a host if none answers."""
        return self.connection.reach(self.kind, self.cancelled)

    @cached_property
    def epoch(self) -> int:
        """The stop count that its requests carry."""
        if self.asked.epoch or not self.acts:
            return self.asked.epoch
        request, link = EpochRequest(of_g1=self.kind == "g1"), self.link
        began = perf_counter()
        while perf_counter() - began < GLANCE:  # a host that had just died may come back
            try:
                return epoch_at(self.asked.time, lambda: link.call(request))
            except Refusal as refusal:
                if refusal.code is not Code.UNCONFIRMED:
                    raise
        raise Refusal(Code.UNREACHABLE, f"{self.connection.nobody(self.kind)} Nothing was sent.")

    def ask(self, request: Request[R]) -> R:
        """Send the arm's host a request once, and return its result."""
        return self.link.call(request, self.watch, epoch=self.epoch)

    def watch(self, status: Status | None) -> None:
        """The Watch for each of its requests."""
        if not self.cancelled.is_set():
            self._under_way |= status is None
            if status and status.busy and self.acts and self.progress:
                self.progress(status)
        elif status is None:
            raise Refusal(Code.CANCELLED, "Cancelled before it was sent.")
        elif self.acts:
            self._stop()
        else:
            raise Refusal(Code.CANCELLED, "Cancelled.")

    def _stop(self) -> None:
        if self.acts and self._under_way:
            self._under_way = False
            stop_robot(self.connection, self.kind)
