"""The legs of one command: checked as they come, played in time, braked when they run out."""

import math
from collections import deque
from itertools import islice

import numpy as np

from fomo_ros.model.calibration import Calibration
from fomo_ros.model.path import (
    BRAKING_STEPS,
    MAX_LEG_DEGREES,
    MAX_LEG_STEPS,
    MAX_QUEUED_STEPS,
    STEP,
    Leg,
    Touch,
)
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.safety.rules import check_fit, check_path, check_unlocked, check_zeros
from fomo_ros.vocabulary.errors import Code, Refusal

_READY_STEPS = 3 * BRAKING_STEPS
_LINGER = 0.15  # seconds for which a stream at rest waits for another leg
_START_SLACK = 0.3  # degrees: a limp joint's reading wanders while the guard plans


class Command:
    """A path as far as it has arrived, and a cursor that runs along it."""

    def __init__(self, command_id: int, calibration: Calibration, streamed: bool) -> None:
        self.id = command_id
        self.calibration = calibration  # as it was when the command began
        self.streamed = streamed
        self.step = 0.0
        self.leg_step = 0  # where its newest streamed leg began
        self.ending: Refusal | None = None  # why it is braking
        self._rows: deque[list[float]] = deque()
        self._touches: deque[tuple[int, Touch]] = deque()  # and the steps at which they end
        self._first = 0  # the step of _rows[0]
        self._end = 0
        self._whole = False  # the rows end at rest
        self._rested = 0.0  # seconds

    @property
    def ready(self) -> bool:
        """Whether enough has arrived to set off."""
        return self._whole or self.ending is not None or self._end >= _READY_STEPS

    @property
    def arrived(self) -> bool:
        """Whether the cursor has come to rest at the end."""
        return self.ready and self.step >= self._end

    @property
    def played(self) -> bool:
        """Whether it has arrived, and no more is to be expected."""
        return self.arrived and (not self.streamed or self._rested >= _LINGER)

    @property
    def touch(self) -> Touch:
        """What the leg under the cursor says of contact."""
        while len(self._touches) > 1 and self._touches[0][0] < self.step:
            self._touches.popleft()
        return self._touches[0][1] if self._touches else ""

    def extend(self, leg: Leg, state: ArmState) -> None:
        """Queue a leg, or refuse it. A streamed leg that comes too late is passed over."""
        joints, most = len(state.servos), MAX_QUEUED_STEPS if self.streamed else MAX_LEG_STEPS
        steps, spare = divmod(len(leg.samples_deg) - joints, joints)
        if spare or not 1 <= steps <= most or not np.isfinite(leg.samples_deg).all():
            raise _bad_leg(f"it is not 2 to {most + 1} rows of {joints} numbers")
        if leg.streamed != self.streamed:
            raise _bad_leg("a command is streamed as a whole or not at all")
        rows, begin = leg.samples_deg.reshape(-1, joints), leg.first_step
        if self.streamed:
            in_time = max(self.step, self.leg_step + 1) <= begin <= self._end
            if self._rows and not (in_time and self._joins(rows[0], begin)):
                return
        elif begin != self._end or self._whole:
            raise _bad_leg(f"it begins at step {begin}, not {self._end}")
        elif np.ptp(rows, axis=0).max() > MAX_LEG_DEGREES:
            raise _bad_leg(f"it is longer than {MAX_LEG_DEGREES:.0f}°")
        if begin + steps - self.step > MAX_QUEUED_STEPS:
            raise _bad_leg(f"more than {MAX_QUEUED_STEPS * STEP} s would be queued")
        check_unlocked(state)
        check_fit(state)
        check_zeros(self.calibration, state)
        # With the row before, and the rest after, the joins are held to the acceleration too.
        whole = leg.last or self.streamed
        joined = [self._row_before(rows[0], begin, state)], rows, rows[len(rows) - whole :]
        check_path(np.concatenate(joined), self.calibration, state, begin - 1, self.streamed)
        while len(self._rows) > begin - self._first:
            self._rows.pop()
        self._rows.extend(rows.tolist())
        self._end, self._whole, self._rested = begin + steps, whole, 0.0
        if self.streamed:
            self.leg_step = begin
        else:
            self._touches.append((self._end, leg.touch))

    def brake(self, reason: Refusal, at_step: int = 0) -> None:
        """Take no more legs, and come to rest at `at_step` or as soon after it as is smooth."""
        if self.ending:
            return
        self.ending = reason
        end = max(at_step, math.ceil(self.step) + BRAKING_STEPS) if self.step else 0
        if end < self._end and not self.streamed:  # a streamed leg has its braking in it
            self._end, self._whole = end, False

    def advance(self, seconds: float) -> list[float]:
        """Move the cursor on, and return the angles there."""
        left, steps = self._end - self.step, seconds / STEP
        self._rested += 0.0 if left else seconds
        if not self._whole and left - steps < BRAKING_STEPS:
            self.brake(_ran_dry())
        if self._whole or left - steps >= BRAKING_STEPS:
            left = max(left - steps, 0.0)
        else:
            # Time along the path slows evenly to nothing, so the arm never leaves the path.
            steps -= max(left - BRAKING_STEPS, 0.0)
            to_rest = 2 * math.sqrt(min(left, BRAKING_STEPS) * BRAKING_STEPS)
            left = max(to_rest - steps, 0.0) ** 2 / (4 * BRAKING_STEPS)
        self.step = round(self._end - left, 6)  # a sum of cycles must not creep past a row
        while self._first + 1 < self.step:
            self._rows.popleft()
            self._first += 1
        share = self.step - self._first
        before, after = islice(self._rows, 2)
        return [a + (b - a) * share for a, b in zip(before, after, strict=True)]

    def _joins(self, start: Angles, step: int) -> bool:
        return math.dist(start.tolist(), self._rows[step - self._first]) <= 1e-9

    def _row_before(self, start: Angles, step: int, state: ArmState) -> Angles:
        if self._rows:
            if not self._joins(start, step):
                raise _bad_leg("it does not begin where the last one ended")
            return np.array(self._rows[step - self._first - 1])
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
