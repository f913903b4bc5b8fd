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
    "place": StepKind("Lower what is held, as into a bowl, and let go."),
}
FURTHEST = 5.0  # metres along an axis: anything more was meant in other units
_WAYS_TO_SAY_WHERE = ("point", "by", "pixel")
_MIDDLE = "[x, y, z] of the thing's middle; z 0: on the table."
_PIXEL = "Or [u, v] of it in the last photo."


@dataclass(frozen=True)
class Step:
    """One of KINDS, or the way "home" after one. Each takes only the fields that name it."""

    kind: str
    point: Sequence[float] = argument(
        (), reach="[x, y, z] in metres: x forward, y left, z up.", pick=_MIDDLE, place=_MIDDLE
    )
    by: Sequence[float] = argument((), reach="Or [dx, dy, dz] from here, keeping the pitch.")
    pixel: Sequence[float] = argument((), pick=_PIXEL, place=_PIXEL)
    pitch: float | None = argument(  # beyond -90 it faces the base
        None, reach="Degrees: 0 level, -90 down. Default: any.", pick="", place=""
    )
    roll: float | None = argument(  # the joint's own angle, as ROS counts it
        None, needs="gripper", reach="Of the wrist, in degrees.", pick="", place=""
    )
    straight: bool = argument(False, shown=None, reach="Keep to the line.")
    open: float | None = argument(
        None,
        required_by="grip",
        grip="Per cent; 0 closes.",
        pick="Per cent, for a thing over 4 cm wide.",
    )
    speed_dps: float = 0.0  # 0: the default

    def __post_init__(self) -> None:
        if self.kind not in (kinds := (*KINDS, "home")):
            raise mistake("kind", f"{self.kind[:40]!r} is not one of {', '.join(kinds)}")
        for name in _WAYS_TO_SAY_WHERE:  # a script may well give numpy's arrays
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
        allowed = arguments(Step, self.kind)
        declared = (each for each in fields(self) if each.metadata)
        given = [each.name for each in declared if getattr(self, each.name) != each.default]
        places = [name for name in _WAYS_TO_SAY_WHERE if name in allowed]
        if foreign := [name for name in given if name not in allowed]:
            takes = ", ".join(allowed) or "only a speed"
            raise mistake(f"{self.kind}.{foreign[0]}", f"{self.kind} takes {takes}")
        if places and sum(name in given for name in places) != 1:
            raise mistake(self.kind, f"give either {' or '.join(places)}")
        for name, each in allowed.items():
            if each.required_by == self.kind and name not in given:
                raise mistake(self.kind, f"give {each.name or name}")
