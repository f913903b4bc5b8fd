"""health.json: each servo's totals, to which every run of the driver adds its own."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path

import numpy as np

from fomo_ros.bus.registers import Fault
from fomo_ros.recorder.recording import Channel, Recording
from fomo_ros.store.files import locked, read_json, write_json
from fomo_ros.vocabulary.codec import structured
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.records import ServoHealth

STRAIN = 0.5  # of full duty
TRIPS = (Fault.OVERLOAD | Fault.OVER_CURRENT | Fault.OVER_TEMPERATURE).value

_LONGEST_CYCLE = 0.5  # seconds: of a longer gap, nothing is known
_SUMS = ("hours", "strain_s", "packets", "lost_packets", "trips")
_TOTAL = {"type": "number", "minimum": 0, "maximum": 1e15}
_SERVO = {
    "type": "object",
    "properties": {field.name: _TOTAL for field in fields(ServoHealth) if field.name != "name"},
}
_SCHEMA = {"type": "object", "additionalProperties": _SERVO}


class Health:
    """For one thread. What cannot be stored is kept, and tried again with the next."""

    def __init__(self, folder: Path, joints: Sequence[str]) -> None:
        self.problem = ""
        self._path = folder / "health.json"
        self._unsaved = [ServoHealth(name) for name in joints]
        self._tripped = np.ones(len(joints), bool)  # one that is found tripped has been counted

    def count(self, recording: Recording, start: float, wall_time: float) -> None:
        """Add the cycles after `start`. `wall_time` is that of the recording's time 0."""
        new = recording.times > start
        if not new.any():
            return
        seconds = np.diff(recording.times, prepend=recording.times[0]).clip(max=_LONGEST_CYCLE)[new]
        due = ~np.isnan(recording[Channel.GOAL][new])  # nothing is due of an arm that is off
        heat = np.nan_to_num(recording.steady(Channel.TEMPERATURE)[new])
        status = recording.steady(Channel.STATUS)[new]
        columns = zip(
            self._unsaved,
            seconds @ (recording[Channel.TORQUE][new] == 1) / 3600,
            heat.max(axis=0),
            recording.times[new][heat.argmax(axis=0)] + wall_time,
            seconds @ (np.abs(recording[Channel.LOAD][new]) > STRAIN),
            due.sum(axis=0),
            (due & recording.lost[new]).sum(axis=0),
            strict=True,
        )
        for joint, (earlier, *figures) in enumerate(columns):
            known = status[~np.isnan(status[:, joint]), joint].astype(int)
            tripped = np.append(self._tripped[joint], known & TRIPS != 0)
            self._tripped[joint], trips = tripped[-1], int((tripped[1:] & ~tripped[:-1]).sum())
            added = ServoHealth(earlier.name, *(figure.item() for figure in figures))
            self._unsaved[joint] = _sum(earlier, replace(added, trips=trips))

    def totals(self) -> list[ServoHealth]:
        """Those of the file, and what has been counted since."""
        try:
            return self._added_to(read_json(self._path, _SCHEMA) or {})
        except Refusal as refusal:
            self.problem = refusal.text
            return list(self._unsaved)

    def save(self) -> None:
        """Add what has been counted to the file, unless a limp arm only lay there."""
        if not any(servo.hours or servo.lost_packets or servo.trips for servo in self._unsaved):
            return
        try:
            with locked(self._path):
                document = read_json(self._path, _SCHEMA) or {}
                for servo in self._added_to(document):
                    figures = asdict(servo)
                    document.setdefault(figures.pop("name"), {}).update(figures)
                write_json(self._path, document)
        except Refusal as refusal:
            self.problem = refusal.text
        else:
            self.problem, self._unsaved = "", [ServoHealth(each.name) for each in self._unsaved]

    def _added_to(self, document: dict[str, dict[str, object]]) -> list[ServoHealth]:
        return [
            _sum(structured(ServoHealth, {**document.get(new.name, {}), "name": new.name}), new)
            for new in self._unsaved
        ]


def _sum(earlier: ServoHealth, later: ServoHealth) -> ServoHealth:
    hotter = later if later.hottest_c > earlier.hottest_c else earlier
    return replace(hotter, **{key: getattr(earlier, key) + getattr(later, key) for key in _SUMS})
