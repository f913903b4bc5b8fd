"""Fitting the table's height and the joints' zeros to poses in which the fingers touch it.

A touch is one equation: the lowest point of the fingertips is at the table's height. Only the
joints that bend the arm change that height, so only their zeros are fitted.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.calibration import Calibration, Units, Zero
from fomo_ros.model.inverse import Goal, Solver
from fomo_ros.model.kinematics import Chain, Shape, transform
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.vocabulary.errors import Code, Refusal

Metres = NDArray[np.float64]

MIN_TOUCHES = 6  # two more than there are unknowns, so that a wrong one shows
MAX_DOUBT = 0.005  # metres; a fit that is less sure than this is refused
MAX_SHIFT = 15.0  # degrees by which a zero may differ from the one that its range gives

_GOOD_DOUBT = 0.002
_SOME, _PLENTY = 8, 12  # touches that check each other well; and after which another adds little
_MOST_SLIPS = 3
_MAX_MISS = 0.004  # metres, for a touch that the others could check in full
_LEAST_SCATTER = 0.0004  # metres: a few touches may agree better than that only by luck
_IN_THE_AIR = 0.07  # metres above the other touches, which wrong zeros cannot explain
_DAMPING = 2e-5  # metres per degree: it holds a zero that the touches say nothing about
_NUDGE = 0.01  # degrees, for the slopes
_ROUNDS = 6

# The places at which a fit is judged: metres ahead, metres above the table, degrees of pitch.
_AHEAD = np.arange(0.15, 0.46, 0.05)
_ABOVE = (0.005, 0.1)
_PITCHES = (-90, -75, -60, -45, -30, -15)
_SHALLOWEST_TOUCH = -30  # flatter than this, the gripper's body may meet the table first


@dataclass(frozen=True, eq=False)
class TableFit:
    """What the touches so far give. Lengths are metres."""

    calibration: Calibration  # with the fitted zeros
    table: float
    touches: int
    in_the_air: int  # rests that were too high to be touches
    worst: float  # the greatest miss, had the fit not bent toward that touch
    scatter: float  # the root mean square of the touches' distances from the table
    doubt: float  # the standard error of the fingers' height, where that is greatest
    contradiction: str  # what cannot be true of them; empty if they agree
    next_place: str  # the touch that would tell the most
    slips: int = 0  # touches that the others gave the lie to, and that are left out

    @property
    def problem(self) -> str:
        """Why it must not be stored; empty if it may be."""
        if self.contradiction:
            return self.contradiction
        if self.touches < MIN_TOUCHES:
            return f"it needs {MIN_TOUCHES} touches or more, and got {self.touches}."
        if self.doubt > MAX_DOUBT:
            return (
                f"the {self.touches} touches are too alike, or agree too loosely, to tell the "
                f"zeros apart: they leave the fingers' height {self.doubt * 1000:.0f} mm in doubt. "
                "Touch near and far, with the fingers upright and slanting."
            )
        return ""

    @property
    def hopeless(self) -> bool:
        """Whether there are so many touches that a slip or two cannot be why they disagree."""
        return bool(self.contradiction) and self.touches >= _PLENTY

    @property
    def enough(self) -> bool:
        """Whether more touches are not worth a person's time."""
        return not self.problem and self.touches >= (_SOME if self.doubt < _GOOD_DOUBT else _PLENTY)


