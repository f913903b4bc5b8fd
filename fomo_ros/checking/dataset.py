"""A LeRobot data set's folder (v2.0 to v3.0), read an episode at a time."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from arro3.core import Array, DataType, list_flatten, list_offsets
from arro3.io import read_parquet
from numpy.typing import NDArray

from fomo_ros.lerobot.units import MOTORS
from fomo_ros.model.profile import Angles
from fomo_ros.store.files import read_json, storing
from fomo_ros.vocabulary.errors import Code, Refusal

ACTION, STATE = "action", "observation.state"
MAX_EPISODE_S = 4 * 3600.0

_VERSIONS = ("v2.0", "v2.1", "v3.0")
_LONGEST_GAP = 10.0  # seconds between frames: timestamps with more are not in seconds
_ABSURD = 1e9
_LFS, _PARQUET = b"version https://git-lfs", b"PAR1"
_BATCH = 256  # rows; a data set without videos has its pictures in them
_JOINT = re.compile(rf"(.*?)({'|'.join(MOTORS)})(\.pos)?", re.IGNORECASE)
_FEATURE = {
    "type": "object",
    "required": ["shape"],
    "properties": {"shape": {"type": "array", "minItems": 1, "items": {"type": "integer"}}},
}
_INFO = {
    "type": "object",
    "required": ["codebase_version"],
    "properties": {
        "fps": {"type": "number", "minimum": 0.1, "maximum": 1000},
        "robot_type": {"type": ["string", "null"]},
        "total_episodes": {"type": "integer"},
        "total_frames": {"type": "integer"},
        "features": {"type": "object", "properties": {ACTION: _FEATURE, STATE: _FEATURE}},
    },
    "if": {"properties": {"codebase_version": {"enum": list(_VERSIONS)}}},
    "then": {"required": ["fps", "features"]},
}


@dataclass(frozen=True, eq=False)
class Episode:
    """Values are as recorded, by arm, frame and joint. What is missing is NaN."""

    index: int
    times: Angles  # seconds from its start
    actions: Angles
    states: Angles


class Dataset:
    """Only `meta/info.json` and `data/` are read."""

    def __init__(self, folder: Path) -> None:
        self.folder, info = folder, _read_info(folder)
        self.version: str = info["codebase_version"]
        self.robot_type: str = info.get("robot_type") or ""
        self.fps = float(info["fps"])
        self.listed_episodes: int | None = info.get("total_episodes")
        self.listed_frames: int | None = info.get("total_frames")
        features = info["features"]
        for column in (ACTION, STATE):
            if column not in features:
                known = ", ".join(features)[:200] or "none"
                raise _foreign(folder, f"it has no {column!r}. Its features: {known}")
        self._widths = {column: int(features[column]["shape"][-1]) for column in (ACTION, STATE)}
        self._places = {column: self._find_arms(column, features) for column in (ACTION, STATE)}
        self.arms = tuple(self._places[ACTION])  # what their joints' names begin with
        if len(self._places[STATE]) != len(self.arms):
            raise _foreign(folder, f"{ACTION!r} and {STATE!r} are of different arms")
        names = _flat(features[ACTION].get("names"))
        self.has_suffix = any(name.lower().endswith(".pos") for name in names)
        with storing(folder):
            found = (folder / "data").rglob("*.parquet")
            self._files = sorted(file for file in found if not file.name.startswith("."))
        if not self._files:
            raise _damaged(folder, "there is no .parquet file under data/")

    def episodes(self) -> Iterator[Episode]:
        """Each in turn. One may span row groups and files."""
        seen: set[int] = set()
        for index, group in groupby(self._pieces(), key=lambda piece: piece.index):
            if index in seen:
                raise _damaged(self.folder, f"episode {index} is stored in two places")
            seen.add(index)
            pieces = list(group)
            times = self._times(np.concatenate([piece.times for piece in pieces]))
            if times[-1] > MAX_EPISODE_S:
                raise Refusal(
                    Code.NOT_ALLOWED,
                    f"Episode {index} of {self.folder} lasts {times[-1] / 3600:.1f} hours; the "
                    f"limit is {MAX_EPISODE_S / 3600:.0f}.",
                )
            actions = np.concatenate([piece.actions for piece in pieces], axis=1)
            states = np.concatenate([piece.states for piece in pieces], axis=1)
            yield Episode(index, times, actions, states)
        if not seen:
            raise _damaged(self.folder, "its files hold no frame")

    def _find_arms(self, column: str, features: dict[str, Any]) -> dict[str, list[int]]:
        """Where each arm's joints stand in a column, left first. Other values are passed over."""
        names, width = _flat(features[column].get("names")), self._widths[column]
        if len(names) != width:
            sides = {len(MOTORS): [""], 2 * len(MOTORS): ["left_", "right_"]}.get(width, [])
            names = [side + motor for side in sides for motor in MOTORS]
        arms: dict[str, dict[str, int]] = {}
        for place, name in enumerate(names):
            if match := _JOINT.fullmatch(name.strip()):
                arms.setdefault(match[1].lower(), {})[match[2].lower()] = place
        whole = sorted(side for side, joints in arms.items() if len(joints) == len(MOTORS))
        if not 1 <= len(whole) <= 2:
            has = ", ".join(names)[:200] or f"{width} values without names"
            raise _foreign(
                self.folder, f"one arm or two have {', '.join(MOTORS)}, and {column!r} has {has}"
            )
        return {
            side if len(whole) > 1 else "": [arms[side][motor] for motor in MOTORS]
            for side in whole
        }

    def _pieces(self) -> Iterator[Episode]:
        for file in self._files:
            for indexes, times, actions, states in self._batches(file):
                ends = [0, *(np.flatnonzero(np.diff(indexes)) + 1), len(indexes)]
                for first, last in pairwise(ends):
                    rows = slice(first, last)
                    yield Episode(
                        int(indexes[first]), times[rows], actions[:, rows], states[:, rows]
                    )

    def _batches(self, file: Path) -> Iterator[tuple[Angles, Angles, Angles, Angles]]:
        _check_whole(file)
        try:
            reader = read_parquet(file, batch_size=_BATCH)
            columns = reader.schema.names
            if missing := {ACTION, STATE, "episode_index"} - set(columns):
                raise ValueError(f"it has no column {min(missing)!r}")
            for batch in reader:
                indexes = _numbers(batch["episode_index"])
                if not np.isfinite(indexes).all():
                    raise ValueError("a frame has no episode_index")
                timed = "timestamp" in columns
                times = _numbers(batch["timestamp"]) if timed else indexes * np.nan
                actions, states = (self._joints(batch[name], name) for name in (ACTION, STATE))
                yield indexes, times, actions, states
        except (GeneratorExit, KeyboardInterrupt):
            raise
        except BaseException as error:  # the reader panics, and a panic is no Exception
            raise _damaged(file, " ".join(str(error).split())[:200].rstrip(".")) from error

    def _joints(self, lists: Array, column: str) -> Angles:
        width = self._widths[column]
        lists = lists.cast(DataType.list(DataType.float64()))
        lengths = np.diff(list_offsets(lists).to_numpy())
        if odd := set(lengths.tolist()) - {0, width}:
            raise ValueError(f"{column!r} has {min(odd)} values, and meta/info.json says {width}")
        rows = np.full((len(lengths), width), np.nan)
        rows[lengths > 0] = _numbers(list_flatten(lists)).reshape(-1, width)
        rows[np.abs(rows) > _ABSURD] = np.nan
        return np.stack([rows[:, places] for places in self._places[column].values()])

    def _times(self, stamps: Angles) -> Angles:
        """Its timestamps, if they can be seconds; otherwise as the frame rate has it."""
        gaps = np.diff(stamps)
        if len(gaps) and ((gaps >= 0) & (gaps <= _LONGEST_GAP)).all() and gaps.any():
            since_start: Angles = stamps - stamps[0]
            return since_start
        return np.linspace(0, (len(stamps) - 1) / self.fps, len(stamps), dtype=np.float64)


