"""A caller's ROS node. It has a context and a thread of its own, so it fits into any program."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy

from fomo_ros.hosts.ros.messages import build, interface

_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_PEERS = "ROS_STATIC_PEERS"


class Heard(NamedTuple):
    """A message, and when it came."""

    message: Any
    time: float

    @property
    def age(self) -> float:
        """Seconds since then."""
        return monotonic() - self.time


class RosClient:
    """Calls services and follows topics in one namespace, for any number of threads."""

    def __init__(self, namespace: str, domain: int) -> None:
        self._context = rclpy.Context()
        with _also_asking_this_host():
            self._context.init(args=[], initialize_logging=False, domain_id=domain)
        self.node = rclpy.create_node(
            f"_fomo_client_{os.getpid()}",
            namespace=namespace or "/",
            context=self._context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.born = monotonic()
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients: dict[str, Any] = {}
        self._heard: dict[str, Heard | None] = {}
        self._creating = threading.RLock()
        self._closing = False
        self._thread = threading.Thread(target=self._spin, name="fomo client", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Leave the graph."""
        self._closing = True
        self._executor.create_task(lambda: None)  # a mere wake would not end its wait
        self._thread.join()
        self.node.destroy_node()
        self._context.try_shutdown()

    def subscribe(
        self, topic: str, kind: str, callback: Callable[[Any], None], qos: Any = _NEWEST
    ) -> Any:
        """Follow a topic. The callback runs on the client's thread, and must be short."""
        with self._creating:
            return self.node.create_subscription(interface(kind), topic, callback, qos)

    def heard(self, topic: str, kind: str) -> Heard | None:
        """A topic's last message. The first call begins to listen."""

        def keep(message: Any) -> None:
            self._heard[topic] = Heard(message, monotonic())

        with self._creating:
            if topic not in self._heard:
                self._heard[topic] = None
                self.subscribe(topic, kind, keep)
        return self._heard[topic]

    def is_served(self, service: str, kind: str) -> bool:
        """Whether discovery has found the service. It keeps a killed server for a while."""
        return bool(self._client(service, kind).service_is_ready())

    @contextmanager
    def asking(self, service: str, kind: str, request: Mapping[str, Any]) -> Iterator["Question"]:
        """A request that is ready to be sent. Once the block ends, no answer is awaited."""
        client = self._client(service, kind)
        question = Question(client, build(client.srv_type.Request, request), self._executor)
        try:
            yield question
        finally:
            question.forget()

    def tell(self, service: str, kind: str, request: Mapping[str, Any]) -> None:
        """Send a request whose answer does not matter."""
        with self.asking(service, kind, request) as question:
            question.send()

    def _client(self, service: str, kind: str) -> Any:
        with self._creating:
            if service not in self._clients:
                self._clients[service] = self.node.create_client(interface(kind), service)
            return self._clients[service]

    def _spin(self) -> None:
        while not self._closing:
            self._executor.spin_once()


class Question:
    """One request, and its response when `answered` is set."""

    def __init__(self, client: Any, request: Any, executor: Any) -> None:
        self.answered = threading.Event()
        self.response: Any = None
        self._client, self._request, self._executor = client, request, executor
        self._futures: list[Any] = []

    def send(self) -> None:
        """Send it, from the executor's thread: from another, rclpy can lose a quick response."""
        self._executor.create_task(self._send)

    def forget(self) -> None:
        """Free what rclpy keeps for requests that were never answered."""
        for future in self._futures:
            if not future.done():
                self._executor.create_task(self._client.remove_pending_request, future)

    def _send(self) -> None:
        future = self._client.call_async(self._request)
        future.add_done_callback(self._receive)
        self._futures.append(future)

    def _receive(self, future: Any) -> None:
        self.response = future.result()
        self.answered.set()


@contextmanager
def _also_asking_this_host() -> Iterator[None]:
    """Nodes on loopback hear no multicast, and would be found only at their next announcement."""
    before = os.environ.get(_PEERS)
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET") == "SUBNET":
        os.environ[_PEERS] = ";".join(filter(None, [before, "127.0.0.1"]))
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_PEERS, None)
        else:
            os.environ[_PEERS] = before
