"""Inverse kinematics in closed form: the joint angles that put the tip at a point.

It fits an arm that turns about an upright axis and then bends at three parallel ones: shoulder,
elbow and wrist. The joints beyond those make up the hand. With the hand's angles and its attitude
chosen, the rest is a triangle in the arm's plane, where a point is the complex number
forward + i·up. There are four solutions: to the front or over the back, elbow up or down.

Poses are rows of servo degrees, and lengths are metres in the base frame.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.calibration import Units
from fomo_ros.model.kinematics import Chain, Vector
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.vocabulary.errors import Code, Refusal

TOLERANCE = 0.0005  # metres by which a solution may miss its point
PITCH_TOLERANCE = 0.25  # degrees

_Reals = NDArray[np.float64]
_Planar = NDArray[np.complex128]

_UP = np.array([0.0, 0.0, 1.0])
_ALIGNED = 1e-3  # radians: URDFs often write a right angle as 1.57
_COARSE, _FINE = 3.0, 0.5  # degrees between the attitudes that are tried
_HAND_STEP = 15.0  # degrees between the angles of the hand's last joint that are tried
_MISS_COST = 10.0 / TOLERANCE  # degrees of travel that are worth a metre of miss


def tip_of(chain: Chain, units: Units, degrees: Angles) -> tuple[float, ...]:
    """Where the tip is, to a tenth of a millimetre; empty if an angle is unknown."""
    point = chain.pose(units.radians(degrees), chain.tip)[:3, 3]
    return tuple((point.round(4) + 0.0).tolist()) if np.isfinite(point).all() else ()


@dataclass(frozen=True, eq=False)
class Goal:
    """Where the tip is wanted. What is None is the solver's to choose."""

    point: Vector
    pitch: float | None = None  # degrees above the level that leads away from the base
    roll: float | None = None  # the wrist's own angle, in degrees as ROS counts them
    offset: Vector | None = None  # from the tip, in its frame: the point that is to go there


