"""How deep a link's box is in a zone's, by the separating axis theorem.

Two boxes are apart exactly if their shadows on one of 15 directions are, and otherwise the least
overlap of those shadows is how far one must move to come free. A depth below zero is a gap.
A link's box is a 3×4 matrix: its three half sides as columns, then its centre.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from fomo_ros.arm.kinematics import Vector

Boxes = NDArray[np.float64]  # (N, 3, 4)
Depths = NDArray[np.float64]

_CORNERS = np.array([(*signs, 1.0) for signs in product((-1.0, 1.0), repeat=3)])
_PARALLEL = 1e-6  # two edges this close to parallel give no direction of their own
_PROJECTIONS = 20


def bounds(boxes: Boxes) -> tuple[Vector, Vector]:
    """The lowest and the highest x, y and z of each box."""
    reach = np.abs(boxes[..., 0]) + np.abs(boxes[..., 1]) + np.abs(boxes[..., 2])
    return boxes[..., 3] - reach, boxes[..., 3] + reach


def depths(before: Boxes, after: Boxes, low: Vector, high: Vector) -> tuple[Depths, Depths]:
    """How deep each box is in the zone after a move, and at most during it.

    The second holds if the corners move in straight lines: a direction that parts the boxes at
    both ends of the move then parts them all along, however thin the zone.
    """
    if np.isinf(low).all():  # the table, which can be left only upward
        first, last = (high[2] - bounds(boxes[:, 2])[0] for boxes in (before, after))
        return last, np.maximum(first, last)
    # With the boxes along the last axis, numpy's inner loops are long ones.
    start, end = (np.ascontiguousarray(boxes.transpose(2, 1, 0)) for boxes in (before, after))
    directions = _directions(end[:3])
    zone_centre = np.einsum("dxn,x->dn", directions, (low + high) / 2)
    zone_reach = np.einsum("dxn,x->dn", np.abs(directions), (high - low) / 2)
    from_below, from_above = [], []
    for box in (start, end):
        shadow = np.einsum("dxn,cxn->cdn", directions, box)
        reach = np.abs(shadow[:3]).sum(axis=0) + zone_reach
        from_below.append(reach + shadow[3] - zone_centre)
        from_above.append(reach - shadow[3] + zone_centre)
    at_end = np.minimum(from_below[1], from_above[1])
    during = np.minimum(np.maximum(*from_below), np.maximum(*from_above))
    return at_end.min(axis=0), during.min(axis=0)


def contact(box: Boxes, low: Vector, high: Vector) -> Vector:
    """A point of the zone in or near one box, found by projecting onto each in turn."""
    corners = _CORNERS @ box.T
    point: Vector = corners[np.maximum(low - corners, corners - high).max(axis=1).argmin()]
    sides, centre = box[:, :3], box[:, 3]
    for _ in range(_PROJECTIONS):
        within = (np.clip(point, low, high) - centre) @ sides / (sides**2).sum(axis=0)
        point = centre + sides @ np.clip(within, -1, 1)
    return np.clip(point, low, high)


def _directions(sides: Vector) -> Vector:
    """The zone's axes, the link's, and those square to one of each, as (15, 3, N)."""
    own = sides / np.sqrt((sides**2).sum(axis=1, keepdims=True))
    directions = np.zeros((5, *own.shape))
    directions[0] = np.eye(3)[..., None]
    directions[1] = own
    for axis, crossed in enumerate(directions[2:]):
        second, third = (axis + 1) % 3, (axis + 2) % 3
        length = np.sqrt(own[:, second] ** 2 + own[:, third] ** 2)
        parallel = length < _PARALLEL
        length[parallel] = np.inf
        crossed[:, axis] = parallel
        crossed[:, second], crossed[:, third] = -own[:, third] / length, own[:, second] / length
    return directions.reshape(15, 3, -1)
