"""Rule 13, what the fold excuses, what is held, and the way round."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

from fomo_ros.model.path import ramp
from fomo_ros.model.zones import BASE_UNDERSIDE, Zone, Zones
from fomo_ros.planning.detours import find_way
from fomo_ros.planning.keyframes import plan_keyframes
from fomo_ros.safety.collision_pairs import HELD
from fomo_ros.store.builtins import load_builtins
from fomo_ros.vocabulary.commands import Keyframe
from fomo_ros.vocabulary.errors import Code, Refusal
from support.band import trespass
from support.clearance import crossings
from support.robots import ROBOTS, model
from support.scenes import scene_of

SO101 = model("so101")
TABLE = Zones()
INTO_THE_SHOULDER = (0, -20, 95, 90, 0, 0)
SUNK_FOLD = (0, -97, 96, 68, 0, -10)  # as real arms read: centimetres into the table and itself
HOME = [Keyframe(home=True)]


def pose(*angles):
    """The SO-101's servo degrees for the URDF's angles in degrees."""
    return SO101.units.degrees(np.radians(angles))


def folded_at(robot, fold, zones=TABLE, at=None):
    """The scene of an arm with this fold, and the room to reach it."""
    true, wider = model(robot).calibration, np.array([0, 10, 10, 0, 0, 0])
    low, high = true.measured_low - wider, true.measured_high + wider
    calibration = dataclasses.replace(true, fold=fold, measured_low=low, measured_high=high)
    return scene_of(robot, zones, at, calibration)


def by_name(scene, degrees):
    return dict(zip(scene.profile.names, scene.units.radians(degrees), strict=True))


@pytest.mark.parametrize("robot", ["so100", "so101"])
def test_the_verdicts_on_poses_that_were_measured_on_the_meshes(robot):
    table = np.loadtxt(Path(__file__).parents[1] / "data" / f"{robot}-clearance.csv", delimiter=",")
    poses, (room, height) = model(robot).units.degrees(np.radians(table[:, :6])), table[:, 6:].T
    scene = scene_of(robot, TABLE)
    allowed = np.array([not scene.collision(each[None]) for each in poses])
    assert not allowed[(room <= -3) | (height < 0)].any()
    assert allowed[(room >= 10) & (height >= 10)].mean() > 0.99
    assert (scene.free(poses) == allowed).mean() > 0.995


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_simulated_arm_rests_in_a_pose_that_exists(robot):
    scene = scene_of(robot)
    table = {"table": {"z": BASE_UNDERSIDE}}
    assert crossings(scene.profile.urdf, by_name(scene, scene.calibration.home), table) == {}


def test_the_refusal_names_both_links_the_time_and_the_depth():
    start = pose(0, 0, 0, 0, 0, 0)
    rows = np.vstack([start, ramp(start, pose(*INTO_THE_SHOULDER), 60)])
    with pytest.raises(Refusal, match=r"Rule 13: .* at 1\.\d\d s, by up to \d+ mm") as refused:
        scene_of().check(rows)
    first, second = refused.value.links
    assert refused.value.code is Code.SELF_COLLISION
    assert f"{first} would enter {second}" in refused.value.text


@pytest.mark.parametrize("robot", ROBOTS)
def test_random_lines_agree_with_the_oracle(robot):
    """Nothing crosses before the row that is named, and the arm all but touches there."""
    scene, random, hits = scene_of(robot), np.random.default_rng(5), 0
    urdf, fold = scene.profile.urdf, by_name(scene, scene.calibration.home)
    for _ in range(25):
        goal = random.uniform(*scene.window)
        goal[2] = scene.window[1][2] - random.uniform(0, 25)  # a bent elbow is where links meet
        rows = np.linspace(scene.units.zero, goal, 200)
        hit = scene.collision(rows)
        assert bool(scene.collision(rows[[0, -1]])) == bool(hit)
        before = scene.units.radians(rows[: hit.row if hit else None]).T
        assert not trespass(urdf, dict(zip(scene.profile.names, before, strict=True)), fold, {})
        if hit:
            hits += 1
            assert scene.gaps(rows[hit.row][None]).min() < 0.003
    assert 3 < hits < 22


def test_the_oracle_sees_a_crossing():
    scene = scene_of()
    inside, zero = by_name(scene, pose(*INTO_THE_SHOULDER)), by_name(scene, pose(0))
    going_in = {name: np.array([zero[name], inside[name]]) for name in zero}
    coming_out = {name: rows[::-1] for name, rows in going_in.items()}
    assert trespass(scene.profile.urdf, going_in, zero, {}).startswith("rule 13")
    assert not trespass(scene.profile.urdf, coming_out, zero, {})


def test_an_arm_that_is_inside_itself_may_come_out_but_neither_sink_nor_return():
    scene = scene_of()
    inside, out, deeper = (pose(0, -99, elbow, 0, 0, 0) for elbow in (95, 60, 96))
    assert scene.collision(inside[None]).links == ("lower_arm_link", "shoulder_link")
    assert not scene.collision(np.array([inside, inside, out]))
    assert scene.collision(np.array([inside, deeper])).deeper
    assert scene.collision(np.array([inside, out, inside])).row == 2


def test_a_fold_in_the_table_can_be_left_and_reached_but_lowers_the_table_nowhere_else():
    scene = folded_at("so101", pose(*SUNK_FOLD))
    fold, zero = scene.calibration.home, scene.units.zero
    assert scene_of(zones=TABLE).gaps(fold[None]).min() < -0.015
    assert not scene.collision(np.array([fold, fold + 60 * np.eye(6)[0], zero, fold]))
    far = pose(0, 10, 20, 60, 0, 0)
    assert -0.015 < scene_of(zones=TABLE).gaps(far[None]).min() < -0.003
    assert scene.collision(far[None]).zone == "table"
    assert scene.collision(np.array([fold, fold + 6 * np.eye(6)[2]]))


@pytest.mark.parametrize("robot", ROBOTS)
def test_built_ins_and_usual_states_pass_on_arms_with_differing_folds(robot):
    profile, _, true, _ = model(robot)
    poses, motions = load_builtins(profile)
    routes = {f"pose {name}": [each.rel] for name, each in poses.items()}
    routes |= {name: [frame.rel for frame in each.frames] for name, each in motions.items()}
    random, ways = np.random.default_rng(0), []
    for _ in range(12):
        fold = true.fold + random.uniform(-5, 5, 6) * [1, 1, 1, 1, 1, 0]
        if robot != "fomo":
            angles = random.uniform([-10, -106, 86, 40, -100], [10, -95, 99, 80, 100])
            fold = model(robot).units.degrees(np.radians([*angles, -9]))
        scene = folded_at(robot, fold)
        home = scene.calibration.home
        for name, frames in routes.items():
            offsets, rows = {}, [home]
            for frame in frames:
                offsets |= frame
                rows.append(home + [offsets.get(joint, 0) for joint in profile.names])
            assert not scene.collision(np.array(rows)), (name, fold)
            assert find_way(rows[-1], home, scene), (name, fold)
        for state in ([0] * 6, [0, 1.57, -1.57, 0, 0, 0], [0, -1.57, 1.57, 0.75, 0, 0]):
            if robot != "fomo" or not any(state):
                there = scene.units.degrees(np.array(state))
                ways.append(find_way(home, there, scene))
                assert ways[-1] and find_way(there, home, scene), (state, fold)
    # A gripper that is both bent and rolled in the fold can brush the upper arm on its way out.
    assert np.mean([len(way) == 1 for way in ways]) > 0.9


def test_folded_fomo_may_look_anywhere():
    fomo = model()
    looks = [fomo.degrees(pan=pan, tilt=tilt) for tilt in (-80, 0, 80) for pan in (-160, 160)]
    assert not scene_of("fomo", TABLE).collision(np.array([fomo.degrees(), *looks]))


def above_the_table(height):
    """The open gripper pointing down, with its tip this many metres above the table."""
    poses = np.array([pose(0, lift, 20, 70 - lift, 0, 25) for lift in np.arange(-20, 20, 0.02)])
    tips = SO101.chain.pose(SO101.units.radians(poses), SO101.chain.tip)[:, 2, 3]
    return poses[np.abs(tips - BASE_UNDERSIDE - height).argmin()][None]


def test_a_cube_can_be_gripped_on_the_table_and_a_taller_thing_counts():
    scene, low = scene_of(zones=TABLE), above_the_table(0.0125)
    assert not scene.holding((0.025, 0.025, 0.025)).collision(low)
    tall = scene.holding((0.025, 0.025, 0.05))
    assert (tall.collision(low).links, tall.collision(low).zone) == ((HELD,), "table")
    assert not tall.holding(None).collision(low)
    assert scene.collision(above_the_table(0.004))


def test_what_is_held_counts_against_the_links():
    bent = pose(0, 0, 20, 90, 0, 20)[None]
    assert not scene_of().collision(bent)
    hit = scene_of().holding((0.3, 0.02, 0.02), (0, 0, 0)).collision(bent)
    assert (hit.code, hit.links[0]) == (Code.SELF_COLLISION, HELD)


def test_clearance_grows_with_speed_and_keeps_no_arm_from_leaving():
    scene = scene_of(zones=TABLE)
    rest, slow, fast = scene.clearance_for(np.outer([0, 30, 240], [0, 1, 0, 0, 0, 0]))
    assert 0 == rest < slow < fast == 0.01
    down = np.vstack([above_the_table(0.04), above_the_table(0.012)])
    assert not scene.collision(down, slow)
    assert scene.collision(down, fast).joints.tolist()[:4] == [False, True, True, True]
    assert not scene.collision(down[::-1], fast)


@pytest.mark.parametrize("robot", ROBOTS)
def test_home_is_reached_from_free_poses_whose_straight_way_is_barred(robot):
    post = Zone("post", np.array([0.2, 0.12, 0]), np.array([0.23, 0.15, 0.3]))
    zones = Zones(BASE_UNDERSIDE, (post,))
    scene = scene_of(robot, zones)
    poses, home = np.random.default_rng(6).uniform(*scene.window, (300, 6)), scene.calibration.home
    barred = [each for each in poses[scene.free(poses)] if scene.collision(np.array([each, home]))]
    assert len(barred) >= 3
    for start in barred[:10]:
        plan = plan_keyframes(HOME, scene_of(robot, zones, start))
        assert (plan.rows[-1] == home).all()
        assert not scene.collision(plan.rows)


def test_a_way_over_a_wall_is_found_and_is_always_the_same():
    wall = Zone("wall", np.array([0.2, -0.005, 0]), np.array([0.6, 0.005, 0.2]))
    scene = scene_of(zones=Zones(BASE_UNDERSIDE, (wall,)))
    start, goal = pose(-40, 10, 0, 30, 0, 20), pose(40, 10, 0, 30, 0, 20)
    way = find_way(start, goal, scene)
    assert 1 < len(way) < 6
    assert not scene.collision(np.array([start, *way]))
    assert {each[5] for each in way} == {start[5]}
    assert np.array_equal(way, find_way(start, goal, scene))
    assert find_way(start, pose(0, 10, 0, 30, 0, 20), scene) is None


def test_the_margin_counts_what_lies_between_the_start_and_home():
    home, zero = SO101.calibration.home, SO101.units.zero
    near = zero.copy()
    near[1] = SO101.calibration.low[1] + 5
    rows = np.vstack([zero, ramp(zero, near, 60), ramp(near, zero, 60), ramp(zero, home, 60)])
    assert scene_of().margin(rows) == (pytest.approx(5), "shoulder_lift")
