"""The driver's files, read and written on another thread so that no cycle waits for a disk."""

import math
import os
from concurrent.futures import Executor, Future

from fomo_ros.model.calibration import Calibration
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.lock import FILE, is_locked, store_lock
from fomo_ros.vocabulary.errors import Refusal

_CALIBRATION_AGE = 0.5  # seconds


class DriverFiles:
    """`calibration` is the last that was read, and `locked` counts from the moment it is set."""

    def __init__(self, calibration_file: CalibrationFile, worker: Executor) -> None:
        self._file, self._worker = calibration_file, worker
        self._folder = calibration_file.path.parent
        self.calibration = calibration_file.load_if_valid()
        self.locked = is_locked(self._folder)
        self._refreshing: Future[Calibration] | None = None
        self._refreshed_at = -math.inf

    def read_calibration(self) -> "Future[Calibration]":
        """Begin to read the file as it is now. For any thread."""
        return self._worker.submit(self._read)

    def refresh(self, now: float) -> None:
        """Keep `calibration` from growing old, and heed a lock whose stop has not reached us."""
        free = self._refreshing is None or self._refreshing.done()
        if free and now - self._refreshed_at > _CALIBRATION_AGE:
            self._worker.submit(self._look_for_lock)
            self._refreshing, self._refreshed_at = self.read_calibration(), now

    def lock(self) -> "Future[None]":
        """Lock now, and begin to store that."""
        self.locked = True
        return self._worker.submit(store_lock, self._folder, True)

    def remove_lock(self) -> "Future[None]":
        """Begin to remove the stored lock. `locked` stays as it is."""
        return self._worker.submit(store_lock, self._folder, False)

    def _look_for_lock(self) -> None:
        if os.path.lexists(self._folder / FILE):
            self.locked = True

    def _read(self) -> Calibration:
        try:
            calibration = self.calibration = self._file.load()
        except Refusal:
            self.calibration = None
            raise
        return calibration
