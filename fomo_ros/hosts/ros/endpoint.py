"""A node's door for our own callers: the local socket, and a service for other nodes and hosts."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from fomo_msgs.srv import Call
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile

from fomo_ros.hosts.ros.arrivals import may_be_given_up
from fomo_ros.hosts.ros.runtime import awaitable
from fomo_ros.link.addresses import address_file
from fomo_ros.link.endpoint import Endpoint, Submit
from fomo_ros.link.envelope import Identity
from fomo_ros.link.server import Server
from fomo_ros.settings import place
from fomo_ros.vocabulary.base import Role
from fomo_ros.waiting import completed, then

BURSTS = QoSProfile(depth=64)  # the default drops all but ten requests of a burst
_LAST_WORDS = 1.0  # seconds at most to answer the open requests at shutdown


class NodeEndpoint:
    """`submit` is called on any thread, and must not wait."""

    def __init__(self, node: Node, role: Role, identity: Identity, submit: Submit) -> None:
        domain, namespace = node.context.get_domain_id(), node.get_namespace()
        self._node, self.open_calls = node, 0
        self._endpoint = Endpoint(identity, place(namespace, domain), submit)
        self._server = Server(self._endpoint, [address_file(role, domain, namespace)])
        self.offer(Call, f"fomo/{role}/call", self._call)

    def offer(self, service: Any, name: str, respond: Callable[[Any], "Future[Any]"]) -> None:
        """Serve any number of requests at once. `respond` begins to work out a response."""

        async def serve(request: Any, _: Any) -> Any:
            self.open_calls += 1
            try:
                return await awaitable(self._node, respond(request))
            finally:
                self.open_calls -= 1

        group = ReentrantCallbackGroup()
        self._node.create_service(service, name, serve, qos_profile=BURSTS, callback_group=group)

    def close(self) -> None:
        """Take no more calls, and give the open ones a moment to be answered."""
        self._server.close()
        deadline = time.monotonic() + _LAST_WORDS
        while (self.open_calls or self._server.answering) and time.monotonic() < deadline:
            self._node.executor.spin_once(0.02)

    def _call(self, message: Any) -> "Future[Any]":
        endpoint = self._endpoint
        if not message.request:
            endpoint.withdraw(message.number)
            return completed(Call.Response())
        call = endpoint.begin(message.number, message.request.encode(), may_be_given_up())
        return then(call, lambda ended: Call.Response(response=endpoint.answer(ended).decode()))
