"""The file `locked`, by which `fomo stop --lock` outlasts a restart. Only its presence counts."""

from pathlib import Path

from fomo_ros.store.files import storing, timestamp, write_bytes

FILE = "locked"


def is_locked(folder: Path) -> bool:
    """Whether the arm was left locked. A folder that cannot be looked into counts as locked."""
    try:
        (folder / FILE).lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def store_lock(folder: Path, locked: bool) -> None:
    """Leave the lock, or lift it, for the next driver too."""
    path = folder / FILE
    with storing(path):
        if locked:
            folder.mkdir(parents=True, exist_ok=True)
            path.touch()  # which works on a full disk too
            write_bytes(path, f"Locked at {timestamp()}. `fomo resume` lifts it.\n".encode())
        else:
            path.unlink(missing_ok=True)
