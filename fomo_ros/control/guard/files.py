"""The files that the guard judges by, as they were at one instant."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from fomo_ros.model.calibration import Calibration
from fomo_ros.model.zones import Zones
from fomo_ros.store import zones
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.files import Cached
from fomo_ros.store.gate import check_bench
from fomo_ros.store.yaml_files import MAX_BYTES
from fomo_ros.vocabulary.errors import Refusal

T = TypeVar("T")


@dataclass(frozen=True)
class Files:
    """What each file says, or why it cannot be used."""

    calib: Calibration | Refusal
    zones: Zones | Refusal
    bench: Refusal | None  # None: bench.json opens the gate

    @property
    def calibration(self) -> Calibration | None:
        """The calibration, for those who can do without."""
        return None if isinstance(self.calib, Refusal) else self.calib


class FileReader:
    """For any thread but the guard's. A file is parsed once for each change, damaged or not."""

    def __init__(self, folder: Path, calibration_file: CalibrationFile) -> None:
        self._calibration = calibration_file.load
        self._zones = Cached(folder / zones.FILE, partial(zones.load_zones, folder), MAX_BYTES).get
        self._bench = Cached(folder / "bench.json", partial(check_bench, folder)).get

    def read(self) -> Files:
        """The files as they are now."""
        return Files(_tried(self._calibration), _tried(self._zones), _tried(self._bench))


def usable(content: T | Refusal) -> T:
    """What a file says, unless it cannot be used."""
    if isinstance(content, Refusal):
        raise Refusal(content.code, content.text)
    return content


def _tried(load: Callable[[], T]) -> T | Refusal:
    try:
        return load()
    except Refusal as refusal:
        return Refusal(refusal.code, refusal.text)  # without the frames that hold the file
