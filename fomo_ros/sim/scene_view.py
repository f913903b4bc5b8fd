"""What the simulated camera sees and feels, from where the servos really are."""

import math
import threading
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from fomo_ros.arm.profile import Profile
from fomo_ros.sim.scene import Vector, distance_along
from fomo_ros.sim.scene_drawing import draw
from fomo_ros.sim.servo import SimServo


class View:
    """The head's view; for a robot without a head, that of a webcam which faces the arm."""

    def __init__(self, profile: Profile, servos: Sequence[SimServo]) -> None:
        self._profile = profile
        self._servos = servos
        self._lock = threading.Lock()
        self._latest: tuple[object, bytes] = (None, b"")

    def jpeg(self, quality: int) -> bytes:
        """The picture now. It is drawn only if the arm has moved."""
        with self._lock:
            degrees = self._degrees()
            if self._latest[0] != (degrees, quality):
                image = draw(self._pose(degrees), math.radians(80))
                encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
                self._latest = ((degrees, quality), encoded.tobytes())
            return self._latest[1]

    def senses(self) -> dict[str, Any]:
        """The accelerometer, in g, and the range."""
        pose = self._pose(self._degrees())
        right, down, ahead = pose[2, :3]
        return {
            "imu": {"ax": ahead, "ay": -right, "az": -down, "gx": 0, "gy": 0, "gz": 0},
            "tof_mm": round(1000 * distance_along(pose[:3, 3], pose[:3, 2])),
        }

    def _degrees(self) -> list[float]:
        return [round(servo.degrees, 2) for servo in self._servos]

    def _pose(self, degrees: list[float]) -> Vector:
        yaw, pitch = (math.radians(degrees[i] - self._profile.joints[i].sim_rest) for i in (-2, -1))
        ahead = np.array([math.cos(yaw), math.sin(yaw), math.tan(pitch)]) * math.cos(pitch)
        right = np.array([math.sin(yaw), -math.cos(yaw), 0])
        pose = np.eye(4)
        pose[:3] = np.array([right, np.cross(ahead, right), ahead, (0.15, 0, 0.12)]).T
        return pose
