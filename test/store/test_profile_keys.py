"""A profile's optional keys, and whether the shipped ones tell the truth."""

import numpy as np
import pytest

from fomo_ros.model.path import MAX_ACCELERATION
from fomo_ros.store.profiles import load_profile
from fomo_ros.vocabulary.errors import Refusal
from support.robots import ROBOTS, edited_robot, model

# The axis in base_link about which each word turns a joint, with the upper arm upright and the
# rest of the arm pointing ahead.
AXES = {
    "left": (0, 0, 1),
    "right": (0, 0, -1),
    "forward": (0, 1, 0),
    "down": (0, 1, 0),
    "up": (0, -1, 0),
    "anticlockwise from behind": (-1, 0, 0),
}


@pytest.mark.parametrize("robot", ROBOTS)
def test_each_joint_turns_the_way_that_its_profile_says(robot):
    profile, chain, *_ = model(robot)
    for link in (link for link in chain.links if link.column is not None):
        joint, radians = profile.joints[link.column], np.zeros(6)
        if joint.name in ("pan", "tilt"):
            radians[3] = np.pi / 2  # a head hangs below the wrist
        pose = chain.pose(radians, link.name)
        axis = pose[:3, :3] @ link.axis * joint.sign
        if joint.grips:
            lever = (chain.pose(radians, "gripper_frame_link") - pose)[:3, 3]
            towards_the_jaw = (pose - chain.pose(radians, link.parent))[:3, 3]
            assert joint.plus == "opens" and np.cross(axis, lever) @ towards_the_jaw > 0
        else:
            assert axis @ AXES[joint.plus] > 0.9, joint.name


def test_a_stream_has_the_profiles_limits_or_else_those_of_any_move():
    so101, fomo = load_profile("so101"), load_profile("fomo")
    assert (set(so101.stream_speeds), set(so101.stream_accelerations)) == ({240}, {3000})
    assert list(fomo.stream_speeds) == list(fomo.speeds)
    assert set(fomo.stream_accelerations) == {MAX_ACCELERATION}


@pytest.mark.parametrize("slip", ["stream_speed: 0", "stream_acceleration: 1000000"])
def test_a_senseless_stream_limit_is_named(tmp_path, slip):
    with pytest.raises(Refusal, match=f"joints.0.{slip.split(':')[0]}"):
        load_profile(edited_robot(tmp_path, old="speed: 90", new=f"speed: 90, {slip}"))
