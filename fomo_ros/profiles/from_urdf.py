"""`fomo robot import`: a profile from a URDF with meshes.

Its own URDF has boxes in place of them, so the nodes need no mesh library. What a URDF cannot say
about an SO arm comes from the SO-101's profile.
"""

import copy
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as ET

import numpy as np
import trimesh

from fomo_ros.model.calibration import CENTRE
from fomo_ros.model.kinematics import OPTICAL_FRAME, TOOL_FRAME, Vector
from fomo_ros.profiles import conventions, frames
from fomo_ros.profiles.draft import Draft
from fomo_ros.profiles.elements import add_box
from fomo_ros.profiles.fitting import Box, fit_boxes, fit_within, nearest_axis, split
from fomo_ros.profiles.meshes import Meshes
from fomo_ros.store.files import write_bytes
from fomo_ros.store.profiles import FILE, PROFILES, load_profile
from fomo_ros.store.urdf import parse_urdf, shape_of
from fomo_ros.store.yaml_files import editable, edited, inline
from fomo_ros.vocabulary.errors import Code, Refusal

_TEMPLATE = PROFILES / "so101"
_BUILTINS = "builtins.yaml"
_BOXES, _FINGER_BOXES = 3, 2  # for a link; and for a finger, besides those of its end
_DRAWN_BOXES = 2  # for each part within each of those
_FINGERTIP = 0.002  # metres
_WIDE = 140.0  # degrees: real arms pass their URDF's limits, and MoveIt will not plan from there
_FREE = 150.0  # degrees to either side, for a joint without limits
_EFFORT = "1.6"  # N·m
_MOST_JOINTS = 12


def import_urdf(source: Path, folder: Path) -> list[str]:
    """Write the profile's files, and return what was guessed."""
    urdf = "robot.boxes.urdf" if (folder / "robot.urdf").exists() else "robot.urdf"
    for name in (FILE, _BUILTINS, urdf):
        if (folder / name).exists():
            raise Refusal(Code.STORAGE, f"{folder / name} exists. Import in another folder.")
    try:
        importer = _Importer(source)
        guesses = list(importer.convert())
    except ValueError as error:
        raise Refusal(Code.DAMAGED_FILE, f"{source} cannot be imported: {error}.") from error
    importer.document.update(urdf=urdf, builtins="so101" if importer.so_arm else _BUILTINS)
    ET.indent(importer.draft.robot)
    write_bytes(folder / urdf, ET.tostring(importer.draft.robot, "utf-8", xml_declaration=True))
    if not importer.so_arm:
        write_bytes(folder / _BUILTINS, b"poses: {}\nmotions: {}\n")
    write_bytes(folder / FILE, edited(importer.document))
    return guesses


