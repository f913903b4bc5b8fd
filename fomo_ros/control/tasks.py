"""Work that takes many cycles, written as a generator: each `yield` waits for the next one.

Nothing blocks and nothing sleeps, so the same code runs in real time and on a virtual clock.
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Generic, TypeVar

T = TypeVar("T")
Task = Generator[None, None, T]
Clock = Callable[[], float]


class Job(Generic[T]):
    """A task under way. Any thread may wait for `future`."""

    def __init__(self, task: Task[T]) -> None:
        self.future: Future[T] = Future()
        self._task = task

    def step(self) -> bool:
        """Run the task to its next wait, and say whether there is more to do."""
        try:
            next(self._task)
        except StopIteration as end:
            self.future.set_result(end.value)
        except Exception as error:
            self.future.set_exception(error)
        return not self.future.done()


def until(condition: Callable[[], object], clock: Clock, timeout: float) -> Task[bool]:
    """Wait for a condition, and say whether it came about in time."""
    deadline = clock() + timeout
    while not condition():
        if clock() >= deadline:
            return False
        yield
    return True
