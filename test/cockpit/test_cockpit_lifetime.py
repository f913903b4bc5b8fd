"""The cockpit's start and end, and the comings and goings of what is behind it."""

import json
import signal
import socket

import httpx
import psutil
import pytest

from support.cockpit import goals, running_cockpit
from support.forks import COLD
from support.graph import running_graph
from support.hosts import fomo, running_host, unique_namespace
from support.waiting import PATIENCE, wait_for

NOD = {"actions": [{"look": {"tilt": 5}}], "i_know": True}
NODES = ["driver", "guard", "bridge", "camera"]
SNAPSHOT = "/api/camera/snapshot.jpg"


def test_it_starts_a_host_if_none_answers_and_ends_it(tmp_path):
    place = {"FOMO_NAMESPACE": unique_namespace(), "FOMO_HOME": "", "HOME": str(tmp_path)}
    with running_cockpit(place | COLD, "--sim", "--no-ros", "--robot", "so101") as cockpit:
        state = cockpit.state
        assert (state["robot"], state["simulated"], state["guard"]["look"]) == ("so101", True, None)
        assert "gripper" in state["names"].values()
        assert cockpit.tool("move", actions=[{"joint": "gripper", "by": 10}], i_know=True)["ok"]
        dash = psutil.Process(cockpit.process.pid)
        listening = [c.laddr.ip for c in dash.net_connections("tcp") if c.status == "LISTEN"]
        assert set(listening) == {"127.0.0.1"}
        assert not [m.path for m in dash.memory_maps() if "rclpy" in m.path]
        nodes = dash.children(recursive=True)
        assert cockpit.end() == 0
    assert nodes
    assert psutil.wait_procs(nodes, PATIENCE)[1] == []


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = fomo("dash", "--sim", "--port", taken.getsockname()[1])
    assert ended.returncode == 1
    assert "--port" in ended.stderr


def test_its_end_stops_the_command_that_it_sent(arm, crawl):
    with running_cockpit(arm.variables) as cockpit:
        began, moving = arm.bus[1].degrees, crawl(cockpit)
        assert cockpit.end(signal.SIGTERM) == 0
        assert isinstance(moving.exception(PATIENCE), httpx.HTTPError | None)
    wait_for(lambda: not arm.guard_status.busy, "the end of the move")
    assert arm.bus[1].degrees < began + 30


def test_a_lock_without_a_host_holds_the_simulator_that_it_had_joined(tmp_path):
    place = {"FOMO_NAMESPACE": unique_namespace(), "FOMO_HOME": "", "HOME": str(tmp_path)}
    place["FOMO_NO_ROS"], simulator = "1", ("--sim", "--robot", "so101")
    with running_cockpit(place, *simulator) as owner, running_cockpit(place) as guest:
        owner.end()
        assert "The lock is stored" in guest.post("/api/control/stop?lock=1").json()["text"]
        (lock,) = tmp_path.rglob("locked")
        assert (lock.parent / "calib.json").exists() and "sim-so101" in lock.parts
        assert guest.post("/api/resume").json()["ok"]
        assert not lock.exists()


class TestOnRos:
    @pytest.fixture(scope="class")
    @classmethod
    def host(cls, tmp_path_factory):
        with running_graph(tmp_path_factory.mktemp("ros"), NODES) as running:
            yield running

    @pytest.fixture(scope="class")
    @classmethod
    def cockpit(cls, host):
        with running_cockpit(host.variables) as running:
            yield running

    def test_stop_needs_no_bridge(self, cockpit, arm, crawl):
        crawl(cockpit)
        with arm.frozen("bridge"):
            wait_for(lambda: "STOP still works" in " ".join(cockpit.state["warnings"]), "a warning")
            assert "Nothing was sent" in cockpit.post("/api/control/move", NOD).json()["error"]
            assert arm.state.command.running
            assert cockpit.post("/api/control/stop").json()["ok"]
            wait_for(lambda: not arm.state.command.running, "the stop", timeout=20)

    def test_a_frozen_camera_node_is_told_and_gives_no_old_frame(self, cockpit, host):
        def streamed():
            return cockpit.get(SNAPSHOT, headers={"X-Fomo-Camera": "1"}).status_code

        def warnings():
            return " ".join(cockpit.state["warnings"])

        wait_for(lambda: streamed() == 200 and cockpit.get(SNAPSHOT).is_success, "a frame")
        with host.frozen("camera"):
            captured = cockpit.get(SNAPSHOT)
            assert (captured.status_code, streamed()) == (503, 503)
            assert "fell silent" in captured.text
            wait_for(lambda: "camera node" in warnings(), "the warning")
        wait_for(lambda: "camera node" not in warnings(), "the camera's return")


def test_it_outlives_its_host_and_follows_the_next_one(tmp_path):
    namespace = unique_namespace()
    simulator = running_host(tmp_path / "first", ["host"], namespace=namespace)
    with running_cockpit(simulator.__enter__().variables, "--allow-calibration") as cockpit:
        simulator.__exit__(None, None, None)
        wait_for(lambda: "No arm answers" in (cockpit.state["error"] or ""), "the loss")
        assert cockpit.post("/api/tools/move", NOD).status_code == 503
        stop = cockpit.post("/api/control/stop")
        assert (stop.status_code, stop.json()["error"][:11]) == (503, "NOT STOPPED")

        with running_host(
            tmp_path / "next", ["host"], namespace=namespace, simulated=False
        ) as real:
            wait_for(lambda: all(cockpit.state["nodes"].values()), "the new host")
            assert cockpit.state["simulated"] is False
            refused = cockpit.post("/api/tools/move", NOD, headers={"X-Fomo-Simulated": "1"})
            assert refused.json()["code"] == "not_simulated"
            assert "simulated" in real.fomo("dash", "--sim", "--port", 0).stderr
            assert not goals(real)

            assert cockpit.post(
                "/api/control/calibrate", {"extremes": {"base": [100, 250]}, "i_know": True}
            ).json()["ok"]
            assert (
                json.loads((real.folder / "calib.json").read_text())["servos"]["1"]["min_deg"]
                == 100
            )
            assert cockpit.state["windows"]["1"] == pytest.approx([100, 250], abs=0.1)
            assert cockpit.post("/api/tools/move", NOD).json()["ok"]
            assert goals(real)
