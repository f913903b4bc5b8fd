"""The pinhole through which the simulated room is drawn."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.kinematics import Pose, Vector

NEAR = 0.02  # metres; nothing closer to the lens is drawn
SHIFT = 4  # binary digits of a pixel's fraction


class Lens:
    """An optical frame, and the size of its picture."""

    def __init__(self, pose: Pose, field_of_view: float, size: tuple[int, int]) -> None:
        self.rotation, self.eye, self.size = pose[:3, :3], pose[:3, 3], size
        matrix = camera_matrix(*size, field_of_view)
        self.focal, self._middle = matrix[0, 0], matrix[:2, 2]
        # x / z of each column of pixels, and y / z of each row
        self.slopes = [(np.arange(size[axis]) - self._middle[axis]) / self.focal for axis in (0, 1)]

    def seen(self, points: Vector) -> Vector:
        """Points of the room, in the optical frame."""
        return (points - self.eye) @ self.rotation

    def pixels(self, seen: Vector) -> NDArray[np.int32]:
        """Where those are in the picture, with SHIFT digits after the point."""
        pixels = seen[..., :2] / seen[..., 2:] * self.focal + self._middle
        return np.array(np.rint(pixels * 2**SHIFT), np.int32)


def in_front(corners: Vector) -> Vector:
    """Cut off the part of a polygon that is behind the lens."""
    kept = []
    for here, following in pairwise([*corners, corners[0]]):
        if here[2] >= NEAR:
            kept.append(here)
        if (here[2] >= NEAR) != (following[2] >= NEAR):
            kept.append(here + (following - here) * (NEAR - here[2]) / (following[2] - here[2]))
    return np.array(kept)
