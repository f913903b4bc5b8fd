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
from fomo_ros.model.profile import Angles
from fomo_ros.model.zones import TABLE, Zones
from fomo_ros.safety.collision_pairs import FOLD_PLAY, PADDING

_GROWN = PADDING + 0.001  # metres on every side: the guard's, and for what lies between two checks
_PLAY = FOLD_PLAY - 0.001  # that the fold is left free by: a little less than the guard leaves it
_AROUND_FOLD = np.array([0.03, 0.03, _PLAY])  # room in the hollow, for the way out
_TRIMS = np.arange(0.001, 0.08, 0.001)
_TABLE_REACH, _TABLE_DEPTH = 1.0, 0.2  # metres


@dataclass(frozen=True)
class PlannerShapes:
    """Each body is a link of the robot, or one to be fixed to the link that its shapes name."""

    bodies: Mapping[str, list[Shape]]
    unchecked: Mapping[tuple[str, str], str]  # pairs of bodies, each with its reason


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
    bodies = links | walls | copies
    unchecked = {
        pair: "Default" if pair in crossing else "Adjacent" if {*pair} <= {*links} else "Never"
        for pair in combinations(bodies, 2)
        if pair not in checked
    }
    return PlannerShapes(bodies, unchecked)


def _table(height: float, folded: list[Shape], frames: Mapping[str, Pose]) -> Iterator[Shape]:
    """A slab, or five around a hollow in which the folded arm lies."""
    low = np.array([-_TABLE_REACH, -_TABLE_REACH, height - _TABLE_DEPTH])
    high = np.array([_TABLE_REACH, _TABLE_REACH, height])
    boxes = [(frames[shape.link] @ shape.origin)[:3] * [*shape.half, 1] for shape in folded]
    reach = np.array([np.abs(box[:, :3]).sum(axis=1) + _AROUND_FOLD for box in boxes])
    centres = np.array(boxes)[..., 3]
    if (sunk := (centres - reach)[:, 2] < height).any():
        near, far = (centres - reach)[sunk].min(axis=0), (centres + reach)[sunk].max(axis=0)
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
