"""The tools on a running graph: called as functions, and by a real Strands Agent."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from strands import Agent

from fomo.tools import FOMO_TOOLS, READ_ONLY_TOOLS, calibrate, motion, move, photo, pose
from fomo_ros.tools.results import text_of
from support.commands import (
    SLOW_TURN,
    assert_stopped_short,
    from_home,
    goals,
    running,
    wait_until_turning,
)
from support.graph import running_graph
from support.models import DONE, SENTENCE, ScriptedModel, tool_results
from support.waiting import wait_for

LOOK = [{"look": {"pan": 10}}]
STOP = [{"stop": True}]


def agent_for(*turns, tools=FOMO_TOOLS):
    return Agent(model=ScriptedModel(*turns), tools=list(tools), callback_handler=None)


def test_an_agent_plays_the_sentence_in_order_though_it_asks_for_it_all_at_once(graph):
    agent = agent_for(SENTENCE, tools=[calibrate, photo, move, pose, motion])
    assert (
        str(agent("look 40 degrees left, tilt up a little, take a photo, then nod")) == DONE + "\n"
    )
    results = tool_results(agent)
    assert [result["status"] for result in results] == ["success"] * 4
    assert results[2]["content"][1]["image"]["source"]["bytes"].startswith(b"\xff\xd8")
    assert "simulated" not in text_of(results[0])
    pan = [write.goal for write in goals(graph.bus) if write.id == 5]
    assert (max(pan) - pan[0]) * 360 / 4096 == pytest.approx(40, abs=1)
    assert from_home(graph.bus, "pan") == pytest.approx(0, abs=1)


def test_a_model_s_mistakes_come_back_as_results(graph):
    mistakes = {
        "gate is closed": ("move", {"actions": LOOK}),
        "knee": ("move", {"actions": [{"joint": "knee", "by": 5}], "i_know": True}),
        "66.4": ("move", {"actions": [{"joint": "base", "to": 10}], "i_know": True}),
        "i_know": ("move", {"actions": LOOK, "i_know": "false"}),
        "colour": ("photo", {"colour": True}),
    }
    agent = agent_for(list(mistakes.values()))
    agent("Try.")
    for cause, result in zip(mistakes, tool_results(agent), strict=True):
        assert result["status"] == "error"
        assert cause in text_of(result)
    assert goals(graph.bus) == []


def test_read_only_tools_read_and_cannot_be_talked_into_moving(graph):
    calls = [("read_arm", {}), ("read_arm", {"actions": LOOK, "i_know": True})]
    agent = agent_for(calls, tools=READ_ONLY_TOOLS)
    agent("Where are you?")
    assert [result["status"] for result in tool_results(agent)] == ["success", "error"]
    assert goals(graph.bus) == []


def test_a_stop_in_the_same_turn_does_not_wait_for_the_move(graph):
    agent = agent_for([("move", SLOW_TURN), ("move", {"actions": STOP})])
    agent("Turn. No, stop!")
    assert [result["status"] for result in tool_results(agent)] == ["error", "success"]
    assert from_home(graph.bus, "pan") < 120


def test_cancelling_the_agent_stops_the_arm(graph):
    agent = agent_for([("move", SLOW_TURN)])
    with ThreadPoolExecutor() as threads:
        asked = threads.submit(agent, "Turn.")
        wait_until_turning(graph.bus)
        agent.cancel()
        assert asked.result().stop_reason == "cancelled"
    assert_stopped_short(graph)


def test_a_tool_is_a_function_and_an_agent_s_method(graph):
    assert move(LOOK, True)["reached"][5] == pytest.approx(graph.bus[5].degrees, abs=1)
    assert from_home(graph.bus, "pan") == pytest.approx(10, abs=1)
    agent = agent_for()
    assert agent.tool.move(actions=[{"home": True}], i_know=True)["status"] == "success"
    assert from_home(graph.bus, "pan") == pytest.approx(0, abs=1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: photo("auto", 60, False, None, None, 1), "5 arguments at most"),
        (lambda: move(LOOK, actions=LOOK), "actions was given twice"),
        (lambda: move(LOOK, i_know="false"), "i_know"),
        (lambda: move(object()), "actions"),
        (lambda: pose(self=1), "self"),
    ],
)
def test_a_bad_call_does_not_raise(call, cause):
    result = call()
    assert (result["status"], result["code"]) == ("error", "bad_argument")
    assert cause in text_of(result)


def test_while_one_thread_moves_another_reads_is_refused_and_stops(graph):
    with ThreadPoolExecutor() as threads:
        moving = threads.submit(move, **SLOW_TURN)
        wait_until_turning(graph.bus)
        assert move()["busy"]
        assert move(LOOK, i_know=True)["code"] == "busy"
        assert move(STOP)["status"] == "success"
        assert moving.result()["code"] == "stopped"
    assert_stopped_short(graph)


def test_ctrl_c_in_a_program_stops_the_arm(graph):
    program = f"""
from fomo.tools import move
try:
    move(**{SLOW_TURN})
except KeyboardInterrupt:
    print("interrupted")
"""
    with running([sys.executable, "-c", program], {}) as script:
        wait_until_turning(graph.bus)
        assert script.end() == 0
    assert "interrupted" in script.output
    assert_stopped_short(graph)


@pytest.mark.parametrize("switch", ["FOMO_SIM", "FOMO_SIM_INSTANT", "FOMO_FAKE"])
def test_a_caller_that_wants_simulation_can_only_stop_a_real_arm(graph, aim_at, switch):
    aim_at({switch: "1"})
    for result in (move(LOOK, True), motion("run", "wave", True), calibrate("reset")):
        assert result["code"] == "not_simulated"
    assert "Stopped" in text_of(move(STOP))
    assert graph.bus.writes == ()
    assert (graph.folder / "calib.json").exists()


def test_fomo_i_know_opens_the_gate(graph, aim_at):
    aim_at({"FOMO_I_KNOW": "maybe"})
    assert "FOMO_I_KNOW" in text_of(move(LOOK))
    assert goals(graph.bus) == []
    aim_at({"FOMO_I_KNOW": "1"})
    assert move(LOOK)["status"] == "success"


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with running_graph(tmp_path_factory.mktemp("graph"), ["driver", "guard", "bridge"]) as graph:
        yield graph


def test_a_stop_needs_neither_the_bridge_nor_the_guard(nodes, aim_at):
    aim_at(nodes.variables)
    assert move()["status"] == "success"
    with nodes.frozen("bridge"), nodes.frozen("guard"):
        assert move(STOP)["status"] == "success"
    wait_for(lambda: move([{"home": True}], True)["status"] == "success", "the nodes' return")


def test_a_command_whose_bridge_dies_is_not_sent_again(nodes, aim_at):
    aim_at(nodes.variables)
    by = SLOW_TURN | {"actions": [{"joint": "pan", "by": 20}]}
    with ThreadPoolExecutor() as threads:
        moving = threads.submit(move, **by)
        wait_until_turning(nodes.bus)
        nodes.kill("bridge")
        assert moving.result()["code"] == "unconfirmed"
    wait_for(lambda: move().get("busy", "no answer") is None, "the new bridge, and an idle arm")
    assert from_home(nodes.bus, "pan") < 21
