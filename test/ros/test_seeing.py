"""What rviz and an agent see of a whole simulated graph."""

import math
import shutil
from xml.etree import ElementTree as ET

import numpy as np
import pytest
import yaml
from rclpy.qos import DurabilityPolicy, HistoryPolicy, QoSProfile, ReliabilityPolicy
from visualization_msgs.msg import Marker

from fomo_ros.hosts.ros.guard.markers import PATH_TOPIC
from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.model.kinematics import BASE_FRAME, IMU_FRAME, OPTICAL_FRAME, RANGE_FRAME
from fomo_ros.settings import CONFIG
from fomo_ros.sim.scene.room import MARKERS
from fomo_ros.store.urdf import frame_prefix
from support.frames import Frames
from support.graph import running_graph
from support.pictures import marker_pixel
from support.robots import offsets
from support.waiting import wait_for

RVIZ = yaml.safe_load((CONFIG / "fomo.rviz").read_text())["Visualization Manager"]
MARKER_ARRAY = "visualization_msgs/msg/MarkerArray"
# For each kind of display: the property that names its topic, and the type that it takes.
SUBSCRIBES = {
    "rviz_default_plugins/Grid": None,
    "rviz_default_plugins/TF": None,
    "rviz_default_plugins/RobotModel": ("Description Topic", "std_msgs/msg/String"),
    "rviz_default_plugins/Image": ("Topic", "sensor_msgs/msg/Image"),
    "rviz_default_plugins/Range": ("Topic", "sensor_msgs/msg/Range"),
    "rviz_default_plugins/MarkerArray": ("Topic", MARKER_ARRAY),
}
DISPLAYS = [display for display in RVIZ["Displays"] if SUBSCRIBES[display["Class"]]]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("seeing")
    folder = scratch / "home" / "robots" / "seeing"
    folder.mkdir(parents=True)
    shutil.copy(CONFIG / "zones.example.yaml", folder / "zones.yaml")
    with running_graph(scratch, i_know=True, namespace="/seeing") as graph:
        move(graph, rel=offsets(pan=5))
        yield graph


@pytest.fixture(scope="module")
def frames(graph):
    return Frames(graph)


def ask_move(graph, **request):
    return graph.call("fomo/move", "fomo_msgs/srv/Move", {"speed_dps": 60, **request}).outcome


def move(graph, **request):
    outcome = ask_move(graph, **request)
    assert outcome.ok, outcome.text


def photo_of(graph, marker):
    photo = graph.call("fomo/photo", "fomo_msgs/srv/Photo", {"with_image": True})
    assert photo.outcome.ok, photo.outcome.text
    pixel = marker_pixel(photo.jpeg, marker)
    assert pixel, f"the {marker} marker is not in the photo"
    return pixel


def degrees_off_centre(graph, pixel):
    k = graph.latest("camera/camera_info", "sensor_msgs/msg/CameraInfo").k
    return np.degrees(np.arctan(np.hypot((pixel[0] - k[2]) / k[0], (pixel[1] - k[5]) / k[4])))


def frames_named_by(message):
    if hasattr(message, "markers"):
        return {marker.header.frame_id for marker in message.markers}
    if hasattr(message, "header"):
        return {message.header.frame_id}
    return {link.get("name") for link in ET.fromstring(message.data).findall("link")}


@pytest.mark.parametrize("display", DISPLAYS, ids=lambda display: display["Name"])
def test_each_display_gets_messages_that_tf_can_place(graph, frames, display):
    key, kind = SUBSCRIBES[display["Class"]]
    topic = display[key]

    def policy(kinds, name):
        return kinds[topic[f"{name} Policy"].upper().replace(" ", "_")]

    qos = QoSProfile(
        depth=topic["Depth"],
        history=policy(HistoryPolicy, "History"),
        reliability=policy(ReliabilityPolicy, "Reliability"),
        durability=policy(DurabilityPolicy, "Durability"),
    )
    messages = graph.subscribe(topic["Value"], kind, qos)
    named = frames_named_by(wait_for(lambda: messages, topic["Value"])[0])
    fixed = frame_prefix(graph.namespace) + RVIZ["Global Options"]["Fixed Frame"]
    assert named
    for frame in named:
        wait_for(lambda frame=frame: frames.pose(frame, fixed) is not None, f"{frame} on tf")


def test_the_senses_name_their_own_frames(graph, frames):
    prefix = frame_prefix(graph.namespace)
    for topic, kind, frame in (
        ("camera/camera_info", "CameraInfo", OPTICAL_FRAME),
        ("head/range", "Range", RANGE_FRAME),
        ("head/imu", "Imu", IMU_FRAME),
    ):
        assert graph.latest(topic, f"sensor_msgs/msg/{kind}").header.frame_id == prefix + frame
        wait_for(lambda f=frame: frames.pose(prefix + f, prefix + BASE_FRAME) is not None, frame)


def test_tf_follows_a_look_up_and_left_to_the_end_of_the_drawn_path(graph, frames):
    prefix = frame_prefix(graph.namespace)
    move(graph, home=True, rel=offsets(wrist_flex=-20, pan=30, tilt=15))

    def lens_at_the_paths_end():
        lens = frames.pose(prefix + OPTICAL_FRAME, prefix + BASE_FRAME)
        end = graph.latest(PATH_TOPIC, MARKER_ARRAY, LATCHED).markers[-1].pose.position
        return lens is not None and math.dist(lens[:3, 3], (end.x, end.y, end.z)) < 0.001 and [lens]

    (lens,) = wait_for(lens_at_the_paths_end, "tf and the path to agree")
    _, left, up = lens[:3, 2]
    assert min(left, up) > 0.3


def test_a_move_into_the_table_is_refused_and_shown(graph):
    outcome = ask_move(graph, home=True, rel=offsets(shoulder_lift=145, elbow=-65))
    assert outcome.code == "keep_out"

    def label():
        last = graph.latest(PATH_TOPIC, MARKER_ARRAY, LATCHED).markers[-1]
        return last.type == Marker.TEXT_VIEW_FACING and last.text

    assert "table" in wait_for(label, "the refusal's marker")


@pytest.mark.parametrize(
    ("stance", "marker"),
    [
        ({"wrist_flex": -35, "tilt": -35, "base": -20}, "green"),
        ({"base": 23, "shoulder_lift": 40, "elbow": -50, "pan": 10, "tilt": -25}, "red"),
    ],
)
def test_a_marker_picked_from_a_photo_is_in_the_middle_of_the_next(graph, stance, marker):
    move(graph, home=True, rel=offsets(**stance))
    pixel = photo_of(graph, marker)
    assert degrees_off_centre(graph, pixel) > 10
    move(graph, look_at_pixel=pixel)
    assert degrees_off_centre(graph, photo_of(graph, marker)) < 2


def test_a_point_is_centred_or_refused_with_the_shortfall(graph):
    move(graph, home=True, look_at_point=MARKERS["magenta"].centre)
    assert degrees_off_centre(graph, photo_of(graph, "magenta")) < 2
    outcome = ask_move(graph, look_at_point=[0.15, 0, 3])
    assert outcome.code == "out_of_reach"
    assert "° out of the head's reach" in outcome.text
