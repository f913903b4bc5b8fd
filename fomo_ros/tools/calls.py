"""The one way to run a tool, for every front end."""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fomo_ros.client import stopping
from fomo_ros.client.calls import Call
from fomo_ros.client.cockpit import CockpitLink
from fomo_ros.client.connection import Connection, shared_connection
from fomo_ros.client.target import Link, Watch, not_stopped, unwatched
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.definition import AnyTool, Given, ToolResult, error
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.results import from_json, text_of, with_text
from fomo_ros.tools.stop_tool import STOP
from fomo_ros.vocabulary.base import R, Request
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import IdleRequest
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
) -> ToolResult:
    """Run a tool, and return its result whatever happens. For any number of threads.

    `progress` is called on the caller's thread. Once `cancelled` is set, a command is not sent, or
    is stopped. Ctrl-C stops it too, and then goes on as a KeyboardInterrupt.
    """

    def call() -> ToolResult:
        found = find_tool(tool) if isinstance(tool, str) else tool
        caller = _Caller(connection or shared_connection(), policy or Policy(), progress, cancelled)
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
    progress: Callable[[Status], None] | None
    cancelled: threading.Event | None

    def run(self, tool: AnyTool, arguments: Given) -> ToolResult:
        given, parsed = self.policy.admit(tool, arguments)
        if tool.stops(parsed):
            return self._stop(tool, given, parsed)
        acts = not (tool.read_only or tool.only_reads(parsed))
        call = Call(self.connection, tool.robot, acts, self.progress, self.cancelled)
        with call as link:
            if isinstance(link, CockpitLink):
                return from_json(link.run(tool.name, given, call.watch))
            return tool.run(parsed, _Graph(self.connection, link, call.watch))

    def stop_then(self, tool: AnyTool, rest: Given) -> ToolResult:
        """The stop runs first, whatever is wrong with the rest, or forbidden in it."""
        stopped = self.run(STOP, {})
        if not rest or stopped["status"] != "success":
            return stopped
        for robot in stopped["robots"]:
            if robot["epoch"] and (link := self.connection.find()):
                with suppress(Refusal):  # the rest will say what is amiss
                    link.call(IdleRequest(robot["epoch"]))
        result = _or_error(lambda: self.run(tool, rest))
        text = text_of(result).removeprefix("[simulated] ")
        joint = "\n" if result["status"] == "success" else " The rest failed: "
        facts = {"simulated": stopped["simulated"], "ok": result["status"] == "success"}
        return facts | with_text(result, text_of(stopped) + joint + text)

    def _stop(self, tool: AnyTool, given: Given, parsed: object) -> ToolResult:
        """A stop never starts a host, and reaches the arm as well as the G1."""
        connection = self.connection
        if tool is STOP:
            return tool.run(parsed, _Graph(connection, connection.local, unwatched))
        with ThreadPoolExecutor(1) as thread:
            arm = thread.submit(stopping.halt_robot, connection, "arm", StopRequest())
            try:
                link = stopping.find_patiently(connection, tool.robot)
                if isinstance(link, CockpitLink):
                    return from_json(link.run(tool.name, given, unwatched))
                result = tool.run(parsed, _Graph(connection, link, unwatched))
            except Refusal as refusal:
                result = error(not_stopped(refusal, tool.robot))
        return with_text(result, "\n".join([text_of(result), *map(stopping.named, arm.result())]))


@dataclass(frozen=True)
class _Graph:
    """See definition.Graph."""

    connection: Connection
    link: Link
    watch: Watch

    def ask(self, request: Request[R]) -> R:
        return self.link.call(request, self.watch)

    def stop(self, lock: bool) -> list[StopResult]:
        results = stopping.patiently(stopping.halt_namespace, self.connection, StopRequest(lock))
        return list(results) or [StopResult.refused(stopping.nobody_stopped(self.connection))]

    def call(self, service: str, kind: str, request: Mapping[str, object], timeout: float) -> Any:
        graph = self.connection.graph("g1" if service.startswith("g1/") else "arm")
        return graph.ask(service, kind, request, timeout, self.watch)


def _or_error(call: Callable[[], ToolResult]) -> ToolResult:
    try:
        return call()
    except Refusal as refusal:
        return error(refusal)
    except Exception as failure:
        logging.getLogger(__name__).debug("A tool failed", exc_info=True)
        return error(Refusal(Code.INTERNAL, f"{type(failure).__name__}: {failure}"))
