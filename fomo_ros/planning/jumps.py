"""Jumps in a stream, as at the seams of a policy's chunks, which are spread over a short time.

Only the jump is delayed: the motion that it interrupts is followed as closely as ever.
"""

import math

import numpy as np

from fomo_ros.model.profile import Angles

SPREAD = 0.5  # seconds

# Degrees by which a target may surprise, and be no jump: a multiple of the stream's usual surprise.
_TOLERANCE = (0.8, 2.5)
_TIMES_USUAL = 5.0
_STILL = 0.001  # degrees
_HAND_SPEED = 250.0  # °/s that a hand may gain between two targets
_ROUGH = (4.0, 10.0)  # degrees of a jump that begins to shake the arm, and that shakes it most
_CALMS_IN = 1.5  # seconds


class Jumps:
    """What is left of the recent jumps. Angles are degrees."""

    def __init__(self) -> None:
        self._recent: list[tuple[float, Angles]] = []
        self._last: Angles | None = None  # if the last target was one
        self._under_way = False
        self._usual = 0.0
        self._rough = self._rough_before = (0.0, -math.inf)  # how much, and since when

    def take(self, step: Angles, expected: Angles, seconds: float, now: float) -> bool:
        """Whether a target's step, `seconds` after the last, is a jump and not a motion."""
        last, self._last, surprise = self._last, None, step - expected
        under_way, self._under_way = self._under_way, bool(seconds and np.abs(step).max() > _STILL)
        # A hand may stop at any time.
        beyond = np.maximum(step - np.maximum(expected, 0), np.minimum(expected, 0) - step)
        size = float(beyond.max())
        if size <= min(max(_TIMES_USUAL * self._usual, _TOLERANCE[0]), _TOLERANCE[1]):
            self._usual += (size - self._usual) / 8
            return False
        if last is not None and _alike(last, surprise, _HAND_SPEED * seconds):
            self._recent = [each for each in self._recent if each[1] is not last]  # a hand set off
            self._rough, self._usual = self._rough_before, _TOLERANCE[1] / _TIMES_USUAL
            return False
        if under_way:  # from a standstill, a step is what its sender means
            self._recent.append((now, surprise))
        rough = max(self.roughness(now), float(np.interp(size, _ROUGH, (0, 1))))
        self._last, self._rough_before, self._rough = surprise, self._rough, (rough, now)
        return True

    def roughness(self, now: float) -> float:
        """From 0 for a stream such as a hand's, to 1 for one that has just leapt."""
        rough, since = self._rough
        return rough * max(1 - ((now - since) / _CALMS_IN) ** 2, 0.0)

    def pending(self, now: float) -> bool:
        """Whether any is still being spread."""
        self._recent = [(at, jump) for at, jump in self._recent if now - at < SPREAD]
        return bool(self._recent)

    def left(self, time: float) -> Angles:
        """How much of the pending jumps is yet to be gone at a time, with the least jerk."""
        times, jumps = zip(*self._recent, strict=True)
        share = ((time - np.array(times)) / SPREAD).clip(0, 1)
        left: Angles = (1 - share**3 * (10 - 15 * share + 6 * share**2)) @ np.array(jumps)
        return left

    def clear(self) -> None:
        """Spread none of them any more."""
        self._recent = []


def _alike(first: Angles, second: Angles, most: float) -> bool:
    joint = np.abs(first).argmax()
    return bool(0.4 < second[joint] / first[joint] < 2.5 and abs(first[joint]) < most)
