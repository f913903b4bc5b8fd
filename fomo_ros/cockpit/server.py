"""Putting the cockpit together, and serving it until Ctrl-C."""

import gc
import mimetypes
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from http import HTTPStatus
from itertools import permutations
from types import FrameType

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route, Router

from fomo_ros.client import Client, Code, Refusal
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Kind, Target
from fomo_ros.cockpit import control_routes, page_routes, reading_routes, record_routes
from fomo_ros.cockpit.access import Access, Doorkeeper
from fomo_ros.cockpit.address import bound_socket, links
from fomo_ros.cockpit.parts import Cockpit
from fomo_ros.cockpit.replies import MAX_BODY_BYTES, Rejection, refused
from fomo_ros.settings import SIDES
from fomo_ros.system import ending_signals
from fomo_ros.tools.policy import Policy

ROUTES = (control_routes, reading_routes, record_routes, page_routes)

_LAST_ANSWERS = 3  # seconds that open requests get at the end


def serve(
    host: str,
    port: int,
    targets: Sequence[Target],
    policy: Policy,
    say: Callable[[str], None],
    kind: Kind = "arm",
) -> None:
    """Serve one namespace's robots, or a pair. One of this `kind` is started where none answers."""
    for ending in ending_signals():
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(bound_socket(host, port))
        address, port = listener.getsockname()[:2]
        access = Access.of(host, address)
        cockpits = []
        for target in targets:
            client = Client(stack.enter_context(Connection(target, output=say)))
            _find_or_start(client, kind)
            cockpits.append(Cockpit(client, access, policy))
            if kind == "arm":  # so that a page knows which robot it is, even once that is gone
                cockpits[-1].monitor.read()
        for one, other in permutations(cockpits, 2):
            one.pair_with(other)
        doors = [Doorkeeper(routed(cockpit), access) for cockpit in cockpits]
        config = uvicorn.Config(
            _of_pair(*doors) if cockpits[1:] else doors[0],
            log_level="warning",  # and so no access log, which would show the token
            proxy_headers=False,
            ws_max_size=MAX_BODY_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=_LAST_ANSWERS,
        )
        listener.listen()
        for number, link in enumerate(
            links(address, port, access.token, "" if kind == "arm" else kind)
        ):
            say(f"{'and' if number else 'The cockpit is'} at {link}")
        if access.beyond_loopback:
            say("Without the token in that link, anyone may see the arm's state and stop it.")
        # A stop must wait neither 5 ms at each turn for a busy thread, nor for a full collection.
        sys.setswitchinterval(0.001)
        gc.freeze()
        _Server(config, cockpits).run([listener])


def _find_or_start(client: Client, kind: Kind) -> None:
    """Refuses another robot than the one that was asked for, but not one that lacks a part."""
    connection = client.connection
    connection.reach(kind)
    # From now on nothing starts a host, which would take the port from a person's `fomo up`.
    connection.may_start = False
    try:
        if kind == "arm":
            client.state()
        elif status := connection.graph(kind).status():
            connection.target.check(connection.target.place, status.simulated)
    except Refusal as refusal:
        if refusal.code in (Code.NOT_SIMULATED, Code.BAD_ARGUMENT):
            raise


class _Server(uvicorn.Server):
    """Once the page and its STOP are gone, no command of the cockpit's may go on."""

    def __init__(self, config: uvicorn.Config, cockpits: Sequence[Cockpit]) -> None:
        super().__init__(config)
        self._cockpits = cockpits

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        for cockpit in self._cockpits:
            cockpit.calls.closing.set()


def routed(cockpit: Cockpit) -> FastAPI:
    """Every route, with no Doorkeeper before them."""
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    for failure in (Refusal, HTTPException, RequestValidationError):
        app.add_exception_handler(failure, _explain)
    app.state.cockpit = cockpit
    for routes in ROUTES:
        app.include_router(routes.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app.mount("/page", StaticFiles(directory=page_routes.PAGE, follow_symlink=True))
    return app


def _of_pair(*doors: Doorkeeper) -> Router:
    """Each arm has the whole cockpit under its side's name. Above them is only a stop of both."""

    async def first_page(request: Request) -> Response:
        return RedirectResponse(f"{SIDES[0]}/?{request.url.query}".removesuffix("?"))

    sides = [Mount(f"/{side}", door) for side, door in zip(SIDES, doors, strict=True)]
    return Router([Route("/", first_page), Route("/api/control/stop", doors[0]), *sides])


async def _explain(request: Request, failure: Exception) -> Response:
    if isinstance(failure, RequestValidationError):
        mistakes = (f"{each['loc'][-1]}: {each['msg']}" for each in failure.errors())
        failure = Refusal(Code.BAD_ARGUMENT, "; ".join(mistakes))
    if isinstance(failure, HTTPException):
        text = f"{failure.detail}: {request.method} {request.scope['path'][:100]}"
        failure = Rejection(HTTPStatus(failure.status_code), Code.NOT_FOUND, text)
    assert isinstance(failure, Refusal)
    return refused(request, failure)
