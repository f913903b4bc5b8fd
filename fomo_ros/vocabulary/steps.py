"""The actions of `move` that speak of places, in metres in base_link and degrees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.limits import mistake

StepKind = Literal["reach", "grip", "pick", "place", "home"]

FURTHEST = 5.0  # metres along an axis: anything more was meant in other units
_PLACES = {"reach": ("point", "by"), "pick": ("point", "pixel"), "place": ("point", "pixel")}
_OPTIONS = {
    "reach": ("pitch", "roll", "straight"),
    "grip": ("open",),
    "pick": ("pitch", "roll", "open"),
    "place": ("pitch", "roll"),
    "home": (),
}


@dataclass(frozen=True)
class Step:
    """A reach, grip, pick or place, or the way home after one. Each takes only its own fields."""

    kind: str
    point: Sequence[float] = ()  # reach: the tip; pick, place: the middle of the thing
    by: Sequence[float] = ()  # reach: from where the tip is
    pixel: Sequence[float] = ()  # pick, place: in the last photo
    pitch: float | None = None  # 0 is level, -90 is down, and beyond that it faces the base
    roll: float | None = None  # the wrist's own angle, as ROS counts it
    straight: bool = False  # reach: keep to the line
    open: float | None = None  # per cent; pick: how far to open first
    speed_dps: float = 0.0  # 0: the default

    def __post_init__(self) -> None:
        limits.check_choice("kind", self.kind or " ", StepKind)
        for name in ("point", "by", "pixel"):  # a script may well give numpy's arrays
            object.__setattr__(self, name, tuple(getattr(self, name)))
        self._check_fields()
        limits.check_coordinates(f"{self.kind}.pixel", self.pixel, "u, v")
        for name, metres in (("point", self.point), ("by", self.by)):
            limits.check_coordinates(f"{self.kind}.{name}", metres, "x, y, z")
            if any(abs(value) > FURTHEST for value in metres):
                raise mistake(f"{self.kind}.{name}", f"that is beyond {FURTHEST:g} m; use metres")
        for name, low, high in (("pitch", -180, 180), ("roll", -180, 180), ("open", 0, 100)):
            if (value := getattr(self, name)) is not None:
                limits.check_between(f"{self.kind}.{name}", value, low, high)
        limits.check_between("speed", self.speed_dps, 0, math.inf)

    def _check_fields(self) -> None:
        given = [name for name in ("point", "by", "pixel") if getattr(self, name)]
        given += [name for name in ("pitch", "roll", "open") if getattr(self, name) is not None]
        given += ["straight"] if self.straight else []
        places = _PLACES.get(self.kind, ())
        allowed = (*places, *_OPTIONS[self.kind])
        if foreign := [name for name in given if name not in allowed]:
            takes = ", ".join(allowed) or "only a speed"
            raise mistake(f"{self.kind}.{foreign[0]}", f"{self.kind} takes {takes}")
        if places and sum(name in given for name in places) != 1:
            raise mistake(self.kind, f"give either {' or '.join(places)}")
        if self.kind == "grip" and self.open is None:
            raise mistake("grip", "give open, in per cent; 0 closes")
