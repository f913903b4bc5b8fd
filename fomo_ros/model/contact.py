"""Telling a joint that something holds back from one that only sags, sticks or lags (rule 9).

A free shaft is near some goal of the last moment: no further off than its load and its speed
explain. One that is further is in contact. So is one that stands while its goal draws away, which
shows a jam sooner.
"""

import math
from collections import deque
from typing import NamedTuple

from fomo_ros.bus.registers import DEGREES_PER_TICK

NOISE = 2.5 * DEGREES_PER_TICK  # an encoder at rest wanders a tick to either side

_LAGS = 1.5  # times the usual lag, by which a free shaft may trail
_RUNNING = 45.0  # °/s: a shaft that is faster is not held back, however far off its goal is
_HALTED = (0.045, 0.15)  # seconds after which, and until which, a stand is a sudden one
_STUCK_AFTER = 0.15  # seconds without advance


class Needs(NamedTuple):
    """The errors, in degrees, at which a free joint goes one way."""

    usual: float  # as learnt. Negative if its load pulls it ahead of its goal
    onward: float  # the most, if it last moved this way
    reversing: float  # the most, if it did not
    ever: float  # the most under any load that it may carry
    friction: float  # the most of each that is not the load's
    slack: float  # by which its goal may draw away while it sticks, or crosses its backlash


class _Reading(NamedTuple):
    time: float
    goal: float
    position: float


class ContactDetector:
    """One joint. It takes readings at any rate from about 20 Hz up."""

    def __init__(self, now: float, goal: float, position: float) -> None:
        self.direction = 0.0  # in which it pushes on something; 0 if it is free
        self.stuck = False  # it is in contact, and does not advance
        self.heading = 0.0  # of its last advance toward a goal
        self.speed = 0.0  # °/s, lately
        self.drawn = 0.0  # degrees that its goal has drawn away since it last moved
        self.least_error = 0.0  # degrees from its latest goals, beyond what its speed explains
        self._recent = deque([_Reading(now, goal, position)])
        self._stand = self._recent[0]  # when it last moved
        self._advanced_at = now
        self._approach = self._pace = 0.0  # °/s: at which it came to stand; the fastest of late

    def observe(
        self, now: float, goal: float, position: float, lag: float, needs: Needs, laden: bool
    ) -> None:
        """Take a reading, and the goal that was in force until then.

        A joint that is `laden` may have to take up a load at any moment, and halts as it does.
        """
        recent, window = self._recent, _LAGS * lag
        elapsed = now - recent[-1].time
        recent.append(_Reading(now, goal, position))
        while len(recent) > 2 and recent[1].time <= now - window:
            recent.popleft()
        toward = math.copysign(1.0, goal - position)
        self.speed = (position - recent[0].position) / (now - recent[0].time)
        self._pace = max(abs(self.speed), self._pace * math.exp(-elapsed / window))
        if abs(moved := position - self._stand.position) > NOISE:
            self._stand, self._approach = recent[-1], self.speed
            if moved * toward > 0:
                self.heading, self._advanced_at = toward, now
        error = (goal - position) * toward
        self.drawn = (goal - self._stand.goal) * toward
        if error <= needs.friction:
            self.direction, self.stuck = 0.0, False
            return
        self.least_error = self._least(toward, now - window) - window * self._pace
        if not self.direction and self.least_error <= needs.friction:
            self._advanced_at = now
        jammed = (not laden and self._halted(now, toward, needs)) or self._left_behind(
            now - lag, toward, needs
        )
        stays = self.direction == toward and error > max(needs.usual, 0) + needs.friction + (
            lag * self.speed * toward
        )
        strains = self._pace < _RUNNING and self.least_error > needs.ever
        self.direction = toward if jammed or stays or strains else 0.0
        self.stuck = jammed or bool(self.direction and now - self._advanced_at >= _STUCK_AFTER)

    def _least(self, toward: float, since: float) -> float:
        """How far the shaft is from the nearest of the goals that it has had since then."""
        position = self._recent[-1].position
        goals = (
            each.goal for each in self._recent if each.time > since or each is self._recent[-1]
        )
        return min((goal - position) * toward for goal in goals)

    def _halted(self, now: float, toward: float, needs: Needs) -> bool:
        """Whether it was under way, and stopped dead. Its error was enough until then."""
        stood = now - self._stand.time
        missed = min(self.drawn, 2 * self._approach * toward * stood)
        return _HALTED[0] <= stood <= _HALTED[1] and missed > needs.slack

    def _left_behind(self, since: float, toward: float, needs: Needs) -> bool:
        """Whether it has had the time and the error to set off, and has not."""
        if self.drawn <= needs.friction or self._stand.time > since:
            return False
        least, latest = self._least(toward, since), self._recent[-1]
        drawn = self.drawn + least - (latest.goal - latest.position) * toward
        most = needs.onward if toward == self.heading else needs.reversing
        return least > most and drawn > min(most, needs.slack) * 0.999
