"""The one way to run a tool, for every front end."""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from fomo_ros.client import stopping
from fomo_ros.client.calls import Asked, Call
from fomo_ros.client.cockpit import CockpitLink
from fomo_ros.client.connection import Connection, shared_connection
from fomo_ros.client.target import not_stopped, unwatched
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.definition import AnyTool, Given, ToolResult, error
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.results import from_json, text_of, with_text
from fomo_ros.tools.stop_tool import STOP
from fomo_ros.vocabulary.base import R, Request
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status
from fomo_ros.vocabulary.stop import StopRequest, StopResult


def call_tool(
    tool: AnyTool | str,
    arguments: Given,
    *,
    progress: Callable[[Status], None] | None = None,
    policy: Policy | None = None,
    cancelled: threading.Event | None = None,
    connection: Connection | None = None,
    asked: Asked | None = None,
) -> ToolResult:
    """Run a tool, and return its result whatever happens. For any number of threads.

    `progress` is called on the caller's thread. Once `cancelled` is set, a command is not sent, or
    is stopped. Ctrl-C stops it too, and then goes on as a KeyboardInterrupt. Nothing moves if a
    stop has come since it was `asked` for, which is now by default.
    """
    when, ending = asked or Asked(), cancelled or threading.Event()

    def call() -> ToolResult:
        found = find_tool(tool) if isinstance(tool, str) else tool
        caller = _Caller(
            connection or shared_connection(), policy or Policy(), when, progress, ending
        )
        rest = found.beside_stop(arguments)
        return caller.run(found, arguments) if rest is None else caller.stop_then(found, rest)

    return _or_error(call)


def start_call(call: Callable[[], ToolResult]) -> "asyncio.Future[ToolResult]":
    """Make a call from asyncio. It gets a thread of its own, since a pool could delay a stop."""
    thread = ThreadPoolExecutor(max_workers=1)
    running = thread.submit(call)
    thread.shutdown(wait=False)
    return asyncio.wrap_future(running)


@dataclass(frozen=True)
class _Caller:
    connection: Connection
    policy: Policy
    asked: Asked
    progress: Callable[[Status], None] | None
    cancelled: threading.Event

    def run(self, tool: AnyTool, arguments: Given) -> ToolResult:
        given, parsed = self.policy.admit(tool, arguments)
        if tool.stops(parsed):
            return self._stop(tool, given, parsed)
        acts = not (tool.read_only or tool.only_reads(parsed))
        asked = self.asked if acts else Asked()
        with Call(self.connection, tool.robot, acts, asked, self.progress, self.cancelled) as call:
            if isinstance(call.link, CockpitLink):
                return from_json(call.link.run(tool.name, given, call.watch, call.epoch))
            return tool.run(parsed, _Graph(call))

    def stop_then(self, tool: AnyTool, rest: Given) -> ToolResult:
        """The stop runs first, whatever is wrong with the rest, or forbidden in it."""
        stopped = self.run(STOP, {})
        if not rest or stopped["status"] != "success":
            return stopped
        epoch = next((each["epoch"] for each in stopped["robots"] if each["robot"] != "g1"), 0)
        result = _or_error(lambda: replace(self, asked=Asked(epoch)).run(tool, rest))
        text = text_of(result).removeprefix("[simulated] ")
        joint = "\n" if result["status"] == "success" else " The rest failed: "
        facts = {"simulated": stopped["simulated"], "ok": result["status"] == "success"}
        return facts | with_text(result, text_of(stopped) + joint + text)

    def _stop(self, tool: AnyTool, given: Given, parsed: object) -> ToolResult:
        """A stop never starts a host, and reaches the arm as well as the G1."""
        connection = self.connection
        graph = _Graph(Call(connection, tool.robot, acts=False))
        if tool is STOP:
            return tool.run(parsed, graph)
        with ThreadPoolExecutor(1) as thread:
            arm = thread.submit(stopping.halt_robot, connection, "arm", StopRequest())
            try:
                link = stopping.find_patiently(connection, tool.robot)
                if isinstance(link, CockpitLink):
                    return from_json(link.run(tool.name, given, unwatched))
                result = tool.run(parsed, graph)
            except Refusal as refusal:
                result = error(not_stopped(refusal, tool.robot))
        return with_text(result, "\n".join([text_of(result), *map(stopping.named, arm.result())]))


@dataclass(frozen=True)
class _Graph:
    """See definition.Graph."""

    under_way: Call

    def ask(self, request: Request[R]) -> R:
        return self.under_way.ask(request)

    def stop(self, lock: bool) -> list[StopResult]:
        return list(stopping.halt(self.under_way.connection, StopRequest(lock)))

    def call(self, service: str, kind: str, request: Mapping[str, object], timeout: float) -> Any:
        call = self.under_way
        graph = call.connection.graph(call.kind)
        if graph.carries_epoch(kind):
            request = {**request, "epoch": call.epoch}
        return graph.ask(service, kind, request, timeout, call.watch)


def _or_error(call: Callable[[], ToolResult]) -> ToolResult:
    try:
        return call()
    except Refusal as refusal:
        return error(refusal)
    except Exception as failure:
        logging.getLogger(__name__).debug("A tool failed", exc_info=True)
        return error(Refusal(Code.INTERNAL, f"{type(failure).__name__}: {failure}"))
