"""A stand-in talks to the real package only if ROS computes the same type hash for both."""

import json
from pathlib import Path

import control_msgs
import pytest
from control_msgs.action import FollowJointTrajectory
from rclpy.serialization import deserialize_message, serialize_message

PREFIX = Path(control_msgs.__file__).parents[4]

UPSTREAM_HASHES = {
    "control_msgs/action/FollowJointTrajectory": (
        "738ebcb7a2d7cfa42f9f1001cc99ce3a4383d1cfe508015d9be8485e4b1c66f6"
    ),
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "unitree_api/msg/Request": "60dda80d19538b06c8f79b77222b1b7642dd753b8439a6bd535ff0cba08c5378",
    "unitree_api/msg/Response": "5300d019bb652073e7248995c878765c68ab519bcbdbad2e2a17c81abd8888b9",
    "unitree_go/msg/SportModeState": (
        "814b4692a904d586a0c6fe49ce344480434364d0fb410d06df2986a16e79fcd4"
    ),
    "unitree_hg/msg/BmsState": "59d9c2459ddf390072902896850ce13ea5de394157907c7dc514d2187ff3e51f",
    "unitree_hg/msg/LowState": "aee6c5bd4b4d2eeca854bf47e32e4e3d34c47c2cafa05c08b6b0fa4bc51c6b3a",
}


@pytest.mark.parametrize("name", UPSTREAM_HASHES)
def test_type_hash_is_upstreams(name):
    description = json.loads((PREFIX / "share" / f"{name}.json").read_text())
    hashes = {entry["type_name"]: entry["hash_string"] for entry in description["type_hashes"]}
    assert hashes[name] == f"RIHS01_{UPSTREAM_HASHES[name]}"


def test_error_codes_are_upstreams():
    """The hash leaves constants out."""
    result = FollowJointTrajectory.Result
    assert [
        result.SUCCESSFUL,
        result.INVALID_GOAL,
        result.INVALID_JOINTS,
        result.OLD_HEADER_TIMESTAMP,
        result.PATH_TOLERANCE_VIOLATED,
        result.GOAL_TOLERANCE_VIOLATED,
    ] == [0, -1, -2, -3, -4, -5]


def test_built_libraries_load_and_serialize():
    goal = FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = ["pan", "tilt"]
    assert deserialize_message(serialize_message(goal), FollowJointTrajectory.Goal) == goal
