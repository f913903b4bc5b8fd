"""Drawing boxes and cylinders at any angle, with a depth buffer and shadows, and no OpenGL."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.kinematics import Vector
from fomo_ros.sim.scene.lens import NEAR, SHIFT, Lens, in_front
from fomo_ros.sim.scene.room import Solids

Image = NDArray[np.uint8]

_TO_THE_SUN = np.array([-0.25, -0.35, 1.0]) / np.linalg.norm([-0.25, -0.35, 1.0])
_AMBIENT = 0.62  # of full brightness, on a face that the sun misses
_SHADOW = 0.8
_FLOOR = -0.002  # metres; the height of the mat, on which shadows fall


class _Prism(NamedTuple):
    """A unit solid along z."""

    corners: Vector
    faces: list[list[int]]
    normals: Vector

    @classmethod
    def of(cls, sides: int, radius: float) -> "_Prism":
        angles = np.arange(sides) * 2 * np.pi / sides
        ring = radius * np.array([np.cos(angles - np.pi / sides), np.sin(angles - np.pi / sides)]).T
        corners = np.array([[x, y, z] for z in (-1, 1) for x, y in ring])
        walls = [
            [at, (at + 1) % sides, (at + 1) % sides + sides, at + sides] for at in range(sides)
        ]
        faces = [*walls, [*range(sides)], [*range(sides, 2 * sides)]]
        normals = [*([np.cos(angle), np.sin(angle), 0] for angle in angles), [0, 0, -1], [0, 0, 1]]
        return cls(corners, faces, np.array(normals))


_BOX, _CYLINDER = _Prism.of(4, np.sqrt(2)), _Prism.of(12, 1.0)


def draw_solids(image: Image, lens: Lens, solids: Solids) -> None:
    """Paint them over a picture of the room."""
    bodies = []
    for centre, turn, half, colour, is_round in zip(*solids, strict=True):
        prism = _CYLINDER if is_round else _BOX
        corners = centre + (prism.corners * half) @ turn.T
        bodies.append((prism, corners, prism.normals @ turn.T, colour))
    _cast_shadows(image, lens, [corners for _, corners, _, _ in bodies])
    nearness = np.zeros(image.shape[:2], np.float32)  # 1 / depth, which is linear in the pixels
    for prism, corners, normals, colour in bodies:
        seen, facing = lens.seen(corners), normals @ lens.rotation
        offsets = (facing * seen[[face[0] for face in prism.faces]]).sum(axis=1)
        light = _AMBIENT + (1 - _AMBIENT) * np.clip(normals @ _TO_THE_SUN * 0.8 + 0.3, 0, 1)
        for index in np.flatnonzero(offsets < -1e-6):
            plane = facing[index] / offsets[index]
            _fill(image, nearness, lens, seen[prism.faces[index]], plane, colour * light[index])


def _cast_shadows(image: Image, lens: Lens, bodies: list[Vector]) -> None:
    shade = np.zeros(image.shape[:2], np.uint8)
    for corners in bodies:
        fallen = lens.seen(corners - np.outer(corners[:, 2] - _FLOOR, _TO_THE_SUN / _TO_THE_SUN[2]))
        if fallen[:, 2].min() > NEAR:
            cv2.fillConvexPoly(shade, cv2.convexHull(lens.pixels(fallen)), 1, cv2.LINE_8, SHIFT)
    cv2.copyTo(cv2.convertScaleAbs(image, alpha=_SHADOW), shade, image)


def _fill(
    image: Image,
    nearness: NDArray[np.float32],
    lens: Lens,
    seen: Vector,
    plane: Vector,
    colour: Vector,
) -> None:
    """Paint a face where it is the nearest so far. Its points satisfy `plane @ point == 1`."""
    if seen[:, 2].min() < NEAR and not len(seen := in_front(seen)):
        return
    pixels = lens.pixels(seen)
    x, y, width, height = cv2.boundingRect(pixels >> SHIFT)
    left, top = max(x, 0), max(y, 0)
    window = np.s_[top : max(y + height + 1, 0), left : max(x + width + 1, 0)]
    behind = nearness[window]
    if not behind.size:
        return
    inside = np.zeros(behind.shape, np.uint8)
    cv2.fillConvexPoly(inside, pixels - (left << SHIFT, top << SHIFT), 1, cv2.LINE_8, SHIFT)
    across, down = lens.slopes[0][window[1]], lens.slopes[1][window[0], None]
    # A face seen edge on has a steep plane, which its outline's pixels would overshoot.
    own = np.minimum(plane[0] * across + plane[2] + plane[1] * down, 1 / seen[:, 2].min())
    nearer = (own > behind) & inside.view(bool)
    np.copyto(behind, own, where=nearer, casting="same_kind")
    image[window][nearer] = colour
