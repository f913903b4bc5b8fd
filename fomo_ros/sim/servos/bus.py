"""Simulated servos on one line: bytes in, bytes out, with time as an argument."""

import random
import threading
from bisect import insort
from collections import deque
from collections.abc import Callable, Iterable
from functools import reduce
from operator import itemgetter

from fomo_ros.bus.link import LinkError
from fomo_ros.bus.packets import BROADCAST, OVERHEAD, Instruction, Packet, Parser, encode
from fomo_ros.bus.registers import Register
from fomo_ros.sim.servos.memory import MEMORY_SIZE
from fomo_ros.sim.servos.record import Read, Write
from fomo_ros.sim.servos.servo import RECENTRE, SimServo
from fomo_ros.sim.servos.supply import HIGHEST_FOR_7V4, STEADY, Supply

SAVE_TIME = 0.025  # seconds before a saved write is acknowledged
_SLOT_GAP = 3  # byte times between the replies to a sync read


class SimBus:
    """The line and its faults, which any thread may switch. `bus[id]` is a servo.

    The last `record` writes and reads are kept: 0 for none, None for all.
    """

    def __init__(
        self,
        servos: Iterable[SimServo],
        *,
        supply: Supply = STEADY,
        seed: int = 0,
        record: int | None = 100_000,
    ) -> None:
        self.servos = list(servos)
        self.voltage, self.supply_ohms = supply
        for servo in self.servos if supply.volts > HIGHEST_FOR_7V4 else ():
            servo.set(Register.MAX_VOLTAGE, 140)  # as the 12 V variant leaves the factory
            servo.set(Register.MAX_CURRENT, 310)
        self.corrupt_rate = 0.0  # share of replies with a flipped bit
        self.drop_rate = 0.0  # share of replies that are lost
        self.late_rate = 0.0  # share of replies that come `late_by` seconds late
        self.late_by = 0.045
        self.request_drop_rate = 0.0  # share of requests that no servo hears
        self.echo = False
        self.unplugged = False
        self.byte_time = 0.0  # seconds that a byte takes
        self._random = random.Random(seed)
        self._lock = threading.RLock()
        self._parser = Parser(restarts=True)
        self._outgoing: list[tuple[float, bytes]] = []
        self._delays: dict[int, float] = {}
        self._free_at = 0.0
        self._now: float | None = None
        self._writes: deque[Write] = deque(maxlen=record)
        self._reads: deque[Read] = deque(maxlen=record)

    def __getitem__(self, servo_id: int) -> SimServo:
        for servo in self.servos:
            if servo.id == servo_id:
                return servo
        raise KeyError(f"no simulated servo has id {servo_id}")

    @property
    def voltage(self) -> float:
        """The supply at rest, in volts. At 0 the servos are off, though the adapter still works."""
        return self._voltage

    @voltage.setter
    def voltage(self, volts: float) -> None:
        self._voltage = volts
        for servo in self.servos:
            servo.voltage = volts

    @property
    def writes(self) -> tuple[Write, ...]:
        """The writes that reached a servo, oldest first."""
        with self._lock:
            return tuple(self._writes)

    @property
    def reads(self) -> tuple[Read, ...]:
        """The read requests, oldest first."""
        with self._lock:
            return tuple(self._reads)

    @property
    def next_due(self) -> float | None:
        """When `transmit` will next have bytes."""
        with self._lock:
            return self._outgoing[0][0] if self._outgoing else None

    def take_writes(self) -> tuple[Write, ...]:
        """Return the recorded writes, and forget them."""
        with self._lock:
            writes = self.writes
            self._writes.clear()
            return writes

    def delay_next_reply(self, servo_id: int, seconds: float) -> None:
        """Make one reply or acknowledgement late."""
        self._delays[servo_id] = seconds

    def power_cycle(self) -> None:
        """Switch the supply off and on."""
        with self._lock:
            for servo in self.servos:
                servo.reboot()

    def advance(self, now: float) -> None:
        """Let the servos move until `now`, in seconds."""
        if now != self._now:  # on a virtual clock, a cycle's requests all come at one instant
            self._now = now
            for servo in self.servos:
                servo.advance(now)
            if self.supply_ohms:
                self.sag()

    def sag(self) -> None:
        """Lower the servos' voltage by what they draw."""
        drop = self.supply_ohms * sum([servo.draw for servo in self.servos])
        # Half the way at a time, as its capacitors allow; and in millivolts, so that it settles.
        volts = round((self.servos[0].voltage + max(self._voltage - drop, 0.0)) / 2, 3)
        for servo in self.servos:
            servo.voltage = volts

    def cut_cable(self, after: int) -> None:
        """Silence every servo that is further along the chain than this one."""
        for servo in self.servos[self.servos.index(self[after]) + 1 :]:
            servo.silent = True

    def receive(self, data: bytes, now: float) -> None:
        """Take bytes from the host."""
        with self._lock:
            self.advance(now)
            if self.unplugged:
                return
            if self.echo:
                self._send(max(now, self._free_at) + len(data) * self.byte_time, data)
            for frame in self._parser.feed(data):
                self._free_at = max(now, self._free_at)
                self._free_at += (len(frame.data) + OVERHEAD) * self.byte_time
                if not self._happens(self.request_drop_rate):
                    self._serve(frame)

    def transmit(self, now: float) -> bytes:
        """Give the host the bytes that have crossed the line by `now`."""
        with self._lock:
            outgoing, data = self._outgoing, b""
            if self.unplugged:
                outgoing.clear()
            while outgoing and outgoing[0][0] <= now:
                data += outgoing.pop(0)[1]
            return data

    def _serve(self, frame: Packet) -> None:
        listeners: dict[int, list[SimServo]] = {}
        for servo in self.servos:
            if servo.listening:
                listeners.setdefault(servo.id, []).append(servo)
        data = frame.data
        if frame.code == Instruction.SYNC_WRITE and len(data) >= 2:
            address, size = data[:2]
            for at in range(2, len(data) - size, size + 1):
                for servo in listeners.get(data[at], ()):
                    self._write(servo, address, data[at + 1 : at + 1 + size])
        elif frame.code == Instruction.SYNC_READ and len(data) >= 2:
            self._read(listeners, Read(self._free_at, tuple(data[2:]), data[0], data[1], True))
        elif frame.code == Instruction.READ and len(data) == 2:
            self._read(listeners, Read(self._free_at, (frame.id,), data[0], data[1], False))
        else:
            for servo_id in sorted(listeners) if frame.id == BROADCAST else [frame.id]:
                self._command(servo_id, listeners.get(servo_id, []), frame)

    def _read(self, listeners: dict[int, list[SimServo]], read: Read) -> None:
        self._reads.append(read)
        if read.address >= MEMORY_SIZE:
            return
        for slot, servo_id in enumerate(read.ids):
            gap = _SLOT_GAP if slot else 0
            self._free_at += (gap + read.size + OVERHEAD) * self.byte_time
            replies = []
            for servo in listeners.get(servo_id, ()):
                if not servo.mute:
                    reply = encode(servo_id, servo.status, servo.read(read.address, read.size))
                    garbled = read.sync and servo.garbles_sync_reads
                    replies.append(self._corrupt(reply) if garbled else reply)
            self._reply(servo_id, replies, self._free_at)

    def _command(self, servo_id: int, servos: list[SimServo], frame: Packet) -> None:
        replies, delay = [], 0.0
        for servo in servos:
            commits = servo.eeprom_commits
            self._obey(servo, frame)
            if servo.eeprom_commits > commits:
                delay = SAVE_TIME
            acknowledges = frame.id != BROADCAST and servo.get(Register.REPLY_LEVEL)
            if (acknowledges or frame.code == Instruction.PING) and not servo.mute:
                replies.append(encode(servo_id, servo.status))
        if replies and frame.code != Instruction.REBOOT:
            self._free_at += OVERHEAD * self.byte_time
            self._reply(servo_id, replies, self._free_at + delay)

    def _obey(self, servo: SimServo, frame: Packet) -> None:
        match frame.code:
            case Instruction.WRITE if frame.data:
                self._write(servo, frame.data[0], frame.data[1:])
            case Instruction.REG_WRITE:
                servo.park(frame.data)
            case Instruction.ACTION:
                if parked := servo.park(b""):
                    self._write(servo, parked[0], parked[1:])
            case Instruction.RECENTRE:
                self._write(servo, Register.TORQUE.address, bytes((RECENTRE,)))
            case Instruction.FACTORY_RESET:
                servo.factory_reset()
            case Instruction.REBOOT:
                servo.reboot()
            case Instruction.CLEAR_TURNS:
                servo.clear_turns()

    def _write(self, servo: SimServo, address: int, data: bytes) -> None:
        self._writes.append(Write(self._free_at, servo.id, address, data))
        servo.write(address, data)

    def _reply(self, servo_id: int, replies: list[bytes], due: float) -> None:
        if not replies or self._happens(self.drop_rate):
            return
        reply = reduce(_collide, replies)
        if self._happens(self.corrupt_rate) and Parser().feed(reply):
            reply = self._corrupt(reply)
        if self._happens(self.late_rate):
            due += self.late_by
        self._send(due + self._delays.pop(servo_id, 0.0), reply)

    def _send(self, due: float, data: bytes) -> None:
        insort(self._outgoing, (due, data), key=itemgetter(0))

    def _corrupt(self, reply: bytes) -> bytes:
        damaged = bytearray(reply)
        damaged[self._random.randrange(len(reply))] ^= 1 << self._random.randrange(8)
        return bytes(damaged)

    def _happens(self, rate: float) -> bool:
        return rate > 0 and self._random.random() < rate


