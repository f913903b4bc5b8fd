"""fomo.log: a line of JSON for every command, refusal and stop."""

import json
import logging
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from fomo_ros.errors import Refusal
from fomo_ros.store.files import locked

MAX_LOG_BYTES = 2_000_000
OLD_LOGS = 3
_TAIL_BYTES = 200_000


class Log:
    """The log of one state folder, which several processes may write at once."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "fomo.log"

    def write(
        self, route: str, result: Mapping[str, Any], targets: Mapping[str, Any] | None = None
    ) -> None:
        """Add a line. A full disk must not fail the command, so that is only reported."""
        entry = {"t": time.time(), "route": route, "targets": targets or {}, "result": result}
        try:
            with locked(self.path):
                self._rotate()
                with self.path.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(_without_nan(entry)) + "\n")
        except Refusal as failure:
            logging.getLogger(__name__).warning("Not logged: %s", failure.text)

    def refusal(self, route: str, refusal: Refusal) -> None:
        """Add a line for a request that failed."""
        self.write(route, {"ok": False, "code": refusal.code.value, "text": refusal.text})

    def tail(self, count: int) -> list[dict[str, Any]]:
        """The last entries, oldest first. Lines that are not entries are passed over."""
        entries = []
        with suppress(OSError), self.path.open("rb") as file:
            file.seek(max(self.path.stat().st_size - _TAIL_BYTES, 0))
            for line in file:
                with suppress(ValueError):
                    entries.append(json.loads(line))
        return [entry for entry in entries if isinstance(entry, dict)][-count:]

    def _rotate(self) -> None:
        # Not logging's own rotating handler, which holds the file open in each process.
        if not self.path.exists() or self.path.stat().st_size < MAX_LOG_BYTES:
            return
        names = [self.path, *(Path(f"{self.path}.{n}") for n in range(1, OLD_LOGS + 1))]
        for newer, older in reversed(list(pairwise(names))):
            if newer.exists():
                newer.replace(older)


def _without_nan(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
