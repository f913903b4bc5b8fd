"""A real graph for a test: nodes in subprocesses, and the simulated servos in the test's process.

with running_graph(tmp_path, ["driver", "guard"]) as graph:
    graph.bus[1].jammed = True
    result = graph.send_goal("fomo/play", "fomo_msgs/action/Play", {...}).result().result
    assert graph.bus.writes == ()
"""

import faulthandler
import sys
import threading

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy

from fomo_ros.hosts.bringup.plan import ARM_NODES
from fomo_ros.hosts.ros.messages import build, interface
from support.hosts import FOMO, Host, fomo, running_host, unique_namespace
from support.waiting import PATIENCE, wait_for

__all__ = ["FOMO", "Client", "finished", "fomo", "running_graph", "unique_namespace"]

ANY_PUBLISHER = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)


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
        self._executor.create_task(lambda: None)  # a mere wake would not end its wait
        self._thread.join()
        # Fast DDS can deadlock here, past the reach of pytest's time-out. See conftest.py.
        faulthandler.dump_traceback_later(PATIENCE, exit=True, file=sys.__stderr__)
        try:
            for client in self._clients.values():
                if isinstance(client, ActionClient):
                    client.destroy()
            self.node.destroy_node()
            self._context.try_shutdown()
        finally:
            faulthandler.cancel_dump_traceback_later()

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
            self._executor.spin_once()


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


class Graph(Client, Host):
    """A Host whose nodes the test can also talk to as any ROS client does."""

    no_ros = False

    def __init__(self, namespace, *parts):
        Client.__init__(self, namespace)
        Host.__init__(self, namespace, *parts)

    @property
    def state(self):
        if self.supervisor.pid("bridge"):  # one more listener would keep the driver from dozing
            return super().state
        return self.latest("fomo/state", "fomo_msgs/msg/ArmState")

    @property
    def guard_status(self):
        return self.latest("fomo/guard/status", "fomo_msgs/msg/Status")

    @property
    def status(self):
        return self.latest("fomo/status", "fomo_msgs/msg/Status")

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


def running_graph(scratch, nodes=ARM_NODES, **options):
    """Run some of the arm's nodes. It takes the options of `running_host`."""
    return running_host(scratch, nodes, kind=Graph, **options)
