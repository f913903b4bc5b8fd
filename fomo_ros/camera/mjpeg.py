"""Cutting an MJPEG stream into frames, whatever its boundary is."""

import re
from collections.abc import Iterator

from fomo_ros.camera import jpeg
from fomo_ros.vocabulary.errors import Refusal

MAX_GAP = jpeg.MAX_BYTES  # between two frames; it may be the remains of a damaged one

_HEADER_BYTES = 2000  # of one part
_PART_LENGTH = re.compile(rb"content-length[ \t]*:[ \t]*(\d{1,20})\s", re.IGNORECASE)
_START = re.compile(jpeg.START)
# Among the remains of a frame, any other start would be that of its thumbnail.
_START_OF_PART = re.compile(rb"(?:(?<=\n)|(?<=%b))%b" % (jpeg.END, jpeg.START))


class Splitter:
    """Bytes in, frames out. A part's Content-Length is believed; without one, its segments are.

    A damaged frame comes out too, for the caller to refuse, and the next is looked for inside it.
    """

    def __init__(self) -> None:
        self.in_frame = False
        self._buffer = bytearray()
        self._length = 0
        self._skipped = 0  # bytes of this gap that have been thrown away

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Take the next bytes, and yield the frames that they complete."""
        searched = max(len(self._buffer) - 1, 0) if self.in_frame else 0
        self._buffer += data
        while (self.in_frame or self._find_start()) and (end := self._find_end(searched)):
            frame = bytes(self._buffer[:end])
            self._skipped = 0 if _is_whole(frame) else len(jpeg.START)
            del self._buffer[: self._skipped or end]
            self.in_frame, searched = False, 0
            yield frame

    def _find_start(self) -> bool:
        found = (_START_OF_PART if self._skipped else _START).search(self._buffer)
        gap = found.start() if found else len(self._buffer)
        header = max(gap - _HEADER_BYTES, 0)
        lengths = _PART_LENGTH.findall(self._buffer, header, gap)
        self._length = int(lengths[-1]) if lengths else 0
        jpeg.check_length(self._length)
        if self._skipped + gap > MAX_GAP:
            raise jpeg.failed(f"the stream has no JPEG in {MAX_GAP:,} bytes")
        self._skipped += header
        del self._buffer[: gap if found else header]
        self.in_frame = bool(found)
        return self.in_frame

    def _find_end(self, searched: int) -> int:
        buffer = self._buffer
        if self._length:
            return self._length if len(buffer) >= self._length else 0
        try:
            if buffer.find(jpeg.END, searched) >= 0 and (found := jpeg.layout(buffer)):
                return found.length
        except Refusal:
            return len(buffer)
        jpeg.check_length(len(buffer))
        return 0


def _is_whole(frame: bytes) -> bool:
    try:
        return jpeg.layout(frame) is not None
    except Refusal:
        return False
