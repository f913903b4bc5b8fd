"""`fomo mcp` as real clients call it, and the questions by which only a person opens the gate."""

import json
from pathlib import Path

import pytest
from mcp import types

from fomo_ros.client.approvals import ask_servers
from fomo_ros.store.log import Log
from fomo_ros.tools.catalogue import find_tool
from fomo_ros.tools.questions import in_words
from fomo_ros.vocabulary.approvals import Decision, QuestionsRequest
from support.commands import from_home, goals
from support.mcp_session import session
from support.virtual_host import virtual_host
from support.waiting import wait_for

CALLS = Path(__file__).parents[1] / "data" / "mcp-calls.jsonl"
LOOK = {"actions": [{"look": {"pan": 10}}]}
OTHER = {"actions": [{"look": {"pan": 20}}]}
YES = ("accept", {"allow": True})


class Person:
    """Behind a client with elicitation. `replies` are its answers to come."""

    def __init__(self, *replies, mode="auto"):
        self.asked, self.replies = [], list(replies)
        self.client = {"elicitation_callback": self._answer, "mode": mode}

    async def _answer(self, _context, form):
        self.asked.append(form.message)
        action, content = self.replies.pop(0)
        return types.ElicitResult(action=action, content=content)


def servers(host, request):
    (answer,) = ask_servers(host.client.connection.target, request)
    return answer


def approvals_logged(host):
    lines = Log(host.folder).tail(100)
    return [line["result"]["text"] for line in lines if line["route"] == "approval"]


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
def test_only_an_explicit_yes_in_the_client_opens_the_gate(host, mode):
    not_yes = [("accept", {}), ("cancel", None), ("accept", {"allow": False}), ("decline", None)]
    person = Person(*not_yes, YES, YES, mode=mode)
    with session(host.variables, "--ask", client=person.client) as mcp:
        assert "i_know" not in mcp.tools["move"].input_schema["properties"]
        for harmless in (
            mcp.call("move", **LOOK, dry_run=True),
            mcp.call("move"),
            mcp.call("stop"),
        ):
            assert not harmless.is_error
        for _ in not_yes:
            assert mcp.call("move", **LOOK, i_know=True).structured_content["code"] == "gate_closed"
        assert goals(host.bus) == []
        assert not mcp.call("move", **LOOK).is_error
        assert from_home(host.bus, "pan") == pytest.approx(10, abs=1)
        assert not mcp.call("move", actions=[{"stop": True}, *OTHER["actions"]]).is_error
    assert person.replies == []
    assert "look pan 10" in person.asked[0] and "turns pan through 10°" in person.asked[0]


def test_without_elicitation_a_command_allows_one_call_or_a_while(host):
    assert "No `fomo mcp`" in host.typed("allow").stderr
    with session(host.variables, "--ask", FOMO_I_KNOW="1") as mcp:
        text = mcp.call("move", **LOOK, i_know=True).content[0].text
        assert "fomo allow" in text and "i_know" not in text
        allowed = host.typed("allow").stdout
        assert "look pan 10" in allowed and "call again" in allowed
        assert mcp.call("move", **OTHER).is_error
        assert goals(host.bus) == []
        assert not mcp.call("move", **LOOK).is_error
        assert mcp.call("move", **LOOK).is_error
        assert host.typed("allow", "--minutes", 5).returncode == 0
        assert not any(mcp.call("move", **OTHER).is_error for _ in range(2))
        assert "Withdrawn: every call" in host.typed("allow", "--no").stdout
        assert mcp.call("move", **OTHER).is_error


def test_an_allow_ends_with_a_stop_or_a_change_of_its_pose_but_not_with_another_no(host):
    with session(host.variables, "--ask") as mcp:
        for allow in ([], ["--minutes", 5]):
            assert mcp.call("move", **LOOK).is_error
            assert host.typed("allow", *allow).returncode == 0
            host.finish(host.rig.stop())  # at the driver itself, as a ROS client's is
            assert mcp.call("move", **LOOK).structured_content["code"] == "gate_closed"
        assert mcp.call("pose", action="goto", name="attention").is_error
        assert host.typed("allow").returncode == 0
        assert not mcp.call("pose", action="save", name="attention").is_error
        assert mcp.call("pose", action="goto", name="attention").is_error
        assert goals(host.bus) == []

        assert mcp.call("move", **LOOK).is_error and mcp.call("move", **OTHER).is_error
        *_, look, other = servers(host, QuestionsRequest()).waiting
        servers(host, Decision(True, [look.id]))
        servers(host, Decision(False, [other.id]))
        assert [each.id for each in servers(host, QuestionsRequest()).allowed] == [look.id]
        assert "declined" in mcp.call("move", **OTHER).content[0].text
        assert not mcp.call("move", **LOOK).is_error
    wait_for(lambda: "declined" in approvals_logged(host)[-1], "the log")
    for event in ("A model asks", "allowed, once", "A stop or a restart took back"):
        assert any(event in line and "pan 10" in line for line in approvals_logged(host))


def test_without_ask_a_real_arm_needs_one_yes_unless_its_gate_is_open(tmp_path):
    person = Person(("accept", {}), YES, ("decline", None))
    with (
        virtual_host(tmp_path, simulated=False) as host,
        session(host.variables, client=person.client) as mcp,
    ):
        assert mcp.call("move", **LOOK, i_know=True).structured_content["code"] == "gate_closed"
        assert goals(host.bus) == []
        assert not mcp.call("move", **LOOK).is_error
        assert not mcp.call("move", **OTHER).is_error
        assert len(person.asked) == 2 and "all its later calls" in person.asked[1]
        host.client.stop()
        assert mcp.call("move", **LOOK, i_know=True).is_error
        (host.folder / "bench.json").write_text('{"ok": true}')
        wait_for(lambda: host.guard_status.gate_open, "the guard to read bench.json")
        assert not mcp.call("move", **LOOK).is_error
    assert len(person.asked) == 3


@pytest.mark.parametrize(
    ("tool", "given", "words"),
    [
        ("g1_walk_forward", {}, "walk 0.3 m forward at 0.2 m/s"),
        ("g1_turn", {"angle_rad": -1.0}, "turn 57.3° right"),
        (
            "g1_arm_action",
            {"action": "clap", "auto_release": False},
            "g1 arm action: clap, hold seconds 3, auto release off, auto transition",
        ),
        (
            "move",
            {"actions": [{"joint": "pan", "rel": 0}, {"grip": {"open": 0}}], "i_know": True},
            "move: joint pan, rel 0; grip open 0",
        ),
    ],
)
def test_a_call_is_told_in_words_with_its_defaults(tool, given, words):
    assert in_words(find_tool(tool), find_tool(tool).parse(given)) == words


def test_an_owner_can_offer_the_g1_alone(host):
    with session(host.variables, "--g1-only") as mcp:
        assert {name for name in mcp.tools if not name.startswith("g1_")} == {"stop", "use_unitree"}
