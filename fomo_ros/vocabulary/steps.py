"""The actions of `move` that speak of places, in metres in base_link and degrees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from fomo_ros.vocabulary import limits
from fomo_ros.vocabulary.arguments import argument, arguments
from fomo_ros.vocabulary.limits import mistake


class StepKind(NamedTuple):
    """An action, as its tool offers it."""

    description: str
    needs: str = "gripper"


KINDS = {
    "reach": StepKind("Take the $tip to a point.", needs=""),
    "grip": StepKind("Open or close."),
    "pick": StepKind("Open, come from above, close and lift."),
    "place": StepKind(
        "Lower what is held until it meets a surface, and let go. In a bowl, give each "
        "thing a spot of its own."
    ),
    "push": StepKind("Slide a thing along the table."),
}
FURTHEST = 5.0  # metres along an axis: anything more was meant in other units
HIGHEST = 1.0  # metres above the table, likewise
_WAYS_TO_SAY_WHERE = ("point", "by", "pixel")
_RANGES = dict.fromkeys(("pitch", "roll", "yaw"), (-180, 180)) | {"open": (0, 100), "width": (0, 1)}
_MIDDLE = "[x, y, z] of the thing's middle; z 0: on the table."
_PIXEL = "Or [u, v] of it in the last photo."
HEIGHT = "Of what a pixel shows, in metres above the table, if you know it."


@dataclass(frozen=True)
class Spot:
    """A place, as a point or as a pixel of the last photo."""

    point: Sequence[float] = argument((), "")
    pixel: Sequence[float] = argument((), "")
    height: float | None = argument(None, "")

    def __post_init__(self) -> None:
        for name in ("point", "pixel"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @classmethod
    def of(cls, given: "Spot | Sequence[float]") -> "Spot":
        """[u, v] is a pixel, and [x, y, z] a point."""
        if isinstance(given, Spot):
            return given
        return cls(pixel=given) if len(given) == 2 else cls(point=given)

    def check(self, field: str) -> None:
        """Refuse numbers that cannot be meant."""
        limits.check_coordinates(f"{field}.pixel", self.pixel, "u, v")
        _check_metres(f"{field}.point", self.point)
        if self.height is not None:
            if not self.pixel:
                raise mistake(f"{field}.height", "it goes with a pixel; a point has its own z")
            if self.height > HIGHEST:
                raise mistake(f"{field}.height", f"that is above {HIGHEST:g} m; use metres")
            limits.check_between(f"{field}.height", self.height, 0, HIGHEST)


@dataclass(frozen=True)
class Step:
    """One of KINDS, or the way "home" after one. Each takes only the fields that name it."""

    kind: str
    point: Sequence[float] = argument(
        (), reach="[x, y, z] in metres: x forward, y left, z up.", pick=_MIDDLE, place=_MIDDLE
    )
    by: Sequence[float] = argument((), reach="Or [dx, dy, dz] from here, keeping the pitch.")
    pixel: Sequence[float] = argument(
        (),
        reach="Or [u, v] in the last photo: 2 cm above what it shows, unless it has a height.",
        pick=_PIXEL,
        place="Or [u, v] of what to put it on.",
    )
    height: float | None = argument(None, reach=HEIGHT, pick="", place="")
    pitch: float | None = argument(  # beyond -90 it faces the base
        None, reach="Degrees: 0 level, -90 down. Default: any.", pick="", place=""
    )
    roll: float | None = argument(  # the joint's own angle, as ROS counts it
        None, needs="gripper", reach="Of the wrist, in degrees.", pick="", place=""
    )
    yaw: float | None = argument(None, pick="Or degrees about z of the thing's sides.")
    straight: bool = argument(False, shown=None, reach="Keep to the line.")
    open: float | None = argument(
        None,
        required_by="grip",
        grip="Per cent; 0 closes.",
        pick="Per cent, for a thing over 4 cm wide.",
    )
    start: Spot = argument(
        Spot(), name="from", required_by="push", push="The thing: its middle, or a pixel of it."
    )
    end: Spot = argument(Spot(), name="to", required_by="push", push="Where it is to stand.")
    width: float = 0.0  # of the thing, in metres, where a photo has shown it
    speed_dps: float = 0.0  # 0: the default

    def __post_init__(self) -> None:
        if self.kind not in (kinds := (*KINDS, "home")):
            raise mistake("kind", f"{self.kind[:40]!r} is not one of {', '.join(kinds)}")
        for name in _WAYS_TO_SAY_WHERE:  # a script may well give numpy's arrays
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for name in ("start", "end"):
            object.__setattr__(self, name, Spot.of(getattr(self, name)))
        self._check_fields()
        for name, spot in (("from", self.start), ("to", self.end)) if self.kind == "push" else ():
            if bool(spot.point) == bool(spot.pixel):
                raise mistake(f"push.{name}", "give either point or pixel")
            spot.check(f"push.{name}")
        Spot(self.point, self.pixel, self.height).check(self.kind)
        _check_metres(f"{self.kind}.by", self.by)
        for name, (low, high) in _RANGES.items():
            if (value := getattr(self, name)) is not None:
                limits.check_between(f"{self.kind}.{name}", value, low, high)
        limits.check_between("speed", self.speed_dps, 0, math.inf)
        if self.yaw is not None and self.roll is not None:
            raise mistake(self.kind, "give roll or yaw, not both")

    @property
    def has_pixel(self) -> bool:
        """Whether it needs the last photo."""
        return bool(self.pixel or self.start.pixel or self.end.pixel)

    def _check_fields(self) -> None:
        allowed = arguments(Step, self.kind)
        declared = (each for each in fields(self) if each.metadata)
        given = [each.name for each in declared if getattr(self, each.name) != each.default]
        places = [name for name in _WAYS_TO_SAY_WHERE if name in allowed]
        if foreign := [name for name in given if name not in allowed]:
            takes = ", ".join(each.name or name for name, each in allowed.items()) or "only a speed"
            raise mistake(f"{self.kind}.{foreign[0]}", f"{self.kind} takes {takes}")
        if places and sum(name in given for name in places) != 1:
            raise mistake(self.kind, f"give either {' or '.join(places)}")
        for name, each in allowed.items():
            if each.required_by == self.kind and name not in given:
                raise mistake(self.kind, f"give {each.name or name}")


def _check_metres(field: str, metres: Sequence[float]) -> None:
    limits.check_coordinates(field, metres, "x, y, z")
    if any(abs(value) > FURTHEST for value in metres):
        raise mistake(field, f"that is beyond {FURTHEST:g} m; use metres")
