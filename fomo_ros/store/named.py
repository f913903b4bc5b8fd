"""poses.json and motions.json: an owner's named entries, laid over the built-in ones."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from fomo_ros.arm.profile import Profile
from fomo_ros.arm.repertoire import HOME, Motion, Pose
from fomo_ros.errors import Code, Refusal
from fomo_ros.store.builtins import load_builtins
from fomo_ros.store.entries import (
    BadEntry,
    motion_entry,
    parse_motion,
    parse_pose,
    pose_entry,
    printable,
)
from fomo_ros.store.files import locked, read_json, timestamp, write_json
from fomo_ros.vocabulary.limits import NAME, NAME_RULE

_SHOWN = 20  # names, in the refusal of an unknown one

Entry = TypeVar("Entry", Pose, Motion)


@dataclass(frozen=True)
class NamedStore(Generic[Entry]):
    """One such file. A save changes one entry, and leaves all else as it was, usable or not."""

    kind: str
    path: Path
    builtins: Mapping[str, Entry]
    parse: Callable[[Any], Entry]
    dump: Callable[[Entry], dict[str, Any]]
    reserved: str = ""

    def entries(self) -> tuple[dict[str, Entry], dict[str, str]]:
        """Those that can be used, and why each of the others cannot."""
        usable, problems = dict(self.builtins), {}
        for name, stored in self._document().items():
            try:
                usable[name] = self._parsed(name, stored)
            except BadEntry as problem:
                problems[printable(name)[:60]] = printable(problem)
                if name != self.reserved:
                    usable.pop(name, None)
        return usable, problems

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
            earlier = document[name] if isinstance(document.get(name), dict) else {}
            stored = earlier | self.dump(replace(entry, t=timestamp()))
            if not entry.description and isinstance(earlier.get("description"), str):
                stored["description"] = earlier["description"]
            write_json(self.path, document | {name: stored})
        entry = self.parse(stored)
        if name in document:
            return entry, f" It replaced the earlier {self.kind} of that name."
        if name in self.builtins:
            return entry, f" It hides the built-in {name} until it is deleted."
        return entry, ""

    def delete(self, name: str, *, dry_run: bool = False) -> str:
        """Remove a saved entry, and say what came of it."""
        with locked(self.path):
            document = self._document()
            if name not in document:
                if name in self.builtins:
                    raise Refusal(Code.NOT_ALLOWED, f"{name} is built in, and cannot be deleted.")
                return f"No {self.kind} is called {name}, so nothing was deleted."
            if dry_run:
                return f"Dry run: the {self.kind} {name} would be deleted."
            del document[name]
            write_json(self.path, document)
        back = " The built-in one is back." if name in self.builtins else ""
        return f"Deleted the {self.kind} {name}.{back}"

    def _document(self) -> dict[str, Any]:
        return read_json(self.path, {"type": "object"}) or {}

    def _parsed(self, name: str, stored: Any) -> Entry:
        if not NAME.fullmatch(name):
            raise BadEntry(f"its name is not {NAME_RULE}")
        if name == self.reserved:
            raise BadEntry("the name is reserved for the fold")
        return self.parse(stored)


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
