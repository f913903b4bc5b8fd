"""Forward kinematics: where each link is, for one row of joint angles or many at once.

Angles are ROS radians in the profile's order. A pose is a 4×4 matrix in the root link's frame.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fomo_ros.arm.profile import Angles

Vector = NDArray[np.float64]  # (..., 3), in metres
Pose = NDArray[np.float64]  # (..., 4, 4)

BASE_FRAME = "base_link"
CAMERA_FRAME = "camera_link"
OPTICAL_FRAME = "camera_optical_frame"
RANGE_FRAME = "range_link"
IMU_FRAME = "imu_link"


@dataclass(frozen=True, eq=False)
class Link:
    """A link, and the joint that it hangs from."""

    name: str
    parent: str
    origin: Pose  # in the parent's frame, with the joint at zero
    axis: Vector  # of unit length
    column: int | None  # the joint's place in a row of angles; None if it is fixed

    def placed(self, radians: Angles) -> Pose:
        """The link's pose in its parent's frame."""
        if self.column is None:
            return np.broadcast_to(self.origin, (*radians.shape[:-1], 4, 4))
        angle = radians[..., self.column]
        weights = np.stack([np.ones_like(angle), np.sin(angle), 1 - np.cos(angle)], axis=-1)
        pose: Pose = (weights @ self._rodrigues).reshape(*angle.shape, 4, 4)
        return pose

    @cached_property
    def _rodrigues(self) -> NDArray[np.float64]:
        """The three terms of Rodrigues' formula, each behind the origin and flattened."""
        cross = np.zeros((4, 4))
        cross[:3, :3] = np.cross(np.eye(3), self.axis)
        terms: NDArray[np.float64] = self.origin @ np.array([np.eye(4), cross, cross @ cross])
        return terms.reshape(3, 16)


@dataclass(frozen=True, eq=False)
class Shape:
    """A box that holds a moving link, or a part of one."""

    link: str
    origin: Pose  # of its centre, in the link's frame
    half: Vector  # half of each side


@dataclass(frozen=True, eq=False)
class Chain:
    """A robot's links, parents before children, under their names without any prefix."""

    links: tuple[Link, ...]
    shapes: tuple[Shape, ...]
    shapeless: tuple[str, ...]  # moving links whose extent is unknown
    tip: str  # the link whose path is worth drawing

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every link, the root first."""
        return (BASE_FRAME, *(link.name for link in self.links))

    def lineage(self, name: str) -> list[Link]:
        """A link and those that it hangs from, nearest first, without the root."""
        line = []
        while name != BASE_FRAME:
            line.append(self._by_name[name])
            name = line[-1].parent
        return line

    def poses(self, radians: Angles, names: Iterable[str] | None = None) -> dict[str, Pose]:
        """The poses of these links, or of all: (N, 4, 4) for N rows, and (4, 4) for one."""
        radians = np.asarray(radians, dtype=float)
        wanted = self.names if names is None else tuple(names)
        found: dict[str, Pose] = {
            BASE_FRAME: np.broadcast_to(np.eye(4), (*radians.shape[:-1], 4, 4))
        }
        for name in wanted:
            for link in reversed(self.lineage(name)):
                if link.name not in found:
                    found[link.name] = found[link.parent] @ link.placed(radians)
        return {name: found[name] for name in wanted}

    def pose(self, radians: Angles, name: str) -> Pose:
        """The pose of one link."""
        return self.poses(radians, [name])[name]

    @cached_property
    def _by_name(self) -> dict[str, Link]:
        return {link.name: link for link in self.links}


def transform(xyz: Sequence[float], rpy: Sequence[float]) -> Pose:
    """The pose of a URDF origin: roll, pitch and yaw in radians, about the fixed x, y and z."""
    (sr, sp, sy), (cr, cp, cy) = np.sin(rpy), np.cos(rpy)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, xyz[0]],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, xyz[1]],
            [-sp, cp * sr, cp * cr, xyz[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def quaternion(pose: Pose) -> NDArray[np.float64]:
    """The rotation of one pose as x, y, z, w. scipy has this too, for 40 MB in each node."""
    turn = pose[:3, :3]
    # Four times the quaternion's outer product: its largest row is the best conditioned.
    outer = np.empty((4, 4))
    outer[:3, :3] = turn + turn.T + (1 - turn.trace()) * np.eye(3)
    outer[3, :3] = outer[:3, 3] = (turn - turn.T)[[2, 0, 1], [1, 2, 0]]
    outer[3, 3] = 1 + turn.trace()
    row = outer[outer.diagonal().argmax()]
    unit: NDArray[np.float64] = row / np.linalg.norm(row)
    return unit
