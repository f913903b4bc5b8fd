"""Starting and ending a gate, and keeping simulated and real robots apart."""

import json
import os
import signal
import subprocess
import sys
import xml.etree.ElementTree as ET
from concurrent.futures import ThreadPoolExecutor

import pytest
import rclpy
from unitree_api.msg import Request

from fomo_ros.g1.diagnosis import Evidence, diagnose
from fomo_ros.hosts.bringup import g1 as bringup
from fomo_ros.hosts.bringup.supervisor import Supervisor
from fomo_ros.settings import CONFIG
from fomo_ros.tools.results import text_of
from fomo_ros.vocabulary.errors import Refusal
from support.g1_graph import running_g1
from support.graph import FOMO, fomo, unique_namespace
from support.hosts import typed
from support.mcp_session import session
from support.models import model_server
from support.waiting import PATIENCE, wait_for


def test_a_gate_that_ends_in_mid_walk_stops_the_robot_and_a_lock_outlasts_it(tmp_path):
    def end_in_mid_walk(number):
        g1.reset()
        assert not g1.moving
        walk = pool.submit(g1.tool, "g1_move_velocity", vx=0.1, duration=10)
        wait_for(lambda: g1.moving, "the walk")
        g1.end_gate(number)
        wait_for(lambda: not g1.moving, "rest")
        assert all(sent["duration"] <= 1 for sent in g1.slices)
        return walk

    def restart():
        before = g1.status.instance
        g1.start_gate()
        wait_for(lambda: g1.status.instance != before and g1.status.ready, "the new gate")

    with running_g1(tmp_path) as g1, ThreadPoolExecutor() as pool:
        assert g1.status.gate_open
        assert not g1.node.count_publishers("/tf")
        walk = end_in_mid_walk(signal.SIGTERM)
        wait_for(lambda: g1.halted, "the stop")
        assert walk.result()["code"] in ("interrupted", "unconfirmed")

        restart()
        assert g1.command("lock").ok
        g1.end_gate()
        restart()
        assert not g1.status.gate_open
        assert g1.tool("g1_walk_forward")["code"] == "locked"
        assert g1.command("resume").ok
        assert not list(tmp_path.rglob("*locked*"))

        walk = end_in_mid_walk(signal.SIGKILL)
        assert not g1.halted
        assert walk.result()["code"] == "unconfirmed"
        assert "not sent again" in text_of(walk.result())


def test_a_program_that_only_records_the_requests_is_not_taken_for_the_robot(tmp_path):
    with running_g1(tmp_path) as g1:
        wait_for(lambda: g1.status.ready, "the robot")
        os.kill(g1.supervisor.pid("sim_g1"), signal.SIGTERM)
        assert wait_for(lambda: not g1.status.ready, "the gate to miss the robot")


