"""The lock that refuses all motion until a person resumes."""

import asyncio
from collections.abc import Awaitable, Callable

from fomo_ros.vocabulary.errors import Code, Refusal

LOCKED_TEXT = "The G1 is locked: nothing moves until a person runs `fomo resume`."
_DISK_TIMEOUT = 2.0  # seconds


class MotionLock:
    """It holds from the moment that it is asked for, and is lifted only once that is stored.

    `save` stores a state for the next gate, in the order of its calls, and may raise Refusal.
    """

    def __init__(self, save: Callable[[bool], Awaitable[None]], *, engaged: bool = False) -> None:
        self.engaged = engaged
        self._save = save

    def check(self) -> None:
        """Refuse while it is engaged."""
        if self.engaged:
            raise Refusal(Code.LOCKED, LOCKED_TEXT)

    def engage(self) -> Awaitable[None]:
        """Lock at once. What is returned waits for the disk, and raises Refusal if that fails."""
        self.engaged = True
        return _stored(self._save(True), "The lock may not outlast a restart of the gate.")

    async def lift(self, is_overtaken: Callable[[], bool]) -> None:
        """Unlock, unless a stop has come by the time that is stored."""
        await _stored(self._save(False), "The G1 stays locked." if self.engaged else "")
        if self.engaged and is_overtaken():
            await self.engage()
            raise Refusal(Code.LOCKED, "A stop came meanwhile, so the G1 stays locked.")
        self.engaged = False


async def _stored(saving: Awaitable[None], otherwise: str) -> None:
    try:
        await asyncio.wait_for(asyncio.shield(saving), _DISK_TIMEOUT)
    except asyncio.TimeoutError:
        raise Refusal(Code.STORAGE, f"The disk does not answer. {otherwise}") from None
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{refusal.text} {otherwise}") from None
