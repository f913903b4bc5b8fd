"""A camera plugin for real_commands.py, since LeRobot's OpenCV camera takes no video file."""

from dataclasses import dataclass

import numpy as np
from lerobot.cameras import Camera, CameraConfig


@CameraConfig.register_subclass("grey")
@dataclass
class GreyCameraConfig(CameraConfig):
    pass


class GreyCamera(Camera):
    is_connected = False
    find_cameras = staticmethod(list)

    def connect(self, warmup=True):
        self.is_connected = True

    def disconnect(self):
        self.is_connected = False

    def read(self):
        assert self.is_connected
        return np.full((self.height, self.width, 3), 100, np.uint8)

    async_read = read_latest = read
