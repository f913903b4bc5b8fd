"""The photos of a state folder, and where the camera was for the last one."""

import dataclasses
import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fomo_ros.store.files import locked, read_json, storing, write_bytes, write_json
from fomo_ros.vocabulary.errors import Code, Refusal

_NUMBERS = {"type": "array", "items": {"type": "number", "minimum": -1e6, "maximum": 1e6}}
_VIEW = {
    "type": "object",
    "required": ["photo", "size", "matrix", "joints_deg", "problem"],
    "properties": {
        "photo": {"type": "string"},
        "size": _NUMBERS | {"minItems": 2, "maxItems": 2},
        "matrix": _NUMBERS | {"minItems": 9, "maxItems": 9},
        "joints_deg": _NUMBERS,
        "problem": {"type": "string"},
        "source": {"type": "string"},
    },
}


@dataclass(frozen=True)
class View:
    """What it takes to turn a photo's pixel into a direction."""

    size: Sequence[int]  # width, height
    matrix: Sequence[float]  # CameraInfo's k
    joints_deg: Sequence[float]
    problem: str  # why its pixels cannot be aimed at; empty if they can
    source: str = ""  # the camera


class Photos:
    """The view is in a file because each command of the CLI may start a bridge of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "photos"
        self._last = folder / "last-photo.json"

    def save(self, jpeg: bytes, view: View) -> Path:
        """Store a photo under a name that no other has."""
        second = time.strftime("%Y%m%d-%H%M%S")
        names = itertools.chain([second], (f"{second}_{n:02}" for n in itertools.count(2)))
        with locked(self._last), storing(self._folder):
            self._folder.mkdir(exist_ok=True)
            paths = (self._folder / f"{name}.jpg" for name in names)
            path = next(path for path in paths if not path.exists())
            write_bytes(path, jpeg)
            write_json(self._last, {"photo": path.name, **dataclasses.asdict(view)})
        return path

    def last(self) -> tuple[str, View]:
        """The name and the view of the newest photo."""
        stored = read_json(self._last, _VIEW)
        if stored is None:
            raise Refusal(Code.NOT_FOUND, "pixel: there is no photo yet. Take one first.")
        names = {field.name for field in dataclasses.fields(View)}
        return stored["photo"], View(**{name: stored[name] for name in names & set(stored)})

    @property
    def any_taken(self) -> bool:
        """Whether there is a last photo."""
        return self._last.exists()

    def path(self, name: str) -> Path:
        """Where a photo is kept."""
        return self._folder / Path(name).name

    def read(self, name: str) -> bytes:
        """A photo's JPEG."""
        try:
            return self.path(name).read_bytes()
        except OSError as error:
            raise Refusal(Code.NOT_FOUND, f"The photo {name} cannot be read: {error}.") from None

    def last_view(self) -> View:
        """The view of the newest photo, if the head can be aimed at its pixels."""
        photo, view = self.last()
        if view.problem:
            raise Refusal(
                Code.NO_CAMERA,
                f"look_at.pixel: the last photo, {photo}, cannot be aimed by, since "
                f"{view.problem}. Take another with the head's camera while the arm is still.",
            )
        return view
