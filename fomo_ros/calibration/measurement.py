"""What a sweep by hand, typed ends or another program's file says about an arm."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fomo_ros.model.calibration import Zero
from fomo_ros.vocabulary.errors import Code, Refusal

MAX_SPAN = 350.0  # degrees; more is a joint without stops, or one that crossed the seam

# The lowest and highest angle by a joint's index; None for a joint that spins freely.
Ranges = Mapping[int, tuple[float, float] | None]


@dataclass(frozen=True)
class Measurement:
    """The ranges of some joints, and how they were found."""

    ranges: Ranges
    method: str  # "manual", "typed", or "imported:" and a file's name
    zeros: Mapping[int, Zero] = field(default_factory=dict)  # those that came with them

    @property
    def imported(self) -> bool:
        """Whether it is from a file."""
        return self.method.startswith("imported:")


def not_calibrated(reason: str) -> Refusal:
    """The refusal of a measurement."""
    return Refusal(Code.BAD_CALIBRATION, f"Not calibrated, and nothing was changed: {reason}")
