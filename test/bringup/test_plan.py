"""Which processes start, with which parameters, and on which network."""

import os
import socket

import pytest

from fomo_ros.hosts.bringup import network
from fomo_ros.hosts.bringup.executables import MODULES
from fomo_ros.hosts.bringup.plan import ARM_NODES, ArmOptions, arm_plan, ros_namespace
from fomo_ros.vocabulary.errors import Code, Refusal

RATE = "/**/fomo_driver:\n  ros__parameters:\n    rate: 50.0\n"


def parameters(plan):
    return {process.name: process.parameters for process in plan.processes}


def test_a_real_arm_has_no_simulator_and_is_told_only_what_was_given():
    given = parameters(arm_plan(ArmOptions(port="/dev/arm", home="/state")))
    assert tuple(given) == ARM_NODES
    assert given["driver"] == {"robot": "fomo", "home": "/state", "port": "/dev/arm"}
    assert "i_know" not in given["guard"]


def test_ros2_run_and_fomo_up_start_the_same_programs():
    started = {process.name: process.module for process in arm_plan(ArmOptions(sim=True)).processes}
    assert started.items() <= MODULES.items()


@pytest.mark.parametrize("robot", ["fomo", "so101"])
def test_a_simulation_overrides_every_way_to_hardware(robot):
    plan = arm_plan(ArmOptions(sim=True, robot=robot))
    simulator, given = plan.processes[0], parameters(plan)
    assert simulator.simulator
    assert given["driver"]["port"] in simulator.arguments
    assert given["driver"]["silent_after"] > 1
    assert given["camera"]["camera_port"] in simulator.arguments
    assert given["camera"]["camera_url"].startswith("http://127.0.0.1:")
    assert given["camera"]["webcam"] in ("off", given["camera"]["camera_url"] + "/stream")
    assert given["camera"]["dash_url"] == "off"
    assert all(given[node]["simulated"] for node in ARM_NODES)


def test_a_simulation_writes_no_calibration_into_a_folder_that_was_named(monkeypatch):
    assert "--seed-calibration" not in arm_plan(ArmOptions(sim=True)).processes[0].arguments
    monkeypatch.delenv("FOMO_HOME")
    assert "--seed-calibration" in arm_plan(ArmOptions(sim=True)).processes[0].arguments


@pytest.mark.parametrize("wire", ["port", "camera_url", "camera_port"])
def test_a_simulation_takes_no_device(wire):
    with pytest.raises(Refusal, match="brings its own"):
        arm_plan(ArmOptions(sim=True, **{wire: "/dev/arm"}))


@pytest.mark.parametrize(("typed", "meant"), [("", ""), ("/", ""), (" lab/left/ ", "/lab/left")])
def test_a_namespace_reads_as_it_is_typed(typed, meant):
    assert ros_namespace(typed) == meant


@pytest.mark.parametrize("name", ["my-arm", "1st", "a//b", "../up", "a b", "a" * 200])
def test_a_namespace_that_ros_would_reject_is_refused(name):
    with pytest.raises(Refusal, match="not a ROS name"):
        ros_namespace(name)


@pytest.mark.parametrize("saved", [RATE, "\ufeff" + RATE.replace("\n", "\r\n")])
def test_a_parameter_file_is_passed_on(tmp_path, saved):
    (file := tmp_path / "mine.yaml").write_bytes(saved.encode())
    assert arm_plan(ArmOptions(params_file=str(file))).params_file == str(file)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (None, "There is no parameter file"),
        ("fomo_driver: [", "is damaged"),
        ("fomo_driver:\n  rate: 50.0\n", "ros__parameters at line 2"),
        (RATE + "    port: /dev/arm\n", "sets port"),
    ],
)
def test_a_bad_parameter_file_is_refused_before_anything_starts(tmp_path, saved, cause):
    file = tmp_path / "mine.yaml"
    if saved:
        file.write_text(saved)
    with pytest.raises(Refusal, match=cause):
        arm_plan(ArmOptions(sim=True, params_file=str(file)))


def test_a_private_domain_is_nobody_else_s():
    with network.private_domain() as first, network.private_domain() as second:
        assert len({first, second, int(os.environ["ROS_DOMAIN_ID"])}) == 3


def test_a_domain_in_which_a_node_listens_is_not_private():
    with network.private_domain() as domain, socket.socket(type=socket.SOCK_DGRAM) as participant:
        participant.bind(("127.0.0.1", 7410 + 250 * domain))
        assert not network._is_quiet(domain)


def test_a_claim_shows_only_in_its_own_domain_and_namespace():
    domain = int(os.environ["ROS_DOMAIN_ID"])
    with network.claim("tested", domain, "/left"):
        assert network.is_claimed("tested", domain, "/left")
        assert not network.is_claimed("tested", domain, "/right")
        assert not network.is_claimed("tested", domain + 100, "/left")
    assert not network.is_claimed("tested", domain, "/left")


def test_another_middleware_is_not_passed_off_as_loopback(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp")
    with pytest.raises(Refusal, match="only Fast DDS") as refused:
        network.require_fast_dds()
    assert refused.value.code is Code.NOT_ALLOWED
