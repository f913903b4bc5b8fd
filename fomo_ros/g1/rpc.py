"""Unitree's RPC: a request on one topic, and its reply, among everybody else's, on another."""

import asyncio
import itertools
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from fomo_ros.g1.api import Api
from fomo_ros.g1.codes import FOREIGN_REPLY, NOT_SENT, TIMED_OUT


@dataclass(frozen=True)
class Request:
    """A request as it goes on the wire."""

    service: str
    id: int
    api_id: int
    parameter: str


class Reply(NamedTuple):
    """The robot's code and text, or the code for why there are none."""

    rc: int
    data: str = ""

    def document(self) -> object:
        """The text as JSON, or None."""
        try:
            return json.loads(self.data)
        except (ValueError, RecursionError):
            return None


class Wire(Protocol):
    """The request topics."""

    def send(self, request: Request) -> bool:
        """Publish a request, unless nobody listens. Says whether it did."""


class Rpc:
    """Matches replies to requests. Nothing is ever sent twice."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._ids = itertools.count(secrets.randbits(62))  # other clients share the topics
        self._open: dict[tuple[str, int], tuple[Api, asyncio.Future[Reply]]] = {}

    async def call(self, api: Api, parameter: Mapping[str, object], timeout: float) -> Reply:
        """Send a request before anything else can run, and wait for its reply."""
        text = json.dumps(parameter, allow_nan=False)
        request = Request(api.service, next(self._ids), api.number, text)
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._open[api.service, request.id] = api, reply
        try:
            if not self._wire.send(request):
                return Reply(NOT_SENT)
            await asyncio.wait([reply], timeout=timeout)
            return reply.result() if reply.done() else Reply(TIMED_OUT)
        finally:
            del self._open[api.service, request.id]

    def receive(self, service: str, request_id: int, api_id: int, reply: Reply) -> None:
        """Take a reply from the wire. One that is late, or another client's, is dropped."""
        if waiting := self._open.get((service, request_id)):
            api, future = waiting
            if not future.done():
                future.set_result(reply if api_id == api.number else Reply(FOREIGN_REPLY))
