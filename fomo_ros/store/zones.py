"""zones.yaml: the table and the boxes that an owner wants the arm to keep out of."""

from pathlib import Path
from typing import Any

import numpy as np

from fomo_ros.arm.zones import TABLE, Zone, Zones
from fomo_ros.store.files import damaged
from fomo_ros.store.typed import read_settings, triple

FILE = "zones.yaml"
MAX_BOXES = 32
EXTENT = 10.0  # metres from the base; more is likely to be centimetres or millimetres

_BOX = {
    "type": "object",
    "required": ["name", "min", "max"],
    "additionalProperties": False,
    "properties": {
        "name": {"type": "string", "minLength": 1, "maxLength": 60},
        "min": triple(EXTENT),
        "max": triple(EXTENT),
    },
}
_ZONES = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "table": {
            "type": "object",
            "required": ["z"],
            "additionalProperties": False,
            "properties": {"z": {"type": "number", "minimum": -EXTENT, "maximum": EXTENT}},
        },
        "boxes": {"type": "array", "items": _BOX},
    },
}


def load_zones(folder: Path) -> Zones:
    """The zones of a state folder; none if it has no such file."""
    path = folder / FILE
    document = read_settings(path, _ZONES)
    if document is None:
        if path.is_symlink():
            raise damaged(path, "it is a link to a file that is gone")
        for stray in folder.glob("[Zz][Oo][Nn][Ee][Ss].[Yy]*[Ll]"):
            raise damaged(stray, f"zones are read only under the name {FILE}")
        return Zones()
    entries = document.get("boxes", [])
    if len(entries) > MAX_BOXES:
        raise damaged(path, f"at boxes, there are {len(entries)} and the limit is {MAX_BOXES}")
    names = [TABLE] if "table" in document else []
    for index, entry in enumerate(entries):
        if entry["name"] in names:
            raise damaged(path, f"at boxes.{index}.name, another zone is called {entry['name']!r}")
        names.append(entry["name"])
    return Zones(
        table=float(document["table"]["z"]) if "table" in document else None,
        boxes=tuple(_box(path, index, entry) for index, entry in enumerate(entries)),
    )


def _box(path: Path, index: int, entry: dict[str, Any]) -> Zone:
    for axis, low, high in zip("xyz", entry["min"], entry["max"], strict=True):
        if low > high:
            raise damaged(path, f"at boxes.{index}, min has {axis} = {low}, above max's {high}")
    return Zone(entry["name"], np.array(entry["min"], float), np.array(entry["max"], float))
