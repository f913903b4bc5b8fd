"""Drawing in a process of its own. On a thread it would hold up the servos' replies."""

import pickle
import subprocess
from contextlib import suppress

from fomo_ros.bringup.start import python_command
from fomo_ros.sim.scene import Shot


class Painter:
    """While entered, turns orders into JPEGs. For one thread at a time."""

    def __enter__(self) -> "Painter":
        # Out of Ctrl-C's way: it ends with its input, so also when we are killed.
        self._child = subprocess.Popen(
            python_command("fomo_ros.sim.scene_drawing"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BrokenPipeError), self._child as child:
            child.kill()

    def paint(self, order: Shot) -> bytes:
        """Wait for one picture."""
        orders, pictures = self._child.stdin, self._child.stdout
        assert orders and pictures
        try:
            pickle.dump(order, orders)
            orders.flush()
            return bytes(pickle.load(pictures))
        except (EOFError, ValueError, pickle.UnpicklingError) as error:
            raise OSError("The process that draws the room has ended.") from error
