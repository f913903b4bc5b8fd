"""A busy topic that is read when somebody asks, since waking for each message costs far more."""

import math
import threading
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node

from fomo_ros.hosts.ros.runtime import quiet_subscription
from fomo_ros.waiting import Latest, wait_until

_LOOK = 0.001  # seconds


class Mailbox:
    """For any thread. Messages stay serialised, and their age counts from the first look."""

    def __init__(self, node: Node, kind: Any, topic: str) -> None:
        self._latest: Latest[bytes] = Latest()
        self._turn, group = threading.Lock(), MutuallyExclusiveCallbackGroup()
        self._subscription = quiet_subscription(
            node, kind, topic, self._latest.put, 1, raw=True, callback_group=group
        )
        group.beginning_execution(self._subscription)  # for good, so no executor waits on it

    def within(self, seconds: float) -> bytes | None:
        """The newest, unless it is older than that."""
        handle, kind = self._subscription.handle, self._subscription.msg_type
        with self._turn, handle:
            if taken := handle.take_message(kind, True):
                self._latest.put(taken[0])
        return self._latest.within(seconds)

    def next(self, patience: float, ask: Callable[[], object]) -> bytes | None:
        """The first that comes from now on, within that many seconds. `ask` may hasten it."""
        earlier = self.within(math.inf)
        ask()
        came = wait_until(lambda: self.within(math.inf) is not earlier, patience, _LOOK)
        return self.within(math.inf) if came else None
