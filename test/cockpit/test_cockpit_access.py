"""Who may command a cockpit that has a token. A refusal is judged by what the servos were sent."""

import json
import socket
from urllib.parse import quote

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from fomo_ros.cockpit.calls import MAX_CALLS
from fomo_ros.cockpit.replies import MAX_BODY_BYTES
from fomo_ros.link.envelope import Envelope
from fomo_ros.vocabulary.approvals import Decision
from fomo_ros.vocabulary.stop import ReleaseRequest, ResumeRequest, StopRequest
from fomo_ros.vocabulary.stream import OpenStream
from fomo_ros.vocabulary.verbs import CalibrateRequest, MoveRequest, ZoneRequest
from support.cockpit import goals, running_cockpit
from support.waiting import PATIENCE, wait_for

TOKEN = "s3cret&more"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
READER = "http://panel.test"
NOD = {"actions": [{"look": {"tilt": 5}}]}
STOP = {"actions": [{"stop": True}]}
COMMANDS = [
    ("POST", "/api/tools/move", NOD),
    ("POST", "/api/control/move", NOD),
    ("POST", "/api/control/look", {"pan": 5}),
    ("POST", "/api/control/home", {}),
    ("POST", "/api/control/torque", {"on": True}),
    ("POST", "/api/control/pose", {"name": "up"}),
    ("POST", "/api/control/motion", {"name": "wave"}),
    ("POST", "/api/control/poses", {"name": "mine"}),
    ("POST", "/api/control/motions", {"name": "mine", "frames": [{"rel": {"pan": 5}}]}),
    ("POST", "/api/control/calibrate", {}),
    ("POST", "/api/photo", {}),
    ("POST", "/api/resume", {}),
    ("POST", "/api/zones", {"name": "lamp", "delete": True}),
    ("POST", "/api/incidents", {}),
    ("POST", "/api/release", {"holding": True}),
    ("POST", "/api/decision", {"id": "1", "allow": True}),
    ("POST", "/api/call", json.loads(Envelope(MoveRequest(by={"tilt": 5})).encoded())),
    ("POST", "/api/call", json.loads(Envelope(OpenStream(1, i_know=True)).encoded())),
    ("POST", "/api/call", json.loads(Envelope(ResumeRequest()).encoded())),
    ("DELETE", "/api/control/poses/mine", None),
    ("DELETE", "/api/control/motions/mine", None),
    ("GET", "/api/camera/snapshot.jpg?source=usb", None),
]


@pytest.fixture(scope="module")
def cockpit(host):
    """The gate is open, so that only the cockpit's rules stand between a request and the arm."""
    variables = {"FOMO_TOKEN": TOKEN, "FOMO_CORS_ORIGINS": f"{READER}/, http://second.test"}
    with running_cockpit(host.variables, "--i-know", **variables) as running:
        yield running


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer clé".encode()}, 401),
        ({"Authorization": f"Basic {TOKEN}"}, 401),
        (BEARER | {"Origin": "http://other.test"}, 403),
        (BEARER | {"Origin": "http://127.0.0.1:1"}, 403),
        (BEARER | {"Origin": "null"}, 403),
        (BEARER | {"Origin": READER}, 403),
        (BEARER | {"Sec-Fetch-Site": "cross-site"}, 403),
        (BEARER | {"Host": "other.test", "Origin": "http://other.test"}, 403),
        (BEARER | {"Host": "localhost.other.test"}, 403),
        (BEARER | {"Host": "192.0.2.7"}, 403),
        (BEARER | {"Host": "[::1"}, 403),
    ],
    ids=lambda value: str(list(value.items())[-1:]) if isinstance(value, dict) else None,
)
def test_no_command_passes_without_the_token_or_from_elsewhere(cockpit, host, headers, status):
    host.bus.take_writes()
    for method, path, body in COMMANDS:
        response = cockpit.request(method, path, json=body, headers=headers)
        assert response.status_code == status, path
        assert response.json()["code"] == "not_allowed"
    assert host.bus.writes == ()
    assert not {"poses.json", "motions.json", "photos"} & {p.name for p in host.folder.iterdir()}


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_the_token_moves_the_arm_from_the_cockpits_own_page(cockpit, arm, name):
    own = {"Host": f"{name}:{cockpit.port}", "Origin": f"http://{name}:{cockpit.port}"}
    assert cockpit.state["gate"]
    assert cockpit.post("/api/tools/move", NOD, headers=BEARER | own).json()["ok"]
    assert goals(arm)


def test_the_printed_link_holds_the_token(cockpit):
    query = cockpit.link.removeprefix(f"{cockpit.url}/")
    assert cockpit.get(f"/api/auth/me{query}").json() == {"required": True, "ok": True}
    assert cockpit.get("/api/auth/me").json() == {"required": True, "ok": False}


def test_watching_needs_no_token_and_shows_none(cockpit):
    for path in ("/", "/api/health", "/api/state", "/api/log", "/api/camera/snapshot.jpg"):
        response = wait_for(lambda path=path: (r := cockpit.get(path)).is_success and r, path)
        assert TOKEN.encode() not in response.content


def test_only_listed_origins_may_read(cockpit):
    listed = cockpit.get("/api/state", headers={"Origin": READER})
    assert listed.headers["Access-Control-Allow-Origin"] == READER
    assert cockpit.get("/api/state", headers={"Origin": "http://other.test"}).status_code == 403
    assert cockpit.get("/api/state", headers={"Host": "other.test"}).status_code == 403


