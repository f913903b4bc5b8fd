"""What a caller makes of a server's heartbeat."""

from concurrent.futures import ThreadPoolExecutor

from fomo_msgs.msg import Status
from std_srvs.srv import Trigger

from fomo_ros.client.ros_client import RosClient
from fomo_ros.client.ros_graph import RosGraph
from fomo_ros.client.target import Target, unwatched
from fomo_ros.settings import ros_domain
from support.graph import Client, unique_namespace
from support.waiting import PATIENCE, wait_for

KIND = "std_srvs/srv/Trigger"


def test_a_call_just_after_a_restart_is_answered_by_the_new_server():
    def heard():
        return caller.heard(f"{namespace}/fomo/status", "fomo_msgs/msg/Status")

    def beat(instance):
        heart.publish(Status(instance=instance))
        return heard() and heard().message.instance == instance

    def work(_, response):
        wait_for(lambda: beat(2), "the new heartbeat")
        wait_for(lambda: heard().age > 0.2, "the caller to have looked")
        response.success = True
        return response

    namespace = unique_namespace()
    caller = RosClient(namespace, ros_domain())
    graph = RosGraph(caller, Target(namespace), "arm")
    with Client(namespace) as server, ThreadPoolExecutor() as pool:
        try:
            heart = server.soon(server.node.create_publisher, Status, "fomo/status", 1)
            server.soon(server.node.create_service, Trigger, "work", work)
            wait_for(lambda: caller.is_served(f"{namespace}/work", KIND), "the service")
            wait_for(lambda: beat(1), "the old heartbeat")
            wait_for(lambda: heard().age > 0.5, "the time that a restart takes")
            answer = pool.submit(graph.ask, "work", KIND, {}, PATIENCE, unwatched)
            wait_for(lambda: heard().age > 0.7 or heard().message.instance == 2, "the call")
            wait_for(lambda: beat(2), "the new heartbeat")
            assert answer.result().success
        finally:
            caller.close()
