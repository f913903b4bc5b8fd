"""The band: how deep a path that may touch goes, and how slowly."""

import dataclasses

import numpy as np
import pytest

from fomo_ros.model.calibration import Zero
from fomo_ros.model.path import ramp, top_speed
from fomo_ros.model.zones import BASE_UNDERSIDE, Zone, Zones
from fomo_ros.planning.retime import slowed
from fomo_ros.vocabulary.errors import Code, Refusal
from support.robots import model
from support.scenes import scene_of

SO101 = model("so101")
TOUCHED = dataclasses.replace(SO101.calibration, zeros={1: Zero(180.0, fitted=True)})
FLOOR = Zone("floor", np.array([0.1, -1, -1]), np.array([1, 1, BASE_UNDERSIDE]))


def lowering(robot="so101"):
    """Poses in which the shoulder takes the tip from high up to far under the table."""
    angles = [(0, lift, 0, 60, 0, 0) for lift in np.arange(-40, 50, 0.1)]
    return model(robot).units.degrees(np.radians(angles))


def heights(poses, robot="so101"):
    """Of the lowest corner of any moving link, above the table."""
    chain = model(robot).chain
    frames = chain.poses(model(robot).units.radians(poses))
    boxes = [(frames[shape.link] @ shape.origin, shape.half) for shape in chain.shapes]
    lowest = [pose[:, 2, 3] - np.abs(pose[:, 2, :3]) @ half for pose, half in boxes]
    return np.min(lowest, axis=0) - BASE_UNDERSIDE


@pytest.mark.parametrize(
    ("robot", "zones", "calibration", "depth"),
    [
        ("so101", Zones(), None, 0.05),
        ("so101", Zones(), TOUCHED, 0.01),
        ("so101", Zones(contact=False), None, 0),
        ("so101", Zones(None, (FLOOR,)), None, 0),
        ("fomo", Zones(), None, 0),
    ],
    ids=["by default", "once touch has measured it", "without contact", "a box", "no gripper"],
)
def test_how_far_a_touch_may_go_into_the_table(robot, zones, calibration, depth):
    scene, poses = scene_of(robot, zones, calibration=calibration), lowering(robot)
    for each, allowed in ((scene, 0), (scene.touching(), depth)):
        reached = heights(poses, robot)[each.collision(poses).row]
        assert reached == pytest.approx(-allowed, abs=0.0025)


def test_a_touch_may_go_30_mm_into_another_link():
    scene = scene_of()
    inside = SO101.units.degrees(np.radians([0, -20, 96, 95, 0, 0]))
    poses = np.linspace(SO101.units.zero, inside, 900)
    hit = scene.touching().collision(poses)
    assert hit.code is Code.SELF_COLLISION
    assert scene.gaps(poses[hit.row][None]).min() == pytest.approx(-0.03, abs=0.002)


@pytest.mark.parametrize("speed", [40, 90])
def test_a_touch_is_refused_unless_it_is_slow_and_only_its_way_down_is_slowed(speed):
    scene, poses = scene_of(zones=Zones()).touching(), lowering()
    high, low = poses[0], poses[np.abs(heights(poses) + 0.03).argmin()]
    aside = low + 60 * np.eye(6)[0]
    down = np.vstack([high, ramp(high, low, speed)])
    with pytest.raises(Refusal, match=r"would close on table at \d+ cm/s"):
        scene.check(down)
    scene.check(rows := slowed(down, scene))
    assert (rows[[0, -1]] == down[[0, -1]]).all()
    closing = -np.diff(heights(rows)) / 0.01
    assert 0.11 < closing[heights(rows)[1:] < 0.05].max() <= 0.15
    for start, end in ((low, aside), (low, high)):
        free = np.vstack([start, ramp(start, end, speed)])
        assert slowed(free, scene) is free
        scene.check(free)


def test_any_slowed_line_keeps_every_rule():
    scene, random, slower = scene_of(zones=Zones()).touching(), np.random.default_rng(2), 0
    poses = random.uniform(*scene.window, (400, 6))
    for start, end in zip(*poses[scene.free(poses)][:80].reshape(2, -1, 6), strict=True):
        rows = np.vstack([start, ramp(start, end, top_speed(start, end, scene.profile.speeds))])
        if not scene.collision(rows):
            scene.check(gentle := slowed(rows, scene))
            slower += len(gentle) > len(rows)
    assert slower > 5
