"""Which boxes may meet which, and how deep: the pairs that rules 12 and 13 keep apart.

A pair is a box on a moving link, the mover, and an obstacle: a zone, or a box on a link that is
neither part of the same rigid body nor one joint away. The joints' windows keep neighbours apart.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.boxes import Boxes, Depths, depth, depth_along_axes, depths
from fomo_ros.model.kinematics import BASE_FRAME, Chain, Pose, Shape, Vector, transform
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.model.zones import Zones
from fomo_ros.safety.band import BEFORE_LINK, INTO_LINK, Band
from fomo_ros.vocabulary.errors import Code

Indices = NDArray[np.intp]

HELD = "held object"

# Lengths are in metres. Every mover is this much larger on each side, which covers the curve of a
# corner's way from one row to the next.
PADDING = 0.001
NEAR_FOLD = np.radians(30.0)  # how far the joints that carry the arm may be from the fold
FOLD_PLAY = 0.005  # how much deeper than in the fold a pair may be, near it
_MOST_UNDER_TABLE = 0.06  # a fold that lies deeper is no error of the model: the table is higher
_RESTING = 0.003  # what is held stands on the table as it is picked up and put down
_BUILT_CLOSE = 0.02
_WIDE = 0.03
_SWING_STOPS = 17
_PROBE = np.radians(0.5)
_CLEAR = Band()


@dataclass(frozen=True)
class Held:
    """A box in the gripper, along the axes of the chain's tip, in metres."""

    size: tuple[float, ...]
    centre: tuple[float, ...]


@dataclass(frozen=True)
class Fold:
    """The calibrated fold: a pose that the real arm has been in, whatever the model says."""

    radians: tuple[float, ...]
    carrying: tuple[bool, ...]  # the joints that tell whether the arm is near it
    swings: tuple[float, ...]  # how far each joint is meant to turn there, as a head's do
    doubt: tuple[float, ...]  # how far each joint's zero may be from the model's


class Pair(NamedTuple):
    """Two things that must stay apart, as a refusal names them."""

    code: Code
    links: tuple[str, ...]  # the one that would enter, and for rule 13 the one that it would enter
    zone: str  # empty for rule 13


@dataclass(frozen=True, eq=False)
class _Solid:
    name: str
    shape: Shape
    is_zone: bool = False


