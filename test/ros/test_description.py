import subprocess
import sys

import numpy as np
import pytest
from sensor_msgs.msg import JointState

from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.model.kinematics import BASE_FRAME, CAMERA_FRAME
from fomo_ros.store.urdf import frame_prefix, urdf_text
from support.frames import Frames
from support.graph import running_graph
from support.robots import edited_robot, model
from support.waiting import PATIENCE, wait_for

FOMO = model()


class Described:
    """A description node, with the test in the driver's place."""

    def __init__(self, graph):
        self.graph, self.frames = graph, Frames(graph)
        self.prefix = frame_prefix(graph.namespace)
        self._joints = graph.soon(graph.node.create_publisher, JointState, "joint_states", 10)
        wait_for(lambda: self.prefix + CAMERA_FRAME in self.frames.newest, "/tf_static")

    def tell(self, radians, names=None):
        """Publish joint states until they show on /tf, and return the frames that came."""
        state = JointState(name=names or self.graph.profile.names, position=list(radians))
        state.header.stamp = self.graph.node.get_clock().now().to_msg()

        def echoed():
            self._joints.publish(state)
            newest = self.frames.newest.items()
            return {name for name, each in newest if each.header.stamp == state.header.stamp}

        return {name.removeprefix(self.prefix) for name in wait_for(echoed, "/tf")}

    def pose(self, link):
        return self.frames.pose(self.prefix + link, self.prefix + BASE_FRAME)


@pytest.fixture(scope="module")
def fomo(tmp_path_factory):
    with running_graph(tmp_path_factory.mktemp("fomo"), ["description"], restart=False) as graph:
        yield Described(graph)


def test_a_late_subscriber_gets_the_model(fomo):
    text = fomo.graph.latest("robot_description", "std_msgs/msg/String", LATCHED).data
    assert text == urdf_text(FOMO.profile, fomo.graph.namespace)


def test_every_link_is_on_tf_where_the_kinematics_put_it(fomo):
    radians = np.array([0.3, -0.7, 0.9, -1.2, 2.5, -0.4])
    fomo.tell(radians[::-1], FOMO.profile.names[::-1])
    for link, pose in FOMO.chain.poses(radians).items():
        np.testing.assert_allclose(fomo.pose(link), pose, atol=1e-9)


@pytest.mark.parametrize("stance", [{}, {"wrist_flex": -30}, {"shoulder_lift": 60, "elbow": -60}])
def test_tilt_plus_looks_up_and_pan_plus_looks_left(fomo, stance):
    def gaze(**head):
        fomo.tell(FOMO.radians(**stance, **head))
        return fomo.pose(CAMERA_FRAME)[:3, 0]

    ahead = gaze()
    assert gaze(tilt=20)[2] > ahead[2] + 0.2
    assert gaze(pan=20)[1] > ahead[1] + 0.2


def test_a_joint_that_is_unknown_gets_no_transform(fomo):
    names = ["base", "elbow", "wheel", "pan"]
    assert fomo.tell([0.1, np.nan, 0.3], names) == {"shoulder_link"}


def test_two_robots_share_tf_without_sharing_a_frame(fomo, tmp_path):
    with running_graph(tmp_path, ["description"], robot="so101") as graph:
        so101 = Described(graph)
        fomo.tell(np.full(6, 0.5))
        so101.tell(np.full(6, -0.5))
        wait_for(lambda: fomo.prefix + CAMERA_FRAME in so101.frames.newest, "both on /tf_static")
        for robot, name, angle in ((fomo, "fomo", 0.5), (so101, "so101", -0.5)):
            expected = model(name).chain.pose(np.full(6, angle), "wrist_link")
            np.testing.assert_allclose(robot.pose("wrist_link"), expected, atol=1e-9)


def test_a_damaged_urdf_is_named_at_start(tmp_path):
    robot = edited_robot(tmp_path, "robot.urdf", "</robot>", "")
    command = [sys.executable, "-m", "fomo_ros.hosts.ros.description", "--ros-args", "-p"]
    ended = subprocess.run(
        [*command, f"robot:={robot}"], capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.returncode == 3
    assert f"{tmp_path / 'robot.urdf'} is damaged" in ended.stderr
