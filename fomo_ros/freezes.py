"""Knowing that this process has stood still, so that what it reads now may have been sent long ago.

Requests that bring no stop count of their own are dated by this.
"""

import math
from time import perf_counter

_FREEZE = 0.5  # seconds between looks
_BACKLOG = 0.4  # seconds after a freeze in which what was sent meanwhile arrives

_looked_at = math.inf
_latest = (math.inf, -math.inf)  # when it began, and ended


def look() -> None:
    """Call it often, from a thread that never waits for anything else."""
    global _looked_at, _latest  # noqa: PLW0603
    now = perf_counter()
    if now - _looked_at > _FREEZE:
        _latest = (_looked_at, now)
    _looked_at = now


def frozen_since() -> float | None:
    """When a freeze began that has only just ended."""
    now, looked_at, (began, ended) = perf_counter(), _looked_at, _latest
    if now - looked_at > _FREEZE:
        return looked_at
    return began if now - ended < _BACKLOG else None


def earliest_sending() -> float:
    """When something that has just been read may have been sent."""
    return frozen_since() or perf_counter()
