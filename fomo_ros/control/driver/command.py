"""The legs of one command: checked as they come, played in time, braked when they run out."""

import math
from collections import deque
from itertools import islice

import numpy as np

from fomo_ros.arm.calibration import Calibration
from fomo_ros.arm.path import (
    BRAKING_STEPS,
    MAX_LEG_DEGREES,
    MAX_LEG_STEPS,
    MAX_QUEUED_STEPS,
    STEP,
    Leg,
)
from fomo_ros.arm.profile import Angles
from fomo_ros.arm.rules import check_fit, check_path, check_zeros
from fomo_ros.arm.state import ArmState
from fomo_ros.errors import Code, Refusal

_READY_STEPS = 3 * BRAKING_STEPS
_START_SLACK = 0.3  # degrees: a limp joint's reading wanders while the guard plans


class Command:
    """A path as far as it has arrived, and a cursor that runs along it."""

    def __init__(self, command_id: int) -> None:
        self.id = command_id
        self.step = 0.0
        self.ending: Refusal | None = None  # why it is braking
        self._rows: deque[list[float]] = deque()
        self._first = 0  # the step of _rows[0]
        self._end = 0
        self._whole = False

    @property
    def ready(self) -> bool:
        """Whether enough has arrived to set off."""
        return self._whole or self.ending is not None or self._end >= _READY_STEPS

    @property
    def arrived(self) -> bool:
        """Whether the cursor has come to rest at the end."""
        return self.ready and self.step >= self._end

    def extend(self, leg: Leg, calibration: Calibration, state: ArmState) -> None:
        """Queue a leg, or refuse it."""
        joints = len(state.servos)
        steps, spare = divmod(len(leg.samples_deg) - joints, joints)
        if spare or not 1 <= steps <= MAX_LEG_STEPS or not np.isfinite(leg.samples_deg).all():
            raise _bad_leg(f"it is not 2 to {MAX_LEG_STEPS + 1} rows of {joints} numbers")
        if leg.first_step != self._end or self._whole:
            raise _bad_leg(f"it begins at step {leg.first_step}, not {self._end}")
        if self._end + steps - self.step > MAX_QUEUED_STEPS:
            raise _bad_leg(f"more than {MAX_QUEUED_STEPS * STEP} s would be queued")
        rows = leg.samples_deg.reshape(-1, joints)
        if np.ptp(rows, axis=0).max() > MAX_LEG_DEGREES:
            raise _bad_leg(f"it is longer than {MAX_LEG_DEGREES:.0f}°")
        check_fit(state)
        check_zeros(calibration, state)
        # With the row before, and the rest after, the joins are held to the acceleration too.
        joined = [self._row_before(rows[0], state), *rows, *(rows[-1:] if leg.last else ())]
        check_path(np.array(joined), calibration, state, leg.first_step - 1)
        self._rows.extend(rows[1 if self._rows else 0 :].tolist())
        self._end += steps
        self._whole = leg.last

    def brake(self, reason: Refusal, at_step: int = 0) -> None:
        """Take no more legs, and come to rest at `at_step` or as soon after it as is smooth."""
        if self.ending:
            return
        self.ending = reason
        end = max(at_step, math.ceil(self.step) + BRAKING_STEPS) if self.step else 0
        if end < self._end:
            self._end, self._whole = end, False

    def advance(self, seconds: float) -> list[float]:
        """Move the cursor on, and return the angles there."""
        left, steps = self._end - self.step, seconds / STEP
        if not self._whole and left - steps < BRAKING_STEPS:
            self.brake(_ran_dry())
        if self._whole or left - steps >= BRAKING_STEPS:
            left = max(left - steps, 0.0)
        else:
            # Time along the path slows evenly to nothing, so the arm never leaves the path.
            steps -= max(left - BRAKING_STEPS, 0.0)
            to_rest = 2 * math.sqrt(min(left, BRAKING_STEPS) * BRAKING_STEPS)
            left = max(to_rest - steps, 0.0) ** 2 / (4 * BRAKING_STEPS)
        self.step = self._end - left
        while self._first + 1 < self.step:
            self._rows.popleft()
            self._first += 1
        share = self.step - self._first
        before, after = islice(self._rows, 2)
        return [a + (b - a) * share for a, b in zip(before, after, strict=True)]

    def _row_before(self, start: Angles, state: ArmState) -> Angles:
        if self._rows:
            if not np.allclose(start, self._rows[-1], rtol=0, atol=1e-9):
                raise _bad_leg("it does not begin where the last one ended")
            return np.array(self._rows[-2])
        for servo, angle in zip(state.servos, start, strict=True):
            if not abs(angle - servo.commanded_deg) <= (1e-6 if servo.torque else _START_SLACK):
                raise Refusal(
                    Code.OFF_PATH,
                    f"The path begins with {servo} at {angle:.1f}°, but it is at "
                    f"{servo.commanded_deg:.1f}°. Let the arm come to rest first.",
                )
        return start


def _bad_leg(reason: str) -> Refusal:
    return Refusal(Code.INTERRUPTED, f"Rule 2: the driver refused a leg: {reason}.")


def _ran_dry() -> Refusal:
    return Refusal(
        Code.INTERRUPTED,
        "The guard's legs stopped coming, so the driver braked the arm to rest. "
        "The guard died or was held up; the rest of the command was dropped.",
    )
