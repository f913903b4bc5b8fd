"""Keeping a loop to its rate, and measuring how well that goes."""

import time


class Pace:
    """`hz` and `longest_gap` are those of the last whole second."""

    def __init__(self, rate: float) -> None:
        self.hz = self.longest_gap = 0.0
        self._period = 1 / rate
        self._due = self._last = self._second_began = time.monotonic()
        self._cycles, self._gap = 0, 0.0

    @property
    def behind(self) -> bool:
        """Whether the next cycle is due already."""
        return time.monotonic() >= self._due + self._period

    def wait(self) -> None:
        """Sleep until the next cycle is due. Cycles that were missed are not made up for."""
        self._due = max(self._due + self._period, time.monotonic())
        if (spare := self._due - time.monotonic()) > 0:
            time.sleep(spare)
        now = time.monotonic()
        self._cycles, self._gap, self._last = (
            self._cycles + 1,
            max(self._gap, now - self._last),
            now,
        )
        if now - self._second_began >= 1:
            self.hz, self.longest_gap = self._cycles / (now - self._second_began), self._gap
            self._cycles, self._gap, self._second_began = 0, 0.0, now
