"""No timer, heartbeat or time-out follows the time of day, or a /clock that never ticks."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from fomo_ros.hosts.bringup.plan import ARM_NODES
from support.commands import running
from support.g1_graph import running_g1
from support.graph import finished, running_graph
from support.waiting import PATIENCE, wait_for
from support.wall_clock import WallClock

HOUR = 3600  # seconds; longer than any test waits
STATUS = "fomo_msgs/msg/Status"


@pytest.fixture
def clock(tmp_path):
    return WallClock(tmp_path)


def keep_coming(*lists):
    for messages in lists:
        messages.clear()
    wait_for(lambda: all(len(messages) > 2 for messages in lists), "the heartbeats")


def test_a_wait_that_is_under_way_ends_on_time(clock):
    script = """if True:
        import threading
        from fomo_ros.wall_clock import watch_wall_clock
        stepped = threading.Event()
        watch_wall_clock(stepped.set)
        print(flush=True)
        while not stepped.is_set():
            threading.Event().wait(0.2)
    """
    options = {"env": os.environ | clock.variables, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **options) as waiter:
        try:
            waiter.stdout.readline()
            clock.step(-HOUR)
            assert waiter.wait(PATIENCE) == 0
        finally:
            waiter.kill()


def test_a_walk_goes_on_and_a_new_caller_stops_it(tmp_path, clock):
    graph = running_g1(tmp_path, environment=clock.variables, use_sim_time=True)
    # Loaded beforehand, since a busy machine may take longer over that than a walk can last.
    program = """if True:
        import fomo_ros.cli.g1, fomo_ros.cli.main, fomo_ros.client.ros_graph
        input("loaded\\n")
        fomo_ros.cli.main.main()
    """
    command = [sys.executable, "-c", program, "g1", "stop"]
    with (
        graph as g1,
        ThreadPoolExecutor() as pool,
        running(command, g1.variables | clock.variables) as stop,
    ):
        stop.wait_for_output("loaded")
        beats = g1.subscribe("g1/status", STATUS)
        walk = pool.submit(g1.tool, "g1_move_velocity", vx=0.1, duration=10)
        wait_for(lambda: g1.moving, "the walk")
        for step in (HOUR, -2 * HOUR):
            clock.step(step)
            keep_coming(beats, g1.requests["sport"])
        print(file=stop.process.stdin, flush=True)
        assert stop.wait() == 0
        assert walk.result()["code"] == "stopped"
        assert not g1.moving


def test_the_arm_ends_its_move_and_goes_on_answering(tmp_path, clock):
    parameters = {node: {"use_sim_time": True} for node in ARM_NODES}
    options = {"i_know": True, "environment": clock.variables, "parameters": parameters}
    with running_graph(tmp_path, **options, restart=False) as graph:
        topics = {
            "fomo/status": STATUS,
            "fomo/guard/status": STATUS,
            "joint_states": "sensor_msgs/msg/JointState",
            "/tf": "tf2_msgs/msg/TFMessage",
        }
        beats = [graph.subscribe(topic, kind) for topic, kind in topics.items()]
        request = {"rel": {graph.profile.names[0]: 20}, "seconds": 2.5}
        move = graph.call_async("fomo/move", "fomo_msgs/srv/Move", request)
        wait_for(lambda: move.done() or (graph.bus.writes and graph.guard_status.busy), "the move")
        assert not move.done(), move.result().outcome.text
        for step in (HOUR, -2 * HOUR):
            clock.step(step)
            keep_coming(*beats)
        outcome = finished(move).outcome
        assert outcome.ok, outcome.text
        read = graph.fomo("move", "--json", **clock.variables)
        assert json.loads(read.stdout)["status"] == "success"
