"""The poses of a jog, a step a period. The tip keeps to its line, or stays.

The guard holds a stream back joint by joint, and springy servos let a tip that is pressed on the
table slide off. So whatever bars the way, the jog goes back along its trail until it is free.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fomo_ros.client import Code, RobotState
from fomo_ros.model.kinematics import Vector
from fomo_ros.planning.attainable import CONTACT
from fomo_ros.safety.band import TABLE_BAND
from fomo_ros.vocabulary.reads import Solution
from fomo_ros.vocabulary.state import Limit

PERIOD = 0.03  # seconds
STEP = 0.06 * PERIOD  # metres
_LANDING = 0.25  # of that, downward near the table: the arm goes on for a moment after a touch
_PITCH_STEP = 30.0 * PERIOD  # degrees
_LEAD = 10  # steps by which the target may lead the arm, so that a hold-up stores up no motion
_ON_LINE = 0.001  # metres by which a step may miss its point
_LONGEST_TURN = 10.0  # degrees in one step. More is the elbow flipping over, or at its stretch
_ARRIVED = 0.1  # degrees
_MEMORY = 40  # steps, in which even a soft arm has built up its force
_UNDER_WAY = 0.01  # metres
# Metres by which a tip that gets no further is pressed down and turned aside. Loaded joints set off
# one after the other, which looks the same: a little on the way down, and a lot on any other.
_ASIDE, _ASIDE_AT_FIRST = 0.002, 0.008
# Cosines
_SAME_WAY = 0.5  # between two directions that one limit bars
_STRAIGHT = 0.9
_AGAINST = -0.75  # to a contact's force, at which a jog pushes on it and does not slide

_NO_WALLS = (Code.TOO_FAST.value, CONTACT)
_OUT_OF_REACH = Limit(Code.OUT_OF_REACH.value, (), "The arm reaches no further that way.")
_TOUCHING = Limit(CONTACT, (), "The arm touches something, and pushes no further.")
_PITCH_LIMIT = Limit(Code.OUT_OF_REACH.value, (), "It tilts no further with its tip there.")

Solve = Callable[[Sequence[float], Sequence[float], float], Solution]  # as `Client.solve`


class _Sighting(NamedTuple):
    tip: Vector  # as measured
    steps: int  # of the trail, that the servos had been sent


class Trail:
    """A way is x, y, z and pitch, as shares of their speeds."""

    def __init__(self, solve: Solve, state: RobotState, table: float | None) -> None:
        self.limits: tuple[Limit, ...] = ()  # what keeps it from going the way that is asked
        self.targets: dict[str, float] = {}  # only the joints that it turns: a gripper holds on
        self._solve, self._table = solve, table
        self._steps = [solve(_commanded(state), (), 0.0)]
        self._earlier = 1  # steps from before this press
        self._way: Vector = np.zeros(4)  # of the last step
        self._barred: Vector = np.zeros(4)
        self._seen = deque[_Sighting](maxlen=_MEMORY)  # since it last changed its way
        self._under_way = False  # its joints have all set off, since then

    def resume(self, state: RobotState) -> bool:
        """Go on for another press, if the arm is still at its end: many taps add up like one."""
        self.limits, self._barred, self._earlier = (), np.zeros(4), len(self._steps)
        return self.arrived(state)

    @property
    def tip(self) -> Sequence[float]:
        """Where it ends."""
        return self._steps[-1].tip

    def follow(self, state: RobotState, way: Vector) -> None:
        """Take one step that way, or some back, or none."""
        if not (self._retreat(state) or self._recoil(state, way)):
            self._advance(state, way)
        first, last = self._steps[0].position_deg, self._steps[-1].position_deg
        for joint, was, to in zip(state.position, first, last, strict=True):
            if to != was or joint in self.targets:
                self.targets[joint] = to

    def arrived(self, state: RobotState) -> bool:
        """Whether the arm is held at its end."""
        return bool(self._distances(state)[-1] < _ARRIVED)

    def _retreat(self, state: RobotState) -> bool:
        """Take back a step of this press, if a rule holds the arm short of it."""
        limits = tuple(each for each in state.limits if each.code not in _NO_WALLS)
        if not limits or len(self._steps) <= self._earlier:
            return False
        self._bar(limits, len(self._steps) - 1)
        return True

    def _recoil(self, state: RobotState, way: Vector) -> bool:
        """If the tip has met something, take back the steps that only pressed on that."""
        heading = self._way[:3]
        goes_on = heading.any() and _cosine(way, self._way) >= _STRAIGHT
        if self._barred.any() or not (goes_on and state.driver and state.tip):
            return False
        heading, force = heading / np.linalg.norm(heading), np.array(state.driver.force)
        now = _Sighting(np.array(state.tip), len(self._steps) - self._behind(state))
        seen = [*self._seen, now]
        if not self._seen or now.steps != self._seen[-1].steps:
            self._seen.append(now)
        moved = now.tip - np.array([each.tip for each in seen])
        stuck = int(np.argmax(moved @ heading < _ON_LINE))
        self._under_way |= bool(moved[0] @ heading > _UNDER_WAY)
        pressed = math.dist(self._steps[seen[stuck].steps - 1].tip, self._steps[now.steps - 1].tip)
        aside = min(float(np.linalg.norm(np.cross(moved[stuck], heading))), pressed)
        most = _ASIDE if self._under_way else _ASIDE_AT_FIRST
        deflected = heading[2] < _AGAINST and aside > most and force @ heading < 0
        if not (deflected or (state.driver.touching and _cosine(heading, force) < _AGAINST)):
            return False
        self._bar((_TOUCHING,), seen[stuck].steps)
        self._under_way = True
        return True

    def _bar(self, limits: tuple[Limit, ...], steps: int) -> None:
        del self._steps[steps:]
        self._earlier = min(self._earlier, steps)
        self.limits, self._barred = limits, self._way
        self._seen.clear()

    def _advance(self, state: RobotState, way: Vector) -> None:
        if not way.any() or _cosine(way, self._barred) > _SAME_WAY or self._behind(state) > _LEAD:
            return
        last = self._steps[-1]
        lands = way[2] < 0 and self._table is not None and state.tip[2] < self._table + TABLE_BAND
        pace = min(_LANDING / -way[2], 1.0) if lands else 1.0
        point = (last.tip + way[:3] * STEP * pace).tolist()
        step = self._solve(last.position_deg, point, way[3] * _PITCH_STEP)
        turn = np.abs(np.subtract(step.position_deg, last.position_deg)).max()
        if math.dist(step.tip, point) > _ON_LINE or turn > _LONGEST_TURN:
            self.limits = (_PITCH_LIMIT if way[3] else _OUT_OF_REACH,)
            return
        if _cosine(way, self._way) < _STRAIGHT:
            self._seen.clear()
            self._under_way = False
        self._steps.append(Solution(position_deg=step.position_deg, tip=point))
        self.limits, self._way, self._barred = (), way, np.zeros(4)

    def _behind(self, state: RobotState) -> int:
        """Counted from the end, since a trail that turns back passes the arm twice."""
        return int(self._distances(state)[::-1].argmin())

    def _distances(self, state: RobotState) -> Vector:
        """In degrees, from where the arm is held to each of the last poses."""
        poses = np.array([each.position_deg for each in self._steps[-2 * _LEAD :]])
        distances: Vector = np.abs(poses - _commanded(state)).max(axis=1)
        return distances


def _cosine(one: Vector, other: Vector) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1.0))


def _commanded(state: RobotState) -> list[float]:
    """Where the joints are held. From where they have sagged to, each jog would lower the arm."""
    return [
        servo.commanded_deg if servo.torque and servo.commanded_deg >= 0 else servo.position_deg
        for servo in state.servos
    ]
