"""The camera node's pictures, for watching. None of them is saved."""

import asyncio
from time import monotonic
from typing import Any, NamedTuple

from fomo_ros.arm.kinematics import OPTICAL_FRAME
from fomo_ros.cockpit.lookout import Lookout
from fomo_ros.errors import Code, Refusal
from fomo_ros.nodes.messages import departure
from fomo_ros.tools.ros_client import RosClient
from fomo_ros.tools.ros_graph import wait_until
from fomo_ros.tools.target import SILENCE

_CAPTURE = ("camera/capture", "fomo_msgs/srv/Capture")
_CAPTURE_TIMEOUT = 30.0  # seconds: four sources can time out in turn
_LINGER = 10.0  # seconds for which the stream is kept after the last look at it
_POLL = 0.02


class Picture(NamedTuple):
    """A JPEG, and the source that gave it."""

    jpeg: bytes
    source: str


class Pictures:
    """Subscribes only while somebody watches, since that is what turns a webcam on."""

    def __init__(self, client: RosClient, lookout: Lookout) -> None:
        self._client, self._lookout = client, lookout
        self._subscription: Any = None
        self._wanted = 0.0
        self._latest: tuple[float, Any] = (-SILENCE, None)

    @property
    def streaming(self) -> bool:
        """Whether frames have come lately."""
        return monotonic() - self._latest[0] < SILENCE

    async def next(self, patience: float) -> Picture | None:
        """The first frame that arrives from now on, within that many seconds."""
        asked = self._wanted = monotonic()
        if self._subscription is None:
            self._subscription = self._client.subscribe(
                "camera/image_raw/compressed", "sensor_msgs/msg/CompressedImage", self._keep, 1
            )
        while self._latest[0] < asked:
            if monotonic() > asked + patience:
                return None
            await asyncio.sleep(_POLL)
        image, folder = self._latest[1], self._lookout.look().folder
        on_head = folder and folder.profile.head and image.header.frame_id.endswith(OPTICAL_FRAME)
        return Picture(bytes(image.data), "lan" if on_head else "local")

    def capture(self, source: str, quality: int) -> Picture:
        """Ask the camera node for a frame, and wait for it."""
        served = wait_until(lambda: self._client.is_served(*_CAPTURE) and self._beat(), SILENCE)
        if not (served and (first := self._beat())):
            raise Refusal(Code.NO_CAMERA, "No camera node answers.")
        deadline = monotonic() + _CAPTURE_TIMEOUT
        with self._client.asking(*_CAPTURE, {"source": source, "quality": quality}) as question:
            question.send()
            while not question.answered.wait(_POLL):
                if gone := departure(first, self._beat()):
                    raise Refusal(Code.NO_CAMERA, f"The camera node {gone} during the capture.")
                if monotonic() > deadline:
                    raise Refusal(Code.NO_CAMERA, "The camera node did not answer.")
        response = question.response
        if not response.outcome.ok:
            raise Refusal(Code(response.outcome.code), response.outcome.text)
        return Picture(bytes(response.image.data), response.source)

    def _beat(self) -> Any:
        return self._lookout.look().senses

    def _keep(self, image: Any) -> None:
        self._latest = (monotonic(), image)
        if self._subscription and monotonic() - self._wanted > _LINGER:
            # Here, since rclpy lets only the executor's own thread do it safely.
            ended, self._subscription = self._subscription, None
            self._client.node.destroy_subscription(ended)
