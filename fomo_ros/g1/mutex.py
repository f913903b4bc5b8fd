"""One gesture or walk at a time, and a stop that reaches every command that came before it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from fomo_ros.g1.clock import now
from fomo_ros.g1.codes import ARM_IN_USE, Declined
from fomo_ros.vocabulary.errors import Code, Refusal


class Command:
    """A gesture or a walk, from the moment that it arrives."""

    def __init__(self, name: str, *, is_gesture: bool) -> None:
        self.name = name
        self.is_gesture = is_gesture
        self.began = now()
        self.duration = 0.0  # seconds, at most
        self.ended: asyncio.Future[Refusal] = asyncio.get_running_loop().create_future()

    def end(self, reason: Refusal) -> None:
        """Have it send no further motion, and clean up."""
        if not self.ended.done():
            self.ended.set_result(reason)

    def check(self) -> None:
        """Raise if it was ended. Nothing may be awaited between this and sending a motion."""
        if self.ended.done():
            raise self.ended.result()

    async def pause(self, seconds: float) -> None:
        """Sleep, unless it is ended."""
        await asyncio.wait([self.ended], timeout=max(seconds, 0.0))
        self.check()


class Mutex:
    """Refuses where a lock would wait: a queued walk would start when nobody expects it."""

    def __init__(self) -> None:
        self.holder: Command | None = None
        self.commands: list[Command] = []  # the holder, and those still checking the FSM

    @contextmanager
    def arrival(self, name: str, *, is_gesture: bool) -> Iterator[Command]:
        """Make a command known, so that a stop can end it."""
        command = Command(name, is_gesture=is_gesture)
        self.commands.append(command)
        try:
            yield command
        finally:
            self.commands.remove(command)

    def check_free(self) -> None:
        """Refuse if a command holds the mutex."""
        if self.holder:
            raise Declined(
                Code.BUSY,
                f"Refused with rc {ARM_IN_USE}: {self.holder.name} has held the mutex for "
                f"{now() - self.holder.began:.1f} s. Wait for it, or call g1_stop.",
                ARM_IN_USE,
            )

    @contextmanager
    def held_by(self, command: Command, duration: float) -> Iterator[None]:
        """Take the mutex, or refuse."""
        self.check_free()
        self.holder, command.duration = command, duration
        try:
            yield
        finally:
            self.holder = None
