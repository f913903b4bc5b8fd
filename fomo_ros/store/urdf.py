"""A profile's URDF: as text for robot_description, and as a chain for the kinematics."""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np

from fomo_ros.model.kinematics import (
    BASE_FRAME,
    OPTICAL_FRAME,
    TOOL_FRAME,
    Chain,
    Link,
    Mass,
    Pose,
    Shape,
    transform,
)
from fomo_ros.model.profile import Profile
from fomo_ros.store.files import damaged, storing

_USUAL_KG = 0.097
_USUAL_CENTRE = 0.75  # of the way to the next joint


def frame_prefix(namespace: str) -> str:
    """What goes before a link's name on /tf, which all robots share: "left/" for "/left"."""
    name = namespace.strip("/")
    return f"{name}/" if name else ""


def urdf_text(profile: Profile, namespace: str = "") -> str:
    """The URDF with the profile's mounts and speeds, and the namespace's prefix on every link.

    The prefix is in the text, so robot_state_publisher and rviz must not be given one as well.
    """
    robot = _read(profile)
    chain_of(profile, robot)  # what our nodes would refuse is not handed to others either
    for joint in profile.joints:
        for limit in robot.findall(f"joint[@name='{joint.name}']/limit"):
            # Rounded down, so that a plan at the limit is not refused as too fast.
            limit.set("velocity", str(math.floor(math.radians(joint.speed) * 1e4) / 1e4))
    for path, key in (("link", "name"), ("joint/parent", "link"), ("joint/child", "link")):
        for element in robot.findall(path):
            element.set(key, frame_prefix(namespace) + element.get(key, ""))
    return ET.tostring(robot, encoding="unicode")


def load_chain(profile: Profile) -> Chain:
    """The kinematics and collision shapes of a profile's robot."""
    return chain_of(profile, _read(profile))


def parse_urdf(path: Path) -> ET.Element:
    """A URDF's root element."""
    try:
        with storing(path):
            return ET.parse(path).getroot()
    except (ET.ParseError, LookupError, ValueError) as error:
        raise damaged(path, str(error)) from error


def _read(profile: Profile) -> ET.Element:
    robot = parse_urdf(profile.urdf)
    for option in profile.options:
        robot.extend(parse_urdf(option))
    joints = {joint.get("name"): joint for joint in robot.findall("joint")}
    for mount in profile.mounts:
        if mount.joint not in joints:
            raise damaged(profile.urdf, f"it has no joint for the profile's mounts.{mount.joint}")
        joint = joints[mount.joint]
        for origin in joint.findall("origin"):
            joint.remove(origin)
        xyz, rpy = " ".join(map(str, mount.xyz)), " ".join(map(str, map(math.radians, mount.rpy)))
        ET.SubElement(joint, "origin", xyz=xyz, rpy=rpy)
    return robot


def chain_of(profile: Profile, robot: ET.Element) -> Chain:
    """As `load_chain`, of a URDF that is parsed already."""
    bodies = {link.get("name", ""): link for link in robot.findall("link")}
    shapes: list[Shape] = []
    shapeless = []
    moving: list[str] = []
    try:
        links = _ordered([_link(profile, joint) for joint in robot.findall("joint")], set(bodies))
        for link in links:
            if link.column is not None or link.parent in moving:
                moving.append(link.name)
                body = bodies[link.name]
                parts = [shape_of(link.name, part) for part in body.findall("collision")]
                shapes += filter(None, parts)
                if None in parts or (not parts and body.find("visual") is not None):
                    shapeless.append(link.name)
        base_shapes = [
            shape_of(name, part)
            for name, body in bodies.items()
            if name not in moving
            for part in body.findall("collision")
        ]
        shapeless += [
            name
            for name, body in bodies.items()
            if name not in moving and body.find("collision/geometry/mesh") is not None
        ]
        columns = [link.column for link in links]
        for column, name in enumerate(profile.names):
            if columns.count(column) != 1:
                raise ValueError(f"it needs one revolute joint called {name}, as in the profile")
        if profile.head and OPTICAL_FRAME not in moving:
            raise ValueError(f"the profile has a head, so {OPTICAL_FRAME} must be a link on it")
        masses = [_mass(bodies[name], links) for name in moving]
        tool = _tool(profile, links)
    except ValueError as error:
        raise damaged(profile.urdf, str(error)) from error
    tip = tool or _end_of_arm(profile, links)
    base, weighed = (*filter(None, base_shapes),), (*filter(None, masses),)
    return Chain(tuple(links), tuple(shapes), tuple(shapeless), tip, base, weighed, bool(tool))


