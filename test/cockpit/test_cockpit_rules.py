"""The rules beyond loopback, and the printed links. No socket is opened to a network."""

import re
import socket

import pytest
from starlette.requests import HTTPConnection
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from fomo_ros.cockpit.access import Access, Doorkeeper
from fomo_ros.cockpit.address import links
from fomo_ros.cockpit.parts import Cockpit
from fomo_ros.cockpit.server import ROUTES, routed
from fomo_ros.link.envelope import Envelope
from fomo_ros.tools.policy import Policy
from fomo_ros.vocabulary import reads
from fomo_ros.vocabulary.errors import Refusal
from support.virtual_host import virtual_host

OPEN_TO_ALL = {
    *("/", "/g1", "/ws", "/api/auth/me", "/api/health", "/api/state", "/api/servos"),
    *("/api/nicla", "/api/telemetry", "/api/g1", "/api/control/stop", "/api/tools/stop"),
}


def request(**headers):
    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    return HTTPConnection({"type": "http", "method": "POST", "headers": pairs, "query_string": b""})


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7"])
def test_beyond_loopback_a_token_is_made_and_needed(address):
    access = Access.of(address, address)
    assert len(access.token) >= 24
    assert access.token != Access.of(address, address).token
    assert not access.may_command(request(host="127.0.0.1:8091"))
    assert access.may_command(request(authorization=f"Bearer {access.token}"))


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_on_loopback_no_token_is_made(address):
    assert Access.of("localhost", address).may_command(request())


@pytest.mark.parametrize(("given", "kept"), [("mine", True), (" mine\r\n", True), (" ", False)])
def test_fomo_token_is_used_unless_it_is_blank(monkeypatch, given, kept):
    monkeypatch.setenv("FOMO_TOKEN", given)
    token = Access.of("0.0.0.0", "0.0.0.0").token
    assert token == "mine" if kept else len(token) >= 24


def test_a_token_that_no_header_can_carry_is_refused(monkeypatch):
    monkeypatch.setenv("FOMO_TOKEN", "clé")
    with pytest.raises(Refusal, match="FOMO_TOKEN"):
        Access.of("localhost", "127.0.0.1")


def test_beyond_loopback_the_host_is_an_address_or_this_machines_name():
    access, name = Access.of("0.0.0.0", "0.0.0.0"), socket.gethostname()
    for host in ("192.0.2.7:8091", "[2001:db8::7]:8091", f"{name}:8091"):
        access.check_sender(request(host=host, origin=f"http://{host}"))
    with pytest.raises(Refusal, match="Host"):
        access.check_sender(request(host="other.test:8091", origin="http://other.test:8091"))
    with pytest.raises(Refusal, match="may not"):
        access.check_sender(request(host="192.0.2.7:8091", origin="http://192.0.2.8:8091"))


def test_beyond_loopback_a_stranger_gets_the_state_and_stop_and_no_more(tmp_path):
    def answers(route):
        path = re.sub(r"\{\w+\}", "photo", route.path)
        if not hasattr(route, "methods"):
            try:
                with web.websocket_connect(f"ws://localhost{path}"):
                    return True
            except WebSocketDisconnect:
                return False
        (method,) = route.methods
        body = Envelope(reads.LogRequest()).encoded() if path == "/api/call" else b""
        return web.request(method, path, content=body).status_code != 401

    access = Access.of("0.0.0.0", "0.0.0.0")
    routes = [r for each in ROUTES for r in each.router.routes]
    with virtual_host(tmp_path) as host:
        app = Doorkeeper(routed(Cockpit(host.client, access, Policy())), access)
        with TestClient(app, "http://localhost") as web:
            assert {route.path for route in routes if answers(route)} == OPEN_TO_ALL
            seen, bearer = web.get("/api/state").json(), {"Authorization": f"Bearer {access.token}"}
            assert len(seen["joints"]) == 6
            assert not (seen["poses"] or seen["revisions"] or seen["watching"])
            assert web.get("/api/state", headers=bearer).json()["poses"]
            assert web.get("/api/log", headers=bearer).json()[-1]["route"] == "stop"


def test_a_name_given_as_host_is_answered():
    access = Access.of("Arm.test", "192.0.2.7")
    access.check_sender(request(host="arm.test:8091"))
    assert "arm.test" in access.names


def test_links_carry_the_token_and_an_address_that_a_browser_can_open():
    assert links("192.0.2.7", 8091, "a&b c") == ["http://192.0.2.7:8091/?token=a%26b%20c"]
    assert links("::1", 80, "") == ["http://[::1]:80/"]
    assert "http://127.0.0.1:8091/?token=t" in links("0.0.0.0", 8091, "t")
