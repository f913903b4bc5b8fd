"""A real host for a test: its processes, and the simulated servos in the test's own.

with running_host(tmp_path) as host:
    host.bus[1].jammed = True
    assert host.fomo("move", "--home", "--i-know").returncode == 1
"""

import dataclasses
import io
import json
import os
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cached_property

import psutil
import pytest

from fomo_ros.cli import main
from fomo_ros.client import Client
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.hosts.bringup.plan import ArmOptions, arm_plan, simulated_wires
from fomo_ros.hosts.bringup.supervisor import Supervisor
from fomo_ros.sim.nicla.board import SimNicla
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Refusal
from support.waiting import PATIENCE, wait_for

FOMO = [sys.executable, "-m", "fomo_ros.cli.main"]


def unique_namespace():
    return f"/t{secrets.token_hex(4)}"


class Host:
    """The local host. `bus` is the SimBus, `port` its ServoPort, `folder` the state folder."""

    no_ros = True

    def __init__(self, namespace, profile, home, folder, port, nicla, supervisor):
        self.namespace, self.profile, self.home, self.folder = namespace, profile, home, folder
        self.port, self.bus, self.nicla, self.supervisor = port, port.sim_bus, nicla, supervisor

    @cached_property
    def client(self):
        domain = int(os.environ["ROS_DOMAIN_ID"])
        connection = Connection(Target(self.namespace, domain=domain, no_ros=True))
        connection.may_start = False
        return Client(connection)

    @property
    def state(self):
        def told():
            with suppress(Refusal):  # a node is starting
                return self.client.state().driver

        return wait_for(told, "the driver's state")

    @property
    def guard_status(self):
        return wait_for(lambda: self.client.state().guard, "the guard's status")

    @property
    def variables(self):
        """What a caller needs in its environment in order to find this host."""
        place = {"FOMO_NAMESPACE": self.namespace, "FOMO_HOME": str(self.home)}
        return place | {"FOMO_NO_ROS": str(int(self.no_ros))}

    def environment(self, **variables):
        """The whole environment for a subprocess."""
        return {**os.environ, **self.variables, **variables}

    def fomo(self, *arguments, **variables):
        return fomo(*arguments, **{**self.variables, **variables})

    def typed(self, *arguments, **variables):
        return typed(*arguments, **{**self.variables, **variables})

    def pid(self, node="host"):
        return wait_for(lambda: self.supervisor.pid(node), f"the {node}'s process")

    def kill(self, node="host", number=None):
        """Returns once it has gone. It comes back by itself while `supervisor.restart` is true."""
        pid = self.pid(node)
        os.kill(pid, number) if number else psutil.Process(pid).kill()
        wait_for(lambda: self.supervisor.pid(node) != pid, f"the end of the {node}")

    def start(self, node):
        """Start a node that was killed while `supervisor.restart` was false."""
        self.supervisor.start(next(p for p in self.supervisor.plan.processes if p.name == node))

    @contextmanager
    def frozen(self, node="host"):
        pid = self.pid(node)
        os.kill(pid, signal.SIGSTOP)
        try:
            wait_for(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED, "the freeze")
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def rest(self):
        """Fold the arm, let it go limp, and forget what the servos were sent."""

        def done(**request):  # asked again and again: the test may have left it busy or waking
            with suppress(Refusal):
                return self.client.move(**request, i_know=True)

        def rests():
            pairs = zip(self.bus.servos, self.profile.joints, strict=True)
            lies = all(abs(s.degrees - j.sim_rest) < 0.2 and not s.torque for s, j in pairs)
            with suppress(Refusal):
                state = self.client.state()
                return lies and state.driver and state.driver.folded and not state.busy

        wait_for(
            lambda: rests() or done(home=True, speed_dps=90, torque_off=True), "the arm to rest"
        )
        self.bus.take_writes()

    def wait_until_ready(self):
        self._wait(self.client.connection.is_ready, "host")

    def _wait(self, condition, what):
        def met():
            assert not self.supervisor.refusal, self.supervisor.refusal
            return condition()

        wait_for(met, f"the {what}")


