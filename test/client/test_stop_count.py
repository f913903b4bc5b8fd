"""On both hosts, nothing overtakes a stop or outlives its caller, and a stop always gets in."""

import http.client
import json
import os
import resource
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psutil
import pytest

from fomo_ros.cli import app
from fomo_ros.client import Code, Refusal
from fomo_ros.client.calls import Asked
from fomo_ros.client.local import SocketLink
from fomo_ros.link.addresses import address_file, address_in
from fomo_ros.settings import runtime_folder
from fomo_ros.tools.calls import call_tool
from fomo_ros.vocabulary.stop import ReleaseRequest, ResumeRequest
from fomo_ros.vocabulary.verbs import MotionRequest, MoveRequest
from support.bench import refused, running_bench
from support.cockpit import running_cockpit
from support.commands import goals
from support.graph import finished
from support.waiting import wait_for

TURN = {"actions": [{"joint": "base", "by": 40}], "i_know": True}
JSON = {"Content-Type": "application/json"}
SLOW = MoveRequest(by={"base": 60}, speed_dps=5, i_know=True)
ON_ROS = pytest.mark.parametrize("bench", ["ros"], indirect=True)


@pytest.fixture(scope="module", params=["local", "ros"])
def bench(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOMO_RUNTIME", str(tmp_path_factory.mktemp("run")))  # it gets deleted
        nodes = {"local": ["host"], "ros": ["driver", "guard", "bridge"]}[request.param]
        scratch = tmp_path_factory.mktemp("host")
        with running_bench(scratch, request.param, nodes=nodes, i_know=True) as made:
            yield made


@pytest.fixture
def arm(bench):
    wait_for(lambda: bench.graph.client.request(ResumeRequest()).outcome.ok, "an unlocked arm")
    bench.tidy()
    return bench


def process_of(arm, node):
    return "host" if arm.graph.no_ros else node


def stop(arm):
    """Straight to the driver, with no search for other robots."""
    return arm.graph.client.stop()[0]


def test_a_caller_has_one_connection_to_a_process_whatever_it_does(arm):
    client, host = arm.graph.client, psutil.Process(arm.graph.pid(process_of(arm, "guard")))
    with client.stream() as stream:
        target = {"base": stream.state.position["base"] + 2}
        before = host.num_fds(), max(each.id for each in host.threads()), threading.active_count()
        for _ in range(40):
            stream.send(target, wait=5)
        after = host.num_fds(), max(each.id for each in host.threads()), threading.active_count()
        stop(arm)
    assert after[1:] == before[1:] and after[0] <= before[0] + 2  # files that it is reading
    assert len([each for each in host.net_connections("unix") if each.laddr]) == 2  # and a listener


def test_the_log_says_who_asked(arm):
    assert arm.graph.typed("move", "--look", 3, 0).returncode == 0
    assert arm.graph.typed("stop", FOMO_NO_ROS="1").returncode == 0
    log, callers = arm.folder / "fomo.log", ('"fomo move"', '"fomo stop"')
    wait_for(lambda: log.exists() and all(caller in log.read_text() for caller in callers))


def test_what_was_asked_before_a_stop_is_refused_by_its_count_or_its_time(arm):
    client, asked = arm.graph.client, Asked()
    earlier = client.since(client.connection.epoch())
    stop(arm)
    refused(call_tool("move", TURN, asked=asked), "stopped")
    for request in (SLOW, MoveRequest(torque_on=True), ReleaseRequest(), ResumeRequest()):
        assert earlier.request(request).outcome.code == Code.STOPPED
    with pytest.raises(Refusal, match="Stopped"):
        earlier.stream()
    assert arm.bus.writes == ()


def test_a_command_is_asked_for_when_it_is_typed_not_when_it_has_loaded(arm, monkeypatch):
    def stop_and_load(load=app.make_app):
        stop(arm)  # within a socket's trip of the typing, so that no clock can tell their order
        return stop(arm) and load()

    monkeypatch.setattr(app, "make_app", stop_and_load)
    assert "A stop came before" in arm.graph.typed("move", "--look", 30, 0).stdout
    assert arm.bus.writes == ()


def test_a_motion_that_is_still_being_read_from_a_large_file_does_not_outlast_a_stop(arm):
    turns = {"frames": [{"rel": {"base": 40 - turn % 2}} for turn in range(500)]}
    (arm.folder / "motions.json").write_text(json.dumps({f"m{n}": turns for n in range(40)}))
    client, bridge = arm.graph.client, psutil.Process(arm.graph.pid(process_of(arm, "bridge")))
    asked, before = client.since(client.connection.epoch()), bridge.cpu_times().user
    with ThreadPoolExecutor() as threads:
        playing = threads.submit(asked.request, MotionRequest("run", "m0"))
        wait_for(lambda: bridge.cpu_times().user > before + 0.03, "the reading to begin")
        stop(arm)
        arm.bus.take_writes()
        assert playing.result().outcome.code == Code.STOPPED
    assert goals(arm.bus) == []


@pytest.mark.parametrize("bench", ["local"], indirect=True)
def test_over_http_it_counts_from_the_page_s_state_or_from_before_the_cockpit_froze(arm):
    with running_cockpit(arm.graph.variables) as cockpit:
        seen = {"X-Fomo-Stop-Count": str(arm.graph.client.connection.epoch())}
        stop(arm)
        assert cockpit.post("/api/tools/move", TURN, headers=seen).json()["code"] == "stopped"
        caller = http.client.HTTPConnection("127.0.0.1", cockpit.port)
        cockpit.process.send_signal(signal.SIGSTOP)
        caller.request("POST", "/api/tools/move", json.dumps(TURN), JSON)
        stop(arm)
        time.sleep(0.6)  # the length of the freeze
        cockpit.process.send_signal(signal.SIGCONT)
        with closing(caller):
            assert json.load(caller.getresponse())["code"] in ("stopped", "interrupted")
    assert arm.bus.writes == ()


def test_what_is_asked_right_after_a_stop_runs(arm):
    for _ in range(5):
        stop(arm)
        arm.graph.client.move(by={"pan": 1}, speed_dps=70)


@ON_ROS
def test_a_command_that_waits_for_the_bridge_to_restart_does_not_outlast_a_stop(arm):
    with ThreadPoolExecutor() as threads:
        arm.graph.kill("bridge")
        moving = threads.submit(arm.graph.client.request, SLOW)
        wait_for(moving.running)
        stop(arm)
        refusal = moving.exception() or moving.result().outcome  # it may not even have been sent
    arm.graph.wait_until_ready()
    assert refusal.code == Code.STOPPED and goals(arm.bus) == []


@ON_ROS
def test_nor_what_any_ros_client_has_sent_to_a_node_that_was_busy(arm):
    graph, move = arm.graph, ("fomo/move", "fomo_msgs/srv/Move")
    point = {"positions": [0.5], "time_from_start": {"sec": 3}}
    follow = (
        "arm_controller/follow_joint_trajectory",
        "control_msgs/action/FollowJointTrajectory",
        {"trajectory": {"joint_names": ["base"], "points": [point]}},
    )
    assert graph.call(*move, {"by": {"pan": 1}}).outcome.ok
    graph.send_goal(*follow[:2], {}).result()  # so that discovery is over
    arm.bus.take_writes()
    with ThreadPoolExecutor() as threads:
        with graph.frozen("bridge"), graph.frozen("guard"):
            moving = graph.call_async(*move, {"by": {"base": 40}})
            following = threads.submit(graph.send_goal, *follow)
            wait_for(lambda: graph.soon(lambda: graph._clients[follow[0]]._pending_goal_requests))
            stop(arm)
        assert finished(moving).outcome.code in (Code.STOPPED, Code.CANCELLED)
        assert following.result().result().result.error_code == -1
    assert goals(arm.bus) == []
    wait_for(lambda: graph.call(*move, {"by": {"pan": 1}}).outcome.ok, "a later move")


@pytest.mark.parametrize("request_", [ReleaseRequest(), ResumeRequest(), SLOW], ids=type)
def test_what_was_given_up_while_the_host_was_frozen_never_runs(arm, request_):
    client = arm.graph.client
    arm.hold(elbow=-30)
    client.stop(lock=isinstance(request_, ResumeRequest))
    epoch, before = client.connection.epoch(), client.state().driver

    def give_up(status):
        if status:
            raise KeyboardInterrupt

    node = "bridge" if request_ is SLOW else "driver"
    with arm.graph.frozen(process_of(arm, node)):
        for request in (request_, MoveRequest()):  # the second shows that the first has left
            with pytest.raises(KeyboardInterrupt):
                link = SocketLink(client.connection.target, node)
                link.call(request, give_up, epoch=epoch)
    for _ in range(3):
        after = client.move()  # a read, which waits for the driver's next state
    assert not (after.busy or arm.was_released) and arm.goals("base").max(initial=0) < 0.5
    assert client.state().driver.locked == before.locked


@ON_ROS
def test_nor_does_a_release_that_a_ros_client_left_with_a_frozen_driver(arm):
    graph, release = arm.graph, ("fomo/release", "std_srvs/srv/Trigger")
    graph.call(*release)
    arm.hold(elbow=-30)
    with graph.frozen("driver"):
        releasing = graph.call_async(*release)
        wait_for(lambda: not graph.guard_status.ready, "the guard to miss the driver")
    assert not finished(releasing).success and not arm.was_released
    graph.wait_until_ready()


def stopped_from_a_new_process(arm, before_it):
    with ThreadPoolExecutor() as threads:
        moving = threads.submit(arm.graph.client.request, SLOW)
        wait_for(lambda: arm.offset("base") > 1 or moving.done(), "the move")
        before_it()
        ended = arm.graph.fomo("stop", "--lock", FOMO_NO_ROS="1")
        assert ended.returncode == 0 and "Stopped" in ended.stdout, ended.stdout
        assert moving.result().outcome.code == Code.STOPPED
    assert arm.graph.client.state().driver.locked


def test_a_host_whose_runtime_folder_was_deleted_is_stopped_and_not_doubled(arm):
    stopped_from_a_new_process(arm, lambda: shutil.rmtree(runtime_folder()))
    wait_for(lambda: list(runtime_folder().glob("fomo_driver@*.lock")), "its claim")


def test_so_is_one_whose_descriptors_were_all_taken(arm):
    driver = psutil.Process(arm.graph.pid(process_of(arm, "driver")))
    file = address_file("driver", int(os.environ["ROS_DOMAIN_ID"]), arm.graph.namespace)
    limits = driver.rlimit(resource.RLIMIT_NOFILE)

    def take_them():
        driver.rlimit(resource.RLIMIT_NOFILE, (driver.num_fds() + 20, limits[1]))
        for _ in range(30):
            hogs.enter_context(socket.socket(socket.AF_UNIX)).connect(address_in(file))

    with ExitStack() as hogs:
        hogs.callback(driver.rlimit, resource.RLIMIT_NOFILE, limits)
        stopped_from_a_new_process(arm, take_them)
