"""What `ros2 launch` is told to start, for each of its arguments."""

import pytest

from fomo_ros.hosts.bringup.launch_plans import arm_launch, g1_launch, reason_to_end
from fomo_ros.hosts.bringup.plan import ARM_NODES, REFUSED_TO_START
from fomo_ros.vocabulary.errors import Refusal


def arm(*packages, **given):
    plan, others = arm_launch(given, packages)
    return by_name(plan), {other.package: other for other in others}


def by_name(plan):
    return {process.name: process for process in plan.processes}


def test_by_default_the_real_arms_nodes_start_with_the_gate_closed():
    ours, others = arm()
    assert (tuple(ours), others) == (ARM_NODES, {})
    assert not {"i_know", "simulated"} & ours["guard"].parameters.keys()


def test_the_arm_stays_on_this_machine_unless_it_is_given_lan(monkeypatch):
    for name in ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"):
        monkeypatch.delenv(name, raising=False)
    kept, opened = (arm_launch(given, ())[0].environment for given in ({}, {"lan": "true"}))
    assert kept["FASTDDS_DEFAULT_PROFILES_FILE"].endswith("loopback.xml")
    assert 'name="lo"' in kept["CYCLONEDDS_URI"]
    assert opened["FASTDDS_DEFAULT_PROFILES_FILE"].endswith("lan.xml")
    assert "CYCLONEDDS_URI" not in opened


def test_a_middleware_that_cannot_be_kept_to_this_machine_needs_lan(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    with pytest.raises(Refusal, match=r"rmw_zenoh_cpp.*lan:=true"):
        arm()
    assert "driver" in arm(lan="true")[0]


def test_each_argument_reaches_its_node(tmp_path):
    (tmp_path / "mine.yaml").write_text("/**: {ros__parameters: {rate: 50.0}}")
    wires = {"port": "/dev/Servos", "camera_url": "http://Cam", "camera_port": "off"}
    more = {"namespace": "left", "params_file": str(tmp_path / "mine.yaml")}
    plan, _ = arm_launch({"i_know": "True", "robot": "so101", **wires, **more}, ())
    ours = by_name(plan)
    assert (plan.namespace, plan.params_file) == ("/left", more["params_file"])
    assert ours["driver"].parameters["port"] == "/dev/Servos"
    assert ours["camera"].parameters.items() >= wires.items()
    assert ours["guard"].parameters["i_know"] is True
    assert {process.parameters["robot"] for process in ours.values()} == {"so101"}


@pytest.mark.parametrize(
    ("given", "variable", "physics"),
    [
        ({"sim": "true"}, "", False),
        ({"sim": "false"}, "FOMO_SIM", False),
        ({"physics": "1"}, "", True),
        ({}, "FOMO_PHYSICS", True),
    ],
)
def test_a_simulation_is_one_whoever_asks_for_it(monkeypatch, given, variable, physics):
    monkeypatch.setenv(variable or "FOMO_SIM", str(bool(variable)))
    ours, _ = arm(**given)
    assert ("--physics" in ours["sim_arm"].arguments) == physics
    assert ours["driver"].parameters["port"] in ours["sim_arm"].arguments
    with pytest.raises(Refusal, match="brings its own port"):
        arm(**given, port="/dev/ttyACM0")


@pytest.mark.parametrize("switch", ["sim", "physics", "i_know", "rviz"])
@pytest.mark.parametrize("word", ["ture", "head", ""])
def test_a_switch_is_never_guessed(switch, word):
    with pytest.raises(Refusal, match=f"{switch} is '{word}'"):
        arm(**{switch: word})


def test_robot_state_publisher_replaces_our_description(monkeypatch):
    monkeypatch.setenv("FOMO_ROBOT", "so101")
    ours, others = arm("robot_state_publisher", namespace="left")
    publisher = others["robot_state_publisher"]
    assert ours.keys() == set(ARM_NODES) - {"description"}
    assert "left/gripper_link" in publisher.parameters["robot_description"]
    assert publisher.respawn


@pytest.mark.parametrize(("namespace", "frame"), [("", "base_link"), ("left", "left/base_link")])
def test_rviz_opens_on_the_robots_base_and_may_be_closed(namespace, frame):
    rviz = arm(rviz="true", namespace=namespace)[1]["rviz2"]
    assert rviz.arguments[1].endswith("fomo.rviz")
    assert (rviz.arguments[-1], rviz.respawn) == (frame, False)


def test_the_g1s_arguments_reach_its_gate():
    plan = g1_launch({"sim": "true", "allow_stand_up": "yes", "sport_service": "loco"})
    gate = by_name(plan)["g1_gate"].parameters
    assert list(by_name(plan)) == ["sim_g1", "g1_gate"]
    assert (gate["simulated"], gate["allow_stand_up"], gate["sport_service"]) == (
        True,
        True,
        "loco",
    )


def test_a_real_g1_starts_only_on_a_named_interface_and_outside_a_simulation(monkeypatch):
    with pytest.raises(Refusal, match="one of sim and interface"):
        g1_launch({})
    assert list(by_name(g1_launch({"interface": "lo"}))) == ["g1_gate"]
    monkeypatch.setenv("FOMO_SIM", "1")
    assert "sim_g1" in by_name(g1_launch({}))
    with pytest.raises(Refusal, match="FOMO_SIM is set"):
        g1_launch({"interface": "lo"})


def test_only_a_refusal_to_start_ends_the_launch():
    assert "driver refused to start" in reason_to_end("driver", REFUSED_TO_START)
    assert [reason_to_end("driver", code) for code in (0, 1, -9)] == [""] * 3


def test_the_simulated_supply_is_the_argument_or_else_the_variable(monkeypatch):
    monkeypatch.setenv("FOMO_SIM_VOLTS", "12")
    assert arm(sim="true")[0]["sim_arm"].arguments[-2:] == ("--volts", "12")
    assert arm(physics="true", volts="4.7")[0]["sim_arm"].arguments[-2:] == ("--volts", "4.7")
    with pytest.raises(Refusal, match="for a simulated arm"):
        arm(volts="5")


@pytest.mark.parametrize("volts", ["0", "24", "nan", "7,4", "-5"])
def test_a_supply_that_no_servo_runs_on_is_refused(volts):
    with pytest.raises(Refusal, match=f"supply is '{volts}'"):
        arm(sim="true", volts=volts)
