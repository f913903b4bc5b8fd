"""A real graph for a test: nodes in subprocesses, and the simulated servos in the test's process.

with running_graph(tmp_path, ["driver", "guard"]) as graph:
    graph.bus[1].jammed = True
    result = graph.send_goal("fomo/play", "fomo_msgs/action/Play", {...}).result().result
    assert graph.bus.writes == ()
"""

import dataclasses
import os
import secrets
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy

from fomo_ros.bringup.plan import ARM_NODES, ArmOptions, arm_plan, simulated_wires
from fomo_ros.bringup.supervisor import Supervisor
from fomo_ros.nodes.messages import build, interface
from fomo_ros.sim.nicla import SimNicla
from fomo_ros.sim.servo_bus import SimBus
from fomo_ros.sim.servo_port import ServoPort
from fomo_ros.sim.servos import folded_servos, true_calibration
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.profiles import load_profile
from support.waiting import PATIENCE, wait_for

FOMO = [sys.executable, "-m", "fomo_ros.cli.main"]
ANY_PUBLISHER = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


def unique_namespace():
    return f"/t{secrets.token_hex(4)}"


class Client:
    """A node in the test's process, spinning on a thread. Requests may be messages or dicts."""

    def __init__(self, namespace):
        self.namespace = namespace
        self._context = rclpy.Context()
        self._context.init(args=[], initialize_logging=False)
        self.node = rclpy.create_node("test_client", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients, self._latest = {}, {}
        self._closing = False
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing = True
        self._executor.wake()
        self._thread.join()
        for client in self._clients.values():
            if isinstance(client, ActionClient):
                client.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()

    def call_async(self, service, kind, request=None):
        """The future of a response; pass it to `finished`."""
        service_type = interface(kind)
        if service not in self._clients:
            self._clients[service] = self.soon(self.node.create_client, service_type, service)
        wait_for(self._clients[service].service_is_ready, service)
        message = build(service_type.Request, request or {})
        # In a list, or the executor would take the future for one that it should wait for.
        return self.soon(lambda: [self._clients[service].call_async(message)])[0]

    def call(self, service, kind, request=None):
        return finished(self.call_async(service, kind, request), service)

    def send_goal(self, action, kind, goal):
        action_type = interface(kind)
        if action not in self._clients:
            self._clients[action] = self.soon(ActionClient, self.node, action_type, action)
        wait_for(self._clients[action].server_is_ready, action)
        return Goal(self, self._clients[action], build(action_type.Goal, goal))

    def subscribe(self, topic, kind, qos=ANY_PUBLISHER):
        """A list that grows with each message."""
        messages = []
        self.soon(self.node.create_subscription, interface(kind), topic, messages.append, qos)
        return messages

    def latest(self, topic, kind, qos=ANY_PUBLISHER):
        """The last message that came, waiting for the first."""
        if topic not in self._latest:
            self._latest[topic] = None

            def keep(message):
                self._latest[topic] = message

            self.soon(self.node.create_subscription, interface(kind), topic, keep, qos)
        return wait_for(lambda: self._latest[topic], f"a message on {topic}")

    def soon(self, function, *arguments):
        """Run a function on the executor's thread, and return what it returns."""
        return finished(self._executor.create_task(function, *arguments), function)

    def _spin(self):
        while not self._closing:
            self._executor.spin_once(0.5)


class Goal:
    """A goal that was sent. `result()` has `.status` and `.result`."""

    def __init__(self, client, action_client, goal):
        self._client = client
        self.feedback = []

        def send():
            return [action_client.send_goal_async(goal, lambda m: self.feedback.append(m.feedback))]

        self.handle = finished(client.soon(send)[0], "the goal's acceptance")
        if self.handle.accepted:
            self._result = client.soon(lambda: [self.handle.get_result_async()])[0]

    def done(self):
        return self._result.done()

    def result(self):
        return finished(self._result, "the goal's result")

    def cancel(self):
        return finished(self._client.soon(lambda: [self.handle.cancel_goal_async()])[0], "cancel")


def finished(future, what="a future"):
    wait_for(future.done, what)
    return future.result()


class Graph(Client):
    """See `running_graph`. `bus` is the SimBus, `port` its ServoPort, `folder` the state folder."""

    def __init__(self, namespace, profile, home, folder, port, nicla, supervisor):
        super().__init__(namespace)
        self.profile, self.home, self.folder = profile, home, folder
        self.port, self.bus, self.nicla, self.supervisor = port, port.sim_bus, nicla, supervisor

    @property
    def state(self):
        return self.latest("fomo/state", "fomo_msgs/msg/ArmState")

    @property
    def guard_status(self):
        return self.latest("fomo/guard/status", "fomo_msgs/msg/Status")

    @property
    def status(self):
        return self.latest("fomo/status", "fomo_msgs/msg/Status")

    @property
    def variables(self):
        """What a caller needs in its environment in order to find this graph."""
        return {"FOMO_NAMESPACE": self.namespace, "FOMO_HOME": str(self.home)}

    def environment(self, **variables):
        """The whole environment for a subprocess."""
        return {**os.environ, **self.variables, **variables}

    def fomo(self, *arguments, **variables):
        return fomo(*arguments, **{**self.variables, **variables})

    def pid(self, node):
        return wait_for(lambda: self.supervisor.pid(node), f"the {node}'s process")

    def kill(self, node, number=signal.SIGKILL):
        """Returns once it has gone. It comes back by itself while `supervisor.restart` is true."""
        pid = self.pid(node)
        os.kill(pid, number)
        wait_for(lambda: self.supervisor.pid(node) != pid, f"the end of the {node}")

    def start(self, node):
        """Start a node that was killed while `supervisor.restart` was false."""
        self.supervisor.start(next(p for p in self.supervisor.plan.processes if p.name == node))

    @contextmanager
    def frozen(self, node):
        pid = self.pid(node)
        os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def wait_until_ready(self):
        nodes = {process.name for process in self.supervisor.plan.processes}
        for node in nodes:
            self._wait(lambda node=node: f"fomo_{node}" in self.node.get_node_names(), node)
        if "driver" in nodes:
            self._wait(lambda: self.state.connected, "driver's connection")
        if {"driver", "guard"} <= nodes:
            self._wait(lambda: self.guard_status.ready, "guard")
        if {"driver", "guard", "bridge"} <= nodes:
            self._wait(lambda: self.status.ready, "bridge")

    def _wait(self, condition, what):
        def met():
            assert not self.supervisor.refusal, self.supervisor.refusal
            return condition()

        wait_for(met, f"the {what}")


@contextmanager
def running_graph(
    scratch,
    nodes=ARM_NODES,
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
):
    """Run some of the arm's nodes in a namespace of their own. Their output goes to stdout.

    `simulated=False` labels them as a real arm. `parameters` is like {"driver": {"rate": 50.0}}.
    With the camera node comes `graph.nicla`, a SimNicla in this process, unless `nicla` is false.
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
        plan = arm_plan(arm)
        processes = tuple(
            dataclasses.replace(
                p,
                parameters={**p.parameters, "simulated": simulated}
                | (camera if p.name == "camera" else {})
                | (parameters or {}).get(p.name, {}),
            )
            for p in plan.processes
            if p.name in nodes
        )
        supervisor = Supervisor(
            dataclasses.replace(plan, processes=processes),
            output=print,
            environment=environment,
            restart=restart,
        )
        stack.enter_context(supervisor)
        graph = stack.enter_context(
            Graph(namespace, profile, home, folder, port, board, supervisor)
        )
        if wait:
            graph.wait_until_ready()
        yield graph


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
