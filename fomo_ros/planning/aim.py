"""Aiming the head: the pan and tilt that put a point in the middle of the picture.

Pan is not pure yaw and the lens is off both axes, so the angles come from the kinematics.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fomo_ros.model.calibration import Units
from fomo_ros.model.kinematics import OPTICAL_FRAME, Chain, Vector
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.vocabulary.errors import Code, Refusal

# A photo gives no distance. It matters little unless the arm has moved since.
ASSUMED_DISTANCE = 0.5  # metres
_SHORTEST_SIGHT = 0.1  # metres; the least that is assumed, however near the table is
NEAREST = 0.03  # metres from the lens
FURTHEST = 1000.0  # metres from the base, along each axis
CENTRED = 0.5  # degrees off the middle that still count

_AS_GOOD = 0.05  # degrees of miss that are not worth a longer turn
_EXACT = 1e-5  # radians
_ROUNDS = 20
_NUDGE = 0.01  # degrees, for the slopes
_LONGEST_TURN = 40.0  # degrees in one round
_DAMPING = 1e-9  # pan does nothing while the lens looks along its axis


def head_of(profile: Profile) -> tuple[int, int]:
    """Where pan and tilt stand among the joints."""
    if profile.head is None:
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"{profile.name} has no pan and tilt head to aim. Move its joints instead.",
        )
    return profile.head


def point_of_pixel(
    profile: Profile,
    chain: Chain,
    radians: Angles,
    matrix: ArrayLike,
    size: tuple[int, int],
    pixel: ArrayLike,
) -> Vector:
    """The point in the base frame that a pixel of a photo shows.

    `radians` are the joints when it was taken, `matrix` is CameraInfo's k, and `size` is the
    width and the height.
    """
    head_of(profile)
    u, v = _numbers(pixel, "pixel", "u, v")
    width, height = size
    if not (0 <= u <= width and 0 <= v <= height):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"Pixel [{u:g}, {v:g}] is outside the photo, which is {width} × {height}. Count u "
            "from the left edge and v from the top.",
        )
    camera = np.reshape(np.asarray(matrix, dtype=float), (3, 3))
    if not (np.isfinite(camera).all() and camera[0, 0] > 0 and camera[1, 1] > 0):
        raise Refusal(Code.NO_CAMERA, "The photo came with no camera matrix to aim by.")
    ray = np.append((np.array([u, v]) - camera[:2, 2]) / camera.diagonal()[:2], 1.0)
    lens = chain.pose(radians, OPTICAL_FRAME)
    eye, direction = lens[:3, 3], lens[:3, :3] @ ray / np.linalg.norm(ray)
    distance = ASSUMED_DISTANCE
    if 0 < eye[2] < -direction[2] * distance:  # the table that the base stands on is nearer
        distance = max(eye[2] / -direction[2], _SHORTEST_SIGHT)
    point: Vector = eye + direction * distance
    return point


def aim(
    profile: Profile,
    chain: Chain,
    units: Units,
    present: Angles,
    low: Angles,
    high: Angles,
    point: ArrayLike,
) -> tuple[float, float]:
    """The pan and tilt that centre a point, with the other joints where they are.

    The result, `present` and the windows from `low` to `high` are in servo degrees. Where there
    are two ways to look at the point, the one with the shorter turn is taken.
    """
    head = list(head_of(profile))
    target = _numbers(point, "point", "x, y, z")
    shown = f"[{', '.join(f'{value:.3g}' for value in target)}]"
    if np.abs(target).max() > FURTHEST:
        raise Refusal(Code.BAD_ARGUMENT, f"Point {shown} is beyond {FURTHEST:g} m. Use metres.")
    if not np.isfinite([*present, *low[head], *high[head]]).all():
        raise Refusal(Code.NO_ARM, "The head cannot be aimed while a joint's angle is unknown.")

    def seen(turned: Angles) -> Vector:
        """The target in the optical frame, for each pair of pan and tilt."""
        degrees = np.tile(np.asarray(present, dtype=float), (*turned.shape[:-1], 1))
        degrees[..., head] = turned
        lens = chain.pose(units.radians(degrees), OPTICAL_FRAME)
        offset: Vector = np.einsum("...ij,...i->...j", lens[..., :3, :3], target - lens[..., :3, 3])
        return offset

    if np.linalg.norm(seen(present[head])) < NEAREST:
        raise Refusal(
            Code.BAD_ARGUMENT, f"Point {shown} is within {NEAREST:g} m of the lens: too near."
        )
    tried, misses = _search(seen, present[head], low[head], high[head])
    turns = np.abs(tried - present[head]).sum(axis=1)
    best = np.where(misses <= misses.min() + _AS_GOOD, turns, np.inf).argmin()
    if misses[best] > CENTRED:
        ends = [
            f"{profile.names[joint]} at {angle:.1f}°"
            + (" (the end of its window)" if angle in (low[joint], high[joint]) else "")
            for joint, angle in zip(head, tried[best], strict=True)
        ]
        raise Refusal(
            Code.OUT_OF_REACH,
            f"That is {misses[best]:.1f}° out of the head's reach: it gets nearest with "
            f"{' and '.join(ends)}. Turn the arm toward it first.",
        )
    return float(tried[best, 0]), float(tried[best, 1])


def _search(
    seen: Callable[[Angles], Vector], start: Angles, low: Angles, high: Angles
) -> tuple[Angles, NDArray[np.float64]]:
    """Gauss-Newton from all over the windows. Gives each run's best angles and miss in degrees."""
    spread = np.stack(np.meshgrid(np.linspace(0, 1, 7), [0.0, 0.5, 1.0]), axis=-1).reshape(-1, 2)
    angles = np.clip(np.vstack([start, low + spread * (high - low)]), low, high)
    nudges = np.array([[0, 0], [_NUDGE, 0], [0, _NUDGE]])
    best, least = angles.copy(), np.full(len(angles), np.inf)
    pace = np.ones((len(angles), 1))
    for _ in range(_ROUNDS):
        offsets = seen(angles[:, None] + nudges)
        errors = offsets / np.linalg.norm(offsets, axis=-1, keepdims=True) - [0, 0, 1]
        chords = np.linalg.norm(errors[:, 0], axis=-1)
        better = chords < least
        best[better], least[better] = angles[better], chords[better]
        if least[0] < _EXACT:  # the run from where the head is now has arrived
            break
        slopes = (errors[:, 1:] - errors[:, :1]) / _NUDGE
        normal = slopes @ slopes.transpose(0, 2, 1) + _DAMPING * np.eye(2)
        step = -np.linalg.solve(normal, slopes @ errors[:, 0, :, None])[..., 0]
        # A run that overshoots, as it does when the point is out of reach, slows down.
        pace[~better] /= 2
        angles = np.clip(angles + pace * step.clip(-_LONGEST_TURN, _LONGEST_TURN), low, high)
    return best, np.degrees(2 * np.arcsin(np.minimum(least / 2, 1)))


def _numbers(value: ArrayLike, name: str, parts: str) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(0)
    if numbers.shape != (parts.count(",") + 1,) or not np.isfinite(numbers).all():
        raise Refusal(Code.BAD_ARGUMENT, f"A {name} is [{parts}], all finite numbers.")
    return numbers
