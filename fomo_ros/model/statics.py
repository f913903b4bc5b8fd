"""What gravity, and a force at the tip, ask of each joint in a pose."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fomo_ros.model.calibration import Units
from fomo_ros.model.kinematics import Chain, Vector
from fomo_ros.model.motor import INERTIA
from fomo_ros.model.profile import Angles, Mask

GRAVITY = 9.81  # m/s²
_SHORT_LEVER = 0.03  # metres: a force that has no more than this on any joint is not seen


class Loads(NamedTuple):
    """For N poses. A positive torque turns a joint toward more servo degrees."""

    weight: Angles  # (N, joints): N·m from the arm's own weight
    jacobian: NDArray[np.float64]  # (N, joints, 3): N·m for each newton at the tip, along x, y, z
    axes: Vector  # (N, joints, 3)
    origins: Vector  # (N, joints, 3)
    carried: Angles  # (joints,): kg

    @property
    def per_kilogram(self) -> Angles:
        """N·m from each kilogram that the tip carries."""
        return -GRAVITY * self.jacobian[..., 2]

    def laden(self, payload_kg: float) -> Angles:
        """N·m from the arm's weight and a payload's."""
        return self.weight + payload_kg * self.per_kilogram

    def inertia(self, payload_kg: float) -> Angles:
        """The kg·m² that each joint turns, with the links beyond it taken for a rod to the tip."""
        levers_squared: Angles = np.square(self.jacobian).sum(axis=-1)
        return INERTIA + (self.carried / 3 + payload_kg) * levers_squared


class Forces:
    """The other way, in one pose: the force that explains the joints' external torques."""

    def __init__(self, loads: Loads, lifts: Mask) -> None:
        self._loads, self._lifts = loads, lifts
        self._wrist = len(lifts) - int(lifts[::-1].argmax())  # the joint after the last that lifts

    def at_tip(self, torques: Sequence[float]) -> Vector:
        """Newtons along the base's axes, if it is the tip that touches."""
        return self._tip @ torques

    def on_hand(self, torques: Sequence[float]) -> Vector:
        """Those in the arm's own plane, wherever beyond the wrist they act. It is less exact."""
        return self._hand @ torques

    @cached_property
    def hand_levers(self) -> list[float]:
        """Metres from each joint's axis to the middle of the hand, or to the tip if less."""
        at_tip = self._loads.jacobian[0]
        both = np.linalg.norm([at_tip, (at_tip + self._at_wrist) / 2], axis=2)
        levers: list[float] = both.min(axis=0).tolist()
        return levers

    @cached_property
    def _tip(self) -> NDArray[np.float64]:
        return _solver(self._loads.jacobian[0])

    @cached_property
    def _hand(self) -> NDArray[np.float64]:
        """Less the moment about the wrist, the torques are those of a force at the wrist."""
        axes, lifts, wrist = self._loads.axes[0], self._lifts, self._wrist
        if wrist == len(lifts):
            return self._tip
        moments = np.eye(len(lifts))
        moments[:, wrist] -= axes @ axes[wrist]
        return _solver(self._at_wrist[lifts]) @ moments[lifts]

    @cached_property
    def _at_wrist(self) -> NDArray[np.float64]:
        """The Jacobian of the wrist; without one, the tip's."""
        axes, origins = self._loads.axes[0], self._loads.origins[0]
        if self._wrist == len(origins):
            return np.array(self._loads.jacobian[0])
        return np.cross(axes, origins[self._wrist] - origins).astype(float)


def _solver(jacobian: NDArray[np.float64]) -> NDArray[np.float64]:
    """Damped least squares."""
    gram = jacobian.T @ jacobian + _SHORT_LEVER**2 * np.eye(3)
    return np.linalg.solve(gram, jacobian.T).astype(float)


class Statics:
    """One arm, standing on a level table. Angles are servo degrees."""

    def __init__(self, chain: Chain, units: Units) -> None:
        self._chain, self._units = chain, units
        by_column = {link.column: link for link in chain.links if link.column is not None}
        joints = [by_column[column] for column in sorted(by_column)]
        self._joints = [chain.names.index(link.name) for link in joints]
        self._axes = np.array([link.axis for link in joints]) * units.signs[:, np.newaxis]
        # The tip is one more point, without a mass.
        bearers = [*(mass.link for mass in chain.masses), chain.tip]
        self._bearers = [chain.names.index(name) for name in bearers]
        self._points = np.array([*((*mass.centre, 1) for mass in chain.masses), (0, 0, 0, 1)])
        carries = np.array([[link in chain.lineage(name) for name in bearers] for link in joints])
        self._newtons = carries * np.array([*(GRAVITY * mass.kg for mass in chain.masses), 0])
        self._carried = self._newtons.sum(axis=1) / GRAVITY
        self._moves_tip = carries[:, -1, np.newaxis]

    @cached_property
    def most_weight(self) -> float:
        """N·m that no joint bears in any pose: those of the whole arm, drawn out level."""
        reaches = [
            (mass.kg, mass.centre, [link.origin[:3, 3] for link in self._chain.lineage(mass.link)])
            for mass in self._chain.masses
        ]
        lengths = [(kg, np.linalg.norm([c, *line[:-1]], axis=1).sum()) for kg, c, line in reaches]
        return GRAVITY * float(sum(kg * metres for kg, metres in lengths))

    def at(self, rows: Angles) -> Loads:
        """The loads in each of N poses."""
        frames = self._chain.frames(self._units.radians(rows))[..., :3, :]
        joints = frames[self._joints]
        axes, origins = np.einsum("jnab,jb->nja", joints[..., :3], self._axes), joints[..., 3]
        origins = origins.transpose(1, 0, 2)
        points = np.einsum("mnab,mb->nma", frames[self._bearers], self._points)
        moments = self._newtons @ points - self._newtons.sum(axis=1, keepdims=True) * origins
        weight = axes[..., 1] * moments[..., 0] - axes[..., 0] * moments[..., 1]
        levers = (points[:, -1:] - origins) * self._moves_tip
        ahead, behind = [1, 2, 0], [2, 0, 1]  # np.cross takes longer than all the rest
        jacobian = axes[..., ahead] * levers[..., behind] - axes[..., behind] * levers[..., ahead]
        return Loads(weight, jacobian, axes, origins, self._carried)
