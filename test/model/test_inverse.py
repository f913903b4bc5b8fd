"""The closed form against forward kinematics, on both robots and on another build."""

from dataclasses import replace

import numpy as np
import pytest

from fomo_ros.model.calibration import Units
from fomo_ros.model.inverse import TOLERANCE, Goal, Solver, tip_of
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.errors import Code, Refusal


def solver_of(robot, rebuild=lambda link: link, signs=1):
    profile = load_profile(robot)
    calibration, chain = true_calibration(profile), load_chain(profile)
    chain = replace(chain, links=tuple(map(rebuild, chain.links)))
    units = Units(calibration.zero, profile.signs * signs)
    return Solver(chain, units, (calibration.low, calibration.high))


def longer_and_reversed(link):
    origin = link.origin.copy()
    origin[:3, 3] *= 1.3
    return replace(link, origin=origin, axis=-link.axis if link.column in (0, 2) else link.axis)


@pytest.fixture(params=["so101", "fomo", "another build"])
def solver(request):
    if request.param == "another build":
        return solver_of("so101", longer_and_reversed, np.array([1, -1, 1, -1, -1, 1]))
    return solver_of(request.param)


def poses(solver, count):
    return np.random.default_rng(1).uniform(*solver.window, (count, 6))


def frames(solver, degrees):
    return solver.chain.pose(solver.units.radians(degrees), solver.chain.tip)


def test_every_pose_is_found_again_from_its_point_and_pitch(solver):
    for pose in poses(solver, 100):
        point, pitch = solver.locate(pose)
        assert np.sin(np.radians(pitch)) == pytest.approx(frames(solver, pose)[2, 2])
        nearest = next(solver.solutions(Goal(point, float(pitch)), pose))[0]
        assert nearest == pytest.approx(pose, abs=1e-3)


def test_every_solution_is_at_the_point_and_inside_the_windows(solver):
    low, high = solver.window
    offset = np.array([-0.02, 0.01, 0.005])
    for pose in poses(solver, 8):
        point = (frames(solver, pose) @ [*offset, 1])[:3]
        found = np.vstack([*solver.solutions(Goal(point, offset=offset), pose)])
        misses = np.linalg.norm((frames(solver, found) @ [*offset, 1])[:, :3] - point, axis=1)
        assert misses.max() <= TOLERANCE + 1e-6
        assert (low <= found).all()
        assert (found <= high).all()


def test_the_makers_figures_for_the_zero_pose():
    solver = solver_of("so101")
    assert tip_of(solver.chain, solver.units, solver.units.zero) == (0.3914, 0.0, 0.2265)
    assert solver.locate(solver.units.zero)[1] == pytest.approx(0, abs=1e-3)


def test_an_unknown_angle_gives_no_tip():
    solver = solver_of("so101")
    assert tip_of(solver.chain, solver.units, np.array([180, np.nan, 180, 180, 180, 180])) == ()


@pytest.mark.parametrize(
    ("pitch", "sight"), [(0, [1, 0]), (-90, [0, -1]), (-100, [-0.174, -0.985])]
)
def test_pitch_counts_from_the_level_that_leads_away_from_the_base(pitch, sight):
    solver = solver_of("so101")
    goal = Goal(np.array([0.35 if pitch == 0 else 0.18, 0, 0.03]), pitch, roll=30)
    pose = next(solver.solutions(goal, solver.units.zero))[0]
    assert frames(solver, pose)[[0, 2], 2] == pytest.approx(sight, abs=0.02)
    assert np.degrees(solver.units.radians(pose)[4]) == pytest.approx(30)


def test_a_jog_keeps_the_attitude_and_stops_at_the_edge_of_the_reach():
    solver = solver_of("so101")
    here = solver.units.zero
    near = solver.toward(here, np.array([0.37, 0.02, 0.2]))
    assert frames(solver, near)[:3, 3] == pytest.approx([0.37, 0.02, 0.2], abs=1e-5)
    far = solver.toward(here, np.array([0.6, 0, 0.12]))
    assert frames(solver, far)[:3, 3] == pytest.approx([0.479, 0, 0.116], abs=0.005)
    assert solver.locate(np.array([near, far]))[1] == pytest.approx([0, 0], abs=0.01)


@pytest.mark.parametrize("column", [0, 1, 2, 3])
def test_an_arm_that_does_not_fit_is_refused(column):
    def skewed(link):
        return replace(link, axis=np.array([0, 0.6, 0.8])) if link.column == column else link

    with pytest.raises(Refusal, match="cannot be sent to a point") as caught:
        solver_of("so101", skewed)
    assert caught.value.code is Code.NOT_ALLOWED
