"""Rule 14: a stream's braking horizon, which ends at rest and which the validator has passed.

Mostly it is a curve that joins the setpoint. Where that would be too fast, for a joint or for what
it closes on, the arm heads straight for the target at the speed that is allowed.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from fomo_ros.model.boxes import Depths
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles, Mask, Profile
from fomo_ros.planning.pursuit import AHEAD, REACTION, brake, cruise, curve, stoppable
from fomo_ros.planning.setpoint import Course
from fomo_ros.safety.collision_pairs import Pair
from fomo_ros.safety.proximity import Proximity, Shafts, Sweep, closing_speed
from fomo_ros.safety.rules import PathRefusal
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code
from fomo_ros.vocabulary.state import Limit

_LONGEST_BRAKING = 0.25  # seconds, so that a horizon fits into the driver's queue
_CARRIED = 1.5 * AHEAD  # steps for which a horizon may follow the setpoint's slope
_TRIES = (1.0, 0.85, 0.4)  # shares of a speed that was worked out along a tangent
_ROUNDS = 6  # of holding joints back: each may take room that an earlier one counted on
_AT_THE_WALL = 0.07  # m/s: with less allowed, the joints that close on it give way, and not all
_ON_THE_WALL = 0.003  # metres
_HEEDED = 0.3  # of its allowed speed: a pair that closes slower will not matter in this horizon
_LOOKS = 32  # poses on the way to a target that is past a wall
_SAME = 0.02  # degrees


@dataclass(frozen=True, eq=False)
class Horizon:
    """`rows` is None if there is no way but the one that the arm is on, which also ends at rest."""

    rows: Angles | None
    goal: Angles  # where it is heading: the target, or as near as the arm may go
    limits: tuple[Limit, ...] = ()
    joins: bool = False  # it is the curve that joins the setpoint


def top_speeds(profile: Profile) -> Angles:
    """Each joint's highest speed in a stream, in °/s."""
    return np.minimum(profile.stream_speeds, profile.stream_accelerations * _LONGEST_BRAKING)


