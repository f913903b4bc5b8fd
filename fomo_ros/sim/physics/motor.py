"""An STS3215's motor: torque, current and heat from its duty.

The figures are Rhoban's fit of the 7.4 V servo (bam, feetech_sts3215_7_4V/m1), at the output
shaft. Nothing here is shared with the guard's arm model, which this is there to judge.
"""

import math
from typing import NamedTuple

INERTIA = 0.028  # kg·m²
FRICTION = 0.052  # N·m
VISCOSITY = 0.059  # N·m·s
GEARS = 345  # turns of the motor for one of the shaft, in a follower
AMBIENT = 30.0  # °C

_FULL_DUTY = 0.97
# The fit is linear, and holds for small errors only. Bending it toward this many N·m for each
# volt of supply gives the data sheet's stall torque, 0.25 a volt.
_SATURATION = 0.27
# Guesses, for a servo of 55 g in a plastic bracket.
_HEAT_CAPACITY = 40.0  # J/K
_THERMAL_RESISTANCE = 12.0  # K/W


class Motor(NamedTuple):
    """A winding, as seen through its gears."""

    torque_constant: float  # N·m/A, and V·s/rad
    ohms: float

    def geared(self, gears: int) -> "Motor":
        """The same winding behind other gears."""
        return self._replace(torque_constant=self.torque_constant * gears / GEARS)

    def drive(self, duty: float, volts: float, speed: float) -> tuple[float, float, float]:
        """At a duty of -1 to 1 and a speed in rad/s: N·m if it stood, N·m·s of braking, amperes."""
        constant, applied = self.torque_constant, volts * max(min(duty, _FULL_DUTY), -_FULL_DUTY)
        amperes = (applied - constant * speed) / self.ohms
        bend = amperes * self.ohms * _TORQUE_PER_VOLT / (_SATURATION * volts) if volts else 0.0
        per_volt = constant / self.ohms * (math.tanh(bend) / bend if bend else 1.0)
        return per_volt * applied, per_volt * constant, amperes

    def warmed(self, celsius: float, amperes: float, seconds: float) -> float:
        """Its temperature a moment later."""
        watts = amperes * amperes * self.ohms - (celsius - AMBIENT) / _THERMAL_RESISTANCE
        return celsius + watts * seconds / _HEAT_CAPACITY


MOTOR_7V4 = Motor(1.21, 2.68)
# Nobody has published a fit. This one has the same torque for a volt, and the data sheet's 45 rpm.
MOTOR_12V = Motor(2.34, 5.18)
_TORQUE_PER_VOLT = MOTOR_7V4.torque_constant / MOTOR_7V4.ohms
