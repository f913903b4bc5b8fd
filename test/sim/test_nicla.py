import math

import numpy as np
import pytest
import serial

from fomo_ros.camera import web
from fomo_ros.camera.jpeg import decode
from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.calibration import Units
from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.sim.nicla.board import SimNicla
from fomo_ros.sim.scene import room
from fomo_ros.sim.scene.picture import draw
from fomo_ros.sim.scene.view import View
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain
from support.pictures import marker_pixel
from support.waiting import PATIENCE, wait_for

FOMO = load_profile("fomo")
RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"


def posed(profile, offsets):
    servos = folded_servos(profile)
    for servo, offset in zip(servos, offsets, strict=True):
        servo.move_by_hand(servo.degrees + offset)
    return servos


@pytest.mark.parametrize(
    ("offsets", "marker"),
    [
        ((0, 0, 0, 0, 0, 0), "red"),
        ((0, 0, 0, 0, 0, 20), "yellow"),
        ((0, 0, 0, 0, 40, 0), "green"),
        ((0, 0, 0, 0, -40, 0), "blue"),
        ((-70, 0, 0, 0, 20, 0), "magenta"),
        ((70, 0, 0, 0, -20, 0), "cyan"),
        ((0, 60, -60, -40, 0, -30), "yellow"),
    ],
)
def test_a_marker_shows_where_the_kinematics_put_it(offsets, marker):
    servos = posed(FOMO, offsets)
    radians = Units.of(FOMO, None).radians(np.array([servo.degrees for servo in servos]))
    lens = load_chain(FOMO).pose(radians, OPTICAL_FRAME)
    seen = np.linalg.solve(lens, [*room.MARKERS[marker].centre, 1])[:3]
    expected = camera_matrix(320, 240, FOMO.field_of_view)[:2] @ seen / seen[2]
    assert math.dist(marker_pixel(View(FOMO, servos, draw).jpeg(70), marker), expected) < 1.0


def test_any_pose_can_be_drawn_with_no_gap_in_the_room():
    for offsets in np.random.default_rng(0).uniform(-180, 180, (40, 6)):
        above_the_label = decode(View(FOMO, posed(FOMO, offsets), draw).jpeg(95))[:215]
        assert (above_the_label.max(axis=2) < 10).mean() < 0.001


def test_a_still_arm_is_not_drawn_again():
    view = View(FOMO, folded_servos(FOMO), draw)
    assert view.jpeg(70) is view.jpeg(70)


def test_a_webcam_stands_still_and_sees_the_arm_move():
    so101 = load_profile("so101")
    folded = View(so101, folded_servos(so101), draw).jpeg(90)
    raised = View(so101, posed(so101, (0, 100, -96, -65, 0, 0)), draw).jpeg(90)
    assert marker_pixel(folded, "red") == pytest.approx(marker_pixel(raised, "red"), abs=0.5)
    changed = np.abs(decode(folded).astype(int) - decode(raised)).max(axis=2) > 30
    assert 0.01 < changed.mean() < 0.3


@pytest.mark.parametrize(
    ("origin", "direction", "metres"),
    [((0.05, 0, 0.297), (0, 0, -1), 0.3), ((0.15, 0, 0.06), (1, 0, 0), 0.4 - 0.018)],
    ids=["table", "marker"],
)
def test_the_range_is_to_the_first_thing_in_the_way(origin, direction, metres):
    assert room.distance_along(np.array(origin), np.array(direction)) == pytest.approx(metres)


def test_the_raw_repl_runs_programs_and_only_a_hard_reset_restarts_the_server(tmp_path):
    with (
        SimNicla(FOMO, folded_servos(FOMO), tmp_path / "nicla") as nicla,
        serial.Serial(nicla.path, timeout=PATIENCE) as port,
    ):

        def exchange(sent, ending=b"\4>"):
            port.write(sent)
            return port.read_until(ending)

        assert b"KeyboardInterrupt" in exchange(b"\3\3\1", RAW_PROMPT)
        assert exchange(b"x = 6\nprint(x * 7)\4") == b"OK42\r\n\4\4>"
        assert b"ImportError" in exchange(b"import csi\4")
        assert b"not set" in exchange(b"import sensor\nsensor.snapshot()\4")
        assert b"soft reboot" in exchange(b"\4", RAW_PROMPT)
        assert b"NameError" in exchange(b"print(x)\4")
        assert not nicla.lan.running
        port.write(b"import machine\nmachine.reset()\4")
        wait_for(lambda: nicla.usb.resets == 1)
        with web.get(f"{nicla.url}/health") as reply:
            assert b"simulated" in reply.read()
