"""A node's life as a process: alone under its name, on one executor thread, and ending cleanly."""

import gc
import sys
from collections import deque
from collections.abc import Callable
from concurrent import futures
from functools import partial
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from fomo_ros.hosts.bringup.network import Claim
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START
from fomo_ros.lifetime import Lifetime
from fomo_ros.pulse import beat, start_pulse
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.wall_clock import watch_wall_clock

_waiting: dict[Node, deque[Callable[[], object]]] = {}


class NodeProgram:
    """Holds a node that is the only one of its name in its namespace and domain, on this host.

    It does not extend `Node`, whose private names differ from one ROS distribution to the next.
    """

    def __init__(self, name: str) -> None:
        self.node = Node(name)
        watch_wall_clock(self._wake_middleware)
        self._claim = Claim(name, self.node.context.get_domain_id(), self.node.get_namespace())

    def open(self) -> None:
        """Start what needs the node's executor."""

    def close(self) -> None:
        """Leave the robot safe and end open requests. The node can still publish and spin."""

    def _wake_middleware(self) -> None:
        if executor := self.node.executor:
            executor.wake()


def steady_timer(node: Node, period: float, callback: Callable[[], object]) -> Any:
    """A timer that neither the time of day nor `use_sim_time` can upset."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def quiet_publisher(node: Node, kind: Any, topic: str, qos: Any) -> Any:
    """Without rclpy's warnings, which the subscriber has too, and which slow every wake."""
    quiet = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=quiet)


def soon(node: Node, callback: Callable[..., object], *arguments: object) -> None:
    """Have the node's executor run a callback. For use from any thread.

    Callbacks keep their order, though Humble's executor takes its newest task first.
    """
    waiting = _waiting.setdefault(node, deque())
    waiting.append(partial(callback, *arguments))

    def run_oldest() -> None:
        waiting.popleft()()

    node.executor.create_task(run_oldest)


def awaitable(node: Node, work: "futures.Future[Any]") -> Future:
    """A future that a coroutine of the node can await, for the work of another thread."""
    executor = node.executor
    waiter = Future(executor=executor)

    def resume() -> None:
        if error := work.exception():
            waiter.set_exception(error)
        else:
            waiter.set_result(work.result())
        executor.wake()

    work.add_done_callback(lambda _: executor.create_task(resume))
    return waiter


def run(make_program: Callable[[], NodeProgram]) -> None:
    """Spin a node until its lifetime is over."""
    life = Lifetime()  # rclpy's own handlers would end the context before the node's last words
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        program = make_program()
    except Refusal as refusal:
        print(refusal.text, file=sys.stderr)
        rclpy.try_shutdown()
        sys.exit(REFUSED_TO_START)
    executor = SingleThreadedExecutor()
    executor.add_node(program.node)
    program.open()
    start_pulse()
    gc.freeze()  # a full collection of everything imported would hold up a cycle
    try:
        while not life.over:
            executor.spin_once()  # every node has a timer, and a time-out would cost another
            beat()
    finally:
        program.close()
        rclpy.try_shutdown()
