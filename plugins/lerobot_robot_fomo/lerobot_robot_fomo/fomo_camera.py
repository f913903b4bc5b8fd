"""The camera of the arm's host, such as the simulator's, as one of LeRobot's."""

from dataclasses import dataclass

from lerobot.cameras import Camera, CameraConfig

from fomo_ros.client import Client
from fomo_ros.lerobot.pictures import Pictures


@CameraConfig.register_subclass("fomo")
@dataclass
class FomoCameraConfig(CameraConfig):
    """Its frames are scaled to `width` and `height`."""


class FomoCamera(Camera):
    """A guarded follower gives it its `arm`."""

    arm: Client | None = None
    _pictures: Pictures | None = None

    @staticmethod
    def find_cameras() -> list:
        return []

    @property
    def is_connected(self) -> bool:
        return self._pictures is not None

    def connect(self, warmup: bool = True) -> None:
        if self.arm is None:
            raise ConnectionError("A camera of type fomo needs --robot.type=fomo_follower.")
        self._pictures = Pictures(self.arm, self.width, self.height)

    def read(self, *_: float, **__: float):
        return self._pictures.latest()

    async_read = read_latest = read

    def disconnect(self) -> None:
        self._pictures.close()
        self._pictures = None
