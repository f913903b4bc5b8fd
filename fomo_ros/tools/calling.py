"""The one way to run a tool, for every front end."""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.connection import Connection, shared_connection
from fomo_ros.tools.definition import Tool, ToolResult, error
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.ros_graph import RosGraph, WatchedGraph
from fomo_ros.tools.target import Kind, Progress, not_stopped

_STOPS: dict[Kind, tuple[str, dict[str, Any]]] = {
    "arm": ("move", {"actions": [{"stop": True}]}),
    "g1": ("g1_stop", {}),
}


def call_tool(
    tool: Tool[Any] | str,
    arguments: Mapping[str, Any],
    *,
    progress: Callable[[Progress], None] | None = None,
    policy: Policy | None = None,
    cancelled: threading.Event | None = None,
    connection: Connection | None = None,
) -> ToolResult:
    """Run a tool, and return its result whatever happens. For any number of threads.

    `progress` is called on the caller's thread. Once `cancelled` is set, a command is not sent, or
    is stopped. Ctrl-C stops it too, and then goes on as a KeyboardInterrupt.
    """
    try:
        tool = find_tool(tool) if isinstance(tool, str) else tool
        given, parsed = (policy or Policy()).admit(tool, arguments)
        call = _Call(tool, parsed, connection or shared_connection(), progress, cancelled)
        return call.run(given)
    except Refusal as refusal:
        return error(refusal)
    except Exception as failure:
        logging.getLogger(__name__).debug("A tool failed", exc_info=True)
        return error(Refusal(Code.INTERNAL, f"{type(failure).__name__}: {failure}"))


def start_call(
    tool: Tool[Any], arguments: Mapping[str, Any], **options: Any
) -> "asyncio.Future[ToolResult]":
    """`call_tool` for asyncio. It gets a thread of its own, since a pool could delay a stop."""
    thread = ThreadPoolExecutor(max_workers=1)
    running = thread.submit(call_tool, tool, arguments, **options)
    thread.shutdown(wait=False)
    return asyncio.wrap_future(running)


def stop(kind: Kind = "arm", connection: Connection | None = None) -> ToolResult:
    """Stop a robot."""
    return call_tool(*_STOPS[kind], connection=connection)


class _Call:
    def __init__(
        self,
        tool: Tool[Any],
        arguments: Any,
        connection: Connection,
        progress: Callable[[Progress], None] | None,
        cancelled: threading.Event | None,
    ) -> None:
        self._tool, self._arguments, self._connection = tool, arguments, connection
        self._progress = progress
        self._cancelled = cancelled or threading.Event()
        self._is_stop = tool.stops(arguments)
        self._acts = not (self._is_stop or tool.read_only or tool.only_reads(arguments))
        self._stops_before = connection.stops
        self._sent = False

    def run(self, given: Mapping[str, Any]) -> ToolResult:
        tool, connection = self._tool, self._connection
        if self._is_stop:
            connection.stops += 1
            try:
                return self._send(connection.reach_running(tool.robot), given)
            except Refusal as refusal:
                raise not_stopped(refusal, tool.robot) from None
        try:
            return self._send(connection.reach(tool.robot, self._cancelled), given)
        except KeyboardInterrupt:
            if self._acts and self._sent:
                stop(tool.robot, connection)
            raise

    def _send(self, way: Any, given: Mapping[str, Any]) -> ToolResult:
        if isinstance(way, RosGraph):
            return self._tool.run(self._arguments, WatchedGraph(way, self._watch))
        result: ToolResult = way.run(self._tool.name, given, self._watch)
        return result

    def _watch(self, progress: Progress | None) -> None:
        if progress is None:
            self._before_sending()
        elif self._acts and self._cancelled.is_set():
            # Again at every look, in case the first stop overtook the command.
            stop(self._tool.robot, self._connection)
        elif self._cancelled.is_set() and not self._is_stop:
            raise Refusal(Code.CANCELLED, "Cancelled.")
        elif self._acts and self._progress and progress.busy:
            self._progress(progress)

    def _before_sending(self) -> None:
        if self._cancelled.is_set() and not self._is_stop:
            raise Refusal(Code.CANCELLED, "Cancelled before it was sent.")
        if self._acts and self._connection.stops != self._stops_before:
            raise Refusal(Code.STOPPED, "A stop came before this command was sent.")
        self._sent = True
