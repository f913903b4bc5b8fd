"""Who may watch and who may command: the Host, Origin and token rules."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from fomo_ros.cockpit.replies import Rejection, refused, route_of
from fomo_ros.settings import variable
from fomo_ros.vocabulary.errors import Code, Refusal

_HEADERS = {
    "Cache-Control": "no-store",
    # Nothing from elsewhere runs in the page, and no other page can frame it and steal a click.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# What may be read beyond loopback without the token: the pages' own files, and the state.
_PUBLIC = (
    *("/", "/g1", "/ws", "/api/auth/me", "/api/health", "/api/state"),
    *("/api/servos", "/api/nicla", "/api/telemetry", "/api/g1"),
)
_PAGE_FILES = "/page/"
_HOW_TO_SHOW_IT = (
    "Open the link that `fomo dash` printed, set FOMO_TOKEN, or send `Authorization: Bearer "
    "TOKEN`. Stop needs none."
)


@dataclass(frozen=True)
class Access:
    """The rules of one server."""

    token: str = ""  # empty: whoever reaches the port may command
    beyond_loopback: bool = False
    names: frozenset[str] = frozenset({"localhost"})
    readers: frozenset[str] = frozenset()  # other origins, which may only read

    @classmethod
    def of(cls, host: str, address: str) -> "Access":
        """The rules for listening on `address`, which the person called `host`."""
        beyond_loopback = not ipaddress.ip_address(address).is_loopback
        token, names = variable("FOMO_TOKEN"), {"localhost", host.lower()}
        if not (token.isascii() and token.isprintable()):
            raise Refusal(
                Code.BAD_ARGUMENT, "FOMO_TOKEN travels in a header, so it must be printable ASCII."
            )
        if beyond_loopback:
            token = token or secrets.token_urlsafe(18)
            machine = socket.gethostname().lower()
            names |= {machine, f"{machine.partition('.')[0]}.local"}
        listed = variable("FOMO_CORS_ORIGINS").lower().split(",")
        readers = frozenset(origin.strip().rstrip("/") for origin in listed) - {""}
        return cls(token, beyond_loopback, frozenset(names), readers)

    def check_sender(self, connection: HTTPConnection) -> None:
        """Refuse what a web page elsewhere could make a browser send."""
        host = connection.headers.get("host", "").lower()
        if not self._is_ours(host):
            raise Rejection(
                HTTPStatus.FORBIDDEN,
                Code.NOT_ALLOWED,
                f"The cockpit does not answer to the Host {host[:100]!r}. "
                "Use the link that `fomo dash` printed.",
            )
        origin = connection.headers.get("origin")
        if origin is None or origin.lower() in (f"http://{host}", f"https://{host}"):
            return
        if not self.is_reader(connection):
            raise Rejection(
                HTTPStatus.FORBIDDEN,
                Code.NOT_ALLOWED,
                f"A page from {origin[:100]!r} may not do this. "
                "The origins in FOMO_CORS_ORIGINS may read, and none may command.",
            )

    def is_reader(self, connection: HTTPConnection) -> bool:
        """Whether a listed origin asks to read. Its socket can send the arm only a stop."""
        reads = connection.scope.get("method", "GET") == "GET"
        return reads and connection.headers.get("origin", "").lower() in self.readers

    def has_token(self, connection: HTTPConnection) -> bool:
        """Whether the request bears the token, or none is needed."""
        scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
        given = bearer if scheme.lower() == "bearer" else connection.query_params.get("token", "")
        return not self.token or secrets.compare_digest(given.strip().encode(), self.token.encode())

    def may_watch(self, connection: HTTPConnection) -> bool:
        """Whether it may see more than the state: the camera, the log and what is stored."""
        return not self.beyond_loopback or self.has_token(connection)

    def check_watching(self, connection: HTTPConnection) -> None:
        """Refuse unless `may_watch`."""
        if not self.may_watch(connection):
            raise Rejection(
                HTTPStatus.UNAUTHORIZED,
                Code.NOT_ALLOWED,
                f"Without its token this cockpit shows only the state. {_HOW_TO_SHOW_IT}",
            )

    def may_command(self, connection: HTTPConnection) -> bool:
        """Whether `check_command` would pass."""
        return self.has_token(connection) and not self._is_from_elsewhere(connection)

    def check_command(self, connection: HTTPConnection) -> None:
        """Refuse a command that lacks the token, or that another site has set off."""
        if self._is_from_elsewhere(connection):
            raise Rejection(
                HTTPStatus.FORBIDDEN, Code.NOT_ALLOWED, "A page from another site may not command."
            )
        if not self.has_token(connection):
            raise Rejection(
                HTTPStatus.UNAUTHORIZED,
                Code.NOT_ALLOWED,
                f"This cockpit takes commands only with its token. {_HOW_TO_SHOW_IT}",
            )

    def _is_from_elsewhere(self, connection: HTTPConnection) -> bool:
        """An <img> or a link sends no Origin, but the browser still says whose it was."""
        site = connection.headers.get("sec-fetch-site")
        return site in ("cross-site", "same-site") or self.is_reader(connection)

    def _is_ours(self, host: str) -> bool:
        """A stranger can point a name of theirs at this machine, but not an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name in self.names:
                return True
            return ipaddress.ip_address(name).is_loopback or self.beyond_loopback
        except ValueError:
            return False


class Doorkeeper:
    """Holds every request and socket to the rules for senders and watchers, before any route.

    A POST may hold a stop, so its route checks the token.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if self._access.is_reader(connection):
                    headers["Access-Control-Allow-Origin"] = connection.headers["origin"]
            await send(message)

        answer = self._app
        try:
            self._access.check_sender(connection)
            route = route_of(connection)
            is_public = route in _PUBLIC or route.startswith(_PAGE_FILES)
            if not (is_public or scope.get("method") == "POST"):
                self._access.check_watching(connection)
        except Rejection as rejection:
            answer = refused(connection, rejection) if scope["type"] == "http" else WebSocketClose()
        return await answer(scope, receive, send_with_headers)
