"""How deep one box is in another, by the separating axis theorem.

Two boxes are apart exactly if their shadows on one of 15 directions are, and otherwise the least
overlap of those shadows is how far one must move to come free. A depth below zero is a gap.
One box stands at the origin, along the axes. The other is a 3×4 matrix: its three half sides as
columns, then its centre.
"""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.kinematics import Vector

Boxes = NDArray[np.float64]  # (N, 3, 4)
Depths = NDArray[np.float64]


def _directions(box: Boxes) -> Vector:
    """One moving box's sides, and what is square to each side and each axis, after three blanks."""
    sides = box[:, :3].T
    crossed = np.cross(np.eye(3)[:, None], sides).reshape(9, 3)
    return np.vstack([np.zeros((3, 3)), sides, crossed])


# The directions are linear in the box, so one product gives them for many boxes at once.
_FROM_BOX = np.array([_directions(unit).ravel() for unit in np.eye(12).reshape(12, 3, 4)])
# Parallel edges give no direction of their own. Any other is harmless, so they get this trace.
_FIXED = np.vstack([np.eye(3), np.full((12, 3), 1e-15)]).ravel()
_ALL, _SIDES_LESS_CENTRE = np.ones(3), np.array([1.0, 1.0, 1.0, -1.0])
_SIDES = np.array([1.0, 1.0, 1.0, 0.0])


def depth(boxes: Boxes, half: Vector) -> Depths:
    """How deep each moving box is in its standing one."""
    directions = (boxes.reshape(-1, 12) @ _FROM_BOX + _FIXED).reshape(*boxes.shape[:-2], 15, 3)
    shadows = np.abs(directions @ boxes).reshape(-1, 4) @ _SIDES_LESS_CENTRE
    standing = np.einsum("...ij,...j->...i", np.abs(directions), half)
    lengths = np.sqrt(np.square(directions).reshape(-1, 3) @ _ALL)
    overlaps = (shadows + standing.ravel()) / lengths
    least: Depths = overlaps.reshape(standing.shape).min(axis=-1)
    return least


def depth_along_axes(boxes: Boxes, half: Vector) -> Depths:
    """A cheap upper bound of `depths`' second, by the standing box's axes alone.

    The first axis of `boxes` has the ends of a move.
    """
    centres = boxes[..., 3]
    reach = (np.abs(boxes).reshape(-1, 4) @ _SIDES).reshape(centres.shape)
    overlaps = np.minimum((reach + centres).max(axis=0), (reach - centres).max(axis=0)) + half
    least: Depths = reduce(np.minimum, overlaps.T)  # quicker than a minimum over so short an axis
    return least


def depths(before: Boxes, after: Boxes, half: Vector) -> tuple[Depths, Depths]:
    """How deep each moving box is in its standing one after a move, and at most during it.

    The second holds if the corners move in straight lines: a direction that parts the boxes at
    both ends of the move then parts them all along, however thin they are.
    """
    count = len(after)
    directions = (after.reshape(count, 12) @ _FROM_BOX + _FIXED).reshape(count, 15, 3)
    lengths = np.sqrt(np.square(directions).reshape(-1, 3) @ np.ones(3)).reshape(count, 15)
    standing = (np.abs(directions) @ half[..., None])[..., 0]
    shadows = (directions @ np.concatenate([before, after], axis=2)).reshape(count, 15, 2, 4)
    reach = (np.abs(shadows).reshape(-1, 4) @ _SIDES).reshape(count, 15, 2)
    from_below, from_above = reach + shadows[..., 3], reach - shadows[..., 3]
    at_end = np.minimum(from_below[..., 1], from_above[..., 1])
    during = np.minimum(
        np.maximum(from_below[..., 0], from_below[..., 1]),
        np.maximum(from_above[..., 0], from_above[..., 1]),
    )
    least: Depths = ((np.array([at_end, during]) + standing) / lengths).min(axis=2)
    return least[0], least[1]
