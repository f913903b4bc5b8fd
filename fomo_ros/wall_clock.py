"""Ending the waits that a step of the wall clock would stretch.

Our deadlines are on the monotonic clock, but some libraries hand them to the kernel as a time of
day: the locks, events and queues of Python 3.10, and DDS where it was built on an old glibc. When
NTP sets the clock back by an hour, such a wait that is under way lasts an hour longer.
"""

import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from fomo_ros import freezes

_PERIOD = 0.1  # seconds between looks, and so the most that a wait is stretched by
_LEAST_STEP = 0.02  # seconds; slewing moves both clocks alike


def watch_wall_clock(on_step_back: Callable[[], object] = lambda: None) -> None:
    """Keep this process's timed waits to their length. Call it once, from the main thread.

    `on_step_back` runs on the watch's thread, and is for waits that are not Python's own.
    """
    if sys.platform != "win32":  # whose waits go by no clock
        # A signal makes Python work out a wait's deadline anew. Nothing else here uses this one.
        signal.signal(signal.SIGURG, lambda *_: None)
        signal.siginterrupt(signal.SIGURG, False)
    freezes.look()  # or a freeze before the thread's first look would pass unnoticed
    threading.Thread(target=_watch, args=(on_step_back,), name="wall clock", daemon=True).start()


def _watch(on_step_back: Callable[[], object]) -> None:
    offset = time.time() - time.monotonic()
    while True:
        time.sleep(_PERIOD)
        freezes.look()
        before, offset = offset, time.time() - time.monotonic()
        if sys.platform != "win32" and offset < before - _LEAST_STEP:
            for thread in threading.enumerate():
                if thread.ident and thread.is_alive():
                    with suppress(ProcessLookupError):
                        signal.pthread_kill(thread.ident, signal.SIGURG)
            on_step_back()
