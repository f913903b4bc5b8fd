"""`fomo mcp` as real clients call it, and `--ask`, under which only a person opens the gate."""

import json
from pathlib import Path

import pytest
from mcp import types

from support.commands import from_home, goals
from support.mcp_session import session
from support.virtual_host import virtual_host

CALLS = Path(__file__).parents[1] / "data" / "mcp-calls.jsonl"
LOOK = {"actions": [{"look": {"pan": 10}}]}


@pytest.fixture
def host(tmp_path):
    with virtual_host(tmp_path) as running:
        yield running


def test_arguments_that_a_model_fills_with_zeros_are_unset(tmp_path):
    messages = map(json.loads, CALLS.read_text().splitlines())
    calls = [each["params"] for each in messages if each["method"] == "tools/call"]
    with virtual_host(tmp_path, "so101") as host, session(host.variables) as mcp:
        answers = [mcp.call(call["name"], **call["arguments"]) for call in calls]
        assert "shoulder_pan 1 (+ right)" in mcp.tools["move"].description
    codes = [answer.structured_content.get("code") for answer in answers]
    assert codes == ["no_camera" if call["name"] == "photo" else None for call in calls]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_person_is_asked_through_the_client_before_each_motion(host, mode):
    asked, replies = [], ["decline", "accept", "cancel"]

    async def person(_context, form):
        asked.append(form.message)
        return types.ElicitResult(action=replies.pop(0), content={})

    client = {"elicitation_callback": person, "mode": mode}
    with session(host.variables, "--ask", "--g1", client=client) as mcp:
        assert "i_know" not in mcp.tools["move"].input_schema["properties"]
        for harmless in (
            mcp.call("move", **LOOK, dry_run=True),
            mcp.call("move"),
            mcp.call("stop"),
        ):
            assert not harmless.is_error
        assert "declined" in mcp.call("move", **LOOK, i_know=True).content[0].text
        assert goals(host.bus) == []
        assert not mcp.call("move", **LOOK).is_error
        assert mcp.call("g1_turn", angle_rad=1.0).structured_content["code"] == "gate_closed"
    assert from_home(host.bus, "pan") == pytest.approx(10, abs=1)
    assert ["'pan': 10" in asked[0], "g1_turn(angle_rad=1.0)" in asked[2]] == [True, True]


def test_without_elicitation_a_command_allows_one_call_or_a_while(host):
    assert "No `fomo mcp --ask`" in host.typed("allow").stderr
    other = {"actions": [{"look": {"pan": 20}}]}
    with session(host.variables, "--ask", FOMO_I_KNOW="1") as mcp:
        text = mcp.call("move", **LOOK, i_know=True).content[0].text
        assert "fomo allow" in text and "i_know" not in text
        assert "'pan': 10" in host.typed("allow").stdout
        assert mcp.call("move", **other).is_error
        assert goals(host.bus) == []
        assert not mcp.call("move", **LOOK).is_error
        assert mcp.call("move", **LOOK).is_error
        assert host.typed("allow", "--minutes", 5).returncode == 0
        assert not any(mcp.call("move", **other).is_error for _ in range(2))
        assert host.typed("allow", "--no").returncode == 0
        assert mcp.call("move", **other).is_error
        assert mcp.call("move", **LOOK).is_error  # allowed beside the five minutes, and never made


def test_an_owner_can_offer_the_g1_alone(host):
    with session(host.variables, "--g1-only") as mcp:
        assert {name for name in mcp.tools if not name.startswith("g1_")} == {"stop", "use_unitree"}
