"""One simulated STS3215: its firmware's habits, good and bad, and faults to switch on.

Only position mode drives the shaft, and speeds follow the factory's phase bits.
"""

import math
import random
import struct
import threading
from collections import deque

from fomo_ros.bus.registers import (
    ACCELERATION_UNIT,
    AMPERES_PER_COUNT,
    DEGREES_PER_TICK,
    PHASE_COUNTS_TURNS,
    TICKS_PER_TURN,
    Fault,
    Register,
)
from fomo_ros.sim.servos.memory import Memory
from fomo_ros.sim.servos.shaft import Shaft, clamp

NOMINAL_VOLTAGE = 7.4
BROWN_OUT_VOLTAGE = 3.0
BOOT_TIME = 0.05  # seconds of silence
NO_LOAD_SPEED = 3400  # ticks/s
RECENTRE = 128  # written to TORQUE

_STALL_CURRENT = 2.5  # amperes, at full duty and nominal voltage
_START_DUTY = 16  # per mille
_NEARLY_STILL = 50  # ticks/s
_MAX_STEP = 0.0101  # seconds; one step for each cycle of a 100 Hz host
_SENSORS = struct.Struct("<HHHBBBBB2xH")  # POSITION to CURRENT
# Plain ints, because arithmetic on flags is slow.
_VOLTAGE, _SENSOR, _HEAT, _CURRENT, _OVERLOAD = map(int, Fault)
# Likewise the addresses of the one-byte registers that every cycle looks at.
_ID, _BAUD_INDEX = Register.ID.address, Register.BAUD_INDEX.address
_TORQUE, _MODE, _PHASE = Register.TORQUE.address, Register.MODE.address, Register.PHASE.address
_P_GAIN, _DEAD_ZONE = Register.P_GAIN.address, Register.DEAD_ZONE_CW.address
_MIN_VOLTAGE, _MAX_VOLTAGE = Register.MIN_VOLTAGE.address, Register.MAX_VOLTAGE.address


