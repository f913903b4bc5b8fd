"""Entries that were replaced or deleted, in a file of their own that no other program reads."""

import json
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from fomo_ros.store.files import MAX_FILE_BYTES, Cached, read_json, storing, write_json
from fomo_ros.vocabulary.errors import Code, Refusal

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
        items = [newest, *(item for item in self._items_to_keep() if item != newest)][:KEPT]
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

    def _items_to_keep(self) -> list[object]:
        """A damaged file is moved aside, so that it bars no save and is not lost."""
        try:
            return list(self._file.get() or ())
        except Refusal as refusal:
            if refusal.code is not Code.DAMAGED_FILE:
                raise
        with storing(self._path):
            self._path.rename(f"{self._path}.damaged-{time.time_ns()}")
        return []
