"""Reading and writing files so that a damaged one is named and nothing is lost."""

import json
import os
import shutil
import stat
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timezone
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Generic, TypeVar

import yaml

from fomo_ros.system import when_free
from fomo_ros.vocabulary.errors import Code, Refusal

MAX_FILE_BYTES = 4_000_000
LOCK_TIMEOUT = 20.0  # seconds

Schema = Mapping[str, object]
T = TypeVar("T")


class Cached(Generic[T]):
    """What `load` makes of a file, or its refusal, worked out once for each change of the file.

    Every caller gets the same value, so none may change it.
    """

    def __init__(self, path: Path, load: Callable[[], T], limit: int = MAX_FILE_BYTES) -> None:
        self._path, self._load, self._limit = path, load, limit
        self._last: tuple[object, T | Refusal] | None = None

    def get(self) -> T:
        """The value for the file as it is now."""
        try:
            # The content too, as two saves within one tick of the kernel's clock share a time.
            version = (self._path.stat().st_ctime_ns, read_bytes(self._path, self._limit))
        except (OSError, Refusal):
            return self._load()  # which has nothing to parse, and words the failure
        last = self._last
        if last is None or last[0] != version:
            try:
                last = (version, self._load())
            except Refusal as refusal:
                if refusal.code is Code.STORAGE:
                    raise  # the system's failure may pass while the file stays as it is
                last = (version, Refusal(refusal.code, refusal.text))
            self._last = last
        if isinstance(outcome := last[1], Refusal):
            raise Refusal(outcome.code, outcome.text)
        return outcome


def timestamp() -> str:
    """Now, as the stored files write it."""
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def damaged(path: Path, reason: str) -> Refusal:
    """The refusal for a file that cannot be used."""
    return Refusal(
        Code.DAMAGED_FILE,
        f"{path} is damaged: {reason}. It was left as it is; mend it or move it aside.",
    )


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """A file's content, or None if there is no such file. One past `limit` is not read."""
    with storing(path):
        try:
            status = when_free(path.stat)
            if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
                raise damaged(path, "it is a folder, a pipe or a device, not a file")
            if status.st_size <= limit:
                with when_free(lambda: path.open("rb")) as file:
                    if len(content := file.read(limit + 1)) <= limit:
                        return content
        except FileNotFoundError:
            return None
    raise damaged(path, f"it is larger than {limit:,} bytes")


def read_document(
    path: Path, schema: Schema, parse: Callable[[bytes], object], limit: int = MAX_FILE_BYTES
) -> Any:
    """What `parse` finds in a file, if that fits the schema; None if there is no such file."""
    content = read_bytes(path, limit)
    if content is None:
        return None
    try:
        document = parse(content)  # given bytes, the parsers see to BOMs and UTF-16
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise damaged(path, " ".join(str(error).split())[:200]) from error
    if mistake := first_mistake(document, schema):
        raise damaged(path, mistake)
    return document


def first_mistake(document: Any, schema: Schema) -> str:
    """Where and how a parsed document first departs from a schema; empty if it does not.

    Keywords are tried in their order, so `maxItems` before `items` refuses a long list at once.
    """
    from jsonschema import Draft7Validator  # slow to import, and a supervisor seldom reads a file
    from jsonschema.exceptions import best_match

    mistake = best_match(islice(Draft7Validator(schema).iter_errors(document), 1))
    if mistake is None:
        return ""
    reason = mistake.message[-200:]
    if mistake.validator == "maxItems":
        reason = f"there are {len(mistake.instance)} and the limit is {mistake.validator_value}"
    field = ".".join(map(str, mistake.absolute_path)) or "the top level"
    return f"at {field[:120]}, {reason}"


def read_json(path: Path, schema: Schema) -> Any:
    """A JSON file's document, or None if there is no such file."""
    return read_document(path, schema, partial(json.loads, object_pairs_hook=_without_repeats))


def read_yaml(path: Path, schema: Schema) -> Any:
    """A YAML file's document, or None if there is no such file."""
    return read_document(path, schema, yaml.safe_load)


def write_json(path: Path, document: object) -> None:
    """Replace a file whole, or not at all. Call it under `locked`."""
    text = json.dumps(document, indent=1).encode()
    if len(text) > MAX_FILE_BYTES:  # it may have been read without the indents
        text = json.dumps(document, separators=(",", ":")).encode()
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
            when_free(lambda: draft.replace(path))
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other threads and processes from changing a file. Its folder is made if need be."""
    from filelock import FileLock  # slow to import, and a start only reads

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


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """The parser would keep the last of a repeated key, and the next save would lose the first."""
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key {key[:60]!r} stands twice")
    return mapping
