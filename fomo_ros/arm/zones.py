"""Keep-out zones (rule 12): where a path first takes a link into one.

The path is looked at in strides. A stride is passed over if no link can have reached a zone in
it, given both of its ends and a bound on how far a link strays from the straight line between
them. The others are checked from row to row, the move between two rows included.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fomo_ros.arm.boxes import Boxes, Depths, bounds, contact, depths
from fomo_ros.arm.kinematics import Chain, Vector
from fomo_ros.arm.profile import Angles, Mask
from fomo_ros.errors import Code, Refusal

TABLE = "table"
BASE_UNDERSIDE = -0.0024  # metres in base_link: the top of a table that the arm stands on

# Every link is this much larger on each side, in metres. That covers _GRAZE and the curve of a
# corner's way from one row to the next.
PADDING = 0.001
_GRAZE = 0.0001  # less than a servo's tick at arm's length; rounding is not going deeper
_LONGEST_STEP = np.radians(1.0)
_STRIDE = 12  # rows
_BATCH = 340 * _STRIDE  # rows at a time, which bounds the memory and ends a refusal early
_DEPTH_SAMPLES = 500


@dataclass(frozen=True, eq=False)
class Zone:
    """A box along the axes of the base frame, in metres."""

    name: str
    low: Vector
    high: Vector


@dataclass(frozen=True)
class Zones:
    """What the arm must keep out of. False if that is nothing."""

    table: float | None = None  # the height of its top
    boxes: tuple[Zone, ...] = ()
    no_table: bool = False  # the owner says that there is none, so none is assumed

    def __bool__(self) -> bool:
        return self.table is not None or bool(self.boxes)

    def with_table(self) -> "Zones":
        """These zones, with a table under the base unless the owner has said otherwise."""
        said = self.no_table or self.table is not None
        return self if said else replace(self, table=BASE_UNDERSIDE)

    @property
    def solids(self) -> tuple[Zone, ...]:
        """The boxes, and the table as one that has no face but its top."""
        if self.table is None:
            return self.boxes
        top = np.array([np.inf, np.inf, self.table])
        return (Zone(TABLE, np.full(3, -np.inf), top), *self.boxes)


@dataclass(frozen=True)
class Intrusion:
    """A link entering a zone, or going deeper into the one that it began in."""

    row: int
    link: str
    zone: str
    depth: float  # metres: about the deepest that it would get, from this row on
    point: tuple[float, ...]  # where they meet, in the base frame
    deeper: bool  # the link was in the zone from the start


def first_intrusion(zones: Zones, chain: Chain, radians: Angles) -> Intrusion | None:
    """Check a path of N rows, of which the first is where the arm is now.

    A link that is in a zone at the first row may stay there, no deeper, until it has once left.
    """
    if not zones or len(radians) < 2:
        return None
    if chain.shapeless or not chain.shapes:
        raise Refusal(
            Code.KEEP_OUT,
            "Keep-out zones cannot be checked: the URDF gives no box, cylinder or sphere as the "
            f"collision shape of {', '.join(chain.shapeless) or 'any moving link'}. Add them.",
        )
    if not np.isfinite(radians).all():
        raise Refusal(Code.BAD_ARGUMENT, "The path has an angle that is not a number.")
    path, rows = _in_short_steps(radians)
    sweep = _Sweep(zones.solids, chain, path[0])
    for start in range(0, len(path) - 1, _BATCH):
        if hit := sweep.advance(path[start : start + _BATCH + 1]):
            step, shape, zone, deeper = hit
            index = start + step + 1
            ahead = path[index :: 1 + (len(path) - index) // _DEPTH_SAMPLES]
            boxes = _boxes(chain, ahead)[:, shape]
            return Intrusion(
                row=int(np.ceil(rows[index])),
                link=chain.shapes[shape].link,
                zone=zones.solids[zone].name,
                depth=max(float(_depths_at(boxes, zones.solids[zone]).max()), _GRAZE),
                point=tuple(contact(boxes[0], sweep.low[zone], sweep.high[zone]).tolist()),
                deeper=deeper,
            )
    return None


class _Sweep:
    """Follows a path a batch at a time, and remembers which links have yet to leave a zone."""

    def __init__(self, zones: tuple[Zone, ...], chain: Chain, start: Angles) -> None:
        self.low = np.array([zone.low for zone in zones])
        self.high = np.array([zone.high for zone in zones])
        self._chain = chain
        self._levers = _levers(chain, len(start))
        boxes = _boxes(chain, start)
        self._allowed = np.zeros((len(zones), len(boxes)))  # how deep each shape may be in each
        for zone in np.flatnonzero(self._may_touch(*bounds(boxes)).any(axis=1)):
            # Rounded up to a grid: slack added to the depth would add up over many small moves.
            grazes = np.ceil(_depths_at(boxes, zones[zone]).clip(min=0) / _GRAZE)
            self._allowed[zone] = grazes * _GRAZE

    def advance(self, path: Angles) -> tuple[int, int, int, bool] | None:
        """The first step that intrudes, with its shape, its zone, and whether it began inside."""
        filled = np.pad(path, ((0, -(len(path) - 1) % _STRIDE), (0, 0)), mode="edge")
        near = self._near(filled)
        strides = np.flatnonzero(near.any(axis=(0, 2)))
        if not len(strides):
            self._allowed[:] = 0
            return None
        rows = strides[:, None] * _STRIDE + np.arange(_STRIDE + 1)
        boxes = _boxes(self._chain, filled[rows])
        hits = []
        for zone in range(len(near)):
            for shape in np.flatnonzero(near[zone].any(axis=0)):
                close = near[zone, :, shape]
                if hit := self._follow(zone, shape, close, boxes[close[strides], :, shape]):
                    hits.append((min(hit[0], len(path) - 2), int(shape), zone, hit[1]))
        self._allowed[~near.all(axis=1)] = 0
        return min(hits, default=None)

    def _near(self, path: Angles) -> Mask:
        """For each zone, stride and shape: whether the two might touch."""
        ends = path[::_STRIDE]
        turns = np.diff(ends, axis=0)
        inner = path[:-1].reshape(len(turns), _STRIDE, -1).transpose(1, 0, 2)
        chords = ends[:-1] + turns * (np.arange(_STRIDE) / _STRIDE)[:, None, None]
        # Joints stray from a steady turn; and in a steady turn a point strays from a straight
        # line by an eighth of its second derivative, which the levers bound as well.
        stray = np.abs(inner - chords).max(axis=0) @ self._levers
        stray += (np.abs(turns) @ np.sqrt(self._levers)) ** 2 / 8
        boxes = _boxes(self._chain, ends)
        low, high = bounds(boxes)
        near = self._may_touch(
            np.minimum(low[:-1], low[1:]) - stray[..., None],
            np.maximum(high[:-1], high[1:]) + stray[..., None],
        )
        for zone in np.flatnonzero(near.any(axis=(1, 2))):
            close = near[zone].copy()
            _, during = depths(boxes[:-1][close], boxes[1:][close], self.low[zone], self.high[zone])
            near[zone][close] = during + stray[close] > 0
        return near

    def _may_touch(self, low: Vector, high: Vector) -> Mask:
        """For each zone, whether these bounds overlap it."""
        touching = np.ones((len(self.low), *low.shape[:-1]), dtype=bool)
        for axis in range(3):
            touching &= np.less.outer(self.low[:, axis], high[..., axis])
            touching &= np.greater.outer(self.high[:, axis], low[..., axis])
        return touching

    def _follow(self, zone: int, shape: int, close: Mask, boxes: Boxes) -> tuple[int, bool] | None:
        """Take one shape past one zone. `boxes` has the rows of the strides that are `close`."""
        at_end, during = np.full((2, len(close), _STRIDE), -np.inf)
        before, after = boxes[:, :-1].reshape(-1, 3, 4), boxes[:, 1:].reshape(-1, 3, 4)
        found = depths(before, after, self.low[zone], self.high[zone])
        at_end[close], during[close] = (each.reshape(-1, _STRIDE) for each in found)
        allowed = self._allowed[zone, shape]
        inside = np.logical_and.accumulate(during.ravel() > 0) & (allowed > 0)
        if not inside[-1]:
            self._allowed[zone, shape] = 0
        intrudes = np.where(inside, at_end.ravel() > allowed, during.ravel() > _GRAZE)
        step = int(intrudes.argmax())
        return (step, bool(inside[step])) if intrudes[step] else None


def _in_short_steps(radians: Angles) -> tuple[Angles, NDArray[np.float64]]:
    """The path with rows put in wherever it jumps, and each row's place in the path as given."""
    rows = np.arange(len(radians), dtype=float)
    steps = np.abs(np.diff(radians, axis=0))
    if steps.max() <= _LONGEST_STEP:
        return radians, rows
    reached = np.cumsum([0, *np.ceil(steps.max(axis=1) / _LONGEST_STEP).clip(min=1)])
    places = np.interp(np.arange(reached[-1] + 1), reached, rows)
    return np.column_stack([np.interp(places, rows, joint) for joint in radians.T]), places


