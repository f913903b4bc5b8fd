"""The driver's state, with its angles as arrays for the rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fomo_ros.model.profile import Angles
from fomo_ros.vocabulary.state import DriverState


@dataclass(frozen=True)
class ArmState(DriverState):
    """The whole arm at one instant."""

    @cached_property
    def measured(self) -> Angles:
        """Where the joints are."""
        return np.array([servo.position_deg for servo in self.servos])

    @cached_property
    def commanded(self) -> Angles:
        """Where the next path must start: the last goal, or the reading of a limp joint."""
        return np.array([servo.commanded_deg for servo in self.servos])

    @property
    def offsets(self) -> list[int]:
        """The servos' homing offsets."""
        return [servo.offset for servo in self.servos]
