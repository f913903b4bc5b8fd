"""The validator's rules 12 and 13, for judging poses with no arm at hand."""

from fomo_ros.model.calibration import Calibration
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.state import CommandState

_NO_SERVOS = ArmState(False, "", 0, False, (), CommandState())


def space_of(calibration: Calibration, zones: Zones, chain: Chain) -> PlanningScene:
    """A scene that can say what collides, and nothing that depends on the servos."""
    return PlanningScene(calibration, _NO_SERVOS, zones, chain)