def _read_info(folder: Path) -> dict[str, Any]:
    with storing(folder):
        if not folder.is_dir():
            raise Refusal(
                Code.NOT_FOUND,
                f"{folder} is no folder. Give that of a LeRobot data set; those that you have "
                "recorded are under ~/.cache/huggingface/lerobot.",
            )
    info: dict[str, Any] | None = read_json(folder / "meta" / "info.json", _INFO)
    if info is None:
        inner = sorted(folder.glob("*/meta/info.json"))
        hint = f" Did you mean {inner[0].parents[1]}?" if inner else ""
        text = f"{folder} is not a LeRobot data set: it has no meta/info.json.{hint}"
        raise Refusal(Code.NOT_FOUND, text)
    if info["codebase_version"] not in _VERSIONS:
        raise Refusal(
            Code.NOT_ALLOWED,
            f"{folder} is in LeRobot's format {info['codebase_version']!r:.20}. The formats that "
            f"can be checked: {', '.join(_VERSIONS)}.",
        )
    if math.isnan(info["fps"]):  # which passes any bound of a schema
        raise _damaged(folder / "meta" / "info.json", "fps is not a number")
    return info


def _flat(names: object) -> list[str]:
    """Names are a list, or a mapping such as {"motors": [...]}."""
    if isinstance(names, dict):
        return _flat(list(names.values()))
    if isinstance(names, Sequence) and not isinstance(names, str):
        return [name for each in names for name in _flat(each)]
    return [names] if isinstance(names, str) else []


def _numbers(values: Array) -> NDArray[np.float64]:
    if DataType.is_list(values.type) or DataType.is_fixed_size_list(values.type):
        values = list_flatten(values)
    values = values.cast(DataType.float64())
    return np.array(values.to_pylist() if values.null_count else values.to_numpy(), dtype=float)


def _check_whole(file: Path) -> None:
    """Name what a download commonly leaves behind."""
    with storing(file), file.open("rb") as content:
        if content.read(len(_LFS)) == _LFS:
            raise _damaged(file, "it is a pointer of Git LFS, not the data. Run `git lfs pull`")
        content.seek(max(file.stat().st_size - len(_PARQUET), 0))
        if content.read() != _PARQUET:
            raise _damaged(file, "it was cut short, as when a recording or a download is killed")


def _damaged(path: Path, reason: str) -> Refusal:
    return Refusal(Code.DAMAGED_FILE, f"{path} is damaged: {reason}.")


def _foreign(folder: Path, reason: str) -> Refusal:
    return Refusal(Code.NOT_ALLOWED, f"{folder} is no recording of an SO arm's joints: {reason}.")
