"""`fomo teleop`, judged on the wires of both arms."""

import signal
from contextlib import ExitStack

import numpy as np
import pytest

from fomo_ros.settings import SIDES
from fomo_ros.sim.leader import LeaderBus
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.store.profiles import load_profile
from support.commands import running
from support.hosts import FOMO, fomo, running_host, typed, unique_namespace
from support.lerobot_files import known_to_lerobot
from support.waiting import wait_for

RAISED = np.array([200.0, 160, 190, 200, 150, 230])


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("teleop"), ("host",), robot="so101") as host:
        yield host


@pytest.fixture
def leader(host, tmp_path):
    """Its port. `leader.pose` is where the hand holds it."""
    pose = true_calibration(host.profile).fold.copy()
    with ServoPort(LeaderBus(host.profile, lambda _: pose, None), tmp_path / "leader") as port:
        port.pose = pose
        yield port
    assert not port.sim_bus.writes


def angles(host):
    return np.array([servo.degrees for servo in host.bus.servos])


@pytest.mark.parametrize(
    ("ending", "code", "said"),
    [
        (lambda teleop, host, leader: teleop.process.send_signal(signal.SIGINT), 0, "ended"),
        (lambda teleop, host, leader: host.client.stop(), 1, "Stopped"),
        (lambda teleop, host, leader: leader.unplug(), 1, "The leader is gone"),
    ],
    ids=["ctrl-c", "stop", "unplugged"],
)
def test_the_arm_mirrors_the_leader_and_no_ending_drops_it(host, leader, ending, code, said):
    leader.pose[:] = RAISED + np.eye(6)[0] * (1 if angles(host)[0] < 200 else -1) * 12
    with running([*FOMO, "teleop", "--leader", leader.path, "--i-know"], host.environment()) as run:
        wait_for(lambda: np.abs(angles(host) - leader.pose).max() < 0.5, "the arm to follow")
        host.bus.take_writes()
        ending(run, host, leader)
        assert run.wait() == code
    assert said in run.output
    assert "The arm holds" in run.output
    assert all(servo.torque for servo in host.bus.servos)
    assert not [write for write in host.bus.writes if write.torque == 0]
    assert angles(host) == pytest.approx(leader.pose, abs=0.5)


def test_it_says_when_and_why_the_guard_holds_the_arm_back(host, leader):
    leader.pose[:] = RAISED
    with running([*FOMO, "teleop", "--leader", leader.path, "--i-know"], host.environment()) as run:
        wait_for(lambda: np.abs(angles(host) - RAISED).max() < 0.5, "the arm to follow")
        leader.pose[1] = 260
        run.wait_for_output("Rule 12")
        leader.pose[:] = RAISED
        run.wait_for_output("Following freely again")
        run.process.send_signal(signal.SIGINT)
        assert run.wait() == 0
    assert "'table'" in run.output


def test_two_arms_follow_their_own_leaders_and_a_fault_of_one_holds_both(tmp_path):
    both, poses = unique_namespace(), [RAISED + np.eye(6)[0] * turn for turn in (0, -40)]
    with ExitStack() as stack:
        words, arms = [*FOMO, "teleop", "--i-know", "--namespace", both], []
        for side, pose in zip(SIDES, poses, strict=True):
            options = {"robot": "so101", "namespace": f"{both}/{side}"}
            arms.append(stack.enter_context(running_host(tmp_path, ("host",), **options)))
            hand = LeaderBus(arms[-1].profile, lambda _, pose=pose: pose)
            words += ["--leader", stack.enter_context(ServoPort(hand, tmp_path / side)).path]
        run = stack.enter_context(running(words, arms[0].environment()))
        wait_for(lambda: np.abs(np.array([*map(angles, arms)]) - poses).max() < 0.5, "both arms")
        arms[1].port.unplug()
        assert run.wait() == 1
        assert not arms[0].client.state().busy
        assert all(servo.torque for servo in arms[0].bus.servos)
    assert "Left arm: Teleoperation has ended. The arm holds" in run.output
    assert run.output.splitlines()[-1].startswith("Right arm: ")


def test_the_leader_on_the_followers_port_is_named_by_its_file(leader, tmp_path):
    bus = SimBus(folded_servos(load_profile("so101")))
    file = known_to_lerobot(tmp_path / "teleoperators/so_leader/black.json", bus)
    with ServoPort(bus, tmp_path / "other") as port:
        words = "--leader", leader.path, "--port", port.path, "--robot", "so101", "--no-ros"
        where = {"FOMO_NAMESPACE": unique_namespace(), "HF_LEROBOT_CALIBRATION": str(tmp_path)}
        ended = fomo("teleop", *words, "--i-know", FOMO_WEBCAM="off", **where)
    assert (ended.returncode, str(file) in ended.stderr) == (1, True), ended.stderr
    assert not [write for write in bus.writes if write.goal is not None]


def test_the_gate_stays_shut_for_a_leader(host, leader):
    host.bus.take_writes()
    ended = host.fomo("teleop", "--leader", leader.path)
    assert (ended.returncode, "know" in ended.stderr) == (1, True)
    assert not [write for write in host.bus.writes if write.goal is not None]


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ((), 2, "--leader"),
        (("--sim", "--seconds", "nan"), 2, "more than 0"),
        (("--leader", "{tmp}/arm", "--port", "{tmp}/arm"), 2, "the follower's port"),
        (("--leader", "a", "--leader", "b", "--port", "c"), 2, "twice each for two"),
        (("--leader", "a", "--leader", "b", "--port", "c", "--port", "c"), 2, "c is named twice"),
        (("--leader", "{tmp}/absent"), 1, "absent does not exist"),
    ],
)
def test_a_mistake_is_named_before_a_host_is_started(tmp_path, words, code, said):
    ended = typed("teleop", *(word.format(tmp=tmp_path) for word in words))
    assert (ended.returncode, said in ended.stderr) == (code, True), ended.stderr


def test_with_sim_a_simulated_leader_raises_a_simulated_arm(tmp_path):
    words = "--sim", "--no-ros", "--robot", "so101", "--namespace", unique_namespace()
    ended = fomo("teleop", *words, "--seconds", "2", FOMO_HOME="", HOME=str(tmp_path))
    assert ended.returncode == 0, ended.stderr
    assert "[simulated] so101 follows a simulated leader" in ended.stdout
    assert "The arm holds" in ended.stdout
