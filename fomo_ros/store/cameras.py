"""cameras.json: which USB device is the webcam, and which the wrist camera."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from fomo_ros.camera.devices import Known
from fomo_ros.store.files import locked, read_json, write_json

FILE = "cameras.json"

_FIELDS = {name: {"type": "string"} for name in ("setting", "identity", "socket")}
_FIELDS["has_twin"] = {"type": "boolean"}
_ENTRY = {"type": "object", "required": [*_FIELDS], "properties": _FIELDS}


class CamerasFile:
    """The cameras of one state folder, by source."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def load(self) -> dict[str, Known]:
        """Those that have been seen."""
        stored = read_json(self.path, {"type": "object", "additionalProperties": _ENTRY}) or {}
        return {name: Known(*(entry[key] for key in _FIELDS)) for name, entry in stored.items()}

    def save(self, known: Mapping[str, Known]) -> None:
        """Replace them all."""
        with locked(self.path):
            write_json(self.path, {name: asdict(each) for name, each in known.items()})
