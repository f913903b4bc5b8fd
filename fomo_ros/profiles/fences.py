"""Fences that keep a planner out of the room that was made for the fold, unless it is folding.

The guard lets the fold's contacts be made only near the fold, which no link's shape can say. So
poses are searched for that the planner would take and the guard refuse. Each is fenced off by a
cube that one point of the arm, a marker, must keep out of. Of all markers, that one is taken which
bars the most such poses for the fewest good ones. Angles are radians.
"""

import numpy as np

from fomo_ros.model.kinematics import Shape, Vector, transform
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.model.zones import TABLE
from fomo_ros.profiles.planner_shapes import PlannerShapes
from fomo_ros.safety.collision_pairs import CollisionModel, Indices

_HALVES = np.array([0.008, 0.015, 0.025])  # metres, of the cubes
_MARKER = 0.0005
_INSIDE = 0.6  # of a cube, so that what lies about a pose that was found is barred too
_FOLD_DOUBT = np.radians(4.0)  # by which an arm comes to rest off its calibrated fold
_FOLDS, _FIRST_POSES, _LATER_POSES, _ROUNDS = 200, 8000, 3000, 40
_SPREAD = np.radians(10.0)  # of the search about a pose that was found


def fenced(
    shapes: PlannerShapes, guard: CollisionModel, fold: Angles, low: Angles, high: Angles
) -> PlannerShapes:
    """The same arm always gets the same fences."""
    if not (shapes.crossing or len(shapes.bodies.get(TABLE, ())) > 1):
        return shapes  # the fold needed no room
    random = np.random.default_rng(0)
    folds = (fold + random.uniform(-1, 1, (_FOLDS, len(fold))) * _FOLD_DOUBT).clip(low, high)
    needed = np.vstack([folds, np.linspace(fold, np.clip(0, low, high), _FOLDS)])
    goals = random.uniform(low, high, (_FIRST_POSES, len(fold)))
    poses = fold + (goals - fold) * random.uniform(0, 1, (len(goals), 1))
    good, leaks, faults = _sorted(shapes, guard, poses)
    found, anywhere = leaks, good
    for _ in range(_ROUNDS):
        if not len(leaks):
            break
        obstacles = np.array([(*guard.pairs[pair].links, TABLE)[1] for pair in faults])
        for obstacle in np.unique(obstacles).tolist():
            shapes = _fence_off(shapes, obstacle, leaks[obstacles == obstacle], good, needed)
        poses = random.normal(random.choice(found, _LATER_POSES), _SPREAD).clip(low, high)
        good, leaks, faults = _sorted(shapes, guard, poses)
        found, good = np.vstack([found, leaks]), np.vstack([anywhere, good])
    return shapes


def _sorted(
    shapes: PlannerShapes, guard: CollisionModel, poses: Angles
) -> tuple[Angles, Angles, Indices]:
    """Of those that the planner takes: the good, the refused, and the pair at fault in each."""
    poses = poses[shapes.free(poses)]
    gaps = guard.gaps(poses)
    refused = gaps.min(axis=1) < 0
    return poses[~refused], poses[refused], gaps[refused].argmin(axis=1)


def _fence_off(
    shapes: PlannerShapes, obstacle: str, leaks: Angles, good: Angles, needed: Angles
) -> PlannerShapes:
    """The cubes are fixed to the obstacle. None bars a pose that is `needed`."""
    ground, markers = shapes.bodies[obstacle][0].link, shapes.chain.shapes

    def places(poses: Angles) -> Vector:
        """As (markers, 3, poses)."""
        frames = shapes.chain.poses(poses)
        back = np.linalg.inv(frames[ground])[:, :3]
        return np.array([(back @ frames[each.link] @ each.origin[:, 3]).T for each in markers])

    bad, wanted, kept = places(leaks), places(good), places(needed)
    while bad.size:
        centres = bad[..., :1]
        barred = _within(bad, centres, _INSIDE * _HALVES)
        worth = barred.sum(axis=2) / (1 + _within(wanted, centres, _HALVES).sum(axis=2))
        worth *= ~_within(kept, centres, _HALVES + 2 * _MARKER).any(axis=2)
        size, marker = np.unravel_index(worth.argmax(), worth.shape)
        if not worth.any():
            bad = bad[..., 1:]
            continue
        centre = transform(centres[marker, :, 0].tolist(), (0, 0, 0))
        point = Shape(markers[marker].link, markers[marker].origin, np.full(3, _MARKER))
        cube = Shape(ground, centre, np.full(3, _HALVES[size]))
        shapes = shapes.with_fence(f"marker_{marker}", point, obstacle, cube)
        bad = bad[..., ~barred[size, marker]]
    return shapes


def _within(places: Vector, centres: Vector, halves: Vector) -> Mask:
    """Which places lie in the cubes about the centres, as (halves, markers, poses)."""
    inside: Mask = np.abs(places - centres).max(axis=1) <= halves[:, np.newaxis, np.newaxis]
    return inside
