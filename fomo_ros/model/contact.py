"""Telling a joint that something holds back from one that only sags, sticks or lags (rule 9).

A free shaft is near some goal of the last moment: no further off than its load and its speed
explain. One that is further is in contact. So is one that stands while its goal draws away, which
shows a jam sooner.
"""

import math
from collections import deque
from itertools import islice
from typing import NamedTuple

from fomo_ros.bus.registers import DEGREES_PER_TICK

NOISE = 2.5 * DEGREES_PER_TICK  # an encoder at rest wanders a tick to either side

RUNNING = 45.0  # °/s: a faster shaft's error says less, and at twice that, nothing
_RAMPING = 220.0  # °/s², half of a servo's slowest ramp: one that gathers speed so may be on that
_HALTED = (0.045, 0.15)  # seconds after which, and until which, a stand is a sudden one
_BACKLASH = 2.0  # degrees that a goal may go as a load changes sides, and the gears cross over
_SLIPS = 20.0  # °/s above which a shaft no longer sticks and slips
_SETS_OFF = 0.8  # of the patience
_UNEVEN = 2.0  # times its goal's speed
_GATHERING = 1.5  # times its speed of late, that a shaft which is setting off may have reached
_LONGEST_GAP = 0.06  # seconds without a reading, in which it may have caught up with its goal
_SWINGS_FOR = 0.25  # seconds over which a shaft that ran the other way may be turning round
_STUCK_AFTER = 0.15  # seconds without advance


class Needs(NamedTuple):
    """The errors, in degrees, at which a free joint goes one way."""

    usual: float  # as learnt. Negative if its load pulls it ahead of its goal
    onward: float  # the most, if it last moved this way
    reversing: float  # the most, if it did not
    ever: float  # the most under any load that it may carry
    friction: float  # the most of each that is not the load's
    slack: float  # by which its goal may draw away while it sticks, or crosses its backlash
    inertia: float  # for each °/s² with which it gathers speed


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
        self.straining = 0.0  # the same with a sign, less what inertia or running may explain
        self._recent = deque([_Reading(now, goal, position)])
        self._stand = self._recent[0]  # when it last moved
        self._began_at = self._advanced_at = now
        self._approach = 0.0  # °/s at which it, and its goal, moved until it stood
        self._enough = 0.0  # the greatest error that it had on its way there
        self._pace = {1.0: 0.0, -1.0: 0.0}  # °/s: its fastest of late, each way

    def observe(
        self, now: float, goal: float, position: float, patience: float, needs: Needs, laden: bool
    ) -> None:
        """Take a reading, and the goal that was in force until then.

        A free shaft trails by less than `patience` seconds. One that is `laden` may have to take
        up a load at any moment, and halts as it does.
        """
        if (elapsed := now - self._recent[-1].time) <= 0:
            return
        toward = math.copysign(1.0, goal - position)
        self._remember(_Reading(now, goal, position), elapsed, patience, toward)
        error = (goal - position) * toward
        self.drawn = (goal - self._stand.goal) * toward
        if error <= needs.friction or now - self._began_at < patience:
            self.direction, self.straining, self.stuck, self._advanced_at = 0.0, 0.0, False, now
            return
        least = min((each.goal - position) * toward for each in islice(self._recent, 1, None))
        self.least_error = least - patience * self._pace[-toward]
        if not self.direction and self.least_error <= needs.friction:
            self._advanced_at = now
        struck = self._pace[toward] > RUNNING and self.least_error > needs.ever
        jammed = (struck and now - self._stand.time >= _HALTED[0]) or (
            not laden and self._halted(now, toward, needs)
        )
        jammed = jammed or self._left_behind(now - _SETS_OFF * patience, toward, needs)
        pace = max(self._pace.values())
        surplus = self._surplus(toward, needs) * min(max(2 - pace / RUNNING, 0.0), 1.0)
        self.straining = toward * surplus * (surplus > needs.friction)
        strains = pace < RUNNING and surplus > needs.ever
        free_error = max(needs.usual, 0) + needs.friction + patience * max(self.speed * toward, 0)
        stays = self.direction == toward and error > free_error
        self.direction = toward if jammed or strains or stays else 0.0
        self.stuck = jammed or bool(self.direction and now - self._advanced_at >= _STUCK_AFTER)

    def _remember(self, reading: _Reading, elapsed: float, patience: float, toward: float) -> None:
        recent, now = self._recent, reading.time
        recent.append(reading)
        while len(recent) > 2 and recent[1].time <= now - patience:
            recent.popleft()
        self.speed = (reading.position - recent[0].position) / (now - recent[0].time)
        for way, fading in ((toward, patience), (-toward, _SWINGS_FOR)):
            self._pace[way] = max(self.speed * way, self._pace[way] * math.exp(-elapsed / fading))
        if abs(moved := reading.position - self._stand.position) <= NOISE:
            return
        self._stand, way = reading, math.copysign(1.0, moved)
        self._approach = way * self._led_speed(way) if elapsed < _LONGEST_GAP else 0.0
        self._enough = max((each.goal - each.position) * way for each in recent)
        if way == toward:
            self.heading, self._advanced_at = toward, now

    def _led_speed(self, way: float) -> float:
        """Its speed, if its goal has drawn it on all the while: it is not just coming to rest."""
        recent = self._recent
        first, middle, last = recent[0], recent[(len(recent) - 1) // 2], recent[-1]
        speed = (last.position - middle.position) * way / (last.time - middle.time)
        for before, after in ((first, middle), (middle, last), (recent[-2], last)):
            if seconds := after.time - before.time:
                speed = min(speed, _UNEVEN * (after.goal - before.goal) * way / seconds)
        return max(speed, 0.0)

    def _surplus(self, toward: float, needs: Needs) -> float:
        """What is left of its least error, once inertia has had its share."""
        first, middle, last = (self._recent[n] for n in (0, len(self._recent) // 2, -1))
        before, after = middle.time - first.time, last.time - middle.time
        share = before / (before + after)
        bend = first.position + share * (last.position - first.position) - middle.position
        gathering = 2 * bend * toward / (before * after) if bend * toward > DEGREES_PER_TICK else 0
        return 0.0 if gathering > _RAMPING else self.least_error - needs.inertia * gathering

    def _halted(self, now: float, toward: float, needs: Needs) -> bool:
        """Whether it was under way, and stopped dead. Its error was enough until then."""
        stood = now - self._stand.time
        grown = (self._recent[-1].goal - self._recent[-1].position) * toward - self._enough
        missed = min(self.drawn, grown + NOISE, _GATHERING * self._approach * toward * stood)
        slack = _BACKLASH if abs(self._approach) > _SLIPS else max(needs.slack, _BACKLASH)
        return _HALTED[0] <= stood <= _HALTED[1] and missed > slack

    def _left_behind(self, since: float, toward: float, needs: Needs) -> bool:
        """Whether it has had the time and the error to set off, and has not."""
        if self._stand.time > since or self.drawn <= needs.friction:
            return False
        goal = min(each.goal * toward for each in self._recent if each.time > since)
        most = needs.onward if toward == self.heading else needs.reversing
        drawn = goal - self._stand.goal * toward
        return goal - self._stand.position * toward > most and drawn > min(most, needs.slack)
