"""Finding a cube in a photo by its colour, as a model that looks at the photo would."""

import cv2
import numpy as np

from fomo_ros.camera.jpeg import decode
from fomo_ros.sim.physics.props import CUBE_COLOURS
from fomo_ros.vocabulary.errors import Code, Refusal

_HUE_WIDTH = 8  # to either side, of OpenCV's 180
_LEAST_SATURATION = 150  # of 255
_LEAST_VALUE = 110  # JPEG leaves dark red fringes between orange and black
_FEWEST_PIXELS = 12


def cube_pixel(jpeg: bytes, name: str) -> tuple[float, float]:
    """The (u, v) of the middle of the largest patch of a cube's colour."""
    hues, saturations, values = cv2.split(cv2.cvtColor(decode(jpeg), cv2.COLOR_BGR2HSV))
    wanted = cv2.cvtColor(np.array([[CUBE_COLOURS[name]]], np.uint8), cv2.COLOR_BGR2HSV)[0, 0, 0]
    off = np.abs((hues.astype(int) - wanted + 90) % 180 - 90)
    coloured = (off <= _HUE_WIDTH) & (saturations >= _LEAST_SATURATION) & (values >= _LEAST_VALUE)
    _, _, patches, middles = cv2.connectedComponentsWithStats(coloured.astype(np.uint8))
    areas = patches[1:, cv2.CC_STAT_AREA]  # the first patch is the background
    if areas.max(initial=0) < _FEWEST_PIXELS:
        raise Refusal(Code.NOT_FOUND, f"The photo shows no {name} cube.")
    u, v = middles[1 + areas.argmax()]
    return round(float(u), 1), round(float(v), 1)
