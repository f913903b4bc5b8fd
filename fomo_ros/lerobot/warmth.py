"""Announcing a servo that warms, while there is still time to finish the episode."""

import logging
from collections.abc import Callable, Sequence
from time import monotonic

from fomo_ros.safety.rules import HOT, WARM
from fomo_ros.vocabulary.state import ServoState

_AGAIN_AFTER = 3.0  # °C

_logger = logging.getLogger(__name__)


class WarmthNotices:
    """Warns when a servo gets warm, and at every few degrees more."""

    def __init__(self, subject: str = "", clock: Callable[[], float] = monotonic) -> None:
        self._subject, self._clock = subject, clock
        self._marks: dict[str, tuple[float, float]] = {}  # by joint: a temperature, and its time

    def note(self, servos: Sequence[ServoState]) -> None:
        """Take the newest readings."""
        now = self._clock()
        for servo in servos:
            heat = servo.temperature
            first = servo.name not in self._marks
            before, then = self._marks.setdefault(servo.name, (heat, now))
            if abs(heat - before) >= _AGAIN_AFTER or before < WARM <= heat or first:
                self._marks[servo.name] = heat, now
                if max(WARM, before) <= heat < HOT:
                    self._warn(servo, (now - then) / (heat - before) if heat > before else 0.0)

    def _warn(self, servo: ServoState, seconds_per_degree: float) -> None:
        left = (HOT - servo.temperature) * seconds_per_degree
        span = f"{left / 60:.0f} minutes" if left >= 120 else f"{left:.0f} s"
        _logger.warning(
            "%s%s is at %.0f °C. At %.0f °C%s the command ends and the arm folds. Finish this "
            "episode, and let it rest.",
            self._subject,
            servo,
            servo.temperature,
            HOT,
            f", in about {span} at this rate," if left >= 1 else "",
        )