def test_the_page_loads_nothing_from_elsewhere_and_no_other_may_frame_it(cockpit):
    policy = cockpit.get("/").headers["Content-Security-Policy"].split("; ")
    assert policy == ["default-src 'self'", "img-src 'self' blob:", "frame-ancestors 'none'"]


@pytest.mark.parametrize("path", ["/ws", "/ws/camera", "/ws/jog"])
def test_the_sockets_keep_the_origin_and_host_rules(cockpit, path):
    with cockpit.socket(path, origin=cockpit.url):
        pass
    with pytest.raises(InvalidStatus, match="403"):
        cockpit.socket(path, origin="http://other.test")
    with (
        socket.create_connection(("127.0.0.1", cockpit.port)) as ours,
        pytest.raises(InvalidStatus, match="403"),
    ):
        connect(f"ws://other.test{path}", sock=ours, origin="http://other.test")


def test_the_state_socket_takes_no_command_and_no_long_message(cockpit, host):
    host.bus.take_writes()
    with cockpit.socket("/ws") as line:
        for message in (json.dumps(NOD), b"\xff"):
            line.send(message)
            assert json.loads(line.recv(PATIENCE))["ok"]
        with pytest.raises(ConnectionClosed):
            line.send("x" * (MAX_BODY_BYTES + 1))
            wait_for(lambda: not line.recv(PATIENCE), "the socket's end")
    assert host.bus.writes == ()


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/control/stop", b"", 200),
        ("/api/control/stop", b"{not json", 200),
        ("/api/control/move", json.dumps(STOP), 200),
        ("/api/tools/move", json.dumps(STOP), 200),
        ("/api/tools/move", json.dumps({"actions": [{"stop": True}, {"home": True}]}), 401),
        ("/api/tools/move", json.dumps({"actions": {"stop": True, "knee": 1}, "sped": 1}), 401),
        ("/api/tools/move", json.dumps({"actions": '[{"stop": true}, {"read": true}]'}), 401),
        ("/api/tools/stop", b"{not json", 200),
        ("/api/call", Envelope(StopRequest()).encoded(), 200),
    ],
)
def test_stop_needs_no_token(cockpit, arm, crawl, path, body, status):
    began, moving = arm.bus[1].degrees, crawl(cockpit, headers=BEARER)
    assert cockpit.request("POST", path, content=body).status_code == status
    assert moving.result(PATIENCE).json()["code"] == "stopped"
    assert began < arm.bus[1].degrees < began + 30


def test_what_comes_with_a_stop_runs_after_it_for_a_caller_with_the_token(cockpit, arm, crawl):
    moving = crawl(cockpit, headers=BEARER)
    body = {"actions": [{"stop": True}, {"look": {"tilt": 5}}]}
    assert cockpit.post("/api/tools/move", body, headers=BEARER).json()["ok"]
    assert moving.result(PATIENCE).json()["code"] == "stopped"
    assert arm.bus[6].degrees == pytest.approx(cockpit.state["home"]["6"] + 5, abs=1)


@pytest.mark.parametrize(
    "asked",
    [
        ReleaseRequest(),
        Decision(allow=True, minutes=5),
        CalibrateRequest(mode="reset"),
        ZoneRequest("lamp", delete=True),
    ],
)
def test_the_token_does_not_let_a_client_elsewhere_do_everything(cockpit, host, asked):
    body = Envelope(asked).encoded()
    assert cockpit.request("POST", "/api/call", content=body, headers=BEARER).status_code == 403
    assert cockpit.state["calibrated"]


@pytest.mark.parametrize(("query", "origin"), [("", None), (f"&token={quote(TOKEN)}", READER)])
def test_a_jog_needs_the_token_and_the_cockpits_own_page(cockpit, host, query, origin):
    host.bus.take_writes()
    with cockpit.socket(f"/ws/jog?i_know=true{query}", origin=origin) as line:
        assert json.loads(line.recv(PATIENCE))["code"] == "not_allowed"
    assert host.bus.writes == ()


def test_stop_by_the_socket_needs_no_token(cockpit, crawl):
    moving = crawl(cockpit, headers=BEARER)
    with cockpit.socket("/ws") as line:
        line.send("stop")
    assert moving.result(PATIENCE).json()["code"] == "stopped"


def test_stop_passes_requests_that_never_finish(cockpit, crawl):
    moving = crawl(cockpit, headers=BEARER)
    callers = [socket.create_connection(("127.0.0.1", cockpit.port)) for _ in range(2 * MAX_CALLS)]
    for caller in callers:
        caller.sendall(b"POST /api/tools/move HTTP/1.1\r\nHost: localhost\r\n")
        caller.sendall(b"Content-Length: 9\r\n\r\n{")
    assert cockpit.post("/api/control/stop").json()["ok"]
    assert moving.result(PATIENCE).json()["code"] == "stopped"
    for caller in callers:
        caller.close()


def test_the_command_line_needs_the_token_but_to_stop(cockpit, arm, crawl):
    elsewhere = {"FOMO_NAMESPACE": "", "FOMO_DASH": cockpit.url}
    refused = arm.fomo("move", "--look", "5", "0", **elsewhere)
    assert refused.returncode == 1
    assert "FOMO_TOKEN" in refused.stdout + refused.stderr
    assert not goals(arm)
    assert arm.fomo("move", "--look", "5", "0", FOMO_TOKEN=TOKEN, **elsewhere).returncode == 0
    assert goals(arm)
    moving = crawl(cockpit, headers=BEARER)
    assert arm.fomo("stop", **elsewhere).returncode == 0
    assert moving.result(PATIENCE).json()["code"] == "stopped"
