"""Every cycle's readings: the ring that the driver fills, and a stretch that is cut from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fomo_ros.vocabulary.records import Event, Series

Times = NDArray[np.float64]
Values = NDArray[np.float32]

_AGREEING = 5  # readings: an 8-bit checksum lets a false one through now and then


class Channel(IntEnum):
    """What is kept of each joint in each cycle. A servo that did not answer has NaN readings."""

    TARGET = 0  # servo degrees
    GOAL = 1  # NaN once the servo counts as silent
    POSITION = 2
    LOAD = 3  # a share of full duty
    CURRENT = 4  # amperes
    VOLTS = 5
    TEMPERATURE = 6  # °C
    STATUS = 7  # the servo's fault bits
    TORQUE = 8  # 1 or 0
    CONTACT = 9  # the way in which it pushes on something, or 0


@dataclass(frozen=True, eq=False)
class Recording:
    """Times are seconds from one instant, such as an incident's."""

    joints: tuple[str, ...]
    times: Times
    values: Values  # by cycle, joint and channel
    target_times: Times  # when a stream's targets came
    events: Sequence[Event] = ()

    def __getitem__(self, channel: Channel) -> Values:
        return self.values[:, :, channel]

    @property
    def lost(self) -> NDArray[np.bool_]:
        """Which replies did not come, by cycle and joint."""
        lost: NDArray[np.bool_] = np.isnan(self[Channel.POSITION])
        return lost

    def between(self, start: float, end: float) -> "Recording":
        """The part after `start`, up to `end`. It shares this one's arrays."""
        rows = slice(*np.searchsorted(self.times, [start, end], side="right"))
        targets = self.target_times[(self.target_times > start) & (self.target_times <= end)]
        events = [event for event in self.events if start < event.t <= end]
        return Recording(self.joints, self.times[rows], self.values[rows], targets, events)

    def steady(self, channel: Channel) -> Values:
        """A channel without its false readings; NaN where most replies were lost."""
        if not len(self.times):
            return self[channel]
        padded = np.pad(self[channel], ((_AGREEING - 1, 0), (0, 0)), constant_values=np.nan)
        medians: Values = np.sort(sliding_window_view(padded, _AGREEING, axis=0))[
            ..., _AGREEING // 2
        ]
        return medians

    def series(self, samples: int) -> Series:
        """Thinned for a plot. Peaks of load, dips of the supply and lost replies stay."""
        if not (samples and len(self.times)):
            return Series(self.joints)
        rows = np.arange(0, len(self.times), math.ceil(len(self.times) / samples))
        most, least = (each.reduceat(self[Channel.LOAD], rows) for each in (np.fmax, np.fmin))

        def curves(values: Values) -> list[list[float]]:
            rounded: list[list[float]] = values.T.astype(float).round(3).tolist()
            return rounded

        return Series(
            self.joints,
            self.times[rows].round(3).tolist(),
            targets=curves(self[Channel.TARGET][rows]),
            goals=curves(self[Channel.GOAL][rows]),
            positions=curves(self[Channel.POSITION][rows]),
            loads=curves(np.where(most >= -least, most, least)),
            volts=curves(np.fmin.reduceat(self[Channel.VOLTS], rows)),
            temperatures=curves(self[Channel.TEMPERATURE][rows]),
            lost=curves(np.add.reduceat(self.lost.astype(np.float32), rows)),
        )


class Ring:
    """The newest `cycles` rows, in memory that is taken once."""

    def __init__(self, joints: int, cycles: int) -> None:
        self._times = np.zeros(cycles)
        self._values = np.zeros((cycles, joints, len(Channel)), np.float32)
        self._rows = self._values.reshape(cycles, -1)
        self._count = 0

    def add(self, now: float, row: Sequence[float]) -> None:
        """Take one cycle: each joint's channels, joint after joint."""
        place = self._count % len(self._times)
        self._times[place], self._rows[place] = now, row
        self._count += 1

    def since(self, start: float) -> tuple[Times, Values]:
        """A copy of the rows after `start`, oldest first."""
        places = np.arange(max(self._count - len(self._times), 0), self._count) % len(self._times)
        places = places[self._times[places] > start]
        return self._times[places], self._values[places]
