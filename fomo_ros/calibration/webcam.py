"""A webcam beside the arm: what its pixels show, and finding its place from marked points.

The lens is ideal, with square pixels and its axis through the middle of the picture.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.kinematics import Pose, Vector
from fomo_ros.vocabulary.errors import Code, Refusal

Pixels = NDArray[np.float64]  # (..., 2): u from the left, v from the top
Size = tuple[int, int]  # width, height

MIN_MARKS = 6
MAX_DOUBT = 0.01  # metres on the table; a fit that is less sure than this is not used

# In widths of the picture:
_MAX_MISS = 0.015
_LEAST_SCATTER = 0.0015  # nobody clicks better than that

_FURTHEST = 5.0  # metres from the lens; a ray that meets the plane later than that only skims it
_FOCAL_PULL = 0.002  # widths of miss that are worth a factor of e from the expected focal length
_ROUNDS = 40
_WORK_AREA = np.array(list(product((0.15, 0.25, 0.35), (-0.15, 0.0, 0.15))))
# The 24 ways to turn a cube. A webcam may stand anywhere, and one of them is near enough.
_TURNS = np.array(
    [
        turn
        for axes, signs in product(permutations(np.eye(3)), product((1, -1), repeat=3))
        if np.linalg.det(turn := np.array(axes) * signs) > 0
    ]
)


@dataclass(frozen=True, eq=False)
class Webcam:
    """A camera, where it was for a photo."""

    pose: Pose  # of its optical frame, in the base frame
    focal: float  # pixels
    size: Size

    @property
    def field_of_view(self) -> float:
        """Degrees across the picture's width."""
        return float(np.degrees(2 * np.arctan(self.size[0] / 2 / self.focal)))

    @property
    def eye(self) -> Vector:
        """Where its lens is."""
        return self.pose[:3, 3]

    def pixels_of(self, points: Vector) -> Pixels:
        """Where points that are in front of it show."""
        seen = (points - self.eye) @ self.pose[:3, :3]
        pixels: Pixels = seen[..., :2] / seen[..., 2:] * self.focal + _middle(self.size)
        return pixels

    def point_at(self, pixel: Sequence[float], height: float) -> Vector:
        """Where a pixel's ray meets the level plane at this z."""
        check_pixel(pixel, self.size)
        ray = self.pose[:3, :3] @ [*(np.array(pixel) - _middle(self.size)) / self.focal, 1]
        drop = height - self.pose[2, 3]
        if drop * ray[2] <= 0 or abs(drop) * np.linalg.norm(ray) > _FURTHEST * abs(ray[2]):
            raise Refusal(
                Code.OUT_OF_REACH,
                f"Pixel [{pixel[0]:g}, {pixel[1]:g}] does not show the table: it is near the "
                "horizon or above it. Count u from the left edge and v from the top.",
            )
        point: Vector = self.pose[:3, 3] + ray * drop / ray[2]
        return point


@dataclass(frozen=True, eq=False)
class WebcamFit:
    """The webcam that best explains some marks."""

    webcam: Webcam
    scatter: float  # pixels: the root mean square of the marks' misses
    worst: float  # pixels: the greatest miss, had the fit not bent toward that mark
    doubt: float  # metres: the standard error of a point on the table, where that is greatest

    @property
    def agrees(self) -> bool:
        """Whether one camera can have seen all the marks."""
        return self.worst <= _MAX_MISS * self.webcam.size[0]

    @property
    def usable(self) -> bool:
        """Whether it is good enough to send the arm by."""
        return self.agrees and self.doubt <= MAX_DOUBT


def check_pixel(pixel: Sequence[float], size: Size) -> None:
    """Refuse a pixel that is not in the picture."""
    if not (0 <= pixel[0] <= size[0] and 0 <= pixel[1] <= size[1]):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"Pixel [{pixel[0]:g}, {pixel[1]:g}] is outside the photo, which is {size[0]} × "
            f"{size[1]}. Count u from the left edge and v from the top.",
        )


