"""Rule 9: telling a blocked joint from one that sags or lags, during a command and at its end."""

import math
from collections.abc import Sequence

from fomo_ros.control.driver.servo import MAX_SAG, NOISE, Servo
from fomo_ros.model.path import STEP
from fomo_ros.vocabulary.errors import Code, Refusal

STUCK_AFTER = 0.15  # seconds without advance, further from its goal than sag explains
STALL_MARGIN = 1.5  # degrees further still, for a joint that is under way
SETTLE_LIMIT = 0.5  # seconds for a joint that is near its goal to come to rest

# A goal that runs away from a standing shaft shows a jam sooner, whatever the sag:
_LEFT_BY = 0.5  # degrees: the time counts from here, and the goal must go this far beyond the sag
_LEFT_FOR = 0.105  # seconds, which is longer than play and a servo's own start take

_COASTING = 0.25  # seconds for which a shaft at a stream's speed may run on past its goal
_ARRIVED = 0.3
_PLAY = 2 / 3  # of the sag allowed: a joint that lifts nothing must answer a move of this much


class Watch:
    """One joint, for the length of one command."""

    def __init__(self, servo: Servo, now: float, streamed: bool = False) -> None:
        self.servo = servo
        self._streamed = streamed
        self._anchor, self._advanced_at, self._read_at = servo.position, now, now
        self._stuck = False
        self._heading, self._headed_at = 0.0, now  # of the last advance toward the goal
        self._stand = (servo.position, servo.goal)  # when the shaft last moved
        self._left_for = 0.0
        self._goals = [servo.goal, servo.goal]  # lowest and highest
        self._positions = [servo.position, servo.position]

    def update(self, now: float) -> None:
        """Take this cycle's reading."""
        servo = self.servo
        if not servo.answered:
            return
        toward = math.copysign(1, servo.error)
        advance = (servo.position - self._anchor) * toward
        coasting = self._streamed and toward != self._heading and now - self._headed_at < _COASTING
        if self.short <= 0 or advance > NOISE or (coasting and advance < -NOISE):
            self._anchor, self._advanced_at = servo.position, now
        elif advance < -NOISE:
            self._anchor = servo.position  # giving way is no advance, but turning round is
        self._stuck = now - self._advanced_at >= STUCK_AFTER
        if abs(moved := servo.position - self._stand[0]) > NOISE:
            self._stand = (servo.position, servo.goal)
            if moved * toward > 0:
                self._heading, self._headed_at = toward, now
        # A hiccup of the driver's own is no time in which the servo was asked to go.
        asked = min(now - self._read_at, 2 * STEP)
        self._left_for = self._left_for + asked if self._left_by > _LEFT_BY else 0.0
        self._read_at = now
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
        return ignored and not self.servo.grasping and not self._streamed  # a hand trembles

    def blocked(self, at_end: bool) -> bool:
        """Whether it is well short of its goal and has stopped advancing."""
        return self._left_behind or (self._stuck and self.short > (0 if at_end else STALL_MARGIN))

    @property
    def _left_behind(self) -> bool:
        if self._left_for < _LEFT_FOR:
            return False
        servo = self.servo
        # Setting off, a joint that lifts stands until its error bears the arm's weight.
        sets_off = servo.joint.lifts and self._heading * servo.error <= 0
        if sets_off and self._left_for < _LEFT_FOR * (1 + servo.softness / 3):
            return False
        room = servo.max_sag + STALL_MARGIN if sets_off else MAX_SAG * servo.softness + _LEFT_BY
        return self._left_by > room and abs(servo.error) > MAX_SAG * servo.softness

    @property
    def _left_by(self) -> float:
        """How far the goal has drawn away since the shaft last moved."""
        return (self.servo.goal - self._stand[1]) * math.copysign(1, self.servo.error)


def stalled(blocked: Sequence[Servo]) -> Refusal:
    """The ending of a command in which these joints were blocked."""
    named = " and ".join(
        f"{servo.joint.name} is blocked at {servo.position:.1f}°" for servo in blocked
    )
    return Refusal(
        Code.STALLED,
        f"Rule 9: {named}. Every joint holds where it is. Clear the way, or move away from it.",
    )
