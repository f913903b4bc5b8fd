"""Writing the elements of a URDF."""

import math
from xml.etree import ElementTree as ET

import numpy as np

from fomo_ros.model.kinematics import Pose, Vector


def add_fixed_link(
    robot: ET.Element, joint: str, parent: str, name: str, origin: Pose
) -> ET.Element:
    """A new link, fixed to another by a joint of this name."""
    element = ET.SubElement(robot, "joint", name=joint, type="fixed")
    ET.SubElement(element, "parent", link=parent)
    ET.SubElement(element, "child", link=name)
    set_origin(element, origin)
    return ET.SubElement(robot, "link", name=name)


def add_box(link: ET.Element, tag: str, origin: Pose, size: Vector) -> ET.Element:
    """A new <visual> or <collision>."""
    part = ET.SubElement(link, tag)
    set_origin(part, origin)
    ET.SubElement(ET.SubElement(part, "geometry"), "box", size=spelled(size))
    return part


def set_origin(owner: ET.Element, pose: Pose) -> None:
    """Give a joint, or a part of a link, its <origin>."""
    turn = pose[:3, :3]
    pitch = math.atan2(-turn[2, 0], math.hypot(turn[0, 0], turn[1, 0]))
    yaw = math.atan2(turn[1, 0], turn[0, 0]) if math.cos(pitch) > 1e-9 else 0.0
    # From what the yaw leaves, so that it is right for any yaw where the pitch is a right angle.
    side = np.array([-math.sin(yaw), math.cos(yaw), 0]) @ turn
    origin = child(owner, "origin")
    origin.attrib = {"xyz": spelled(pose[:3, 3])}
    if np.any(rpy := np.round([math.atan2(-side[2], side[1]), pitch, yaw], 6)):
        origin.set("rpy", spelled(rpy))


def spelled(numbers: Vector) -> str:
    """As an attribute has them."""
    return " ".join(np.format_float_positional(each + 0.0, trim="-") for each in numbers.round(6))


def child(owner: ET.Element, tag: str) -> ET.Element:
    """The element with this tag, which is made if need be."""
    found = owner.find(tag)
    return ET.SubElement(owner, tag) if found is None else found
