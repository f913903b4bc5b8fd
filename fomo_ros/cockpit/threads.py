"""Running the client's blocking calls from the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from time import monotonic
from typing import Generic, TypeVar

T = TypeVar("T")


def on_own_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """Not from a pool, which could be full."""
    done: Future[T] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as failure:
            done.set_exception(failure)

    threading.Thread(target=run, name="fomo call", daemon=True).start()
    return asyncio.wrap_future(done)


class SharedRead(Generic[T]):
    """A read that runs once for all who ask while it is under way."""

    def __init__(self, read: Callable[[], T]) -> None:
        self._read = read
        self._running: asyncio.Future[T] | None = None

    def __call__(self) -> "asyncio.Future[T]":
        """Its next result. One who gives up waiting does not end it for the others."""
        if not self._running or self._running.done():
            self._running = on_own_thread(self._read)
        return asyncio.shield(self._running)


class Polled(Generic[T]):
    """A value that is read anew, at most once a period, for as long as somebody glances at it."""

    def __init__(self, read: Callable[[], T], first: T, period: float) -> None:
        self.latest = first
        self._refresh = SharedRead(lambda: setattr(self, "latest", read()))
        self._period, self._due = period, 0.0

    def glance(self) -> T:
        """The last that was read. It keeps nobody waiting."""
        if monotonic() > self._due:
            self._due = monotonic() + self._period
            self._refresh()
        return self.latest

    async def look(self) -> T:
        """The next that is read."""
        await self._refresh()
        return self.latest
