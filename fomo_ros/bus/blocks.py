"""The runs of registers that travel together: telemetry, a goal, a servo's settings."""

import struct
from dataclasses import dataclass
from functools import lru_cache

from fomo_ros.bus.registers import (
    AMPERES_PER_COUNT,
    MAX_TICK,
    PHASE_COUNTS_TURNS,
    Register,
    signed,
)

_TELEMETRY = struct.Struct("<BxH4xH5xBHHHBB2xB2xH")  # TORQUE to CURRENT
_GOAL = struct.Struct("<BH2xH")  # ACCELERATION to GOAL_SPEED
TELEMETRY_SIZE = _TELEMETRY.size
GOAL_SIZE = _GOAL.size


@dataclass(frozen=True, slots=True)
class Telemetry:
    """One servo at one instant. A reboot shows as no torque and goal 0."""

    torque: bool
    goal: int  # ticks, as written: the servo's own clamp does not show
    locked: bool
    position: int  # ticks; outside 0..4095 if the servo counts turns
    speed: int  # ticks/s
    load: int  # duty, per mille
    voltage: float  # V
    temperature: int  # °C
    status: int  # Fault bits
    moving: bool
    current: float  # A
    torque_limit: int = 1000  # per mille of full duty

    @classmethod
    @lru_cache(maxsize=64)  # a servo at rest says the same again and again
    def decode(cls, status: int, data: bytes) -> "Telemetry":
        """Read the registers from TORQUE to CURRENT."""
        torque, goal, limit, lock, position, speed, load, decivolts, celsius, moving, current = (
            _TELEMETRY.unpack(data)
        )
        return cls(
            torque != 0,
            signed(goal, 15),
            lock != 0,
            signed(position, 15),
            signed(speed, 15),
            signed(load, 10),
            decivolts / 10,
            celsius,
            status,
            moving != 0,
            signed(current, 15) * AMPERES_PER_COUNT,
            limit,
        )


@dataclass(frozen=True, slots=True)
class Goal:
    """Where a servo should go, and how fast at most."""

    ticks: int
    speed: int  # ticks/s
    acceleration: int  # 100 ticks/s²

    def encode(self) -> bytes:
        """Return the registers from ACCELERATION to GOAL_SPEED, or raise ValueError."""
        if not 0 <= self.ticks <= MAX_TICK:
            raise ValueError(f"goal {self.ticks} is outside 0..{MAX_TICK} ticks")
        if not 0 < self.speed < 0x8000:
            raise ValueError(f"speed {self.speed} is outside 1..32767 (0 means full speed)")
        if not 0 < self.acceleration < 0xFF:
            raise ValueError(
                f"acceleration {self.acceleration} is outside 1..254 "
                "(0 means the maximum, and 255 can break the packet)"
            )
        return _GOAL.pack(self.acceleration, self.ticks, self.speed)


@dataclass(frozen=True, slots=True)
class Settings:
    """What a servo's EEPROM says."""

    firmware: str
    model: int
    min_limit: int  # ticks; 0 and 4095 when the clamp is off
    max_limit: int
    max_voltage: float  # V
    max_torque: int  # per mille
    offset: int  # ticks, already applied to every position
    counts_turns: bool
    mode: int  # 0: position
    p_gain: int  # 32 from the factory; LeRobot saves 16
    overload_duty: float = 0.8  # above this share of full duty it lets go,
    overload_s: float = 2.0  # after so long. LeRobot saves 0.25 for the gripper

    @classmethod
    def decode(cls, memory: bytes) -> "Settings":
        """Read a servo's memory, from address 0."""

        def value(register: Register) -> int:
            return register.decode(memory[register.span])

        low, high = value(Register.MIN_LIMIT), value(Register.MAX_LIMIT)
        if low == high:
            low, high = 0, MAX_TICK
        return cls(
            firmware=f"{value(Register.FIRMWARE_MAJOR)}.{value(Register.FIRMWARE_MINOR)}",
            model=value(Register.MODEL),
            min_limit=low,
            max_limit=high,
            max_voltage=value(Register.MAX_VOLTAGE) / 10,
            max_torque=value(Register.MAX_TORQUE),
            offset=value(Register.OFFSET),
            counts_turns=bool(value(Register.PHASE) & PHASE_COUNTS_TURNS),
            mode=value(Register.MODE),
            p_gain=value(Register.P_GAIN),
            overload_duty=value(Register.OVERLOAD_THRESHOLD) / 100,
            overload_s=value(Register.OVERLOAD_TIME) / 100,
        )
