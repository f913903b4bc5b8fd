"""The typed way to a robot, on either host. Every front end is built on it.

arm = connect()
arm.move(by={"shoulder_pan": 10}, i_know=True)
arm.state().position["shoulder_pan"]
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import RobotState

if TYPE_CHECKING:
    from fomo_ros.client.arm import Client, connect
    from fomo_ros.client.stream import Stream
    from fomo_ros.vocabulary.commands import MotionFrame
    from fomo_ros.vocabulary.steps import Step
    from fomo_ros.vocabulary.verbs import JointRange
else:  # each is loaded when it is asked for, since `fomo stop` needs none
    _MODULES = {
        "Client": "client.arm",
        "connect": "client.arm",
        "Stream": "client.stream",
        "MotionFrame": "vocabulary.commands",
        "Step": "vocabulary.steps",
        "JointRange": "vocabulary.verbs",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"fomo_ros.{_MODULES[name]}"), name)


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
