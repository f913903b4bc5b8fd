"""Finding where a block stands from its outline in one photo.

A pixel gives a ray, and a low camera leaves 7 cm of that inside a 25 mm cube's reach. The whole
outline says where the cube meets the table, and so where it is, how large, and how it is turned.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fomo_ros.calibration.webcam import Pixels, Webcam
from fomo_ros.model.kinematics import Vector, transform

# Metres
NARROWEST, WIDEST = 0.01, 0.06
_GRAZE = 0.003  # by which a pixel's point may miss a block and still be on it

_STUBBY = 2.0  # the most by which height and width may differ, as a factor
_MISFIT = 0.06  # of its width in the picture: the root mean square by which an outline may differ
_HALF_PIXEL = 0.35  # by which an edge lies beyond the centres of the pixels inside it, on average
_CUBIC = 0.5  # the pull toward a cube, which decides where the view hides the height
_YAWS = np.radians(np.arange(0, 90, 3.0))
_BEARINGS = np.exp(2j * np.pi * np.arange(24) / 24).view(float).reshape(-1, 2).T
_CORNERS = np.array([*product((-0.5, 0.5), (-0.5, 0.5), (0.0, 1.0))])
_NUDGE = 1e-4  # metres, for the slopes
_ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Block:
    """An upright box with a square foot."""

    middle: Vector
    width: float
    height: float
    yaw: float  # degrees about z, from 0 to 90

    @property
    def top(self) -> Vector:
        """The middle of its upper face."""
        top: Vector = self.middle + np.array([0, 0, self.height / 2])
        return top

    def through(self, eye: Vector, point: Vector) -> "Block":
        """The block that looks the same from the eye, and has this point in it.

        One that stands on another is nearer and smaller than it seems to be on the table.
        """
        turn = transform((0, 0, 0), (0, 0, np.radians(self.yaw)))[:3, :3]
        origin, ray = (eye - self.middle) @ turn, (point - eye) @ turn
        half = np.array([self.width, self.width, self.height]) / 2 + _GRAZE
        ends = (np.array([-half, half]) - origin) / np.where(ray == 0, 1e-12, ray)
        enters, leaves = ends.min(axis=0).max(), ends.max(axis=0).min()
        if enters <= 1 <= leaves:
            return self
        scale = float(2 / (enters + leaves))
        middle = eye + (self.middle - eye) * scale
        return Block(middle, self.width * scale, self.height * scale, self.yaw)


def fit_block(camera: Webcam, outline: Pixels, table: float) -> Block | None:
    """The block on the table that has this outline, unless it is some other shape or size."""
    extents = (outline @ _BEARINGS).max(axis=0) + _HALF_PIXEL
    guess = camera.point_at(outline.mean(axis=0).tolist(), table + NARROWEST)
    scale = camera.focal / float(np.linalg.norm(guess - camera.eye))  # pixels in a metre

    def misses(blocks: NDArray[np.float64]) -> NDArray[np.float64]:
        """For rows of x, y, width and height, one for each yaw: how far each extent is off."""
        x, y, width, height = np.moveaxis(blocks[..., None], -2, 0)
        turned = (_CORNERS[:, 0] + 1j * _CORNERS[:, 1]) * np.exp(1j * _YAWS)[:, None]
        level = x + 1j * y + width * turned
        corners = np.stack([level.real, level.imag, table + height * _CORNERS[:, 2]], axis=-1)
        shown = (camera.pixels_of(corners) @ _BEARINGS).max(axis=-2)
        return np.concatenate([shown - extents, _CUBIC * scale * (height - width)], axis=-1)

    blocks = np.tile([*guess[:2], 2 * NARROWEST, 2 * NARROWEST], (len(_YAWS), 1))
    for _ in range(_ROUNDS):
        off = misses(blocks)
        slopes = (misses(blocks + _NUDGE * np.eye(4)[:, None]) - off) / _NUDGE
        blocks -= (np.linalg.pinv(slopes.transpose(1, 2, 0)) @ off[..., None])[..., 0]
    misfits = np.sqrt(np.square(misses(blocks)).mean(axis=-1))
    x, y, width, height = blocks[best := misfits.argmin()].tolist()
    fits = misfits[best] <= _MISFIT * width * scale
    if not (fits and NARROWEST <= width <= WIDEST and 1 / _STUBBY <= height / width <= _STUBBY):
        return None
    return Block(np.array([x, y, table + height / 2]), width, height, np.degrees(_YAWS[best]))