def _tool(profile: Profile, links: list[Link]) -> str:
    """The link that the profile names, or else the usual one; empty if the URDF lacks that."""
    name = profile.tool or (OPTICAL_FRAME if profile.head else TOOL_FRAME)
    by_name = {link.name: link for link in links}
    if name not in by_name:
        if profile.tool:
            raise ValueError(f"it has no link for the profile's tool, {name}")
        return ""
    carrier = by_name[name]
    while carrier.column is None and carrier.parent in by_name:
        carrier = by_name[carrier.parent]
    if carrier.column is None or profile.joints[carrier.column].grips:
        raise ValueError(f"the tool frame {name} must move with the arm, and not with a jaw")
    return name


def _end_of_arm(profile: Profile, links: list[Link]) -> str:
    turned = [(link.column, link.name) for link in links if link.column is not None]
    arm = [name for column, name in turned if not profile.joints[column].grips]
    return arm[-1] if arm else turned[-1][1]


def _link(profile: Profile, joint: ET.Element) -> Link:
    name, kind = joint.get("name", ""), joint.get("type")
    place = f"joint {name}"
    turns = kind in ("revolute", "continuous") and name in profile.names
    if not turns and kind != "fixed":
        raise ValueError(f"at {place}, a joint must be fixed, or revolute and in the profile")
    parent, child = joint.find("parent"), joint.find("child")
    if parent is None or child is None:
        raise ValueError(f"at {place}, the parent or the child is missing")
    axis = np.array(numbers_of(place, joint.find("axis"), "xyz", 3, default="1 0 0"))
    if turns and not axis.any():
        raise ValueError(f"at {place}, the axis is zero")
    return Link(
        name=child.get("link", ""),
        parent=parent.get("link", ""),
        origin=origin_of(place, joint),
        axis=axis / (np.linalg.norm(axis) or 1.0),
        column=profile.names.index(name) if turns else None,
    )


def _ordered(links: list[Link], bodies: set[str]) -> list[Link]:
    """Parents before children, whatever the file's order."""
    links = sorted(links, key=lambda link: (link.column is None, link.column, link.name))
    children = [BASE_FRAME, *(link.name for link in links)]
    for name in sorted(bodies.union(children)):
        if name not in bodies:
            raise ValueError(f"it has no link called {name}")
        if children.count(name) != 1:
            raise ValueError(f"at link {name}, the links must make one tree from {BASE_FRAME}")

    def under(parent: str) -> Iterator[Link]:
        for link in links:
            if link.parent == parent:
                yield link
                yield from under(link.name)

    ordered = list(under(BASE_FRAME))
    if loose := [link.name for link in links if link not in ordered]:
        raise ValueError(f"at link {loose[0]}, no joints lead there from {BASE_FRAME}")
    return ordered


def shape_of(link: str, collision: ET.Element) -> Shape | None:
    """The box around a primitive. A mesh has none."""
    place = f"link {link}"
    if (box := collision.find("geometry/box")) is not None:
        size = numbers_of(place, box, "size", 3)
    elif (cylinder := collision.find("geometry/cylinder")) is not None:
        (radius,) = numbers_of(place, cylinder, "radius", 1)
        size = [2 * radius, 2 * radius, *numbers_of(place, cylinder, "length", 1)]
    elif (sphere := collision.find("geometry/sphere")) is not None:
        (radius,) = numbers_of(place, sphere, "radius", 1)
        size = [2 * radius] * 3
    else:
        return None
    if min(size) < 0:
        raise ValueError(f"at {place}, a size is negative")
    return Shape(link, origin_of(place, collision), np.array(size) / 2, collision.get("name", ""))


def _mass(body: ET.Element, links: list[Link]) -> Mass | None:
    """As its <inertial> says. Without one, a link that carries a servo is like an SO-101's."""
    name = body.get("name", "")
    if (inertial := body.find("inertial")) is not None:
        (kg,) = numbers_of(f"link {name}", inertial.find("mass"), "value", 1)
        if kg < 0:
            raise ValueError(f"at link {name}, the mass is negative")
        return Mass(name, kg, origin_of(f"link {name}", inertial)[:3, 3])
    servos = [k.origin[:3, 3] for k in links if k.parent == name and k.column is not None]
    return Mass(name, _USUAL_KG, _USUAL_CENTRE * servos[0]) if servos else None


def origin_of(place: str, owner: ET.Element) -> Pose:
    """The pose of a joint, or of a part of a link. `place` is for the error."""
    origin = owner.find("origin")
    return transform(
        *(numbers_of(place, origin, key, 3, default="0 0 0") for key in ("xyz", "rpy"))
    )


def numbers_of(
    place: str, element: ET.Element | None, key: str, count: int, default: str = ""
) -> list[float]:
    """So many finite numbers from an attribute, or a ValueError that names `place`."""
    text = default if element is None else element.get(key, default)
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        wanted = "a number" if count == 1 else f"{count} numbers"
        raise ValueError(f"at {place}, {key} is {text[:60]!r}, not {wanted}")
    return numbers
