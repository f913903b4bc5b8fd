"""A few boxes that hold a mesh whole: the bounds of its slices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import trimesh

from fomo_ros.model.kinematics import Pose, Vector, transform

_SAMPLES = 4000
_WORTH_A_BOX = 0.04  # the share of the whole that a cut must save
_WORTH_TURNING = 0.7  # of the volume along the link's own axes
_THINNEST = 0.001  # metres
# A finger tapers, and its end meets things, so it is cut this many metres from there.
_FINGER_CUTS = (0.0104, 0.024, 0.04)


class Box(NamedTuple):
    """In the mesh's frame, in metres."""

    origin: Pose
    size: Vector


def fit_boxes(mesh: trimesh.Trimesh, most: int, finger: Vector | None = None) -> list[Box]:
    """At most so many, and three more at the end of a finger that points this way."""
    frame = _frame(mesh)
    rest, ends = mesh.copy().apply_transform(np.linalg.inv(frame)), []
    if finger is not None:
        along = nearest_axis(finger @ frame[:3, :3])
        end = (rest.vertices @ along).max()
        for cut in _FINGER_CUTS:
            if cut < np.ptp(mesh.vertices @ (frame[:3, :3] @ along)) - _THINNEST:
                rest, cut_off = split(rest, along, end - cut)
                ends.append(cut_off)
    return [_bounds(piece, frame) for piece in (*_slices(rest, most), *reversed(ends))]


def fit_within(mesh: trimesh.Trimesh, box: Box, most: int) -> list[Box]:
    """Boxes for what lies in this one, which they stay in. A mere sliver gets none."""
    inside = mesh.copy().apply_transform(np.linalg.inv(box.origin))
    for normal in np.vstack([np.eye(3), -np.eye(3)]):
        if len(inside.faces):
            inside = split(inside, normal, np.abs(normal) @ box.size / 2 + 1e-6)[0]
    if not len(inside.faces) or inside.extents.min() < 2 * _THINNEST:
        return []
    return [_bounds(piece, box.origin) for piece in _slices(inside, most)]


def split(mesh: trimesh.Trimesh, normal: Vector, place: float) -> Sequence[trimesh.Trimesh]:
    """What lies before a plane that is square to `normal`, and what lies beyond it."""
    sides = (
        trimesh.intersections.slice_faces_plane(mesh.vertices, mesh.faces, way, normal * place)
        for way in (-normal, normal)
    )
    return [trimesh.Trimesh(vertices, faces, process=False) for vertices, faces, _ in sides]


def nearest_axis(direction: Vector) -> Vector:
    """Of ±x, ±y and ±z."""
    index = np.abs(direction).argmax()
    axis: Vector = np.eye(3)[index] * np.sign(direction[index])
    return axis


def _frame(mesh: trimesh.Trimesh) -> Pose:
    """The link's own axes, unless the part lies askew to them."""
    to_box, extents = trimesh.bounds.oriented_bounds(_points(mesh))
    askew = _volumes(extents) < _WORTH_TURNING * _volumes(mesh.extents)
    return np.linalg.inv(to_box) if askew else np.eye(4)


def _slices(mesh: trimesh.Trimesh, most: int) -> list[trimesh.Trimesh]:
    """Cut again and again where that saves the most volume."""
    pieces, cuts = [mesh], [_best_cut(mesh)]
    while len(pieces) < most:
        index = int(np.argmax([saved for saved, _, _ in cuts]))
        saved, normal, place = cuts.pop(index)
        if saved < _WORTH_A_BOX * _volumes(mesh.extents):
            break
        halves = [half for half in split(pieces.pop(index), normal, place) if half.area > 0]
        pieces += halves
        cuts += map(_best_cut, halves)
    return pieces


def _best_cut(mesh: trimesh.Trimesh) -> tuple[float, Vector, float]:
    """The volume that it saves, and its plane."""
    points, cuts = _points(mesh), []
    for axis in range(3):
        ordered = points[points[:, axis].argsort()]
        below, above = (
            _volumes(np.maximum.accumulate(run) - np.minimum.accumulate(run))
            for run in (ordered, ordered[::-1])
        )
        total = below[1:-1] + above[::-1][1:-1]
        best = int(total.argmin())
        cuts.append((float(below[-1] - total[best]), np.eye(3)[axis], ordered[best + 1, axis]))
    return max(cuts, key=lambda cut: cut[0])


def _points(mesh: trimesh.Trimesh) -> Vector:
    return np.asarray(trimesh.sample.sample_surface(mesh, _SAMPLES, seed=0)[0])


def _volumes(extents: Vector) -> Vector:
    return np.asarray(np.maximum(extents, _THINNEST).prod(axis=-1))


def _bounds(mesh: trimesh.Trimesh, frame: Pose) -> Box:
    return Box(frame @ transform(mesh.bounds.mean(axis=0), (0, 0, 0)), mesh.extents)
