"""A node's life as a process: alone under its name, on one executor thread, and ending cleanly."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent import futures
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from fomo_ros.hosts.bringup.network import take_claim
from fomo_ros.hosts.bringup.plan import REFUSED_TO_START
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.wall_clock import watch_wall_clock


class FomoNode(Node):
    """A node that is the only one of its name in its namespace and domain, on this host.

    Its timers run on the steady clock, whatever the time of day and `use_sim_time` do. The clock
    of `get_clock` is for stamps alone.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        watch_wall_clock(self._wake_middleware)
        self._claim = take_claim(name, self.context.get_domain_id(), self.get_namespace())

    def create_timer(
        self, timer_period_sec: float, callback: Callable[[], object], callback_group: Any = None
    ) -> Any:
        """A timer on the steady clock."""
        return super().create_timer(timer_period_sec, callback, callback_group, self._steady_clock)

    def create_publisher(self, kind: Any, topic: str, qos: Any) -> Any:
        """Without rclpy's warnings, which the subscriber has too, and which slow every wake."""
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(kind, topic, qos, event_callbacks=quiet)

    def open(self) -> None:
        """Start what needs the node's executor."""

    def close(self) -> None:
        """Leave the robot safe and end open requests. The node can still publish and spin."""

    def soon(self, callback: Callable[..., object], *arguments: object) -> None:
        """Have the executor's thread run a callback. For use from any thread."""
        self.executor.create_task(callback, *arguments)

    def awaitable(self, work: "futures.Future[Any]") -> Future:
        """Let an `async def` callback wait for another thread without holding up the executor."""
        return awaitable(self.executor, work)

    def _wake_middleware(self) -> None:
        if executor := self.executor:
            executor.wake()


def awaitable(executor: SingleThreadedExecutor, work: "futures.Future[Any]") -> Future:
    """A future that a coroutine on `executor` can await, for the work of another thread."""
    waiter = Future(executor=executor)

    def resume() -> None:
        if error := work.exception():
            waiter.set_exception(error)
        else:
            waiter.set_result(work.result())
        executor.wake()

    work.add_done_callback(lambda _: executor.create_task(resume))
    return waiter


def run(make_node: Callable[[], FomoNode]) -> None:
    """Spin a node until SIGINT, SIGTERM or the death of the supervisor in FOMO_PARENT_PID."""
    ending = threading.Event()
    # rclpy's own handlers shut the context down before a node can send its last words.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: ending.set())
    parent = os.environ.get("FOMO_PARENT_PID")
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node()
    except Refusal as refusal:
        print(refusal.text, file=sys.stderr)
        rclpy.try_shutdown()
        sys.exit(REFUSED_TO_START)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    node.open()
    gc.freeze()  # a full collection of everything imported would hold up a cycle
    try:
        while not ending.is_set() and parent in (None, str(os.getppid())):
            executor.spin_once()  # every node has a timer, and a time-out would cost another
    finally:
        node.close()
        rclpy.try_shutdown()
