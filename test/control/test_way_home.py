"""The way home lifts clear of what the guard does not know of."""

import numpy as np
import pytest

from fomo_ros.model.zones import Zone
from fomo_ros.vocabulary.commands import Keyframe
from fomo_ros.vocabulary.steps import Step
from support.physics import physics_rig
from support.reaching import do, frames, reach, sent
from support.rig import Rig

# Where the gripper is low, and a box 10 cm high that is between there and the fold.
BESIDE = (0.17, 0.2), Zone("box", np.array([0.19, 0.06, 0]), np.array([0.27, 0.11, 0.1]))
BEYOND = (0.33, 0.0), Zone("box", np.array([0.25, -0.05, 0]), np.array([0.275, 0.05, 0.07]))


def behind(tmp_path, scene):
    (x, y), box = scene
    rig = physics_rig(tmp_path, zones=[box])
    do(rig, reach(0.2, 0, 0.2), reach(x, y, 0.2), reach(x, y, 0.03, pitch=-75, straight=True))
    assert not touched_the_box(rig)
    return rig


def touched_the_box(rig):
    return any(other == "box" for _, other in rig.world.take_contacts())


def by_a_keyframe(rig):
    rig.result(rig.home(90))


def by_a_step(rig):
    do(rig, Step("grip", open=5), Step("home", speed_dps=90))


def by_heat(rig):
    rig.servo("wrist_roll").temperature = 66
    rig.until(lambda: rig.state.folded)


@pytest.mark.parametrize(
    ("scene", "go_home"),
    [(BESIDE, by_a_keyframe), (BESIDE, by_a_step), (BESIDE, by_heat), (BEYOND, by_a_keyframe)],
)
def test_a_low_gripper_is_not_swung_into_an_unlisted_box(tmp_path, scene, go_home):
    rig = behind(tmp_path, scene)
    go_home(rig)
    rig.run(0.3)
    assert rig.state.folded
    assert not touched_the_box(rig)


@pytest.mark.parametrize(
    ("robot", "point"),
    [("so101", (0.15, -0.22, 0.06)), ("so101", (0.17, 0.17, 0.02)), ("fomo", (0.15, -0.22, 0.06))],
)
def test_it_rises_straight_and_comes_down_into_the_fold(tmp_path, robot, point):
    rig = Rig(tmp_path, robot)
    do(rig, reach(*point))
    rig.bus.take_writes()
    rig.result(rig.play(Keyframe(home=True, seconds=5)))
    tips = frames(rig, sent(rig))[:, :3, 3]
    low = tips[tips[:, 2] < 0.15, :2]
    off = np.minimum(*(np.linalg.norm(low - tips[end, :2], axis=1) for end in (0, -1)))
    assert off.max() < 0.015
    assert rig.report.duration_s == pytest.approx(5, abs=0.7)


def test_a_fold_that_has_only_turned_turns_back(tmp_path):
    rig = Rig(tmp_path, "so101")
    rig.result(rig.move(90, shoulder_pan=60))
    rig.result(rig.home(90))
    assert np.ptp(rig.goals("shoulder_lift")[1]) < 0.2
