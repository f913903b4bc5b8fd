"""`fomo stop` with several robots: arms on either host, and a G1."""

import pytest

from fomo_ros.client import stopping
from fomo_ros.client.calls import Asked
from fomo_ros.client.connection import Connection
from fomo_ros.client.target import Target
from fomo_ros.hosts.bringup.network import private_domain
from fomo_ros.store.g1_lock import G1LockFile
from fomo_ros.store.lock import is_locked
from fomo_ros.tools.calls import call_tool
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.stop import ResumeRequest, StopRequest
from fomo_ros.vocabulary.verbs import MoveRequest
from support.commands import new_place, running
from support.g1_graph import running_g1
from support.graph import running_graph
from support.hosts import FOMO, fomo, running_host, typed, unique_namespace
from support.waiting import wait_for

GLANCE = MoveRequest(by={"5": 3}, i_know=True)


@pytest.fixture(scope="module")
def arms(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("arms")
    with private_domain() as domain, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(domain))
        with (
            running_host(scratch, ["host"], namespace="/left", robot="so101") as left,
            running_graph(scratch, ["driver", "guard", "bridge"], namespace="/right") as right,
        ):
            yield left, right


def named(ended):
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return sorted(line.rpartition(" (")[2] for line in ended.stdout.splitlines())


def test_it_keeps_to_its_namespace_unless_nobody_is_there(arms):
    left, _ = arms
    both = ["fomo in /right)", "so101 in /left)"]
    assert named(left.typed("stop")) == ["so101 in /left)"]
    assert named(left.typed("stop", "--all")) == both
    assert named(fomo("stop")) == both


def test_each_robot_is_reported_as_it_answers(arms):
    left, right = arms
    with right.frozen("driver"), running([*FOMO, "stop", "--all"], left.variables) as stop:
        stop.wait_for_output("so101 in /left")
        assert "/right" not in stop.output and stop.process.poll() is None
        stop.end()
    right.wait_until_ready()


def test_from_another_machine_it_finds_the_nodes_of_every_namespace(arms, tmp_path):
    assert named(fomo("stop", "--all", FOMO_RUNTIME=str(tmp_path / "run"))) == ["fomo in /right)"]


def test_a_lock_outlasts_a_restart_until_a_person_resumes(arms):
    assert len(named(arms[0].typed("stop", "--all", "--lock", FOMO_NO_ROS="0"))) == 2
    for arm, process in zip(arms, ("host", "driver"), strict=True):
        arm.kill(process)
        wait_for(lambda arm=arm: arm.client.request(GLANCE).outcome.code == Code.LOCKED, "the lock")
        assert not any(write.goal for write in arm.bus.writes)
    assert len(named(arms[0].typed("resume", "--all"))) == 2
    for arm in arms:
        wait_for(lambda arm=arm: arm.client.request(GLANCE).outcome.ok, "a move")


def test_a_lock_holds_for_commands_that_start_their_own_host(tmp_path):
    place = new_place(tmp_path, FOMO_SIM="1", FOMO_NO_ROS="1", FOMO_RUNTIME=str(tmp_path / "run"))
    with private_domain() as domain:
        place["ROS_DOMAIN_ID"] = str(domain)
        assert typed("stop", "--lock", **place).returncode == 0
        assert "fomo resume" in fomo("move", "--look", 5, 0, "--i-know", **place).stdout
        assert typed("resume", **place).returncode == 0
    assert not list(tmp_path.glob(".fomo/**/*locked*"))


def test_a_shell_that_asks_for_simulation_stops_and_locks_a_real_arm_but_frees_none(tmp_path):
    with running_host(tmp_path, ["host"], simulated=False) as host:
        assert "Stopped" in host.typed("stop", "--lock", FOMO_SIM="1").stdout
        assert host.typed("resume", FOMO_SIM="1").returncode == 1
        assert host.state.locked


def test_with_no_host_a_lock_is_stored_for_the_arm_and_the_g1_or_said_not_to_be(tmp_path):
    namespace, stop, resume = unique_namespace(), StopRequest(lock=True), ResumeRequest()
    folder = tmp_path / "robots" / namespace[1:]
    with Connection(Target(namespace, home=str(tmp_path), no_ros=True)) as nobody:
        (result,) = stopping.halt(nobody, stop)
        assert "None was stopped. The lock is stored" in result.outcome.text
        assert is_locked(folder) and G1LockFile(folder, simulated=False).is_locked()
        (result,) = stopping.halt(nobody, resume)
        assert result.outcome.ok and not list(folder.iterdir())
        (folder / "locked").mkdir()
        (result,) = stopping.halt(nobody, stop)
        assert not result.outcome.ok and result.outcome.text.startswith("NOT LOCKED")


def test_an_arm_that_was_never_there_is_no_failure_beside_a_g1_which_counts_its_stops(
    tmp_path,
):
    absent = {"driver": {"port": str(tmp_path / "absent")}}
    with running_g1(tmp_path) as g1:
        g1.reset()
        options = {"namespace": g1.namespace, "parameters": absent, "simulated": False}
        with running_host(tmp_path, ["host"], **options) as host:
            ended = host.typed("stop")
            assert ended.returncode == 0 and "at rest" in ended.stdout, ended.stdout
            assert "No arm has been connected" in ended.stdout

            asked = Asked(g1.connection.epoch("g1"))
            host.client.stop()
            walk = call_tool("g1_walk_forward", {}, connection=g1.connection, asked=asked)
            assert walk["code"] == "stopped"
            g1.supervisor.stop()
            assert host.typed("stop").returncode == 1
