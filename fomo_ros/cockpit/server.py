"""Putting the cockpit together, and serving it until Ctrl-C."""

import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from http import HTTPStatus
from types import FrameType
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from fomo_ros.cockpit import control_routes, page_routes, reading_routes
from fomo_ros.cockpit.access import Access, Doorkeeper
from fomo_ros.cockpit.address import bound_socket, links
from fomo_ros.cockpit.calls import Calls, CockpitConnection
from fomo_ros.cockpit.lookout import Lookout
from fomo_ros.cockpit.parts import Cockpit
from fomo_ros.cockpit.pictures import Pictures
from fomo_ros.cockpit.replies import MAX_BODY_BYTES, Rejection, refused
from fomo_ros.cockpit.twin import Twin
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.ros_graph import wait_until
from fomo_ros.tools.target import Target

_FIRST_WORD = 15.0  # seconds in which nodes that are known to run should be heard
_LAST_ANSWERS = 3  # seconds that open requests get at the end


def serve(host: str, port: int, target: Target, policy: Policy, say: Callable[[str], None]) -> None:
    """Serve the arm that `target` names, starting its nodes if none answer."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(bound_socket(host, port))
        address, port = listener.getsockname()[:2]
        access = Access.of(host, address)
        connection = CockpitConnection(target, output=say)
        stack.enter_context(connection)
        graph = connection.graph()
        lookout = Lookout(graph)
        connection.start()
        wait_until(lambda: lookout.look().label, _FIRST_WORD)
        if label := lookout.look().label:
            target.check(target.place, label.simulated, label.robot)
        calls = Calls(connection, lookout, access, policy)
        twin = stack.enter_context(Twin(lookout))
        cockpit = Cockpit(access, lookout, calls, Pictures(graph.client, lookout), twin)
        config = uvicorn.Config(
            Doorkeeper(_app(cockpit), access),
            log_level="warning",  # and so no access log, which would show the token
            proxy_headers=False,
            ws_max_size=MAX_BODY_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=_LAST_ANSWERS,
        )
        listener.listen()
        for number, link in enumerate(links(address, port, access.token)):
            say(f"{'and' if number else 'The cockpit is'} at {link}")
        if access.beyond_loopback:
            say("Anyone who can reach it may watch and stop the arm. The token lets them move it.")
        _Server(config, calls.closing.set).run([listener])


class _Server(uvicorn.Server):
    """Once the page and its STOP are gone, no command of the cockpit's may go on."""

    def __init__(self, config: uvicorn.Config, stop_commands: Callable[[], None]) -> None:
        super().__init__(config)
        self._stop_commands = stop_commands

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self._stop_commands()


def _app(cockpit: Cockpit) -> FastAPI:
    handlers: Any = dict.fromkeys([Refusal, HTTPException, RequestValidationError], _explain)
    app = FastAPI(openapi_url=None, exception_handlers=handlers, redirect_slashes=False)
    app.state.cockpit = cockpit
    for routes in (control_routes, reading_routes, page_routes):
        app.include_router(routes.router)
    app.mount("/page", StaticFiles(directory=page_routes.PAGE, follow_symlink=True))
    return app


async def _explain(request: Request, failure: Exception) -> Response:
    if isinstance(failure, RequestValidationError):
        mistakes = (f"{each['loc'][-1]}: {each['msg']}" for each in failure.errors())
        failure = Refusal(Code.BAD_ARGUMENT, "; ".join(mistakes))
    if isinstance(failure, HTTPException):
        text = f"{failure.detail}: {request.method} {request.scope['path'][:100]}"
        failure = Rejection(HTTPStatus(failure.status_code), Code.NOT_FOUND, text)
    assert isinstance(failure, Refusal)
    return refused(request, failure)
