"""Keep-out zones (rule 12): the table, and the boxes that an owner draws."""

from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class Zones:
    """What the arm must keep out of. False if that is nothing."""

    table: float | None = None  # the height of its top
    boxes: tuple[Zone, ...] = ()
    no_table: bool = False  # the owner says that there is none, so none is assumed

    def __bool__(self) -> bool:
        return self.table is not None or bool(self.boxes)

    @property
    def drawn_by_owner(self) -> bool:
        """Whether there is more than the table that an arm has by default."""
        moved = self.table is not None and abs(self.table - BASE_UNDERSIDE) > 0.0005
        return moved or bool(self.boxes)

    def with_table(self) -> "Zones":
        """These zones, with a table under the base unless the owner has said otherwise."""
        said = self.no_table or self.table is not None
        return self if said else replace(self, table=BASE_UNDERSIDE)

    @property
    def solids(self) -> tuple[Zone, ...]:
        """The table, as a box so large that the only way out is up, and then the boxes."""
        if self.table is None:
            return self.boxes
        return (Zone(TABLE, np.full(3, -_FAR), np.array([_FAR, _FAR, self.table])), *self.boxes)
