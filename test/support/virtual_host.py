"""The verbs, the guard and the driver on a rig's virtual clock, behind a host's real sockets.

Time passes only while a request or the test waits. A command that the test has parked waits
without letting time pass, so the test decides how far it gets.
"""

import os
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from fomo_ros.control.driver.samples import sample
from fomo_ros.control.driver.service import DriverService
from fomo_ros.control.guard.service import GuardService
from fomo_ros.link.addresses import address_file
from fomo_ros.link.endpoint import Endpoint
from fomo_ros.link.envelope import Identity
from fomo_ros.link.server import Server
from fomo_ros.recorder.recorder import Recorder
from fomo_ros.store.log import Log
from fomo_ros.store.robot import Robot
from fomo_ros.verbs.service import VerbService
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import NOW
from fomo_ros.vocabulary.state import RobotState, Senses
from support import waiting
from support.hosts import Host, unique_namespace
from support.rig import Disk, Rig


class _Driver(DriverService):
    def __init__(self, host, robot):
        self._host, self._robot, self._log = host, robot, Log(robot.folder)
        self.driver, self.recorder = host.rig.driver, host.recorder

    @property
    def state(self):
        return self._host.latest().driver

    def _wake(self):
        pass

    tell_soon = _wake

    def run(self, task, origin=NOW):
        return self._host.finish(super().run(task, origin))


class _Port:
    path = "simulated servo port"

    def __init__(self, bus):
        self.sim_bus = bus

    def unplug(self):
        self.sim_bus.unplugged = True


class VirtualHost(Host):
    """It is the verbs' Backend. It has no camera."""

    def __init__(self, rig, home, namespace, simulated):
        super().__init__(namespace, rig.profile, home, rig.folder, _Port(rig.bus), None, None)
        self.rig, self.parking = rig, False
        self._turn = threading.RLock()
        robot = Robot(rig.profile, rig.folder, simulated, namespace)
        self.recorder = Recorder(robot, 100, Disk())
        rig.guard.activity.listener = self.recorder.journal.hear
        self._guard = GuardService(rig.guard, simulated)
        self._verbs, driver = VerbService(robot, self), _Driver(self, robot)
        roles = {
            "driver": lambda *call: driver.submit(*call).result(),
            "guard": self.ask_guard,
            "bridge": self._verbs.handle,
        }
        self.endpoint = Endpoint(
            Identity(rig.profile.name, simulated),
            namespace,
            lambda it, origin: self._verbs.threads.submit(roles[it.role], it, origin),
        )

    @property
    def state(self):
        with self._turn:
            return replace(self.rig.state, port="simulated")

    @property
    def guard_status(self):
        with self._turn:
            return self._guard.status()

    def step(self):
        with self._turn:
            self.rig.step()
            sample(self.rig.driver, self.recorder, self.rig.state)

    def finish(self, future):
        while not future.done():
            self.step()
        return future

    def latest(self):
        return RobotState(driver=self.state, guard=self.guard_status, senses=Senses())

    def next_state(self):
        self.step()
        return self.state

    def ask_guard(self, request, origin):
        with self._turn:
            self.rig.run(0.02)
            result = self._guard.submit(request, origin).result
            parked, self.parking = self.parking, False
        return (result if parked else self.finish(result)).result()

    def capture(self, request):
        raise Refusal(Code.NO_CAMERA, "A virtual host has no camera.")

    def next_frame(self, patience):
        return None


@contextmanager
def virtual_host(scratch, robot="fomo", calibrated=True, i_know=False, simulated=True, bus=None):
    namespace, home = unique_namespace(), scratch / "home"
    folder = home / "robots" / namespace.strip("/")
    folder.mkdir(parents=True)
    host = VirtualHost(Rig(folder, robot, calibrated, i_know, bus), home, namespace, simulated)
    with ExitStack() as stack:
        domain, roles = int(os.environ["ROS_DOMAIN_ID"]), ("guard", "bridge", "driver")
        files = [address_file(role, domain, namespace) for role in roles]
        stack.callback(Server(host.endpoint, files).close)
        stack.enter_context(waiting.meanwhile(host.step))
        stack.callback(lambda: host.finish(host.rig.stop()) and host.rig.run(0.1))
        yield host
