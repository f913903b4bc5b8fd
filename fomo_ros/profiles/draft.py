"""A URDF that is being changed into one that the nodes can read."""

import math
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np

from fomo_ros.model.kinematics import BASE_FRAME, Chain, Pose, Vector
from fomo_ros.model.profile import Joint, Profile, Window
from fomo_ros.profiles.elements import add_fixed_link, child, set_origin, spelled
from fomo_ros.store.urdf import chain_of, numbers_of, origin_of, parse_urdf

_ENDS = ("lower", "upper")


class Draft:
    """Its root is base_link, and `joints` are the turning ones from there outward.

    What cannot be used raises ValueError, with its place.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.robot = path, parse_urdf(path)
        if any("xacro" in element.tag for element in self.robot.iter()):
            raise ValueError("it is xacro. Make a URDF of it with `xacro FILE > robot.urdf`")
        self.robot[:] = [each for each in self.robot if each.tag in ("material", "link", "joint")]
        self._parents = {_end(joint, "child"): joint for joint in self.robot.findall("joint")}
        roots = [name for name in self.links if name not in self._parents]
        if len(roots) != 1:
            raise ValueError(f"its links must hang from one root, not from {roots or 'none'}")
        self.root = roots[0]
        self.joints = self._turning()
        if self.root != BASE_FRAME:
            self.rename_link(self.root, BASE_FRAME)

    @property
    def links(self) -> dict[str, ET.Element]:
        """By name."""
        return {link.get("name", ""): link for link in self.robot.findall("link")}

    @property
    def names(self) -> list[str]:
        """The turning joints'."""
        return [joint.get("name", "") for joint in self.joints]

    @property
    def turned(self) -> list[str]:
        """The link that each turning joint turns."""
        return [_end(joint, "child") for joint in self.joints]

    def chain(self) -> Chain:
        """Its kinematics as it is now."""
        joints = tuple(Joint(name, 1, Window.MEASURED, 1, 180) for name in self.names)
        return chain_of(Profile("", joints, self.path, self.path), self.robot)

    def at_zero(self) -> tuple[dict[str, Pose], Vector]:
        """Every link's pose, and each turning joint's axis, in base_link."""
        chain = self.chain()
        poses = chain.poses(np.zeros(len(self.joints)))
        axes = {link.name: poses[link.name][:3, :3] @ link.axis for link in chain.links}
        return poses, np.array([axes[name] for name in self.turned])

    def limits(self, index: int) -> tuple[float, float] | None:
        """A joint's, in degrees; None if it has none."""
        joint, place = self.joints[index], f"joint {self.names[index]}"
        ends = [numbers_of(place, joint.find("limit"), end, 1, "0")[0] for end in _ENDS]
        if joint.get("type") == "continuous" or ends[0] >= ends[1]:
            return None
        return math.degrees(ends[0]), math.degrees(ends[1])

    def set_limits(self, index: int, degrees: Sequence[float], **others: str) -> None:
        """Replace a joint's limits."""
        ends = {end: f"{math.radians(each):.4f}" for end, each in zip(_ENDS, degrees, strict=True)}
        self.joints[index].set("type", "revolute")
        child(self.joints[index], "limit").attrib.update(ends | others)

    def move_zero(self, index: int, degrees: float) -> None:
        """Call this angle 0."""
        link = next(link for link in self.chain().links if link.column == index)
        set_origin(self.joints[index], link.placed(np.full(index + 1, math.radians(degrees))))
        if limits := self.limits(index):
            self.set_limits(index, [end - degrees for end in limits])

    def reverse(self, index: int) -> None:
        """Count a joint the other way."""
        link = next(link for link in self.chain().links if link.column == index)
        child(self.joints[index], "axis").set("xyz", spelled(-link.axis))
        if limits := self.limits(index):
            self.set_limits(index, [-end for end in reversed(limits)])

    def move_base(self, pose: Pose) -> None:
        """Put the whole robot at this pose in base_link."""
        joints = [
            each for each in self.robot.findall("joint") if _end(each, "parent") == BASE_FRAME
        ]
        for element in (*joints, *self.links[BASE_FRAME]):
            set_origin(element, pose @ origin_of("the root", element))

    def rename_link(self, old: str, new: str) -> None:
        """A link that has the new name already gives way."""
        if new in self.links:
            self.rename_link(new, f"{new}_original")
        for path, key in (("link", "name"), ("joint/parent", "link"), ("joint/child", "link")):
            for element in self.robot.findall(path):
                if element.get(key) == old:
                    element.set(key, new)

    def add_frame(self, name: str, parent: str, origin: Pose, joint_name: str) -> None:
        """A link without a body, fixed to another."""
        if name in self.links:
            self.rename_link(name, f"{name}_original")
            parent += "_original" * (parent == name)
        for other in self.robot.findall("joint"):
            if other.get("name") == joint_name:
                other.set("name", f"{joint_name}_original")
        add_fixed_link(self.robot, joint_name, parent, name, origin)

    def _turning(self) -> list[ET.Element]:
        def above(joint: ET.Element) -> list[ET.Element]:
            line = [joint]
            while (link := _end(line[-1], "parent")) in self._parents:
                if self._parents[link] in line:
                    raise ValueError(f"at link {link}, the joints make a loop")
                line.append(self._parents[link])
            return [each for each in reversed(line) if each.get("type") != "fixed"]

        moving = [each for each in self.robot.findall("joint") if each.get("type") != "fixed"]
        line: list[ET.Element] = max(map(above, moving), key=len, default=[])
        for joint in moving:
            place, kind = f"at joint {joint.get('name')}", joint.get("type")
            if kind not in ("revolute", "continuous") or joint.find("mimic") is not None:
                raise ValueError(f"{place}, a joint must be fixed, or turn by a servo of its own")
            if joint not in line:
                raise ValueError(f"{place}, the turning joints must make one line from the root")
        if not line:
            raise ValueError("it has no joint that turns")
        return line


def _end(joint: ET.Element, tag: str) -> str:
    end = joint.find(tag)
    return "" if end is None else end.get("link", "")