def _collide(first: bytes, second: bytes) -> bytes:
    """Two servos talk at once, a little out of step: low bits win, and the checksum fails."""
    body = bytes(a & b for a, b in zip(first[:-1], second[:-1], strict=True))
    return body + bytes((-sum(body[2:]) & 0xFF,))


class MemoryWire:
    """A Wire straight to a SimBus, for a virtual clock.

    A read sees at once what would arrive within its timeout. Waiting costs no time, unless
    `sleep` is given to move the clock on.
    """

    def __init__(
        self,
        sim_bus: SimBus,
        clock: Callable[[], float],
        sleep: Callable[[float], object] | None = None,
    ) -> None:
        self.closed = False
        self._bus = sim_bus
        self._clock = clock
        self._sleep = sleep

    def write(self, data: bytes) -> None:
        """Send all of `data`."""
        self._bus.receive(data, self._now())

    def read(self, timeout: float) -> bytes:
        """Return what arrives within `timeout` seconds."""
        now = self._now()
        until = now + timeout
        if self._sleep:
            due = self._bus.next_due
            until = until if due is None else max(now, min(due, until))
            self._sleep(until - now)
        return self._bus.transmit(until)

    def pause(self, seconds: float) -> None:
        """Nothing is woken here."""

    def discard_input(self) -> None:
        """Forget what has arrived."""
        self._bus.transmit(self._now())

    def close(self) -> None:
        """Refuse further use."""
        self.closed = True

    def _now(self) -> float:
        if self.closed or self._bus.unplugged:
            cause = "it is closed" if self.closed else "it was unplugged"
            raise LinkError(f"Lost the simulated servo port: {cause}. Check the USB cable.")
        return self._clock()
