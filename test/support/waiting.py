import time
from contextlib import contextmanager

PATIENCE = 60.0  # seconds; only a failing test waits this long

_steps = []


def wait_for(condition, what="the condition", timeout=PATIENCE):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        for step in _steps:
            step()
        time.sleep(0 if _steps else 0.01)
    return value


@contextmanager
def meanwhile(step):
    """Have `wait_for` advance a virtual clock, in place of sleeping."""
    _steps.append(step)
    try:
        yield
    finally:
        _steps.remove(step)
