"""The parts that the routes share."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from fomo_ros.client import Client, Code, Refusal
from fomo_ros.client.approvals import ask_servers
from fomo_ros.cockpit import state
from fomo_ros.cockpit.access import Access
from fomo_ros.cockpit.calls import Calls
from fomo_ros.cockpit.g1_monitor import G1Monitor
from fomo_ros.cockpit.monitor import Snapshot, StateMonitor
from fomo_ros.cockpit.pictures import Pictures
from fomo_ros.cockpit.preview import Preview
from fomo_ros.cockpit.replies import Document
from fomo_ros.cockpit.stored import Listings
from fomo_ros.cockpit.threads import Polled
from fomo_ros.tools.definition import ToolResult
from fomo_ros.tools.policy import Policy
from fomo_ros.vocabulary.approvals import QuestionsRequest
from fomo_ros.vocabulary.base import R, Request

_QUESTIONS_PERIOD = 0.3  # seconds

T = TypeVar("T")


class Cockpit:
    """One server's view of the robots of one namespace. It belongs to the event loop."""

    def __init__(self, client: Client, access: Access, policy: Policy) -> None:
        self.client, self.access, self.policy = client, access, policy
        self.monitor, self.g1 = StateMonitor(client), G1Monitor(client.connection)
        self.calls = Calls(client, self.monitor, self.g1, access, policy)
        self.pictures = Pictures(client)
        self.listings = Listings(client, self.monitor)
        self._questions = Polled[list[Document]](self._waiting_calls, [], _QUESTIONS_PERIOD)
        self._preview: Preview | None = None
        self.partner: Cockpit | None = None

    def pair_with(self, other: "Cockpit") -> None:
        """Show the other arm of a pair too, and stop it with this one."""
        self.partner, self.calls.partner = other, other.calls

    async def look(self) -> Snapshot:
        """A new snapshot, and one of the partner for `state`."""
        if self.partner:
            return (await asyncio.gather(self.monitor.look(), self.partner.monitor.look()))[0]
        return await self.monitor.look()

    def health(self, now: Snapshot) -> Document:
        """The document of /api/health."""
        return state.health(now) | self._own()

    def state(self, watcher: HTTPConnection, now: Snapshot) -> Document:
        """The robots' state, and as much of the cockpit's own as this watcher may see."""
        watching = self.access.may_watch(watcher)
        row = self._preview.row(now.last_event) if self._preview and watching else None
        limits = jog.limits if (jog := self.calls.jogging) else now.robot.limits
        return {
            **self._of_arm(now, watching),
            "g1": self.g1.glance(),
            "partner": self.partner and self.partner._of_arm(self.partner.monitor.latest, watching),
            "watching": watching,
            "questions": self._questions.glance() if watching else [],
            "previewing": row is not None,
            "preview": row,
            "stream_limits": [asdict(limit) for limit in limits],
            "allow_calibration": self.policy.allow_calibration,
        }

    async def served(self) -> Snapshot:
        """A snapshot in which the verbs and the reads are served, or a refusal."""
        now = await self.monitor.look()
        if not now.robot.bridge:
            raise Refusal(Code.UNREACHABLE, now.trouble or "The bridge does not answer.")
        return now

    async def read(self, ask: Callable[[Client], T]) -> T:
        """One of the client's reads. They share a pool, which commands and stops do not use."""
        await self.served()
        return await run_in_threadpool(ask, self.client)

    async def ask(self, request: Request[R]) -> R:
        """The same for any request that does not move the arm."""
        return await self.read(lambda arm: arm.request(request).checked())

    async def run(
        self, caller: HTTPConnection, tool: str, given: Mapping[str, object]
    ) -> ToolResult:
        """Run a tool. The path of a dry run is shown on the twin, unless the arm is busy."""
        result = await self.calls.run(caller, tool, given)
        path, now = result.get("preview"), self.monitor.latest
        if path and path["deg"] and path["step_s"] > 0 and not now.robot.busy:
            self._preview = Preview(path["deg"], path["step_s"], now.last_event)
        return result

    def _of_arm(self, now: Snapshot, watching: bool) -> Document:
        document = state.state(now, self.policy.gate_open) | self._own()
        return document if watching else document | {"revisions": {}}

    def _waiting_calls(self) -> list[Document]:
        """Those of models that wait for a person's word, or have it and are not yet made."""
        answers = ask_servers(self.client.connection.target, QuestionsRequest())
        return [
            asdict(question) | {"allowed": allowed}
            for answer in answers
            for allowed, questions in ((False, answer.waiting), (True, answer.allowed))
            for question in questions
        ]

    def _own(self) -> Document:
        namespace = self.client.connection.target.namespace
        return {"namespace": namespace, "camera": {"ok": self.pictures.streaming}}


def cockpit_of(connection: HTTPConnection) -> Cockpit:
    """The cockpit that a request or a socket has reached."""
    cockpit: Cockpit = connection.app.state.cockpit
    return cockpit
