"""Entries that were replaced or deleted, in a file of their own that no other program reads."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from fomo_ros.store.files import MAX_FILE_BYTES, Cached, read_json, write_json

KEPT = 50  # entries; older ones are forgotten

_SCHEMA = {
    "type": "array",
    "items": {
        "type": "object",
        "required": ["name", "entry"],
        "properties": {"name": {"type": "string"}},
    },
}


class Trash:
    """The earlier entries of one store, newest first. It is written under that store's lock."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = Cached(path, partial(read_json, path, _SCHEMA))

    def keep(self, name: str, entry: object) -> None:
        """Add an entry that is about to be lost."""
        newest = {"name": name, "entry": entry}
        items = [newest, *(item for item in self._file.get() or () if item != newest)][:KEPT]
        while items and len(json.dumps(items, separators=(",", ":"))) > MAX_FILE_BYTES:
            items.pop()
        write_json(self._path, items)

    def latest(self, unlike: Mapping[str, object]) -> dict[str, object]:
        """For each name, the newest entry that differs from the one in `unlike`."""
        found: dict[str, object] = {}
        for item in self._file.get() or ():
            name, entry = item["name"], item["entry"]
            if name not in unlike or unlike[name] != entry:
                found.setdefault(name, entry)
        return found
