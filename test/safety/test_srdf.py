"""The SRDFs against the robots that they describe."""

from xml.etree import ElementTree as ET

import numpy as np
import pytest

from fomo_ros.model.zones import Zones
from fomo_ros.settings import CONFIG
from support.robots import ROBOTS
from support.scenes import scene_of

pytestmark = pytest.mark.parametrize("robot", ROBOTS)


def srdf(robot):
    return ET.parse(CONFIG / "moveit" / robot / f"{robot}.srdf").getroot()


def test_every_named_state_can_be_reached_from_home(robot):
    scene = scene_of(robot, Zones())
    states, home = srdf(robot).findall("group_state"), scene.calibration.home
    assert {"zero", "extended", "rest"} <= {state.get("name") for state in states}
    for state in states:
        radians = scene.units.radians(home)
        for joint in state:
            radians[scene.profile.index(joint.get("name"))] = float(joint.get("value"))
        there = scene.units.degrees(radians)
        assert (np.clip(there, *scene.window) == there).all(), state.get("name")
        assert not scene.collision(np.array([home, there, home])), state.get("name")


def test_the_pairs_that_it_disables_are_neighbours_or_never_meet(robot):
    scene = scene_of(robot)
    gaps = scene.gaps(np.random.default_rng(20).uniform(*scene.window, (2000, 6))).min(axis=0)
    for entry in srdf(robot).findall("disable_collisions"):
        links = {entry.get("link1"), entry.get("link2")}
        own = [gap for pair, gap in zip(scene.pairs, gaps, strict=True) if {*pair.links} == links]
        assert links <= set(scene.chain.names)
        assert entry.get("reason") == ("Never" if own else "Adjacent")
        assert min(own, default=1) > 0, links
