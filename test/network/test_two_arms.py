"""Two arms on one graph. What needs two hosts is in `python -m bench distance`."""

import json
import subprocess

import pytest

from fomo_ros.hosts.bringup.plan import REFUSED_TO_START, ArmOptions, arm_plan
from fomo_ros.hosts.bringup.supervisor import command
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.log import Log
from support.commands import from_home, goals, wait_until_turning
from support.graph import running_graph
from support.motion import at_rest, home, play, stop
from support.waiting import PATIENCE, wait_for

NODES = ["driver", "guard", "bridge"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("arms")  # so both have the same FOMO_HOME
    with (
        running_graph(scratch, NODES, namespace="/left", i_know=True, wait=False) as left,
        running_graph(scratch, NODES, namespace="/right", i_know=True) as right,
    ):
        left.wait_until_ready()
        yield left, right


@pytest.fixture
def arms(shared):
    for arm in shared:
        home(arm)
        assert stop(arm).success
        arm.bus.take_writes()
    return shared


def test_a_move_reaches_one_arm_alone(arms):
    left, right = arms
    moved = left.fomo("move", "--look", 20, 0)
    assert moved.returncode == 0, moved.stdout
    assert from_home(left.bus, "pan") == pytest.approx(20, abs=1)
    assert goals(right.bus) == []


def test_both_move_at_once_and_a_stop_ends_one(arms):
    left, right = arms
    turns = [play(arm, speed=2, pan=150) for arm in arms]
    for arm in arms:
        wait_until_turning(arm.bus)
    assert left.fomo("stop").returncode == 0
    assert turns[0].result().result.outcome.code == "stopped"
    rest, passed = at_rest(left), from_home(right.bus, "pan")
    wait_for(lambda: from_home(right.bus, "pan") > passed + 2, "the other to go on")
    assert not turns[1].done() and at_rest(left) == rest
    assert stop(right).success


def test_the_death_of_one_driver_leaves_the_other_arm_moving(arms):
    left, right = arms
    turn, epoch = play(right, speed=2, pan=150), left.state.epoch
    wait_until_turning(right.bus)
    left.kill("driver")
    wait_for(lambda: left.state.epoch != epoch, "the next driver")
    assert not turn.done() and goals(left.bus) == []
    assert stop(right).success


def test_each_has_a_state_folder_of_its_own(arms):
    left, right = arms
    assert left.home == right.home
    assert left.fomo("pose", "save", "sinister").returncode == 0
    assert "sinister" in json.loads((left.folder / "poses.json").read_text())
    assert "sinister" not in right.fomo("pose", "list").stdout
    assert left.fomo("pose", "goto", "sinister").returncode == 0
    routes = [str([entry["route"] for entry in Log(arm.folder).tail(100)]) for arm in arms]
    assert "sinister" in routes[0] and "sinister" not in routes[1]


def test_a_driver_that_shares_only_the_graph_refuses_to_start(arms, tmp_path, monkeypatch):
    left, _ = arms
    monkeypatch.setenv(
        "FOMO_RUNTIME", str(tmp_path / "run")
    )  # as on another host, it cannot see the lock
    bus = SimBus(folded_servos(left.profile))
    with ServoPort(bus, tmp_path / "servos") as port:
        plan = arm_plan(ArmOptions(port=port.path, namespace=left.namespace, home=str(tmp_path)))
        driver = command(plan, next(each for each in plan.processes if each.name == "driver"))
        ended = subprocess.run(driver, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode == REFUSED_TO_START and "A driver is already running" in ended.stderr
    assert bus.reads == bus.writes == ()
    assert play(left, pan=5).result().result.outcome.ok
