"""The one validator: what a verb's path, a trajectory and a stream's horizon are judged by."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from fomo_ros.model.arm_model import ArmModel
from fomo_ros.model.boxes import Depths
from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles, Mask, Profile
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.safety import rules
from fomo_ros.safety.band import SLOWLY, Band
from fomo_ros.safety.collision_pairs import CollisionModel, Fold, Held, Pair
from fomo_ros.safety.collisions import Collision, first_collision
from fomo_ros.safety.proximity import STRIDE, Proximity, Sweep

MAX_CLEARANCE = 0.01  # metres
_SAME = 0.01  # degrees
_PIECE = 8 * STRIDE  # steps
_ZERO_DOUBT, _FITTED_ZERO_DOUBT = 3.0, 1.0  # degrees


@dataclass(frozen=True, eq=False)
class PlanningScene:
    """It never changes, so a path may be planned on another thread."""

    calibration: Calibration
    state: ArmState
    zones: Zones
    chain: Chain
    held: Held | None = None
    touches: bool = False  # whether a path may go on into the band

    @property
    def profile(self) -> Profile:
        """The kind of robot."""
        return self.calibration.profile

    @cached_property
    def units(self) -> Units:
        """Servo degrees to radians and back."""
        return Units.of(self.profile, self.calibration)

    @cached_property
    def window(self) -> tuple[Angles, Angles]:
        """Each joint's lowest and highest angle."""
        return rules.windows(self.calibration, self.state)

    @property
    def arm_model(self) -> ArmModel:
        """What gravity asks of the joints, and what their servos give."""
        return ArmModel.of(self.chain, self.calibration)

    def touching(self) -> "PlanningScene":
        """The scene of a path that may touch the table and the arm, if it is slow as it does."""
        return replace(self, touches=True)

    def check(self, rows: Angles) -> None:
        """Refuse a path, from rest to rest, that breaks any rule."""
        self._check_joints(rows[0], rows, streamed=False)
        rules.check_whole(rows, self.arm_model, self.state)
        self._check_space(rows, self.sweeps(rows) if self.touches else None)

    def check_horizon(self, before: Angles, rows: Angles, sweep: Sweep) -> None:
        """Refuse a stream's way to rest, which goes on from the row `before`, by the same rules."""
        self._check_joints(before, rows, streamed=True)
        self._check_space(rows, [sweep])

    def sweeps(self, rows: Angles) -> list[Sweep]:
        """What a path of any length comes near, a piece at a time."""
        proximity, firsts = Proximity(self.model), range(0, len(rows) - 1, _PIECE)
        radians = self.units.radians(rows)
        return [proximity.sweep(radians[first : first + _PIECE + 1]) for first in firsts]

    def intrusion(self, rows: Angles) -> rules.PathRefusal | None:
        """The refusal of a path that takes a link into a zone or another link (rules 12 and 13)."""
        found = self.collision(rows)
        if not found:
            return None
        enter = f"{found.links[0]} would {'go deeper into' if found.deeper else 'enter'}"
        when = f"at {found.row * STEP:.2f} s, by up to {math.ceil(found.depth * 1000)} mm"
        text = (
            f"Rule 12: {enter} the keep-out zone {found.zone!r} {when}. "
            "Choose another way, or change zones.yaml."
            if found.zone
            else f"Rule 13: {enter} {found.links[1]} {when}. Choose another pose, or another way."
        )
        return rules.PathRefusal(found.code, text, rows[found.row], found.links)

    def collision(self, rows: Angles, clearance: float | Depths = 0.0) -> Collision | None:
        """What is hit first on the straight lines from row to row, or in a single row.

        The first of several rows is where the arm is: what is inside there may come out.
        `clearance` is the room to keep besides, in metres, at all rows or at each.
        """
        return first_collision(self.model, self.units.radians(rows), clearance)

    def clearance_for(self, speeds: Angles) -> Depths:
        """The room to keep at these speeds in °/s: the furthest that a link goes in one cycle."""
        metres_per_second = np.radians(np.abs(speeds)) @ self.model.levers.max(axis=1, initial=0)
        clearance: Depths = np.minimum(metres_per_second * STEP, MAX_CLEARANCE)
        return clearance

    def gaps(self, poses: Angles) -> Depths:
        """The metres that each of `pairs` has left in each of N poses; negative if it is inside."""
        return self.model.gaps(self.units.radians(poses))

    def free(self, poses: Angles) -> Mask:
        """Which of N poses keep rules 12 and 13."""
        free: Mask = self.gaps(poses).min(axis=1, initial=np.inf) >= 0
        return free

    @property
    def pairs(self) -> Sequence[Pair]:
        """What may meet, in the order of `gaps`. Links of several boxes come several times."""
        return self.model.pairs

    @property
    def keeps_clear(self) -> Mask:
        """Which of `pairs` can be asked to keep a distance: not those that are built close."""
        return self.model.keeps_clear

    def holding(
        self, size: Sequence[float] | None, centre: Sequence[float] | None = None
    ) -> "PlanningScene":
        """The scene with a box in the gripper, in metres along the tip's axes; or with nothing.

        Unless its centre is given, it lies against the fixed finger, level with the tip.
        """
        if size is None:
            return replace(self, held=None)
        centre = (-size[0] / 2, 0.0, 0.0) if centre is None else centre
        return replace(self, held=Held(tuple(size), tuple(centre)))

    def margin(self, rows: Angles) -> tuple[float, str]:
        """How close a joint that moves comes to the end of its window, and which one does.

        Where a joint starts, and home, which is often on a stop, say nothing about the command.
        What counts is every other place at which it rests, turns back or ends.
        """
        low, high = self.window
        heading = np.sign(np.diff(rows, axis=0, prepend=rows[:1], append=rows[-1:]))
        stops = heading[:-1] != heading[1:]
        asked = stops & (np.abs(rows - rows[0]) > _SAME)
        asked &= np.abs(rows - self.calibration.home) > _SAME
        room = np.minimum(rows - low, high - rows)
        margins = room.min(axis=0, where=asked, initial=np.inf)
        if np.isinf(margins).all():
            moves = np.ptp(rows, axis=0) > _SAME
            margins = np.where(moves | ~moves.any(), room[-1], np.inf)
        index = int(margins.argmin())
        return float(margins[index]), self.profile.names[index]

    @cached_property
    def model(self) -> CollisionModel:
        """The pairs, and how deep each may be."""
        return _model(self.calibration, self.zones, self.chain, self.held, self.touches)

    def _check_joints(self, before: Angles, rows: Angles, streamed: bool) -> None:
        to_rest = np.concatenate([before[np.newaxis], rows, rows[-1:]])
        rules.check_path(to_rest, self.calibration, self.state, -1, streamed)

    def _check_space(self, rows: Angles, sweeps: Sequence[Sweep] | None) -> None:
        clear = sweeps and all(sweep.clear for sweep in sweeps)
        if not clear and (refusal := self.intrusion(rows)):
            raise refusal
        for piece, sweep in enumerate(sweeps or ()):
            if found := rules.first(sweep.rushed):
                code, links, zone = self.pairs[sweep.pairs[found[1]]]
                row = piece * _PIECE + found[0] * STRIDE
                text = (
                    f"Rule {12 if zone else 13}: {links[0]} would close on {zone or links[1]} at "
                    f"{100 * sweep.closing[found]:.0f} cm/s at {row * STEP:.2f} s; so near it, "
                    f"the limit is {100 * SLOWLY:.0f} cm/s."
                )
                raise rules.PathRefusal(code, text, rows[row], links)


@lru_cache(maxsize=16)  # every command has a scene of its own, most with the geometry of the last
def _model(
    calibration: Calibration, zones: Zones, chain: Chain, held: Held | None, touches: bool
) -> CollisionModel:
    profile = calibration.profile
    rules.check_shapes(profile, chain)
    lifts, joints = tuple(joint.lifts for joint in profile.joints), range(len(profile.joints))
    fitted = [index for index, zero in calibration.zeros.items() if zero.fitted]
    fold = Fold(
        tuple(Units.of(profile, calibration).radians(calibration.home).tolist()),
        lifts if any(lifts) else tuple(profile.folds.tolist()),
        tuple(math.radians(profile.joints[j].reach) * (j in (profile.head or ())) for j in joints),
        tuple(math.radians(_FITTED_ZERO_DOUBT if j in fitted else _ZERO_DOUBT) for j in joints),
    )
    return CollisionModel(chain, zones, fold, held, Band.of(calibration, zones, touches))
