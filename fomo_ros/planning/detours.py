"""A way from one pose to another round the table, the zones and the arm itself.

The plainest way is preferred: straight; then one in which no joint moves away from its goal, which
a hot or weak arm may still take; then any that two random trees find, made as short as it can be.
The search is seeded and counts its checks, so the same question always has the same answer.
"""

from itertools import pairwise

import numpy as np

from fomo_ros.model.profile import Angles
from fomo_ros.safety.validator import PlanningScene

_CLEARANCE = 0.004  # metres that a detour keeps, if its goal has that much
_CHECKS_IN_ORDER = 80
_CHECKS_IN_TREES = 400
_BRANCH = 40.0  # degrees that a tree grows at a time

_Tree = list[list[Angles]]  # for each node, the way to it from the root


def find_way(start: Angles, goal: Angles, scene: PlanningScene) -> list[Angles] | None:
    """The waypoints after `start`, ending with `goal`, between which straight lines are free.

    Angles are servo degrees. None if the goal is barred, or no way to it was found.
    """
    if not scene.collision(np.array([start, goal])):
        return [goal]
    if scene.collision(goal[np.newaxis]):
        return None
    search = _Search(scene, 0.0 if scene.collision(goal[np.newaxis], _CLEARANCE) else _CLEARANCE)
    way = search.joint_by_joint(start, goal, set()) or search.through_trees(start, goal)
    return search.shortened([start, *way])[1:] if way else None


class _Search:
    def __init__(self, scene: PlanningScene, clearance: float) -> None:
        self._scene, self._clearance = scene, clearance
        self._checks = 0

    def joint_by_joint(
        self, here: Angles, goal: Angles, dead_ends: set[bytes]
    ) -> list[Angles] | None:
        """Search the orders in which the joints could go, the outermost first."""
        for index in np.flatnonzero(here != goal)[::-1]:
            there = here.copy()
            there[index] = goal[index]
            if self._checks > _CHECKS_IN_ORDER:
                break
            if there.tobytes() in dead_ends or not self._is_free(here, there):
                continue
            if (there == goal).all():
                return [goal]
            if rest := self.joint_by_joint(there, goal, dead_ends):
                return [there, *rest]
            dead_ends.add(there.tobytes())
        return None

    def through_trees(self, start: Angles, goal: Angles) -> list[Angles] | None:
        """Grow a tree from each end, in turn, until a straight line joins them (RRT-Connect)."""
        random, (low, high) = np.random.default_rng(0), self._scene.window
        may_wander = [not joint.grips for joint in self._scene.profile.joints]
        outward: _Tree = [[start]]
        inward: _Tree = [[goal]]
        for attempt in range(_CHECKS_IN_TREES // 2):
            tree, other = (inward, outward) if attempt % 2 else (outward, inward)
            aim = random.uniform(low, high)
            branch = _nearest(tree, aim)
            # Tight places are left by moving few joints.
            turn = (aim - branch[-1]) * may_wander * (random.random(len(aim)) < 0.6)
            twig = branch[-1] + turn * _BRANCH / max(np.abs(turn).max(), _BRANCH)
            if not turn.any() or not self._is_free(branch[-1], twig):
                continue
            tree.append([*branch, twig])
            first, second = tree[-1], _nearest(other, twig)
            if tree is inward:
                first, second = second, first
            if self._is_free(first[-1], second[-1]):
                return first[1:] + second[::-1]
        return None

    def shortened(self, way: list[Angles]) -> list[Angles]:
        """The way without the waypoints, and the excursions of joints, that it can do without."""
        way = self._without_stops(way)
        for place in range(1, len(way) - 1):
            before, after = way[place - 1], way[place + 1]
            direct = np.clip(way[place], np.minimum(before, after), np.maximum(before, after))
            for joint in np.flatnonzero(direct != way[place]):
                for share in (0.0, 0.5):
                    nearer = way[place].copy()
                    nearer[joint] = direct[joint] + share * (nearer[joint] - direct[joint])
                    if self._is_free(before, nearer, after):
                        way[place] = nearer
                        break
        return self._without_stops(way)

    def _without_stops(self, way: list[Angles]) -> list[Angles]:
        kept, place = [way[0]], 0
        while place < len(way) - 1:
            further = range(len(way) - 1, place + 1, -1)
            place = next((i for i in further if self._is_free(way[place], way[i])), place + 1)
            kept.append(way[place])
        return kept

    def _is_free(self, *waypoints: Angles) -> bool:
        self._checks += 1
        lines = pairwise(waypoints)
        return not any(self._scene.collision(np.array(line), self._clearance) for line in lines)


def _nearest(tree: _Tree, pose: Angles) -> list[Angles]:
    nodes = np.array([branch[-1] for branch in tree])
    return tree[int(np.square(nodes - pose).sum(axis=1).argmin())]
