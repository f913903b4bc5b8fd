"""Everything that a whole path is judged by, as it stood at one instant."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fomo_ros.arm import rules
from fomo_ros.arm.calibration import Calibration, Units
from fomo_ros.arm.kinematics import Chain
from fomo_ros.arm.path import STEP
from fomo_ros.arm.profile import Angles, Profile
from fomo_ros.arm.state import ArmState
from fomo_ros.arm.zones import Zones, first_intrusion
from fomo_ros.errors import Code


@dataclass(frozen=True, eq=False)
class PlanningScene:
    """It never changes, so a path may be planned on another thread."""

    calibration: Calibration
    state: ArmState
    zones: Zones
    chain: Chain

    @property
    def profile(self) -> Profile:
        """The kind of robot."""
        return self.calibration.profile

    @cached_property
    def units(self) -> Units:
        """Servo degrees to radians and back."""
        return Units.of(self.profile, self.calibration)

    @cached_property
    def window(self) -> tuple[Angles, Angles]:
        """Each joint's lowest and highest angle."""
        return rules.windows(self.calibration, self.state)

    def check(self, rows: Angles) -> None:
        """Refuse a path, from rest to rest, that breaks any rule."""
        from_rest_to_rest = np.vstack([rows[:1], rows, rows[-1:]])
        rules.check_path(from_rest_to_rest, self.calibration, self.state, first_step=-1)
        hot = rules.hot_servos(self.state)
        if hot and not rules.near_home(self.calibration, rows[-1]):
            raise rules.PathRefusal(Code.OVERHEATED, rules.overheated(hot), rows[-1])
        if refusal := self.intrusion(rows):
            raise refusal

    def intrusion(self, rows: Angles) -> rules.PathRefusal | None:
        """The refusal of a path that takes a link into a keep-out zone (rule 12)."""
        found = self.zones and first_intrusion(self.zones, self.chain, self.units.radians(rows))
        if not found:
            return None
        return rules.PathRefusal(
            Code.KEEP_OUT,
            f"Rule 12: {found.link} would {'go deeper into' if found.deeper else 'enter'} the "
            f"keep-out zone {found.zone!r} at {found.row * STEP:.2f} s, by up to "
            f"{found.depth * 1000:.0f} mm. Choose another way, or change zones.yaml.",
            rows[found.row],
        )

    def margin(self, rows: Angles) -> tuple[float, str]:
        """How close a joint that moves comes to the end of its window, and which one does.

        Where a joint starts, and home, which is often on a stop, say nothing about the command.
        """
        low, high = self.window
        here, home = rows[0], self.calibration.home
        lowest, highest = rows.min(axis=0), rows.max(axis=0)
        down = np.where(lowest < np.minimum(here, home) - 0.01, lowest - low, np.inf)
        up = np.where(highest > np.maximum(here, home) + 0.01, high - highest, np.inf)
        margins = np.minimum(down, up)
        if np.isinf(margins).all():
            moves = highest - lowest > 0.01
            at_end = np.minimum(rows[-1] - low, high - rows[-1])
            margins = np.where(moves | ~moves.any(), at_end, np.inf)
        index = int(margins.argmin())
        return float(margins[index]), self.profile.names[index]
