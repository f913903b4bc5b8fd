"""incidents/ in the state folder: a numpy archive for each, and the oldest make room."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from fomo_ros.recorder.recording import Channel, Recording
from fomo_ros.store.files import damaged, locked, read_bytes, storing, write_bytes
from fomo_ros.vocabulary.codec import encode, structured
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.records import (
    Event,
    Incident,
    IncidentList,
    IncidentRequest,
    IncidentResult,
)

MAX_FOLDER_BYTES = 100_000_000

_MAX_FILE_BYTES = 20_000_000
_NAME = re.compile(r"(\d+)-\d{8}-\d{6}")  # numbered, as the time of day may be set back
_NEAR_PHOTO = 3600.0  # seconds


class Incidents:
    """Those of one state folder."""

    def __init__(self, folder: Path, cap: int = MAX_FOLDER_BYTES) -> None:
        self._folder, self._photos, self._cap = folder / "incidents", folder / "photos", cap

    def save(self, incident: Incident, recording: Recording) -> Incident:
        """Store one, in place of what has its name. One without a name is given the next."""
        with locked(self._folder), storing(self._folder):
            self._folder.mkdir(exist_ok=True)
            stored = self._paths()
            if not incident.name:
                number = _number(stored[0]) + 1 if stored else 1
                when = time.strftime("%Y%m%d-%H%M%S", time.localtime(incident.t))
                incident = replace(incident, name=f"{number:04}-{when}")
            content = _encoded(incident, recording)
            size = len(content) + sum(path.stat().st_size for path in self._folder.iterdir())
            while stored and size > self._cap:
                size -= stored[-1].stat().st_size
                stored.pop().unlink()
            write_bytes(self._folder / f"{incident.name}.npz", content)
        return incident

    def newest(self, limit: int) -> IncidentList:
        """Files that are damaged are passed over."""
        found = []
        for path in self._paths()[:limit]:
            with suppress(Refusal), _archive(path, path) as (_, about):
                found.append(replace(structured(Incident, about["incident"]), name=path.stem))
        return IncidentList(incidents=found)

    def read(self, request: IncidentRequest) -> IncidentResult:
        """One incident, by its name or its number."""
        wanted = request.name.strip().removesuffix(".npz")
        named = (
            path
            for path in self._paths()
            if wanted in ("", path.stem) or wanted.lstrip("0") == str(_number(path))
        )
        path = next(named, None)
        if path is None or (content := read_bytes(path, _MAX_FILE_BYTES)) is None:
            what = f"no incident {wanted[:60]!r}" if wanted else "no incident"
            hint = "" if wanted else " `fomo why --save` makes one of a running host's last 30 s."
            raise Refusal(Code.NOT_FOUND, f"There is {what} in {self._folder}.{hint}")
        incident, recording = decoded(content, path)
        return IncidentResult(
            incident=replace(incident, name=path.stem),
            series=recording.series(request.samples),
            events=recording.events,
            file=content if request.with_file else b"",
            **self._nearest_photo(incident.t),
        )

    def _paths(self) -> list[Path]:
        """Newest first."""
        with storing(self._folder):
            ours = [path for path in self._folder.glob("*.npz") if _NAME.fullmatch(path.stem)]
        return sorted(ours, key=_number, reverse=True)

    def _nearest_photo(self, t: float) -> dict[str, Any]:
        offsets = {}
        for path in self._photos.glob("*.jpg"):
            with suppress(OSError):  # deleted meanwhile
                offsets[path.name] = path.stat().st_mtime - t
        name = min(offsets, key=lambda name: abs(offsets[name]), default="")
        near = name and abs(offsets[name]) < _NEAR_PHOTO
        return {"photo": name, "photo_t": offsets[name]} if near else {}


def decoded(content: bytes, path: Path) -> tuple[Incident, Recording]:
    """What a file holds. `path` is for the message if it is damaged."""
    with _archive(BytesIO(content), path) as (arrays, about):
        times, joints = arrays["times"], tuple(about["joints"])
        values = np.stack([arrays[channel.name.lower()] for channel in Channel], axis=-1)
        if values.shape[:2] != (len(times), len(joints)):
            raise ValueError("its arrays differ in size")
        events = [structured(Event, event) for event in about["events"]]
        recording = Recording(joints, times, values, arrays["target_times"], events)
        return structured(Incident, about["incident"]), recording


def _encoded(incident: Incident, recording: Recording) -> bytes:
    about = {"incident": incident, "joints": recording.joints, "events": recording.events}
    arrays: dict[str, Any] = {channel.name.lower(): recording[channel] for channel in Channel}
    np.savez_compressed(
        content := BytesIO(),
        about=encode(about).decode(),
        times=recording.times,
        target_times=recording.target_times,
        **arrays,
    )
    return content.getvalue()


@contextmanager
def _archive(source: Path | BytesIO, path: Path) -> Iterator[tuple[Any, Any]]:
    try:
        with np.load(source) as arrays:
            yield arrays, json.loads(str(arrays["about"]))
    except Exception as error:  # zipfile, zlib, numpy and json each have their own
        raise damaged(path, "it is no archive of an incident") from error


def _number(path: Path) -> int:
    return int(path.stem.partition("-")[0])
