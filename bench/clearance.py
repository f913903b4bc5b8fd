"""How rules 12 and 13 judge poses that were measured on the published meshes, and at what cost.

Run it with `python -m bench.clearance`. Times are CPU time, the least of five runs.
"""

from functools import partial
from pathlib import Path
from time import process_time
from timeit import repeat

import numpy as np

from fomo_ros.model.path import STEP, ramp
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.state import CommandState

_MEASURED = Path(__file__).parents[1] / "test" / "data"
_SWING = np.array([-30.0, 25.0, -40.0, -40.0, 30.0, 20.0])  # degrees from home
_PERIOD = 5.0  # seconds


def _scene(robot: str) -> PlanningScene:
    profile, state = load_profile(robot), ArmState(True, "", 1, True, (), CommandState())
    return PlanningScene(true_calibration(profile), state, Zones(), load_chain(profile))


def _print_rates(robot: str) -> None:
    scene, table = _scene(robot), np.loadtxt(_MEASURED / f"{robot}-clearance.csv", delimiter=",")
    poses, (room, height) = scene.units.degrees(np.radians(table[:, :6])), table[:, 6:].T
    allowed = np.array([not scene.collision(pose[np.newaxis]) for pose in poses])
    for name, among in {
        "cross by 3 mm, or lie 10 mm under the table": (room <= -3) | (height <= -10),
        "have 10 mm of room": (room >= 10) & (height >= 10),
    }.items():
        print(f"Allowed, of {robot}'s poses that {name}: {allowed[among].sum()} of {among.sum()}")


def main() -> None:
    """Print each arm's two rates, then the SO-101's times."""
    for robot in ("so100", "so101"):
        _print_rates(robot)
    scene = _scene("so101")
    home = scene.calibration.home
    paths = {"one pose": (home + _SWING)[np.newaxis], "one move": ramp(home, home + _SWING, 30)}
    for seconds in (60, 600):
        phases = 2 * np.pi * np.arange(0, seconds, STEP) / _PERIOD
        paths[f"a path of {seconds} s"] = home + np.outer(1 - np.cos(phases), _SWING / 2)
    for name, rows in paths.items():
        times = repeat(partial(scene.collision, rows), timer=process_time, repeat=5, number=3)
        print(f"Checking {name}: {1000 * min(times) / 3:.2f} ms")


if __name__ == "__main__":
    main()
