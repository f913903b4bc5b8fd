"""How far links reach into a table and a box, worked out without the product's geometry."""

import itertools
from functools import cache

import numpy as np
import yourdfpy
from scipy.spatial.transform import Rotation

_GRID = np.array(list(itertools.product((-0.5, 0, 0.5), repeat=3)))
_NEAR = 0.005  # metres


@cache
def _bodies(urdf):
    """Each moving link's joint, parents first, with points on its collision boxes."""
    model = yourdfpy.URDF.load(str(urdf), build_scene_graph=False, load_meshes=False)
    bodies = []
    for joint in model.robot.joints:
        points = [
            np.column_stack([_GRID * shape.geometry.box.size, np.ones(len(_GRID))]) @ shape.origin.T
            for shape in model.link_map[joint.child].collisions
        ]
        if (
            joint.type != "fixed"
            or points
            or any(j.parent == joint.child for j in model.robot.joints)
        ):
            bodies.append((joint, points))
    return bodies


def link_points(urdf, radians):
    """An array of points for each moving collision box. `radians` is by joint name."""
    poses, found = {"base_link": np.eye(4)}, []
    for joint, shapes in _bodies(urdf):
        turn = np.eye(4)
        if joint.name in radians:
            turn[:3, :3] = Rotation.from_rotvec(joint.axis * radians[joint.name]).as_matrix()
        pose = poses[joint.child] = poses[joint.parent] @ joint.origin @ turn
        found += [(points @ pose.T)[:, :3] for points in shapes]
    return np.array(found)


def depths(points, zones):
    """For the table and each box, how deep each shape is in it, in metres."""
    found = [zones["table"]["z"] - points[..., 2]]
    for box in zones["boxes"]:
        found.append(np.minimum(points - box["min"], box["max"] - points).min(axis=-1))
    return np.array(found).max(axis=-1)


def allowances(points, zones):
    """How deep each shape may go from here. Points may miss a box, so one beside it is excused."""
    allowed = depths(points, zones).clip(min=0)
    low, high = points.min(axis=1) - _NEAR, points.max(axis=1) + _NEAR
    for row, box in zip(allowed[1:], zones["boxes"], strict=True):
        row[((low < box["max"]) & (high > box["min"])).all(axis=1)] = np.inf
    return allowed
