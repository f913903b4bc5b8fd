"""poses.json and motions.json: an owner's named entries, laid over the built-in ones."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from fomo_ros.model.profile import Profile
from fomo_ros.model.repertoire import HOME, Motion, Pose
from fomo_ros.store.builtins import load_builtins
from fomo_ros.store.entries import (
    BadEntry,
    motion_entry,
    parse_motion,
    parse_pose,
    pose_entry,
    printable,
)
from fomo_ros.store.files import Cached, locked, read_json, timestamp, write_json
from fomo_ros.store.trash import Trash
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import NAME, NAME_RULE

_SHOWN = 20  # names, in the refusal of an unknown one

Entry = TypeVar("Entry", Pose, Motion)


class NamedStore(Generic[Entry]):
    """One such file. A save changes one entry, and leaves all else as it was, usable or not."""

    def __init__(
        self,
        kind: str,
        path: Path,
        builtins: Mapping[str, Entry],
        parse: Callable[[object], Entry],
        dump: Callable[[Entry], dict[str, object]],
        reserved: str = "",
    ) -> None:
        self.kind, self.path, self.reserved = kind, path, reserved
        self.builtins: Mapping[str, Entry] = builtins
        self.parse: Callable[[object], Entry] = parse
        self.dump: Callable[[Entry], dict[str, object]] = dump
        self._trash = Trash(path.with_suffix(".trash.json"))
        self._file = Cached(path, partial(read_json, path, {"type": "object"}))
        self._entries: Cached[tuple[dict[str, Entry], dict[str, str]]] = Cached(path, self._sort)

    def entries(self) -> tuple[Mapping[str, Entry], Mapping[str, str]]:
        """Those that can be used, and why each of the others cannot."""
        return self._entries.get()

    def get(self, name: str) -> Entry:
        """The entry of this name, or a refusal."""
        document = self._document()
        if name in document and name != self.reserved:
            try:
                return self._parsed(name, document[name])
            except BadEntry as problem:
                raise Refusal(
                    Code.DAMAGED_FILE,
                    f"The {self.kind} {name} in {self.path} cannot be used: {printable(problem)}. "
                    "Mend it there, save it anew or delete it.",
                ) from None
        if name in self.builtins:
            return self.builtins[name]
        names = list(filter(NAME.fullmatch, {**self.builtins, **document}))
        near = difflib.get_close_matches(name.lower(), names, n=1)
        known = ", ".join(names[:_SHOWN]) + (" and more" if names[_SHOWN:] else "")
        hint = f"Did you mean {near[0]}?" if near else f"There are {known}."
        raise Refusal(Code.NOT_FOUND, f"No {self.kind} is called {name}. {hint}")

    def check_name(self, name: str) -> None:
        """Refuse now what a save under this name would refuse later."""
        if name.lower() == self.reserved:
            raise Refusal(
                Code.NOT_ALLOWED,
                f"name: {self.reserved} is reserved for the fold. Choose another name, or "
                "calibrate to move the fold.",
            )
        self._document()

    def save(self, name: str, entry: Entry) -> tuple[Entry, str]:
        """Store an entry. Returns it as stored, and a remark on what it replaced."""
        self.check_name(name)
        with locked(self.path):
            document = self._document()
            earlier = found if isinstance(found := document.get(name), dict) else {}
            stored = earlier | self.dump(replace(entry, t=timestamp()))
            if not entry.description and isinstance(earlier.get("description"), str):
                stored["description"] = earlier["description"]
            elif entry.description.isspace():
                stored["description"] = ""
            entry = self.parse(stored)
            self._write(name, {**document, name: stored})
        if name in document:
            return entry, f" It replaced the earlier {self.kind} of that name."
        if name in self.builtins:
            return entry, f" It hides the built-in {name} until it is deleted."
        return entry, ""

    def delete(self, name: str, *, dry_run: bool = False) -> str:
        """Remove a saved entry, by the name that `entries` gives it, and say what came of it."""
        with locked(self.path):
            document = self._document()
            key = _key(name, document)
            if key is None:
                if name in self.builtins:
                    raise Refusal(Code.NOT_ALLOWED, f"{name} is built in, and cannot be deleted.")
                return f"No {self.kind} is called {_listed(name)}, so nothing was deleted."
            if dry_run:
                return f"Dry run: the {self.kind} {_listed(key)} would be deleted."
            self._write(key, {other: kept for other, kept in document.items() if other != key})
        back = " The built-in one is back." if name in self.builtins else ""
        return f"Deleted the {self.kind} {_listed(key)}.{back}"

    def restorable(self) -> list[str]:
        """The names that `restore` has something for, the latest change first."""
        document = self._document()
        try:
            return [_listed(name) for name in self._trash.latest(unlike=document)]
        except Refusal:  # `restore` says why
            return []

    def restore(self, name: str, *, dry_run: bool = False) -> str:
        """Undo the last replacement or deletion of an entry. Restoring again undoes that."""
        with locked(self.path):
            document = self._document()
            earlier = self._trash.latest(unlike=document)
            key = _key(name, earlier)
            if key is None:
                raise Refusal(
                    Code.NOT_FOUND, f"No earlier {self.kind} called {_listed(name)} is kept."
                )
            if dry_run:
                return f"Dry run: the earlier {self.kind} {_listed(key)} would be restored."
            self._write(key, {**document, key: earlier[key]})
        swap = " Restore it again for the one that it replaced." if key in document else ""
        return f"Restored the earlier {self.kind} {_listed(key)}.{swap}"

    def _document(self) -> Mapping[str, object]:
        return self._file.get() or {}

    def _write(self, name: str, document: Mapping[str, object]) -> None:
        if name in (before := self._document()):
            self._trash.keep(name, before[name])
        write_json(self.path, document)

    def _sort(self) -> tuple[dict[str, Entry], dict[str, str]]:
        usable, problems = dict(self.builtins), {}
        for name, stored in self._document().items():
            try:
                usable[name] = self._parsed(name, stored)
            except BadEntry as problem:
                problems[_listed(name)] = printable(problem)
                if name != self.reserved:
                    usable.pop(name, None)
        return usable, problems

    def _parsed(self, name: str, stored: object) -> Entry:
        if not NAME.fullmatch(name):
            raise BadEntry(f"its name is not {NAME_RULE}")
        if name == self.reserved:
            raise BadEntry("the name is reserved for the fold")
        return self.parse(stored)


def _listed(name: str) -> str:
    """A name as lists show it, which differs only if it is invalid."""
    return printable(name)[:60] or '""'


def _key(name: str, stored: Mapping[str, object]) -> str | None:
    return name if name in stored else next((key for key in stored if _listed(key) == name), None)


def open_stores(folder: Path, profile: Profile) -> tuple[NamedStore[Pose], NamedStore[Motion]]:
    """The poses and the motions of one state folder."""
    builtins = load_builtins(profile)
    poses = NamedStore(
        "pose",
        folder / "poses.json",
        builtins.poses,
        partial(parse_pose, profile=profile),
        partial(pose_entry, profile=profile),
        reserved=HOME,
    )
    parse = partial(parse_motion, profile=profile)
    return poses, NamedStore(
        "motion", folder / "motions.json", builtins.motions, parse, motion_entry
    )