def fit_webcam(points: Vector, pixels: Pixels, size: Size, focal: float, table: float) -> WebcamFit:
    """The pose and focal length that put five or more points nearest to their pixels.

    `focal` is a guess, and `table` the height at which the fit's doubt is judged.
    """
    width, centre = size[0], points.mean(axis=0)
    seen = (pixels - _middle(size)) / width
    turn, shift, scale = _search(points - centre, seen, focal / width)
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = turn[0].T, centre - shift[0] @ turn[0]

    shown, slopes = (each[0] for each in _project(points - centre, turn, shift, scale))
    rows = slopes.reshape(-1, slopes.shape[-1])
    spread = np.linalg.inv(rows.T @ rows + np.diag([*[1e-12] * 6, _FOCAL_PULL**2]))
    misses = shown - seen
    exposed = misses / np.sqrt(np.maximum(1 - _variances(slopes, spread), 1e-3))
    noise = max(np.sqrt((misses**2).sum() / (len(rows) - len(spread))), _LEAST_SCATTER)

    places = np.vstack([_WORK_AREA, centre[:2]])
    places = np.column_stack([places, np.full(len(places), table)])
    shown, slopes = (each[0] for each in _project(places - centre, turn, shift, scale))
    judged = (np.abs(shown) * width <= np.array(size) / 2).all(axis=1)
    judged[-1] |= not judged.any()
    # How a point on the table follows its pixel is the inverse of how the pixel follows it.
    on_table = np.linalg.pinv(slopes[..., 3:6] @ turn[0][:, :2]) @ slopes
    return WebcamFit(
        Webcam(pose, float(scale[0] * width), size),
        scatter=float(np.sqrt((misses**2).sum(axis=1).mean()) * width),
        worst=float(np.linalg.norm(exposed, axis=1).max() * width),
        doubt=float(noise * np.sqrt(_variances(on_table[judged], spread).sum(axis=1).max())),
    )


_Reals = NDArray[np.float64]


def _search(points: Vector, seen: Pixels, guess: float) -> tuple[_Reals, _Reals, _Reals]:
    """Levenberg and Marquardt's method from each of _TURNS. Gives the best as a batch of one."""

    def judge(turn: _Reals, shift: _Reals, scale: _Reals) -> tuple[_Reals, _Reals]:
        shown, slopes = _project(points, turn, shift, scale)
        pull = np.tile([*[0.0] * 6, _FOCAL_PULL], (len(turn), 1, 1))
        misses = [(shown - seen).reshape(len(turn), -1), _FOCAL_PULL * np.log(scale / guess)]
        return np.column_stack(misses), np.hstack([slopes.reshape(len(turn), -1, 7), pull])

    extent = float(np.linalg.norm(points, axis=1).max())
    distance = np.clip(guess * extent / max(np.ptp(seen, axis=0).max() / 2, 1e-6), 2 * extent, 5)
    ahead = np.append(seen.mean(axis=0) / guess, 1) * max(distance, 0.1)
    now = (_TURNS.copy(), np.tile(ahead, (len(_TURNS), 1)), np.full(len(_TURNS), guess))
    damping: _Reals = np.full(len(_TURNS), 1e-2)
    for _ in range(_ROUNDS):
        misses, slopes = judge(*now)
        across = slopes.transpose(0, 2, 1)
        normal = across @ slopes + damping[:, None, None] * np.eye(7)
        step = -np.linalg.solve(normal, across @ misses[..., None])[..., 0].clip(-1, 1)
        tried = (_turned(step[:, :3]) @ now[0], now[1] + step[:, 3:6], now[2] * np.exp(step[:, 6]))
        costs, new_costs = (misses**2).sum(axis=1), (judge(*tried)[0] ** 2).sum(axis=1)
        better = new_costs < costs
        for kept, new in zip(now, tried, strict=True):
            kept[better] = new[better]
        damping = np.where(better, damping / 5, damping * 5).clip(1e-10, 1e4)
    best = [np.fmin(costs, new_costs).argmin()]
    return now[0][best], now[1][best], now[2][best]


def _project(points: Vector, turn: _Reals, shift: _Reals, scale: _Reals) -> tuple[_Reals, _Reals]:
    """For each camera and point: where it shows, in widths from the middle, and its 2 × 7 slopes.

    Those are by a further turn, by the shift, and by the focal length's logarithm.
    """
    turned = points @ turn.transpose(0, 2, 1)
    ahead = turned + shift[:, None]
    depth = np.maximum(ahead[..., 2:], 1e-3)  # what is behind the lens misses by a long way
    zoom, flat = scale[:, None, None] / depth, ahead[..., :2] / depth
    by_shift = zoom[..., None] * (np.eye(2, 3) - flat[..., None] * [0, 0, 1])
    by_turn = np.cross(turned[..., None, :], by_shift)
    shown = flat * scale[:, None, None]
    return shown, np.concatenate([by_turn, by_shift, shown[..., None]], axis=-1)


def _turned(vectors: Vector) -> _Reals:
    """Cayley's rotations, which for a short vector turn about it by its length."""
    half = np.cross(np.eye(3), vectors[:, None] / 2)
    return np.asarray(np.linalg.solve(np.eye(3) - half, np.eye(3) + half), dtype=float)


def _variances(slopes: _Reals, spread: _Reals) -> _Reals:
    variances: _Reals = np.einsum("nai,ij,naj->na", slopes, spread, slopes)
    return variances


def _middle(size: Size) -> Pixels:
    """Whole coordinates are pixels' centres."""
    return np.array([(side - 1) / 2 for side in size])
