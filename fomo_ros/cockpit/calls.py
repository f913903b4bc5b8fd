"""Running tools for HTTP callers. Nothing is ever queued, and a stop is never turned away."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any, TypeVar

from starlette.requests import HTTPConnection

from fomo_ros.cockpit.access import Access
from fomo_ros.cockpit.lookout import Lookout
from fomo_ros.cockpit.replies import Rejection
from fomo_ros.cockpit.state import arm_trouble
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.arm.move import MOVE
from fomo_ros.tools.calling import call_tool, stop
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.connection import Connection
from fomo_ros.tools.definition import Tool, ToolResult
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.results import text_of
from fomo_ros.tools.ros_graph import RosGraph, wait_until
from fomo_ros.tools.target import SILENCE, Kind

MAX_CALLS = 32  # at once, stops aside

T = TypeVar("T")


class CockpitConnection(Connection):
    """Starts the arm's nodes when it is told to, and never because of a request."""

    def start(self) -> None:
        """Find the arm's nodes, or start them."""
        super().reach("arm")

    def reach(self, kind: Kind = "arm", cancelled: threading.Event | None = None) -> RosGraph:
        """The running nodes. Starting others would take the port from a person's `fomo up`."""
        graph = self.graph(kind)
        if kind == "g1" and not wait_until(graph.status, SILENCE):
            raise Refusal(Code.UNREACHABLE, self._nobody(kind))
        return graph


class Calls:
    """The cockpit's way to the tools. Its methods belong to the event loop."""

    def __init__(
        self, connection: CockpitConnection, lookout: Lookout, access: Access, policy: Policy
    ) -> None:
        self.policy = policy
        self.closing = threading.Event()  # once set, the commands that still run are stopped
        self._connection, self._lookout, self._access = connection, lookout, access
        self._running = 0

    async def stop(self) -> ToolResult:
        """Stop the arm."""
        return await _on_own_thread(lambda: stop("arm", self._connection))

    async def run(self, caller: HTTPConnection, name: str, given: dict[str, Any]) -> ToolResult:
        """Run a tool, if this caller may."""
        try:
            tool = find_tool(name)
        except Refusal as unknown:
            raise Rejection(HTTPStatus.NOT_FOUND, unknown.code, unknown.text) from None
        is_stop = _is_stop(tool, given)
        if not is_stop:
            try:
                self._access.check_command(caller)
                self._admit(tool, given)
            except Refusal as refusal:
                if _includes_stop(tool, given):
                    stopped = await self.run(caller, tool.name, {"actions": [{"stop": True}]})
                    refusal.text = f"{text_of(stopped)} The rest was refused: {refusal.text}"
                raise
        wants_simulation = caller.headers.get("x-fomo-simulated") == "1"

        def call() -> ToolResult:
            if wants_simulation:
                self._check_simulated(tool.robot)
            return call_tool(
                tool, given, policy=self.policy, cancelled=self.closing, connection=self._connection
            )

        return await (_on_own_thread(call) if is_stop else self.in_turn(call))

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Run blocking work now or not at all: a command that waited could run after a stop."""
        if self._running >= MAX_CALLS:
            raise Refusal(Code.BUSY, f"The cockpit has {MAX_CALLS} calls open. Try again soon.")
        self._running += 1
        try:
            return await _on_own_thread(work)
        finally:
            self._running -= 1

    def _admit(self, tool: Tool[Any], given: dict[str, Any]) -> None:
        try:
            self.policy.admit(tool, given)
        except Refusal as refusal:
            if refusal.code is Code.NOT_ALLOWED:
                raise Rejection(HTTPStatus.FORBIDDEN, refusal.code, refusal.text) from None
            raise
        sight = self._lookout.look()
        if tool.robot == "arm" and not sight.bridge:
            trouble = arm_trouble(sight, self._lookout.target) or "The bridge does not answer."
            raise Refusal(Code.UNREACHABLE, f"{trouble} Nothing was sent.")

    def _check_simulated(self, kind: Kind) -> None:
        graph = self._connection.reach(kind)
        label = self._lookout.look().label if kind == "arm" else graph.status()
        replace(graph.target, sim=True).check("this cockpit", label and label.simulated)


def _is_stop(tool: Tool[Any], given: dict[str, Any]) -> bool:
    with suppress(Refusal):
        return tool.stops(tool.parse(given))
    return False


def _includes_stop(tool: Tool[Any], given: dict[str, Any]) -> bool:
    with suppress(Refusal):
        return tool is MOVE and MOVE.parse(given).request().stop
    return False


async def _on_own_thread(work: Callable[[], T]) -> T:
    """Not from a pool, which could be full."""
    done: Future[T] = Future()
    done.set_running_or_notify_cancel()

    def run() -> None:
        try:
            done.set_result(work())
        except Exception as failure:
            done.set_exception(failure)

    threading.Thread(target=run, name="fomo call", daemon=True).start()
    return await asyncio.wrap_future(done)
