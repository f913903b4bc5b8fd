"""Rules 12 and 13 as shapes for a planner that knows only whether two links touch.

In the model a real fold crosses itself and the table, and a planner cannot start there. Switching
those pairs off would let it plan through them. So the table gets a hollow under the fold, and of
two links that cross, each is checked against a copy of the other, trimmed until the fold is free.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from fomo_ros.model.boxes import depth
from fomo_ros.model.kinematics import BASE_FRAME, Chain, Pose, Shape, Vector, transform
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.model.zones import TABLE, Zones
from fomo_ros.safety.collision_pairs import FOLD_PLAY, PADDING

_GROWN = PADDING + 0.001  # metres on every side: the guard's, and for what lies between two checks
_PLAY = FOLD_PLAY - 0.001  # that the fold is left free by: a little less than the guard leaves it
_AROUND_FOLD = np.array([0.015, 0.015, _PLAY])  # room in the hollow, for the way out
_LATTICE = np.array([(*at, 1.0) for at in product(np.linspace(-1, 1, 13), repeat=3)])  # of a box
_TRIMS = np.arange(0.001, 0.08, 0.001)
_TABLE_REACH, _TABLE_DEPTH = 1.0, 0.2  # metres

Pair = tuple[str, str]


@dataclass(frozen=True)
class PlannerShapes:
    """Each body is a link of the robot, or one to be fixed to the link that its shapes name."""

    chain: Chain
    bodies: Mapping[str, list[Shape]]
    checked: frozenset[Pair]  # the bodies that must stay apart
    crossing: frozenset[Pair]  # the links for which their copies stand in

    @property
    def unchecked(self) -> dict[Pair, str]:
        """All other pairs, each with MoveIt's word for the reason."""
        links = set(self.chain.names)
        return {
            pair: "Default"
            if pair in self.crossing
            else "Adjacent"
            if {*pair} <= links
            else "Never"
            for pair in combinations(self.bodies, 2)
            if pair not in self.checked
        }

    def with_fence(self, marker: str, point: Shape, beside: str, cube: Shape) -> "PlannerShapes":
        """With one more cube that the marker, and nothing else, must keep out of."""
        fence = f"{beside}_fence_for_{marker}"
        bodies = {**self.bodies, marker: [point], fence: [*self.bodies.get(fence, ()), cube]}
        return replace(self, bodies=bodies, checked=self.checked | {(marker, fence)})

    def free(self, radians: Angles) -> Mask:
        """In which of N poses the planner sees no collision."""
        frames, free = self.chain.poses(radians), np.ones(len(radians), dtype=bool)
        for one, other in sorted(self.checked):
            rows, movers, boxes = np.flatnonzero(free), self.bodies[one], self.bodies[other]
            seen = np.linalg.solve(frames[boxes[0].link][rows], frames[movers[0].link][rows])
            for mover, box in product(movers, boxes):
                placed = np.linalg.inv(box.origin)[:3] @ seen @ (mover.origin * [*mover.half, 1])
                near = (np.abs(placed[..., 3]) < box.half + np.linalg.norm(mover.half)).all(axis=1)
                if near.any():
                    free[rows[near]] &= depth(placed[near], box.half[np.newaxis]) <= 0
        return free


def planner_shapes(chain: Chain, zones: Zones, fold: Angles) -> PlannerShapes:
    """`fold` is in radians."""
    frames, links = chain.poses(fold), dict[str, list[Shape]]()
    for shape in chain.base_shapes:
        links.setdefault(shape.link, []).append(shape)
    for shape in chain.shapes:
        links.setdefault(shape.link, []).append(replace(shape, half=shape.half + _GROWN))
    turned = {name: {link.column for link in chain.lineage(name)} - {None} for name in links}
    moving = [name for name in links if turned[name]]
    walls = {f"zone_{n}": [_box(box.low, box.high, box.name)] for n, box in enumerate(zones.boxes)}
    if zones.table is not None:
        folded = [shape for name in moving for shape in links[name]]
        walls[TABLE] = list(_table(zones.table, folded, frames))
    checked, copies, crossing = set(product(moving, walls)), {}, set()
    for inner, outer in combinations(links, 2):
        if len(turned[inner] ^ turned[outer]) < 2:
            continue
        if all(_gap(*both, frames) > PADDING for both in product(links[outer], links[inner])):
            checked.add((inner, outer))
            continue
        crossing.add((inner, outer))
        for link, other in ((inner, outer), (outer, inner)):
            if kept := [*filter(None, (_trimmed(s, links[other], frames) for s in links[link]))]:
                copies[name := f"{link}_beside_{other}"] = kept
                checked.add((other, name))
    return PlannerShapes(chain, links | walls | copies, frozenset(checked), frozenset(crossing))


def _table(height: float, folded: list[Shape], frames: Mapping[str, Pose]) -> Iterator[Shape]:
    """A slab, or five around a hollow in which the folded arm lies."""
    low = np.array([-_TABLE_REACH, -_TABLE_REACH, height - _TABLE_DEPTH])
    high = np.array([_TABLE_REACH, _TABLE_REACH, height])
    boxes = [(frames[shape.link] @ shape.origin)[:3] * [*shape.half, 1] for shape in folded]
    points = np.vstack([_LATTICE @ box.T for box in boxes])
    if len(sunk := points[points[:, 2] < height + _PLAY]):
        near, far = sunk.min(axis=0) - _AROUND_FOLD, sunk.max(axis=0) + _AROUND_FOLD
        for axis in np.eye(3, dtype=bool)[:2]:
            yield _box(low, np.where(axis, near, high))
            yield _box(np.where(axis, far, low), high)
            low, high = np.where(axis, near, low), np.where(axis, far, high)
        low[2], high[2] = near[2] - _TABLE_DEPTH, near[2]
    yield _box(low, high)


def _trimmed(shape: Shape, others: list[Shape], frames: Mapping[str, Pose]) -> Shape | None:
    """With the least cut off one face that frees it of each of the others; None if nothing does."""
    for other in others:
        if not (freed := next((s for s in _trims(shape) if _gap(s, other, frames) > _PLAY), None)):
            return None
        shape = freed
    return shape


def _gap(shape: Shape, other: Shape, frames: Mapping[str, Pose]) -> float:
    seen = np.linalg.inv(frames[other.link] @ other.origin) @ frames[shape.link] @ shape.origin
    return -float(depth(seen[np.newaxis, :3] * [*shape.half, 1], other.half[np.newaxis])[0])


def _trims(shape: Shape) -> Iterator[Shape]:
    yield shape
    for cut, face in product(_TRIMS, np.vstack([np.eye(3), -np.eye(3)])):
        if (half := shape.half - np.abs(face) * cut / 2).min() > 0:
            shift = transform(-face * cut / 2, (0, 0, 0))
            yield replace(shape, origin=shape.origin @ shift, half=half)


def _box(low: Vector, high: Vector, name: str = "") -> Shape:
    centre = transform(((low + high) / 2).tolist(), (0, 0, 0))
    return Shape(BASE_FRAME, centre, np.maximum((high - low) / 2, PADDING), name)
