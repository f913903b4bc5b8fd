"""The front ends on a machine that sees no graph, or has no ROS: they call FOMO_DASH."""

import json
import signal
import sys

import pytest

from fomo_ros.hosts.bringup.network import private_domain
from support.cockpit import running_cockpit
from support.commands import (
    assert_stopped_short,
    from_home,
    goals,
    new_place,
    running,
    unused_url,
    wait_until_turning,
    without,
)
from support.hosts import FOMO, fomo, running_host
from support.mcp_session import session

SLOW_TURN = [*FOMO, "move", "--look", 150, 0, "--speed", 5, "--i-know"]
LOOK = ["move", "--look", 10, 0, "--i-know"]


@pytest.fixture(scope="module")
def shared_graph(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("host"), simulated=False) as graph:
        yield graph


@pytest.fixture(scope="module")
def laptop(shared_graph):
    """The variables of a machine that looks for no graph."""
    with running_cockpit(shared_graph.variables, FOMO_TOKEN="secret") as cockpit:
        yield {"FOMO_NO_ROS": "1", "FOMO_DASH": cockpit.url, "FOMO_TOKEN": "secret"}


@pytest.fixture
def without_ros(laptop, tmp_path):
    """Those of one that has no ROS at all, whose programs are slower to start."""
    return laptop | {"FOMO_NO_ROS": ""} | without(tmp_path, "rclpy", "fomo_msgs")


def test_the_command_line_moves_the_arm(graph, without_ros):
    moved = json.loads(fomo(*LOOK, "--json", **without_ros).stdout)
    assert moved["reached"]["5"] == pytest.approx(graph.bus[5].degrees, abs=1)
    assert from_home(graph.bus, "pan") == pytest.approx(10, abs=1)


def test_with_ros_but_no_graph_in_sight_it_starts_no_second_driver(graph, laptop):
    with private_domain() as domain:
        with_ros = {name: laptop[name] for name in ("FOMO_DASH", "FOMO_TOKEN")}
        moved = fomo(*LOOK, **with_ros, ROS_DOMAIN_ID=str(domain))
    assert moved.returncode == 0, moved.stdout
    assert from_home(graph.bus, "pan") == pytest.approx(10, abs=1)


def test_a_python_program_gets_the_image_as_bytes(graph, laptop):
    program = """
from fomo.tools import photo
taken = photo(inline=True)
assert taken["content"][1]["image"]["source"]["bytes"] == open(taken["path"], "rb").read()
"""
    with running([sys.executable, "-c", program], laptop) as script:
        assert script.wait() == 0


def test_mcp_cancels_through_it(graph, laptop):
    with session(laptop, FOMO_I_KNOW="1") as mcp:
        assert mcp.call("photo", inline=True).content[1].mime_type == "image/jpeg"
        moving = mcp.start("move", actions=[{"look": {"pan": 150}}], speed=5, i_know=True)
        wait_until_turning(graph.bus)
        moving.cancel()
        assert_stopped_short(graph)


@pytest.mark.parametrize(
    ("variables", "code"),
    [({"FOMO_TOKEN": "wrong"}, "not_allowed"), ({"FOMO_SIM": "1"}, "not_simulated")],
)
def test_a_wrong_token_or_a_wish_for_simulation_moves_nothing(graph, laptop, variables, code):
    assert json.loads(fomo(*LOOK, "--json", **laptop | variables).stdout)["code"] == code
    assert goals(graph.bus) == []


def test_progress_shows_and_a_stop_needs_no_token(graph, laptop, without_ros):
    with running(SLOW_TURN, laptop) as move:
        wait_until_turning(graph.bus)
        move.wait_for_output(" of 30 s")
        assert fomo("stop", **without_ros | {"FOMO_TOKEN": ""}).returncode == 0
        assert move.wait() == 1
    assert_stopped_short(graph)


def test_the_doctor_checks_through_it(graph, laptop):
    ended = fomo("doctor", **laptop)
    assert ended.returncode == 0, ended.stdout
    assert f"Behind {laptop['FOMO_DASH']}" in ended.stdout


def test_a_cockpit_that_dies_leaves_the_command_unconfirmed(graph, laptop):
    with (
        running_cockpit(graph.variables) as cockpit,
        running(SLOW_TURN, laptop | {"FOMO_DASH": cockpit.url}) as move,
    ):
        wait_until_turning(graph.bus)
        cockpit.end(signal.SIGKILL)
        assert move.wait() == 1
    graph.client.stop()
    assert "was not sent again" in move.output


@pytest.mark.parametrize("command", [["move", "--read"], ["stop"], ["doctor"]])
def test_with_no_cockpit_its_address_is_named(tmp_path, command):
    url = unused_url()
    alone = new_place(tmp_path, FOMO_RUNTIME=str(tmp_path / "run"))
    with private_domain() as domain:  # a stop goes on to look for any other robot
        ended = fomo(*command, FOMO_DASH=url, FOMO_NO_ROS="1", ROS_DOMAIN_ID=str(domain), **alone)
    assert ended.returncode == 1
    assert url in ended.stdout


def test_the_client_moves_and_streams_through_it(graph, without_ros):
    program = """
from fomo_ros.client import connect
arm = connect()
arm.move(look={"tilt": 5}, i_know=True)
with arm.stream(i_know=True) as stream:
    pan = stream.state.position["pan"] + 8
    while stream.send({"pan": pan}).position["pan"] < pan - 0.5:
        pass
"""
    with running([sys.executable, "-c", program], without_ros) as script:
        assert script.wait() == 0
    assert [from_home(graph.bus, joint) for joint in ("pan", "tilt")] == pytest.approx(
        [8, 5], abs=1
    )
