"""Planning scenes of a healthy arm, with no driver behind them."""

from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.state import CommandState, ServoState
from support.robots import model


def scene_of(robot="so101", zones=None, at=None, calibration=None):
    """The arm at rest at these servo degrees, or at home."""
    calibration = calibration or model(robot).calibration
    angles = calibration.home if at is None else at
    servos = tuple(
        ServoState(
            joint.name,
            joint.id,
            fresh=True,
            position_deg=float(angle),
            commanded_deg=float(angle),
            voltage=7.4,
            temperature=30,
            min_limit_deg=0,
            max_limit_deg=360,
            max_voltage=8,
        )
        for joint, angle in zip(calibration.profile.joints, angles, strict=True)
    )
    state = ArmState(True, "", 1, True, servos, CommandState())
    return PlanningScene(calibration, state, zones or Zones(table=None), model(robot).chain)
