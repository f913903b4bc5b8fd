"""Where the real shafts may be while a stream's goals are elsewhere: they sag, trail and swing."""

import math
from dataclasses import replace

import numpy as np

from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles
from fomo_ros.safety.proximity import COASTING, Shafts
from fomo_ros.safety.validator import PlanningScene

_SAG_LASTS = 0.5  # seconds
_SAG_HOLDS_FOR = 10.0  # degrees
_SWING_FADES = 0.3  # seconds
_FLUNG = (150.0, 240.0)  # °/s over which even a smooth stream comes to shake the arm
_OVERSHOOT = 0.04  # seconds of its speed by which a shaft passes a goal that stops
_CALM_SWING = 0.5  # of a shaken arm's
_SAGS = 0.3  # degrees from its goal at which a joint that rests shows the arm not to be rigid
_HEAVY = 1.2  # times the weight in the URDF
_RESTING = 3.0  # °/s


class ShaftModel:
    """For one stream."""

    def __init__(self, joints: int) -> None:
        self._sag: Angles = np.zeros(joints)
        self._braking: Angles = np.zeros(joints)
        self._sag_pose: Angles = np.zeros(joints)
        self._lowered, self._compliant = True, False
        self._swing: Angles = np.zeros(joints)  # °/s: how fast each joint has lately been
        self._sag_at = self._swing_at = -math.inf

    def foreseen(self, scene: PlanningScene, recent: Angles, rough: float, now: float) -> Shafts:
        """When the goals are at the second of two `recent` rows, in a stream so `rough`."""
        faded = self._swing * math.exp((self._swing_at - now) / _SWING_FADES)
        self._swing, self._swing_at = np.maximum(faded, np.abs(recent[1] - recent[0]) / STEP), now
        if not self._compliant:
            errors = np.abs(scene.state.commanded - scene.state.measured) * scene.profile.folds
            self._compliant = bool(((errors > _SAGS) & (self._swing < _RESTING)).any())
        lowered = rough < 0.5  # friction holds up a load that is lowered, until that is shaken
        moved = np.abs(recent[1] - self._sag_pose).max() > _SAG_HOLDS_FOR
        if moved or now - self._sag_at > _SAG_LASTS or lowered != self._lowered:
            state = scene.state
            if self._compliant and lowered:  # nothing says that its gears will bear its weight
                lowering = max(state.estimate.lowering, _HEAVY)
                known = replace(state.estimate, lowering=lowering, friction=0.0)
                state = replace(state, estimate=known)
            self._sag = scene.arm_model.sag(recent[1:], state, lowered)[0]
            self._braking = scene.arm_model.braking(recent[1], scene.state)
            self._sag_at, self._sag_pose, self._lowered = now, recent[1], lowered
        flung = (self._swing[scene.profile.folds].max() - _FLUNG[0]) / (_FLUNG[1] - _FLUNG[0])
        rough = min(max(rough, float(flung)), 1.0)
        astray = np.radians(self._swing * (self._swing / (2 * self._braking) + _OVERSHOOT))
        poses = [recent[1] + self._sag, scene.state.measured]
        if self._compliant:
            speeds = np.array([servo.speed_dps for servo in scene.state.servos])
            poses.append(poses[-1] + speeds * COASTING + scene.arm_model.windup(scene.state))
        return Shafts(
            scene.units.radians(np.array(poses)),
            astray,
            max(rough, _CALM_SWING * self._compliant),
            rough,
        )
