import math

import pytest
from builtin_interfaces.msg import Time

from fomo_ros.camera.senses import Reading, parse_reading
from fomo_ros.hosts.ros.camera.messages import CameraMessages
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Refusal

MESSAGES = CameraMessages(load_profile("fomo"), "")


def test_a_full_reading_becomes_si_units():
    body = b"""{"imu": {"ax": 0, "ay": 0.5, "az": 0.866, "gx": 180, "gy": 0, "gz": 0},
                "tof_mm": 412, "rssi": -50, "uptime_s": 7, "fw": "fomo_node 0.2"}"""
    reading = parse_reading(body, 1.0)
    assert (reading.roll_deg, reading.pitch_deg) == pytest.approx((30, 0), abs=0.01)
    assert (reading.rssi, reading.uptime_s) == (-50, 7)
    imu = MESSAGES.imu(reading, Time())
    assert imu.linear_acceleration.y == pytest.approx(4.903, abs=0.001)
    assert imu.angular_velocity.x == pytest.approx(math.pi)
    assert MESSAGES.range(reading, Time()).range == pytest.approx(0.412)


@pytest.mark.parametrize(
    "body",
    [
        b"{}",
        b'{"imu": null, "tof_mm": null}',
        b'{"imu": [1], "tof_mm": 0}',
        b'{"imu": {"ax": "1", "ay": true, "az": NaN}, "tof_mm": -1}',
        b'{"imu": {"ax": 1}, "tof_mm": 1%b}' % (b"0" * 5000),
    ],
    ids=range(5),
)
def test_what_is_missing_or_no_number_is_unknown(body):
    reading = parse_reading(body, 1.0)
    assert all(map(math.isnan, (reading.tof_mm, reading.roll_deg, reading.pitch_deg)))
    assert math.isnan(MESSAGES.range(reading, Time()).range)
    assert MESSAGES.imu(reading, Time()).linear_acceleration_covariance[0] == -1


@pytest.mark.parametrize("body", [b"", b"[]", b"<html>", b"\xff", b"[" * 15000], ids=range(5))
def test_what_is_no_json_object_is_refused(body):
    with pytest.raises(Refusal, match="/senses is not"):
        parse_reading(body, 1.0)


@pytest.mark.parametrize(("tof_mm", "metres"), [(10.0, -math.inf), (8190.0, math.inf)])
def test_a_range_beyond_the_sensors_is_infinite(tof_mm, metres):
    assert MESSAGES.range(Reading(tof_mm=tof_mm), Time()).range == metres
