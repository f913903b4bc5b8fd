import math
import signal

import numpy as np
import pytest
from cv_bridge import CvBridge

from fomo_ros.camera.jpeg import decode
from fomo_ros.hosts.ros.messages import LATCHED
from support.graph import finished, running_graph
from support.pictures import marker_pixel
from support.waiting import wait_for

CAPTURE = ("camera/capture", "fomo_msgs/srv/Capture")
PAN, TILT = 5, 6


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running_graph(tmp_path_factory.mktemp("camera"), ["camera"]) as graph:
        yield graph


@pytest.fixture
def graph(shared):
    yield shared
    shared.nicla.faults.__init__()
    for joint in shared.profile.joints:
        shared.bus[joint.id].move_by_hand(joint.sim_rest)


def senses(graph):
    return graph.latest("head/senses", "fomo_msgs/msg/Senses", LATCHED)


def test_a_capture_is_the_heads_view_with_its_lens(graph):
    reply = graph.call(*CAPTURE)
    assert (reply.outcome.ok, reply.outcome.simulated) == (True, True)
    assert (reply.source, reply.on_head) == ("lan", True)
    assert reply.image.header == reply.info.header
    assert reply.image.header.frame_id == f"{graph.namespace[1:]}/camera_optical_frame"
    assert decode(bytes(reply.image.data)).shape == (reply.info.height, reply.info.width, 3)
    across = 2 * math.atan(reply.info.width / 2 / reply.info.k[0])
    assert math.degrees(across) == pytest.approx(graph.profile.field_of_view)


def test_each_photo_after_a_move_shows_the_view_after_it(graph):
    home = graph.bus[PAN].degrees
    for turn, seen, unseen in [(40, "green", "blue"), (-40, "blue", "green")] * 4:
        graph.bus[PAN].move_by_hand(home + turn)
        jpeg = graph.call(*CAPTURE).image.data
        assert marker_pixel(jpeg, seen)
        assert not marker_pixel(jpeg, unseen)


def test_frames_that_queued_up_while_the_node_was_frozen_are_not_photos(graph):
    graph.call(*CAPTURE)
    with graph.frozen("camera"):
        sent = graph.nicla.lan.frames
        wait_for(lambda: graph.nicla.lan.frames > sent + 8)
        graph.bus[PAN].move_by_hand(graph.bus[PAN].degrees - 40)
        reply = graph.call_async(*CAPTURE)
    assert marker_pixel(finished(reply).image.data, "blue")


def test_the_image_topics_agree(graph):
    infos = graph.subscribe("camera/camera_info", "sensor_msgs/msg/CameraInfo")
    jpegs = graph.subscribe("camera/image_raw/compressed", "sensor_msgs/msg/CompressedImage")
    images = graph.subscribe("camera/image_raw", "sensor_msgs/msg/Image", 1)

    def of_one_frame():
        for image in images[-10:]:
            same = [m for m in jpegs[-30:] + infos[-30:] if m.header == image.header]
            if len(same) == 2:
                return image, *same
        return None

    image, jpeg, info = wait_for(of_one_frame)
    assert (image.encoding, image.width, image.height) == ("bgr8", info.width, info.height)
    assert np.array_equal(CvBridge().imgmsg_to_cv2(image), decode(bytes(jpeg.data)))


def test_the_senses_follow_the_head(graph):
    wait_for(lambda: abs(senses(graph).pitch_deg) < 1)
    assert (senses(graph).ok, senses(graph).mounted) == (True, True)
    graph.bus[TILT].move_by_hand(graph.bus[TILT].degrees - 60)
    wait_for(lambda: abs(senses(graph).pitch_deg - 60) < 1)
    metres = senses(graph).tof_mm / 1000
    assert 0.04 < metres < 0.15
    wait_for(lambda: abs(graph.latest("head/range", "sensor_msgs/msg/Range").range - metres) < 1e-4)
    wait_for(lambda: graph.latest("head/imu", "sensor_msgs/msg/Imu").linear_acceleration.x < -8)
    imu = graph.latest("head/imu", "sensor_msgs/msg/Imu")
    assert imu.linear_acceleration.z == pytest.approx(9.81 / 2, abs=0.1)
    assert imu.orientation_covariance[0] == imu.angular_velocity_covariance[0] == -1
    assert imu.header.frame_id == f"{graph.namespace[1:]}/imu_link"


def test_a_hanging_head_is_reported_and_holds_up_nothing_else(graph):
    reports = graph.subscribe("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
    assert graph.call(*CAPTURE).outcome.ok
    graph.nicla.faults.hang = True
    wait_for(lambda: reports and "No frames from lan" in reports[-1].status[0].message)
    slow = graph.call_async(*CAPTURE)
    assert graph.call(*CAPTURE, {"source": "sonar"}).outcome.code == "bad_argument"
    assert not slow.done()
    assert finished(slow).outcome.code == "no_camera"
    assert "sent nothing for 3 s" in slow.result().outcome.text
    wait_for(lambda: not senses(graph).ok)
    assert math.isnan(senses(graph).tof_mm)
    graph.nicla.faults.hang = False
    wait_for(lambda: senses(graph).ok)
    assert graph.call(*CAPTURE).outcome.ok


def test_a_camera_on_the_bench_is_not_the_heads_and_a_waiting_photo_is_answered_at_exit(tmp_path):
    on_the_bench = {"camera": {"mounted": False}}
    with running_graph(tmp_path, ["camera"], parameters=on_the_bench, restart=False) as graph:
        ranges = graph.subscribe("head/range", "sensor_msgs/msg/Range")
        reply = graph.call(*CAPTURE)
        assert (reply.outcome.ok, reply.on_head, reply.info.k[0]) == (True, False, 0)
        assert reply.image.header.frame_id.endswith("/bench_optical_frame")
        wait_for(lambda: senses(graph).ok)
        assert not senses(graph).mounted
        assert ranges == []
        graph.nicla.faults.hang = True
        waiting = graph.call_async(*CAPTURE, {"source": "usb"})
        graph.call(*CAPTURE, {"source": "sonar"})  # so the first request has been taken
        graph.kill("camera", signal.SIGINT)
        assert "shutting down" in finished(waiting).outcome.text


def test_a_robot_without_a_head_has_a_webcam(tmp_path):
    with running_graph(tmp_path, ["camera"], robot="so101") as graph:
        reply = graph.call(*CAPTURE)
        assert (reply.outcome.ok, reply.source, reply.on_head) == (True, "local", False)
        assert graph.latest("camera/image_raw/compressed", "sensor_msgs/msg/CompressedImage").data
        assert (senses(graph).ok, senses(graph).mounted) == (False, False)
