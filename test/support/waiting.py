import time

PATIENCE = 60.0  # seconds; only a failing test waits this long


def wait_for(condition, what="the condition", timeout=PATIENCE):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value