@contextmanager
def running_host(
    scratch,
    nodes=("host", "camera"),
    *,
    robot="fomo",
    calibrated=True,
    i_know=False,
    simulated=True,
    parameters=None,
    environment=None,
    bus=None,
    wire_timing=False,
    nicla=True,
    namespace=None,
    restart=True,
    wait=True,
    kind=Host,
):
    """Run the local host, or some of the nodes of a `kind` with ROS, in a namespace of their own.

    `simulated=False` labels them as a real arm. `parameters` is like {"driver": {"rate": 50.0}}.
    With "camera" comes `host.nicla`, a SimNicla in this process, unless `nicla` is false.
    """
    namespace, profile = namespace or unique_namespace(), load_profile(robot)
    home = scratch / "home"
    folder = home / "robots" / namespace.strip("/")
    folder.mkdir(parents=True, exist_ok=True)
    if calibrated and not (folder / "calib.json").exists():
        CalibrationFile(folder, profile).save(true_calibration(profile), "typed", range(12))
    with ExitStack() as stack:
        bus = bus or SimBus(folded_servos(profile))
        port = stack.enter_context(ServoPort(bus, scratch / f"servos-{folder.name}", wire_timing))
        camera = {"camera_port": "off", "webcam": "off", "dash_url": "off"}
        board = None
        if nicla and "camera" in nodes:
            board = SimNicla(profile, bus.servos, scratch / f"nicla-{folder.name}")
            stack.enter_context(board)
            camera = simulated_wires(bool(profile.head), port.path, board.url, board.path)
        arm = ArmOptions(
            port=port.path, namespace=namespace, i_know=i_know, robot=robot, home=str(home)
        )
        plan = arm_plan(dataclasses.replace(arm, no_ros=kind.no_ros))
        more = {"camera": camera}
        for part, given in (parameters or {}).items():
            more[part] = more.get(part, {}) | given
        processes = tuple(_adjusted(p, simulated, more) for p in plan.processes if p.name in nodes)
        supervisor = Supervisor(
            dataclasses.replace(plan, processes=processes),
            output=print,
            environment=environment,
            restart=restart,
        )
        stack.enter_context(supervisor)
        host = kind(namespace, profile, home, folder, port, board, supervisor)
        if not kind.no_ros:
            stack.enter_context(host)
        if wait:
            host.wait_until_ready()
        yield host


def _adjusted(process, simulated, more):
    if process.parameters is not None:
        own = {"simulated": simulated, **more.get(process.name, {})}
        return dataclasses.replace(process, parameters={**process.parameters, **own})
    namespace, given = process.arguments[0], json.loads(process.arguments[1])
    for part, own in {"common": {"simulated": simulated}, **more}.items():
        given[part] |= own
    return dataclasses.replace(process, arguments=(namespace, json.dumps(given)))


def fomo(*arguments, stdin="", **variables):
    """Run the `fomo` command to its end, with these variables added."""
    ended = subprocess.run(
        [*FOMO, *map(str, arguments)],
        env={**os.environ, **variables},
        input=stdin,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
    )
    assert "Traceback" not in ended.stdout + ended.stderr, ended.stderr
    return ended


def typed(*arguments, stdin="", **variables):
    """The same in this process, which saves a second of imports."""
    out, errors, before = io.StringIO(), io.StringIO(), dict(os.environ)
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(errors):
        patch.setattr(sys, "argv", ["fomo", *map(str, arguments)])
        patch.setattr(sys, "stdin", io.StringIO(stdin))
        patch.setattr(main, "watch_wall_clock", lambda: None)
        os.environ.update(variables)
        try:
            with pytest.raises(SystemExit) as ended:
                main.main()
        finally:
            os.environ.clear()
            os.environ.update(before)
    return subprocess.CompletedProcess(
        arguments, ended.value.code, out.getvalue(), errors.getvalue()
    )
