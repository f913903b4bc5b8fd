"""Cutting an MJPEG stream into frames, whatever its boundary is."""

import re
from collections.abc import Iterator

from fomo_ros.camera import jpeg

MAX_GAP = 16_000  # bytes between two frames

_PART_LENGTH = re.compile(rb"content-length[ \t]*:[ \t]*(\d{1,20})\s", re.IGNORECASE)


class Splitter:
    """Bytes in, frames out. A part's Content-Length is believed; without one, its segments are."""

    def __init__(self) -> None:
        self.in_frame = False
        self._buffer = bytearray()
        self._length = 0

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Take the next bytes, and yield the frames that they complete."""
        searched = max(len(self._buffer) - 1, 0) if self.in_frame else 0
        self._buffer += data
        while (self.in_frame or self._find_start()) and (end := self._find_end(searched)):
            frame = bytes(self._buffer[:end])
            del self._buffer[:end]
            self.in_frame, searched = False, 0
            yield frame

    def _find_start(self) -> bool:
        start = self._buffer.find(jpeg.START)
        gap = self._buffer if start < 0 else self._buffer[:start]
        lengths = _PART_LENGTH.findall(gap)
        self._length = int(lengths[-1]) if lengths else 0
        jpeg.check_length(self._length)
        if len(gap) > MAX_GAP:
            raise jpeg.failed(f"the stream has no JPEG in {MAX_GAP:,} bytes")
        if start >= 0:
            del self._buffer[:start]
            self.in_frame = True
        return self.in_frame

    def _find_end(self, searched: int) -> int:
        buffer = self._buffer
        if self._length:
            return self._length if len(buffer) >= self._length else 0
        if buffer.find(jpeg.END, searched) >= 0 and (found := jpeg.layout(buffer)):
            return found.length
        jpeg.check_length(len(buffer))
        return 0
