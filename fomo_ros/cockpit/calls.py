"""Running commands for HTTP callers. Nothing is ever queued, and a stop is never turned away."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from starlette.requests import HTTPConnection

from fomo_ros.client import Client, Code, Refusal
from fomo_ros.client.calls import Asked, Call
from fomo_ros.client.target import Kind
from fomo_ros.cockpit.access import Access
from fomo_ros.cockpit.g1_monitor import G1Monitor
from fomo_ros.cockpit.jog import Jog
from fomo_ros.cockpit.monitor import StateMonitor
from fomo_ros.cockpit.replies import Rejection
from fomo_ros.cockpit.threads import on_own_thread
from fomo_ros.freezes import frozen_since
from fomo_ros.link.envelope import Envelope, Identity
from fomo_ros.tools.calls import call_tool
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.definition import AnyTool, Given, ToolResult
from fomo_ros.tools.policy import GATE, Policy
from fomo_ros.tools.results import text_of, with_text
from fomo_ros.tools.stop_tool import STOP
from fomo_ros.vocabulary import reads, records
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.stop import EpochRequest, ReleaseRequest, StopRequest
from fomo_ros.vocabulary.verbs import CalibrateRequest, ZoneRequest

MAX_CALLS = 32  # at once, stops aside

_HERE = "this cockpit"
_BRAKING = 2.0  # seconds for which a jog waits for the last one to come to rest
_STATE = (reads.StateRequest, reads.DriverStateRequest, EpochRequest)
_WATCHING = (
    *(reads.DescriptionRequest, reads.LogRequest, reads.FrameRequest),
    *(reads.AlbumRequest, reads.SavedPhotoRequest),
    *(records.IncidentsRequest, records.IncidentRequest, records.HealthRequest),
)

T = TypeVar("T")


class Calls:
    """The cockpit's way to the tools and the client. Its methods belong to the event loop."""

    def __init__(
        self, client: Client, monitor: StateMonitor, g1: G1Monitor, access: Access, policy: Policy
    ) -> None:
        self.closing = threading.Event()  # once set, the commands that still run are stopped
        self.jogging: Jog | None = None
        self.partner: Calls | None = None  # the other arm's of a pair, which every stop reaches
        self._client, self._monitor, self._g1 = client, monitor, g1
        self._access, self._policy = access, policy
        self._running = 0
        self._last_press: tuple[str, asyncio.Future[ToolResult]] | None = None
        self._earlier_jog: Jog | None = None
        self._last_jog: asyncio.Future[Refusal | None] | None = None

    async def stop(self, query: Mapping[str, str]) -> ToolResult:
        """Stop every robot. One `press` may come by two ways, and stops once."""
        press = query.get("press", "")
        if not (press and self._last_press and self._last_press[0] == press):
            lock = query.get("lock", "0").lower() not in ("0", "false", "no", "off")
            self._last_press = press, asyncio.ensure_future(self._stop_both(STOP, {"lock": lock}))
        return await asyncio.shield(self._last_press[1])

    async def run(self, caller: HTTPConnection, name: str, given: Given) -> ToolResult:
        """Run a tool, if this caller may."""
        try:
            tool = find_tool(name)
        except Refusal as unknown:
            raise Rejection(HTTPStatus.NOT_FOUND, unknown.code, unknown.text) from None
        simulated = caller.headers.get("x-fomo-simulated") == "1"
        if tool.has_stop(given):
            return await self._run_with_stop(caller, tool, given, simulated)
        asked = asked_by(caller.headers.get("x-fomo-stop-count"))
        self._access.check_command(caller)
        self._admit(tool, given)
        await self.check_robot(tool.robot, simulated)
        return await self.in_turn(partial(self._call, tool, given, asked=asked))

    async def forward(self, caller: HTTPConnection, envelope: Envelope) -> Result:
        """Pass on a request of a client elsewhere, under the same rules as a tool's call."""
        request, wanted, asked = envelope.request, envelope.wanted, Asked(envelope.epoch)
        if isinstance(request, StopRequest):
            own = on_own_thread(lambda: self._client.connection.reach().call(request))
            await self._stop_partner(request.lock)
            return await own
        if not isinstance(request, _STATE):
            self._access.check_watching(caller)
        if not isinstance(request, _STATE + _WATCHING):
            self._access.check_command(caller)
        if isinstance(request, ReleaseRequest) or request.role == "asker":
            raise Rejection(
                HTTPStatus.FORBIDDEN, Code.NOT_ALLOWED, "That is done only on the arm's own host."
            )
        if isinstance(request, CalibrateRequest | ZoneRequest) and request.acts:
            self._admit(find_tool("calibrate"), {"mode": "reset"})  # as any other change
        if self._policy.gate_open and hasattr(request, GATE):
            request = replace(request, i_know=True)  # type: ignore[type-var]
        return await self.in_turn(partial(self._send, request, wanted, asked))

    async def jog(self, jog: Jog) -> None:
        """Run a jog to its end."""
        if self._last_jog and not self.jogging:
            await asyncio.wait([self._last_jog], timeout=_BRAKING)
        if self.jogging:
            raise Refusal(Code.BUSY, "Rule 11: the arm is busy with another page's jog.")
        if self._earlier_jog and self._last_jog and self._last_jog.done():
            jog.trail = self._earlier_jog.trail
        self.jogging = self._earlier_jog = jog
        self._last_jog = on_own_thread(jog.run)
        try:
            if ending := await asyncio.shield(self._last_jog):
                raise ending
        finally:
            self.jogging = None

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Run blocking work now or not at all: its caller may not wait for long."""
        if frozen_since():
            raise Refusal(Code.INTERRUPTED, "The cockpit was held up, so nothing was sent.")
        if self._running >= MAX_CALLS:
            raise Refusal(Code.BUSY, f"The cockpit has {MAX_CALLS} calls open. Try again soon.")
        self._running += 1
        try:
            return await on_own_thread(work)
        finally:
            self._running -= 1

    async def check_robot(self, kind: Kind, simulated: bool) -> None:
        """Refuse an arm that does not answer, and a real robot where a simulated one is meant."""
        if kind == "arm" and not (now := await self._monitor.look()).robot.bridge:
            trouble = now.trouble or "The bridge does not answer."
            raise Refusal(Code.UNREACHABLE, f"{trouble} Nothing was sent.")
        if kind == "g1" and simulated and not await self._g1.look():
            raise Refusal(Code.UNREACHABLE, self._client.connection.nobody(kind))
        Identity(simulated=simulated).check(Identity(simulated=bool(self._label(kind))), _HERE)

    async def _run_with_stop(
        self, caller: HTTPConnection, tool: AnyTool, given: Given, simulated: bool
    ) -> ToolResult:
        """Nothing is awaited before the stop. What comes with it is a command like any other."""
        if tool.beside_stop(given):
            try:
                self._access.check_command(caller)
            except Refusal as refusal:
                stopped = await self.stop({})
                refusal.text = f"{text_of(stopped)} The rest was refused: {refusal.text}"
                raise
        return await self._stop_both(tool, given, simulated)

    async def _stop_both(self, tool: AnyTool, given: Given, simulated: bool = False) -> ToolResult:
        """Run a call that has a stop in it. It fails if the partner was not stopped."""
        running = on_own_thread(partial(self._call, tool, given, simulated))
        other, own = await self._stop_partner(given.get("lock") is True), await running
        if not other:
            return own
        robots = [*own.get("robots", ()), *other.get("robots", ())]
        worse = own if other["status"] == "success" else other
        return with_text(worse, f"{text_of(own)}\n{text_of(other)}") | {"robots": robots}

    async def _stop_partner(self, lock: bool) -> ToolResult | None:
        if not self.partner:
            return None
        return await on_own_thread(partial(self.partner._call, STOP, {"lock": lock}))

    def _label(self, kind: Kind) -> bool | None:
        return self._g1.simulated if kind == "g1" else self._monitor.latest.simulated

    def _admit(self, tool: AnyTool, given: Given) -> None:
        try:
            self._policy.admit(tool, given)
        except Refusal as refusal:
            if refusal.code is Code.NOT_ALLOWED:
                raise Rejection(HTTPStatus.FORBIDDEN, refusal.code, refusal.text) from None
            raise

    def _call(
        self, tool: AnyTool | str, given: Given, simulated: bool = False, asked: Asked | None = None
    ) -> ToolResult:
        policy, connection = self._policy, self._client.connection
        if simulated and not self._monitor.latest.simulated:  # so only the stop in it may run
            policy = replace(policy, read_only=True)
        return call_tool(
            tool, given, policy=policy, cancelled=self.closing, connection=connection, asked=asked
        )

    def _send(self, request: Request[Result], wanted: Identity, asked: Asked) -> Result:
        kind: Kind = "g1" if isinstance(request, EpochRequest) and request.of_g1 else "arm"
        if wanted != Identity() and not isinstance(request, EpochRequest):
            state = self._client.state()
            wanted.check(Identity(state.robot, state.outcome.simulated), _HERE)
        connection = self._client.connection
        with Call(connection, kind, request.acts, asked, cancelled=self.closing) as call:
            return call.ask(request)


def asked_by(stop_count: str | None) -> Asked:
    """When a caller asked: by the stop count that it names, or else now."""
    if stop_count and not (stop_count.isdecimal() and len(stop_count) < 12):
        raise Refusal(Code.BAD_ARGUMENT, "The stop count is the number `epoch` of the state.")
    return Asked(int(stop_count or 0))