class Solver:
    """The inverse kinematics of one calibrated arm, within its joints' windows."""

    def __init__(self, chain: Chain, units: Units, window: tuple[Angles, Angles]) -> None:
        self.chain, self.units, self.window = chain, units, window
        if not chain.has_tool:
            raise Refusal(
                Code.NOT_ALLOWED,
                "This arm cannot be sent to a point, since its profile names no tool frame. Add "
                "`tool: LINK` to robot.yaml, for the link that lies between the fingertips.",
            )
        links = [link for link in reversed(chain.lineage(chain.tip)) if link.column is not None]
        joints = [link.column for link in links if link.column is not None]
        self.arm, self.hand = joints[:4], joints[4:]
        at_zero = chain.poses(np.zeros(len(units.zero)))
        axes = np.array([at_zero[link.name][:3, :3] @ link.axis for link in links])
        if len(links) < 4 or not (
            _parallel(axes[0], _UP)
            and abs(axes[1] @ _UP) < _ALIGNED
            and _parallel(axes[2:4], axes[1])
        ):
            raise Refusal(
                Code.NOT_ALLOWED,
                f"This arm cannot be sent to a point: the joints that lead to {chain.tip} are not "
                "an upright one followed by three that are level and parallel. Move its joints.",
            )
        self._side, self._forward = axes[1], np.cross(axes[1], _UP)
        self._signs = np.sign([axes[0] @ _UP, *(-axes[1:4] @ self._side)])
        origins = np.array([at_zero[link.name][:3, 3] for link in links[:4]])
        self._base, self._wrist = origins[0], origins[3]
        self._shoulder, self._upper, self._fore = self._planar(np.diff(origins, axis=0))
        rolls = len(self.hand) == 1 and _parallel(axes[4], at_zero[chain.tip][:3, 2])
        self.roll_joint = self.hand[0] if rolls else None

    def locate(self, poses: Angles, offset: Vector | None = None) -> tuple[Vector, _Reals]:
        """The tip's point and its pitch in each pose."""
        points, sights = self._tips(self.units.radians(poses), offset)
        pan = self.units.radians(poses)[..., self.arm[0]] * self._signs[0]
        heading = np.exp(-1j * pan)
        outward = (self._level(points - self._base) * heading).real
        onward = (self._level(sights) * heading).real * np.where(outward < 0, -1, 1)
        level = np.copysign(np.hypot(sights[..., 0], sights[..., 1]), onward)
        return points, np.degrees(np.arctan2(sights[..., 2], level))

    def solutions(self, goal: Goal, present: Angles) -> Iterator[Angles]:
        """Batches of poses that meet a goal, each with the nearest first. Any may be empty.

        The first leaves the hand as it is. The second, which costs more, turns its last joint.
        """
        for hands, spacing in self._hands(goal, present):
            poses, misses = self._attempts(goal, hands, spacing)
            poses, misses = poses[misses <= TOLERANCE], misses[misses <= TOLERANCE]
            pitched = self._has_pitch(poses, goal)
            costs = np.linalg.norm(poses - present, axis=-1) + _MISS_COST * misses
            yield poses[pitched][costs[pitched].argsort(kind="stable")]

    def approximations(self, goal: Goal, present: Angles) -> Angles:
        """Poses within the windows that come as near to a goal as their attitude lets them."""
        hands, spacing = next(self._hands(goal, present))
        return self._attempts(goal, hands, spacing)[0]

    def toward(self, present: Angles, point: Vector) -> Angles:
        """The next pose of a jog: with the same hand and attitude, at the point or near it."""
        poses, misses = self._solve(np.asarray(point), self._attitude(present), present, None)
        travel = np.linalg.norm(poses - present, axis=-1)
        pose: Angles = poses[(travel + misses * 1000).argmin()]  # a degree for a millimetre
        return pose

    def line(self, start: Angles, end: Angles, count: int) -> Angles:
        """Poses from one to the other with the tip evenly along the straight line, if it can be.

        The attitude and the hand turn steadily. The caller must check where the tip really goes.
        """
        share = np.linspace(0, 1, count)[:, None]
        ends = np.array([start, end])
        first, last = self.locate(ends)[0]
        steady = start + share * (end - start)
        poses, _ = self._solve(first + share * (last - first), self._attitude(steady), steady, None)
        # Of the four solutions, the one whose pan and elbow are on the same side as at the ends.
        astray = np.abs(poses - steady[:, None])[..., [self.arm[0], self.arm[2]]].sum(axis=-1)
        chosen: Angles = poses[np.arange(count), astray.argmin(axis=1)]
        chosen[[0, -1]] = ends
        return chosen

    def pitched(self, poses: Angles, goal: Goal) -> Angles:
        """Those of these poses, cut to the windows, that the wrist can give a goal's pitch."""
        poses = poses.clip(*self.window)
        if goal.pitch is None:
            return poses
        attitudes = self._attitudes_at(goal.pitch, poses[:, None])
        turns = _wrapped(attitudes - self._attitude(poses)[:, None]).ravel()
        poses, wrist = poses.repeat(2, axis=0), self.arm[3]
        poses[:, wrist] += np.degrees(turns) * self._signs[3] * self.units.signs[wrist]
        poses = poses.clip(*self.window)
        return poses[self._has_pitch(poses, goal)]

    def _roll_angle(self, roll: float) -> tuple[int, float]:
        """The joint that rolls, and its servo degrees at this roll."""
        if (joint := self.roll_joint) is None:
            raise Refusal(Code.BAD_ARGUMENT, "roll: this robot has no wrist that rolls. Omit it.")
        low, high = (end[joint] for end in self.window)
        zero, sign = self.units.zero[joint], self.units.signs[joint]
        if not low <= zero + sign * roll <= high:
            least, most = sorted([(low - zero) * sign, (high - zero) * sign])
            raise Refusal(
                Code.OUT_OF_WINDOW,
                f"Rule 4: a roll of {roll:g}° is outside the wrist's {least:.1f}° to {most:.1f}°.",
            )
        return joint, float(zero + sign * roll)

    def _hands(self, goal: Goal, present: Angles) -> Iterator[tuple[Angles, float]]:
        hands = present[None].copy()
        if goal.roll is not None:
            joint, hands[0, joint] = self._roll_angle(goal.roll)
        yield hands, _COARSE
        if goal.roll is None and self.hand:
            low, high = (end[self.hand[-1]] for end in self.window)
            angles = np.linspace(low, high, 2 + int((high - low) / _HAND_STEP))
            hands = hands.repeat(len(angles) + 1, axis=0)
            hands[1:, self.hand[-1]] = angles
        yield hands, _FINE

    def _attempts(self, goal: Goal, hands: Angles, spacing: float) -> tuple[Angles, _Reals]:
        """A pose and its miss for each hand, attitude and solution."""
        hands = hands[:, None]
        if goal.pitch is None:
            attitudes = self._attitude(hands) + np.radians(np.arange(0, 360, spacing))
        else:
            attitudes = self._attitudes_at(goal.pitch, hands)
        poses, misses = self._solve(goal.point, attitudes, hands, goal.offset)
        return poses.reshape(-1, poses.shape[-1]), misses.ravel()

    def _attitudes_at(self, pitch: float, hands: Angles) -> _Reals:
        """The two attitudes, facing forward and back, that give each of (N, 1) hands a pitch."""
        # A camera may look out of the arm's plane, and then rises less than the wrist does.
        sight = self._planar(self._hand(hands, None)[1])
        angle = np.arcsin((np.sin(np.radians(pitch)) / np.maximum(np.abs(sight), 1e-9)).clip(-1, 1))
        attitudes: _Reals = np.concatenate([angle, np.pi - angle], axis=1) - np.angle(sight)
        return attitudes

    def _has_pitch(self, poses: Angles, goal: Goal) -> Mask:
        if goal.pitch is None:
            return np.ones(len(poses), dtype=bool)
        error = _wrapped(np.radians(self.locate(poses, goal.offset)[1] - goal.pitch))
        has: Mask = np.abs(error) <= np.radians(PITCH_TOLERANCE)
        return has

    def _solve(
        self, points: Vector, attitudes: _Reals, hands: Angles, offset: Vector | None
    ) -> tuple[Angles, _Reals]:
        """The four poses (..., 4, joints), each joint cut to its window, and their misses."""
        tip = self._hand(hands, offset)[0]
        hand = self._planar(tip - self._wrist)[..., None]
        aside = ((tip - self._base) @ self._side)[..., None]
        level = self._level(points - self._base)[..., None]
        ahead = np.sqrt(np.maximum(np.abs(level) ** 2 - aside**2, 0)) * [1, 1, -1, -1]
        pan = self._within(0, np.angle(level) - np.angle(ahead + 1j * aside))
        level = level * np.exp(-1j * pan)
        target = level.real + 1j * (points - self._base)[..., 2:] - self._shoulder
        wrist = target - hand * np.exp(1j * attitudes[..., None])

        upper, fore = self._upper, self._fore
        cosine = (np.abs(wrist) ** 2 - abs(upper) ** 2 - abs(fore) ** 2) / (2 * abs(upper * fore))
        bend = np.arccos(cosine.clip(-1, 1)) * [1, -1, 1, -1]
        elbow = self._within(2, bend - np.angle(fore / upper))
        lift = self._within(1, np.angle(wrist) - np.angle(upper + fore * np.exp(1j * elbow)))
        # Where the shoulder has met the end of its window, the elbow makes up what it can.
        elbow = self._within(2, np.angle((wrist * np.exp(-1j * lift) - upper) / fore))
        flex = self._within(3, attitudes[..., None] - lift - elbow)

        reached = np.exp(1j * lift) * (
            upper + np.exp(1j * elbow) * (fore + np.exp(1j * flex) * hand)
        )
        turns = np.stack(np.broadcast_arrays(pan, lift, elbow, flex), axis=-1) * self._signs
        poses = np.broadcast_to(hands[..., None, :], (*flex.shape, hands.shape[-1])).copy()
        arm, (low, high) = self.arm, self.window
        degrees = np.degrees(turns) * self.units.signs[arm] + self.units.zero[arm]
        poses[..., arm] = degrees.clip(low[arm], high[arm])  # against rounding
        return poses, np.hypot(np.abs(reached - target), level.imag - aside)

    def _within(self, place: int, turn: _Reals) -> _Reals:
        """The nearest turn, in radians, that the window of one of the arm's joints allows."""
        ends = self.units.radians(np.array(self.window))[:, self.arm[place]] * self._signs[place]
        middle, half = ends.mean(), abs(ends[1] - ends[0]) / 2
        allowed: _Reals = middle + _wrapped(turn - middle).clip(-half, half)
        return allowed

    def _attitude(self, poses: Angles) -> _Reals:
        """How far the hand is turned upward from where it points at the URDF's zero, in radians."""
        return np.asarray(self.units.radians(poses)[..., self.arm[1:]] @ self._signs[1:])

    def _hand(self, poses: Angles, offset: Vector | None) -> tuple[Vector, Vector]:
        """The tip and its line of sight, with the arm at zero and the hand as in these poses."""
        radians = self.units.radians(poses)
        radians[..., self.arm] = 0
        return self._tips(radians, offset)

    def _tips(self, radians: Angles, offset: Vector | None) -> tuple[Vector, Vector]:
        frames = self.chain.pose(radians, self.chain.tip)
        shift = 0 if offset is None else frames[..., :3, :3] @ offset
        return frames[..., :3, 3] + shift, frames[..., :3, 2]

    def _planar(self, vectors: Vector) -> _Planar:
        return np.asarray(vectors @ self._forward + 1j * vectors[..., 2])

    def _level(self, vectors: Vector) -> _Planar:
        """As seen from above: forward + i·left."""
        return np.asarray(vectors @ self._forward + 1j * (vectors @ self._side))


def _parallel(axes: Vector, other: Vector) -> bool:
    return bool((np.linalg.norm(np.cross(axes, other), axis=-1) < _ALIGNED).all())


def _wrapped(radians: _Reals) -> _Reals:
    return (radians + np.pi) % (2 * np.pi) - np.pi
