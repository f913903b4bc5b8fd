"""The programs that are timed. None of them shares a process with the simulator."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

import psutil

from fomo_ros.hosts.bringup.executables import MODULES

T = TypeVar("T")

ROOT = Path(__file__).parents[1]

_HOST_NAMES = {module: name for name, module in MODULES.items() if not name.startswith("sim_")}
_HOST_NAMES["fomo_ros.hosts.local.main"] = "host"
FOMO = (sys.executable, "-m", "fomo_ros.cli.main")
PATIENCE = 60.0  # seconds


class Failure(Exception):
    """What was to be measured did not happen."""


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = PATIENCE) -> T:
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise Failure(f"Waited {seconds:g} s in vain for {what}.")
        time.sleep(0.005)
    return value


class Program:
    """A command that runs while this is entered, and is then sent a Ctrl-C."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.began = time.monotonic()
        self.lines: list[str] = []
        self.process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self: T) -> T:
        return self

    def __exit__(self, *_: object) -> None:
        self._ask_to_end()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def until_it_says(self, text: str) -> float:
        """Seconds from its start until it has printed this."""

        def said() -> bool:
            alive = self._reader.is_alive()
            found = any(text in line for line in self.lines)
            if not (found or alive):
                raise Failure("\n".join([f"It ended without saying {text!r}:", *self.lines[-20:]]))
            return found

        wait_for(said, repr(text))
        return time.monotonic() - self.began

    def nodes(self) -> dict[str, psutil.Process]:
        """Those of its children that are the arm's nodes or its local host, by name."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.NoSuchProcess):
                for word in child.cmdline():
                    if word in _HOST_NAMES:
                        found[_HOST_NAMES[word]] = child
        return found

    def _ask_to_end(self) -> None:
        self.process.send_signal(signal.SIGINT)

    def _read(self) -> None:
        for line in self.process.stdout or ():
            self._hear(line.rstrip())

    def _hear(self, line: str) -> None:
        self.lines.append(line)


class Answer(NamedTuple):
    """One call of a tool, timed inside its caller."""

    began: float
    ended: float
    ok: bool
    code: str
    text: str

    @property
    def seconds(self) -> float:
        """How long it took."""
        return self.ended - self.began


class Caller(Program):
    """A program with the tools imported, that makes one call at a time."""

    def __init__(
        self,
        environment: Mapping[str, str],
        python: Sequence[str] = (sys.executable,),
        tools: str = "fomo.tools",
    ) -> None:
        self._answers: SimpleQueue[Answer] = SimpleQueue()
        super().__init__([*python, str(ROOT / "bench" / "caller.py"), tools], environment)

    @property
    def has_answered(self) -> bool:
        """Whether `answer` would return at once."""
        return not self._answers.empty()

    def send(self, tool: str, **arguments: Any) -> None:
        """Begin a call."""
        print(json.dumps([tool, arguments]), file=self.process.stdin, flush=True)

    def answer(self) -> Answer:
        """Wait for the end of a call."""
        try:
            return self._answers.get(timeout=PATIENCE)
        except Empty:
            raise Failure("\n".join(["A call was never answered.", *self.lines[-20:]])) from None

    def call(self, tool: str, **arguments: Any) -> Answer:
        """Make a call, however it ends."""
        self.send(tool, **arguments)
        return self.answer()

    def do(self, tool: str, **arguments: Any) -> Answer:
        """Make a call that has to succeed."""
        answer = self.call(tool, **arguments)
        if not answer.ok:
            raise Failure(f"{tool} {arguments} failed: {answer.text}")
        return answer

    def _ask_to_end(self) -> None:
        if self.process.stdin:
            with suppress(BrokenPipeError):
                self.process.stdin.close()

    def _hear(self, line: str) -> None:
        try:
            self._answers.put(Answer(*json.loads(line)))
        except ValueError:
            self.lines.append(line)


def turn(pan: float, speed: float = 30.0) -> dict[str, Any]:
    """The arguments of `move` that pan the head to so many degrees from home."""
    return {"actions": [{"joint": "pan", "rel": pan}], "speed": speed, "i_know": True}


STOP: dict[str, Any] = {"actions": [{"stop": True}]}
READ: dict[str, Any] = {"actions": [{"read": True}]}
