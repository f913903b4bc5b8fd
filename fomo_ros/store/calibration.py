"""calib.json, in fomo-the-arm's format."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fomo_ros.model.calibration import HOME_SLACK, Calibration, Zero
from fomo_ros.model.profile import Joint, Profile, Window
from fomo_ros.store.files import (
    Cached,
    damaged,
    locked,
    read_bytes,
    read_json,
    timestamp,
    write_bytes,
    write_json,
)
from fomo_ros.vocabulary.errors import Code, Refusal

_KEPT, _BY_HAND = "wider_range", "by_hand"  # where a zero is from, if not from touch
_TABLE = "table_z"
_END = {"type": ["number", "null"]}
SCHEMA = {
    "type": "object",
    "required": ["servos"],
    "properties": {
        _TABLE: {"type": "array", "items": _END, "minItems": 2, "maxItems": 2},
        "servos": {
            "type": "object",
            "additionalProperties": {
                "type": "object",
                "required": ["home_deg"],
                "properties": {
                    "name": {"type": "string"},
                    "home_deg": {"type": "number"},
                    "min_deg": _END,
                    "max_deg": _END,
                    "homing_offset": {"type": "integer"},
                    "zero_deg": _END,
                    "zero_from": {"type": "string"},
                },
            },
        },
    },
}


# The table's height before a calibration by touch, and after it. None is no table.
TableChange = tuple[float | None, float | None]


class CalibrationFile:
    """The calibration in one state folder. It is parsed again only when the file has changed."""

    def __init__(self, folder: Path, profile: Profile) -> None:
        self.path = folder / "calib.json"
        self._backup = folder / "calib.json.bak"
        self._profile = profile
        self._cached = Cached(self.path, self._parse)

    def load(self) -> Calibration:
        """The calibration, or a refusal that says how to get one."""
        return self._cached.get()

    def load_if_valid(self) -> Calibration | None:
        """The calibration, for those who can do without."""
        try:
            return self.load()
        except Refusal:
            return None

    def document(self) -> dict[str, Any]:
        """The file as it is, unknown keys included."""
        return read_json(self.path, SCHEMA) or {"t": None, "servos": {}}

    def save(
        self,
        calibration: Calibration,
        method: str,
        measured: Collection[int],
        table: TableChange | None = None,
    ) -> str:
        """Store a calibration whose joints at the indexes `measured` were found by `method`.

        The earlier file becomes the backup. Returns a remark if it was damaged instead.
        """
        now = timestamp()
        with locked(self.path):
            document, remark = self._keep_earlier()
            for index, joint in enumerate(self._profile.joints):
                entry = document["servos"].setdefault(str(joint.id), {})
                low, high = calibration.measured_low[index], calibration.measured_high[index]
                unbounded = math.isnan(low)
                entry.update(
                    name=joint.name,
                    home_deg=round(float(calibration.fold[index]), 2),
                    min_deg=None if unbounded else round(float(low), 2),
                    max_deg=None if unbounded else round(float(high), 2),
                    continuous=unbounded,
                    method=method if index in measured else entry.get("method", method),
                    verified=True,
                    t=now,
                )
                if calibration.offsets and (offset := calibration.offsets[index]) is not None:
                    entry["homing_offset"] = offset
                for key in ("zero_deg", "zero_from"):
                    entry.pop(key, None)
                if zero := calibration.zeros.get(index):
                    source = _KEPT if joint.window is Window.MEASURED else _BY_HAND
                    source = "touch" if zero.fitted else source
                    entry.update(zero_deg=round(zero.degrees, 2), zero_from=source)
            document.pop(_TABLE, None)
            write_json(self.path, {**document, "t": now, **({_TABLE: table} if table else {})})
        return remark

    def undo(self, offsets: Sequence[int], table: float | None) -> float | None:
        """Exchange the calibration and its backup. Returns the table's height that goes with that.

        `offsets` are the servos', and `table` is the height now.
        """
        with locked(self.path):
            content, document = read_bytes(self._backup), read_json(self._backup, SCHEMA)
            if content is None:
                raise Refusal(Code.NOT_FOUND, f"There is no earlier calibration ({self._backup}).")
            earlier = parse_calibration(self._backup, document, self._profile)
            if shifted := [self._profile.names[index] for index in earlier.shifted(offsets)]:
                raise Refusal(
                    Code.BAD_CALIBRATION,
                    f"The earlier calibration no longer fits: LeRobot has given "
                    f"{', '.join(shifted)} another homing offset since. Nothing was changed.",
                )
            undone, _ = self._keep_earlier()
            try:
                write_bytes(self.path, content)
            except Refusal:
                write_bytes(self._backup, content)
                raise
        if (moved := undone.get(_TABLE)) and table == moved[1]:  # not if it was typed since
            table = moved[0]
        if (moved := document.get(_TABLE)) and table == moved[0]:
            table = moved[1]
        return table

    def reset(self) -> str:
        """Move the file aside, and say where it went."""
        with locked(self.path):
            if not self.path.exists():
                return "There was no calibration."
            _, remark = self._keep_earlier()
            self.path.unlink(missing_ok=True)
        return remark or f"It was kept as {self._backup}."

    def _parse(self) -> Calibration:
        document = self.document()
        if not document["servos"]:
            raise Refusal(
                Code.NOT_CALIBRATED,
                f"Rule 4: the arm is not calibrated (no {self.path}), so nothing may move. "
                "Fold it by hand and run `fomo calibrate --manual --i-know`, or take LeRobot's "
                "with `fomo calibrate --import FILE_OR_ID --i-know`.",
            )
        return parse_calibration(self.path, document, self._profile)

    def _keep_earlier(self) -> tuple[dict[str, Any], str]:
        """Copy the present file to the backup, unless it is damaged and would spoil a good one."""
        empty: dict[str, Any] = {"t": None, "servos": {}}
        if not self.path.exists():
            return empty, ""
        try:
            document = self.document()
            parse_calibration(self.path, document, self._profile)
        except Refusal:
            number = 1
            while (aside := self.path.with_name(f"calib.json.damaged-{number}")).exists():
                number += 1
            self.path.replace(aside)  # unread: it may be of any size
            return empty, f"The earlier file could not be used; it was kept as {aside}."
        write_bytes(self._backup, self.path.read_bytes())
        return document, ""


def parse_calibration(path: Path, document: dict[str, Any], profile: Profile) -> Calibration:
    """Check a document that fits SCHEMA against a robot."""
    rows = [_row(path, document["servos"], joint, profile) for joint in profile.joints]
    fold, low, high = np.array(rows, dtype=float).T
    entries = [document["servos"][str(servo)] for servo in profile.ids]
    zeros = {
        index: Zero(
            float(entry["zero_deg"]), fitted=entry.get("zero_from") not in (_KEPT, _BY_HAND)
        )
        for index, entry in enumerate(entries)
        if entry.get("zero_deg") is not None
    }
    offsets = [entry.get("homing_offset") for entry in entries]
    return Calibration(profile, fold, low, high, offsets, zeros)


def _row(path: Path, servos: dict[str, Any], joint: Joint, profile: Profile) -> list[float]:
    field = f"servos.{joint.id}"
    entry = servos.get(str(joint.id))
    if entry is None:
        raise damaged(path, f"{field} ({joint.name}) is missing")
    if entry.get("name", joint.name).lower() != joint.name:
        raise Refusal(
            Code.BAD_CALIBRATION,
            f"{path} calls servo {joint.id} {entry['name'][:40]!r}, but on {profile.name} it is "
            f"{joint.name}. Choose the right robot with --robot, or another FOMO_HOME.",
        )
    home, low, high = entry["home_deg"], entry.get("min_deg"), entry.get("max_deg")
    for key in ("home_deg", "zero_deg"):
        if entry.get(key) is not None and not 0 <= entry[key] <= 360:
            raise damaged(path, f"{field}.{key} is {entry[key]}, outside 0 to 360")
    if low is None and high is None and joint.window is not Window.MEASURED:
        return [home, math.nan, math.nan]
    if low is None or high is None or not 0 <= low < high <= 360:
        raise damaged(
            path,
            f"{field} ({joint.name}) needs min_deg < max_deg in 0 to 360, not {low} and {high}",
        )
    if not low - HOME_SLACK <= home <= high + HOME_SLACK:
        raise damaged(path, f"{field}.home_deg is {home}, outside its window of {low} to {high}")
    return [home, low, high]
