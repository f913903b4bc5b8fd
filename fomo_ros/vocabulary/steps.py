"""The actions of `move` that speak of places, in metres in base_link and degrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

StepKind = Literal["reach", "grip", "pick", "place"]


@dataclass(frozen=True)
class Step:
    """One of them. Each kind takes only its own fields."""

    kind: str
    point: Sequence[float] = ()
    by: Sequence[float] = ()  # reach: from where the tip is
    pixel: Sequence[float] = ()  # pick, place: in the last photo
    pitch: float | None = None  # 0 is level, -90 is down
    roll: float | None = None
    straight: bool = False  # reach: keep to the line
    open: float | None = None  # grip: per cent
    speed_dps: float = 0.0  # 0: the default
