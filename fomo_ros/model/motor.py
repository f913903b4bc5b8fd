"""What an STS3215 gives for its error, speed, gain and supply.

It is a spring: its duty is its error times its P gain. Torques are N·m, and angles degrees.
docs/reference/zones.md says where each figure comes from.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from fomo_ros.model.profile import Angles

FACTORY_GAIN = 32
LEROBOT_GAIN = 16
RATED_VOLTS = 7.4
INERTIA = 0.028  # kg·m², of the rotor through its gears
SHARPEST_RAMP = 2230.0  # °/s², with which a servo moves its own goal

_DUTY_PER_RADIAN = 0.166  # for each unit of gain
_TORQUE_PER_VOLT = 0.45  # at full duty, were it as steep there as it is at small ones
_STALL_PER_VOLT = 0.25  # what the data sheets of the 7.4 V and the 12 V servo allow
_DAMPING = 0.0106  # N·m for each °/s, most of it the motor's back EMF
_LOWEST_VOLTS = 3.0  # it has browned out by then, so a lower reading is a false one


@dataclass(frozen=True)
class Fit:
    """The figures that `python -m bench.arm_model` fits to recordings of real arms."""

    delay: float = 0.033  # seconds before the shaft answers a goal
    friction: float = 0.2  # without a load
    raising: float = 2.19  # times the load: the gears' friction grows with it
    lowering: float = 0.003  # and bears it on the way down
    amperes: float = 3.0  # from the supply, at full duty against a standing shaft


FITTED = Fit()


@dataclass(frozen=True)
class Motor:
    """One servo, as its registers describe it."""

    gain: int = FACTORY_GAIN
    volts: float = RATED_VOLTS
    fit: Fit = FITTED

    @staticmethod
    @lru_cache(maxsize=64)
    def of(gain: int, volts: float) -> "Motor":
        """One that is made once, and shared."""
        return Motor(gain, volts)

    @cached_property
    def degrees_per_duty(self) -> float:
        """The error at which it gives all that it has."""
        return math.degrees(1 / (_DUTY_PER_RADIAN * max(self.gain, 1)))

    @cached_property
    def compliance(self) -> float:
        """Degrees of error for each N·m."""
        return self.degrees_per_duty / (_TORQUE_PER_VOLT * max(self.volts, _LOWEST_VOLTS))

    @cached_property
    def lag(self) -> float:
        """Seconds by which a free shaft trails a goal that moves evenly."""
        return self.fit.delay + _DAMPING * self.compliance

    @property
    def stall_torque(self) -> float:
        """The most that it gives."""
        return _STALL_PER_VOLT * self.volts

    @property
    def free_speed(self) -> float:
        """The °/s at which it turns at full duty, without a load."""
        return _TORQUE_PER_VOLT * self.volts / _DAMPING

    def torque(self, duty: float, speed: float = 0.0) -> float:
        """What it gives at a duty of -1 to 1, turning at `speed` °/s."""
        torque = duty * self.degrees_per_duty / self.compliance - _DAMPING * speed
        return max(-self.stall_torque, min(torque, self.stall_torque))

    def current(self, errors: Angles, speeds: Angles) -> Angles:
        """The amperes that it reports: the motor's, for the share of the time that it is driven."""
        duty = np.clip(errors / self.degrees_per_duty, -1.0, 1.0)
        turning = _DAMPING * speeds * self.compliance / self.degrees_per_duty
        amperes: Angles = self.fit.amperes * np.abs(duty * (duty - turning))
        return amperes
