"""A node's life as a process: alone under its name, on one executor thread, and ending cleanly."""

import gc
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent import futures
from functools import partial
from time import monotonic
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import SubscriptionEventCallbacks
from rclpy.task import Future

from fomo_ros.hosts.bringup.network import Claim
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START
from fomo_ros.lifetime import Lifetime
from fomo_ros.pulse import beat, start_pulse
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.wall_clock import watch_wall_clock

_HEARTBEAT, _EARLIEST_BEAT = 0.25, 0.18  # seconds after the last

_waiting: dict[Node, deque[Callable[[], object]]] = {}


class NodeProgram:
    """Holds a node that is the only one of its name in its namespace and domain, on this host.

    It does not extend `Node`, whose private names differ from one ROS distribution to the next.
    """

    def __init__(self, name: str) -> None:
        self.node = Node(name)
        self._claim = Claim(name, self.node.context.get_domain_id(), self.node.get_namespace())

    def open(self) -> None:
        """Start what needs the node's executor."""

    def close(self) -> None:
        """Leave the robot safe and end open requests. The node can still publish and spin."""


def steady_timer(node: Node, period: float, callback: Callable[[], object]) -> Any:
    """A timer that neither the time of day nor `use_sim_time` can upset."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class Heartbeat:
    """Calls back about five times a second. Waking costs more than that, so it rides on other work.

    Its own timer is a little slower, or the two would each wake the executor.
    """

    def __init__(self, node: Node, callback: Callable[[], object]) -> None:
        self._callback, self._beaten_at = callback, monotonic()
        self._timer = steady_timer(node, _HEARTBEAT, self.beat)

    def beat(self) -> None:
        """Beat now."""
        self._beaten_at = monotonic()
        self._callback()

    def offer(self) -> None:
        """Say that the executor is awake. A beat that is nearly due is made now."""
        if monotonic() - self._beaten_at > _EARLIEST_BEAT:
            self._timer.reset()
            self.beat()


def quiet_publisher(node: Node, kind: Any, topic: str, qos: Any) -> Any:
    """Without rclpy's warnings, which the subscriber has too, and which slow every wake."""
    quiet = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=quiet)


def quiet_subscription(
    node: Node, kind: Any, topic: str, callback: Callable[[Any], object], qos: Any, **options: Any
) -> Any:
    """The same, to a topic that only our own nodes publish."""
    quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(kind, topic, callback, qos, event_callbacks=quiet, **options)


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


def run(*makers: Callable[[], NodeProgram]) -> None:
    """Spin a node until its lifetime is over. Any further ones share a thread of their own."""
    life = Lifetime()  # rclpy's own handlers would end the context before the node's last words
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    own, other = SingleThreadedExecutor(), SingleThreadedExecutor()
    watch_wall_clock(lambda: [each.wake() for each in (own, other)])
    try:
        program, *guests = programs = [make() for make in makers]
    except Refusal as refusal:
        print(refusal.text, file=sys.stderr)
        rclpy.try_shutdown()
        sys.exit(REFUSED_TO_START)
    for each in programs:
        (own if each is program else other).add_node(each.node)
        each.open()
    start_pulse()
    gc.freeze()  # a full collection of everything imported would hold up a cycle
    ending = threading.Event()

    def spin(executor: SingleThreadedExecutor, its_programs: list[NodeProgram]) -> None:
        try:
            while not (life.over or ending.is_set()):
                executor.spin_once()  # every node has a timer, and a time-out would cost another
                beat()
        finally:
            ending.set()
            for each in its_programs:
                each.close()

    thread = threading.Thread(target=spin, args=(other, guests), name="guests", daemon=True)
    if guests:
        thread.start()
    try:
        spin(own, [program])
    finally:
        if guests:
            thread.join()
        rclpy.try_shutdown()
