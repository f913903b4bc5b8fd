"""Keep-out zones (rule 12): the table, and the boxes that an owner draws."""

from dataclasses import dataclass

import numpy as np

from fomo_ros.model.kinematics import Vector

TABLE = "table"
BASE_UNDERSIDE = -0.0024  # metres in base_link: the top of a table that the arm stands on
_FAR = 100.0  # metres


@dataclass(frozen=True, eq=False)
class Zone:
    """A box along the axes of the base frame, in metres."""

    name: str
    low: Vector
    high: Vector

    # By value, so that equal zones share one collision model.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Zone) and self._value == other._value

    def __hash__(self) -> int:
        return hash(self._value)

    @property
    def _value(self) -> tuple[str | float, ...]:
        return self.name, *self.low.tolist(), *self.high.tolist()

    @property
    def extent(self) -> str:
        """Where it is, for messages."""
        return f"from {self.low.round(3).tolist()} to {self.high.round(3).tolist()} m"


@dataclass(frozen=True)
class Zones:
    """What the arm must keep out of."""

    table: float | None = BASE_UNDERSIDE  # the height of its top; None if the owner has denied it
    boxes: tuple[Zone, ...] = ()
    contact: bool = True  # whether the arm may work on the table; otherwise that is a wall

    @property
    def solids(self) -> tuple[Zone, ...]:
        """The table, as a box so large that the only way out is up, and then the boxes."""
        if self.table is None:
            return self.boxes
        return (Zone(TABLE, np.full(3, -_FAR), np.array([_FAR, _FAR, self.table])), *self.boxes)
