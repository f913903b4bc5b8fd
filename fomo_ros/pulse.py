"""How a supervisor tells a process that hangs from one that works.

Each loop that must keep turning calls `beat`. The process prints a pulse whenever all have.
"""

import os
import threading
import time
from contextlib import suppress

PULSE = "\x06"  # it ends a line of the output
VARIABLE = "FOMO_PULSE"  # set by a supervisor that listens
_PERIOD = 0.5  # seconds

_has_beaten: dict[threading.Thread, bool] = {}


def beat() -> None:
    """Say that this thread's loop has come round again."""
    _has_beaten[threading.current_thread()] = True


def start_pulse() -> None:
    """Print the pulse from now on, if a supervisor listens."""
    if os.environ.pop(VARIABLE, ""):
        threading.Thread(target=_print_pulses, name="pulse", daemon=True).start()


def _print_pulses() -> None:
    with suppress(OSError):  # the supervisor has gone
        while True:
            time.sleep(_PERIOD)
            loops = [thread for thread in _has_beaten.copy() if thread.is_alive()]
            if all(_has_beaten[thread] for thread in loops):
                _has_beaten.update(dict.fromkeys(loops, False))
                os.write(1, f"{PULSE}\n".encode())
