"""The simulated G1's legs and battery."""

import cmath
import math
from typing import Any

from fomo_ros.g1.battery import BmsFrame

_CELLS = 13
_CAPACITY = 9 * 3600  # ampere-seconds
_IDLE_CURRENT, _WALKING_CURRENT = 2.1, 5.0  # amperes


class Body:
    """Follows its last velocity for as long as that was given, without slip or inertia."""

    def __init__(self) -> None:
        self.position = 0j  # x + iy, in metres
        self.heading = 0.0  # radians, not wrapped
        self.charge = 0.87
        self._velocity = 0j  # forward + i left
        self._yaw_rate = 0.0
        self._left = 0.0  # seconds

    @property
    def moving(self) -> bool:
        """Whether a velocity is in force."""
        return self._left > 0 and bool(self._velocity or self._yaw_rate)

    def drive(self, vx: float, vy: float, vyaw: float, seconds: float) -> None:
        """Take a velocity in place of the last."""
        self._velocity, self._yaw_rate, self._left = complex(vx, vy), vyaw, seconds

    def advance(self, seconds: float) -> None:
        """Let time pass."""
        self.charge = max(self.charge - self._current() * seconds / _CAPACITY, 0.0)
        walked = min(seconds, self._left)
        turn = self._yaw_rate * walked
        self.position += self._velocity * walked * cmath.rect(1.0, self.heading + turn / 2)
        self.heading += turn
        self._left -= walked

    def odometry(self) -> dict[str, Any]:
        """The fields of a unitree_go/SportModeState. Velocity is in the world's frame."""
        velocity = self._velocity * cmath.rect(1.0, self.heading) if self.moving else 0j
        yaw = math.remainder(self.heading, math.tau)
        return {
            "position": [self.position.real, self.position.imag, 0.75],
            "velocity": [velocity.real, velocity.imag, 0.0],
            "yaw_speed": self._yaw_rate if self.moving else 0.0,
            "imu_state": {
                "quaternion": [math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)],
                "rpy": [0.0, 0.0, yaw],
            },
        }

    def battery(self) -> BmsFrame:
        """The fields of a unitree_hg/BmsState."""
        cell = round(3150 + 1050 * self.charge)  # millivolts
        return {
            "soc": round(100 * self.charge),
            "soh": 98,
            "cycle": 12,
            "current": round(-1000 * self._current()),
            "bmsvoltage": [cell * _CELLS, cell * _CELLS, 0],
            "cell_vol": [cell] * _CELLS + [0] * (40 - _CELLS),
            "temperature": [31, 29, 33, 30] + [0] * 8,
        }

    def _current(self) -> float:
        return _WALKING_CURRENT if self.moving else _IDLE_CURRENT
