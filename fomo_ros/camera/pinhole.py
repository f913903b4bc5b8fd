"""The camera model: an ideal lens, known only by its field of view."""

import math

import numpy as np
from numpy.typing import NDArray


def camera_matrix(width: int, height: int, field_of_view: float) -> NDArray[np.float64]:
    """K, for an angle in degrees across the width. Whole coordinates are pixels' centres."""
    focal = width / 2 / math.tan(math.radians(field_of_view) / 2)
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
