"""Taking the tip to a goal: the free pose that is nearest, the way there, or why there is none."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise, product

import numpy as np

from fomo_ros.model.inverse import Goal, Solver
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.path import MAX_ACCELERATION, MAX_DURATION, STEP, ramp, top_speed
from fomo_ros.model.profile import Angles
from fomo_ros.planning.detours import find_way
from fomo_ros.safety import rules
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.errors import Code, Refusal

UP = np.array([0.0, 0.0, 1.0])
LINE_TOLERANCE = 0.001  # metres by which a straight way may stray; servos' ticks add a little

_MOST_POSES = 300  # of one batch of solutions that are checked for collisions
_AT_ONCE = 16
_DISTINCT = 10.0  # degrees in some joint by which a second choice differs from the first
_WAYS, _LINES = 3, 12  # poses to which a way round, or a straight line, is tried
_LINE_SPACING = 0.001  # metres
_SLOWDOWNS = 3
_SEARCH_RADII = (30, 20, 10, 10, 5, 5, 2, 2, 1, 1, 0.5, 0.2)  # degrees
_SEARCH_POSES = 400
_MOST_PITCHES = 40


def shown(point: Iterable[float]) -> str:
    """A point as a caller would write it, to the millimetre."""
    return f"[{', '.join(f'{round(float(value), 3) + 0.0:.3f}' for value in point)}]"


class Reacher:
    """Plans in one scene, at one speed in °/s. A way is the rows that follow its start."""

    def __init__(self, scene: PlanningScene, speed: float) -> None:
        self.scene, self.speed = scene, speed

    @cached_property
    def solver(self) -> Solver:
        """The arm's kinematics. An arm that they do not fit can still move its joints."""
        return Solver(self.scene.chain, self.scene.units, self.scene.window)

    def reach(self, start: Angles, goal: Goal, straight: bool) -> Angles:
        """The way to a goal, or the refusal that says why there is none."""
        ends = list(islice(self.poses(goal, start), 1))
        if not ends:
            raise self.refusal(goal, start)
        join, tries = (self.line, _LINES) if straight else (self.way, _WAYS)
        if (rows := join(start, ends[0])) is not None:
            return rows
        for end in islice(self.poses(goal, start), 1, tries):
            if (rows := join(start, end)) is not None:
                return rows
        raise self._no_line(start, ends[0]) if straight else self.no_way(start, ends[0])

    def poses(self, goal: Goal, near: Angles) -> Iterator[Angles]:
        """Free poses that meet a goal, the nearest first, and no two much alike."""
        given: list[Angles] = []
        for batch in self.solver.solutions(goal, near):
            for pose in self._free(batch):
                if all(np.abs(pose - other).max() >= _DISTINCT for other in given):
                    given.append(pose)
                    yield pose

    def pose(self, goal: Goal, near: Angles, clearance: float = 0.0) -> Angles | None:
        """The nearest pose that meets a goal with the hand as it is, if that pose is free."""
        nearest = next(self.solver.solutions(goal, near))[:1]
        return nearest[0] if len(nearest) and not self.scene.collision(nearest, clearance) else None

    def can_reach(self, goal: Goal, start: Angles) -> bool:
        """Whether any free pose meets a goal."""
        return next(self.poses(goal, start), None) is not None

    def way(self, start: Angles, end: Angles) -> Angles | None:
        """The joints' straight way, or one round what bars it."""
        if (corners := find_way(start, end, self.scene)) is None:
            return None
        return np.vstack([self.ramp(*ends) for ends in pairwise([start, *corners])])

    def ramp(self, start: Angles, end: Angles) -> Angles:
        """The joints' straight way, whatever is in it."""
        speed = min(self.speed, top_speed(start, end, self.scene.profile.speeds))
        _check_duration(float(np.abs(end - start).max()), speed)
        return ramp(start, end, speed)

    def line(self, start: Angles, end: Angles) -> Angles | None:
        """The way on which the tip keeps to a straight line, if there is one and it is free."""
        rows = self._line(start, end)
        return None if rows is None or self.scene.collision(np.vstack([start, rows])) else rows

    def refusal(self, goal: Goal, start: Angles) -> Refusal:
        """Why no free pose meets a goal, and what would be accepted in its place."""
        what = shown(goal.point) + ("" if goal.pitch is None else f" at pitch {goal.pitch:.0f}°")
        nearest = self._nearest_point(goal, start)
        advice = ""
        if nearest is not None:
            shortfall = 1000 * float(np.linalg.norm(nearest - goal.point))
            advice = f" The nearest point that can be reached is {shown(nearest)}"
            advice += f", {shortfall:.0f} mm short of it."
        if goal.pitch is not None and (pitch := self.nearest_pitch(goal, start)) is not None:
            advice += f" The point itself can be reached at pitch {pitch:.0f}°."
        for batch in self.solver.solutions(goal, start):
            if len(batch) and (barred := self.barred(batch[:1], f"at {what}", advice)):
                return barred
        return Refusal(Code.OUT_OF_REACH, f"{what} is out of reach.{advice}")

    def nearest_pitch(self, goal: Goal, start: Angles) -> float | None:
        """The whole pitch nearest to a goal's at which its point can be reached."""
        wanted = goal.pitch or 0.0
        for batch in self.solver.solutions(replace(goal, pitch=None), start):
            found = self.solver.locate(batch, goal.offset)[1].round()
            pitches = np.unique([found - 1, found, found + 1])
            for pitch in pitches[np.abs(pitches - wanted).argsort()][:_MOST_PITCHES].tolist():
                if self.can_reach(replace(goal, pitch=pitch), start):
                    return float(pitch) + 0.0
        return None

    def barred(self, rows: Angles, where: str, advice: str) -> Refusal | None:
        """The refusal of a pose, or of a way, in which something would be hit."""
        if not (hit := self.scene.collision(rows)):
            return None
        rule, other = (12, f"the keep-out zone {hit.zone!r}") if hit.zone else (13, hit.links[-1])
        text = f"Rule {rule}: {where}, {hit.links[0]} would be in {other}.{advice}"
        return rules.PathRefusal(hit.code, text, rows[hit.row], hit.links)

    def no_way(self, start: Angles, end: Angles) -> Refusal:
        """The refusal of a free pose to which no way was found."""
        where = f"on the way to {shown(self.solver.locate(end)[0])}"
        advice = " No way round was found: reach for a point in the open first."
        barred = self.barred(np.vstack([start, self.ramp(start, end)]), where, advice)
        return barred or Refusal(Code.OUT_OF_REACH, f"The arm is hemmed in {where}.{advice}")

    def _free(self, poses: Angles) -> Iterator[Angles]:
        """The free ones of a sample of these poses, in order. The first few usually do."""
        sample = poses[:: 1 + len(poses) // _MOST_POSES]
        for first in range(0, len(sample), _AT_ONCE):
            some = sample[first : first + _AT_ONCE]
            yield from some[self.scene.free(some)]

    def _no_line(self, start: Angles, end: Angles) -> Refusal:
        where = f"on the straight line to {shown(self.solver.locate(end)[0])}"
        advice = " Without straight, the arm may go round."
        rows = self._line(start, end)
        barred = rows is not None and self.barred(np.vstack([start, rows]), where, advice)
        return barred or Refusal(
            Code.OUT_OF_REACH, f"Some points {where} are out of reach.{advice}"
        )

    def _line(self, start: Angles, end: Angles) -> Angles | None:
        first, last = self.solver.locate(np.array([start, end]))[0]
        length, turn = float(np.linalg.norm(last - first)), float(np.abs(end - start).max())
        poses = self.solver.line(start, end, 2 + int(length / _LINE_SPACING + turn))

        def keeps_to_it(rows: Angles) -> bool:
            points = self.solver.locate(rows)[0] - first
            along = (points @ (last - first) / max(length**2, 1e-12)).clip(0, 1)
            strays = np.linalg.norm(points - np.outer(along, last - first), axis=1)
            return bool(strays.max() <= LINE_TOLERANCE)

        if not keeps_to_it((poses[1:] + poses[:-1]) / 2):
            return None
        speeds = np.minimum(self.speed, self.scene.profile.speeds)
        # Timing cuts the corners of the joints' way, and the less so the slower it is.
        timings = (timed(poses, speeds / 2**slower) for slower in range(_SLOWDOWNS))
        return next(filter(keeps_to_it, timings), None)

    def _nearest_point(self, goal: Goal, start: Angles) -> Vector | None:
        """A point in whole millimetres near the goal's, which would be accepted as it is shown."""
        if (found := self._nearest_pose(goal, start)) is None:
            return None
        point = self.solver.locate(found, goal.offset)[0]
        away = (point - goal.point) / max(float(np.linalg.norm(point - goal.point)), 1e-9)
        for further in (0, 1, 3):
            millimetres = point * 1000 + further * away
            around = (np.floor(millimetres) + np.array([*product((0, 1), repeat=3)])) / 1000
            for each in around[np.linalg.norm(around - point, axis=1).argsort()]:
                if self.can_reach(replace(goal, point=each), start):
                    return np.asarray(each)
        return point

    def _nearest_pose(self, goal: Goal, start: Angles) -> Angles | None:
        """A seeded random search, ever closer about the best free pose so far.

        Windows, zones and the arm itself bound the reach in ways that have no closed form.
        """
        solver, random = self.solver, np.random.default_rng(0)
        rough = solver.approximations(goal, start)
        scattered = np.tile(rough[0], (_SEARCH_POSES, 1))
        scattered[:, solver.arm] = random.uniform(*solver.window, scattered.shape)[:, solver.arm]
        tried, best, least = np.vstack([rough, scattered]), None, math.inf
        for radius in _SEARCH_RADII:
            tried = solver.pitched(tried, goal)
            misses = np.linalg.norm(solver.locate(tried, goal.offset)[0] - goal.point, axis=1)
            order = misses.argsort()[: (misses < least).sum()]
            if (best := next(self._free(tried[order]), best)) is None:
                return None
            least = float(np.linalg.norm(solver.locate(best, goal.offset)[0] - goal.point))
            tried = np.tile(best, (_SEARCH_POSES, 1))
            tried[:, solver.arm] += random.normal(0, radius, (_SEARCH_POSES, len(solver.arm)))
        return best


def timed(poses: Angles, speeds: Angles) -> Angles:
    """The rows that pass through close poses, from rest to rest, within rule 5.

    The joint that is nearest its speed sets the pace. A moving average then ramps the ends and
    rounds the bends: over a window of t, a speed of v changes by 2v / t a second at most.
    """
    times = np.cumsum([0, *(np.abs(np.diff(poses, axis=0)) / speeds).max(axis=1)])
    _check_duration(float(times[-1]), 1.0)
    clock = np.linspace(0, times[-1], 2 + int(times[-1] / STEP))
    window = math.ceil(2 * speeds.max() / MAX_ACCELERATION / STEP)
    moved = [np.interp(clock, times, joint - joint[0]) for joint in poses.T]
    steps = [np.convolve(np.diff(joint), np.full(window, 1 / window)) for joint in moved]
    rows: Angles = poses[0] + np.cumsum(steps, axis=1).T
    rows[-1] = poses[-1]
    return rows


def _check_duration(distance: float, speed: float) -> None:
    if not distance <= speed * MAX_DURATION:
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"The command would last more than {MAX_DURATION:.0f} s. Make it faster.",
        )
