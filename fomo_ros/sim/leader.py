"""A simulated leader arm in a hand that waves, and then presses it down through the table."""

import math
from collections.abc import Callable

import numpy as np

from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.sim.servos.servo import SimServo

# Seconds, and degrees from the middle of each joint's range. It begins and ends in the fold.
_WAVE = (
    (2.0, (0, -20, 10, 20, 0, -45)),
    (3.2, (-45, -10, 0, 10, -60, 40)),
    (4.6, (45, -10, 0, 10, 60, -45)),
    (5.8, (0, -10, 10, 30, 0, -20)),
    (7.0, (0, 55, 0, 35, 0, -20)),
    (8.0, (-15, 55, 0, 35, 0, -20)),
    (9.2, (0, -20, 10, 20, 0, -45)),
)
_FOLDED_AT, PERIOD = 11.0, 12.0  # seconds
_HORNS = (9, -14, 6, 11, -8, 17)  # degrees by which each sits otherwise than the follower's


class LeaderBus(SimBus):
    """Limp servos with LeRobot's ranges in their registers.

    `hand` takes the seconds since the first request, and gives the pose as a follower's degrees.
    """

    def __init__(
        self,
        profile: Profile,
        hand: Callable[[float], Angles] | None = None,
        record: int | None = 0,
    ) -> None:
        self._hand = hand or waving(profile)
        self._horns = np.resize(_HORNS, len(profile.joints))
        self._began: float | None = None
        servos = []
        for joint, degrees, horn in zip(profile.joints, self._hand(0), self._horns, strict=True):
            servo = SimServo(joint.id, degrees + horn)
            if joint.sim_travel or joint.id != 5:
                low, high = joint.sim_travel or (90, 270)
                servo.set(Register.MIN_LIMIT, round((low + horn) / DEGREES_PER_TICK))
                servo.set(Register.MAX_LIMIT, round((high + horn) / DEGREES_PER_TICK))
            else:
                servo.set(Register.OFFSET, round(horn / DEGREES_PER_TICK))
            servos.append(servo)
        super().__init__(servos, record=record)

    def receive(self, data: bytes, now: float) -> None:
        """Take bytes from the host, with the arm where the hand has it by now."""
        self._began = now if self._began is None else self._began
        pose = self._hand(now - self._began) + self._horns
        for servo, degrees in zip(self.servos, pose, strict=True):
            servo.move_by_hand(degrees)
        super().receive(data, now)


def waving(profile: Profile) -> Callable[[float], Angles]:
    """The hand of `fomo teleop --sim`."""
    truth = true_calibration(profile)
    middle = np.nan_to_num((truth.measured_low + truth.measured_high) / 2, nan=180)
    times = [0.0, *(time for time, _ in _WAVE), _FOLDED_AT, PERIOD]
    waved = [middle + np.resize(pose, len(middle)) for _, pose in _WAVE]
    poses = np.array([truth.fold, *waved, truth.fold, truth.fold])

    def hand(seconds: float) -> Angles:
        share, index = math.modf(np.interp(seconds % PERIOD, times, range(len(times))))
        here, following = poses[int(index)], poses[min(int(index) + 1, len(poses) - 1)]
        pose: Angles = here + (following - here) * (1 - math.cos(math.pi * share)) / 2
        return pose

    return hand
