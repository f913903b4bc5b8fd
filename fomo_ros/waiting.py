"""Waiting for other threads: for a condition, or for their next word."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from time import monotonic, sleep
from typing import Generic, TypeVar

T = TypeVar("T")


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Whether the condition comes true in that time."""
    deadline = monotonic() + seconds
    while not condition():
        if monotonic() >= deadline:
            return False
        sleep(0.01)
    return True


def completed(value: T) -> "Future[T]":
    """A future for what is known already."""
    future: Future[T] = Future()
    future.set_result(value)
    return future


class Latest(Generic[T]):
    """The newest of a series of values, which one thread puts and others look at."""

    def __init__(self) -> None:
        self._newest: tuple[float, T | None] = (-math.inf, None)
        self._changed = threading.Condition()

    def put(self, value: T) -> None:
        """Replace the last one."""
        with self._changed:
            self._newest = (monotonic(), value)
            self._changed.notify_all()

    def within(self, seconds: float) -> T | None:
        """The newest, unless it is older than that."""
        at, value = self._newest
        return value if monotonic() - at < seconds else None

    def next(self, patience: float) -> T | None:
        """The first that comes from now on, within that many seconds."""
        with self._changed:
            earlier = self._newest
            came = self._changed.wait_for(lambda: self._newest is not earlier, patience)
            return self._newest[1] if came else None
