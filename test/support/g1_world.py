"""The gate and the simulated G1 on a virtual clock, with a record of what went over the wire."""

import asyncio
import json
import math
import selectors
from dataclasses import dataclass

from fomo_ros.g1.battery import decode
from fomo_ros.g1.commands import execute
from fomo_ros.g1.gate import Gate
from fomo_ros.g1.lock import MotionLock
from fomo_ros.g1.odometry import Sample
from fomo_ros.g1.robot import Robot
from fomo_ros.g1.rpc import Reply, Rpc
from fomo_ros.sim.g1.robot import Fault, SimG1
from fomo_ros.vocabulary.errors import Refusal

TICK = 0.05
READS = {("sport", 7001), ("sport", 7002), ("arm", 7107), ("motion_switcher", 1001)}


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to its next timer where a real loop would sleep."""

    def __init__(self):
        self.seconds = 0.0
        loop = self

        class Jump(selectors.SelectSelector):
            def select(self, timeout=None):
                loop.seconds += timeout
                return []

        super().__init__(Jump())

    def time(self):
        return self.seconds


@dataclass
class Sent:
    """A request, and the state in which it found the robot."""

    time: float
    service: str
    api_id: int
    parameter: dict
    fsm: int
    moving: bool
    gesturing: bool
    id: int
    code: int | None = None  # of its reply

    @property
    def step(self):
        """Such as "fsm 500", "arm 99", "walk" or "halt"."""
        match self.service, self.api_id:
            case "sport", 7105:
                return "walk" if any(self.parameter["velocity"]) else "halt"
            case "sport", 7101:
                return f"fsm {self.parameter['data']}"
            case "arm", 7106:
                return f"arm {self.parameter['data']}"
        return f"{self.service} {self.api_id}"


class World:
    """`call` runs a command to its end; `start` and `at` put things on the timeline."""

    def __init__(self, fsm=501, faults=(), allow_stand_up=False, walk_in_500=False, mode_machine=5):
        self.loop = VirtualLoop()
        self.sim = SimG1(0.0, fsm)
        self.sim.faults = set(faults)
        self.sim.mode_machine = mode_machine
        self.sent = []
        self.saved, self.disk_seconds = [], 0.01  # the states of the lock that were stored
        self.listening = self.battery_on = True
        self.on_send = lambda sent: None
        self.robot = Robot(Rpc(self), "/odommodestate", "/lf/bmsstate", walk_in_500=walk_in_500)
        self.gate = Gate(self.robot, MotionLock(self._save), allow_stand_up=allow_stand_up)
        self.loop.call_soon(self._tick)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.loop.close()

    @property
    def commands(self):
        return [sent for sent in self.sent if (sent.service, sent.api_id) not in READS]

    @property
    def steps(self):
        return [sent.step for sent in self.commands]

    def send(self, request):
        if not self.listening:
            return False
        self._deliver()
        sim = self.sim
        facts = json.loads(request.parameter), sim.fsm, sim.body.moving, sim.playing not in (0, 99)
        self.sent.append(Sent(sim.time, request.service, request.api_id, *facts, request.id))
        self.on_send(self.sent[-1])
        sim.receive(request)
        self.loop.call_later(0.004, self._deliver)
        return True

    def start(self, name, after=0.0, **request):
        async def run():
            await asyncio.sleep(after)
            return await execute(self.gate, name, request)

        return self.loop.create_task(run())

    def call(self, name, **request):
        return self.finish(self.start(name, **request))

    def finish(self, task):
        return self.loop.run_until_complete(task)

    def at(self, seconds, function, *arguments):
        self.loop.call_later(seconds, function, *arguments)

    def wait(self, seconds):
        self.finish(asyncio.sleep(seconds))

    def fail_on(self, step, fault):
        """Have a fault strike the requests of one kind alone."""
        faults = self.sim.faults
        self.on_send = lambda sent: (faults.add if sent.step == step else faults.discard)(fault)

    def _save(self, locked):
        async def write():
            await asyncio.sleep(self.disk_seconds)
            self.saved.append(locked)

        return self.loop.create_task(write())

    def _deliver(self):
        for reply in self.sim.advance(self.loop.time()):
            for sent in self.sent[-50:]:
                if (sent.id, sent.api_id) == (reply.id, reply.api_id):
                    sent.code = reply.code
            answer = Reply(reply.code, reply.data)
            self.loop.call_later(
                0.001, self.robot.rpc.receive, reply.service, reply.id, reply.api_id, answer
            )

    def _tick(self):
        self._deliver()
        if Fault.SILENT_ODOMETRY not in self.sim.faults:
            state = self.sim.body.odometry()
            x, y, _ = state["position"]
            yaw, speed = state["imu_state"]["rpy"][2], math.hypot(*state["velocity"])
            self.robot.hear_odometry(Sample(x, y, yaw, speed, state["yaw_speed"]))
        if self.battery_on and round(self.loop.time() / TICK) % 20 == 0:
            self.robot.hear_battery(decode(self.sim.body.battery()))
        self.robot.hear_model(self.sim.mode_machine)
        self.loop.call_later(TICK, self._tick)


def code(report):
    """The report's error code, or "ok"."""
    return report.ending.code.value if isinstance(report.ending, Refusal) else "ok"


def text(report):
    return str(report.ending)
