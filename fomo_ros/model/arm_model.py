"""What the arm model foresees, for whoever plans or judges a path. Angles are servo degrees."""

from functools import lru_cache

import numpy as np

from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.motor import SHARPEST_RAMP, Motor
from fomo_ros.model.profile import Angles
from fomo_ros.model.statics import Statics
from fomo_ros.vocabulary.state import DriverState

SUSTAINED = 0.8  # of its stall torque: a servo that is asked for more lets go after 2 s
_UNFOLDING = (10.0, 30.0)  # degrees from the fold over which the stops cease to bear the weight


class ArmModel:
    """One calibrated arm. Gains, supply and what has been learnt come with the driver's state."""

    def __init__(self, chain: Chain, calibration: Calibration) -> None:
        self.calibration = calibration
        self.statics = Statics(chain, Units.of(calibration.profile, calibration))
        lifts = np.array([joint.lifts for joint in calibration.profile.joints])
        self._lifts = lifts if lifts.any() else calibration.profile.folds

    @staticmethod
    @lru_cache(maxsize=8)
    def of(chain: Chain, calibration: Calibration) -> "ArmModel":
        """A model that is made once, and shared."""
        return ArmModel(chain, calibration)

    def sag(self, rows: Angles, state: DriverState, lowered: bool = False) -> Angles:
        """What to add to each row of goals for where the shafts come to rest.

        That is lowest for a joint that has raised its load. Friction leaves one that has
        `lowered` it higher, and any other is between the two.
        """
        known, loads = state.estimate, self.statics.at(rows)
        load = loads.laden(known.payload_kg)
        if lowered:
            torque = known.lowering * load - np.clip(load, -known.friction, known.friction)
        else:
            torque = known.raising * load + np.clip(load, -known.friction, known.friction)
        sag: Angles = torque * [motor.compliance for motor in _motors(state)] * self.unfolded(rows)
        return sag

    def lag(self, state: DriverState) -> Angles:
        """Seconds by which each shaft trails a goal that moves."""
        return np.array([motor.lag * state.estimate.lag for motor in _motors(state)])

    def top_speeds(self, rows: Angles, speeds: Angles, state: DriverState) -> Angles:
        """The °/s that each servo can keep up at each row, going the way of `speeds`."""
        motors, against = _motors(state), -self._borne(rows) * np.sign(speeds)
        lifted = (against / [each.stall_torque for each in motors]).clip(0, SUSTAINED)
        top: Angles = SUSTAINED * (1 - lifted) * [each.free_speed for each in motors]
        return top

    def braking(self, pose: Angles, state: DriverState) -> Angles:
        """The °/s² with which each servo can stop what it is lowering."""
        loads, payload = self.statics.at(pose[np.newaxis]), state.estimate.payload_kg
        load = np.abs(loads.laden(payload))
        stall = np.array([motor.stall_torque for motor in _motors(state)])
        spare = np.maximum(stall - load, (1 - SUSTAINED) * stall)
        braking: Angles = np.minimum(np.degrees(spare / loads.inertia(payload))[0], SHARPEST_RAMP)
        return braking

    def windup(self, state: DriverState) -> Angles:
        """How far each shaft would spring on, if what holds it back gave way."""
        held = zip(state.servos, _motors(state), strict=True)
        return np.array([-servo.external_torque * motor.compliance for servo, motor in held])

    def holds(self, state: DriverState) -> float:
        """The N·m that a servo can keep up on this supply."""
        return SUSTAINED * min(motor.stall_torque for motor in _motors(state))

    def may_strain(self, state: DriverState) -> bool:
        """Whether there could be a pose that it cannot hold."""
        return not self.statics.most_weight <= self.holds(state)

    def strain(self, rows: Angles, state: DriverState) -> Angles:
        """Each joint's load, as a share of what it can hold (rule 8); or 0 if none can reach 1."""
        if not self.may_strain(state):
            return np.zeros_like(rows)
        strain: Angles = np.abs(self._borne(rows)) / self.holds(state)
        return strain

    def unfolded(self, rows: Angles) -> Angles:
        """A column: from 0 where the fold bears the arm's weight, to 1 where the servos do."""
        away = np.abs(rows - self.calibration.home) * self._lifts
        shares: Angles = np.interp(away.max(axis=1, keepdims=True), _UNFOLDING, (0.0, 1.0))
        return shares

    def _borne(self, rows: Angles) -> Angles:
        """The N·m of the arm's weight that the servos bear, and the fold does not."""
        shares = self.unfolded(rows)
        return self.statics.at(rows).weight * shares if shares.any() else np.zeros_like(rows)


def _motors(state: DriverState) -> list[Motor]:
    return [Motor.of(servo.gain, servo.voltage) for servo in state.servos]
