"""fomo.log: a line of JSON for every command, refusal and stop.

A thread does the writing, so that no stop waits for the file's lock or for the disk.
"""

import atexit
import json
import logging
import math
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from fomo_ros.store.entries import printable
from fomo_ros.store.files import locked
from fomo_ros.system import when_free
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import LogEntry

MAX_LOG_BYTES = 2_000_000
OLD_LOGS = 3
MAX_WAITING = 2000  # lines; more than these are dropped, and counted
_BRIEFLY = 1.0  # seconds that a reader, or a process that ends, waits for the lines
_TAIL_BYTES = 600_000

_logger = logging.getLogger(__name__)


class Log:
    """The log of one state folder, which several processes may write at once."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "fomo.log"
        _writer.start()

    def write(
        self, route: str, result: Mapping[str, object], targets: Mapping[str, object] | None = None
    ) -> None:
        """Add a line, without waiting. One that cannot be stored is only reported."""
        entry = {"t": time.time(), "route": route, "targets": targets or {}, "result": result}
        _writer.add(self.path, json.dumps(_without_nan(entry)).encode() + b"\n")

    def refusal(self, route: str, refusal: Refusal) -> None:
        """Add a line for a request that failed."""
        self.write(route, {"ok": False, "code": refusal.code.value, "text": refusal.text})

    @staticmethod
    def flush(timeout: float = 30.0) -> bool:
        """Wait until this process's lines, of every folder, are written. False if they are not."""
        return _writer.flush(timeout)

    def tail(self, count: int) -> list[dict[str, Any]]:
        """The last entries, oldest first. Lines that are not entries are passed over."""
        self.flush(_BRIEFLY)
        entries: list[dict[str, Any]] = []
        for path in (self.path, Path(f"{self.path}.1")):
            entries += islice(_backwards(path), count - len(entries))
        return entries[::-1]

    def entries(self, count: int) -> list[LogEntry]:
        """The same, as front ends show them."""
        return list(filter(None, map(_entry, self.tail(count))))


class _Writer:
    """The thread that writes all of a process's lines, in their order."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Path, bytes] | threading.Event] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="log", daemon=True)
        self._unstarted = threading.Semaphore()
        self._dropped = 0

    def start(self) -> None:
        if self._unstarted.acquire(blocking=False):
            self._thread.start()
            atexit.register(self.flush, _BRIEFLY)

    def add(self, path: Path, line: bytes) -> None:
        if self._queue.qsize() < MAX_WAITING:
            self._queue.put((path, line))
        else:
            self._dropped += 1

    def flush(self, timeout: float) -> bool:
        self.start()
        if self._queue.qsize() >= 2 * MAX_WAITING:  # flushes pile up too, on a disk that hangs
            return False
        self._queue.put(reached := threading.Event())
        return reached.wait(timeout)

    def _run(self) -> None:
        while True:
            item = self._queue.get()
            if isinstance(item, threading.Event):
                item.set()
                continue
            try:
                _append(*item)
            except Refusal as failure:
                _logger.warning("Not logged: %s", failure.text)
            if dropped := self._dropped:
                self._dropped -= dropped
                _logger.warning("Not logged: %d lines, while %s was held up.", dropped, item[0])


_writer = _Writer()


def _backwards(path: Path) -> Iterator[dict[str, Any]]:
    content = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
                content = file.read(2 * _TAIL_BYTES)
    for line in reversed(content.splitlines()):
        with suppress(ValueError, RecursionError):
            if isinstance(entry := json.loads(line), dict):
                yield entry


def _entry(line: dict[str, Any]) -> LogEntry | None:
    result, when = line.get("result"), line.get("t")
    if not (isinstance(result, dict) and isinstance(when, int | float) and 0 <= when < 1e11):
        return None
    text = printable(result.get("text") or result.get("error") or result.get("path"))
    route, code = printable(line.get("route")), printable(result.get("code"))
    ok, caller = result.get("ok") is not False, printable(result.get("caller"))
    entry = LogEntry(when, route, ok, code, text, caller=caller)
    with suppress(LookupError, TypeError, ValueError, OverflowError):  # most have no pose
        pose = [float(degrees) for degrees in result["refused_deg"]]
        links = [*map(printable, result.get("refused_links", ()))]
        if all(map(math.isfinite, pose)):
            entry = replace(entry, refused_deg=pose, refused_links=links)
    return entry


def _append(path: Path, line: bytes) -> None:
    with locked(path):
        if path.exists() and not path.is_file():
            raise Refusal(Code.STORAGE, f"{path} is not a file.")
        _rotate(path)
        with path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a full disk tore the last line
                    line = b"\n" + line
            file.write(line)


def _rotate(path: Path) -> None:
    # Not logging's own rotating handler, which holds the file open in each process.
    if not path.exists() or path.stat().st_size < MAX_LOG_BYTES:
        return
    names = [path, *(Path(f"{path}.{n}") for n in range(1, OLD_LOGS + 1))]
    for newer, older in reversed(list(pairwise(names))):
        if newer.exists():
            when_free(partial(newer.replace, older))


def _without_nan(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
