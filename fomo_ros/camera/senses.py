"""What the head feels: the Nicla's /senses, in which every key is optional."""

import json
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from fomo_ros.camera import web
from fomo_ros.camera.jpeg import failed
from fomo_ros.vocabulary.errors import Refusal

PERIOD = 0.5  # seconds between readings
MAX_AGE = 4.0  # seconds; one reading that times out is normal
_MAX_BYTES = 16_000

Triple = tuple[float, float, float]
_UNKNOWN = (math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Reading:
    """One answer. What is missing is NaN. The axes are the board's."""

    tof_mm: float = math.nan
    acceleration: Triple = _UNKNOWN  # g
    turning: Triple = _UNKNOWN  # °/s
    rssi: float = math.nan  # dBm
    uptime_s: float = math.nan
    time: float = -math.inf  # on the monotonic clock

    @property
    def roll_deg(self) -> float:
        """About x, by gravity."""
        _, y, z = self.acceleration
        return math.degrees(math.atan2(y, z))

    @property
    def pitch_deg(self) -> float:
        """About y, by gravity. As everywhere in ROS, positive is nose down."""
        x, y, z = self.acceleration
        return math.degrees(math.atan2(-x, math.hypot(y, z)))


def parse_reading(body: bytes, now: float) -> Reading:
    """Take what is usable from a reply."""
    try:
        document = json.loads(body, parse_int=float)
    except (ValueError, RecursionError) as error:
        raise failed("/senses is not JSON") from error
    if not isinstance(document, dict):
        raise failed("/senses is not a JSON object")
    imu, tof_mm = document.get("imu"), _number(document, "tof_mm")
    return Reading(
        tof_mm=tof_mm if tof_mm > 0 else math.nan,
        acceleration=(_number(imu, "ax"), _number(imu, "ay"), _number(imu, "az")),
        turning=(_number(imu, "gx"), _number(imu, "gy"), _number(imu, "gz")),
        rssi=_number(document, "rssi"),
        uptime_s=_number(document, "uptime_s"),
        time=now,
    )


class SensePoller:
    """Reads the senses at `url` on a thread until closed, and calls `on_reading` there."""

    def __init__(self, url: str, on_reading: Callable[[Reading], None]) -> None:
        self._url = f"{url}/senses"
        self._on_reading = on_reading
        self._closed = threading.Event()
        threading.Thread(target=self._poll, name="head senses", daemon=True).start()

    def close(self) -> None:
        """Report no more."""
        self._closed.set()

    def _poll(self) -> None:
        while not self._closed.is_set():
            try:
                with web.get(self._url) as reply:
                    reading = parse_reading(web.read_body(reply, _MAX_BYTES), monotonic())
            except Refusal:
                pass  # the last reading grows old, which is how a silent head shows
            else:
                if not self._closed.is_set():
                    self._on_reading(reading)
            self._closed.wait(PERIOD)


def _number(document: object, key: str) -> float:
    value = document.get(key) if isinstance(document, dict) else None
    return value if isinstance(value, float) and abs(value) < 1e12 else math.nan
