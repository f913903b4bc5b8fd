"""Telling a whole JPEG from everything else, within stated limits."""

import re
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fomo_ros.vocabulary.errors import Code, Refusal

MAX_BYTES = 8_000_000
MAX_SIDE = 4096  # pixels
START, END = b"\xff\xd8", b"\xff\xd9"

_MAX_SEGMENTS = 1000
_MARKER = re.compile(rb"\xff+([\xc0-\xcf\xd9-\xfe])")
_AFTER_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_SCAN = 0xDA
_FRAME_HEADERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class Layout(NamedTuple):
    """What a JPEG's segments say about it."""

    length: int  # bytes
    width: int
    height: int


def failed(reason: str) -> Refusal:
    """Why one source gave no frame."""
    return Refusal(Code.NO_CAMERA, reason)


def check_length(length: int) -> None:
    """Refuse a frame that is too long, before it is read."""
    if length > MAX_BYTES:
        raise failed(f"a frame is larger than the limit of {MAX_BYTES:,} bytes")


def check_size(width: int, height: int) -> None:
    """Refuse a frame that has too many pixels, before it is decoded."""
    if max(width, height) > MAX_SIDE:
        raise failed(f"a frame is {width}×{height}, past the limit of {MAX_SIDE} pixels a side")


def layout(data: bytes | bytearray) -> Layout | None:
    """Follow the segments of the JPEG that `data` starts with. None if its end is not there yet.

    A search for the end marker would stop at that of an embedded thumbnail.
    """
    at, width, height = len(START), 0, 0
    for _ in range(_MAX_SEGMENTS):
        if not (marker := _MARKER.match(data, at)):
            if data[at:].strip(b"\xff"):
                break
            return None
        kind, at = marker[1][0], marker.end()
        if kind == END[1]:
            return Layout(at, width, height)
        if kind in _FRAME_HEADERS and len(data) >= at + 7:
            height, width = _word(data, at + 3), _word(data, at + 5)
            check_size(width, height)
        if len(data) < at + 2:
            return None
        at += _word(data, at)
        if kind == _SCAN:
            if not (following := _AFTER_SCAN.search(data, at)):
                return None
            at = following.start()
    raise failed("a frame has junk between its JPEG markers")


def validate(data: bytes) -> Layout:
    """The layout of a JPEG that is whole, within the limits, and decodes."""
    check_length(len(data))
    if not data.startswith(START):
        raise failed("the reply is not a JPEG")
    if not (found := layout(data)):
        raise failed("a frame is cut short")
    decode(data, cv2.IMREAD_REDUCED_GRAYSCALE_8)  # reads every block, at a fraction of the cost
    return found


def decode(data: bytes, mode: int = cv2.IMREAD_COLOR) -> NDArray[np.uint8]:
    """The pixels, as BGR rows."""
    image = cv2.imdecode(np.frombuffer(data, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION)
    if image is None:
        raise failed("a frame cannot be decoded as a JPEG")
    return np.asarray(image, np.uint8)


def encode(image: NDArray[np.uint8], quality: int) -> bytes:
    """BGR rows as a JPEG."""
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def _word(data: bytes | bytearray, at: int) -> int:
    return int.from_bytes(data[at : at + 2], "big")
