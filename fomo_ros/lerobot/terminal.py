"""The terminal of a LeRobot command: its questions, its Ctrl-C, and its last line."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from fomo_ros.vocabulary.errors import Refusal


def ask_on_terminal(question: str) -> bool:
    """Whether a person says yes. Without a terminal there is nobody to ask."""
    try:
        return sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C raises KeyboardInterrupt in here, though lerobot-rollout has a handler of its own."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    theirs = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, theirs)


def end_refusals_in_one_line() -> None:
    """A refusal that ends the program is no bug, so it gets no traceback."""
    theirs = sys.excepthook

    def report(
        kind: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        if isinstance(error, Refusal):
            print(f"fomo: {error.text}", file=sys.stderr)
        else:
            theirs(kind, error, traceback)

    sys.excepthook = report
