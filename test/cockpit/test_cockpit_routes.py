"""The HTTP API, ours and fomo-the-arm's, in front of a simulated arm."""

import base64
import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fomo_ros.cockpit.replies import MAX_BODY_BYTES
from support.cockpit import goals
from support.waiting import PATIENCE, wait_for

JPEG = b"\xff\xd8"
IDS = list("123456")
SNAPSHOT = "/api/camera/snapshot.jpg"


def control(cockpit, route, **body):
    response = cockpit.post(f"/api/control/{route}", body)
    assert response.status_code == 200, response.text
    assert response.json()["ok"]
    return response.json()


def offset(cockpit, arm, servo_id):
    """Where a shaft really is, in degrees from home."""
    return arm.bus[servo_id].degrees - cockpit.state["home"][str(servo_id)]


def test_health_names_the_robot_and_what_it_is_doing(cockpit, host, crawl):
    health = cockpit.get("/api/health").json()
    assert health["arm"] == {"ok": True, "error": None, "source": "sim"}
    assert (health["simulated"], health["namespace"]) == (True, host.namespace)
    assert health["progress"] is None
    crawl(cockpit)
    wait_for(lambda: (cockpit.get("/api/health").json()["progress"] or {}).get("total_s", 0) > 29)
    assert cockpit.post("/api/control/home", {"i_know": True}).status_code == 409


def test_state_is_what_the_servos_read(cockpit, host):
    host.bus[3].temperature = 41
    state = wait_for(lambda: (s := cockpit.state)["servos"][2]["temperature_c"] == 41 and s)
    assert state["names"] == dict(zip(IDS, host.profile.names, strict=True))
    for key in IDS:
        assert state["joints"][key] == pytest.approx(host.bus[int(key)].degrees, abs=0.1)
        low, high = state["windows"][key]
        assert low - 1 <= state["home"][key] <= high + 1
    assert state["voltage"] == pytest.approx(host.bus.voltage)
    assert (state["folded"], state["calibrated"], state["gate"]) == (True, True, False)
    assert "attention" in state["poses"]
    with cockpit.socket("/ws") as line:
        assert json.loads(line.recv(PATIENCE))["names"] == state["names"]


def test_the_originals_other_readings(cockpit, host):
    assert list(cockpit.get("/api/servos").json()) == IDS
    assert list(cockpit.get("/api/telemetry").json()["joints_deg"]) == list(host.profile.names)
    assert cockpit.get("/api/poses").json()["attention"]["rel_deg"]["6"] == 20
    assert all(motion["ok"] for motion in cockpit.get("/api/motions").json().values())
    wait_for(lambda: cockpit.get("/api/nicla").json().get("mounted"), "the head's senses")


def test_the_gate_holds_for_http(cockpit, arm):
    response = cockpit.post("/api/control/look", {"pan": 10})
    assert (response.status_code, response.json()["code"]) == (422, "gate_closed")
    assert response.json()["detail"] == {"error": response.json()["error"]}
    assert arm.bus.writes == ()


def test_the_originals_routes_move_the_arm(cockpit, arm):
    ramp = control(cockpit, "move", actions=[{"joint": 1, "by": 8}], speed=60, i_know=True)
    assert {"legs", "speed_dps", "settle_s", "s"} <= ramp.keys()
    assert list(ramp["reached"]) == IDS
    assert offset(cockpit, arm, 1) == pytest.approx(8, abs=1)
    assert cockpit.post("/api/control/torque", {"on": False}).json()["code"] == "upright"
    control(cockpit, "look", pan=10, i_know=True)
    assert offset(cockpit, arm, 5) == pytest.approx(10, abs=1)
    control(cockpit, "pose", name="attention", nudge={"tilt": -5}, speed=50, i_know=True)
    assert offset(cockpit, arm, 6) == pytest.approx(15, abs=1)
    control(cockpit, "home", i_know=True)
    assert offset(cockpit, arm, 6) == pytest.approx(0, abs=1)
    control(cockpit, "torque", on=False)
    assert not any(servo.torque for servo in arm.bus.servos)
    control(cockpit, "torque", on=True, i_know=True)
    assert any(write.torque for write in arm.bus.writes)