class SimServo(Shaft):
    """A limp servo at `degrees`, with end stops at `travel`. Time passes only in `advance`."""

    def __init__(
        self, servo_id: int, degrees: float = 180.0, travel: tuple[float, float] | None = None
    ) -> None:
        super().__init__(degrees, travel)
        self.silent = False  # neither hears nor answers
        self.mute = False  # obeys, but never answers
        self.garbles_sync_reads = False
        self.forced_status = 0
        self.noise_ticks = 0  # a reading wanders this far to either side
        self.misreads_by = 0  # ticks, flagged as a fault of the angle sensor
        self.temperature: float = 30  # °C
        self.voltage = NOMINAL_VOLTAGE
        self.lift_voltage = 0.0  # on less, the joint sinks to `rest_degrees` although driven
        self.delay = 0.0  # seconds before it acts on a goal
        self.goal_turns_torque_on = True
        self.jumps_to_stale_goal = False
        self._memory = Memory(servo_id)
        self._live = self._memory.live
        self._random = random.Random(servo_id)
        self._lock = threading.RLock()
        self._now: float | None = None
        self._age = 0.0  # seconds for which it has driven
        self._coming: deque[tuple[float, float]] = deque()  # delayed aims, and when each is due
        self._parked = b""
        # The target ramps toward the aim, and the shaft trails the target. All in encoder ticks.
        self._aim = self._target = self._ticks
        self._power_up(boot_time=0.0)

    @property
    def id(self) -> int:
        """The id that it answers to."""
        return self._live[_ID]

    @property
    def torque(self) -> bool:
        """Whether it is switched on."""
        return self._live[_TORQUE] != 0

    @property
    def goal_degrees(self) -> float:
        """The goal register, unclamped, in the frame of `degrees`."""
        with self._lock:
            return (self._memory[Register.GOAL] + self._zero) * DEGREES_PER_TICK

    @property
    def firmware(self) -> str:
        """The version that it reports, such as "3.10"."""
        return f"{self._memory[Register.FIRMWARE_MAJOR]}.{self._memory[Register.FIRMWARE_MINOR]}"

    @firmware.setter
    def firmware(self, version: str) -> None:
        major, minor = map(int, version.split("."))
        self.set(Register.FIRMWARE_MAJOR, major)
        self.set(Register.FIRMWARE_MINOR, minor)

    @property
    def eeprom_commits(self) -> int:
        """How many writes from the wire were saved."""
        return self._memory.commits

    @property
    def status(self) -> int:
        """The Fault bits of its next reply."""
        fed = self._live[_MIN_VOLTAGE] <= self.voltage * 10 <= self._live[_MAX_VOLTAGE]
        sensed = (0 if fed else _VOLTAGE) | (_SENSOR if self.misreads_by else 0)
        return self._tripped | int(self.forced_status) | sensed

    @property
    def listening(self) -> bool:
        """Whether a request would reach it."""
        return not self.silent and self._booting <= 0 and self._live[_BAUD_INDEX] == 0

    @property
    def moving(self) -> bool:
        """Whether the shaft, or the target that it follows, is under way."""
        ramping = self._target != self._aim or bool(self._coming)
        return self._speed != 0 or (self.torque and ramping)

    @property
    def draw(self) -> float:
        """The amperes that it takes from the supply: the motor's, while the bridge is on."""
        return max(self._amperes * self._duty / 1000, 0.0)

    def get(self, register: Register) -> int:
        """Look at a register without using the wire."""
        return register.decode(self.read(register.address, register.size))

    def set(self, register: Register, value: int) -> None:
        """Stage a register as if it had been written, and saved, before the test began."""
        with self._lock:
            before = bytes(self._memory.live)
            self._memory.save(register, value)
            self._react(register.address, register.size, before)

    def hold(self) -> None:
        """Stage a servo that an earlier program left powered where it is."""
        with self._lock:
            self.set(Register.GOAL, round(self._ticks + self.sag_ticks) - self._zero)
            self.set(Register.TORQUE, 1)
            if self._coming:
                self._aim = self._coming.pop()[1]
            self._target = self._aim

    def move_by_hand(self, degrees: float) -> None:
        """Turn a limp shaft as far toward `degrees` as it goes. A powered one resists."""
        with self._lock:
            if not self.torque:
                self._turn(degrees / DEGREES_PER_TICK - self._ticks)
                self._let_go()

    def reboot(self, seconds: float = BOOT_TIME) -> None:
        """Lose power for an instant: a silence, then limp, with goal 0 and LOCK 1."""
        with self._lock:
            self._power_up(seconds)

    def factory_reset(self) -> None:
        """Wipe every setting but the id."""
        with self._lock:
            self._memory.factory_reset()
            self._power_up(boot_time=0.0)

    def clear_turns(self) -> None:
        """Forget the turn count, which also drops torque."""
        with self._lock:
            self._memory[Register.TORQUE] = 0
            self._find_zero()
            self._let_go()

    def read(self, address: int, size: int) -> bytes:
        """Answer a read from the wire."""
        with self._lock:
            memory = self._memory
            position = round(self._ticks) - self._zero + self.misreads_by
            if self.noise_ticks:
                position += self._random.randint(-self.noise_ticks, self.noise_ticks)
            if not self._live[_PHASE] & PHASE_COUNTS_TURNS:
                position %= TICKS_PER_TURN
            _SENSORS.pack_into(
                memory.live,
                Register.POSITION.address,
                _word(position, 15),
                _word(round(self._speed / 50) * 50, 15),
                _word(round(self._duty), 10),
                min(abs(round(self.voltage * 10)), 0xFF),
                min(abs(round(self.temperature)), 0xFF),
                memory[Register.WRITE_PARKED],
                self.status,
                self.torque and self.moving,
                round(self.draw / AMPERES_PER_COUNT),
            )
            return bytes(memory.live[address : address + size])

    def write(self, address: int, data: bytes) -> None:
        """Obey a write from the wire."""
        with self._lock:
            before = bytes(self._memory.live)
            self._memory.write(address, data)
            self._react(address, len(data), before)

    def park(self, write: bytes) -> bytes:
        """Keep a REG_WRITE's address and data for ACTION, and return what was kept before."""
        with self._lock:
            parked, self._parked = self._parked, write
            self._memory[Register.WRITE_PARKED] = bool(write)
            return parked

    def advance(self, now: float) -> None:
        """Let time pass until `now`, in seconds."""
        with self._lock:
            if self._now is None:
                self._now = now
            left = now - self._now
            if left <= 0:
                return
            self._now = now
            self._keep_power(left)
            steps = math.ceil(left / _MAX_STEP)
            for _ in range(steps):
                tripped = self._tripped
                self._step(left / steps)
                if not (self.moving or self._straining or self._tripped != tripped):
                    break  # at rest: the remaining steps would change nothing

    def drive(self, dt: float) -> float | None:
        """In place of `advance`, for a shaft that a physics engine turns: one step of the firmware.

        Returns the motor's duty, from -1 to 1, or None while it drives nothing.
        """
        with self._lock:
            self._keep_power(dt)
            limit = self._limit()
            if limit is None:
                self._let_go()
                self._regulate(0.0, 0.0, dt)
                return None
            self._ramp(dt)
            # The real loop is far faster than our steps, so take the error at mid-step.
            self._regulate(self._demand(self._ticks + self._speed * dt / 2), limit, dt)
            return self._duty / 1000

    def sense(self, degrees: float, amperes: float, dt: float) -> None:
        """After `drive`: where the physics engine has left the shaft, and the motor's current."""
        start, self._ticks = self._ticks, degrees / DEGREES_PER_TICK
        moved = self._ticks - start
        self._speed = moved / dt if abs(moved) > dt else 0.0  # under a tick a second is rest
        self._amperes = amperes

    def _keep_power(self, seconds: float) -> None:
        self._booting -= seconds
        if self.voltage < BROWN_OUT_VOLTAGE:
            self._power_up(BOOT_TIME)

    def _power_up(self, boot_time: float) -> None:
        self._memory.power_up()
        self._booting = boot_time
        self._parked = b""
        self._tripped = 0
        self._straining: dict[int, float] = {}  # fault: seconds for which its cause has lasted
        self._speed = self._duty = self._amperes = 0.0
        self._find_zero()
        self._let_go()

    def _find_zero(self) -> None:
        """Settle which encoder tick is position 0, forgetting whole turns."""
        here = round(self._ticks)
        self._zero = here - (here - self._memory[Register.OFFSET]) % TICKS_PER_TURN

    def _let_go(self) -> None:
        self._aim = self._target = self._ticks
        self._target_speed = 0.0
        self._coming.clear()

    def _take_goal(self) -> None:
        memory = self._memory
        goal = memory[Register.GOAL]
        low, high = memory[Register.MIN_LIMIT], memory[Register.MAX_LIMIT]
        aim = self._zero + (goal if low == high else min(max(goal, low), high))
        if self.delay:
            self._coming.append((self._age + self.delay, aim))
        else:
            self._aim = aim

    def _react(self, address: int, size: int, before: bytes) -> None:
        """Do what a write sets off, beyond changing the registers."""
        memory = self._memory
        if self._live[_MODE] != before[_MODE]:
            for register in (Register.TORQUE, Register.ACCELERATION, Register.GOAL_SPEED):
                memory[register] = 0
        if self._live[_TORQUE] == RECENTRE:
            offset = round(self._ticks) % TICKS_PER_TURN - TICKS_PER_TURN // 2
            memory.save(Register.OFFSET, max(offset, -2047))
            memory.commits += 1
            memory[Register.TORQUE] = 0
        if memory.live[Register.OFFSET.span] != before[Register.OFFSET.span]:
            old_zero = self._zero
            self._find_zero()
            self._aim += self._zero - old_zero  # the same goal now means another angle
        if address - 2 < Register.GOAL.address < address + size:
            if self.goal_turns_torque_on and self._live[_MODE] == 0:
                self._live[_TORQUE] = 1
            self._take_goal()
        elif self.jumps_to_stale_goal and not before[_TORQUE]:
            self._take_goal()
        if not self.torque:
            self._let_go()

    def _step(self, dt: float) -> None:
        start, limit, demand = self._ticks, self._limit(), 0.0
        if limit is None:
            self._fall(dt)
            self._let_go()
        else:
            self._ramp(dt)
            if self.rest_degrees is not None and (
                self._cut() & _OVERLOAD or self.voltage < self.lift_voltage
            ):
                self._fall(dt)
            else:
                self._follow(self._target, NO_LOAD_SPEED * limit / 1000, dt)
            demand = self._demand(self._ticks)
        self._speed = (self._ticks - start) / dt
        if demand * self._speed > 0:  # a motor needs this much to turn at all, whatever its gain
            rated = 12.0 if self._live[_MAX_VOLTAGE] > 80 else NOMINAL_VOLTAGE
            turning = 1000 * abs(self._speed) / NO_LOAD_SPEED * rated / self.voltage
            demand = math.copysign(max(abs(demand), turning + _START_DUTY), demand)
        duty = clamp(demand, limit or 0.0) / 1000
        stalled_share = max(abs(duty) - abs(self._speed) / NO_LOAD_SPEED, 0.0)
        amperes = stalled_share * _STALL_CURRENT * self.voltage / NOMINAL_VOLTAGE
        self._amperes = math.copysign(amperes, duty)
        self._regulate(demand, limit or 0.0, dt)

    def _cut(self) -> int:
        """The faults that cut the output now."""
        return self._tripped and self._tripped & self._memory[Register.PROTECTIONS]

    def _limit(self) -> float | None:
        """The most duty that it may use, per mille; None while it drives nothing."""
        cut = self._cut()
        if not self._live[_TORQUE] or cut & _HEAT or self._live[_MODE]:
            return None
        most = self._memory[Register.OVERLOAD_DUTY] * 10 if cut & _OVERLOAD else 1000
        return min(self._memory[Register.TORQUE_LIMIT], most, 1000)

    def _demand(self, ticks: float) -> float:
        """The duty that a position's error asks for, per mille."""
        error = self._target - ticks
        if abs(error) <= self._live[_DEAD_ZONE]:
            return 0.0
        start = math.copysign(self._memory[Register.START_DUTY], error)
        return error * self._live[_P_GAIN] / 4 + start

    def _regulate(self, demand: float, limit: float, dt: float) -> None:
        memory = self._memory
        if self._tripped & _OVERLOAD and (
            abs(demand) < memory[Register.OVERLOAD_DUTY] * 10 or demand * self._duty < 0
        ):
            self._tripped &= ~_OVERLOAD
        self._duty = clamp(demand, limit)
        self._protect(dt)

    def _ramp(self, dt: float) -> None:
        self._age += dt
        while self._coming and self._coming[0][0] <= self._age - dt / 2:
            self._aim = self._coming.popleft()[1]
        if self._target == self._aim:
            return
        memory = self._memory
        cap = memory[Register.MAX_ACCELERATION] or 254
        rate = min(memory[Register.ACCELERATION], cap) or (
            cap * max(memory[Register.ACCELERATION_FACTOR], 1)
        )
        acceleration = rate * ACCELERATION_UNIT
        cruise = min(abs(memory[Register.GOAL_SPEED]) or NO_LOAD_SPEED, NO_LOAD_SPEED)
        distance = self._aim - self._target
        wanted = math.copysign(min(cruise, math.sqrt(2 * acceleration * abs(distance))), distance)
        self._target_speed += clamp(wanted - self._target_speed, acceleration * dt)
        step = self._target_speed * dt
        if step / distance >= 1:
            self._target, self._target_speed = self._aim, 0.0
        else:
            self._target += step

    def _protect(self, dt: float) -> None:
        memory = self._memory
        hot = self.temperature > memory[Register.MAX_TEMPERATURE]
        forcing = self._duty and abs(self._duty) > memory[Register.OVERLOAD_THRESHOLD] * 10
        counts = self.draw / AMPERES_PER_COUNT
        drawing = counts and counts > memory[Register.MAX_CURRENT]
        if not (hot or forcing or drawing or self._tripped or self._straining):
            return
        if self.temperature < memory[Register.MAX_TEMPERATURE] - 5:
            self._tripped &= ~_HEAT
        if self.torque and not drawing:
            self._tripped &= ~_CURRENT
        for fault, cause, centiseconds in (
            (_HEAT, hot, 5),
            (_CURRENT, drawing, memory[Register.OVER_CURRENT_TIME]),
            (
                _OVERLOAD,
                forcing and abs(self._speed) < _NEARLY_STILL,
                memory[Register.OVERLOAD_TIME],
            ),
        ):
            lasted = self._straining.pop(fault, 0.0) + dt
            if cause and lasted >= centiseconds / 100:
                self._tripped |= fault
            elif cause and not self._tripped & fault:
                self._straining[fault] = lasted
        if self._cut() & _CURRENT:
            memory[Register.TORQUE] = 0


def _word(value: int, sign_bit: int) -> int:
    sign = 1 << sign_bit
    if 0 <= value < sign:
        return value
    return min(abs(value), sign - 1) | (sign if value < 0 else 0)
