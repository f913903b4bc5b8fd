"""Frames and readings as sensor_msgs."""

import array
import math

import numpy as np
from builtin_interfaces.msg import Time
from cv_bridge import CvBridge
from fomo_msgs.msg import Senses
from geometry_msgs.msg import Vector3
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, Range
from std_msgs.msg import Header

from fomo_ros.camera.cameras import Shot
from fomo_ros.camera.jpeg import decode
from fomo_ros.camera.senses import Reading, Triple
from fomo_ros.hosts.camera import optics_of
from fomo_ros.link.channel import new_number
from fomo_ros.model.kinematics import IMU_FRAME, OPTICAL_FRAME, RANGE_FRAME, WRIST_OPTICAL_FRAME
from fomo_ros.model.profile import Profile
from fomo_ros.vocabulary import state
from fomo_ros.vocabulary.codec import fields_of

# Frames that are not on /tf, for pictures from nowhere in particular.
BENCH_FRAME = "bench_optical_frame"
WEBCAM_FRAME = "webcam_optical_frame"

# The Nicla's VL53L1X
_RANGE_CONE = math.radians(27)
_NEAREST, _FURTHEST = 0.04, 4.0  # metres
_ABSENT = -1.0  # in a covariance's first element
_GRAVITY = 9.80665  # m/s²


class CameraMessages:
    """Builds the messages of one robot, whose frame ids start with `prefix`."""

    def __init__(self, profile: Profile, prefix: str) -> None:
        self._optics = optics_of(profile)
        self._prefix = prefix
        self._bridge = CvBridge()
        self._instance = new_number()

    def compressed(self, shot: Shot) -> CompressedImage:
        """The JPEG as it came."""
        return CompressedImage(
            header=self._shot_header(shot),
            format="bgr8; jpeg compressed bgr8",
            data=array.array("B", shot.frame.data),
        )

    def image(self, shot: Shot) -> Image:
        """The decoded picture."""
        image = self._bridge.cv2_to_imgmsg(decode(shot.frame.data), encoding="bgr8")
        image.header = self._shot_header(shot)
        return image

    def info(self, shot: Shot) -> CameraInfo:
        """The profile's lens; for any other camera, the zeros that mean uncalibrated."""
        frame = shot.frame
        info = CameraInfo(header=self._shot_header(shot), width=frame.width, height=frame.height)
        if (matrix := self._optics.matrix(shot)) is not None:
            info.distortion_model, info.d = "plumb_bob", [0.0] * 5
            info.k, info.r = matrix.ravel(), np.eye(3).ravel()
            info.p = (matrix @ np.eye(3, 4)).ravel()
        return info

    def senses(self, senses: state.Senses, stamp: Time) -> Senses:
        """The node's heartbeat."""
        header = Header(stamp=stamp, frame_id=self._prefix + IMU_FRAME if senses.mounted else "")
        return Senses(header=header, instance=self._instance, **fields_of(senses))

    def range(self, reading: Reading, stamp: Time) -> Range:
        """As REP 117 has it: -inf is too near, +inf too far, and NaN no reading."""
        metres = reading.tof_mm / 1000
        return Range(
            header=Header(stamp=stamp, frame_id=self._prefix + RANGE_FRAME),
            radiation_type=Range.INFRARED,
            field_of_view=_RANGE_CONE,
            min_range=_NEAREST,
            max_range=_FURTHEST,
            range=-math.inf if metres < _NEAREST else math.inf if metres > _FURTHEST else metres,
        )

    def imu(self, reading: Reading, stamp: Time) -> Imu:
        """What was measured, which never includes an orientation."""
        imu = Imu(header=Header(stamp=stamp, frame_id=self._prefix + IMU_FRAME))
        imu.orientation_covariance[0] = _ABSENT
        imu.linear_acceleration, imu.linear_acceleration_covariance[0] = _vector(
            reading.acceleration, _GRAVITY
        )
        imu.angular_velocity, imu.angular_velocity_covariance[0] = _vector(
            reading.turning, math.radians(1)
        )
        return imu

    def _shot_header(self, shot: Shot) -> Header:
        own = WRIST_OPTICAL_FRAME if shot.source == "wrist" else OPTICAL_FRAME
        elsewhere = BENCH_FRAME if shot.frame.nicla else WEBCAM_FRAME
        seconds, nanoseconds = divmod(shot.frame.arrived_ns, 10**9)
        return Header(
            stamp=Time(sec=seconds, nanosec=nanoseconds),
            frame_id=self._prefix + (elsewhere if self._optics.matrix(shot) is None else own),
        )


def _vector(values: Triple, scale: float) -> tuple[Vector3, float]:
    """A vector, and the first element of its covariance: unknown, or absent."""
    if any(map(math.isnan, values)):
        return Vector3(), _ABSENT
    x, y, z = (value * scale for value in values)
    return Vector3(x=x, y=y, z=z), 0.0
