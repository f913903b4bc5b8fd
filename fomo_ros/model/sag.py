"""How far gravity pulls each joint past its goal, learnt while the arm is slow.

A servo's force is its error, so the sag is the torque on the joint times the joint's give. The
torque comes from a rough model; the give is measured, and takes up the model's error too.
"""

import numpy as np

from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.model.state import ArmState

SWINGS_ON = 15  # steps after it has slowed, for which a shaft may yet overshoot

_WEIGHT = 0.8  # newtons at every joint and at the tip: a servo, and its share of the links
_USUAL_GIVE = 4.0  # degrees for each N·m until it is measured
_MOST_GIVE = 15.0
_SOFT = (0.5, 2.0)  # the gives between which an arm goes from stiff to soft
_UNFOLDING = (10.0, 30.0)  # degrees from the fold over which the stops cease to bear the weight
_SLIGHT = 0.01  # N·m, under which an error says nothing of the give
_TELLING = (0.3, 0.5)  # N·m: friction can bear a lighter load alone, and the arm then seems stiff
_TRUSTED = 2.0  # times the heaviest load under which a joint was read: beyond, the give is guessed
_FRICTION = 0.5  # degrees by which a joint of the usual give may stick above where it will rest
_SOFTEST = 2.0  # times that, at LeRobot's gain: friction is a torque too
_STILL = 5.0  # °/s
_MOST_DOUBT = 4.0
_MORE, _LESS = 0.5, 0.15  # the share in the estimate of a reading that shows more give, or less


def resting(state: ArmState) -> Mask:
    """The joints whose error, between commands, is their sag."""
    return np.array([servo.torque and abs(servo.speed_dps) < _STILL for servo in state.servos])


class Sag:
    """Angles are servo degrees. It begins with what an `earlier` one has learnt."""

    def __init__(
        self, chain: Chain, calibration: Calibration, earlier: "Sag | None" = None
    ) -> None:
        self._chain, self._calibration = chain, calibration
        self._units = Units.of(calibration.profile, calibration)
        joints = {link.column: link for link in chain.links if link.column is not None}
        links = [joints[column] for column in sorted(joints)]
        lifts = np.array([joint.lifts for joint in calibration.profile.joints])
        self._lifts = lifts if lifts.any() else calibration.profile.folds
        self._axes = np.array([link.axis for link in links])
        self._places = [chain.names.index(name) for name in (*(k.name for k in links), chain.tip)]
        above = [chain.lineage(chain.names[place]) for place in self._places]
        self._carries = np.array([[link in each for each in above] for link in links], float)
        self._pulls: Angles = np.full(len(links), _SLIGHT**2)  # the mean of torque²
        self._yields: Angles = self._pulls * _USUAL_GIVE  # the mean of torque times error
        self._heaviest: Angles = np.zeros(len(links))
        if earlier:
            self._pulls, self._yields = earlier._pulls.copy(), earlier._yields.copy()
            self._heaviest = earlier._heaviest

    @property
    def softness(self) -> float:
        """From 0 for an arm that is wherever its goals are, to 1 for one that gives as usual."""
        shown = np.interp(self._yields.sum() / self._pulls.sum(), _SOFT, (0.0, 1.0))
        return float(max(shown, np.interp(self._heaviest.max(), _TELLING, (1.0, 0.0))))

    def at(self, rows: Angles) -> Angles:
        """What to add to each row of goals for the lowest that the shafts may come to rest."""
        torques = self._torques(rows)
        give = np.clip(self._yields / self._pulls, 0.0, _MOST_GIVE)
        known = torques.clip(-_TRUSTED * self._heaviest, _TRUSTED * self._heaviest)
        sag = known * give + (torques - known) * np.maximum(give, _USUAL_GIVE)
        sticks = _FRICTION * np.clip(give / _USUAL_GIVE, 1.0, _SOFTEST)
        # What friction hid from a reading under a light load counts for more under a heavy one.
        doubt = sticks * np.clip(np.abs(torques) / np.sqrt(self._pulls), 1.0, _MOST_DOUBT)
        lowest: Angles = (sag + np.clip(sag, -doubt, doubt)) * self.unfolded(rows)
        return lowest

    def learn(self, commanded: Angles, measured: Angles, settled: Mask) -> None:
        """Take a reading of the joints that have had the time to settle."""
        torques = self._torques(measured[np.newaxis])[0]
        pulls, yields = torques**2, torques * (measured - commanded)
        news = np.where(yields * self._pulls > self._yields * pulls, _MORE, _LESS)
        news *= np.minimum(pulls / self._pulls, 1.0)  # upright, it says little of a stretched arm
        news *= settled & (np.abs(torques) > _SLIGHT) & (self.unfolded(measured[np.newaxis])[0] > 0)
        self._heaviest = np.maximum(self._heaviest, np.abs(torques) * (news > 0))
        self._pulls += news * (pulls - self._pulls)
        self._yields += news * (yields - self._yields)

    def unfolded(self, rows: Angles) -> Angles:
        """A column: from 0 where the fold bears the arm's weight, to 1 where the servos do."""
        away = np.abs(rows - self._calibration.home) * self._lifts
        shares: Angles = np.interp(away.max(axis=1, keepdims=True), _UNFOLDING, (0.0, 1.0))
        return shares

    def _torques(self, rows: Angles) -> Angles:
        frames = self._chain.frames(self._units.radians(rows))[self._places]
        points = frames[..., :2, 3]
        axes = np.einsum("jnab,jb->jna", frames[:-1, :, :2, :3], self._axes)
        levers = np.einsum("jm,mna->jna", self._carries, points)
        levers -= self._carries.sum(axis=1)[:, None, None] * points[:-1]
        about_axis = axes[..., 1] * levers[..., 0] - axes[..., 0] * levers[..., 1]
        torques: Angles = _WEIGHT * about_axis.T * self._units.signs
        return torques
