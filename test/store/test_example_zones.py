"""The default table must not stand in the way of anything that a robot comes with."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from fomo_ros.settings import CONFIG
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.named import open_stores
from fomo_ros.store.zones import load_zones
from support.robots import ROBOTS, model
from support.scenes import scene_of

SAVED = Path(__file__).parents[1] / "data" / "fomo-home"


@pytest.mark.parametrize("name", ROBOTS)
def test_every_pose_and_motion_passes_from_the_fold_and_back(name, tmp_path):
    shutil.copy(CONFIG / "zones.example.yaml", tmp_path / "zones.yaml")
    robot, zones = model(name), load_zones(tmp_path)
    assert zones == load_zones(SAVED)
    if name == "fomo":
        robot = robot._replace(calibration=CalibrationFile(SAVED, robot.profile).load())
    stores = open_stores(SAVED if name == "fomo" else tmp_path, robot.profile)
    (poses, bad_poses), (motions, bad_motions) = (store.entries() for store in stores)
    assert len(poses) > 1
    assert motions
    assert not bad_poses | bad_motions
    routes = {f"pose {key}": [pose.rel] for key, pose in poses.items()}
    routes |= {key: [frame.rel for frame in motion.frames] for key, motion in motions.items()}
    for route, frames in routes.items():
        offsets, rows = {}, [robot.degrees()]
        for frame in frames:
            offsets |= frame
            rows.append(robot.degrees(**offsets))
        # Starting with the arm raised shows that the fold is clear, and not merely let off.
        path = np.array([robot.degrees(wrist_flex=-60), *rows, robot.degrees()])
        assert scene_of(name, zones, calibration=robot.calibration).collision(path) is None, route
