"""Keeping a loop to its rate, and measuring how well that goes."""

import select
import socket
import time
from contextlib import suppress

from fomo_ros.pulse import beat


class Pace:
    """`hz` and `longest_gap` are those of the last whole second."""

    def __init__(self, rate: float) -> None:
        self.hz = self.longest_gap = 0.0
        self.period = 1 / rate
        self._due = self._last = self._second_began = time.perf_counter()
        self._cycles, self._gap = 0, 0.0
        # Not an Event, whose time-out follows the wall clock on Python 3.10.
        self._bell, self._ear = socket.socketpair()
        self._bell.setblocking(False)

    @property
    def behind(self) -> bool:
        """Whether the next cycle is due already."""
        return time.perf_counter() >= self._due + self.period

    def hurry(self) -> None:
        """Have the next cycle begin now. For any thread."""
        with suppress(BlockingIOError):
            self._bell.send(b"!")

    def wait(self, at_least: float = 0.0) -> None:
        """Sleep until the next cycle is due. Cycles that were missed are not made up for."""
        beat()
        self._due = max(self._due + max(self.period, at_least), time.perf_counter())
        spare = self._due - time.perf_counter()
        if spare > 0 and select.select([self._ear], [], [], spare)[0]:
            self._ear.recv(4096)
            self._due = time.perf_counter()
        now = time.perf_counter()
        self._cycles, self._gap, self._last = (
            self._cycles + 1,
            max(self._gap, now - self._last),
            now,
        )
        if now - self._second_began >= 1:
            self.hz, self.longest_gap = self._cycles / (now - self._second_began), self._gap
            self._cycles, self._gap, self._second_began = 0, 0.0, now
