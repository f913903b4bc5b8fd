"""A robot's camera as both hosts serve it: pictures, and what the head senses."""

import math
from collections.abc import Callable, Mapping
from time import monotonic
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fomo_ros.camera.cameras import Cameras, Setup, Shot
from fomo_ros.camera.devices import Memory
from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.camera.senses import MAX_AGE, Reading, SensePoller
from fomo_ros.settings import variable
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.codec import structured
from fomo_ros.vocabulary.reads import Picture
from fomo_ros.vocabulary.state import Senses


class Optics(NamedTuple):
    """A robot's own cameras, by the degrees that each sees across."""

    has_head: bool
    field_of_view: float  # of the head's camera; without a head, of the webcam
    wrist_field_of_view: float = 0.0  # 0: there is none

    def matrix(self, shot: Shot) -> NDArray[np.float64] | None:
        """The lens of a shot, if that is from one of them."""
        if shot.source == "wrist":
            degrees = self.wrist_field_of_view
        elif shot.on_head or (not self.has_head and shot.source == "local"):
            degrees = self.field_of_view
        else:
            return None
        return camera_matrix(shot.frame.width, shot.frame.height, degrees)


class CameraService:
    """The two callbacks run on the threads that read the camera."""

    def __init__(
        self,
        parameters: Mapping[str, object],
        optics: Optics,
        memory: Memory,
        on_shot: Callable[[Shot], None],
        on_reading: Callable[[Reading], None],
    ) -> None:
        has = {"has_head": optics.has_head, "has_wrist_camera": bool(optics.wrist_field_of_view)}
        # The token is no parameter, since anybody on the graph can read those.
        setup = structured(Setup, {**parameters, **has, "token": variable("FOMO_TOKEN")})
        self.mounted = optics.has_head and setup.mounted
        self.reading = Reading()
        self._optics, self._on_reading = optics, on_reading
        self.cameras = Cameras(setup, on_shot, memory)
        self._url = setup.nicla_url if optics.has_head else ""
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
        frame, lens = shot.frame, self._optics.matrix(shot)
        matrix = Picture.matrix if lens is None else lens.ravel().tolist()
        if shot.source == "wrist":
            view = ": the gripper's view"
        elif self._optics.has_head:
            view = ": the head's view" if shot.on_head else ": not the view from a head"
        else:
            view = ": the webcam's view" * (shot.source == "local")
        text = f"A photo from {shot.source}{view}."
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