def test_the_originals_routes_keep_poses_and_motions(cockpit, arm):
    assert list(control(cockpit, "poses", name="mine", description="here")["rel_deg"]) == IDS
    saved = control(cockpit, "motions", name="mine", frames=[{"rel": {"pan": 6}}])
    assert saved["frames"] == [{"rel": {"pan": 6}, "speed": 60, "hold_s": 0}]
    assert control(cockpit, "motion", name="mine", stay=True, i_know=True)["frames_total"] == 1
    assert offset(cockpit, arm, 5) == pytest.approx(6, abs=1)
    for kind in ("poses", "motions"):
        assert not cockpit.get(f"/api/{kind}").json()["mine"]["builtin"]
        assert cockpit.request("DELETE", f"/api/control/{kind}/mine").json()["ok"]
        assert "mine" not in cockpit.get(f"/api/{kind}").json()


def test_the_calibration_may_be_read_but_not_changed(cockpit, host):
    before = (host.folder / "calib.json").read_bytes()
    assert list(cockpit.tool("calibrate")["calib"]["servos"]) == IDS
    for path in ("/api/tools/calibrate", "/api/control/calibrate"):
        response = cockpit.post(path, {"mode": "reset"})
        assert response.status_code == 403
        assert "--allow-calibration" in response.text
    assert (host.folder / "calib.json").read_bytes() == before


def test_a_dry_run_needs_no_gate_and_is_previewed(cockpit, arm):
    result = cockpit.tool("motion", action="run", name="wave", dry_run=True)
    assert result["preview"]["joint_names"] == list(arm.profile.names)
    assert cockpit.state["previewing"]
    assert arm.bus.writes == ()


def test_a_photo_comes_in_base64_and_is_listed(cockpit):
    result = cockpit.tool("photo", inline=True)
    jpeg = base64.b64decode(result["content"][1]["image"]["source"]["bytes"])
    assert jpeg.startswith(JPEG)
    assert cockpit.get(cockpit.get("/api/photos").json()[0]["url"]).content == jpeg
    newer = cockpit.post("/api/photo").json()
    assert cockpit.get("/api/photos?limit=1").json()[0]["url"] == newer["url"]


@pytest.mark.parametrize("headers", [{}, {"X-Fomo-Camera": "1"}])
def test_a_snapshot_is_labelled_and_not_saved(cockpit, host, headers):
    before = set(host.folder.glob("photos/*"))
    response = wait_for(lambda: (r := cockpit.get(SNAPSHOT, headers=headers)).is_success and r)
    assert response.content.startswith(JPEG)
    assert (response.headers["X-Fomo-Source"], response.headers["X-Fomo-Simulated"]) == ("lan", "1")
    assert set(host.folder.glob("photos/*")) == before


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/api/control/move", '{"actions": ["home"]}', 422, "actions"),
        ("/api/control/move", '{"actions": [{"joint": 1, "to": null}]}', 422, "to"),
        ("/api/control/move", '{"actions": [{"joint": 1, "by": NaN}]}', 422, "by"),
        ("/api/control/move", '{"actions": [{"joint": "knee", "by": 1}]}', 422, "knee"),
        ("/api/control/move", '{"actions": [{"joint": "\\ud800", "by": 1}]}', 422, "joint"),
        ("/api/control/look", '{"pan": 170, "i_know": true}', 422, "160"),
        ("/api/control/look", "{}", 422, "pan"),
        ("/api/control/home", '{"actions": []}', 422, "actions"),
        ("/api/control/pose", "{}", 422, "name"),
        ("/api/control/poses", '{"name": "../calib"}', 422, "name"),
        ("/api/control/torque", '{"on": "false", "i_know": true}', 422, "on"),
        ("/api/control/motions", '{"frames": [{"rel": {}, "hold_s": Infinity}]}', 422, "hold_s"),
        ("/api/control/nothing", "{}", 404, "nothing"),
        ("/api/state", "{}", 405, "POST"),
        ("/api/tools/fly", "{}", 404, "fly"),
        ("/api/tools/move", '{"\\ud800": 1}', 422, "move"),
        ("/api/tools/move", '{"sped": 1}', 422, "sped"),
        ("/api/tools/move", "[]", 422, "object"),
        ("/api/tools/move", "{", 422, "JSON"),
        ("/api/tools/move", b"\xff\xfe\xfd", 422, "JSON"),
        pytest.param("/api/tools/move", "[" * 100_000, 422, "JSON", id="deep"),
        pytest.param("/api/tools/move", '{"speed": 1' + "0" * 400 + "}", 422, "speed", id="huge"),
        pytest.param("/api/tools/move", " " * (MAX_BODY_BYTES + 1), 413, "256,000", id="long"),
    ],
)
def test_bad_input_is_a_4xx_with_the_reason(cockpit, host, path, body, status, named):
    host.bus.take_writes()
    response = cockpit.request("POST", path, content=body)
    answer = response.json()
    assert response.status_code == status
    assert named in (answer["content"][0]["text"] if "tools" in path else answer["error"])
    assert not goals(host)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/log?limit=0", 422),
        (f"{SNAPSHOT}?quality=best", 422),
        (f"{SNAPSHOT}?source=moon", 422),
        ("/photos/missing.jpg", 404),
        ("/photos/..%2Fcalib.json", 404),
        ("/page/..%2Fserver.py", 404),
        ("/page/%00", 404),
        ("/api/tools/move", 405),
    ],
)
def test_a_bad_address_is_a_4xx(cockpit, path, status):
    assert cockpit.get(path).status_code == status


