"""`fomo mcp`, started from its own printed settings by the SDK's client."""

import base64
import json
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from fomo_ros.vocabulary.stop import StopRequest
from support.commands import (
    SLOW_TURN,
    assert_stopped_short,
    from_home,
    goals,
    is_alive,
    new_place,
    wait_until_turning,
)
from support.mcp_session import session, settings
from support.waiting import PATIENCE, wait_for

LOOK = {"actions": [{"look": {"pan": 10}}]}


@pytest.fixture(scope="module")
def mcp(shared_graph):
    with session(shared_graph.variables) as opened:
        yield opened


def test_the_verbs_have_schemas_and_hints(mcp):
    assert list(mcp.tools) == ["calibrate", "photo", "move", "pose", "motion", "stop"]
    move, photo = mcp.tools["move"], mcp.tools["photo"]
    assert "look_at" in move.input_schema["properties"]["actions"]["items"]["properties"]
    assert (move.annotations.read_only_hint, move.annotations.destructive_hint) == (False, True)
    assert (photo.annotations.read_only_hint, photo.annotations.destructive_hint) == (True, False)


def test_a_move_answers_with_text_and_figures(mcp, graph):
    moved = mcp.call("move", actions=json.dumps(LOOK["actions"]), i_know=True)
    assert not moved.is_error
    assert moved.content[0].text.startswith("[simulated]")
    assert moved.structured_content["reached"]["5"] == pytest.approx(graph.bus[5].degrees, abs=1)
    assert from_home(graph.bus, "pan") == pytest.approx(10, abs=1)


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("move", LOOK, "gate_closed"),
        ("move", {"actions": [{"joint": "base", "to": 10}], "i_know": True}, "out_of_window"),
        ("move", LOOK | {"i_know": "false"}, "bad_argument"),
        ("calibrate", {"mode": "reset"}, "not_allowed"),
        ("dance", {}, "not_found"),
    ],
)
def test_a_refusal_is_an_error(mcp, graph, tool, arguments, code):
    refused = mcp.call(tool, **arguments)
    assert refused.is_error
    assert refused.structured_content["code"] == code
    assert graph.bus.writes == ()


def test_an_inline_photo_is_an_image_block(mcp, graph):
    photo = mcp.call("photo", inline=True)
    image, saved = photo.content[1], Path(re.search(r"Saved as (\S+)", photo.content[0].text)[1])
    assert (image.mime_type, base64.b64decode(image.data)) == ("image/jpeg", saved.read_bytes())
    assert photo.structured_content is None, "some clients would drop the image"
    assert "path" in mcp.call("photo").structured_content


def test_a_move_reports_progress_until_a_stop_overtakes_it(mcp, graph):
    mcp.progress.clear()
    moving = mcp.start("move", **SLOW_TURN)
    wait_until_turning(graph.bus)
    wait_for(lambda: len(mcp.progress) >= 2, "progress")
    assert not mcp.call("move", actions=[{"stop": True}]).is_error
    assert moving.result(PATIENCE).structured_content["code"] == "stopped"
    assert mcp.progress[0][0] < mcp.progress[1][0] < mcp.progress[1][1]
    assert_stopped_short(graph)


def test_a_cancelled_request_stops_the_arm(mcp, graph):
    moving = mcp.start("move", **SLOW_TURN)
    wait_until_turning(graph.bus)
    moving.cancel()
    assert_stopped_short(graph)


def test_read_only_offers_no_motion(graph):
    with session(graph.variables, "--read-only", "--i-know", "--g1") as mcp:
        assert {"read_arm", "photo", "g1_state"} <= set(mcp.tools)
        acting = {name for name, tool in mcp.tools.items() if not tool.annotations.read_only_hint}
        assert acting == {"stop", "g1_stop"}
        assert not any(tool.annotations.destructive_hint for tool in mcp.tools.values())
        assert not mcp.call("stop").is_error
        assert not mcp.call("read_arm").is_error
        assert mcp.call("move", **LOOK).is_error
        assert mcp.call("read_arm", **LOOK).is_error
    assert goals(graph.bus) == []


def test_the_person_may_open_the_gate_and_allow_calibration(graph):
    with session(graph.variables, "--allow-calibration", "--i-know") as mcp:
        typed = mcp.call("calibrate", mode="manual", extremes={"base": [70, 250]})
    assert typed.structured_content["calib"]["servos"]["1"]["min_deg"] == 70


def test_the_settings_hold_in_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = settings({"FOMO_HOME": "state"}, "--sim", "--robot", "so101")
    assert Path(server["command"]).is_absolute()
    assert server["env"]["FOMO_HOME"] == str(tmp_path / "state")
    assert (server["env"]["FOMO_SIM"], server["env"]["FOMO_ROBOT"]) == ("1", "so101")


@contextmanager
def raw_call(server, tool, arguments, before=lambda _: None, **options):
    """A server with nothing but its settings, sent one call in an older client's handshake."""
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [server["command"], *server["args"]]
    with subprocess.Popen(command, env=server["env"], **pipes, **options) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        try:
            send(id=1, method="initialize", params=hello)
            assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "fomo"
            send(method="notifications/initialized")
            before(process)
            send(id=2, method="tools/call", params={"name": tool, "arguments": arguments})
            yield process
        finally:
            process.kill()


def test_with_no_graph_it_starts_one_and_prints_only_protocol(tmp_path):
    place = new_place(tmp_path, FOMO_HOME=str(tmp_path), FOMO_NO_ROS="1")
    for name in ("mcp.py", "serial.py"):
        (tmp_path / name).write_text("print('a file of the user')")
    with raw_call(settings(place, "--sim", "--robot", "so101"), "move", {}, cwd=tmp_path) as server:
        answer = json.loads(server.stdout.readline())["result"]
        nodes = psutil.Process(server.pid).children()
        assert server.communicate(timeout=PATIENCE)[0] == ""
        assert server.returncode == 0
    assert not answer["isError"]
    assert "gripper" in answer["content"][0]["text"]
    assert nodes
    assert not any(map(is_alive, nodes))


def test_a_call_that_a_frozen_server_reads_only_after_a_stop_does_not_start(graph):
    def freeze(server):
        server.send_signal(signal.SIGSTOP)
        wait_for(lambda: psutil.Process(server.pid).status() == psutil.STATUS_STOPPED)

    with raw_call(settings(graph.variables), "move", SLOW_TURN, freeze) as server:
        graph.client.request(StopRequest()).checked()
        time.sleep(0.6)  # the length of the freeze
        server.send_signal(signal.SIGCONT)
        answer = json.loads(server.stdout.readline())["result"]
    assert answer["structuredContent"]["code"] == "stopped"
    assert goals(graph.bus) == []


@pytest.mark.parametrize(
    "leave",
    [lambda server: server.stdin.close(), lambda server: server.send_signal(signal.SIGTERM)],
    ids=["end of input", "SIGTERM"],
)
def test_a_client_that_leaves_takes_its_move_with_it(graph, leave):
    with raw_call(settings(graph.variables), "move", SLOW_TURN) as server:
        wait_until_turning(graph.bus)
        leave(server)
        assert server.wait(PATIENCE) == 0
    assert_stopped_short(graph)
