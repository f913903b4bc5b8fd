"""A wall clock for subprocesses that a test can step. The machine's own is left alone."""

import struct
import subprocess
from pathlib import Path


class WallClock:
    """Processes that have `variables` in their environment follow it."""

    def __init__(self, scratch):
        library, self._file = scratch / "wall_clock.so", scratch / "wall_clock.offset"
        source = Path(__file__).with_suffix(".c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        self._file.write_bytes(bytes(8))
        self.offset = 0
        self.variables = {"LD_PRELOAD": str(library), "WALL_CLOCK_OFFSET": str(self._file)}

    def step(self, seconds):
        self.offset += seconds
        with self._file.open("r+b") as file:  # in place, since the processes have it mapped
            file.write(struct.pack("q", self.offset))
