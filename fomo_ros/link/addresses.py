"""The files in the runtime folder that say where each role of a host listens."""

import zlib
from contextlib import suppress
from pathlib import Path

from fomo_ros.settings import runtime_folder
from fomo_ros.vocabulary.base import Role


def place_key(domain: int, namespace: str) -> str:
    """A checksum stands for the namespace, whose letter case some file systems would lose."""
    return f"{domain}-{zlib.crc32(namespace.strip('/').encode()):08x}"


def address_file(role: Role, domain: int, namespace: str) -> Path:
    """It holds the address."""
    return runtime_folder() / f"{role}@{place_key(domain, namespace)}"


def address_files(role: Role, domain: int) -> list[Path]:
    """Those of every namespace. A killed host leaves its own behind."""
    return sorted(runtime_folder().glob(f"{role}@{domain}-*"))


def address_in(file: Path) -> str:
    """Empty if there is none."""
    with suppress(OSError, ValueError):
        return file.read_text("utf-8")
    return ""
