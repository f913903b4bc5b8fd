"""The typed way to a robot, on either host. Every front end is built on it.

arm = connect()
arm.move(by={"shoulder_pan": 10}, i_know=True)
arm.state().position["shoulder_pan"]
"""

from fomo_ros.client.arm import Client, connect
from fomo_ros.client.stream import Stream
from fomo_ros.vocabulary.commands import MotionFrame
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import RobotState
from fomo_ros.vocabulary.steps import Step
from fomo_ros.vocabulary.verbs import JointRange

__all__ = [
    "Client",
    "Code",
    "JointRange",
    "MotionFrame",
    "Refusal",
    "RobotState",
    "Step",
    "Stream",
    "connect",
]
