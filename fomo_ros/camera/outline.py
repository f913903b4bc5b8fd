"""The outline of the patch of one colour that a pixel lies in."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

_Reals = NDArray[np.float64]

_DARK = 30.0  # added to the sum of a pixel's channels: the hue of black is noise
_BRIGHTNESS = 0.15  # its weight beside the hue. A thing's faces differ in that alone
_FAINT = 0.05  # the least contrast with the surroundings
_SHARES = (0.5, 0.3)  # of that contrast, by which a patch may vary: the second is for a busy table


def outlines(image: NDArray[np.uint8], pixel: Sequence[float], reach: float) -> Iterator[_Reals]:
    """Convex outlines, (N, 2) as u and v, the likeliest first. None goes `reach` pixels away."""
    size, at = np.array(image.shape[1::-1]), np.rint(pixel).astype(int)
    at = at.clip(0, size - 1)
    low, high = (at - int(reach)).clip(min=0), np.minimum(at + int(reach) + 1, size)
    colours, (u, v) = _colours(image[low[1] : high[1], low[0] : high[0]]), at - low
    around = np.median(_border(colours), axis=0)
    # A pixel on an edge is a blend, so the patch is grown from its most distinct neighbour.
    contrast = np.linalg.norm(colours - around, axis=-1)
    near = np.zeros_like(contrast)
    near[max(v - 1, 0) : v + 2, max(u - 1, 0) : u + 2] = 1
    seed = np.unravel_index((contrast * near).argmax(), contrast.shape)
    if contrast[seed] < _FAINT:
        return
    for share in _SHARES:
        own = colours[seed]
        for _ in range(2):  # the second time by the colour of the patch, not of one pixel
            alike = np.linalg.norm(colours - own, axis=-1) < share * np.linalg.norm(own - around)
            alike[seed] = True
            labels = cv2.connectedComponents(alike.astype(np.uint8), connectivity=4)[1]
            patch = labels == labels[seed]
            own = np.median(colours[patch], axis=0)
        if not _border(patch).any():
            hull = cv2.convexHull(np.argwhere(patch)[:, ::-1].astype(np.int32))
            yield np.asarray(hull[:, 0] + low, dtype=float)


def _colours(image: NDArray[np.uint8]) -> _Reals:
    total = image.sum(axis=-1, keepdims=True) + _DARK
    return np.concatenate([(image + _DARK / 3) / total, _BRIGHTNESS * np.log(total)], axis=-1)


def _border(grid: NDArray[np.generic]) -> _Reals:
    return np.concatenate([grid[0], grid[-1], grid[:, 0], grid[:, -1]], dtype=np.float64)
