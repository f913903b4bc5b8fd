"""What every source of frames has in common."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from time import time_ns

from fomo_ros.camera import jpeg

DEFAULT_QUALITY = 60
SILENCE = 3.0  # seconds after which a camera that sends nothing has failed


@dataclass
class Frame:
    """A JPEG that is known to be good. Making one from bad bytes is a refusal."""

    data: bytes = field(repr=False)
    exposed_after: float  # on the monotonic clock: the picture is no older than this
    nicla: bool  # whether it is the Nicla's, not a webcam's
    quality: int = 0  # what it was encoded at; 0 if the camera does not let us choose
    simulated: bool = False  # whether the sender says so
    arrived_ns: int = field(default_factory=time_ns)
    width: int = field(init=False)
    height: int = field(init=False)

    def __post_init__(self) -> None:
        _, self.width, self.height = jpeg.validate(self.data)


Frames = Generator[Frame, None, None]
Quality = Callable[[], int]  # asked before each frame
# Connects, and yields frames until it is closed or raises a Refusal. One that just ends, as a
# video file does, is started again at once.
Source = Callable[[Quality], Frames]