class TableFitter:
    """For one arm, whose table is thought to be at the height `table`."""

    def __init__(self, chain: Chain, calibration: Calibration, table: float) -> None:
        profile = calibration.profile
        if not any(joint.grips for joint in profile.joints):
            raise Refusal(
                Code.NOT_ALLOWED,
                f"{profile.name} has no gripper to touch the table with. Measure the table's "
                "height with a ruler, and write it as table.z in zones.yaml.",
            )
        self._chain, self._calibration = chain, calibration
        solver = Solver(chain, Units.of(profile, calibration), (calibration.low, calibration.high))
        self.joints = solver.arm[1:]
        self._shapes = _fingertips(profile, chain)
        self._places, poses = zip(*_places(solver, calibration.home, table), strict=True)
        self._place_slopes = self._linearised(np.array(poses), calibration.zero)[1]

    def fit(self, rests: Angles) -> TableFit:
        """Fit one or more rests, which are rows of servo degrees, without any slips among them."""
        heights = self.lowest(rests, self._calibration.zero)
        numbers = np.flatnonzero(heights <= np.median(heights) + _IN_THE_AIR)
        whole = best = self._fit(rests, numbers)
        for slips in range(1, _MOST_SLIPS + 1):
            if best.worst <= _MAX_MISS or len(numbers) <= _SOME:
                break
            others = [np.delete(numbers, index) for index in range(len(numbers))]
            fits = ((self._fit(rests, kept), kept) for kept in others)
            best, numbers = min(fits, key=lambda pair: pair[0].scatter)
            best = replace(best, slips=slips, in_the_air=whole.in_the_air)
        return best if best.worst <= _MAX_MISS else whole

    def _fit(self, rests: Angles, numbers: NDArray[np.intp]) -> TableFit:
        start, zero = self._calibration.zero, self._calibration.zero.copy()
        damping = np.diag([*[_DAMPING**2] * len(self.joints), 0])
        table = 0.0
        for _ in range(_ROUNDS):
            heights, slopes = self._linearised(rests[numbers], zero)
            spread = np.linalg.inv(slopes.T @ slopes + damping)
            pull = damping @ [*(start - zero)[self.joints], 0]
            step = spread @ (slopes.T @ (table - heights) + pull)
            zero[self.joints] += step[:-1].clip(-MAX_SHIFT, MAX_SHIFT)
            table += float(step[-1])
        misses = self.lowest(rests[numbers], zero) - table
        spare = max(len(numbers) - len(step), 1)
        noise = max(float(np.sqrt(misses @ misses / spare)), _LEAST_SCATTER)
        variances = _variances(self._place_slopes, spread)
        # The fit bends toward a touch that is unlike the others, which hides part of its miss.
        exposed = np.abs(misses) / np.sqrt(np.maximum(1 - _variances(slopes, spread), 1e-3))
        doubt = noise * float(np.sqrt(variances.max()))
        contradiction = ""
        if len(numbers) >= MIN_TOUCHES and exposed.max() > _MAX_MISS:
            contradiction = (
                f"the touches contradict each other, number {numbers[exposed.argmax()] + 1} the "
                "most. Let only the fingertips rest on the table itself, and do not pause just "
                "above it. The base must stand firm and level."
            )
        elif len(numbers) >= MIN_TOUCHES and doubt <= MAX_DOUBT:
            contradiction = self._implausible(zero)
        zeros = {joint: Zero(float(zero[joint]), fitted=True) for joint in self.joints}
        return TableFit(
            calibration=replace(self._calibration, zeros={**self._calibration.zeros, **zeros}),
            table=table,
            touches=len(numbers),
            in_the_air=len(rests) - len(numbers),
            worst=float(exposed.max()),
            scatter=float(np.sqrt(np.mean(misses**2))),
            doubt=doubt,
            contradiction=contradiction,
            next_place=self._places[int((variances * list(map(bool, self._places))).argmax())],
        )

    def _implausible(self, zero: Angles) -> str:
        calibration = self._calibration
        kept = {index: each for index, each in calibration.zeros.items() if not each.fitted}
        shifts = np.abs(zero - replace(calibration, zeros=kept).zero)
        if shifts.max() <= MAX_SHIFT:
            return ""
        return (
            f"the touches would move the zero of {calibration.profile.names[shifts.argmax()]} by "
            f"{shifts.max():.0f}°, and the limit is {MAX_SHIFT:.0f}°. Check that the table is "
            "level, and that the joint's range was measured from end to end."
        )

    def _linearised(self, poses: Angles, zero: Angles) -> tuple[Metres, NDArray[np.float64]]:
        """The heights, and how those above the table change with each zero and with the table."""
        nudges = np.eye(len(zero))[self.joints] * _NUDGE
        heights = self.lowest(poses, zero)
        slopes = (self.lowest(poses[:, None] - nudges, zero) - heights[:, None]) / _NUDGE
        return heights, np.column_stack([slopes, -np.ones(len(poses))])

    def lowest(self, poses: Angles, zero: Angles) -> Metres:
        """The height of the fingers' lowest point, or of the tip's frame if they have no shapes."""
        frames = self._chain.poses(Units(zero, self._calibration.profile.signs).radians(poses))
        heights = []
        for shape in self._shapes:
            upward = (frames[shape.link] @ shape.origin)[..., 2, :]
            heights.append(upward[..., 3] - np.abs(upward[..., :3]) @ shape.half)
        lowest: Metres = np.min(heights or [frames[self._chain.tip][..., 2, 3]], axis=0)
        return lowest


def _fingertips(profile: Profile, chain: Chain) -> list[Shape]:
    """The profile's, or else the gripper's collision shapes, which reach a little too far."""
    for link in sorted({tip.link for tip in profile.fingertips} - set(chain.names)):
        raise Refusal(
            Code.DAMAGED_FILE, f"{profile.urdf} has no link for the profile's fingertips.{link}."
        )
    hand = next(link for link in chain.lineage(chain.tip) if link.column is not None)
    return [
        Shape(tip.link, transform(tip.xyz, (0, 0, 0)), np.abs(tip.size) / 2)
        for tip in profile.fingertips
    ] or [shape for shape in chain.shapes if hand in chain.lineage(shape.link)]


def _places(solver: Solver, home: Angles, table: float) -> Iterator[tuple[str, Angles]]:
    """Poses all over the table and above it, with words for those that a person could touch in."""
    for ahead, above, pitch in product(_AHEAD, _ABOVE, _PITCHES):
        poses = next(solver.solutions(Goal(np.array([ahead, 0, table + above]), pitch), home))
        touchable = above == min(_ABOVE) and pitch <= _SHALLOWEST_TOUCH
        slant = "upright" if pitch == -90 else f"at {-pitch}° to the table"
        for pose in poses[:1]:
            yield f"about {ahead * 100:.0f} cm out, with the fingers {slant}" * touchable, pose


def _variances(slopes: NDArray[np.float64], spread: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of the fitted height in each pose, as a share of the variance of one touch."""
    variances: NDArray[np.float64] = np.einsum("ni,ij,nj->n", slopes, spread, slopes)
    return variances
