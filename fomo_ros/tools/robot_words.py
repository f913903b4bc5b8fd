"""What the tools' descriptions say of the robot that is there: they hold $names for these words."""

from contextlib import suppress
from dataclasses import dataclass
from string import Template

from fomo_ros.client.connection import GLANCE, shared_connection
from fomo_ros.store.preferences import chosen_robot
from fomo_ros.store.profiles import load_profile
from fomo_ros.verbs.descriptions import of_profile
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.reads import Description, DescriptionRequest


@dataclass(frozen=True)
class RobotWords:
    """`parts` are those that an argument may need: "head" and "gripper"."""

    words: dict[str, str]
    parts: frozenset[str]

    @classmethod
    def of(cls, robot: Description) -> "RobotWords":
        """The words for one robot."""
        joints = robot.joints
        grips = [joint.name for joint in joints if joint.grips]
        listed = (f"{j.name} {j.id}" + f" (+ {j.plus})" * bool(j.plus) for j in joints)
        outer = joints[robot.head[0]] if robot.head else joints[0]
        words = {
            "robot": robot.robot,
            "joints": ", ".join(listed),
            "first_joint": joints[0].name,
            "outer_joint": outer.name,
            "top_speed": f"{max(joint.speed_dps for joint in joints):g}",
            "poses": ", ".join(robot.poses),
            "motions": ", ".join(robot.motions),
            "tip": "camera" if robot.head else "gripper",
            "cameras": _HEAD_CAMERAS if robot.head else _GRIPPER_CAMERAS,
            "pixel_use": _PIXEL_USES["head" if robot.head else "gripper" if grips else ""],
        }
        parts = {"head": robot.head, "gripper": grips}
        return cls(words, frozenset(part for part, has in parts.items() if has))

    def fill(self, text: str) -> str:
        """A description with these words in it."""
        return Template(text).safe_substitute(self.words)


_HEAD_CAMERAS = (
    "lan or usb: the head's camera. dash: a cockpit's. local: this machine's webcam. auto tries "
    "them in that order."
)
_GRIPPER_CAMERAS = (
    "local: the webcam. wrist: a camera on the gripper. auto tries them in that order."
)
_PIXEL_USES = {
    "head": "; move's look_at can then centre any pixel of it",
    "gripper": "; move's reach, pick, place and push then take any pixel of it",
    "": "",
}

# For the reference and the command line's help, which are for every robot.
ANY_ROBOT = RobotWords(
    {
        "robot": "the robot",
        "joints": "as a read lists them",
        "first_joint": "base",
        "outer_joint": "pan",
        "top_speed": "90",
        "poses": "home and the profile's own",
        "motions": "the profile's own",
        "tip": "gripper, or Fomo's camera",
        "cameras": _HEAD_CAMERAS + " wrist: a camera on the gripper.",
        "pixel_use": "; move then takes any pixel of it",
    },
    frozenset({"head", "gripper"}),
)


def present_robot() -> RobotWords:
    """The robot that was named, else the one that answers, else the one that would be started."""
    with suppress(Refusal):  # a call will say what is wrong with the settings
        connection = shared_connection()
        if not connection.target.robot and (link := connection.find()):
            return RobotWords.of(link.call(DescriptionRequest(), silence=2 * GLANCE).checked())
        target = connection.target
        robot = chosen_robot(target.robot, target.home, target.namespace)
        return RobotWords.of(of_profile(load_profile(robot)))
    return ANY_ROBOT
