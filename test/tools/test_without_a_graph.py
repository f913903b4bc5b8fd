"""When nothing answers, the tools start the nodes, for as long as their process lives."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from strands import Agent

from fomo.tools import FOMO_TOOLS, g1_stop, motion, move, pose
from fomo_ros.client.connection import close_shared_connections
from fomo_ros.tools.results import text_of
from support.commands import from_home, goals, new_place, plugged_in, running
from support.forks import is_fork_server
from support.models import SENTENCE, ScriptedModel, tool_results
from support.waiting import wait_for

LOOK = [{"look": {"pan": 30}}]


@pytest.fixture(autouse=True)
def no_node_is_left():
    def hosts():
        return {each for each in psutil.Process().children() if not is_fork_server(each)}

    before = hosts()
    yield
    close_shared_connections()
    wait_for(lambda: hosts() <= before, "the hosts to end")


def test_the_sentence_plays_on_devices_with_the_original_s_files(tmp_path, aim_at):
    with plugged_in(tmp_path) as devices:
        aim_at(devices.variables | {"FOMO_NO_ROS": "1"})
        model = ScriptedModel(*([call] for call in SENTENCE))
        agent = Agent(model=model, tools=FOMO_TOOLS, callback_handler=None)
        agent("look 40 degrees left, tilt up a little, take a photo, then nod")
        results = tool_results(agent)
        assert [result["status"] for result in results] == ["success"] * 4
        assert not any("[simulated]" in text_of(result) for result in results)
        assert len(list((devices.folder / "photos").glob("*.jpg"))) == 1
        assert pose("goto", "peek", i_know=True)["status"] == "success"
        assert from_home(devices.bus, "wrist_flex") == pytest.approx(-60, abs=1.5)
        assert "double_take" in motion()["motions"]

        (devices.folder / "calib.json").unlink()
        devices.bus.take_writes()
        assert move(LOOK, i_know=True)["code"] == "not_calibrated"
        assert goals(devices.bus) == []

        close_shared_connections()
        assert devices.bus[4].torque, "the raised wrist was dropped"


def test_a_simulation_ignores_the_devices_and_stays_where_it_was_left(tmp_path, aim_at):
    with plugged_in(tmp_path) as devices:
        variables = devices.variables | {"FOMO_SIM": "1", "FOMO_HOME": "", "FOMO_NO_ROS": "1"}
        program = f"from fomo.tools import *; print(move({LOOK}, i_know=True)['status']); input()"
        with running([sys.executable, "-c", program], variables) as script:
            script.wait_for_output("success")
            assert script.descendants()
            script.process.stdin.write("\n")
            script.process.stdin.flush()
            assert script.wait() == 0
            assert script.orphans() == []
        aim_at(variables)
        with ThreadPoolExecutor() as threads:  # both find no nodes, and only one may start them
            readings = list(threads.map(lambda _: move(), range(2)))
        assert (devices.bus.reads, devices.bus.writes) == ((), ())
    for reading in readings:
        assert reading["simulated"]
        assert reading["joints"][5] == pytest.approx(187.8 + 30, abs=1)
    assert [path.name for path in Path(tmp_path, ".fomo").iterdir()] == ["sim"]


def test_an_absent_port_is_named(tmp_path, aim_at):
    aim_at(new_place(tmp_path, FOMO_PORT=str(tmp_path / "ttyACM9")))
    for result in (move(), move(LOOK, i_know=True)):
        assert result["status"] == "error"
        assert "ttyACM9" in text_of(result)


def test_a_stop_that_reaches_nobody_says_so_and_starts_nothing(tmp_path, aim_at):
    aim_at(new_place(tmp_path, FOMO_SIM="1"))
    with ThreadPoolExecutor() as threads:
        arm, g1 = threads.submit(move, [{"stop": True}]), threads.submit(g1_stop)
    for result, remedy in ((arm.result(), "cut its power"), (g1.result(), "its remote")):
        assert result["code"] == "unreachable"
        assert text_of(result).startswith("NOT STOPPED")
        assert remedy in text_of(result)
    assert not (tmp_path / ".fomo").exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [("FOMO_SIM", "perhaps"), ("ROS_DOMAIN_ID", "999"), ("FOMO_DASH", "robot.local:8091")],
)
def test_a_bad_variable_is_named(tmp_path, aim_at, name, value):
    aim_at(new_place(tmp_path) | {name: value})
    result = move()
    assert result["code"] == "bad_argument"
    assert name in text_of(result)