def _boxes(chain: Chain, radians: Angles) -> Boxes:
    """Every shape's padded box, as (..., shapes, 3, 4)."""
    poses = chain.poses(radians, [shape.link for shape in chain.shapes])
    boxes = np.empty((*radians.shape[:-1], len(chain.shapes), 3, 4))
    for index, shape in enumerate(chain.shapes):
        pose = poses[shape.link]
        placed = pose.reshape(-1, 4) @ (shape.origin * [*(shape.half + PADDING), 1])
        boxes[..., index, :, :] = placed.reshape(pose.shape)[..., :3, :]
    return boxes


def _depths_at(boxes: Boxes, zone: Zone) -> Depths:
    return depths(boxes, boxes, zone.low, zone.high)[0]


def _levers(chain: Chain, joints: int) -> NDArray[np.float64]:
    """For each joint and shape, the furthest that the shape can ever be from the joint."""
    levers = np.zeros((joints, len(chain.shapes)))
    for index, shape in enumerate(chain.shapes):
        lever = np.linalg.norm(shape.origin[:3, 3]) + np.linalg.norm(shape.half + PADDING)
        for link in chain.lineage(shape.link):
            if link.column is not None:
                levers[link.column, index] = lever
            lever += np.linalg.norm(link.origin[:3, 3])
    return levers
