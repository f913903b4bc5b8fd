"""Unitree's message types, and the topics of its RPC."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from rclpy.node import Node

from fomo_ros.g1.api import SERVICES
from fomo_ros.g1.rpc import Reply, Request, Rpc
from fomo_ros.g1.topics import Topics
from fomo_ros.hosts.ros.messages import interface
from fomo_ros.hosts.ros.runtime import quiet_publisher
from fomo_ros.vocabulary.errors import Code, Refusal

RPC_DEPTH = 10  # reliable; replies to other clients pass through the same queue


class Types(NamedTuple):
    """Those of Unitree's messages that are used here."""

    request: Any
    response: Any
    odometry: Any
    battery: Any
    low_state: Any


def unitree_types() -> Types:
    """Unitree's packages are optional, so their absence is explained."""
    try:
        return Types(
            interface("unitree_api/msg/Request"),
            interface("unitree_api/msg/Response"),
            interface("unitree_go/msg/SportModeState"),
            interface("unitree_hg/msg/BmsState"),
            interface("unitree_hg/msg/LowState"),
        )
    except ImportError as error:
        raise Refusal(
            Code.NOT_FOUND,
            f"The G1 needs Unitree's messages ({error}). Build unitree_api, unitree_go and "
            "unitree_hg from unitree_ros2 (they need rosidl_generator_dds_idl), and source that "
            "workspace.",
        ) from error


class RosWire:
    """A client's end of the robot's services."""

    def __init__(self, node: Node, topics: Topics) -> None:
        self._node, self._topics, self._types = node, topics, unitree_types()
        self._requests = {
            service: quiet_publisher(node, self._types.request, topics.request(service), RPC_DEPTH)
            for service in SERVICES
        }

    def listen(self, rpc: Rpc, loop: asyncio.AbstractEventLoop) -> None:
        """Pass every reply to `rpc`, on the loop's thread."""

        def take(service: str, message: Any) -> None:
            which, reply = message.header.identity, Reply(message.header.status.code, message.data)
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(rpc.receive, service, which.id, which.api_id, reply)

        for service in SERVICES:
            topic, callback = self._topics.response(service), partial(take, service)
            self._node.create_subscription(self._types.response, topic, callback, RPC_DEPTH)

    def reaches(self, service: str) -> bool:
        """Whether a service is heard and can answer. A recorder hears it too."""
        replies = self._node.resolve_topic_name(self._topics.response(service))
        return self._is_heard(service) and bool(self._node.count_publishers(replies))

    def send(self, request: Request) -> bool:
        """Publish a request, unless nobody listens. For use from any thread."""
        if not self._is_heard(request.service):
            return False
        message = self._types.request(parameter=request.parameter)
        message.header.identity.id, message.header.identity.api_id = request.id, request.api_id
        self._requests[request.service].publish(message)
        return True

    def _is_heard(self, service: str) -> bool:
        return bool(self._requests[service].get_subscription_count())