class TestOnARobotsOwnTopics:
    @pytest.fixture(scope="class")
    @classmethod
    def real(cls, tmp_path_factory):
        with running_g1(tmp_path_factory.mktemp("g1"), real=True, sport_service="loco") as graph:
            yield graph

    @pytest.fixture
    def g1(self, real):
        real.reset()
        return real

    def test_a_walk_goes_to_the_named_service_and_is_not_called_simulated(self, g1):
        result = g1.tool("g1_walk_forward", speed=0.4)
        assert (result["moved"], result["simulated"]) == (True, False)
        assert g1.topics.request("sport") == "/api/loco/request"
        assert wait_for(lambda: g1.slices, "the walk")
        wait_for(lambda: g1.tool("g1_state")["mode_machine"] == 5, "the model")

    def test_a_caller_that_asked_for_simulation_is_refused(self, g1):
        ended = fomo("g1", "walk_forward", "--sim", "--json", **g1.variables)
        assert json.loads(ended.stdout)["code"] == "not_simulated"
        assert not g1.asked

    def test_over_mcp_a_model_moves_it_only_once_a_person_has_said_so(self, g1):
        with session(g1.variables, "--g1-only") as mcp:
            assert mcp.call("g1_turn", angle_rad=0.2).structured_content["code"] == "gate_closed"
            assert not mcp.call("g1_state").is_error
            assert g1.slices == []
            assert typed("allow", **g1.variables).returncode == 0
            assert not mcp.call("g1_turn", angle_rad=0.2).is_error

    def test_fomo_agent_moves_it_only_with_i_know(self, g1):
        def output(*options):
            with model_server([("g1_turn", {"angle_rad": 0.2})]) as server:
                model = ("--provider", "ollama", "--model", "scripted", "--base-url", server.url)
                variables = g1.variables | {"no_proxy": "127.0.0.1"}
                return typed("agent", *model, "--g1-only", *options, "turn", **variables).stdout

        assert "only the person" in output()
        assert g1.slices == []
        output("--i-know")
        assert wait_for(lambda: g1.slices, "the turn")

    def test_a_simulation_in_the_same_domain_never_reaches_it(self, g1):
        options = ("--sim", "--sport-service", "loco", "--walk-in-500", "--publish-tf")
        up = subprocess.Popen([*FOMO, "g1", "up", *options], stdout=subprocess.PIPE)
        with up:
            try:
                assert any(line.startswith(b"Ready") for line in up.stdout)
                ended = fomo("g1", "walk-forward", "-0.3", "--speed", "0.4")
                assert ended.returncode == 0, ended.stdout
                assert ended.stdout.startswith("[simulated]")
                names = {"names": ["walk_in_500", "publish_tf"]}
                told = g1.call("/g1_gate/get_parameters", "rcl_interfaces/srv/GetParameters", names)
                assert [value.bool_value for value in told.values] == [True, True]
            finally:
                up.send_signal(signal.SIGINT)
            assert up.wait(PATIENCE) == 0
        assert not g1.asked

    def test_a_second_gate_refuses_to_start_in_any_namespace(self, g1):
        ended = fomo("g1", "up", "--interface", "lo", "--namespace", unique_namespace())
        assert ended.returncode == 1
        assert "Another g1_gate" in ended.stderr

    def test_a_gate_that_shares_no_lock_is_found_by_discovery(self, g1, tmp_path):
        plan = bringup.g1_plan(bringup.G1(interface="lo", namespace=unique_namespace()))
        plan.processes[0].parameters["discovery_time"] = 1.0
        with Supervisor(plan, environment={"TMPDIR": str(tmp_path)}) as other:
            # Where discovery is too slow for its start, neither gate takes a command.
            wait_for(lambda: other.refusal or self.is_barred(g1), "a refusal")
            assert not other.refusal or "Another g1_gate" in other.refusal.text
        wait_for(lambda: not self.is_barred(g1), "the first gate to be alone")

    def test_a_rival_that_shows_later_bars_motion_but_not_a_stop(self, g1):
        rival = rclpy.create_node("g1_gate", namespace="/elsewhere", context=g1.node.context)
        rival.create_publisher(Request, "/api/arm/request", 1)
        try:
            wait_for(lambda: self.is_barred(g1), "the refusal")
            assert g1.tool("g1_walk_forward")["code"] == "busy"
            assert g1.tool("g1_stop")["status"] == "success"
        finally:
            rival.destroy_node()
        wait_for(lambda: not self.is_barred(g1), "the gate to be alone")
        assert g1.slices == []

    @pytest.mark.parametrize(
        ("faults", "service", "words"),
        [("", "loco", None), ("debug_mode", "loco", "Debug mode"), ("", "sport", "service loco")],
    )
    def test_the_doctor_only_reads(self, g1, faults, service, words):
        g1.remote(faults=faults)
        options = ("--interface", "lo", "--sport-service", service, "--json")
        ended = fomo("g1", "doctor", *options, **g1.variables)
        failures = [each["text"] for each in json.loads(ended.stdout) if each["verdict"] == "FAIL"]
        assert [words in text for text in failures] == [True] * bool(words), failures
        assert ended.returncode == bool(words)
        assert g1.asked <= {7001, 1001}

    def test_the_simulator_counts_the_fall_that_another_programs_damping_causes(self, g1):
        assert g1.falls == 0
        damping = Request(parameter='{"data": 1}')
        damping.header.identity.api_id = 7101
        other = g1.node.create_publisher(Request, g1.topics.request("sport"), 1)
        wait_for(lambda: other.publish(damping) or g1.falls, "the fall")
        g1.node.destroy_publisher(other)
        assert g1.falls == 1

    @staticmethod
    def is_barred(g1):
        return "Another g1_gate" in text_of(g1.tool("g1_walk_forward", dry_run=True))


