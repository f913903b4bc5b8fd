"""webcam.json: where the fingertip was seen in some photos, which gives the webcam's place."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fomo_ros.model.profile import Profile
from fomo_ros.store.files import Schema, damaged, read_json, storing, write_json

FILE = "webcam.json"
MAX_MARKS = 40


@dataclass(frozen=True)
class Mark:
    """It holds angles and not a point, so that it stays true when the zeros are fitted anew."""

    photo: str
    size: Sequence[int]  # of the photo
    pixel: Sequence[float]
    joints_deg: Sequence[float]
    offsets: Sequence[int | None]  # the servos' homing offsets, on which the angles depend


class MarksFile:
    """The marks of one state folder. Change them under `locked(path)`."""

    def __init__(self, folder: Path, profile: Profile) -> None:
        self.path = folder / FILE
        joints = len(profile.joints)
        fields = {
            "photo": {"type": "string"},
            "size": _list(2, {"type": "integer", "minimum": 1, "maximum": 100_000}),
            "pixel": _list(2, {"type": "number"}),
            "joints_deg": _list(joints, {"type": "number"}),
            "offsets": _list(joints, {"type": ["integer", "null"]}),
        }
        self._fields = list(fields)
        mark = {"type": "object", "required": self._fields, "properties": fields}
        marks = {"type": "array", "maxItems": MAX_MARKS, "items": mark}
        self._schema = {"type": "object", "required": ["marks"], "properties": {"marks": marks}}

    def load(self) -> list[Mark]:
        """The marks, oldest first."""
        entries = (read_json(self.path, self._schema) or {"marks": []})["marks"]
        marks = [Mark(*(entry[field] for field in self._fields)) for entry in entries]
        for index, mark in enumerate(marks):
            if not all(abs(number) < 1e6 for number in (*mark.pixel, *mark.joints_deg)):
                raise damaged(self.path, f"at marks.{index}, a number is NaN or far too large")
        return marks

    def save(self, marks: Sequence[Mark]) -> None:
        """Replace them all."""
        write_json(self.path, {"marks": list(map(asdict, marks))})

    def forget(self) -> None:
        """Move the file aside, damaged or not."""
        with storing(self.path):
            if self.path.exists():
                self.path.replace(self.path.with_name(f"{FILE}.bak"))


def _list(length: int, item: Schema) -> Schema:
    return {"type": "array", "minItems": length, "maxItems": length, "items": item}
