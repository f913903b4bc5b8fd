"""What `fomo robot export-moveit` writes, read by a stand-in for MoveIt, against the guard."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from fomo_ros.model.zones import Zone, Zones
from fomo_ros.planning.trajectory import Trajectory, plan_trajectory
from fomo_ros.profiles.moveit import export_moveit
from fomo_ros.vocabulary.errors import Refusal
from support.bench import SAVED
from support.hosts import fomo
from support.planner import Planner
from support.rig import Rig
from support.robots import model
from support.scenes import scene_of
from support.virtual_host import virtual_host

ZONES = Zones(boxes=(Zone("monitor", np.array([0.3, 0.05, 0]), np.array([0.35, 0.4, 0.4])),))
REAL_FOLD = (2, -99.5, 96, 68, 3, -9)  # centimetres into the table and itself, by the model


def calibrated(robot):
    _, _, true, units = model(robot)
    return replace(true, fold=units.degrees(np.radians(REAL_FOLD)).clip(true.low, true.high))


def verdicts(folder, robot, calibration, seed, count):
    """The guard's on so many plans, every other one from the fold: a refusal, or None."""
    export_moveit(calibration, ZONES, "", folder)
    planner, random, found = Planner(folder), np.random.default_rng(seed), []
    units = scene_of(robot, ZONES, None, calibration).units
    home = units.radians(calibration.home)
    assert planner.state("home")[:5] == pytest.approx(home[:5]) and planner.free(home[None])
    while len(found) < count:
        start, goal = random.uniform(planner.low, planner.high, (2, 6))
        start = start if len(found) % 2 else home
        if planner.free(goal[None]) and (plan := planner.plan(start, goal)):
            trajectory = Trajectory(list(range(6)), plan[0], *np.degrees(plan[1:]))
            here = units.degrees(start)
            try:
                plan_trajectory(trajectory, here, scene_of(robot, ZONES, here, calibration))
                found.append(None)
            except Refusal as refusal:
                found.append(refusal)
    return found


@pytest.mark.parametrize("robot", ["fomo", "so100+wrist_camera"])
def test_the_guard_accepts_what_is_planned_within_it(tmp_path, robot):
    assert verdicts(tmp_path, robot, model(robot).calibration, seed=0, count=10) == [None] * 10


@pytest.mark.long
def test_with_a_real_fold_the_room_that_is_made_for_it_serves_for_nothing_else(tmp_path):
    calibration = calibrated("so101")
    assert verdicts(tmp_path, "so101", calibration, seed=0, count=4) == [None] * 4
    planner, scene = Planner(tmp_path), scene_of("so101", ZONES, None, calibration)
    assert len(planner.srdf.findall("disable_collisions[@reason='Default']")) == 4
    # The shoulder is far from the fold, while the elbow is on its stop or the fingers lie in it.
    low, high = np.radians([(-8, 30, -45, -20, -30, 0), (8, 70, 0, 20, 30, 20)])
    poses = scene.units.radians(calibration.home) + np.random.default_rng(0).uniform(
        low, high, (1500, 6)
    )
    poses[:500, 2:4] = np.radians([REAL_FOLD[2] - 3, -40])
    refused = poses[~scene.free(scene.units.degrees(poses))]
    assert len(refused) > 500 and not planner.each_free(refused).any()

    assert planner.free(np.zeros((1, 6)))
    for degrees in [(-25, 0, 0, 0, 0, 0), (0, 70, 0, 0, 0, 0), (0, -20, 95, 90, 0, 0)]:
        assert not planner.free(np.radians([degrees]))  # a zone, the table, links that cross


def test_the_arm_follows_a_plan_out_of_its_fold_and_back(tmp_path):
    rig = Rig(tmp_path, start=False)
    shutil.copy(SAVED / "calib.json", tmp_path)
    rig.start()
    ended = fomo("robot", "export-moveit", str(tmp_path / "out"), FOMO_HOME=str(tmp_path))
    assert ended.returncode == 0, ended.stderr
    planner = Planner(tmp_path / "out")
    home, zero = planner.state("home"), planner.state("zero")
    for start, goal in ((home, zero), (zero, home)):
        times, places, speeds, bends = planner.plan(start, goal)
        columns = np.degrees([places - home, speeds, bends]).T
        points = {
            j: np.column_stack([times, c]) for j, c in zip(planner.limits, columns, strict=True)
        }
        assert "Goal reached" in rig.result(rig.follow(points))


def test_it_is_for_the_arm_that_runs_with_its_namespace_and_windows(tmp_path):
    with virtual_host(tmp_path, "so101+wrist_camera") as host:
        assert host.typed("robot", "export-moveit", tmp_path).returncode == 0
    planner, prefix = Planner(tmp_path), host.namespace.strip("/")
    assert any("wrist_camera" in link for link in planner.urdf.link_map)
    assert planner.srdf.find("group/chain").get("tip_link") == f"{prefix}/gripper_frame_link"
    pan = planner.urdf.joint_map["shoulder_pan"].limit
    assert np.degrees([pan.lower, pan.upper]) == pytest.approx([-110, 110])


def test_it_replaces_its_own_files_and_no_others(tmp_path):
    upright = replace(model("so101").calibration, fold=np.full(6, 180.0))  # needs no search
    for _ in range(2):
        export_moveit(upright, Zones(table=None), "", tmp_path)
    (tmp_path / "kinematics.yaml").write_text("arm: {}")
    with pytest.raises(Refusal, match=r"kinematics\.yaml is not from an export"):
        export_moveit(upright, ZONES, "", tmp_path)
    assert "monitor" not in (tmp_path / "so101.urdf").read_text()
