"""How near a short path brings each pair, and how fast it closes them.

A pair's depth changes by no more than its levers times the joints' turns. So its last measurement
bounds it for a while, and only the pairs that a path might close too fast are measured again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from fomo_ros.model.boxes import Depths
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.safety.band import SLOWLY
from fomo_ros.safety.collision_pairs import CollisionModel, Indices

COASTING = 0.12  # seconds for which a shaft goes on as it does, whatever its goal
STRIDE = 3  # steps between the rows that are measured

# Seconds over which speed falls with the room that is left. A shaft trails its goal by a tenth of a
# second, and must not overshoot a wall; at a band's end the real surface has stopped it already.
_TO_WALL, _TO_BANDS_END = 0.18, 0.04
_DECELERATION = 4.5  # m/s², with which a link slows down before a band
_AIMED_AT = 0.98 * SLOWLY  # what is planned along a tangent must hold on the curve
_ROUNDING = 1.02
_EARLY = 0.002  # metres
_PEERS = 0.03  # seconds in which a link's other boxes may catch up with its nearest
_USUAL_LEVER = 0.5  # of the longest: a joint seldom drives a link straight at a surface
_SHAKEN = 0.015  # metres, over which a shaken arm calms down before a band
_QUIVER = 0.025  # m/s by which its shafts may yet be faster than their goals
_MOST_TAKEN = 0.1  # m/s
_MARGIN = 0.002  # metres
_UNKNOWN = 1000.0  # metres deep


class Shafts(NamedTuple):
    """How the real arm may differ from a path's first row, in radians."""

    poses: Angles  # that it may have instead: sagged, as measured, and perhaps once it has coasted
    astray: Angles  # how far each joint may swing off the path besides
    swings: float = 0.0  # the share of that which counts before a band
    rough: float = 0.0  # from 0 to 1, how much the stream has shaken the arm


@dataclass(frozen=True, eq=False)
class Sweep:
    """The pairs that a path comes near. Each table has a row a stride, and a column a pair."""

    pairs: Indices
    closing: Depths  # m/s
    before_band: Depths  # metres; negative inside it
    slack: Depths  # m/s that it may close faster: more if its link has a nearer box
    room: Depths  # metres until it must have stopped, with a margin for where the shafts are
    to_stop: Depths  # seconds in which each pair may use up its room, at the most
    rushed: Mask  # it closes faster than its band allows
    clear: bool  # no pair can have gone deeper than it may, at any row or between two
    judged_from: Sequence[tuple[Angles, Mask]] = ()  # poses, each with its pairs

    @property
    def allowed(self) -> Depths:
        """The m/s at which each pair may close, so as to be slow in its band and stop in time."""
        slowly = closing_speed(self.before_band) + self.slack
        allowed: Depths = np.minimum(slowly, np.maximum(self.room, 0) / self.to_stop)
        return allowed


class _Surfaces(NamedTuple):
    """What each pair's depth is held to, near the fold or away from it."""

    allowed: Depths
    walls: Mask  # past any other surface the goals press, and the shafts do not follow
    to_stop: Depths


