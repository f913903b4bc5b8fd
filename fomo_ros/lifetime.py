"""When a host's process is to end: at a signal, at its starter's word, or at its starter's death.

Windows has no signal that asks a process to end, and tells no child of its parent's death. So a
starter holds the process's standard input: a line there is its word, and the end of it its death.
"""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from fomo_ros import system

_LIFELINE = "FOMO_LIFELINE"
_STARTER = "FOMO_PARENT_PID"  # all that `ros2 launch` gives; and a fork may hold the pipe open


def start(command: Sequence[str], environment: Mapping[str, str]) -> "subprocess.Popen[str]":
    """A process that has a `Lifetime`. Neither Ctrl-C nor a closed terminal reaches it directly."""
    own = {_LIFELINE: "1", _STARTER: str(os.getpid()), "PYTHONIOENCODING": "utf-8"}
    return subprocess.Popen(
        command,
        env={**environment, **own},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        **system.DETACHED,
    )


def dismiss(child: "subprocess.Popen[str]") -> None:
    """Give it the word."""
    with suppress(OSError, ValueError):  # it has ended
        if child.stdin:
            os.write(child.stdin.fileno(), b"\n")


class Lifetime:
    """Make one, on the main thread."""

    def __init__(self) -> None:
        self.signalled = self.dismissed = self._cut = False
        self._starter = None if system.WINDOWS else os.environ.get(_STARTER)
        for number in system.ending_signals():
            signal.signal(number, self._note_signal)
        if os.environ.pop(_LIFELINE, ""):
            # Moved aside: on Windows a read that waits on it blocks the loading of libraries.
            lifeline, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
            os.dup2(nothing, 0)
            os.close(nothing)
            threading.Thread(target=self._listen, args=(lifeline,), daemon=True).start()

    @property
    def orphaned(self) -> bool:
        """Whether its starter has died."""
        return self._cut or bool(self._starter and self._starter != str(os.getppid()))

    @property
    def over(self) -> bool:
        """Whether it is to end, for any reason."""
        return self.signalled or self.dismissed or self.orphaned

    def _note_signal(self, *_: object) -> None:
        self.signalled = True

    def _listen(self, lifeline: int) -> None:
        with suppress(OSError):
            self.dismissed = bool(os.read(lifeline, 1))
        self._cut = not self.dismissed
