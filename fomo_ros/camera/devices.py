"""Telling two USB cameras apart, whichever numbers Linux gave them when they were plugged in.

A camera's number counts once: the device that it names then is remembered, and found again by its
model and serial number. Cheap cameras share those, so twins are told apart by their USB sockets.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fomo_ros.camera.jpeg import failed

SYSFS = Path("/sys/class/video4linux")


@dataclass(frozen=True)
class Known:
    """The device that a setting named when it was first used."""

    setting: str
    identity: str  # vendor, product, serial number, and which of the device's nodes
    socket: str
    has_twin: bool = False


class Memory(Protocol):
    """Where those are kept, by source."""

    path: Path

    def load(self) -> dict[str, Known]:
        """All of them."""

    def save(self, known: Mapping[str, Known]) -> None:
        """Replace them."""


class Devices:
    """`settings` are by source. Of two that name one device, the first has it. For any thread."""

    def __init__(self, settings: Mapping[str, str], memory: Memory, sysfs: Path = SYSFS) -> None:
        self._settings, self._memory, self._sysfs = settings, memory, sysfs
        self._lock = threading.Lock()

    def find(self, source: str) -> str:
        """What to open for a source. A URL, a file or a camera that is not on USB is as it was."""
        with self._lock:
            present = self._present()
            known = self._remembered(present)
        if not (mine := known.get(source)):
            if (node := _node(self._settings[source])) not in present:
                return self._settings[source]
            other = next(name for name, each in known.items() if _is(each, present[node]))
            raise failed(f"/dev/{node} is the camera of the source {other}")
        found = [node for node, device in present.items() if _is(mine, device)]
        if len(found) != 1:
            where = f" in the USB socket {mine.socket}" if mine.has_twin or found else ""
            raise failed(
                f"the camera that was {mine.setting} is not plugged{where or ' in'}. If it has "
                f"been moved or replaced, check the settings and delete {self._memory.path}"
            )
        return f"/dev/{found[0]}"

    def _remembered(self, present: Mapping[str, tuple[str, str]]) -> dict[str, Known]:
        """All that can be are noted at once, so that none is first seen after a replug."""
        stored = self._memory.load()
        known = {n: each for n, each in stored.items() if each.setting == self._settings.get(n)}
        identities = [identity for identity, _ in present.values()]
        for source, setting in self._settings.items():
            device = present.get(_node(setting))
            if source not in known and device and not any(_is(k, device) for k in known.values()):
                known[source] = Known(setting, *device, identities.count(device[0]) > 1)
        if known != stored:
            self._memory.save(known)
        return known

    def _present(self) -> dict[str, tuple[str, str]]:
        """The identity and the socket of each video node that is on USB."""
        present = {}
        for node in sorted(self._sysfs.glob("video*")):
            usb = (node / "device").resolve().parent
            parts = [usb / "idVendor", usb / "idProduct", usb / "serial", node / "index"]
            if (words := [*map(_read, parts)])[0]:
                present[node.name] = ":".join(words), usb.name
        return present


def device_path(setting: str) -> Path:
    """The path that an index or a path stands for."""
    return Path(f"/dev/video{setting}" if setting.isdecimal() else setting).expanduser()


def _node(setting: str) -> str:
    path = device_path(setting).resolve()
    return path.name if path.parent == Path("/dev") else ""


def _is(known: Known, device: tuple[str, str]) -> bool:
    identity, socket = device
    return identity == known.identity and (socket == known.socket or not known.has_twin)


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:  # many have no serial number, and any may be unplugged meanwhile
        return ""
