"""Every catalogued tool keeps to the ToolResult shape, in success and in error."""

import json
import os

import pytest

from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.tools.calls import call_tool
from fomo_ros.tools.catalogue import all_tools
from fomo_ros.tools.results import to_json
from support.g1_tools import WorldTools
from support.graph import running_graph

# What a tool needs beyond its defaults in order to succeed.
ARGUMENTS = {
    "g1_arm_action": {"action": "clap", "hold_seconds": 0},
    "g1_move_velocity": {"vx": 0.3, "duration": 0.8},
    "g1_walk_forward": {"speed": 0.4},
    "g1_turn": {"angle_rad": 0.4, "yaw_rate": 0.6},
    "g1_battery": {"timeout": 30},
    "use_unitree": {"service": "sport", "method": "GetFsmId"},
}


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    nodes = ["driver", "guard", "camera", "bridge"]
    with running_graph(tmp_path_factory.mktemp("arm"), nodes) as graph:
        target = Target(graph.namespace, domain=int(os.environ["ROS_DOMAIN_ID"]))
        with Connection(target) as connection:
            yield connection


@pytest.mark.parametrize("tool", all_tools(), ids=lambda tool: tool.name)
def test_a_result_has_the_shape(tool, world, request):
    arguments = ARGUMENTS.get(tool.name, {})

    def call(given):
        if tool.robot == "g1":
            return WorldTools(world)(tool.name, **given)
        return call_tool(tool, given, connection=request.getfixturevalue("arm"))

    success, mistake = call(arguments), call({**arguments, "no_such_argument": 1})
    assert (success["status"], success.get("simulated")) == ("success", True), success
    expected = ("success", None) if tool.has_stop(arguments) else ("error", "bad_argument")
    assert (mistake["status"], mistake.get("code")) == expected
    for result in (success, mistake):
        assert result["content"][0]["text"].strip()
        assert ("code" in result) == (result["status"] == "error")
        for block in result["content"]:
            assert list(block) in (["text"], ["json"], ["image"])
            assert block.get("json", {}).items() <= result.items()
        json.dumps(to_json(result), allow_nan=False)
    if tool.robot == "g1":
        assert "json" in success["content"][-1]
