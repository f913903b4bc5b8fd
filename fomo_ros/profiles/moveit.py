"""`fomo robot export-moveit`: MoveIt's configuration for one arm, as it is calibrated."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
import yaml

from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.kinematics import BASE_FRAME
from fomo_ros.model.path import MAX_ACCELERATION
from fomo_ros.model.profile import Angles
from fomo_ros.model.zones import Zones
from fomo_ros.planning.trajectory import NEAR
from fomo_ros.profiles.elements import add_box, add_fixed_link, child
from fomo_ros.profiles.fences import fenced
from fomo_ros.profiles.planner_shapes import planner_shapes
from fomo_ros.safety.space import space_of
from fomo_ros.store.files import read_bytes, storing, write_bytes
from fomo_ros.store.urdf import frame_prefix, load_chain, urdf_text
from fomo_ros.vocabulary.errors import Code, Refusal

_MARK = "Written by `fomo robot export-moveit`, which replaces it."
# A spline through MoveIt's points, 0.1 s apart, overshoots the speed that it was timed for.
_SPEED_SHARE, _ACCELERATION_SHARE = 0.95, 0.7
_START_SCALE = 0.33
_KINEMATICS = {
    "arm": {
        "kinematics_solver": "kdl_kinematics_plugin/KDLKinematicsPlugin",
        "position_only_ik": True,  # five joints cannot give the tip every attitude
    }
}


def export_moveit(
    calibration: Calibration, zones: Zones, namespace: str, folder: Path
) -> list[Path]:
    """Write the files, and return them. Only those of an earlier export are replaced."""
    name = calibration.profile.name.partition("+")[0]
    makers: dict[Path, Callable[[_Export], ET.Element | Mapping[str, object]]] = {
        folder / f"{name}.urdf": _Export.urdf,
        folder / f"{name}.srdf": _Export.srdf,
        folder / "joint_limits.yaml": _Export.joint_limits,
        folder / "kinematics.yaml": lambda _: _KINEMATICS,
        folder / "moveit_controllers.yaml": _Export.controllers,
    }
    for path in makers:
        if _MARK.encode() not in (read_bytes(path) or _MARK.encode()):
            raise Refusal(Code.STORAGE, f"{path} is not from an export. Choose another folder.")
    export = _Export(calibration, zones, namespace)
    with storing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for path, make in makers.items():
        write_bytes(path, _text(make(export)).encode())
    return list(makers)


class _Export:
    def __init__(self, calibration: Calibration, zones: Zones, namespace: str) -> None:
        profile = self._profile = calibration.profile
        self._namespace, self._prefix = namespace, frame_prefix(namespace)
        self._chain = load_chain(profile)
        radians = Units.of(profile, calibration).radians
        self._low, self._high = np.sort(radians(np.array([calibration.low, calibration.high])), 0)
        self._home = radians(calibration.home)
        guard = space_of(calibration, zones, self._chain).model
        shapes = planner_shapes(self._chain, zones, self._home)
        self._shapes = fenced(shapes, guard, self._home, self._low, self._high)
        self._jaws = [index for index, joint in enumerate(profile.joints) if joint.grips]

    def urdf(self) -> ET.Element:
        robot = ET.fromstring(urdf_text(self._profile, self._namespace))
        for name, low, high in zip(self._profile.names, self._low, self._high, strict=True):
            for joint in robot.findall(f"joint[@name='{name}']"):
                limit = child(joint, "limit")
                limit.attrib.setdefault("effort", "1")
                joint.set("type", "revolute")
                limit.attrib.update(
                    lower=str(low), upper=str(high), velocity=str(self._speed(name))
                )
        links = {link.get("name"): link for link in robot.findall("link")}
        for name, shapes in self._shapes.bodies.items():
            if (link := links.get(self._prefix + name)) is None:
                ends = self._prefix + shapes[0].link, self._prefix + name
                link = add_fixed_link(robot, f"{name}_joint", *ends, np.eye(4))
            link[:] = [element for element in link if element.tag != "collision"]
            for shape in shapes:
                part = add_box(link, "collision", shape.origin, 2 * shape.half)
                part.attrib.update({"name": shape.name} if shape.name else {})
        return robot

    def srdf(self) -> ET.Element:
        profile, prefix, tip = self._profile, self._prefix, self._chain.tip
        robot = ET.Element("robot", name=self.urdf().get("name", ""))
        ends = {"base_link": prefix + BASE_FRAME, "tip_link": prefix + tip}
        ET.SubElement(ET.SubElement(robot, "group", name="arm"), "chain", ends)
        arm = sorted(link.column for link in self._chain.lineage(tip) if link.column is not None)
        zero = np.clip(0, self._low, self._high)
        states = [("arm", "home", arm, self._home), ("arm", "zero", arm, zero)]
        for jaw in self._jaws[:1]:
            group = ET.SubElement(robot, "group", name="gripper")
            ET.SubElement(group, "joint", name=profile.names[jaw])
            hand = {"parent_link": prefix + tip, "group": "gripper", "parent_group": "arm"}
            ET.SubElement(robot, "end_effector", hand, name="gripper")
            states += [
                ("gripper", "closed", [jaw], self._low),
                ("gripper", "open", [jaw], self._high),
            ]
        for group_name, name, joints, radians in states:
            self._add_state(robot, group_name, name, joints, radians)
        for (one, other), reason in self._shapes.unchecked.items():
            pair = {"link1": prefix + one, "link2": prefix + other, "reason": reason}
            ET.SubElement(robot, "disable_collisions", pair)
        return robot

    def joint_limits(self) -> dict[str, object]:
        limits = {
            name: {
                "has_position_limits": True,
                "min_position": float(low),
                "max_position": float(high),
                "has_velocity_limits": True,
                "max_velocity": self._speed(name),
                "has_acceleration_limits": True,
                "max_acceleration": round(math.radians(MAX_ACCELERATION) * _ACCELERATION_SHARE, 3),
            }
            for name, low, high in zip(self._profile.names, self._low, self._high, strict=True)
        }
        return {
            "default_velocity_scaling_factor": _START_SCALE,
            "default_acceleration_scaling_factor": _START_SCALE,
            "joint_limits": limits,
        }

    def controllers(self) -> dict[str, object]:
        names = self._profile.names
        kinds = [("arm", "FollowJointTrajectory", "follow_joint_trajectory", names)]
        kinds += [("gripper", "GripperCommand", "gripper_cmd", (names[j],)) for j in self._jaws[:1]]
        controllers = {
            f"{part}_controller": {
                "type": kind,
                "action_ns": action,
                "default": True,
                "joints": list(joints),
            }
            for part, kind, action, joints in kinds
        }
        return {
            "moveit_controller_manager": "moveit_simple_controller_manager/"
            "MoveItSimpleControllerManager",
            "moveit_simple_controller_manager": {"controller_names": [*controllers], **controllers},
            "trajectory_execution": {
                "allowed_execution_duration_scaling": 1.1,
                "allowed_goal_duration_margin": 1.0,  # success comes only once it is measured
                "allowed_start_tolerance": round(math.radians(NEAR), 2),
            },
        }

    def _add_state(
        self, robot: ET.Element, group: str, name: str, joints: list[int], radians: Angles
    ) -> None:
        state = ET.SubElement(robot, "group_state", name=name, group=group)
        for joint in joints:
            ET.SubElement(
                state, "joint", name=self._profile.names[joint], value=str(radians[joint])
            )

    def _speed(self, joint: str) -> float:
        limit = self._profile.speeds[self._profile.index(joint)]
        return round(math.radians(limit) * _SPEED_SHARE, 3)


def _text(document: ET.Element | Mapping[str, object]) -> str:
    if not isinstance(document, ET.Element):
        return f"# {_MARK}\n{yaml.safe_dump(document, sort_keys=False)}"
    ET.indent(document)
    return f'<?xml version="1.0"?>\n<!-- {_MARK} -->\n{ET.tostring(document, "unicode")}\n'
