"""What the guard's two action servers have in common: every goal is accepted, and ends once."""

from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from fomo_ros.hosts.ros.arrivals import Arrivals
from fomo_ros.model.path import MAX_DURATION
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import Origin

# Older rcl counts this from a goal's acceptance, so it has to outlast the longest goal.
_RESULT_TIMEOUT = int(MAX_DURATION) + 60


def cancelled() -> Refusal:
    """The ending of a goal that its client took back."""
    return Refusal(Code.CANCELLED, "Cancelled; the arm has come to rest and holds.")


def serve(
    node: Node,
    arrivals: Arrivals,
    action: Any,
    name: str,
    execute: Callable[[Any, Origin], Awaitable[Any]],
    cancel: Callable[[Any], None],
) -> ActionServer:
    """A server that accepts every goal, since only an accepted one can say why it is refused."""
    origins: dict[bytes, Origin] = {}

    def on_arrival(handle: Any) -> None:
        origins[key(handle)] = arrivals.origin(name)
        handle.execute()

    async def run(handle: Any) -> Any:
        return await execute(handle, origins.pop(key(handle)))

    def on_cancel(handle: Any) -> Any:
        cancel(handle)
        return CancelResponse.ACCEPT

    return ActionServer(
        node,
        action,
        name,
        run,
        callback_group=ReentrantCallbackGroup(),
        handle_accepted_callback=on_arrival,
        cancel_callback=on_cancel,
        result_timeout=_RESULT_TIMEOUT,
    )


def end(handle: Any, ending: Refusal | str) -> None:
    """Give a goal its final status."""
    if not isinstance(ending, Refusal):
        handle.succeed()
    elif handle.is_cancel_requested:
        handle.canceled()
    else:
        handle.abort()


def key(handle: Any) -> bytes:
    """A goal's identity."""
    return bytes(handle.goal_id.uuid)
