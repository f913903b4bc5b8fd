"""An oracle for rules 12 and 13 that shares no code, and no method, with the product's geometry.

The URDF is read by yourdfpy, and a depth is the distance from the origin to the surface of two
boxes' Minkowski difference, which Qhull finds. Angles are radians by joint name; lengths, metres.
"""

import itertools
from functools import cache

import numpy as np
import yourdfpy
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


@cache
def robot(urdf):
    """The joints, each link's boxes as corners, and the joints that turn each link."""
    model = yourdfpy.URDF.load(str(urdf), build_scene_graph=False, load_meshes=False)
    turned_by = {"base_link": frozenset()}
    for joint in model.robot.joints:
        own = set() if joint.type == "fixed" else {joint.name}
        turned_by[joint.child] = turned_by[joint.parent] | own
    boxes = [
        (link.name, np.c_[CORNERS * shape.geometry.box.size, np.ones(8)] @ shape.origin.T)
        for link in model.robot.links
        for shape in link.collisions
    ]
    return model.robot.joints, boxes, turned_by


def crossings(urdf, radians, zones=None):
    """How deep each link is in each link or zone that it is in: {(link, other): depth}.

    `zones` is as in zones.yaml.
    """
    joints, boxes, turned_by = robot(urdf)
    poses = {"base_link": np.eye(4)}
    for joint in joints:
        turn = np.eye(4)
        if joint.name in radians:
            turn[:3, :3] = Rotation.from_rotvec(joint.axis * radians[joint.name]).as_matrix()
        poses[joint.child] = poses[joint.parent] @ joint.origin @ turn
    solids = [
        (box["name"], np.where(CORNERS < 0, box["min"], box["max"]))
        for box in (zones or {}).get("boxes", [])
    ]
    solids += [(link, (corners @ poses[link].T)[:, :3]) for link, corners in boxes]
    points = np.array([corners for _, corners in solids])
    low, high = points.min(axis=1), points.max(axis=1)
    found = []
    if table := (zones or {}).get("table"):
        moving = [index for index, (name, _) in enumerate(solids) if turned_by.get(name)]
        found += [((solids[index][0], "table"), table["z"] - low[index, 2]) for index in moving]
    overlap = (low[:, None] < high).all(axis=2)
    for one, other in zip(*np.nonzero(np.tril(overlap & overlap.T, -1)), strict=True):
        link, name = solids[one][0], solids[other][0]
        between = turned_by.get(link, frozenset()) ^ turned_by.get(name, frozenset())
        if len(between) >= (2 if name in turned_by else 1):
            hull = ConvexHull((points[one][:, None] - points[other]).reshape(-1, 3))
            found.append(((link, name), -hull.equations[:, 3].max()))
    return {pair: depth for pair, depth in sorted(found, key=lambda each: each[1]) if depth > 0}
