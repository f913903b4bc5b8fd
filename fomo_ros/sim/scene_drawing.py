"""Painting the room from back to front, through a pinhole. As a program, a Painter's helper."""

import math
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from operator import itemgetter

import cv2
import numpy as np
from numpy.typing import NDArray

from fomo_ros.arm.kinematics import Pose, Vector
from fomo_ros.camera.jpeg import encode
from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.sim.scene import BACKDROP, BALLS, BOXES, HIGHS, LOWS, Ball, Colour, Shot

WIDTH, HEIGHT = 320, 240
_NEAR = 0.02  # metres; nothing closer to the lens is drawn
_SHIFT = 4  # binary digits of a pixel's fraction
_SHADES = (0.88, 0.8, 1.0)  # of the faces across x, y and z
_ARM_COLOUR, _OUTLINE = (235, 232, 228), (50, 50, 50)
_ARM_RADIUS = 0.011  # metres
# Which corners of the face across each axis are at a box's high end, in order around the face.
_CORNERS = np.array(
    [np.roll([[0, 0, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1]], axis, axis=1) for axis in range(3)], bool
)
_COLOURS = np.array([box.colour for box in BOXES])[:, None] * np.array(_SHADES)[:, None]


def draw(order: Shot) -> bytes:
    """The picture, as a JPEG."""
    canvas = _Canvas(order.lens, order.field_of_view)
    eye = order.lens[:3, 3]
    distances = np.linalg.norm(np.clip(eye, LOWS, HIGHS) - eye, axis=1)
    things: list[tuple[float, Callable[[], None]]] = []
    for index, colour, corners in canvas.visible_faces():
        if index < len(BACKDROP):
            canvas.polygon(corners, colour)
        else:
            things.append((distances[index], partial(canvas.polygon, corners, colour)))
    for ball in BALLS:
        things.append((math.dist(ball.centre, eye) - ball.radius, partial(canvas.ball, ball)))
    for start, end in order.limbs:
        things.append((math.dist((start + end) / 2, eye), partial(canvas.limb, start, end)))
    for _, paint in sorted(things, key=itemgetter(0), reverse=True):
        paint()
    canvas.label("simulated")
    return encode(canvas.image, order.quality)


class _Canvas:
    """A picture, and the lens that it is seen through."""

    def __init__(self, pose: Pose, field_of_view: float) -> None:
        self.image = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        self._rotation, self._eye = pose[:3, :3], pose[:3, 3]
        matrix = camera_matrix(WIDTH, HEIGHT, field_of_view)
        self._focal, self._middle = matrix[0, 0], matrix[:2, 2]

    def visible_faces(self) -> list[tuple[int, Colour, Vector]]:
        """The index of the box, the colour and the corners, in the optical frame, of each."""
        boxes, axes = np.nonzero((self._eye < LOWS) | (self._eye > HIGHS))
        near_side = np.clip(self._eye, LOWS, HIGHS)[boxes, axes]
        corners = np.where(_CORNERS[axes], HIGHS[boxes, None], LOWS[boxes, None])
        corners[np.arange(len(boxes)), :, axes] = near_side[:, None]
        seen = self._seen(corners)
        x, y, z = np.moveaxis(seen, 2, 0)
        reach = z * WIDTH / 2 / self._focal
        beyond = np.array([z < _NEAR, x > reach, -x > reach, y > reach, -y > reach])
        keep = ~beyond.all(axis=2).any(axis=0)
        colours = _COLOURS[boxes, axes][keep].tolist()
        return list(zip(boxes[keep].tolist(), colours, seen[keep], strict=True))

    def polygon(self, corners: Vector, colour: Colour) -> None:
        if corners[:, 2].min() < _NEAR:
            corners = _in_front(corners)
        cv2.fillConvexPoly(self.image, self._pixels(corners), colour, cv2.LINE_AA, _SHIFT)

    def ball(self, ball: Ball) -> None:
        centre = self._seen(np.array(ball.centre))
        # The second test keeps a ball beside the lens from swelling over the whole picture.
        if centre[2] > _NEAR + ball.radius and centre[2] > 0.4 * np.linalg.norm(centre):
            radius = round(ball.radius * self._focal / centre[2] * 2**_SHIFT)
            pixel = self._pixels(centre).tolist()
            cv2.circle(self.image, pixel, radius, ball.colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)

    def limb(self, start: Vector, end: Vector) -> None:
        ends = self._seen(np.array([start, end]))
        if ends[:, 2].min() > _NEAR:
            width = math.ceil(2 * _ARM_RADIUS * self._focal / ends[:, 2].mean())
            first, second = self._pixels(ends).tolist()
            cv2.line(self.image, first, second, _OUTLINE, width + 2, cv2.LINE_AA, _SHIFT)
            cv2.line(self.image, first, second, _ARM_COLOUR, width, cv2.LINE_AA, _SHIFT)

    def label(self, text: str) -> None:
        for shade, thickness in ((0, 3), (255, 1)):
            font, corner = cv2.FONT_HERSHEY_SIMPLEX, (6, HEIGHT - 8)
            cv2.putText(self.image, text, corner, font, 0.45, (shade,) * 3, thickness, cv2.LINE_AA)

    def _seen(self, points: Vector) -> Vector:
        return (points - self._eye) @ self._rotation

    def _pixels(self, seen: Vector) -> NDArray[np.int32]:
        pixels = seen[..., :2] / seen[..., 2:] * self._focal + self._middle
        return np.array(np.rint(pixels * 2**_SHIFT), np.int32)


def _in_front(corners: Vector) -> Vector:
    """Cut off the part of a polygon that is behind the lens."""
    kept = []
    for here, following in pairwise([*corners, corners[0]]):
        if here[2] >= _NEAR:
            kept.append(here)
        if (here[2] >= _NEAR) != (following[2] >= _NEAR):
            kept.append(here + (following - here) * (_NEAR - here[2]) / (following[2] - here[2]))
    return np.array(kept)


def _serve_painter() -> None:
    cv2.setNumThreads(1)
    with suppress(EOFError, BrokenPipeError), os.fdopen(sys.stdout.fileno(), "wb") as pictures:
        while True:
            pickle.dump(draw(pickle.load(sys.stdin.buffer)), pictures)
            pictures.flush()


if __name__ == "__main__":
    _serve_painter()
