"""A node's door for fomo_ros.client: the local socket, and a service for clients on other hosts."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fomo_msgs.srv import Call
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile

from fomo_ros.hosts.ros.runtime import awaitable
from fomo_ros.link.envelope import Endpoint, Identity
from fomo_ros.link.sockets import SocketServer
from fomo_ros.settings import place
from fomo_ros.store.robot import Robot
from fomo_ros.vocabulary.base import Request, Result, Role
from fomo_ros.vocabulary.state import Status

BURSTS = QoSProfile(depth=64)  # the default drops all but ten requests of a burst
_LAST_WORDS = 1.0  # seconds at most to answer the open requests at shutdown


class NodeEndpoint:
    """`handle` may block, since it never runs on the executor's thread."""

    def __init__(
        self,
        node: Node,
        role: Role,
        robot: Robot,
        handle: Callable[[Request[Result]], Result],
        progress: Callable[[], Status | None] = lambda: None,
    ) -> None:
        domain, identity = (
            node.context.get_domain_id(),
            Identity(robot.profile.name, robot.simulated),
        )
        self._node, self._open = node, 0
        self._endpoint = Endpoint(role, identity, place(robot.namespace, domain), handle, progress)
        self._server = SocketServer(self._endpoint, domain, robot.namespace)
        group = ReentrantCallbackGroup()
        node.create_service(
            Call, f"fomo/{role}/call", self._call, qos_profile=BURSTS, callback_group=group
        )

    def close(self) -> None:
        """Take no more calls, and give the open ones a moment to be answered."""
        self._server.close()
        deadline = time.monotonic() + _LAST_WORDS
        while (self._open or self._server.open_calls) and time.monotonic() < deadline:
            self._node.executor.spin_once(0.02)

    async def on_thread(self, work: Callable[..., Any], *arguments: object) -> Any:
        """Await blocking work. It has a thread of its own, since a pool could delay a stop."""
        thread = ThreadPoolExecutor(1, "request")
        self._open += 1
        try:
            return await awaitable(self._node, thread.submit(work, *arguments))
        finally:
            self._open -= 1
            thread.shutdown(wait=False)

    async def _call(self, request: Any, _: Any) -> Any:
        answer = await self.on_thread(self._endpoint.answer, request.request.encode())
        return Call.Response(response=answer.decode())
