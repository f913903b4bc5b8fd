"""Rule 9: telling a blocked joint from one that sags or lags, during a command and at its end."""

import math
from collections.abc import Sequence

from fomo_ros.control.driver.servo import NOISE, Servo
from fomo_ros.errors import Code, Refusal

STUCK_AFTER = 0.15  # seconds without advance, further from its goal than sag explains
STALL_MARGIN = 1.5  # degrees further still, for a joint that is under way
SETTLE_LIMIT = 0.5  # seconds for a joint that is near its goal to come to rest

_ARRIVED = 0.3
_PLAY = 2 / 3  # of the sag allowed: a joint that lifts nothing must answer a move of this much


class Watch:
    """One joint, for the length of one command."""

    def __init__(self, servo: Servo, now: float) -> None:
        self.servo = servo
        self._anchor, self._advanced_at = servo.position, now
        self._stuck = False
        self._goals = [servo.goal, servo.goal]  # lowest and highest
        self._positions = [servo.position, servo.position]

    def update(self, now: float) -> None:
        """Take this cycle's reading."""
        servo = self.servo
        if not servo.answered:
            return
        advance = (servo.position - self._anchor) * math.copysign(1, servo.error)
        if self.short <= 0 or advance > NOISE:
            self._anchor, self._advanced_at = servo.position, now
        elif advance < -NOISE:
            self._anchor = servo.position  # giving way is no advance, but turning round is
        self._stuck = now - self._advanced_at >= STUCK_AFTER
        for span, value in ((self._goals, servo.goal), (self._positions, servo.position)):
            span[:] = min(span[0], value), max(span[1], value)

    @property
    def short(self) -> float:
        """How much further the joint is from its goal than sag explains."""
        servo = self.servo
        # One that only holds has more room: its load changes as the others move.
        holds = self._goals[1] - self._goals[0] < NOISE
        room = servo.max_sag * (2 if holds else 1)
        return min(abs(servo.error), abs(servo.error - servo.sag)) - room

    @property
    def settled(self) -> bool:
        """Whether waiting would bring it no closer."""
        return self.servo.answered and (abs(self.servo.error) <= _ARRIVED or self.servo.still)

    @property
    def never_moved(self) -> bool:
        """Whether it ignored a move that was too small to count as a stall."""
        asked = self._goals[1] - self._goals[0]
        least = self.servo.max_sag * (1 if self.servo.joint.lifts else _PLAY)
        ignored = asked >= least and self._positions[1] - self._positions[0] < asked / 4
        return ignored and not self.servo.grasping

    def blocked(self, at_end: bool) -> bool:
        """Whether it is well short of its goal and has stopped advancing."""
        return self._stuck and self.short > (0 if at_end else STALL_MARGIN)


def stalled(blocked: Sequence[Servo]) -> Refusal:
    """The ending of a command in which these joints were blocked."""
    named = " and ".join(
        f"{servo.joint.name} is blocked at {servo.position:.1f}°" for servo in blocked
    )
    return Refusal(
        Code.STALLED,
        f"Rule 9: {named}. Every joint holds where it is. Clear the way, or move away from it.",
    )
