"""zones.yaml: the table and the boxes that an owner wants the arm to keep out of."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fomo_ros.model.zones import BASE_UNDERSIDE, TABLE, Zone, Zones
from fomo_ros.store.files import damaged, locked, read_bytes, write_bytes
from fomo_ros.store.yaml_files import (
    editable,
    edited,
    inline,
    quoted,
    read_settings,
    settings_mistake,
    triple,
)
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import mistake
from fomo_ros.vocabulary.verbs import MAX_ZONE_NAME, ZONE_EXTENT

FILE = "zones.yaml"
MAX_BOXES = 32

_ONLY_THE_TABLE = Zones()
_BOX = {
    "type": "object",
    "required": ["name", "min", "max"],
    "additionalProperties": False,
    "properties": {
        "name": {"type": "string", "minLength": 1, "maxLength": MAX_ZONE_NAME},
        "min": triple(ZONE_EXTENT),
        "max": triple(ZONE_EXTENT),
    },
}
_TABLE = {
    "type": "object",
    "required": ["z"],
    "additionalProperties": False,
    "properties": {
        "z": {"type": "number", "minimum": -ZONE_EXTENT, "maximum": ZONE_EXTENT},
        "contact": {"type": "boolean"},
    },
}
_NONE = r"(?i)^none\Z"
_NEW_FILE = f"""\
# Keep-out zones, in metres in base_link: x forward, y left, z up.
# No moving link goes below the table's z. For no table, write "table: none" in place of both lines.
table:
  z: {BASE_UNDERSIDE}
"""
_ZONES = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "table": {
            "if": {"anyOf": [{"const": False}, {"type": "string", "pattern": _NONE}]},
            "else": _TABLE,
        },
        "boxes": {"type": "array", "maxItems": MAX_BOXES, "items": _BOX},
    },
}


def load_zones(folder: Path) -> Zones:
    """The zones of a state folder; only the table if it has no such file."""
    path = folder / FILE
    document = read_settings(path, _ZONES)
    if document is None:
        if path.is_symlink():
            raise damaged(path, "it is a link to a file that is gone")
        for stray in folder.glob("[Zz][Oo][Nn][Ee][Ss].[Yy]*[Ll]"):
            raise damaged(stray, f"zones are read only under the name {FILE}")
        return _ONLY_THE_TABLE
    entries = document.get("boxes", [])
    table = document.get("table", {"z": BASE_UNDERSIDE})
    names = [TABLE] if isinstance(document.get("table"), dict) else []
    for index, entry in enumerate(entries):
        if entry["name"] in names:
            raise damaged(path, f"at boxes.{index}.name, another zone is called {entry['name']!r}")
        names.append(entry["name"])
    return Zones(
        table=float(table["z"]) if isinstance(table, dict) else None,
        boxes=tuple(_box(path, index, entry) for index, entry in enumerate(entries)),
        contact=not isinstance(table, dict) or table.get("contact", True),
    )


def check_room_for(zones: Zones, name: str) -> None:
    """Refuse a box that the file could not take."""
    if name == TABLE:
        raise mistake("name", f"{TABLE!r} is the table's own; choose another")
    if len({name, *(box.name for box in zones.boxes)}) > MAX_BOXES:
        raise mistake("name", f"there are {MAX_BOXES} zones already; delete one")


def save_box(folder: Path, zone: Zone) -> Zone | None:
    """Add a box, or move the one of that name, which is returned."""
    corners = {"min": zone.low, "max": zone.high}
    with _editing(folder) as (zones, document):
        check_room_for(zones, zone.name)
        boxes, index = document.setdefault("boxes", []), _index(zones, zone.name)
        if index is None:
            boxes.append({"name": quoted(zone.name)})
        entry = boxes[-1 if index is None else index]
        entry.update({key: inline(each.round(4).tolist()) for key, each in corners.items()})
    return None if index is None else zones.boxes[index]


def delete_box(folder: Path, name: str) -> Zone:
    """Remove a box, which is returned."""
    with _editing(folder) as (zones, document):
        if (index := _index(zones, name)) is None:
            known = ", ".join(repr(box.name) for box in zones.boxes) or "none"
            raise Refusal(Code.NOT_FOUND, f"No zone is called {name!r}. There are: {known}.")
        del document["boxes"][index]
        if not document["boxes"]:
            document["boxes"] = []
            document.ca.items.pop("boxes", None)  # a comment would part the key from its []
    return zones.boxes[index]


def save_table(folder: Path, height: float | None) -> None:
    """Store the table's height, or that there is none."""
    with _editing(folder) as (zones, document):
        if _index(zones, TABLE) is not None:
            raise Refusal(Code.STORAGE, f"A box in {folder / FILE} is called {TABLE}. Rename it.")
        if height is None:
            document["table"] = "none"
        elif isinstance(document.get("table"), dict):
            document["table"]["z"] = round(height, 4)
        else:
            document["table"] = {"z": round(height, 4)}


@contextmanager
def table_at(folder: Path, height: float | None) -> Iterator[None]:
    """Store the table's height. A failure of the body undoes that."""
    path, before = folder / FILE, read_bytes(folder / FILE)
    save_table(folder, height)
    try:
        yield
    except BaseException:
        with locked(path):
            if before is None:
                path.unlink()
            else:
                write_bytes(path, before)
        raise


@contextmanager
def _editing(folder: Path) -> Iterator[tuple[Zones, Any]]:
    """The zones as they are, and the document to change. The earlier file becomes the backup."""
    path = folder / FILE
    with locked(path):
        zones, before = load_zones(folder), read_bytes(path)
        document = editable(before or _NEW_FILE.encode())
        yield zones, document
        after = edited(document)
        if problem := settings_mistake(after, _ZONES):
            raise Refusal(Code.STORAGE, f"{path} was not changed, since then {problem}.")
        if before is not None:
            write_bytes(folder / f"{FILE}.bak", before)
        write_bytes(path, after)


def _index(zones: Zones, name: str) -> int | None:
    return next((index for index, box in enumerate(zones.boxes) if box.name == name), None)


def _box(path: Path, index: int, entry: dict[str, Any]) -> Zone:
    for axis, low, high in zip("xyz", entry["min"], entry["max"], strict=True):
        if low > high:
            raise damaged(path, f"at boxes.{index}, min has {axis} = {low}, above max's {high}")
    return Zone(entry["name"], np.array(entry["min"], float), np.array(entry["max"], float))
