"""`fomo agent`, with the providers' own libraries and a scripted server on loopback."""

import json

import pytest

from support.commands import (
    SLOW_TURN,
    assert_stopped_short,
    from_home,
    goals,
    running,
    unused_url,
    wait_until_turning,
    without,
)
from support.hosts import FOMO, fomo, typed
from support.models import DONE, model_server

LOOK = ("move", {"actions": [{"look": {"pan": 10}}]})
LOCAL = {"ANTHROPIC_API_KEY": "none", "OPENAI_API_KEY": "", "no_proxy": "127.0.0.1"}


def agent(url, provider="ollama"):
    return ["agent", "--provider", provider, "--model", "scripted", "--base-url", url]


@pytest.mark.parametrize("provider", ["ollama", "openai", "anthropic"])
def test_a_model_moves_the_arm_and_sees_the_photo(graph, provider):
    with model_server([LOOK], [("photo", {"inline": True})]) as server:
        ended = graph.typed(*agent(server.url, provider), "--i-know", "look", "left", **LOCAL)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count("← [simulated]") == 2
    assert DONE in ended.stdout
    assert from_home(graph.bus, "pan") == pytest.approx(10, abs=1)
    first, *_, last = map(json.dumps, server.requests)
    assert "look left" in first
    assert "has opened the gate" in first and "cannot open" not in first
    assert "/9j/" in last  # how a JPEG begins, in base64


def test_the_model_opens_neither_the_gate_nor_the_calibration(graph):
    tries = [("move", LOOK[1] | {"i_know": True}), ("calibrate", {"mode": "reset"})]
    with model_server([], tries) as server:
        ended = typed(*agent(server.url), stdin="hello\n\nmove\n", **graph.variables, **LOCAL)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count(DONE) == 2
    assert "gate is closed" in ended.stdout
    assert "--allow-calibration" in ended.stdout
    for tool in server.requests[0]["tools"]:
        assert "i_know" not in tool["function"]["parameters"]["properties"]
    assert goals(graph.bus) == []
    assert (graph.folder / "calib.json").exists()


def test_ctrl_c_stops_the_arm(graph):
    with (
        model_server([("move", SLOW_TURN)]) as server,
        running([*FOMO, *agent(server.url), "--i-know", "turn"], graph.variables | LOCAL) as talk,
    ):
        wait_until_turning(graph.bus)
        assert talk.end() == 1
    assert_stopped_short(graph)


def test_a_provider_that_does_not_answer_is_named():
    ended = typed(*agent(unused_url()), "hello", **LOCAL)
    assert ended.returncode == 1
    assert "ollama did not run scripted" in ended.stderr


@pytest.mark.parametrize(
    ("extra", "library", "command"),
    [("agent", "ollama", agent("http://127.0.0.1:1")), ("mcp", "mcp", ["mcp"])],
)
def test_a_missing_extra_is_named_with_its_install_command(tmp_path, extra, library, command):
    ended = fomo(*command, **without(tmp_path, library))
    assert ended.returncode == 1
    assert "pip install" in ended.stderr
    assert f"[{extra}]" in ended.stderr
