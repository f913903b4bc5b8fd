"""The geometry of a URDF's links, from their mesh files."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree as ET

import numpy as np
import trimesh

from fomo_ros.store.urdf import numbers_of, origin_of, shape_of
from fomo_ros.vocabulary.errors import Code, Refusal

_LARGEST = 2.0  # metres across one part; more is millimetres


class Meshes:
    """For one URDF. Each file is read once."""

    def __init__(self, urdf: Path) -> None:
        self._urdf = urdf.absolute()
        self._read: dict[str, trimesh.Trimesh] = {}

    def of(self, link: str, part: ET.Element) -> trimesh.Trimesh:
        """A <visual> or a <collision> in its link's frame. A primitive counts as its box."""
        place = f"link {link}"
        if shape := shape_of(link, part):
            return trimesh.creation.box(2 * shape.half, shape.origin)
        if (element := part.find("geometry/mesh")) is None:
            raise ValueError(f"at {place}, a <{part.tag}> has no box, cylinder, sphere or mesh")
        name = element.get("filename", "")
        if name not in self._read:
            self._read[name] = self._load(name)
        scale = np.diag([*numbers_of(place, element, "scale", 3, default="1 1 1"), 1])
        mesh = self._read[name].copy().apply_transform(origin_of(place, part) @ scale)
        if not mesh.extents.max() <= _LARGEST:
            raise ValueError(
                f"at {place}, {name} is {mesh.extents.max():.0f} m across. If it is drawn in "
                'millimetres, give it scale="0.001 0.001 0.001"'
            )
        return mesh

    def _load(self, name: str) -> trimesh.Trimesh:
        path = next((each for each in self._places(name) if each.is_file()), None)
        if path is None:
            raise Refusal(
                Code.NOT_FOUND,
                f"{self._urdf} needs the mesh {name}, which is not in or above its folder. Import "
                "the URDF from where it lies with its meshes.",
            )
        try:
            mesh = trimesh.load_mesh(path, process=False)
        except Exception as error:  # each format's reader fails in its own way
            raise Refusal(Code.DAMAGED_FILE, f"{path} cannot be read: {error}") from error
        if not mesh.area > 0:
            raise Refusal(
                Code.DAMAGED_FILE, f"{path} holds no mesh. If it is kept in Git LFS, pull it."
            )
        return mesh

    def _places(self, name: str) -> Iterator[Path]:
        """A package is looked for above the URDF, under any name, and then where ROS installs."""
        scheme, _, rest = unquote(name).replace("\\", "/").rpartition("://")
        if scheme != "package":
            yield self._urdf.parent / rest
            return
        for folder in self._urdf.parents:
            yield from (folder / rest, folder / rest.partition("/")[2])
        for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
            yield Path(prefix, "share", rest)
