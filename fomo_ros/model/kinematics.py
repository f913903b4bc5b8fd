"""Forward kinematics: where each link is, for one row of joint angles or many at once.

Angles are ROS radians in the profile's order. A pose is a 4×4 matrix in the root link's frame.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.profile import Angles

Vector = NDArray[np.float64]  # (..., 3), in metres
Pose = NDArray[np.float64]  # (..., 4, 4)

BASE_FRAME = "base_link"
CAMERA_FRAME = "camera_link"
OPTICAL_FRAME = "camera_optical_frame"
WRIST_OPTICAL_FRAME = "wrist_camera_optical_frame"
TOOL_FRAME = "gripper_frame_link"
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
        angle = radians[..., self.column or 0]
        pose: Pose = (_weights(angle) @ self.rodrigues).reshape(*angle.shape, 4, 4)
        return pose

    @cached_property
    def rodrigues(self) -> NDArray[np.float64]:
        """The three terms of Rodrigues' formula, each behind the origin and flattened."""
        cross = np.zeros((4, 4))
        if self.column is not None:
            cross[:3, :3] = np.cross(np.eye(3), self.axis)
        terms: NDArray[np.float64] = self.origin @ np.array([np.eye(4), cross, cross @ cross])
        return terms.reshape(3, 16)


@dataclass(frozen=True, eq=False)
class Shape:
    """A box that holds a link, or a part of one."""

    link: str
    origin: Pose  # of its centre, in the link's frame
    half: Vector  # half of each side
    name: str = ""  # of its <collision>, if that has one


@dataclass(frozen=True, eq=False)
class Mass:
    """What a link weighs."""

    link: str
    kg: float
    centre: Vector  # in the link's frame


@dataclass(frozen=True, eq=False)
class Chain:
    """A robot's links, parents before children, under their names without any prefix."""

    links: tuple[Link, ...]
    shapes: tuple[Shape, ...]  # of the links that move
    shapeless: tuple[str, ...]  # moving links whose extent is unknown
    tip: str  # the tool frame; without one, the link at the end of the arm
    base_shapes: tuple[Shape, ...] = ()  # of the links that do not move
    masses: tuple[Mass, ...] = ()  # of the links that move
    has_tool: bool = True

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

    def frames(self, radians: Angles) -> Pose:
        """The pose of every link, in the order of `names`, for N rows: (links, N, 4, 4)."""
        angles = radians.T[self._columns]
        frames: Pose = (_weights(angles) @ self._rodrigues).reshape(*angles.shape, 4, 4)
        for index, parent in self._parents:
            frames[index] = frames[parent] @ frames[index]
        return frames

    def poses(self, radians: Angles, names: Iterable[str] | None = None) -> dict[str, Pose]:
        """The poses of these links, or of all: (N, 4, 4) for N rows, and (4, 4) for one."""
        radians = np.asarray(radians, dtype=float)
        frames = self.frames(radians.reshape(-1, radians.shape[-1]))
        shaped = frames.reshape(len(frames), *radians.shape[:-1], 4, 4)
        found = dict(zip(self.names, shaped, strict=True))
        return found if names is None else {name: found[name] for name in names}

    def pose(self, radians: Angles, name: str) -> Pose:
        """The pose of one link."""
        return self.poses(radians, [name])[name]

    @cached_property
    def _by_name(self) -> dict[str, Link]:
        return {link.name: link for link in self.links}

    @cached_property
    def _columns(self) -> NDArray[np.intp]:
        return np.array([0, *(link.column or 0 for link in self.links)])

    @cached_property
    def _parents(self) -> list[tuple[int, int]]:
        """The place of each link that does not hang from the root, and that of its parent."""
        places = enumerate((self.names.index(link.parent) for link in self.links), start=1)
        return [(index, parent) for index, parent in places if parent]

    @cached_property
    def _rodrigues(self) -> NDArray[np.float64]:
        root = np.outer([1, 0, 0], np.eye(4))
        return np.array([root, *(link.rodrigues for link in self.links)])


def _weights(angles: Angles) -> NDArray[np.float64]:
    """What the terms of Rodrigues' formula are multiplied by."""
    weights = np.ones((*angles.shape, 3))
    weights[..., 1], weights[..., 2] = np.sin(angles), 1 - np.cos(angles)
    return weights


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
