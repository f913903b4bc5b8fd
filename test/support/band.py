"""Rules 12 and 13 for every row of a path, with the band in which contact is work.

The figures are typed again: an oracle must not read them from the product. `clearance.crossings`
is too slow for every write, so these depths come from the boxes' shadows, and a test compares the
two. Angles are radians by joint name, a row for each cycle; lengths are metres.
"""

import itertools

import numpy as np
from scipy.spatial.transform import Rotation

from support import clearance

TABLE_BAND, LINK_BAND = 0.05, 0.03
CLOSING_SPEED = 0.15  # m/s
_NEAR_FOLD = np.radians(30)  # of the shoulder and the elbow
_TOLERANCE = 0.003  # a servo's tick at arm's length, and a model's padding
_SPAN = 10  # cycles of 10 ms over which a speed is taken, to drown the ticks


def depths(urdf, radians, zones):
    """{(link, other): how deep it is in each row}. Only a table's depths tell room, as negative."""
    joints, boxes, turned_by = clearance.robot(urdf)
    rows = len(next(iter(radians.values())))
    poses = {"base_link": np.tile(np.eye(4), (rows, 1, 1))}
    for joint in joints:
        turn = poses["base_link"].copy()
        if joint.name in radians:
            vectors = np.outer(radians[joint.name], joint.axis)
            turn[:, :3, :3] = Rotation.from_rotvec(vectors).as_matrix()
        poses[joint.child] = poses[joint.parent] @ joint.origin @ turn
    solids = [
        (
            box["name"],
            np.tile(np.where(clearance.CORNERS < 0, box["min"], box["max"]), (rows, 1, 1)),
        )
        for box in zones.get("boxes", [])
    ]
    solids += [(link, (corners @ poses[link].swapaxes(1, 2))[..., :3]) for link, corners in boxes]
    points = np.array([corners for _, corners in solids])
    low, high = points.min(axis=2), points.max(axis=2)
    found = {}

    def keep(pair, depth):
        found[pair] = np.maximum(found.get(pair, depth), depth)

    for index, (name, _) in enumerate(solids):
        if turned_by.get(name) and zones.get("table"):
            keep((name, "table"), zones["table"]["z"] - low[index, :, 2])
    below = (low[:, None] < high).all(axis=3)
    near = below & below.swapaxes(0, 1)
    for one, other in zip(*np.nonzero(np.tril(near.any(axis=2), -1)), strict=True):
        link, name, at = solids[one][0], solids[other][0], near[one, other]
        between = turned_by.get(link, frozenset()) ^ turned_by.get(name, frozenset())
        if len(between) >= (2 if name in turned_by else 1):
            depth = np.zeros(rows)
            depth[at] = _overlap(points[one, at], points[other, at])
            keep((link, name), depth)
    return found


def _overlap(first, second):
    """The least by which two boxes' shadows overlap, on any line that could part them."""
    edges = [corners[:, [1, 2, 4]] - corners[:, :1] for corners in (first, second)]
    across = [np.cross(a, b) for a, b in itertools.product(*(e.swapaxes(0, 1) for e in edges))]
    lines = np.concatenate([*edges, np.stack(across, axis=1)], axis=1)
    lengths = np.linalg.norm(lines, axis=2)
    a, b = (lines @ corners.swapaxes(1, 2) for corners in (first, second))
    shared = np.minimum(a.max(axis=2) - b.min(axis=2), b.max(axis=2) - a.min(axis=2))
    parts = np.divide(shared, lengths, out=np.full_like(shared, np.inf), where=lengths > 1e-9)
    return parts.min(axis=1).clip(min=0)


def trespass(urdf, path, fold, zones, touches=False, streamed=False):
    """What is wrong with a path, if anything. It may be as deep as its first row is.

    `touches` says that it is a stream, a fold, a pick or the like. Any other path may enter the
    band only while the arm is near its fold.
    """
    carrying = list(fold)[1:3]
    folded = np.all([np.abs(path[name] - fold[name]) <= _NEAR_FOLD for name in carrying], axis=0)
    links = clearance.robot(urdf)[2]
    for (link, other), depth in depths(urdf, path, zones).items():
        if other == "table":
            band = TABLE_BAND * zones["table"].get("contact", True)
            admitted = folded | (touches and "gripper" in path)
        else:
            band, admitted = LINK_BAND * (other in links), folded | touches
        rule = f"rule {13 if other in links else 12}: {link}"
        excess = depth - np.maximum(band * admitted, depth[0])
        if excess.max() > _TOLERANCE:
            return f"{rule} is {depth[excess.argmax()]:.3f} m into {other} in row {excess.argmax()}"
        # A planned path knows where the surface is. A stream is in doubt throughout the band.
        edge = -band if streamed and other == "table" else 0.0
        closing = np.where(depth[:-_SPAN] > edge, depth[_SPAN:] - depth[:-_SPAN], 0)
        if touches and band and closing.max(initial=0) > CLOSING_SPEED * _SPAN / 100 + _TOLERANCE:
            speed, row = closing.max() * 100 / _SPAN, closing.argmax()
            return f"{rule} closes on {other} at {speed:.2f} m/s, {depth[row]:.3f} m in, row {row}"
    return ""
