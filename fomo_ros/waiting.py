"""Waiting for other threads: for a condition, a result, or their next word."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from time import monotonic, sleep
from typing import Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


def wait_until(condition: Callable[[], object], seconds: float, period: float = 0.01) -> bool:
    """Whether the condition comes true in that time."""
    deadline = monotonic() + seconds
    while not condition():
        if monotonic() >= deadline:
            return False
        sleep(period)
    return True


def completed(value: T) -> "Future[T]":
    """A future for what is known already."""
    future: Future[T] = Future()
    future.set_result(value)
    return future


def begun(begin: Callable[[], "Future[T]"]) -> "Future[T]":
    """The future of what this begins, or of its failure to."""
    try:
        return begin()
    except Exception as error:
        failed: Future[T] = Future()
        failed.set_exception(error)
        return failed


def then(future: "Future[T]", conclude: Callable[["Future[T]"], U]) -> "Future[U]":
    """The future of what `conclude` makes of another, once that is done."""
    later: Future[U] = Future()
    future.add_done_callback(lambda _: _copy(begun(lambda: completed(conclude(future))), later))
    return later


def relayed(
    schedule: Callable[[Callable[[], None]], object], begin: Callable[[], "Future[T]"]
) -> "Future[T]":
    """The future of what has to be begun on another thread."""
    later: Future[T] = Future()
    schedule(lambda: begun(begin).add_done_callback(lambda done: _copy(done, later)))
    return later


def _copy(done: "Future[T]", to: "Future[T]") -> None:
    if error := done.exception():
        to.set_exception(error)
    else:
        to.set_result(done.result())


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

    def next(self, patience: float, ask: Callable[[], object] = lambda: None) -> T | None:
        """The first that comes from now on, within that many seconds. `ask` may hasten it."""
        with self._changed:
            earlier = self._newest
            ask()
            came = self._changed.wait_for(lambda: self._newest is not earlier, patience)
            return self._newest[1] if came else None
