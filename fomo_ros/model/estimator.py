"""Learning the arm at hand, from the errors at which its joints move freely and come to rest."""

import math
from dataclasses import replace

import numpy as np

from fomo_ros.model.motor import FITTED, Fit
from fomo_ros.vocabulary.state import Estimate

# Each of these is in the order of Estimate's fields.
_SPREAD = np.array([1.0, 0.7, 0.01, 0.12, 0.3])  # between one arm and another
_DRIFT = np.array([0.02, 0.02, 0.001, 0.001, 0.005])  # from one reading to the next
_LOWEST = np.array([0.0, 0.0, 0.0, 0.0, 0.3])
_HIGHEST = np.array([4.0, 2.5, 0.5, 0.3, 2.0])
_PAYLOAD = 2  # its place
_NEW_PAYLOAD = 0.1  # kg, give or take
_OUTLIER = 3.0  # standard deviations, beyond which a reading counts for no more


class Estimator:
    """An extended Kalman filter of the error that a joint needs to go one way at some speed."""

    def __init__(self, fit: Fit = FITTED) -> None:
        self.estimate = Estimate(fit.raising, fit.lowering, 0.0, fit.friction, 1.0)
        self._covariance = np.diag(_SPREAD**2)

    def learn(
        self,
        error: float,
        noise: float,
        *,
        direction: float,
        trail: float,
        sag: float,
        sag_per_kg: float,
        compliance: float,
    ) -> None:
        """Take one joint's mean error, in degrees.

        `trail`, `sag` and `sag_per_kg` are what its speed, the arm's weight and a kilogram would
        make of it on a servo without friction.
        """
        known = self.estimate
        values = np.array(
            [known.raising, known.lowering, known.payload_kg, known.friction, known.lag]
        )
        loaded = sag + known.payload_kg * sag_per_kg
        raises = loaded * direction > 0
        share = known.raising if raises else known.lowering
        slopes = np.array(
            [
                loaded * raises,
                loaded * (not raises),
                share * sag_per_kg,
                direction * compliance,
                trail,
            ]
        )
        expected = share * loaded + known.friction * direction * compliance + known.lag * trail
        self._covariance += np.diag(
            np.where(self._covariance.diagonal() < _SPREAD**2, _DRIFT**2, 0)
        )
        linked = self._covariance @ slopes
        variance = float(slopes @ linked) + noise**2
        most = _OUTLIER * math.sqrt(variance)
        values += linked * (max(-most, min(error - expected, most)) / variance)
        self._covariance -= np.outer(linked, linked) / variance
        values[1] = min(values[0], values[1])
        self.estimate = Estimate(*values.clip(_LOWEST, _HIGHEST).tolist())

    @property
    def payload_doubt(self) -> float:
        """Kilograms by which the payload may be heavier than it is thought to be."""
        return 2 * math.sqrt(self._covariance[_PAYLOAD, _PAYLOAD])

    def doubt_payload(self, let_go: bool = False) -> None:
        """Say that the tip may have taken something up, or has let it go."""
        if let_go:
            self.estimate = replace(self.estimate, payload_kg=0.0)
        self._covariance[_PAYLOAD, :] = self._covariance[:, _PAYLOAD] = 0
        self._covariance[_PAYLOAD, _PAYLOAD] = _NEW_PAYLOAD**2
