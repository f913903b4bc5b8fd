"""Drawing in a process of its own. On a thread it would hold up the servos' replies."""

import pickle
import subprocess
import threading
from contextlib import suppress

from fomo_ros.hosts.bringup.start import python_command
from fomo_ros.sim.scene.room import Shot
from fomo_ros.system import DETACHED


class Painter:
    """Turns shots into JPEGs, for one thread at a time. Its process starts with the first."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> "Painter":
        self._child, self._closed = None, False
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        if self._child:
            self._child.kill()  # first: closing a pipe waits for whoever is reading it
            with suppress(OSError), self._child:
                pass

    def paint(self, shot: Shot) -> bytes:
        """Wait for one picture."""
        with self._lock:
            if not (self._child or self._closed):
                # Out of Ctrl-C's way: it ends with its input, so also when we are killed.
                self._child = subprocess.Popen(
                    python_command("fomo_ros.sim.scene.picture"),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    **DETACHED,
                )
        child = self._child
        with suppress(EOFError, ValueError, pickle.UnpicklingError):
            if child and child.stdin and child.stdout:
                pickle.dump(shot, child.stdin)
                child.stdin.flush()
                return bytes(pickle.load(child.stdout))
        raise OSError("The process that draws the room has ended.")