class CollisionModel:
    """The pairs of one robot among its zones. Each public array has a value for each pair."""

    def __init__(
        self,
        chain: Chain,
        zones: Zones,
        fold: Fold | None = None,
        held: Held | None = None,
        band: Band = _CLEAR,
    ) -> None:
        self._chain = chain
        solids = _solids(chain, zones, held)
        self._links = np.array([chain.names.index(each.shape.link) for each in solids], np.intp)
        self._origins = np.array([each.shape.origin for each in solids]).reshape(-1, 4, 4)
        halves = np.array([each.shape.half for each in solids]).reshape(-1, 3)
        table = solids[0] if zones.table is not None else None

        self._movers, self._obstacles, levers = _pairs(chain, solids, table)
        self.levers = levers.T  # for each joint: how far the mover can be from it; 0 if no matter
        self._halves = halves[self._obstacles]
        self._sizes = np.ones((len(self), 1, 4))
        self._sizes[:, 0, :3] = halves[self._movers] + PADDING
        self._bounds = (self._halves + np.linalg.norm(self._sizes[..., :3], axis=2)).T
        # The pairs of the same two links, or link and zone, are excused together, as one contact.
        both = zip(self._movers, self._obstacles, strict=True)
        self.pairs = [_pair(solids[mover], solids[obstacle]) for mover, obstacle in both]
        last = {pair: index for index, pair in enumerate(self.pairs)}
        self.contacts = np.array([last[pair] for pair in self.pairs], np.intp)

        at_zero = self.depths_at(np.zeros(len(self.levers)))
        between_links = np.array([not solids[each].is_zone for each in self._obstacles], bool)
        is_held = np.array([solids[each].name == HELD for each in self._movers], bool)
        on_table = np.array([solids[each] is table for each in self._obstacles], bool)
        # Links that are built close together cannot be asked to keep a distance.
        self.keeps_clear: Mask = ~(between_links & (at_zero > -_BUILT_CLOSE))
        self.on_box: Mask = ~(between_links | on_table)
        # How far before each surface its band begins, and the depth from which it may be pressed.
        self.reach = np.select(
            [on_table, between_links & self.keeps_clear], [band.table, BEFORE_LINK], -np.inf
        )
        self.pressing = np.where(on_table, band.table, INTO_LINK)
        self._allowed = np.select(
            [between_links, on_table & is_held, on_table],
            [band.into_links, max(band.into_table, _RESTING), band.into_table],
        )
        self._allowed_near_fold = self._allowed
        self._folded, self._near, self.doubt = np.zeros((3, len(self.levers)))
        if fold:
            self._folded, self.doubt = np.array(fold.radians), np.array(fold.doubt)
            self._near = np.where(fold.carrying, NEAR_FOLD, np.inf)
            # Shapes that cross both folded and at zero are drawn into each other.
            crossing = np.minimum(at_zero, self.depths_at(self._folded)) > 0
            self._allowed[between_links & ~is_held & crossing] = np.inf
            folded = self._by_contact(self._deep(_looking_about(fold)).max(axis=0))
            # A table that is too high under one link is too high under all.
            sunk = folded.max(where=on_table & ~is_held, initial=-np.inf)
            folded = np.where(on_table, np.maximum(folded, sunk), folded)
            excused = between_links | (on_table & (sunk < _MOST_UNDER_TABLE))
            lying = np.maximum((folded + FOLD_PLAY) * excused, band.into_table_at_fold * on_table)
            self._allowed_near_fold = np.maximum(self._allowed, lying)

    def __len__(self) -> int:
        return len(self._movers)

    def unfolded(self, radians: Angles) -> Mask:
        """For each row, the joints that have taken the arm away from the fold."""
        unfolded: Mask = np.abs(radians - self._folded) > self._near
        return unfolded

    def allowed(self, unfolded: Mask) -> Depths:
        """How deep each pair may be, in each row of `unfolded`."""
        moved = unfolded.astype(float) @ self.levers > 0
        return np.where(moved, self._allowed, self._allowed_near_fold)

    def place(self, radians: Angles) -> Pose:
        """The pose of every box for N rows, as (boxes, N, 4, 4)."""
        frames = self._chain.frames(radians)[self._links]
        poses: Pose = frames.reshape(len(frames), 4 * len(radians), 4) @ self._origins
        return poses.reshape(frames.shape)

    def gaps(self, radians: Angles) -> Depths:
        """The room that each pair has left in each of N poses; at least that, where it is wide."""
        return self.allowed(self.unfolded(radians)) - self._deep(radians)

    def measure(self, radians: Angles, pairs: Indices) -> Depths:
        """How deep each of these pairs is in each of N poses near the first, as (N, pairs)."""
        poses = self.place(radians)
        movers, obstacles = poses[self._movers[pairs], :, :3], poses[self._obstacles[pairs], :, :3]
        movers[..., 3] -= obstacles[..., 3]
        boxes = obstacles[..., :3].swapaxes(-1, -2) @ movers * self._sizes[pairs, np.newaxis]
        deep = depth(boxes, self._halves[pairs, np.newaxis]).T
        # A gap is underrated, and leaps where two edges pass through parallel. No link leaps.
        most = np.abs(radians - radians[0]) @ self.levers[:, pairs]
        measured: Depths = np.minimum(np.maximum(deep, deep[0] - most), deep[0] + most)
        return measured

    def slopes(self, radians: Angles, pairs: Indices) -> Depths:
        """How fast each joint deepens each of these pairs in one pose, in metres a radian."""
        probes = np.eye(len(radians) + 1, len(radians), -1) * _PROBE
        measured = self.measure(radians + probes, pairs)
        slopes: Depths = (measured[1:] - measured[0]) / _PROBE
        return slopes

    def rough_depths(self, poses: Pose) -> Depths:
        """A cheap upper bound for every move and pair, with a ball in place of the mover."""
        centres = self._centres(poses)
        before, after = centres[:-1], centres[1:]
        distances = np.maximum(np.minimum(before, after), -np.maximum(before, after))
        bounds: Depths = (self._bounds - distances).min(axis=1)
        return bounds

    def deeper(
        self, poses: Pose, rows: Indices, pairs: Indices, than: Depths
    ) -> tuple[Indices, Depths, Depths]:
        """Which of these pairs go deeper in the move from their row; how deep after, and during."""
        boxes, halves = self._seen(poses, np.array([rows, rows + 1]), pairs), self._halves[pairs]
        near = (depth_along_axes(boxes, halves) > than).nonzero()[0]
        after, during = depths(boxes[0, near], boxes[1, near], halves[near])
        over = during > than[near]
        return near[over], after[over], during[over]

    def depths_at(self, radians: Angles) -> Depths:
        """How deep the contact of each pair is in one pose."""
        return self._by_contact(self._deep(radians[np.newaxis])[0])

    def _by_contact(self, deep: Depths) -> Depths:
        deepest = deep.copy()
        np.maximum.at(deepest, self.contacts, deep)
        return deepest[self.contacts]

    def _deep(self, radians: Angles) -> Depths:
        poses = self.place(radians)
        deep: Depths = (self._bounds - np.abs(self._centres(poses))).min(axis=1)
        rows, pairs = np.nonzero(deep > -_WIDE)
        boxes = self._seen(poses, rows, pairs)
        deep[rows, pairs] = depth(boxes, self._halves[pairs])
        return deep

    def _centres(self, poses: Pose) -> Vector:
        """The movers' centres, each in the frame of its obstacle, as (N, 3, pairs)."""
        boxes, rows = poses.shape[:2]
        axes = poses[:, :, :3, :3].transpose(1, 3, 0, 2).reshape(rows, 3 * boxes, 3)
        seen = (axes @ poses[:, :, :3, 3].transpose(1, 2, 0)).reshape(rows, 3, boxes * boxes)
        first = self._obstacles * boxes
        return seen.take(first + self._movers, 2) - seen.take(first + self._obstacles, 2)

    def _seen(self, poses: Pose, rows: Indices, pairs: Indices) -> Boxes:
        """The movers' padded boxes, each in the frame of its obstacle."""
        flat, count = poses.reshape(-1, 4, 4), poses.shape[1]
        movers = flat.take(self._movers[pairs] * count + rows, axis=0)[..., :3, :]
        obstacles = flat.take(self._obstacles[pairs] * count + rows, axis=0)[..., :3, :]
        movers[..., 3] -= obstacles[..., 3]
        boxes: Boxes = obstacles[..., :3].swapaxes(-1, -2) @ movers * self._sizes[pairs]
        return boxes