@pytest.mark.parametrize(
    ("interface", "variables", "words"),
    [
        ("lo", {}, "Wrong interface: nothing of a G1 shows on lo"),
        ("nowhere0", {}, "Wrong interface: there is no 'nowhere0'"),
        ("lo", {"RMW_IMPLEMENTATION": "rmw_absent_cpp"}, "Wrong middleware"),
    ],
)
def test_the_doctor_without_a_robot(interface, variables, words):
    # Nothing will come, so the doctor need not listen for long.
    hasty = "from fomo_ros.hosts.ros.g1 import probe; probe.PATIENCE = 0.5; " * (not variables)
    script = f"{hasty}from fomo_ros.cli.main import main; main()"
    command = [sys.executable, "-c", script, "g1", "doctor", "--interface", interface]
    ended = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stdout.count("FAIL")) == (1, 1)
    assert words in ended.stdout


@pytest.mark.parametrize("odometry", [False, True])
def test_topics_that_show_but_give_no_reply_mean_the_wrong_middleware(odometry):
    found = Evidence("on eth0", 0, "rmw_fastrtps_cpp", "sport", announced=True, odometry=odometry)
    verdicts = [remark[:2] for remark in diagnose(found)]
    assert verdicts == [("interface", "ok"), ("middleware", "FAIL")]


@pytest.mark.parametrize(("mode_machine", "verdict"), [(4, "ok"), (5, "note")])
def test_the_doctor_knows_which_robots_walk_in_500(mode_machine, verdict):
    found = Evidence("on eth0", 0, "dds", "sport", fsm_id=500, mode_machine=mode_machine)
    (remark,) = (remark for remark in diagnose(found) if remark[0] == "controller")
    assert (remark[1], "--walk-in-500" in remark[2]) == (verdict, verdict == "note")


def test_a_real_gate_refuses_fast_dds_without_its_profile(tmp_path):
    other = tmp_path / "other.xml"  # on loopback too, but not known to be
    other.write_bytes((CONFIG / "dds" / "loopback.xml").read_bytes() + b"\n")
    names = [name for name in bringup.local_environment() if name.endswith("PROFILES_FILE")]
    plan = bringup.g1_plan(bringup.G1(interface="lo", namespace=unique_namespace()))
    with Supervisor(plan, environment=dict.fromkeys(names, str(other))) as gate:
        assert "Wrong middleware" in wait_for(lambda: gate.refusal, "the refusal").text


def test_no_tool_starts_a_real_gate():
    ended = fomo("g1", "walk_forward", FOMO_NAMESPACE=unique_namespace())
    assert ended.returncode == 1
    assert "Only a person starts a real one" in ended.stdout


@pytest.mark.parametrize(
    ("asked", "sim", "words"),
    [
        ({}, "0", "one of sim and interface"),
        ({"sim": True, "interface": "lo"}, "0", "one of sim and interface"),
        ({"interface": "lo"}, "1", "no real gate starts"),
        ({"sim": True, "sport_service": "arm"}, "0", "sport_service"),
    ],
)
def test_a_plan_that_is_in_doubt_is_refused(monkeypatch, asked, sim, words):
    monkeypatch.setenv("FOMO_SIM", sim)
    with pytest.raises(Refusal, match=words):
        bringup.g1_plan(bringup.G1(**asked))


def test_an_interface_is_named_to_both_middlewares_and_neither_is_chosen(monkeypatch):
    monkeypatch.setattr(bringup, "interface_address", lambda _: "192.0.2.99")
    environment = bringup.g1_plan(bringup.G1(interface='e"0')).environment
    assert not {"RMW_IMPLEMENTATION", "ROS_DOMAIN_ID"} & set(environment)
    cyclone = ET.fromstring(environment["CYCLONEDDS_URI"])
    assert cyclone.find(".//NetworkInterface").get("name") == 'e"0'
    profile = ET.parse(environment["FASTDDS_DEFAULT_PROFILES_FILE"])
    addresses = [each.text for each in profile.find(".//{*}interfaceWhiteList")]
    assert addresses == ["192.0.2.99", "127.0.0.1"]
