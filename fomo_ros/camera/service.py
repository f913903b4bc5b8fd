"""A robot's camera as both hosts serve it: pictures, and what the head senses."""

import math
from collections.abc import Callable, Mapping
from time import monotonic

from fomo_ros.camera.cameras import Cameras, Setup, Shot
from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.camera.senses import MAX_AGE, Reading, SensePoller
from fomo_ros.settings import variable
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.codec import structured
from fomo_ros.vocabulary.reads import Picture
from fomo_ros.vocabulary.state import Senses


class CameraService:
    """The two callbacks run on the threads that read the camera."""

    def __init__(
        self,
        parameters: Mapping[str, object],
        has_head: bool,
        field_of_view: float,
        on_shot: Callable[[Shot], None],
        on_reading: Callable[[Reading], None] = lambda _: None,
    ) -> None:
        # The token is no parameter, since anybody on the graph can read those.
        given = {**parameters, "has_head": has_head, "token": variable("FOMO_TOKEN")}
        setup = structured(Setup, given)
        self.mounted = has_head and setup.mounted
        self.reading = Reading()
        self._has_head, self._field_of_view, self._on_reading = has_head, field_of_view, on_reading
        self.cameras = Cameras(setup, on_shot)
        self._url = setup.nicla_url if has_head else ""
        self._poller: SensePoller | None = None

    def sense(self) -> None:
        """Begin to read the head's sensors, if there is a head."""
        self._poller = SensePoller(self._url, self._take_reading) if self._url else None

    def close(self) -> None:
        """Let go of every camera."""
        if self._poller:
            self._poller.close()
        self.cameras.close()

    def picture(self, shot: Shot) -> Picture:
        """A shot, with the profile's lens if it is from the robot's own camera."""
        frame, matrix = shot.frame, Picture.matrix
        if shot.on_head or (not self._has_head and shot.source == "local"):
            lens = camera_matrix(frame.width, frame.height, self._field_of_view)
            matrix = lens.ravel().tolist()
        view = ": the head's view" if shot.on_head else ": not the view from a head"
        text = f"A photo from {shot.source}{view * self._has_head}."
        outcome = Outcome(text=text, simulated=frame.simulated)
        size = (frame.width, frame.height)
        return Picture(outcome, frame.data, shot.source, shot.on_head, *size, matrix)

    def senses(self) -> Senses:
        """The last reading. One that is too old gives no figures."""
        age = monotonic() - self.reading.time
        ok = age <= MAX_AGE
        reading = self.reading if ok else Reading()
        return Senses(
            ok=ok,
            mounted=self.mounted,
            tof_mm=reading.tof_mm,
            roll_deg=reading.roll_deg,
            pitch_deg=reading.pitch_deg,
            rssi=reading.rssi,
            uptime_s=reading.uptime_s,
            age_s=age if math.isfinite(age) else math.nan,
        )

    def _take_reading(self, reading: Reading) -> None:
        self.reading = reading
        self._on_reading(reading)
