"""A caller's one connection to a host's process. All its threads, calls and streams share it."""

import os
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from random import SystemRandom
from typing import TYPE_CHECKING

from fomo_ros import system
from fomo_ros.link.addresses import address_in
from fomo_ros.link.envelope import Envelope
from fomo_ros.link.line import Line, Message
from fomo_ros.vocabulary.codec import decode
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import StateRequest
from fomo_ros.vocabulary.state import RobotState, Status

if TYPE_CHECKING:
    from fomo_ros.system import Pipe

SILENCE = 3.0  # seconds without a sign of life after which a call is given up
_TICK = 0.1  # seconds between a caller's questions for progress
_PROGRESS = Envelope(StateRequest()).encoded()  # where it is refused, that too is a sign of life

_channels: dict[Path, "Channel"] = {}


def lost(what: str) -> Refusal:
    """The refusal for a request that left and was never answered."""
    return Refusal(
        Code.UNCONFIRMED,
        f"{what} before it answered. The command may have run in part, and was not sent again. "
        "Read the robot's state before going on.",
    )


def new_number(bits: int = 63) -> int:
    """For a call, a stream or a node's run. `secrets` takes long to load, for a stop."""
    return SystemRandom().getrandbits(bits)


def dial(address_file: Path) -> "Channel | None":
    """This process's connection to whoever listens there, if anybody does."""
    for file, channel in _channels.copy().items():
        if not channel.open:
            _channels.pop(file, None)
    if known := _channels.get(address_file):
        return known
    if not (address := address_in(address_file)):
        return None
    if shared := [each for each in _channels.copy().values() if each.address == address]:
        return _channels.setdefault(address_file, shared[0])
    try:
        made = Channel(address, system.connect(address, SILENCE))
    except (OSError, ValueError):
        return None
    if (channel := _channels.setdefault(address_file, made)) is not made:  # two threads dialled
        made.close()
    return channel


class Channel:
    """For any number of threads."""

    def __init__(self, address: str, pipe: "Pipe") -> None:
        self.address = address
        self._process = os.getpid()
        self._answers: dict[int, Future[bytes]] = {}
        self._line = Line(pipe, self._hear)
        self._line.start()

    @property
    def open(self) -> bool:
        """Whether it can be used. A forked process has none of its threads."""
        return self._line.open and self._process == os.getpid()

    def close(self) -> None:
        """Hang up."""
        self._line.close()

    def exchange(
        self,
        message: bytes,
        who: str,
        waiting: Callable[[Status], None] = lambda _: None,
        silence: float = SILENCE,
    ) -> bytes:
        """Send a request once, and wait for as long as the host shows signs of life."""
        number, answer = self._post(message)
        progress: Future[bytes] | None = None
        quiet, status = 0.0, Status()
        try:
            while not wait([answer], _TICK).done:
                quiet += _TICK  # not by the clock, which would blame the host for our own freeze
                if progress and progress.done() and progress.result():
                    quiet, status = 0.0, decode(RobotState, progress.result()).guard or Status()
                if not progress or progress.done():
                    progress = self._post(_PROGRESS)[1]
                if quiet > silence:
                    raise lost(f"{who} fell silent")
                waiting(status)
        finally:
            if not answer.done():
                self._line.send(number)
        if not answer.result():
            raise lost(f"{who} ended")
        return answer.result()

    def _post(self, message: bytes) -> tuple[int, "Future[bytes]"]:
        number, answer = new_number(), Future[bytes]()
        self._answers[number] = answer
        self._line.send(number, lambda: message)
        self._hear([])
        return number, answer

    def _hear(self, messages: list[Message]) -> None:
        """Once the line is dead, every call gets an empty answer."""
        unanswered = [] if self._line.open else [Message(n, b"") for n in self._answers.copy()]
        for number, body in (*messages, *unanswered):
            if answer := self._answers.pop(number, None):
                answer.set_result(body)
