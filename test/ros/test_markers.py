import numpy as np
import pytest
from visualization_msgs.msg import Marker

from fomo_ros.hosts.ros.guard.markers import MAX_POINTS, PATH_TOPIC, ZONES_TOPIC, Markers
from fomo_ros.hosts.ros.messages import LATCHED
from fomo_ros.model.zones import Zone, Zones
from support.graph import Client, unique_namespace
from support.robots import model
from support.waiting import wait_for

FOMO = model()


@pytest.fixture(scope="module")
def client():
    with Client(unique_namespace()) as client:
        yield client


@pytest.fixture(scope="module")
def markers(client):
    return client.soon(Markers, client.node, FOMO.chain)


def shown(client, topic):
    """What a viewer that joins now would draw."""
    messages = client.subscribe(topic, "visualization_msgs/msg/MarkerArray", LATCHED)
    clear, *drawn = everything = wait_for(lambda: messages, topic)[0].markers
    assert clear.action == Marker.DELETEALL
    assert len({(marker.ns, marker.id) for marker in everything}) == len(everything)
    assert {marker.header.frame_id for marker in everything} == {
        f"{client.namespace[1:]}/base_link"
    }
    return drawn


def xyz(vector):
    return pytest.approx([vector.x, vector.y, vector.z])


def tip(radians):
    return FOMO.chain.pose(radians, FOMO.chain.tip)[:3, 3].tolist()


def test_a_long_path_becomes_a_short_line_that_keeps_its_moves(client, markers):
    out = np.linspace(FOMO.radians(), FOMO.radians(base=60, wrist_flex=-150, pan=150), 200)
    back = np.linspace(out[-1], FOMO.radians(elbow=-30), 200)
    markers.accepted(np.vstack([out, np.tile(out[-1], (59_600, 1)), back]))
    line, end = shown(client, PATH_TOPIC)
    points = np.array([(point.x, point.y, point.z) for point in line.points])
    assert len(points) == MAX_POINTS
    assert np.linalg.norm(np.diff(points, axis=0), axis=1).max() < 0.01
    assert (tip(out[0]), tip(back[-1])) == (xyz(line.points[0]), xyz(end.pose.position))


def test_a_path_of_one_row_is_still_a_line(client, markers):
    markers.accepted(FOMO.radians()[None])
    assert len(shown(client, PATH_TOPIC)[0].points) == 2


def test_a_refusal_shows_the_arm_and_the_reason(client, markers):
    row = FOMO.radians(shoulder_lift=50)
    markers.refused(row, "head_yoke would enter the table.", ["head_yoke"])
    *ghost, dot, label = shown(client, PATH_TOPIC)
    at_fault = [shape.link == "head_yoke" for shape in FOMO.chain.shapes]
    assert [box.color.a > 0.5 for box in ghost] == at_fault
    assert tip(row) == xyz(dot.pose.position)
    assert label.text == "head_yoke would enter the table."


@pytest.mark.parametrize("row", [None, np.full(6, np.nan)])
def test_a_refusal_with_no_pose_shows_a_short_reason_alone(client, markers, row):
    markers.refused(row, "Too fast. " * 10_000)
    (label,) = shown(client, PATH_TOPIC)
    assert label.text.startswith("Too fast.")
    assert len(label.text) < 400


def test_zones_are_drawn_and_cleared(client, markers):
    mug = Zone("mug", np.array([0.2, 0.0, 0.0]), np.array([0.3, 0.2, 0.1]))
    markers.zones(Zones(-0.01, (mug,)))
    table, box, name = shown(client, ZONES_TOPIC)
    assert table.pose.position.z + table.scale.z / 2 == pytest.approx(-0.01)
    assert (xyz(box.pose.position), xyz(box.scale)) == ([0.25, 0.1, 0.05], [0.1, 0.2, 0.1])
    assert name.text == "mug"
    markers.zones(Zones(table=None))
    assert shown(client, ZONES_TOPIC) == []
