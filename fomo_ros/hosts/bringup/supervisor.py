"""Running a plan without `ros2 launch`: restart what dies or hangs, and end it in order."""

import json
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from time import monotonic

from fomo_ros import lifetime, pulse, system
from fomo_ros.hosts.bringup.network import Claim, loopback_environment
from fomo_ros.hosts.bringup.plan import (
    REFUSED_TO_START,
    RESTART_DELAY,
    Plan,
    Process,
    child_environment,
)
from fomo_ros.hosts.bringup.start import python_command
from fomo_ros.vocabulary.errors import Code, Refusal

_LONGEST_DELAY = 5.0  # seconds; the delay doubles while a process keeps dying
_SETTLED = 10.0  # seconds of life after which a death is a first one again
_NODES_GRACE = 2.0  # seconds between SIGTERM and SIGKILL
_SIMULATORS_GRACE = 0.6
_LAST_WAIT = 30.0
_LOOK_PERIOD = 0.25  # seconds
_HUNG_AFTER = 8.0  # seconds without a pulse
_HUNG_AT_START = 120.0


def command(plan: Plan, process: Process) -> list[str]:
    """The command line of one process."""
    words = [*python_command(process.module), *process.arguments]
    if process.parameters is not None:
        words += ["--ros-args", "-r", f"__ns:={plan.namespace or '/'}"]
        if plan.params_file:
            words += ["--params-file", plan.params_file]
        for name, value in process.parameters.items():
            # ROS reads the value as YAML, in which JSON's quotes keep a string a string.
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return words


