"""Commands that run beside a test, and devices that the product did not start."""

import os
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from fomo_ros.hosts.bringup.executables import MODULES
from fomo_ros.sim.nicla.board import SimNicla
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.profiles import load_profile
from support.hosts import unique_namespace
from support.waiting import PATIENCE, wait_for

OLD_HOME = Path(__file__).parents[1] / "data" / "fomo-home"
NO_CAMERA = {"FOMO_NICLA_PORT": "off", "FOMO_WEBCAM": "off"}
# Half a minute, for a test to interrupt.
SLOW_TURN = {"actions": [{"look": {"pan": 150}}], "speed": 5, "i_know": True}


class Running:
    """A command in a process group of its own, as a shell would start it."""

    def __init__(self, command, variables, **options):
        self.process = subprocess.Popen(
            # Under nohup, or in a script's background, it would inherit ignored signals.
            ["env", "--default-signal", *map(str, command)],
            env={**os.environ, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **options,
        )
        self.output, self._seen = "", set()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def wait_for_output(self, text):
        def printed():
            ended = not self._reader.is_alive()
            assert text in self.output or not ended, self.output
            return text in self.output

        wait_for(printed, repr(text))

    def descendants(self):
        """Those that run now. They are remembered, for `orphans`."""
        with suppress(psutil.NoSuchProcess):
            found = psutil.Process(self.process.pid).children(recursive=True)
            self._seen.update(found)
            return found
        return []

    def node(self, name):
        def find():
            for child in self.descendants():
                with suppress(psutil.NoSuchProcess):
                    if MODULES[name] in child.cmdline():
                        return child
            return None

        return wait_for(find, f"the {name}")

    def orphans(self):
        return [process for process in self._seen if is_alive(process)]

    def end(self, number=signal.SIGINT):
        """Signal the whole group, as a terminal does, and return the exit code."""
        self.descendants()
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)
        return self.wait()

    def wait(self):
        self.descendants()
        code = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        return code

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.output += line
                print(line, end="")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def running(command, variables, **options):
    """Whatever the test did to it, it prints no traceback and leaves no process behind."""
    started = Running(command, variables, **options)
    try:
        yield started
        if started.process.poll() is None:
            started.end()
        assert "Traceback" not in started.output
        wait_for(lambda: not started.orphans(), "the end of its children")
    finally:
        started.descendants()
        for process in (started.process, *started.orphans()):
            process.kill()
        started.process.wait()
        started.process.stdin.close()


def new_place(scratch, **variables):
    """The variables of a robot that nobody runs yet, and that finds no camera of this host."""
    place = {"FOMO_NAMESPACE": unique_namespace(), "FOMO_HOME": "", "HOME": str(scratch)}
    return place | NO_CAMERA | variables


class Devices(NamedTuple):
    bus: SimBus
    folder: Path
    variables: dict[str, str]


@contextmanager
def plugged_in(scratch):
    """An arm and a Nicla with no nodes, and the files that fomo-the-arm left its owner."""
    profile, place = load_profile("fomo"), new_place(scratch, FOMO_HOME=str(scratch / "home"))
    folder = scratch / "home" / "robots" / place["FOMO_NAMESPACE"].strip("/")
    shutil.copytree(OLD_HOME, folder, copy_function=shutil.copy)  # Wine 8 lacks the default
    bus = SimBus(folded_servos(profile))
    with (
        ServoPort(bus, scratch / "servos") as port,
        SimNicla(profile, bus.servos, scratch / "nicla") as nicla,
    ):
        yield Devices(bus, folder, place | {"FOMO_PORT": port.path, "FOMO_NICLA_URL": nicla.url})


def goals(bus):
    return [write for write in bus.writes if write.goal is not None]


def from_home(bus, joint):
    """Where the shaft of one of Fomo's joints really is, in degrees from its rest."""
    (found,) = [each for each in load_profile("fomo").joints if each.name == joint]
    return bus[found.id].degrees - found.sim_rest


def wait_until_turning(bus):
    wait_for(lambda: from_home(bus, "pan") > 2, "the head to turn")


def assert_stopped_short(graph):
    """SLOW_TURN is over, far from its end."""
    wait_for(lambda: not (graph.guard_status.busy or graph.bus[5].moving), "the head's rest")
    assert 2 < from_home(graph.bus, "pan") < 120


def without(scratch, *packages):
    """The variables with which Python finds none of these packages."""
    folder = scratch / f"without-{packages[0]}"
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        f"import sys; sys.modules.update(dict.fromkeys({packages}))"
    )
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join([str(folder), *inherited])}


def unused_url():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"http://127.0.0.1:{server.getsockname()[1]}"
