"""A stop for nodes that share no socket with it, and show late or have fallen silent."""

import pytest
from fomo_msgs.srv import Call
from std_srvs.srv import Trigger

from fomo_ros.client import stopping
from fomo_ros.client.connection import Connection
from fomo_ros.client.ros_client import RosClient
from fomo_ros.client.target import Target
from fomo_ros.hosts.bringup.network import lan_environment, private_domain
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.codec import encode
from fomo_ros.vocabulary.stop import StopRequest, StopResult
from support.waiting import wait_for

STOPPED = StopResult(Outcome(text="Stopped."), "so101")


@pytest.fixture
def connection(monkeypatch):
    with private_domain() as domain:
        monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
        with Connection(Target.from_environment(cockpit=False)) as made:
            yield made


def test_a_robot_that_shows_only_at_a_later_look_is_stopped_once(connection):
    looks = iter([[], [STOPPED], [STOPPED]])
    assert list(stopping.halt(connection, StopRequest(), lambda *_: iter(next(looks)))) == [STOPPED]


def test_nobody_is_there_only_once_discovery_has_had_its_time(connection):
    (result,) = stopping.halt(connection, StopRequest())
    assert result.outcome.text.startswith("NOT STOPPED") and not connection.graph().may_yet_show


def test_a_driver_that_publishes_nothing_is_sent_its_stop(connection):
    afar = RosClient(connection.target.namespace, connection.target.domain)

    def answer(message, _):
        return Call.Response(response=encode(STOPPED).decode())

    try:
        afar.node.create_service(Call, "fomo/driver/call", answer)
        afar.node.create_service(Trigger, "fomo/stop", lambda _, response: response)
        wait_for(lambda: connection.host(even_silent=True), "discovery")
        assert connection.host() is None
        (result,) = stopping.halt_robot(connection, "arm", StopRequest())
        assert (result.outcome.ok, result.robot) == (True, "so101")
    finally:
        afar.close()


def test_the_lan_gets_quick_announcements_unless_the_user_has_a_profile(monkeypatch):
    for name in ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"):
        monkeypatch.delenv(name, raising=False)
    assert lan_environment()["FASTDDS_DEFAULT_PROFILES_FILE"].endswith("dds/lan.xml")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert lan_environment() == {}
