"""Time is the event loop's, so the rules run unchanged on a virtual one."""

import asyncio
from collections.abc import Callable

_POLL = 0.02  # seconds


def now() -> float:
    """Seconds, from any start."""
    return asyncio.get_running_loop().time()


async def until(condition: Callable[[], object], timeout: float) -> bool:
    """Wait for a condition, and say whether it came."""
    deadline = now() + timeout
    while not condition():
        if now() >= deadline:
            return False
        await asyncio.sleep(_POLL)
    return True
