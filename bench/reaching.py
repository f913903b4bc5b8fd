"""How much of its space `reach` covers, how straight its lines are, and what planning costs.

All on the SO-101's model, by the guard's own planner from the fold. Times are CPU time.
Run it with `python -m bench.reaching`.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np

from fomo_ros.model.estimator import Estimator
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.planning.keyframes import Plan
from fomo_ros.planning.margin import with_margin
from fomo_ros.planning.phases import phases_of, plan_whole
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.commands import PlayRequest
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.state import CommandState, ServoState
from fomo_ros.vocabulary.steps import Step

_MEASURED = Path(__file__).parents[1] / "test" / "data" / "so101-clearance.csv"
_LINES = 200
_ON_THE_DESK = ([0.15, -0.2, 0.03], [0.35, 0.2, 0.25])  # the corners of where lines are drawn


def main() -> None:
    """Print the share that is reached, the times, and the worst line."""
    scene = _folded()
    table = np.loadtxt(_MEASURED, delimiter=",")
    free = table[(table[:, 6:] > 0).all(axis=1), :6]
    points = _tips(scene, scene.units.degrees(np.radians(free)))
    sagging = replace(scene, state=replace(scene.state, estimate=Estimator().estimate))
    reached, times = 0, []
    for point in points:
        began = process_time()
        with suppress(Refusal):
            plan = _planned(scene, Step("reach", point.tolist()))
            validated = process_time()
            with_margin(plan, sagging)
            if np.linalg.matrix_rank(plan.rows - plan.rows[0], tol=1e-6) == 1:
                times.append([validated - began, process_time() - began])
            reached += bool(np.linalg.norm(_tips(scene, plan.rows[-1]) - point) <= 0.001)
    print(f"Tips of free poses that reach goes to, to 1 mm: {reached} of {len(points)}")
    names = "Solving and validating a reach with no detour", "The same, and allowing for sag"
    for name, seconds in zip(names, np.transpose(times), strict=True):
        usual, slow = 1000 * np.percentile(seconds, [50, 99])
        print(f"{name}: {usual:.1f} ms in the median, {slow:.1f} ms for 99 % of {len(seconds)}")
    strays = list(_strays(scene))
    print(f"Straight lines allowed: {len(strays)} of {_LINES}")
    print(f"The furthest that any strays: {1000 * max(strays):.2f} mm")


def _strays(scene: PlanningScene) -> Iterator[float]:
    """For seeded lines, at the default speed and at the highest by turns."""
    random = np.random.default_rng(0)
    for index, (start, end) in enumerate(random.uniform(*_ON_THE_DESK, (_LINES, 2, 3))):
        line = Step("reach", end.tolist(), straight=True, speed_dps=90.0 * (index % 2))
        with suppress(Refusal):
            tips = _tips(scene, _planned(scene, Step("reach", start.tolist()), line).rows)
            direction = (end - start) / np.linalg.norm(end - start)
            yield float(np.linalg.norm(np.cross(tips - start, direction), axis=1).max())


def _planned(scene: PlanningScene, *steps: Step) -> Plan:
    """The last step's plan. As in the guard, each request has a scene of its own."""
    return plan_whole(phases_of(PlayRequest(steps=steps)), replace(scene))[-1]


def _tips(scene: PlanningScene, rows: Angles) -> Vector:
    return scene.chain.pose(scene.units.radians(rows), scene.chain.tip)[..., :3, 3]


def _folded() -> PlanningScene:
    profile = load_profile("so101")
    healthy = ServoState(
        "", 0, True, voltage=7.4, temperature=30, min_limit_deg=0, max_limit_deg=360
    )
    servos = tuple(
        replace(healthy, position_deg=joint.sim_rest, commanded_deg=joint.sim_rest)
        for joint in profile.joints
    )
    state = ArmState(True, "", 1, True, servos, CommandState())
    return PlanningScene(true_calibration(profile), state, Zones(), load_chain(profile))


if __name__ == "__main__":
    main()
