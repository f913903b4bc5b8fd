"""An SO-101 whose real zeros are not those that its ranges give, and how it touches its table."""

from itertools import product

import numpy as np

from fomo_ros.model.calibration import Units
from fomo_ros.model.inverse import Goal, Solver
from support.robots import model

# Metres out, and degrees of pitch.
SPREAD = [(0.16, -90), (0.40, -35), (0.27, -85), (0.26, -35), (0.34, -60), (0.2, -65)]
SPREAD += [(0.33, -30), (0.21, -88)]
ELSEWHERE = list(product((0.18, 0.24, 0.3, 0.37), (-80, -55, -40), (0, 0.08)))
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


class RealArm:
    """An SO-101 as it really is, on a table that is not at 0."""

    def __init__(self, seed, errors=None):
        self.profile, self.chain, self.nominal, _ = model("so101")
        self.random = np.random.default_rng(seed)
        errors = [*self.random.uniform(-5, 5, 5), 0] if errors is None else errors
        self.units = Units(self.nominal.zero + errors, self.profile.signs)
        self.table = self.random.choice([-1, 1]) * self.random.uniform(0.01, 0.04)
        self._solver = Solver(self.chain, self.units, (self.nominal.low, self.nominal.high))

    def lowest(self, degrees, units):
        poses = self.chain.poses(units.radians(degrees))
        return min(
            (poses[tip.link][2, :3] @ (tip.xyz + CORNERS * tip.size).T).min()
            + poses[tip.link][2, 3]
            for tip in self.profile.fingertips
        )

    def touching(self, out, pitch, above=0.0):
        """The pose in which the fingers are this far above the table; None if there is none."""
        point = np.array([out, self.random.uniform(-0.04, 0.04), self.table + above])
        roll = self.random.uniform(-45, 45)
        for _ in range(3):
            poses = next(self._solver.solutions(Goal(point, pitch, roll), self.nominal.home))
            if not len(poses):
                return None
            point[2] += self.table + above - self.lowest(poses[0], self.units)
        return poses[0]

    def touches(self, places):
        return [pose for place in places if (pose := self.touching(*place)) is not None]

    def worst_error(self, calibration, table):
        """Of the fingers' height above the table, in places that were not touched."""
        believed = Units.of(self.profile, calibration)
        return max(
            abs(self.lowest(pose, believed) - table - self.lowest(pose, self.units) + self.table)
            for pose in self.touches(ELSEWHERE)
        )