class Supervisor:
    """Keeps a plan's processes running while it is entered, on loopback alone unless `lan`.

    `output` gets each line that they print, from several threads. `environment` is added to theirs.
    """

    def __init__(
        self,
        plan: Plan,
        *,
        lan: bool = False,
        output: Callable[[str], None] = lambda _: None,
        environment: Mapping[str, str] | None = None,
        restart: bool = True,
    ) -> None:
        self.plan = plan
        self.restart = restart
        self.refusal: Refusal | None = None  # why a process would not start
        self.ending = threading.Event()
        self.last_lines: deque[str] = deque(maxlen=200)
        self._output = output
        self._environment = {
            **os.environ,
            **({} if lan else loopback_environment()),
            **child_environment(plan),
            pulse.VARIABLE: "1",
            **(environment or {}),
        }
        self._children: dict[str, subprocess.Popen[str]] = {}
        self._watches: list[threading.Thread] = []
        self._spawning = threading.Lock()
        self._stopping = threading.Lock()
        self._printing = threading.Lock()

    def __enter__(self) -> "Supervisor":
        for process in self.plan.processes:
            self.start(process)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, process: Process) -> None:
        """Start one process, and watch over it."""
        if child := self._spawn(process):
            watch = threading.Thread(
                target=self._watch_with_claim, args=(process, child), daemon=True
            )
            self._watches.append(watch)
            watch.start()

    def pid(self, name: str) -> int | None:
        """The id of a process, while it runs."""
        child = self._children.get(name)
        return child.pid if child and child.poll() is None else None

    def stop(self) -> None:
        """End the nodes, and then the simulators. Returns when all have gone."""
        with self._stopping:
            with self._spawning:
                self.ending.set()
            simulators = {process.name for process in self.plan.processes if process.simulator}
            children = self._children.items()
            _end([child for name, child in children if name not in simulators], _NODES_GRACE)
            _end([child for name, child in children if name in simulators], _SIMULATORS_GRACE)
        if threading.current_thread() not in self._watches:
            for watch in self._watches:
                watch.join(_SIMULATORS_GRACE)

    def _spawn(self, process: Process) -> "subprocess.Popen[str] | None":
        with self._spawning:
            if self.ending.is_set():
                return None
            words = command(self.plan, process)
            child = self._children[process.name] = lifetime.start(words, self._environment)
            return child

    def _watch_with_claim(self, process: Process, child: "subprocess.Popen[str]") -> None:
        """While a process is being restarted, no caller may start another in its place."""
        domain = int(self._environment.get("ROS_DOMAIN_ID", "").strip() or 0)
        with ExitStack() as held:
            with suppress(Refusal):  # the process itself says that there is another
                name = f"supervised_{process.name}"
                held.callback(Claim(name, domain, self.plan.namespace).release)
            self._watch(process, child)

    def _watch(self, process: Process, child: "subprocess.Popen[str] | None") -> None:
        delay = RESTART_DELAY
        while child:
            began = monotonic()
            last_words = self._listen(process, child)
            if self.ending.is_set():
                return
            if child.returncode == REFUSED_TO_START:
                self.refusal = self.refusal or Refusal(Code.UNREACHABLE, last_words)
                self.stop()
                return
            if not self.restart:
                return
            if monotonic() - began > _SETTLED:
                delay = RESTART_DELAY
            self._say(process, f"{_how_it_ended(child.returncode)}; starting it again")
            self.ending.wait(delay)
            delay = min(2 * delay, _LONGEST_DELAY)
            child = self._spawn(process)

    def _listen(self, process: Process, child: "subprocess.Popen[str]") -> str:
        """Pass on what it prints until it ends, and return its last words."""
        last_words, pulsed = "", threading.Event()
        if self.restart and not process.simulator:
            watchdog = partial(self._kill_if_hung, process, child, pulsed)
            threading.Thread(target=watchdog, daemon=True).start()
        with child:
            for line in child.stdout or ():
                if pulse.PULSE in line:
                    pulsed.set()
                if words := line.replace(pulse.PULSE, "").rstrip():
                    last_words = words
                    self._say(process, words)
        return last_words

    def _kill_if_hung(
        self, process: Process, child: "subprocess.Popen[str]", pulsed: threading.Event
    ) -> None:
        """It counts its own looks, so a suspended supervisor blames no child."""
        patience = _HUNG_AT_START
        while patience > 0:
            if self.ending.wait(_LOOK_PERIOD) or child.returncode is not None:
                return
            if pulsed.is_set():
                pulsed.clear()
                patience = _HUNG_AFTER
            elif not self._printing.locked():  # a terminal that takes no output hides the pulse
                patience -= _LOOK_PERIOD
        child.kill()
        self._say(process, "has hung")

    def _say(self, process: Process, line: str) -> None:
        line = f"[{process.name}] {line}"
        self.last_lines.append(line)
        with self._printing, suppress(OSError):  # a closed terminal must not end the watch
            self._output(line)


def run_until_signal(supervisor: Supervisor, started: Callable[[], None] = lambda: None) -> None:
    """Run in the foreground until Ctrl-C. Raises the refusal of a process that would not start.

    `started` runs on a thread of its own, so it may wait for the nodes, until `supervisor.ending`.
    """
    signalled: list[int] = []
    for number in system.ending_signals():
        signal.signal(number, lambda number, _: signalled.append(number))
    waiting = threading.Thread(target=started, daemon=True)
    with supervisor:
        waiting.start()
        while not signalled and not supervisor.ending.wait(_LOOK_PERIOD):
            pass
    waiting.join(_LAST_WAIT)  # Python aborts if it exits with a thread inside rclpy
    if supervisor.refusal:
        raise supervisor.refusal


def _end(children: list["subprocess.Popen[str]"], grace: float) -> None:
    for child in children:
        lifetime.dismiss(child)
        if not system.WINDOWS:  # ends it at once if it is still importing
            child.terminate()
    deadline = monotonic() + grace
    for child in children:
        try:
            child.wait(max(deadline - monotonic(), 0.0))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def _how_it_ended(code: int) -> str:
    return f"was killed by signal {-code}" if code < 0 else f"ended with code {code}"
