"""The G1's tools through Strands, MCP and the command line, and the docs that describe them."""

import asyncio
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from strands import Agent

from fomo_ros.client.connection import close_shared_connections
from fomo_ros.g1.fsm import STATES, GestureRule, can_walk
from fomo_ros.sim.g1.robot import Fault
from fomo_ros.tools import G1_TOOLS, READ_ONLY_TOOLS, g1_turn
from fomo_ros.tools.catalogue import g1_tools
from support.graph import FOMO, fomo
from support.models import ScriptedModel, tool_results
from support.waiting import PATIENCE, wait_for

ROOT = Path(__file__).parents[2]


def test_a_strands_agent_sees_the_facts_and_the_refusals(g1, monkeypatch):
    monkeypatch.setenv("FOMO_NAMESPACE", g1.namespace)
    calls = [("g1_walk_forward", {"speed": 0.4}), ("g1_arm_action", {"action": "backflip"})]
    agent = Agent(model=ScriptedModel(calls), tools=G1_TOOLS, callback_handler=None)
    try:
        agent("take a step, then do a backflip")
        assert g1_turn(0.4, 0.6)["moved"]
        assert g1_turn(0.4, 0.6, False, "eth0", True)["verdict"] == "ok"
    finally:
        close_shared_connections()
    walk, flip = tool_results(agent)
    assert (walk["status"], walk["content"][1]["json"]["moved"]) == ("success", True)
    assert flip["status"] == "error"
    assert "high wave" in flip["content"][0]["text"]


def test_the_bundles_follow_from_the_definitions():
    names = [tool.name for tool in g1_tools()]
    assert [tool.tool_name for tool in G1_TOOLS] == names
    harmless = {tool.tool_name for tool in READ_ONLY_TOOLS} & set(names)
    assert harmless == {"g1_state", "g1_battery", "g1_stop"}


def test_over_mcp_a_stop_overtakes_a_walk(g1):
    environment = os.environ | g1.variables
    server = StdioServerParameters(
        command=FOMO[0], args=[*FOMO[1:], "mcp", "--g1"], env=environment
    )

    async def session():
        async with stdio_client(server, sys.__stderr__) as pipes, ClientSession(*pipes) as client:
            await client.initialize()
            listed = await client.list_tools()
            walking = client.call_tool("g1_move_velocity", {"vx": 0.1, "duration": 10})
            walk = asyncio.ensure_future(walking)
            await asyncio.to_thread(wait_for, lambda: g1.slices, "the walk")
            return listed.tools, await client.call_tool("g1_stop"), await walk

    tools, stop, walk = asyncio.run(session())
    assert {tool.name for tool in g1_tools()} <= {tool.name for tool in tools}
    assert (stop.is_error, walk.is_error) == (False, True)
    assert walk.structured_content["code"] == "stopped"
    assert json.loads(walk.content[1].text)["requested_m"] == 1.0


def test_a_mistyped_command_is_bad_usage_and_sends_nothing(g1):
    causes = {
        "walk_forward nan": "finite",
        "turn 1 --dryrun": "no option --dryrun",
        "turn 1 --angle-rad 2": "twice",
        "walk_forward 0.3 0.2 false": "3 values",
        "use_unitree voice SetVolume {volume": "params",
    }
    with ThreadPoolExecutor() as pool:
        endings = pool.map(lambda words: fomo("g1", *words.split(), **g1.variables), causes)
    for ended, cause in zip(endings, causes.values(), strict=True):
        assert ended.returncode == 2
        assert cause in ended.stderr
    assert not g1.asked


def test_programs_may_still_pass_what_models_are_not_shown(g1):
    words = ("g1", "turn", 1, "--network-interface", "eth0", "--force", "--json")
    assert json.loads(fomo(*words, **g1.variables).stdout)["code"] == "not_allowed"


def test_the_page_has_the_gates_table_and_the_simulators_faults():
    def walks(number):
        answers = [can_walk(number, walks_in_500=each) for each in (False, True)]
        return ("no", "see below", "yes")[sum(answers)]

    page = (ROOT / "docs" / "g1.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| \d+ \|.*", page, re.MULTILINE) == [
        f"| {number} | {state.name} | {walks(number)} | {state.gestures.value} |"
        for number, state in STATES.items()
        if state.walks or state.gestures is not GestureRule.NEVER
    ]
    assert all(f"`{fault.value}`" in page for fault in Fault)


@pytest.mark.long
def test_the_example_of_extending_md_works_as_written(g1, tmp_path):
    page = (ROOT / "docs/reference/extending.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    shutil.copytree(ROOT / "fomo_ros", tmp_path / "fomo_ros")
    (tmp_path / re.search(r"Save this as `(.*?)`", page)[1]).write_text(blocks["python"])
    for line in blocks["diff"].splitlines(keepends=True):
        if line.startswith("--- "):
            file = tmp_path / line[4:].strip()
        elif line.startswith(" "):
            after = line[1:]
        else:
            file.write_text(file.read_text().replace(after, after + line[1:], 1))

    def run(*command):
        options = {"cwd": tmp_path, "env": os.environ | g1.variables, "timeout": PATIENCE}
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, **options).stdout

    greet = [*FOMO, *shlex.split(blocks["sh"])[1:]]
    assert run(*greet) == blocks["text"]
    wait_for(lambda: g1.actions == [26, 99], "the wave")
    g1.remote(fsm=1)
    assert json.loads(run(*greet, "--json"))["rc"] == 7404
    assert [speech["text"] for speech in g1.sent("voice", 1001)] == ["Good morning"]
    bundled = "from fomo_ros.tools import G1_TOOLS, g1_greet; print(g1_greet in G1_TOOLS)"
    assert run(sys.executable, "-c", bundled) == "True\n"
