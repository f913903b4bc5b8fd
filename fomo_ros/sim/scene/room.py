"""The room around the simulated arm. Metres in the base frame: x ahead, y left, z up.

Colours are BGR. Only the markers have pure ones, so that they can be found in a photo.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.kinematics import Pose, Vector

Point = tuple[float, float, float]
Colour = tuple[int, int, int]
Limb = tuple[Vector, Vector]  # from one of the arm's joints to the next


class Box(NamedTuple):
    """A block with its edges along the axes."""

    low: Point
    high: Point
    colour: Colour


class Ball(NamedTuple):
    """A sphere."""

    centre: Point
    colour: Colour
    radius: float = 0.018


class Solids(NamedTuple):
    """Boxes and cylinders at any angle, one to a row."""

    centres: Vector
    turns: NDArray[np.float64]  # 3×3
    halves: Vector  # half of each side; a cylinder's axis is z
    colours: Vector
    rounded: NDArray[np.bool_]  # which are cylinders


class Shot(NamedTuple):
    """A picture to be drawn."""

    lens: Pose  # of the optical frame
    field_of_view: float  # degrees across the width
    limbs: list[Limb]  # none, unless the arm shows
    quality: int
    solids: Solids | None = None  # what stands on the table, in place of THINGS
    size: tuple[int, int] = (320, 240)


MARKERS = {
    "red": Ball((0.55, 0.0, 0.06), (0, 0, 255)),
    "green": Ball((0.45, 0.30, 0.10), (0, 255, 0)),
    "blue": Ball((0.45, -0.30, 0.10), (255, 0, 0)),
    "yellow": Ball((0.60, 0.12, 0.26), (0, 255, 255)),
    "magenta": Ball((0.15, 0.45, 0.14), (255, 0, 255)),
    "cyan": Ball((0.15, -0.45, 0.14), (255, 255, 0)),
}

_FLOOR, _CEILING, _WALL = -0.75, 1.7, 2.0
_WHITE, _DARK, _WOOD = (238, 240, 240), (70, 66, 64), (120, 158, 196)

# Each of these is behind all that follow it, from anywhere that the arm can reach.
BACKDROP = (
    Box((-_WALL, -_WALL, _FLOOR - 0.1), (_WALL, _WALL, _FLOOR), (112, 116, 128)),
    Box((-_WALL, -_WALL, _CEILING), (_WALL, _WALL, _CEILING + 0.1), (255, 255, 255)),
    Box((_WALL, -_WALL, _FLOOR), (2.1, _WALL, _CEILING), (214, 230, 238)),
    Box((-2.1, -_WALL, _FLOOR), (-_WALL, _WALL, _CEILING), (226, 214, 206)),
    Box((-_WALL, _WALL, _FLOOR), (_WALL, 2.1, _CEILING), (216, 234, 220)),
    Box((-_WALL, -2.1, _FLOOR), (_WALL, -_WALL, _CEILING), (216, 218, 240)),
    # Ahead, a window: frame, sky, the land below the horizon, bars
    Box((1.99, -0.75, 0.0), (2.0, 0.75, 1.2), (255, 255, 255)),
    Box((1.98, -0.7, 0.3), (1.99, 0.7, 1.15), (255, 222, 176)),
    Box((1.98, -0.7, 0.05), (1.99, 0.7, 0.3), (128, 178, 140)),
    Box((1.97, -0.02, 0.05), (1.98, 0.02, 1.15), (255, 255, 255)),
    Box((1.97, -0.7, 0.7), (1.98, 0.7, 0.74), (255, 255, 255)),
    # To the left, a door and its handle
    Box((0.7, 1.98, _FLOOR), (1.55, 2.0, 1.25), (86, 114, 156)),
    Box((0.76, 1.95, 0.25), (0.92, 1.98, 0.29), _WHITE),
    # To the right, a bookcase
    Box((0.6, -2.0, _FLOOR), (1.7, -1.8, 1.1), (72, 92, 120)),
    *(
        Box(
            (0.67 + 0.14 * book, -1.8, 0.42 * shelf - 0.55),
            (0.78 + 0.14 * book, -1.79, 0.42 * shelf - 0.3 + 0.04 * (book % 3)),
            ((190, 160, 130), (150, 160, 215), (160, 200, 170), _WHITE)[(book + shelf) % 4],
        )
        for shelf in range(1, 4)
        for book in range(7)
    ),
    # Behind, a picture; above, a lamp
    Box((-2.0, -0.5, 0.3), (-1.98, 0.5, 1.0), _DARK),
    Box((-1.98, -0.44, 0.36), (-1.97, 0.44, 0.94), (150, 190, 235)),
    Box((0.6, -0.25, 1.66), (1.1, 0.25, _CEILING), (200, 245, 255)),
    # The table: legs, top, and a ruled mat for a head that looks down
    *(
        Box((x, y, _FLOOR), (x + 0.05, y + 0.05, -0.04), _WOOD)
        for x in (-0.3, 0.7)
        for y in (-0.6, 0.55)
    ),
    Box((-0.3, -0.6, -0.04), (0.75, 0.6, -0.003), _WOOD),
    *(
        Box((x, y, -0.003), (x + 0.09, y + 0.09, -0.002), (128, 138, 112))
        for x in (0.11, 0.21, 0.31)
        for y in (-0.195, -0.095, 0.005, 0.105)
    ),
)

# What stands on the table. Whatever is farther from the lens is drawn first.
THINGS: tuple[Box | Ball, ...] = (
    # A stack of books
    Box((0.58, -0.26, 0.0), (0.72, -0.08, 0.03), (170, 130, 100)),
    Box((0.58, -0.26, 0.03), (0.72, -0.08, 0.055), _WHITE),
    Box((0.58, -0.26, 0.055), (0.72, -0.08, 0.07), (120, 130, 190)),
    # A plant in a pot
    Box((0.60, 0.31, 0.0), (0.68, 0.39, 0.09), (105, 135, 195)),
    Ball((0.64, 0.35, 0.15), (96, 146, 100), 0.06),
    Ball((0.64, 0.35, 0.23), (112, 166, 118), 0.042),
    # A carton with a band
    Box((0.30, -0.56, 0.0), (0.40, -0.46, 0.06), (160, 196, 220)),
    Box((0.30, -0.56, 0.06), (0.40, -0.46, 0.08), _DARK),
    *MARKERS.values(),
    *(
        Box((x - 0.003, y - 0.003, 0.0), (x + 0.003, y + 0.003, z - radius), _DARK)
        for (x, y, z), _, radius in MARKERS.values()
    ),
)

BOXES = tuple(thing for thing in BACKDROP + THINGS if isinstance(thing, Box))
LOWS, HIGHS = np.array([box.low for box in BOXES]), np.array([box.high for box in BOXES])
BALLS = tuple(thing for thing in THINGS if isinstance(thing, Ball))


def distance_along(
    origin: Vector, direction: Vector, things: Sequence[Box | Ball] = BACKDROP + THINGS
) -> float:
    """How far a ray goes before it meets one of `things`. `direction` has length 1."""
    ends = np.array([(thing.low, thing.high) for thing in things if isinstance(thing, Box)])
    inverse = 1 / np.where(direction == 0, 1e-12, direction)
    crossings = (ends.swapaxes(0, 1) - origin) * inverse
    enters, leaves = crossings.min(axis=0).max(axis=1), crossings.max(axis=0).min(axis=1)
    hits = list(enters[(enters > 0) & (enters <= leaves)])
    for ball in (thing for thing in things if isinstance(thing, Ball)):
        offset = np.array(ball.centre) - origin
        along = offset @ direction
        half_chord_squared = ball.radius**2 - (offset @ offset - along**2)
        if along > 0 and half_chord_squared > 0:
            hits.append(max(along - np.sqrt(half_chord_squared), 0.0))
    return float(min(hits, default=np.inf))