_NAMES = """actions action joint to by rel look pan tilt look_at pixel point name nudge speed
seconds frames hold_s stay dry_run description on base run goto show wave up"""
_WORDS = st.sampled_from(_NAMES.split())
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3),
    max_leaves=6,
)
_ROUTES = ["tools/move", "tools/pose", "tools/motion", "control/move", "control/look"]


@settings(max_examples=100)
@given(st.sampled_from(_ROUTES), st.dictionaries(_WORDS, _JSON, max_size=2))
def test_no_json_is_a_500(cockpit, route, body):
    assert cockpit.request("POST", f"/api/{route}", content=json.dumps(body)).status_code < 500


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_saved_on_windows_reads_like_a_clean_one(cockpit, encoding):
    body = '{\r\n"action": "show",\r\n"name": "up"\r\n}\r\n'.encode(encoding)
    assert cockpit.request("POST", "/api/tools/pose", content=body).json()["reachable"]


@pytest.mark.parametrize(
    "rest",
    [
        b"Content-Length: 1000000000\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\nffffff\r\n" + b" " * (MAX_BODY_BYTES + 1),
    ],
    ids=["announced", "chunked"],
)
def test_a_long_body_is_refused_before_its_end(cockpit, rest):
    with socket.create_connection(("127.0.0.1", cockpit.port), PATIENCE) as caller:
        caller.sendall(b"POST /api/tools/move HTTP/1.1\r\nHost: localhost\r\n" + rest)
        assert caller.recv(12) == b"HTTP/1.1 413"


def test_damaged_files_are_named_and_the_rest_still_answers(cockpit, host):
    files = {
        "motions.json": '{"odd": {"frames": [{"rel": {"pan": 5}, "hold_s": Infinity}]}}',
        "poses.json": "{",
        "zones.yaml": "boxes: 3",
    }
    try:
        for name, text in files.items():
            (host.folder / name).write_text(text)
        with (host.folder / "fomo.log").open("a") as log:
            log.write('half a li\n{"t": NaN, "result": {}}\n{"t": 1, "result": {"text": [1]}}\n')
        assert "hold_s" in cockpit.get("/api/motions").json()["odd"]["why"]
        assert "poses.json" in cockpit.get("/api/poses").json()["error"]
        assert "zones.yaml" in " ".join(cockpit.state["warnings"])
        assert 1 in [line["t"] for line in cockpit.get("/api/log").json()]
    finally:
        for name in files:
            (host.folder / name).unlink()


def test_an_unplugged_arm_is_reported_and_found_again(cockpit, arm):
    nod = {"actions": [{"look": {"tilt": 5}}], "i_know": True}
    arm.port.unplug()
    wait_for(lambda: "not connected" in (cockpit.state["error"] or ""), "the loss")
    assert not cockpit.get("/api/health").json()["arm"]["ok"]
    assert cockpit.get("/api/servos").status_code == 503
    assert cockpit.post("/api/control/move", nod).status_code == 503
    arm.port.replug()
    wait_for(lambda: cockpit.post("/api/control/move", nod).is_success, "a move")
    assert cockpit.state["ok"]
