"""zones.yaml: the table and the boxes that an owner wants the arm to keep out of."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from fomo_ros.model.zones import BASE_UNDERSIDE, TABLE, Zone, Zones
from fomo_ros.store.files import damaged, locked, read_bytes, write_bytes
from fomo_ros.store.yaml_files import read_settings, triple
from fomo_ros.vocabulary.errors import Code, Refusal

FILE = "zones.yaml"
MAX_BOXES = 32
EXTENT = 10.0  # metres from the base; more is likely to be centimetres or millimetres

_ONLY_THE_TABLE = Zones()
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
_TABLE = {
    "type": "object",
    "required": ["z"],
    "additionalProperties": False,
    "properties": {
        "z": {"type": "number", "minimum": -EXTENT, "maximum": EXTENT},
        "contact": {"type": "boolean"},
    },
}
_NONE = r"(?i)^none\Z"
_NEW_FILE = """\
# Keep-out zones, in metres in base_link: x forward, y left, z up.
# No moving link goes below the table's z. For no table, write "table: none" in place of both lines.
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


@contextmanager
def table_at(folder: Path, height: float) -> Iterator[None]:
    """Store the table's height, and change no other byte. A failure of the body undoes that."""
    path = folder / FILE
    with locked(path):
        load_zones(folder)
        before = read_bytes(path)
        encoding = yaml.reader.Reader(before or b"").encoding or "utf-8"
        text = _NEW_FILE if before is None else before.decode(encoding)
        body = text.removeprefix("\ufeff")
        edited = text.removesuffix(body) + _with_table(body, f"{height:.4f}")
        write_bytes(path, edited.encode(encoding))
        try:
            _check_edit(path)
            yield
        except BaseException:
            if before is None:
                path.unlink()
            else:
                write_bytes(path, before)
            raise


def _check_edit(path: Path) -> None:
    try:
        load_zones(path.parent)
    except Refusal as refusal:
        raise Refusal(
            Code.STORAGE,
            f"The table's height cannot be stored in {path}, since the table shares its name or "
            "its z with a box. Nothing was changed. Give it its own, and try again.",
        ) from refusal


def _with_table(text: str, z: str) -> str:
    """Edits the text at the parser's marks: writing the document out would lose its comments."""
    root = yaml.compose(text, yaml.CSafeLoader)
    if table := _value(root, "table"):
        node = _value(table, "z") or table
        new = f"{{z: {z}}}" if node is table else z
        return text[: node.start_mark.index] + new + text[node.end_mark.index :]
    if isinstance(root, yaml.MappingNode) and root.flow_style:
        inside = text.index("{", root.start_mark.index) + 1
        return f"{text[:inside]}table: {{z: {z}}}, {text[inside:]}"
    end, indent = (root.end_mark.index, " " * root.start_mark.column) if root else (len(text), "")
    lines = ["", f"{indent}table:", f"{indent}  z: {z}", ""][text[:end].endswith("\n") :]
    return text[:end] + ("\r\n" if "\r\n" in text else "\n").join(lines) + text[end:]


def _value(mapping: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)


def _box(path: Path, index: int, entry: dict[str, Any]) -> Zone:
    for axis, low, high in zip("xyz", entry["min"], entry["max"], strict=True):
        if low > high:
            raise damaged(path, f"at boxes.{index}, min has {axis} = {low}, above max's {high}")
    return Zone(entry["name"], np.array(entry["min"], float), np.array(entry["max"], float))
