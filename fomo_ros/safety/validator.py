"""Everything that a whole path is judged by, as it stood at one instant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from fomo_ros.model.boxes import Depths
from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.path import STEP
from fomo_ros.model.profile import Angles, Mask, Profile
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.safety import rules
from fomo_ros.safety.collision_pairs import CollisionModel, Fold, Held, Pair
from fomo_ros.safety.collisions import Collision, first_collision
from fomo_ros.vocabulary.errors import Code

MAX_CLEARANCE = 0.01  # metres
_SAME = 0.01  # degrees

# Every command has a scene of its own, and most have the same geometry as the last.
_shared_model = lru_cache(maxsize=8)(CollisionModel)


@dataclass(frozen=True, eq=False)
class PlanningScene:
    """It never changes, so a path may be planned on another thread."""

    calibration: Calibration
    state: ArmState
    zones: Zones
    chain: Chain
    held: Held | None = None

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

    def check(self, rows: Angles) -> None:
        """Refuse a path, from rest to rest, that breaks any rule."""
        from_rest_to_rest = np.vstack([rows[:1], rows, rows[-1:]])
        rules.check_path(from_rest_to_rest, self.calibration, self.state, first_step=-1)
        hot = rules.hot_servos(self.state)
        if hot and not rules.near_home(self.calibration, rows[-1]):
            raise rules.PathRefusal(Code.OVERHEATED, rules.overheated(hot), rows[-1])
        if refusal := self.intrusion(rows):
            raise refusal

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
        return first_collision(self._model, self.units.radians(rows), clearance)

    def clearance_for(self, speeds: Angles) -> Depths:
        """The room to keep at these speeds in °/s: the furthest that a link goes in one cycle."""
        metres_per_second = np.radians(np.abs(speeds)) @ self._model.levers.max(axis=1, initial=0)
        clearance: Depths = np.minimum(metres_per_second * STEP, MAX_CLEARANCE)
        return clearance

    def gaps(self, poses: Angles) -> Depths:
        """The metres that each of `pairs` has left in each of N poses; negative if it is inside."""
        return self._model.gaps(self.units.radians(poses))

    def free(self, poses: Angles) -> Mask:
        """Which of N poses keep rules 12 and 13."""
        free: Mask = self.gaps(poses).min(axis=1, initial=np.inf) >= 0
        return free

    @property
    def pairs(self) -> Sequence[Pair]:
        """What may meet, in the order of `gaps`. Links of several boxes come several times."""
        return self._model.pairs

    @property
    def keeps_clear(self) -> Mask:
        """Which of `pairs` can be asked to keep a distance: not those that are built close."""
        return self._model.keeps_clear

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
    def _model(self) -> CollisionModel:
        rules.check_shapes(self.profile, self.chain)
        lifts = tuple(joint.lifts for joint in self.profile.joints)
        fold = Fold(
            tuple(self.units.radians(self.calibration.home).tolist()),
            lifts if any(lifts) else tuple(self.profile.folds.tolist()),
            tuple(
                math.radians(joint.reach) if index in (self.profile.head or ()) else 0.0
                for index, joint in enumerate(self.profile.joints)
            ),
        )
        return _shared_model(self.chain, self.zones, fold, self.held)
