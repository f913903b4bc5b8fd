"""The band around the table and the arm's own links, in which contact is work (rules 12 and 13).

The model is wrong by centimetres, so a real surface may be anywhere in its band. Lengths are
metres.
"""

from dataclasses import dataclass

from fomo_ros.model.calibration import Calibration
from fomo_ros.model.zones import Zones

TABLE_BAND = 0.05  # to either side
MEASURED_TABLE_BAND = 0.01
INTO_LINK = 0.03
BEFORE_LINK = 0.015  # zeros that are 3° off bring two links this much nearer than they seem
SLOWLY = 0.15  # m/s at which a link may close on a surface in its band


@dataclass(frozen=True)
class Band:
    """How wide the table's is, and how deep a path may go. By default it keeps clear."""

    table: float = TABLE_BAND
    into_links: float = 0.0
    into_table: float = 0.0
    into_table_at_fold: float = 0.0

    @classmethod
    def of(cls, calibration: Calibration, zones: Zones, touches: bool) -> "Band":
        """The band of one arm, for a path that may touch or for one that may not."""
        measured = any(zero.fitted for zero in calibration.zeros.values())
        width = MEASURED_TABLE_BAND if measured else TABLE_BAND
        if not touches:
            return cls(width)
        depth = width if zones.contact else 0.0
        # Without a gripper, a robot has no work to do on the table but to lie down on it.
        grips = any(joint.grips for joint in calibration.profile.joints)
        return cls(width, INTO_LINK, depth if grips else 0.0, depth)
