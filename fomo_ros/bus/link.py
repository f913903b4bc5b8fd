"""Requests and replies over a wire that loses, damages, delays and echoes bytes.

A reply does not say which request it answers; it has only an id and a size. So the size is made
to tell. No read asks for two bytes, the size of its own echo. And once a reply has gone missing,
reads ask for a few more bytes than they need, a different number after each loss, so that the
reply no longer fits if it turns up later. The sizes repeat after 16 more losses, so a reply that
is later than that (160 ms on a bad line at 100 Hz) could still pass.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Protocol

from fomo_ros.bus import packets
from fomo_ros.bus.blocks import GOAL_SIZE, TELEMETRY_SIZE, Goal, Settings, Telemetry
from fomo_ros.bus.packets import BYTE_TIME, OVERHEAD, Packet, Parser
from fomo_ros.bus.registers import EEPROM_SIZE, MAX_TICK, Register
from fomo_ros.bus.survey import Survey, diagnose

__all__ = ["Bus", "Goal", "LinkError", "Settings", "Survey", "Telemetry", "Wire"]

# Seconds beyond the wire's own time. An adapter may hold bytes back 16 ms, a busy host longer.
REPLY_TIMEOUT = 0.040  # for the first byte
REST_TIMEOUT = 0.020  # for the others
EEPROM_TIMEOUT = 0.150  # a servo acknowledges only once it has saved
ATTEMPTS = 3

_MIN_READ = 3
_MAX_PADDING = 16
_SETTINGS_SIZE = TELEMETRY_SIZE + _MAX_PADDING + 1  # more than EEPROM, and like no other read
_CLEAN_EXCHANGES = 200  # after these, a lost reply is no longer expected
_MISSES_BEFORE_PROBE = 3
_RESCUES_BEFORE_SINGLE_READS = 5
_MAX_PROBE_INTERVAL = 200


class LinkError(Exception):
    """The port is absent, busy, forbidden or gone. The text gives port, cause and remedy."""


class Wire(Protocol):
    """Bytes to and from the servos. Every method but `close` may raise LinkError."""

    def write(self, data: bytes) -> None:
        """Send all of `data`."""

    def read(self, timeout: float) -> bytes:
        """Return what has arrived as soon as there is any; nothing after `timeout` seconds."""

    def pause(self, seconds: float) -> None:
        """Let bytes gather, if that is cheaper than to be woken by each few."""

    def discard_input(self) -> None:
        """Forget what has arrived."""

    def close(self) -> None:
        """Let go of the port."""


@dataclass(slots=True)
class _Absence:
    """An unbroken run of sync reads that one servo has missed."""

    misses: int = 0
    probe_at: int = _MISSES_BEFORE_PROBE
    rescues: int = 0  # single reads that it answered meanwhile

    def back_off(self) -> None:
        self.rescues = 0
        self.probe_at = self.misses + min(3 * self.misses, _MAX_PROBE_INTERVAL)


class Bus:
    """The servos on one wire, for use by one thread.

    A servo that does not answer is absent from the result. Only a failing wire raises.
    """

    def __init__(self, wire: Wire, clock: Callable[[], float] = perf_counter) -> None:
        self.errors = 0  # bad or missing replies so far
        self.meanwhile: Callable[[], None] | None = None  # run once, while replies are on their way
        self._wire = wire
        self._clock = clock
        self._single: set[int] = set()
        self._absences: dict[int, _Absence] = {}
        self._unacknowledged: set[int] = set()
        self._padding = 0
        self._clean = 0
        self._heard_noise = False

    @property
    def single_read_ids(self) -> frozenset[int]:
        """The servos that fail sync reads and are asked one by one."""
        return frozenset(self._single)

    def read_telemetry(self, ids: Iterable[int]) -> dict[int, Telemetry]:
        """Read every servo's state, in one sync read if all are able to answer it."""
        ids = tuple(ids)
        together = [i for i in ids if i not in self._single] if self._single else ids
        found = self._sync_telemetry(together) if together else {}
        if len(found) == len(ids) and not self._absences:
            return found
        for servo_id in self._single.intersection(ids):
            if telemetry := self._single_telemetry(servo_id):
                found[servo_id] = telemetry
        self._probe_absent(together, found)
        return {i: found[i] for i in ids if i in found}

    def write_goals(self, goals: Mapping[int, Goal]) -> None:
        """Send all goals in one sync write, which turns torque on; or none, with ValueError."""
        if goals:
            blocks = {servo_id: goal.encode() for servo_id, goal in goals.items()}
            self._wire.write(packets.sync_write(Register.ACCELERATION.address, GOAL_SIZE, blocks))

    def write_each(self, register: Register, values: Mapping[int, int]) -> None:
        """Give each servo its value in one sync write. Only a read proves that it arrived."""
        if values:
            blocks = {servo_id: register.encode(value) for servo_id, value in values.items()}
            self._wire.write(packets.sync_write(register.address, register.size, blocks))

    def read(self, servo_id: int, register: Register) -> int | None:
        """Read one register, once."""
        reply = self._read(servo_id, register.address, register.size)
        return register.decode(reply.data) if reply else None

    def write(self, servo_id: int, register: Register, value: int) -> bool:
        """Write one register, once, and say whether the servo confirmed it."""
        request = packets.write(servo_id, register.address, register.encode(value))
        timeout = EEPROM_TIMEOUT if register.address < EEPROM_SIZE else REPLY_TIMEOUT
        if not self._exchange(request, (servo_id,), 0, timeout):
            self._unacknowledged.add(servo_id)
            return False
        # Acks are all alike, so this one may belong to an earlier write.
        return servo_id not in self._unacknowledged or self.read(servo_id, register) == value

    def ping(self, servo_id: int) -> bool:
        """Say whether a servo answers."""
        # Not PING: its echo is, byte for byte, the reply of a servo with a voltage fault.
        return self.read(servo_id, Register.ID) is not None

    def read_settings(self, servo_id: int) -> Settings | None:
        """Read a servo's EEPROM, once."""
        reply = self._read(servo_id, 0, _SETTINGS_SIZE)
        return Settings.decode(reply.data) if reply else None

    def survey(self, ids: Iterable[int]) -> Survey:
        """Find out who is there and what is odd about them. Nothing is written."""
        ids = tuple(ids)
        found: dict[int, Settings] = {}
        noisy = dict.fromkeys(ids, 0)
        for _ in range(ATTEMPTS):
            for servo_id in [i for i in ids if i not in found]:
                if settings := self.read_settings(servo_id):
                    found[servo_id] = settings
                else:
                    noisy[servo_id] += self._heard_noise
            if not found and not any(noisy.values()):
                break
        found = {i: found[i] for i in ids if i in found}
        self._single.difference_update(found)
        self._absences.clear()
        for _ in range(_MISSES_BEFORE_PROBE + _RESCUES_BEFORE_SINGLE_READS):
            self.read_telemetry(found)
            if not self._absences:
                break
        garbled = [i for i in ids if i not in found and noisy[i] > 1]
        silent = [i for i in ids if i not in found and i not in garbled]
        return Survey(found, tuple(diagnose(found, garbled, silent, self._single & found.keys())))

    def store_limits(self, servo_id: int, low: int, high: int) -> bool:
        """Save a servo's goal limits, in ticks, so that they outlive a power cycle."""
        if not 0 <= low < high <= MAX_TICK:
            raise ValueError(f"limits {low}..{high} must rise, within 0..{MAX_TICK} ticks")
        limits = {Register.MIN_LIMIT: low, Register.MAX_LIMIT: high}
        try:
            # A locked servo reads its limits back just as well, so the unlock must be proved too.
            saved = self._set(servo_id, Register.LOCK, 0) and all(
                self._set(servo_id, register, value) for register, value in limits.items()
            )
        finally:
            locked = self._set(servo_id, Register.LOCK, 1)
        return saved and locked

    def close(self) -> None:
        """Let go of the port. The servos keep doing what they were last told."""
        self._wire.close()

    def _set(self, servo_id: int, register: Register, value: int) -> bool:
        for _ in range(ATTEMPTS):
            self.write(servo_id, register, value)
            if self.read(servo_id, register) == value:
                return True
        return False

    def _sync_telemetry(self, ids: Sequence[int]) -> dict[int, Telemetry]:
        padding = self._padding
        size = TELEMETRY_SIZE + padding
        request = packets.sync_read(ids, Register.TORQUE.address - padding, size)
        return {
            servo_id: Telemetry.decode(status, data[padding:])
            for servo_id, status, data in self._exchange(request, ids, size).values()
        }

    def _single_telemetry(self, servo_id: int) -> Telemetry | None:
        reply = self._read(servo_id, Register.TORQUE.address, TELEMETRY_SIZE)
        return Telemetry.decode(reply.code, reply.data) if reply else None

    def _probe_absent(self, asked: Sequence[int], found: dict[int, Telemetry]) -> None:
        """Ask those who keep missing sync reads one by one, at the cost of one timeout at most."""
        due = {}
        for servo_id in asked:
            if servo_id in found:
                self._absences.pop(servo_id, None)
                continue
            absence = self._absences.setdefault(servo_id, _Absence())
            absence.misses += 1
            if absence.misses >= absence.probe_at:
                due[servo_id] = absence
        for servo_id, absence in due.items():
            telemetry = self._single_telemetry(servo_id)
            if telemetry is None:
                # On a dead bus, one probe speaks for all.
                for unanswered in [absence] if found else due.values():
                    unanswered.back_off()
                return
            found[servo_id] = telemetry
            absence.rescues += 1
            if absence.rescues == _RESCUES_BEFORE_SINGLE_READS:
                self._single.add(servo_id)
                del self._absences[servo_id]

    def _read(self, servo_id: int, address: int, size: int) -> Packet | None:
        padded = max(size, _MIN_READ) + self._padding
        before = min(address, padded - size)
        request = packets.read(servo_id, address - before, padded)
        reply = self._exchange(request, (servo_id,), padded).get(servo_id)
        return reply._replace(data=reply.data[before : before + size]) if reply else None

    def _exchange(
        self, request: bytes, ids: Sequence[int], size: int, timeout: float = REPLY_TIMEOUT
    ) -> dict[int, Packet]:
        """Send a request, and gather a reply of `size` data bytes from each of `ids`."""
        wire, parser = self._wire, Parser(size)
        replies: dict[int, Packet] = {}
        heard = b""
        wire.discard_input()
        wire.write(request)
        before_last = len(request) + (len(ids) - 1) * (size + OVERHEAD)  # bytes
        last_begins = self._clock() + BYTE_TIME * before_last
        if work := self.meanwhile:
            self.meanwhile = None
            work()
        on_the_wire = BYTE_TIME * (len(request) + len(ids) * (size + OVERHEAD + 3))
        wait = timeout + on_the_wire
        deadline = self._clock() + wait
        while chunk := wire.read(wait):
            if request.startswith(heard) and not request.startswith(heard + chunk):  # not its echo
                deadline = self._clock() + REST_TIMEOUT + on_the_wire
            heard += chunk
            for frame in parser.feed(chunk):
                if frame.id in ids:
                    replies[frame.id] = frame
            # Servos answer in turn, so after the last there is nobody to wait for.
            if ids[-1] in replies or not wait:
                break
            if not work and (early := last_begins - self._clock()) > 0:
                wire.pause(early)  # it may oversleep, which only a caller with work ahead minds
            wait = max(deadline - self._clock(), 0.0)

        if missing := len(ids) - len(replies):
            self.errors += missing
            self._padding = self._padding % _MAX_PADDING + 1
            self._clean = 0
            whole = sum(len(frame.data) + OVERHEAD for frame in Parser().feed(heard))
            self._heard_noise = whole < len(heard)
        elif self._padding:
            self._clean += 1
            if self._clean == _CLEAN_EXCHANGES:
                self._padding = 0
                self._unacknowledged.clear()
        return replies
