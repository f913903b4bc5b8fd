"""Finding a URDF's tool frame and its wrist camera, or making them."""

import re
from collections.abc import Iterator, Mapping

import numpy as np
import trimesh

from fomo_ros.model.kinematics import (
    CAMERA_FRAME,
    OPTICAL_FRAME,
    TOOL_FRAME,
    WRIST_OPTICAL_FRAME,
    Pose,
    Vector,
)
from fomo_ros.profiles.draft import Draft
from fomo_ros.profiles.fitting import nearest_axis, split

_TOOL = re.compile(r"tool|tcp|tip|grasp|frame|(^|_)ee(_|$)|effector", re.IGNORECASE)
_CAMERA = re.compile(r"cam|optical|lens", re.IGNORECASE)
_FROM_THE_END = 0.0063  # metres from a finger's end to the tool point, as on the published SO-101
_PAD = 0.01


def rigid_links(draft: Draft, joint: int) -> list[str]:
    """The links that this joint turns, and no later one; for -1, those that none turns."""
    chain = draft.chain()
    turns = {
        name: [link.column is not None for link in chain.lineage(name)] for name in chain.names
    }
    return [name for name in chain.names if sum(turns[name]) == joint + 1]


def named_tool(draft: Draft, hand: list[str]) -> str:
    """The link of the hand that is named as a tool frame; empty if none is."""
    named = [name for name in hand[1:] if _TOOL.search(name) and not _CAMERA.search(name)]
    return TOOL_FRAME if TOOL_FRAME in hand else named[-1] if named else ""


def finger_link(hand: Mapping[str, trimesh.Trimesh], outward: Vector) -> str:
    """Of these meshes in base_link, the one that reaches furthest and is no camera."""
    bodies = [name for name in hand if not _CAMERA.search(name)] or list(hand)
    return max(bodies, key=lambda name: (hand[name].vertices @ outward).max())


def tool_pose(finger: trimesh.Trimesh, outward: Vector, opening: Vector | None) -> Pose:
    """On the inner face of a fixed finger, near its end; without a jaw, at the very end."""
    end = float((finger.vertices @ outward).max())
    across = opening if opening is not None else np.eye(3)[np.abs(outward).argmin()]
    side = np.cross(outward, -across) / np.linalg.norm(np.cross(outward, across))
    axes = np.column_stack([np.cross(side, outward), side, outward])
    pad = split(finger, outward, end - _PAD)[1].vertices @ axes
    point = np.array([*(pad.min(axis=0) + pad.max(axis=0))[:2] / 2, end])
    if opening is not None:
        point[[0, 2]] = pad[:, 0].min(), end - _FROM_THE_END
    return _pose(axes, axes @ point)


def add_wrist_camera(draft: Draft, hand: list[str], tool: str) -> Iterator[str]:
    """Give a camera on the hand its optical frame. The fixed webcam's names are not for it."""
    cameras = [name for name in hand if _CAMERA.search(name)]
    if not cameras or WRIST_OPTICAL_FRAME in cameras:
        return
    camera = max(reversed(cameras), key=lambda name: "optical" in name.lower())
    origin, poses = np.eye(4), draft.at_zero()[0]
    if "optical" in camera.lower():
        yield f"The wrist camera looks along the z of {camera}."
    else:
        tip = np.linalg.inv(poses[camera]) @ poses[tool]
        ahead = nearest_axis(tip[:3, 2])
        down = nearest_axis(tip[:3, 3] - ahead * (tip[:3, 3] @ ahead) + 1e-9 * np.roll(ahead, 1))
        origin = _pose(np.column_stack([np.cross(down, ahead), down, ahead]), np.zeros(3))
        yield (
            f"The wrist camera is a GUESS: at {camera}, looking along its {ahead.astype(int)}, "
            "with the fingers low in the picture. Correct the joint wrist_camera_optical_joint."
        )
    draft.add_frame(WRIST_OPTICAL_FRAME, camera, origin, "wrist_camera_optical_joint")
    for name in {CAMERA_FRAME, OPTICAL_FRAME} & set(hand):
        draft.rename_link(name, f"{name}_original")


def _pose(axes: Vector, point: Vector) -> Pose:
    return np.vstack([np.column_stack([axes, point]), [0, 0, 0, 1]])
