"""How near a short path brings each pair, and how fast it closes them.

A pair's depth changes by no more than its levers times the joints' turns. So its last measurement
bounds it for a while, and only the pairs that a path might close too fast are measured again.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fomo_ros.model.boxes import Depths
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.safety.band import SLOWLY
from fomo_ros.safety.collision_pairs import CollisionModel, Indices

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
_MARGIN = 0.002  # metres
_UNKNOWN = 1000.0  # metres deep


class Shafts(NamedTuple):
    """How the real arm may differ from a path's first row, in radians."""

    poses: Angles  # that it may have instead
    astray: Angles  # how far each joint may swing off the path besides
    rough: float = 0.0  # the share of that which counts before a band: a hand's way swings little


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

    @property
    def slowly(self) -> Depths:
        """The m/s at which each pair may close, so as to be slow in its band."""
        return closing_speed(self.before_band) + self.slack

    @property
    def allowed(self) -> Depths:
        """The m/s at which each pair may close, so as to stop in time too."""
        allowed: Depths = np.minimum(self.slowly, self.room.clip(min=0) / self.to_stop)
        return allowed

    @property
    def haste(self) -> Depths:
        """For each stride, how many times too fast it is for the bands."""
        haste: Depths = (self.closing / self.slowly).max(axis=1, initial=0.0)
        return haste


class Proximity:
    """For one thread, and for paths that follow one another. Angles are radians."""

    def __init__(self, model: CollisionModel) -> None:
        self.model = model
        self._poses = np.zeros_like(model.levers)  # a column for each pair: where it was measured
        self._depths = np.full(len(model), _UNKNOWN)
        self._box_doubt = model.doubt @ model.levers * model.on_box

    def sweep(self, rows: Angles, shafts: Shafts | None = None) -> Sweep:
        """What two or more rows come near."""
        shafts = shafts or Shafts(rows[:0], np.zeros(rows.shape[1]))
        model, knots = self.model, [*range(0, len(rows) - 1, STRIDE), len(rows) - 1]
        seconds = np.diff(knots)[:, np.newaxis] * STEP
        moves = np.add.reduceat(np.abs(rows[1:] - rows[:-1]), knots[:-1]) @ model.levers
        allowed = model.allowed(np.logical_or.reduce(model.unfolded(rows)))
        deepest = self._deepest(np.concatenate([rows, shafts.poses]))
        # Past a surface that may be touched, the goals press and the shafts do not follow.
        walls = allowed < model.pressing
        astray = shafts.astray @ model.levers * _USUAL_LEVER
        astray = np.where(walls, astray, (astray + _SHAKEN) * shafts.rough)
        deepest += astray
        to_stop = np.where(walls, _TO_WALL, _TO_BANDS_END)
        stopping = (allowed - deepest - self._box_doubt - _MARGIN).clip(min=0) / to_stop
        safe = np.minimum(closing_speed(-deepest - model.reach), stopping)
        pairs = np.flatnonzero((moves > safe * seconds).any(axis=0))
        if not len(pairs):
            nothing = moves[:, :0]
            return Sweep(
                pairs, nothing, nothing, nothing, nothing, to_stop[:0], nothing > 0, clear=True
            )

        measured = model.measure(np.concatenate([rows[knots], shafts.poses]), pairs)
        self._poses[:, pairs], self._depths[pairs] = rows[0, :, np.newaxis], measured[0]
        before, after = measured[: len(knots) - 1], measured[1 : len(knots)]
        sag = measured[len(knots) :].max(axis=0, initial=-np.inf).clip(min=measured[0]) - before[0]
        allowed, reach, closing = allowed[pairs], model.reach[pairs], (after - before) / seconds
        sag += astray[pairs]
        margin = _MARGIN + sag * walls[pairs]
        if (boxes := model.on_box[pairs]).any():
            margin[boxes] += model.doubt @ np.abs(model.slopes(rows[0], pairs[boxes]))
        same = model.contacts[pairs] == model.contacts[pairs, np.newaxis]
        nearest = np.where(same, before[:, np.newaxis], -np.inf).max(axis=2)
        slack = (nearest - before) / _PEERS
        return Sweep(
            pairs,
            closing,
            before_band=-(before + sag + reach),
            slack=slack - _QUIVER * shafts.rough,
            room=allowed - before - margin * model.keeps_clear[pairs],
            to_stop=to_stop[pairs],
            rushed=(closing > SLOWLY * _ROUNDING + slack) & (before + reach > 0),
            clear=bool((before + after + moves[:, pairs] < 2 * allowed).all()),
        )

    def _deepest(self, poses: Angles) -> Depths:
        low, high = poses.min(axis=0)[:, np.newaxis], poses.max(axis=0)[:, np.newaxis]
        turns = np.maximum(high - self._poses, self._poses - low)
        deepest: Depths = self._depths + (turns * self.model.levers).sum(axis=0)
        return deepest


def closing_speed(before_band: Depths) -> Depths:
    """The m/s at which a link may close on a surface, from so far before its band."""
    speeds: Depths = np.sqrt(_AIMED_AT**2 + 2 * _DECELERATION * np.maximum(before_band - _EARLY, 0))
    return speeds
