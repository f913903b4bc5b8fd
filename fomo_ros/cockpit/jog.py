"""Jogging: a stream that takes the tip along a straight line, for as long as a page asks."""

import math
import threading
from collections.abc import Sequence
from time import monotonic, sleep
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fomo_ros.client import Client, Code, Refusal
from fomo_ros.client.stream import Stream
from fomo_ros.cockpit.trail import PERIOD, STEP, Trail
from fomo_ros.model.kinematics import Vector
from fomo_ros.vocabulary.state import Limit

_STALE = 0.3  # seconds without word from the page, after which the tip goes no further
_LOST = 2.0  # and after which the stream ends
_ARRIVING = 25  # periods, at most, for the arm to come to its last target

Coordinate = Annotated[float, Field(ge=-100, le=100)]
Point = tuple[Coordinate, Coordinate, Coordinate]


class JogInput(BaseModel):
    """One message of the page, in base_link: a point in metres, or else a direction."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    to: Point | None = None
    along: Point = (0.0, 0.0, 0.0)
    pitch: Annotated[float, Field(ge=-1, le=1)] = 0.0  # + is up


class Jog:
    """`run` blocks a thread. The rest is for any other."""

    def __init__(self, client: Client, i_know: bool, table: float | None) -> None:
        self.limits: tuple[Limit, ...] = ()  # what keeps it from going the way that is asked
        self.trail: Trail | None = None  # at first, that of the jog before
        self._client, self._i_know, self._table = client, i_know, table
        self._input = (monotonic(), JogInput())
        self._ended = threading.Event()

    def steer(self, wanted: JogInput) -> None:
        """The newest input wins."""
        self._input = (monotonic(), wanted)

    def end(self) -> None:
        """Come to rest on the line, and hold."""
        self._ended.set()

    def run(self) -> Refusal | None:
        """Jog until `end`, or return what ended it."""
        try:
            if not self._ended.is_set():
                with self._client.stream(i_know=self._i_know, label="jog") as stream:
                    self._follow(stream)
        except Refusal as refusal:
            return refusal
        return None

    def _follow(self, stream: Stream) -> None:
        if not ((trail := self.trail) and trail.resume(stream.state)):
            trail = self.trail = Trail(self._client.solve, stream.state, self._table)
        while not self._ended.wait(PERIOD):
            trail.follow(stream.state, self._wanted(trail.tip))
            self.limits = trail.limits
            stream.send(trail.targets)
        for _ in range(_ARRIVING):
            trail.follow(stream.state, np.zeros(4))
            if trail.arrived(stream.state):
                return
            stream.send(trail.targets)
            sleep(PERIOD)

    def _wanted(self, tip: Sequence[float]) -> Vector:
        heard, wanted = self._input
        if monotonic() - heard > _LOST:
            raise Refusal(Code.INTERRUPTED, "The page fell silent, so the jog ended.")
        if monotonic() - heard > _STALE:
            return np.zeros(4)
        way = np.subtract(wanted.to, tip) / STEP if wanted.to else wanted.along
        return np.array([*np.round(way, 2) / max(math.hypot(*way), 1), wanted.pitch])