@dataclass(frozen=True, eq=False)
class Steering:
    """The arm as it will be at the second of two `recent` rows, from which a horizon goes on."""

    scene: PlanningScene
    proximity: Proximity
    recent: Angles
    shafts: Shafts

    def follow(self, course: Course) -> Horizon:
        """As near to a course inside the windows as the rules allow."""
        (low, high), here, target = self.scene.window, self.recent[1], course.target
        top = np.minimum(top_speeds(self.scene.profile), course.speed) * STEP
        backward, forward = np.minimum(low - target, 0), np.maximum(high - target, 0)
        slope = np.minimum(np.maximum(course.slope, backward / _CARRIED), forward / _CARRIED)
        goal = target + slope * course.ahead
        rows = curve(self.recent, goal, slope, course.steps, top, self._change)
        if rows is not None and len(rows) == 1:
            return Horizon(rows, target, joins=True)
        if rows is not None:
            sweep = self._sweep(rows)
            if (sweep.closing <= sweep.allowed)[:2].all() and not self._refusal(rows, sweep):
                return Horizon(rows, target, joins=True)
        return self._head_for(target, top) if np.abs(target - here).max() > _SAME else self.brake()

    def brake(self) -> Horizon:
        """To rest at once."""
        rows = brake(self.recent, self._change)
        return Horizon(None if len(rows) > 1 and self._refusal(rows) else rows, rows[-1])

    def wall_before(self, target: Angles) -> tuple[tuple[Limit, ...], Angles]:
        """The wall that a target is past, if any, and how far the straight way to it is free."""
        scene, here = self.scene, self.recent[1]
        now, then = scene.gaps(np.array([here, target]))
        least = np.minimum(now, 0) - _ON_THE_WALL  # what is inside already may stay
        if not (then < least).any():
            return (), target
        way = np.linspace(here, target, _LOOKS)
        past = scene.gaps(way) < least
        first = int(past.any(axis=1).argmax())
        held = (np.abs(target - here) > _SAME) & [not joint.grips for joint in scene.profile.joints]
        return (self._limit(scene.pairs[int(past[first].argmax())], held),), way[first - 1]

    def _head_for(self, target: Angles, top: Angles) -> Horizon:
        here, way = self.recent[1], target - self.recent[1]
        pace = self._pace(way, top)
        sweep = self._sweep(here + np.outer(np.arange(REACTION + 1), way * pace))
        room = sweep.room[0]
        walls = room < _AT_THE_WALL * sweep.to_stop
        heeded = walls | (sweep.closing[0] > _HEEDED * sweep.allowed[0])
        per_degree = np.radians(self.scene.units.signs)[:, np.newaxis]
        slopes = self.proximity.slopes(sweep, heeded) * per_degree
        allowed, holding = _held_back(way, slopes, room, walls)
        limits = self._limits(target, sweep, holding)
        if np.abs(allowed).max() < _SAME:
            return Horizon(self.brake().rows, here, limits)
        closing = (allowed @ slopes).clip(min=1e-9)  # metres, over the whole way
        pace = self._pace(allowed, top)
        braking_from = 1 - pace * (1 + (np.abs(allowed) * pace / self._change).max() / 2)
        room = np.where(closing > 1e-9, np.maximum(room, closing * walls), np.inf)
        paces = _slowing(pace, braking_from, closing, room, sweep)
        refusal = None
        for share in _TRIES:
            rows = cruise(self.recent, paces[:, np.newaxis] * allowed * share, self._change)
            if len(rows) == 1 or not (refusal := self._refusal(rows)):
                return Horizon(rows, here + allowed, limits)
        stop = self.brake()
        if refusal and refusal.links and not limits:
            zone = next(
                (p.zone for p in self.scene.pairs if p[:2] == (refusal.code, refusal.links)), ""
            )
            limits = (self._limit(Pair(refusal.code, refusal.links, zone), np.abs(way) > _SAME),)
        return Horizon(stop.rows, stop.goal, limits)

    def _pace(self, way: Angles, top: Angles) -> float:
        """The share of a way that the joints can go in a step, all together."""
        speeds, distances = np.minimum(top, stoppable(way, self._change)), np.abs(way)
        return float(np.divide(speeds, distances, out=np.ones(len(way)), where=speeds > 0).min())

    def _limits(self, target: Angles, sweep: Sweep, holding: dict[int, Mask]) -> tuple[Limit, ...]:
        """The walls that the arm is on, or that the target is past. Others it only skirts."""
        if not holding:
            return ()
        past = self.scene.gaps(target[np.newaxis])[0, sweep.pairs] < 0
        held: dict[Pair, Mask] = {}
        for column, joints in holding.items():
            if past[column] or sweep.room[0, column] < _ON_THE_WALL:
                pair = self.scene.pairs[sweep.pairs[column]]
                held[pair] = held.get(pair, joints) | joints
        return tuple(self._limit(pair, joints) for pair, joints in held.items())

    def _limit(self, pair: Pair, joints: Mask) -> Limit:
        text = (
            f"Rule 12: {pair.links[0]} is kept out of the zone {pair.zone!r}."
            if pair.code is Code.KEEP_OUT
            else f"Rule 13: {pair.links[0]} is kept out of {pair.links[1]}."
        )
        return Limit(pair.code.value, tuple(compress(self.scene.profile.names, joints)), text)

    @property
    def _change(self) -> Angles:
        return self.scene.profile.stream_accelerations * STEP**2

    def _sweep(self, rows: Angles) -> Sweep:
        return self.proximity.sweep(self.scene.units.radians(rows), self.shafts)

    def _refusal(self, rows: Angles, sweep: Sweep | None = None) -> PathRefusal | None:
        try:
            self.scene.check_horizon(self.recent[0], rows, sweep or self._sweep(rows))
        except PathRefusal as refusal:
            return refusal
        return None


def _slowing(
    pace: float, braking_from: float, closing: Depths, room: Depths, sweep: Sweep
) -> Angles:
    """For each step the share of a way to go, on which each pair closes by so many metres."""
    paces, gone = list[float](), 0.0
    while len(paces) < REACTION or (len(paces) < AHEAD and gone < braking_from):
        ahead = closing * (gone + (paces[-1] if paces else pace))
        slowly = closing_speed(sweep.before_band[0] - ahead) + sweep.slack[0]
        speeds = np.minimum(slowly, (room - closing * gone) / sweep.to_stop)
        paces.append(min(pace, STEP * (speeds / closing).min(initial=np.inf)))
        gone += paces[-1]
    return np.array(paces)


def _held_back(
    way: Angles, slopes: Depths, room: Depths, walls: Mask
) -> tuple[Angles, dict[int, Mask]]:
    """A way that fits the room before each wall, and the joints that each wall has held back.

    Only the joints that close on a wall give way, so the others slide along it or lead away.
    """
    holding: dict[int, Mask] = {}
    for _ in range(_ROUNDS * walls.any()):
        parts = way[:, np.newaxis] * slopes
        closing = parts.clip(min=0).sum(axis=0)
        excess = np.minimum(parts.sum(axis=0) - room, closing) * walls
        column = int(excess.argmax())
        if excess[column] < 1e-6:
            break
        joints = parts[:, column] > 0
        way = np.where(joints, way * (1 - excess[column] / closing[column]), way)
        holding[column] = holding.get(column, joints) | joints
    return way, holding