class Proximity:
    """For one thread, and for paths that follow one another. Angles are radians."""

    def __init__(self, model: CollisionModel) -> None:
        self.model = model
        self._poses = np.zeros_like(model.levers)  # a column for each pair: where it was measured
        self._depths = np.full(len(model), _UNKNOWN)
        self._widest_margin = model.doubt @ model.levers * model.on_box + _MARGIN
        self._surfaces = cache(self._surfaces_at)

    def sweep(self, rows: Angles, shafts: Shafts | None = None) -> Sweep:
        """What two or more rows come near."""
        model, shafts = self.model, shafts or Shafts(rows[:0], np.zeros(rows.shape[1]))
        surfaces = self._surfaces(model.unfolded(rows).any(axis=0).tobytes())
        astray = (shafts.astray * _USUAL_LEVER) @ model.levers
        astray = np.where(surfaces.walls, astray, astray * shafts.swings + _SHAKEN * shafts.rough)
        turns = np.abs(rows[1:] - rows[:-1])
        deepest = self._deepest(np.concatenate([rows, shafts.poses])) + astray
        room = np.maximum(surfaces.allowed - deepest - self._widest_margin, 0)
        safe = np.minimum(closing_speed(-deepest - model.reach), room / surfaces.to_stop)
        pairs = (turns.max(axis=0) @ model.levers > safe * STEP).nonzero()[0]
        knots, seconds = _strides(len(rows))
        if not len(pairs):
            nothing = seconds[:, :0]
            return Sweep(pairs, nothing, nothing, nothing, nothing, nothing[0], nothing > 0, True)

        measured = model.measure(np.concatenate([rows[knots], shafts.poses]), pairs)
        self._poses[:, pairs], self._depths[pairs] = rows[0, :, np.newaxis], measured[0]
        before, after = measured[: len(knots) - 1], measured[1 : len(knots)]
        lower = measured[len(knots) :] - measured[0]
        sag = lower.max(axis=0, initial=0.0) + astray[pairs]
        margin = _MARGIN + sag * surfaces.walls[pairs]
        allowed, into_band = surfaces.allowed[pairs], before + model.reach[pairs]
        closing = (after - before) / seconds
        boxes = model.on_box[pairs]
        judged_from = [(rows[0], ~boxes)]
        if boxes.any():
            # Shafts that are held off their goals may face another side of a box than these do.
            poses = np.concatenate([rows[:1], shafts.poses])
            nearest = measured[[0, *range(len(knots), len(measured))]].argmax(axis=0)
            for index in set(nearest[boxes].tolist()):
                pose, own = poses[index], boxes & (nearest == index)
                if index:  # the goals' own way is measured already
                    way = model.measure(rows[knots] - rows[0] + pose, pairs[own])
                    closing[:, own] = np.diff(way, axis=0) / seconds
                margin[own] += model.doubt @ np.abs(model.slopes(pose, pairs[own]))
                judged_from.append((pose, own))
        slack = (_nearest(before, model.contacts[pairs]) - before) / _PEERS
        # What the real link closes too fast by is taken from its goals.
        excess = np.zeros(len(pairs))
        if len(lower) == 3:
            limit = closing_speed(-(into_band[0] + lower[2]))
            excess = np.clip((lower[2] - lower[1]) / COASTING - limit, 0, _MOST_TAKEN)
        moves = np.add.reduceat(turns, knots[:-1]) @ model.levers[:, pairs]
        return Sweep(
            pairs,
            closing,
            before_band=-into_band - sag,
            slack=slack - _QUIVER * shafts.rough - excess,
            room=allowed - before - margin * model.keeps_clear[pairs],
            to_stop=surfaces.to_stop[pairs],
            rushed=(closing > SLOWLY * _ROUNDING + slack) & (into_band > 0),
            clear=bool((before + after + moves < 2 * allowed).all()),
            judged_from=judged_from,
        )

    def slopes(self, sweep: Sweep, heeded: Mask) -> Depths:
        """For each joint, the metres by which a radian more deepens each heeded pair."""
        slopes = np.zeros((len(self.model.levers), len(sweep.pairs)))
        for pose, own in sweep.judged_from:
            if (columns := own & heeded).any():
                slopes[:, columns] = self.model.slopes(pose, sweep.pairs[columns])
        return slopes

    def _surfaces_at(self, unfolded: bytes) -> _Surfaces:
        allowed = self.model.allowed(np.frombuffer(unfolded, bool))
        walls = allowed < self.model.pressing
        return _Surfaces(allowed, walls, np.where(walls, _TO_WALL, _TO_BANDS_END))

    def _deepest(self, poses: Angles) -> Depths:
        low, high = poses.min(axis=0)[:, np.newaxis], poses.max(axis=0)[:, np.newaxis]
        turns = np.maximum(high - self._poses, self._poses - low)
        deepest: Depths = self._depths + np.einsum("jp,jp->p", turns, self.model.levers)
        return deepest


@cache
def _strides(rows: int) -> tuple[Indices, Depths]:
    """The rows that are measured, and a column of the seconds from each to the next."""
    knots = np.array([*range(0, rows - 1, STRIDE), rows - 1])
    return knots, np.diff(knots)[:, np.newaxis] * STEP


def _nearest(depths: Depths, contacts: Indices) -> Depths:
    """In each row, the depth of the deepest pair between the same two links, or link and zone."""
    same = contacts == contacts[:, np.newaxis]
    deepest = np.where(same, depths[0] + depths[-1], -np.inf).argmax(axis=1)
    nearest: Depths = np.maximum(depths[:, deepest], depths)
    return nearest


def closing_speed(before_band: Depths) -> Depths:
    """The m/s at which a link may close on a surface, from so far before its band."""
    speeds: Depths = np.sqrt(_AIMED_AT**2 + 2 * _DECELERATION * np.maximum(before_band - _EARLY, 0))
    return speeds
