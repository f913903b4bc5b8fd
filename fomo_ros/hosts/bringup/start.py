"""`python -m`, but with no user's folder on the path, where a serial.py would pass for pyserial.

Python 3.11 has -P for this, and Humble has 3.10.
"""

import runpy
import sys
from pathlib import Path


def python_command(module: str) -> list[str]:
    """The words that run a module as a program."""
    return [sys.executable, __file__, module]


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    sys.path[:] = [folder for folder in sys.path if Path(folder) != here]
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
