"""Feetech's wire format, with no I/O.

Both directions use one frame: ``FF FF id length code data... checksum``. The code is an
instruction in a request, and the servo's status byte in a reply.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

HEADER = b"\xff\xff"
BROADCAST = 0xFE
OVERHEAD = 6  # bytes of a frame that are not data
MAX_FRAME = 250
BAUD_RATE = 1_000_000
BYTE_TIME = 10 / BAUD_RATE  # seconds, with the start and stop bits


class Instruction(IntEnum):
    """What a request asks for."""

    PING = 0x01
    READ = 0x02
    WRITE = 0x03
    REG_WRITE = 0x04
    ACTION = 0x05
    FACTORY_RESET = 0x06
    REBOOT = 0x08
    CLEAR_TURNS = 0x0A
    RECENTRE = 0x0B
    SYNC_READ = 0x82
    SYNC_WRITE = 0x83


class Packet(NamedTuple):
    """A request or a reply whose checksum held."""

    id: int
    code: int
    data: bytes


def encode(servo_id: int, code: int, data: bytes = b"") -> bytes:
    """Build one frame."""
    if not 0 <= servo_id <= BROADCAST:
        raise ValueError(f"servo id {servo_id} is outside 0..{BROADCAST}")
    if len(data) + OVERHEAD > MAX_FRAME:
        raise ValueError(f"{len(data)} bytes of data do not fit a {MAX_FRAME}-byte frame")
    body = bytes((servo_id, len(data) + 2, code)) + data
    return HEADER + body + bytes((~sum(body) & 0xFF,))


def request(servo_id: int, instruction: Instruction, data: bytes = b"") -> bytes:
    """Build a request, refusing one that a servo would silently lose."""
    frame = encode(servo_id, instruction, data)
    if frame.find(HEADER, 2) >= 0:
        raise ValueError(f"{frame.hex(' ')} holds FF FF, which restarts a servo's parser")
    return frame


def read(servo_id: int, address: int, size: int) -> bytes:
    """Ask one servo for `size` bytes."""
    return request(servo_id, Instruction.READ, bytes((address, size)))


def write(servo_id: int, address: int, data: bytes) -> bytes:
    """Write to one servo, which acknowledges."""
    return request(servo_id, Instruction.WRITE, bytes((address,)) + data)


def sync_read(ids: Iterable[int], address: int, size: int) -> bytes:
    """Ask several servos for the same bytes; they answer in the order given."""
    return request(BROADCAST, Instruction.SYNC_READ, bytes((address, size, *ids)))


def sync_write(address: int, size: int, blocks: Mapping[int, bytes]) -> bytes:
    """Write `size` bytes of its own to each servo. Nobody answers."""
    data = bytearray((address, size))
    for servo_id, block in blocks.items():
        if len(block) != size:
            raise ValueError(f"servo {servo_id} is given {len(block)} bytes, not {size}")
        data.append(servo_id)
        data += block
    return request(BROADCAST, Instruction.SYNC_WRITE, bytes(data))


class Parser:
    """Finds frames in a byte stream, however it is split and whatever lies between them.

    With `data_size`, frames of any other size count as noise, so a damaged length byte cannot
    hold up the frames behind it. With `restarts`, FF FF inside a frame abandons it, as it does
    in a servo.
    """

    def __init__(self, data_size: int | None = None, *, restarts: bool = False) -> None:
        self._lengths = range(2, MAX_FRAME - 3) if data_size is None else (data_size + 2,)
        self._restarts = restarts
        self._pending = b""

    def feed(self, chunk: bytes) -> list[Packet]:
        """Return the frames that `chunk` completes."""
        stream = self._pending + chunk
        available = len(stream)
        frames = []
        at = 0
        while (start := stream.find(HEADER, at)) >= 0:
            if start + 4 > available:
                break
            # A checksum may be FF too, so a bad frame is left by one byte and no more.
            at = start + 1
            servo_id, length = stream[start + 2], stream[start + 3]
            end = start + 4 + length
            if servo_id == 0xFF or length not in self._lengths:
                continue
            if self._restarts and stream.find(HEADER, start + 2, end) >= 0:
                continue
            if end > available:
                break
            if sum(stream[start + 2 : end]) & 0xFF == 0xFF:
                frames.append(Packet(servo_id, stream[start + 4], stream[start + 5 : end - 1]))
                at = end
        else:
            start = max(at, available - 1)  # the last byte may be half a header
        self._pending = stream[start:]
        return frames
