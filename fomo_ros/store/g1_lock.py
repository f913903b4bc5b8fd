"""The file whose presence keeps a G1 locked across restarts of its gate."""

from pathlib import Path

from fomo_ros.store.files import storing, timestamp, write_json


class G1LockFile:
    """Only the gate writes it. A simulated robot has its own, so its resume frees no real one."""

    def __init__(self, folder: Path, *, simulated: bool) -> None:
        self.path = folder / ("g1-sim-locked.json" if simulated else "g1-locked.json")

    def is_locked(self) -> bool:
        """True whatever the file holds, and if its folder cannot be searched."""
        try:
            self.path.lstat()
        except OSError as error:
            return not isinstance(error, FileNotFoundError | NotADirectoryError)
        return True

    def save(self, locked: bool) -> None:
        """Write the file, or remove it."""
        with storing(self.path):
            if locked:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                write_json(self.path, {"locked": timestamp()})
            elif self.is_locked():
                self.path.unlink()
