"""Reading and writing files so that a damaged one is named and nothing is lost."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock
from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

from fomo_ros.errors import Code, Refusal

MAX_FILE_BYTES = 4_000_000
LOCK_TIMEOUT = 20.0  # seconds

Schema = Mapping[str, Any]


def timestamp() -> str:
    """Now, as the stored files write it."""
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def damaged(path: Path, reason: str) -> Refusal:
    """The refusal for a file that cannot be used."""
    return Refusal(
        Code.DAMAGED_FILE,
        f"{path} is damaged: {reason}. It was left as it is; mend it or move it aside.",
    )


def read_json(path: Path, schema: Schema) -> Any:
    """A JSON file's document, or None if there is no such file."""
    return _read(path, schema, partial(json.loads, object_pairs_hook=_without_repeats))


def read_yaml(path: Path, schema: Schema) -> Any:
    """A YAML file's document, or None if there is no such file."""
    return _read(path, schema, yaml.safe_load)


def write_json(path: Path, document: object) -> None:
    """Replace a file whole, or not at all. Call it under `locked`."""
    text = json.dumps(document, indent=1).encode()
    if len(text) > MAX_FILE_BYTES:
        raise Refusal(
            Code.STORAGE, f"{path} would pass {MAX_FILE_BYTES:,} bytes. Delete some entries first."
        )
    write_bytes(path, text)


def write_bytes(path: Path, content: bytes) -> None:
    """Replace a file whole, or not at all. Call it under `locked`."""
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".{path.name}.draft")
    with storing(path):
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other threads and processes from changing a file. Its folder is made if need be."""
    with storing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(str(path.with_name(f".{path.name}.lock")), timeout=LOCK_TIMEOUT):
            yield


@contextmanager
def storing(path: Path) -> Iterator[None]:
    """Turn the system's failures into a refusal that names the file."""
    try:
        yield
    except (FileExistsError, NotADirectoryError) as error:
        raise Refusal(
            Code.STORAGE, f"Cannot use {path}: a file stands where its folder should be."
        ) from error
    except OSError as error:
        raise Refusal(Code.STORAGE, f"Cannot use {path}: {error.strerror or error}.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The parser would keep the last of a repeated key, and the next save would lose the first."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key {key[:60]!r} stands twice")
    return mapping


def _read(path: Path, schema: Schema, parse: Callable[[bytes], Any]) -> Any:
    with storing(path):
        try:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
        except FileNotFoundError:
            return None
    if len(content) > MAX_FILE_BYTES:
        raise damaged(path, f"it is larger than {MAX_FILE_BYTES:,} bytes")
    try:
        document = parse(content)  # given bytes, both parsers see to BOMs and UTF-16
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise damaged(path, " ".join(str(error).split())[:200]) from error
    if mistake := best_match(Draft7Validator(schema).iter_errors(document)):
        field = ".".join(map(str, mistake.absolute_path)) or "the top level"
        raise damaged(path, f"at {field}, {mistake.message[-200:]}")
    return document