class _Importer:
    def __init__(self, source: Path) -> None:
        self.draft, self._meshes = Draft(source), Meshes(source)
        if len(self.draft.joints) > _MOST_JOINTS:
            raise ValueError(f"it has over {_MOST_JOINTS} joints that turn")
        self.so_arm = conventions.is_so_arm(self.draft)
        self._grips = conventions.has_gripper(self.draft)
        self._arm = range(len(self.draft.joints) - self._grips)
        self._fingers: dict[str, Vector] = {}  # the way that each points, in its link's frame
        name = re.sub(r"[^a-z0-9]+", "_", self.draft.robot.get("name", "").lower()).strip("_")
        heading = "# Made by `fomo robot import`. docs/reference/robots.md explains each key.\n"
        self.document = editable(f"{heading}name: arm\nurdf:\nbuiltins:\n".encode())
        self.document["name"] = name if name[:1].isalpha() else f"arm_{name}".strip("_")

    def convert(self) -> Iterator[str]:
        draft, template = self.draft, load_profile(str(_TEMPLATE))
        yield from conventions.centre_zeros(draft, self._arm)
        base = self._placed(frames.rigid_links(draft, -1)).values()
        underside = min((mesh.bounds[0, 2] for mesh in base), default=None)
        yield from conventions.stand_on_table(draft, underside)
        if self.so_arm:
            yield from conventions.count_as_lerobot(draft)
        yield from conventions.rename_joints(draft, template.names if self.so_arm else None)
        hand = frames.rigid_links(draft, self._arm[-1])
        yield from self._find_tool(hand)
        yield from frames.add_wrist_camera(draft, hand, self.document["tool"])
        self._add_webcam()
        yield from self._describe_joints()
        self._describe_fingertips()
        yield from self._replace_meshes()

    def _find_tool(self, hand: list[str]) -> Iterator[str]:
        draft, bodies = self.draft, self._placed(hand)
        poses = draft.at_zero()[0]
        if self.so_arm:
            outward, opening = conventions.hand_directions(draft)
        else:
            away = [mesh.bounds.mean(axis=0) - poses[hand[0]][:3, 3] for mesh in bodies.values()]
            local = nearest_axis(sum(away, np.full(3, 1e-9)) @ poses[hand[0]][:3, :3])
            outward, opening = poses[hand[0]][:3, :3] @ local, None
        finger = frames.finger_link(bodies, outward) if bodies else ""
        if self.so_arm and finger:
            self._fingers = {k: outward @ poses[k][:3, :3] for k in (finger, draft.turned[-1])}
        tool = frames.named_tool(draft, hand)
        if tool and (not self.so_arm or poses[tool][:3, 2] @ outward > 0.9999):
            yield f"The tool frame is {tool}."
        elif finger:
            pose = frames.tool_pose(bodies[finger], outward, opening)
            unused = f" {tool} does not point its z out between the fingers." * bool(tool)
            origin, tool = np.linalg.inv(poses[hand[0]]) @ pose, TOOL_FRAME
            draft.add_frame(tool, hand[0], origin, "gripper_frame_joint")
            yield f"The tool frame is new: {tool}, at the end of {finger}.{unused}"
        else:
            raise ValueError(f"at link {hand[0]}, there is neither a shape nor a tool frame")
        self.document["tool"] = tool

    def _add_webcam(self) -> None:
        """The stand of the SO-101's profile, which the simulator takes its photos from."""
        stand = [
            element
            for element in parse_urdf(_TEMPLATE / "robot.urdf")
            if element.get("name", "").startswith("camera_")
        ]
        taken = {element.get("name") for element in self.draft.robot}
        if OPTICAL_FRAME not in taken:
            for element in stand:
                if (name := element.get("name", "")) in self.draft.links:
                    self.draft.rename_link(name, f"{name}_original")
                for joint in self.draft.robot.findall(f"joint[@name='{name}']"):
                    joint.set("name", f"{name}_original")
            self.draft.robot.extend(stand)

    def _describe_joints(self) -> Iterator[str]:
        draft, template = self.draft, editable((_TEMPLATE / FILE).read_bytes())
        entries = self.document["joints"] = []
        for index, name in enumerate(draft.names):
            limits, grips = draft.limits(index), index not in self._arm
            if grips and not limits:
                raise ValueError(f"at joint {name}, a gripper needs limits")
            entry = dict(template["joints"][index]) if self.so_arm else _joint(index, name, limits)
            if grips and limits:
                entry.pop("folds", None)
                entry |= {"zero": {"shut": round(limits[0], 1)}, "grips": True, "sim_rest": 180}
                entry["sim_travel"] = [178.5, min(round(178.5 + limits[1] - limits[0]), 359)]
                yield f"The joint {name} grips, and is shut at {limits[0]:.1f}°."
            entries.append({k: inline(v) if isinstance(v, list) else v for k, v in entry.items()})
            widest = 180.0 if "reach" in entry else max(_WIDE, *np.abs(limits or 0).flat)
            draft.set_limits(index, (-widest, widest), effort=_EFFORT, velocity="1")
        if self.so_arm:
            yield "It is an SO arm, so its speeds, its fold and its built-ins are the SO-101's."
        else:
            yield (
                "It is no SO arm, so each joint is taken to count as its servo does. Check that "
                f"in {FILE} (`sign`), and mark the joints that bear the arm's weight (`lifts`)."
            )

    def _describe_fingertips(self) -> None:
        for name, direction in self._fingers.items():
            if (mesh := self._mesh(name)) is not None:
                along = nearest_axis(direction)
                end = split(mesh, along, (mesh.vertices @ along).max() - _FINGERTIP)[1]
                box = {"xyz": end.bounds.mean(axis=0), "size": end.extents}
                tip = inline({key: each.round(5).tolist() for key, each in box.items()})
                self.document.setdefault("fingertips", {})[name] = tip

    def _replace_meshes(self) -> Iterator[str]:
        fitted = []
        for name, link in self.draft.links.items():
            collisions = link.findall("collision")
            drawn_simply = collisions and link.find("collision/geometry/mesh") is None
            if not drawn_simply and (mesh := self._mesh(name)) is not None:
                finger = self._fingers.get(name)
                boxes = fit_boxes(mesh, _BOXES if finger is None else _FINGER_BOXES, finger)
                _replace(link, collisions, "collision", boxes)
                fitted.append(f"{name} {len(boxes)}")
            for visual in link.findall("visual/geometry/mesh/../.."):
                part = self._meshes.of(name, visual)
                shapes = filter(None, (shape_of(name, each) for each in link.findall("collision")))
                within = (Box(shape.origin, 2 * shape.half) for shape in shapes)
                boxes = [each for box in within for each in fit_within(part, box, _DRAWN_BOXES)]
                _replace(link, [visual], "visual", boxes, visual.find("material"))
        if fitted:
            yield f"Boxes that hold each link's meshes: {', '.join(fitted)}."

    def _mesh(self, name: str) -> trimesh.Trimesh | None:
        """All that a link has, since its collision meshes often leave a part out."""
        parts = [each for each in self.draft.links[name] if each.tag in ("visual", "collision")]
        meshes = [self._meshes.of(name, part) for part in parts]
        return trimesh.util.concatenate(meshes) if meshes else None

    def _placed(self, links: Sequence[str]) -> dict[str, trimesh.Trimesh]:
        """The meshes of those links that have any, in base_link."""
        poses, meshes = self.draft.at_zero()[0], {name: self._mesh(name) for name in links}
        return {k: mesh.apply_transform(poses[k]) for k, mesh in meshes.items() if mesh is not None}


def _joint(index: int, name: str, limits: tuple[float, float] | None) -> dict[str, Any]:
    entry = {"name": name, "id": index + 1, "speed": 60, "folds": True, "sim_rest": 180}
    if limits and (half := (limits[1] - limits[0]) / 2) < _FREE:
        travel = [round(CENTRE - half), round(CENTRE + half)]
        return entry | {"window": "measured", "zero": "mid_range", "sim_travel": travel}
    return entry | {"window": "about_zero", "reach": _FREE, "zero": CENTRE}


def _replace(
    link: ET.Element,
    parts: Sequence[ET.Element],
    tag: str,
    boxes: Sequence[Box],
    material: ET.Element | None = None,
) -> None:
    link[:] = [element for element in link if element not in parts]
    for box in boxes:
        add_box(link, tag, *box).extend([] if material is None else [copy.deepcopy(material)])
