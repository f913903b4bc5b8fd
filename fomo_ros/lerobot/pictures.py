"""The host's camera, real or simulated, as the arrays that LeRobot records."""

import threading
from time import monotonic

import cv2
import numpy as np
from numpy.typing import NDArray

from fomo_ros.client import Client, Code, Refusal

_FIRST_FRAME = 10.0  # seconds
_STALE_AFTER = 2.0


class Pictures:
    """The newest frame in RGB, fetched on a thread so that no action waits for one."""

    def __init__(self, arm: Client, width: int, height: int) -> None:
        self._arm, self._size = arm, (width, height)
        self._problem = Refusal(Code.NO_CAMERA, "The camera is sending no frames.")
        self._closed = threading.Event()
        self._fetch(_FIRST_FRAME)
        threading.Thread(target=self._run, name="fomo camera", daemon=True).start()

    def latest(self) -> NDArray[np.uint8]:
        """An old frame is refused, since a data set would hold it as new."""
        if monotonic() - self._fetched_at > _STALE_AFTER:
            raise self._problem
        return self._frame

    def close(self) -> None:
        """Fetch no more."""
        self._closed.set()

    def _fetch(self, patience: float) -> None:
        jpeg = np.frombuffer(self._arm.frame(patience).jpeg, np.uint8)
        if (picture := cv2.imdecode(jpeg, cv2.IMREAD_COLOR)) is None:
            raise Refusal(Code.NO_CAMERA, "The camera's frame is no JPEG.")
        picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_AREA)
        self._frame = np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), np.uint8)
        self._fetched_at = monotonic()

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                self._fetch(1.0)
            except Refusal as refusal:
                self._problem = refusal
                self._closed.wait(0.1)
