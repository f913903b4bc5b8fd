"""An arm on any host, for tests that call the five verbs and then look at the wire."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.client.connection import close_shared_connections
from fomo_ros.store.log import Log
from fomo_ros.system import when_free
from fomo_ros.tools.results import text_of
from fomo_ros.vocabulary.stop import ReleaseRequest
from fomo_ros.vocabulary.verbs import MoveRequest
from support.hosts import running_host
from support.virtual_host import VirtualHost, virtual_host
from support.waiting import PATIENCE, wait_for

SAVED = Path(__file__).parents[1] / "data" / "fomo-home"  # written by fomo-the-arm 0.1.0
UPRIGHT = {"shoulder_lift": 66, "elbow": -82}  # from home
EVERY_HOST = pytest.mark.hosts("virtual", "local", "ros")  # the contract that all must keep
ENDS = {"1": [66.4, 251.0], "2": [83.2, 290.0], "3": [68.7, 262.4], "4": [84.3, 284.9]}


def done(result):
    """The text of a result that must be a success."""
    assert result["status"] == "success", text_of(result)
    return text_of(result)


def refused(result, code):
    """The text of a result that must be an error with this code."""
    assert (result["status"], result.get("code")) == ("error", code), text_of(result)
    return text_of(result)


class _Call:
    """A call under way. Waiting for it lets a virtual clock run."""

    def __init__(self, future):
        self.done, self._future = future.done, future

    def result(self):
        wait_for(self.done, "the call's result", 3 * PATIENCE)
        return self._future.result()


class Bench:
    """Offsets are degrees from where the simulated arm rests, by joint name."""

    def __init__(self, graph, threads):
        self.graph, self.bus, self.folder = graph, graph.bus, graph.folder
        self.joints = {joint.name: joint for joint in graph.profile.joints}
        self._threads, self._started = threads, None
        if graph.profile.name == "fomo":
            for name in ("calib.json", "poses.json", "motions.json"):
                shutil.copy(SAVED / name, self.folder)
        self._files = {path: path.read_bytes() for path in self.folder.glob("*.json")}
        self._voltage = self.bus.voltage

    def start(self, tool, *arguments, **named):
        """The future of a call."""
        virtual = isinstance(self.graph, VirtualHost)
        self.graph.parking = virtual
        self._started = started = self._threads.submit(tool, *arguments, **named)
        wait_for(lambda: not self.graph.parking or started.done(), "the call to reach the guard")
        self.graph.parking = False
        return _Call(started)

    def servo(self, name):
        return self.bus[self.joints[name].id]

    def offset(self, name):
        """Where the shaft really is."""
        return self.servo(name).degrees - self.joints[name].sim_rest

    def goals(self, name):
        """Every goal that a joint was sent, as an offset."""
        joint = self.joints[name]
        ticks = [w.goal for w in self.bus.writes if w.id == joint.id and w.goal is not None]
        return np.array(ticks) * DEGREES_PER_TICK - joint.sim_rest

    def seconds_under_way(self, name):
        """From the first change of a joint's goal to the last."""
        sent = [w for w in self.bus.writes if w.id == self.joints[name].id and w.goal is not None]
        changes = np.flatnonzero(np.diff([write.goal for write in sent]))
        return sent[changes[-1] + 1].time - sent[changes[0]].time

    @property
    def powered(self):
        return [name for name in self.joints if self.servo(name).torque]

    @property
    def was_released(self):
        return any(write.torque == 0 for write in self.bus.writes)

    def assert_at(self, **offsets):
        """Joints that are left out must be at home."""
        found = {name: self.offset(name) for name in self.joints}
        assert found == pytest.approx(dict.fromkeys(self.joints, 0) | offsets, abs=0.6)

    def wait_until_past(self, name, offset):
        self._wait_during_call(lambda: self.offset(name) / offset >= 1, f"{name} to pass {offset}")

    def wait_until_seen(self, condition, what="the driver to notice"):
        """Wait for the driver, and then the guard, to have a state that meets a condition."""
        wait_for(lambda: condition(self.graph.state), what)
        for _ in range(2):
            self.graph.client.request(MoveRequest())  # a read waits for the next state

    def wait_until_handed_over(self):
        """Wait until the guard asks a person to move the arm."""
        self._wait_during_call(lambda: "by hand" in self.graph.guard_status.hint, "the hint")

    def set_by_hand(self, **offsets):
        """Put the limp arm somewhere, and wait until the driver sees it rest there."""
        for name, offset in offsets.items():
            self.servo(name).move_by_hand(self.joints[name].sim_rest + offset)

        def seen(state):
            shafts = [servo.degrees % 360 for servo in self.bus.servos]
            return np.allclose([servo.position_deg for servo in state.servos], shafts, atol=0.2)

        self.wait_until_seen(seen)

    def hold(self, **offsets):
        """Begin somewhere else, under torque and with no writes on record."""
        self.set_by_hand(**offsets)
        self.graph.client.move(torque_on=True, i_know=True)
        self.bus.take_writes()

    def silence(self, *names, fault="silent"):
        for name in names:
            setattr(self.servo(name), fault, True)
        self.wait_until_seen(lambda state: sum(not s.fresh for s in state.servos) == len(names))

    def set_voltage(self, volts):
        self.bus.voltage = volts
        self.wait_until_seen(lambda state: all(abs(s.voltage - volts) < 0.1 for s in state.servos))

    def tidy(self):
        """Make it a healthy arm that lies folded and limp, with the files that it began with."""
        self._restore_files()
        if self.bus.unplugged:
            self.graph.port.replug()
        self.bus.voltage = self._voltage
        for servo in self.bus.servos:
            servo.silent = servo.mute = servo.jammed = False
            servo.obstacle, servo.temperature = None, 30
        if not self._at_ease(self.graph.state) or any(
            abs(self.offset(n)) > 0.2 for n in self.joints
        ):
            wait_for(self._release, "the release")
            self.set_by_hand(**dict.fromkeys(self.joints, 0))
            self.wait_until_seen(self._at_ease)
        self.bus.take_writes()

    def _wait_during_call(self, condition, what):
        wait_for(lambda: condition() or self._started.done(), what)
        assert condition(), text_of(self._started.result())

    def _release(self):
        return self.graph.client.request(ReleaseRequest()).outcome.ok and not self.powered

    def _at_ease(self, state):
        healthy = all(s.fresh and s.temperature < 40 and s.voltage > 7 for s in state.servos)
        return healthy and state.folded and not (self.powered or self.graph.guard_status.busy)

    def _restore_files(self):
        Log.flush()
        for path in self.folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)  # the recorder may be writing
            elif not (path in self._files or path.name.startswith(".")):
                when_free(partial(path.unlink, missing_ok=True))
        for path, content in self._files.items():
            if not path.exists() or path.read_bytes() != content:
                path.write_bytes(content)


def _running_nodes(scratch, nodes=("driver", "guard", "bridge", "camera"), **options):
    from support.graph import running_graph  # the other hosts' tests also run without ROS

    return running_graph(scratch, nodes, **options)


HOSTS = {
    "virtual": virtual_host,
    "local": running_host,
    "ros": _running_nodes,
}


@contextmanager
def running_bench(scratch, host="virtual", **options):
    """A host that `fomo.tools` finds through the environment, as a user's program would."""
    with ThreadPoolExecutor(24) as threads, HOSTS[host](scratch, **options) as graph:
        try:
            with aimed_at(graph):
                yield Bench(graph, threads)
        finally:
            close_shared_connections()


@contextmanager
def aimed_at(host):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in host.variables.items():
            patch.setenv(name, value)
        yield
