"""python -m bench.calibrating: how right a simulated SO-101 is after touches of its table.

Each arm's zeros are wrong by up to 5°, and its table by up to 4 cm. A simulated person follows the
advice to within some centimetres and degrees, and the encoders round each reading to a tick.
"""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.calibration.touch import TableFit, TableFitter
from fomo_ros.model.calibration import Units
from fomo_ros.model.inverse import Goal, Solver
from fomo_ros.model.profile import Angles
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain

ARMS = 100
_MOST_TRIES = 100
_PROFILE = load_profile("so101")
_CHAIN, _NOMINAL = load_chain(_PROFILE), true_calibration(_PROFILE)
_FITTER = TableFitter(_CHAIN, _NOMINAL, 0.0)
_JUDGED = list(product((0.17, 0.24, 0.31, 0.38), (-85, -60, -35), (0.0, 0.1)))


class _Arm:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.zero = _NOMINAL.zero + np.append(self.random.uniform(-5, 5, 5), 0)
        self.table = self.random.uniform(-0.04, 0.04)
        units = Units(self.zero, _PROFILE.signs)
        self._solver = Solver(_CHAIN, units, (_NOMINAL.low, _NOMINAL.high))

    def poses(self, out: float, pitch: float, above: float) -> Iterator[Angles]:
        """The pose with the fingers that far above the table, if there is one."""
        roll, height = self.random.uniform(-45, 45), self.table + above
        goal = Goal(np.array([out, self.random.uniform(-0.05, 0.05), height]), pitch, roll)
        for _ in range(2):
            found = next(self._solver.solutions(goal, _NOMINAL.home))[:1]
            goal.point[2] += (height - _FITTER.lowest(found, self.zero)).sum()
        return iter(found)

    def touched(self, unevenness: float) -> TableFit | None:
        """Touch as advised, until that is enough or in vain."""
        rests, fit, out, pitch = [], None, 0.25, -70.0
        for _ in range(_MOST_TRIES):
            near = self.random.normal([out, pitch, 0], [0.02, 6, unevenness])
            for pose in self.poses(near[0], max(near[1], -90), near[2]):
                rests.append(np.round(pose / DEGREES_PER_TICK) * DEGREES_PER_TICK)
                fit = _FITTER.fit(np.array(rests))
                if fit.enough or fit.contradiction:
                    return fit
                centimetres, degrees, *_ = [*re.findall(r"\d+", fit.next_place), "90"]
                out, pitch = float(centimetres) / 100, -float(degrees)
        return fit

    def error(self, zero: Angles, table: float) -> float:
        """The worst of the fingers' height above the table, in millimetres, over the work area."""
        poses = np.array([pose for place in _JUDGED for pose in self.poses(*place)])
        errors = _FITTER.lowest(poses, zero) - _FITTER.lowest(poses, self.zero) + self.table - table
        return float(np.abs(errors).max() * 1000)


def main() -> None:
    """Print the table."""
    print("| Touches are off by | Accepted | Touches | Before | After, median | After, worst |")
    print("|---|---|---|---|---|---|")
    for unevenness in (0.0, 0.001):
        rows = [
            (fit.touches, arm.error(_NOMINAL.zero, 0), arm.error(fit.calibration.zero, fit.table))
            for arm in map(_Arm, range(ARMS))
            if (fit := arm.touched(unevenness)) and not fit.problem
        ]
        touches, before, after = np.median(rows, axis=0)
        print(
            f"| {unevenness * 1000:g} mm | {len(rows)} of {ARMS} | {touches:g} | {before:.0f} mm | "
            f"{after:.1f} mm | {max(row[2] for row in rows):.1f} mm |"
        )


if __name__ == "__main__":
    main()