def _looking_about(fold: Fold) -> Angles:
    """The fold, and each joint that swings there all over its window."""
    shares = np.linspace(-1, 1, _SWING_STOPS)
    turns = [np.outer(shares, swing) for swing in np.diag(fold.swings) if swing.any()]
    return np.vstack([fold.radians, *(fold.radians + turn for turn in turns)])


def _solids(chain: Chain, zones: Zones, held: Held | None) -> list[_Solid]:
    """Every box: the zones, the links from the base outward, and what is held."""
    solids = [
        _Solid(zone.name, _box(BASE_FRAME, (zone.low + zone.high) / 2, zone.high - zone.low), True)
        for zone in zones.solids
    ]
    solids += [_Solid(shape.link, shape) for shape in (*chain.base_shapes, *chain.shapes)]
    if held:
        solids.append(_Solid(HELD, _box(chain.tip, np.array(held.centre), np.array(held.size))))
    return solids


def _box(link: str, centre: Vector, size: Vector) -> Shape:
    return Shape(link, transform(centre.tolist(), (0, 0, 0)), size / 2)


def _pair(mover: _Solid, obstacle: _Solid) -> Pair:
    if obstacle.is_zone:
        return Pair(Code.KEEP_OUT, (mover.name,), obstacle.name)
    return Pair(Code.SELF_COLLISION, (mover.name, obstacle.name), "")


def _pairs(
    chain: Chain, solids: list[_Solid], table: _Solid | None
) -> tuple[Indices, Indices, NDArray[np.float64]]:
    """The movers, their obstacles, and each pair's lever about each joint."""
    joints = [link for link in chain.links if link.column is not None]
    levers = np.array([_levers(chain, each.shape, len(joints)) for each in solids])
    levers = levers.reshape(len(solids), len(joints))
    movers, obstacles = np.tril_indices(len(solids), -1)
    own, others = levers[movers], levers[obstacles]
    # Seen from an obstacle on another branch, the mover turns about that branch's joints too.
    across = own.max(axis=1, keepdims=True) + others.max(axis=1, keepdims=True)
    between = np.where((own > 0) == (others > 0), 0.0, np.where(own > 0, own, across))
    is_zone = np.array([each.is_zone for each in solids], bool)
    wanted = np.count_nonzero(between, axis=1) >= np.where(is_zone[obstacles], 1, 2)
    if table:
        upright = chain.poses(np.zeros(len(joints)))
        for link in joints:
            first = all(each.column is None for each in chain.lineage(link.parent))
            if first and abs(upright[link.name][2, :3] @ link.axis) > 1 - 1e-9:
                between[obstacles == 0, link.column] = 0  # it brings nothing nearer to the table
    wanted &= between.any(axis=1)
    return movers[wanted], obstacles[wanted], between[wanted]


def _levers(chain: Chain, shape: Shape, joints: int) -> NDArray[np.float64]:
    """The furthest that a box can ever be from each joint that moves it; 0 for the others."""
    levers = np.zeros(joints)
    lever = np.linalg.norm(shape.origin[:3, 3]) + np.linalg.norm(shape.half + PADDING)
    for link in chain.lineage(shape.link):
        if link.column is not None:
            levers[link.column] = lever
        lever += np.linalg.norm(link.origin[:3, 3])
    return levers
