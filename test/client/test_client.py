"""fomo_ros.client over each of its links."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from fomo_ros.client import Client, Code, MotionFrame, Refusal, connect
from fomo_ros.client.connection import close_shared_connections
from support.bench import HOSTS, aimed_at
from support.commands import from_home, goals, wait_until_turning
from support.waiting import wait_for


@pytest.fixture(scope="module", params=["local", "ros", "ros from afar"])
def place(request, tmp_path_factory):
    with HOSTS[request.param.split()[0]](tmp_path_factory.mktemp("host")) as host:
        # From afar, the host's sockets are out of sight and only the graph leads there.
        afar = (
            {"FOMO_RUNTIME": str(tmp_path_factory.mktemp("run"))} if "afar" in request.param else {}
        )
        yield host, afar
        close_shared_connections()


@pytest.fixture
def host(place, monkeypatch):
    host, afar = place
    host.rest()
    with aimed_at(host):
        for name, value in afar.items():
            monkeypatch.setenv(name, value)
        yield host


@pytest.fixture
def arm(host) -> Client:
    return connect()


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as raised:
        yield
    assert raised.value.code is code, raised.value.text


def test_the_verbs_take_and_give_typed_values(arm, host):
    moved = arm.move(look={"pan": 12}, by={"1": -5}, speed_dps=90, i_know=True)
    assert (from_home(host.bus, "pan"), from_home(host.bus, "base")) == pytest.approx(
        (12, -5), abs=1
    )
    assert moved.outcome.simulated and moved.report.legs_done == moved.report.legs
    wait_for(lambda: abs(arm.state().position["pan"] - host.bus[5].degrees) < 0.2, "the state")
    assert arm.state().tip == pytest.approx(moved.tip, abs=0.002)
    assert arm.pose("save", "here").poses[0].rel_deg[4] == pytest.approx(12, abs=1)
    assert arm.motion("run", frames=[MotionFrame({"tilt": 5})], dry_run=True).report.preview_deg
    assert arm.calibrate().joints[0].name == arm.describe().joints[0].name == "base"
    photo = arm.photo(with_image=True)
    assert photo.jpeg == arm.saved_photo(next(iter(arm.album().sizes))).jpeg
    assert arm.frame(5).jpeg.startswith(b"\xff\xd8")


def test_what_a_tool_calls_an_error_is_raised(arm, host):
    with refused(Code.GATE_CLOSED):
        arm.move(look={"pan": 12})
    with refused(Code.OUT_OF_WINDOW):
        arm.move(to={"base": 10}, i_know=True)
    with refused(Code.BAD_ARGUMENT):
        arm.move(to={"base": math.nan}, i_know=True)
    with refused(Code.BAD_ARGUMENT):
        arm.move(to={"base": 170}, i_know="no")
    with refused(Code.BAD_ARGUMENT):
        connect(robot="so101")
    assert goals(host.bus) == []


def test_a_stop_ends_another_thread_s_move_and_a_lock_bars_the_next(arm, host):
    with ThreadPoolExecutor() as threads:
        moving = threads.submit(arm.move, look={"pan": 150}, speed_dps=5, i_know=True)
        wait_until_turning(host.bus)
        assert arm.state().busy == "look"
        (stopped,) = arm.stop(lock=True)
        assert (stopped.robot, stopped.namespace) == ("fomo", host.namespace)
        with refused(Code.STOPPED):
            moving.result()
    host.bus.take_writes()
    with refused(Code.LOCKED):
        arm.move(home=True, i_know=True)
    assert goals(host.bus) == []
    arm.resume()
    wait_for(lambda: not arm.state().driver.locked, "the lock to lift")


def test_a_stream_follows_until_a_stop_ends_it_for_good(arm, host):
    with refused(Code.GATE_CLOSED):
        arm.stream()
    with arm.stream(i_know=True) as stream:
        target = stream.state.position["pan"] + 10
        for bad in ({"pan": math.nan}, {"knee": 1}, {"pan": "far"}):
            with refused(Code.BAD_ARGUMENT):
                stream.send(bad)
        wait_for(lambda: abs(stream.send({"pan": target}).position["pan"] - target) < 1, "the pan")
        with refused(Code.BUSY):
            arm.move(home=True, i_know=True)
        arm.stop()
        with refused(Code.STOPPED):
            wait_for(lambda: not stream.send({"pan": target}), "the stream's end")
    assert from_home(host.bus, "pan") == pytest.approx(10, abs=1.5)
