"""Painting the room from back to front, through a pinhole. As a program, a Painter's helper."""

import math
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import itemgetter

import cv2
import numpy as np

from fomo_ros.camera.jpeg import encode
from fomo_ros.model.kinematics import Vector
from fomo_ros.sim.scene.lens import NEAR, SHIFT, Lens, in_front
from fomo_ros.sim.scene.room import BACKDROP, BALLS, BOXES, HIGHS, LOWS, Ball, Colour, Shot
from fomo_ros.sim.scene.solids import Image, draw_solids

_SHADES = (0.88, 0.8, 1.0)  # of the faces across x, y and z
_ARM_COLOUR, _OUTLINE = (235, 232, 228), (50, 50, 50)
_ARM_RADIUS = 0.011  # metres
# Which corners of the face across each axis are at a box's high end, in order around the face.
_CORNERS = np.array(
    [np.roll([[0, 0, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1]], axis, axis=1) for axis in range(3)], bool
)
_COLOURS = np.array([box.colour for box in BOXES])[:, None] * np.array(_SHADES)[:, None]


def draw(shot: Shot) -> bytes:
    """The picture, as a JPEG."""
    image = paint(shot)
    for shade, thickness in ((0, 3), (255, 1)):
        font, corner = cv2.FONT_HERSHEY_SIMPLEX, (6, len(image) - 8)
        cv2.putText(image, "simulated", corner, font, 0.45, (shade,) * 3, thickness, cv2.LINE_AA)
    return encode(image, shot.quality)


def paint(shot: Shot) -> Image:
    """The picture's pixels, without its label."""
    lens = Lens(shot.lens, shot.field_of_view, shot.size)
    canvas, eye = _Canvas(lens), lens.eye
    distances = np.linalg.norm(np.clip(eye, LOWS, HIGHS) - eye, axis=1)
    things: list[tuple[float, Callable[[], None]]] = []
    for index, colour, corners in canvas.visible_faces():
        if index < len(BACKDROP):
            canvas.polygon(corners, colour)
        else:
            things.append((distances[index], partial(canvas.polygon, corners, colour)))
    if shot.solids:
        draw_solids(canvas.image, lens, shot.solids)
        return canvas.image
    for ball in BALLS:
        things.append((math.dist(ball.centre, eye) - ball.radius, partial(canvas.ball, ball)))
    for start, end in shot.limbs:
        things.append((math.dist((start + end) / 2, eye), partial(canvas.limb, start, end)))
    for _, paint_thing in sorted(things, key=itemgetter(0), reverse=True):
        paint_thing()
    return canvas.image


class _Canvas:
    """A picture, and the lens that it is seen through."""

    def __init__(self, lens: Lens) -> None:
        self.image: Image = np.zeros((*reversed(lens.size), 3), np.uint8)
        self._lens = lens

    def visible_faces(self) -> list[tuple[int, Colour, Vector]]:
        """The index of the box, the colour and the corners, in the optical frame, of each."""
        boxes, axes = np.nonzero((self._lens.eye < LOWS) | (self._lens.eye > HIGHS))
        near_side = np.clip(self._lens.eye, LOWS, HIGHS)[boxes, axes]
        corners = np.where(_CORNERS[axes], HIGHS[boxes, None], LOWS[boxes, None])
        corners[np.arange(len(boxes)), :, axes] = near_side[:, None]
        seen = self._lens.seen(corners)
        x, y, z = np.moveaxis(seen, 2, 0)
        reach = z * self._lens.size[0] / 2 / self._lens.focal
        beyond = np.array([z < NEAR, x > reach, -x > reach, y > reach, -y > reach])
        keep = ~beyond.all(axis=2).any(axis=0)
        colours = _COLOURS[boxes, axes][keep].tolist()
        return list(zip(boxes[keep].tolist(), colours, seen[keep], strict=True))

    def polygon(self, corners: Vector, colour: Colour) -> None:
        if corners[:, 2].min() < NEAR:
            corners = in_front(corners)
        cv2.fillConvexPoly(self.image, self._lens.pixels(corners), colour, cv2.LINE_AA, SHIFT)

    def ball(self, ball: Ball) -> None:
        centre = self._lens.seen(np.array(ball.centre))
        # The second test keeps a ball beside the lens from swelling over the whole picture.
        if centre[2] > NEAR + ball.radius and centre[2] > 0.4 * np.linalg.norm(centre):
            radius = round(ball.radius * self._lens.focal / centre[2] * 2**SHIFT)
            pixel = self._lens.pixels(centre).tolist()
            cv2.circle(self.image, pixel, radius, ball.colour, cv2.FILLED, cv2.LINE_AA, SHIFT)

    def limb(self, start: Vector, end: Vector) -> None:
        ends = self._lens.seen(np.array([start, end]))
        if ends[:, 2].min() > NEAR:
            width = math.ceil(2 * _ARM_RADIUS * self._lens.focal / ends[:, 2].mean())
            first, second = self._lens.pixels(ends).tolist()
            cv2.line(self.image, first, second, _OUTLINE, width + 2, cv2.LINE_AA, SHIFT)
            cv2.line(self.image, first, second, _ARM_COLOUR, width, cv2.LINE_AA, SHIFT)


def _serve_painter() -> None:
    cv2.setNumThreads(1)
    with suppress(EOFError, BrokenPipeError), os.fdopen(sys.stdout.fileno(), "wb") as pictures:
        while True:
            pickle.dump(draw(pickle.load(sys.stdin.buffer)), pictures)
            pictures.flush()


if __name__ == "__main__":
    _serve_painter()
