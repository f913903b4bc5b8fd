"""`fomo stop` with several robots: arms on either host, and a G1."""

import pytest

from fomo_ros.hosts.bringup.network import private_domain
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.verbs import MoveRequest
from support.commands import new_place
from support.graph import running_graph
from support.hosts import fomo, running_host, typed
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
    assert not list(tmp_path.glob(".fomo/**/lock*"))
