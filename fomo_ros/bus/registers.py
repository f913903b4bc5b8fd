"""The STS3215's memory table, its units and its status byte."""

from enum import Enum, IntFlag
from functools import cache

TICKS_PER_TURN = 4096
MAX_TICK = TICKS_PER_TURN - 1
DEGREES_PER_TICK = 360 / TICKS_PER_TURN
ACCELERATION_UNIT = 100  # ticks/s² per count
AMPERES_PER_COUNT = 0.0065
STS3215_MODEL = 777
EEPROM_SIZE = 40  # the registers below this address can outlive a power cycle
PHASE_COUNTS_TURNS = 0x10


class Register(Enum):
    """Address, size in bytes and sign bit. Signed values are sign and magnitude."""

    FIRMWARE_MAJOR = (0, 1)
    FIRMWARE_MINOR = (1, 1)
    MODEL = (3, 2)
    ID = (5, 1)
    BAUD_INDEX = (6, 1)
    REPLY_LEVEL = (8, 1)  # 0: writes are not acknowledged
    MIN_LIMIT = (9, 2)  # ticks; equal limits switch the clamp off
    MAX_LIMIT = (11, 2)
    MAX_TEMPERATURE = (13, 1)  # °C
    MAX_VOLTAGE = (14, 1)  # 0.1 V
    MIN_VOLTAGE = (15, 1)
    MAX_TORQUE = (16, 2)  # per mille; copied to TORQUE_LIMIT at power-up
    PHASE = (18, 1)
    PROTECTIONS = (19, 1)  # the faults that cut the output
    LED_ALARMS = (20, 1)
    P_GAIN = (21, 1)
    D_GAIN = (22, 1)
    START_DUTY = (24, 2)  # per mille
    DEAD_ZONE_CW = (26, 1)  # ticks
    DEAD_ZONE_CCW = (27, 1)
    MAX_CURRENT = (28, 2)  # 6.5 mA
    GOAL_MULTIPLIER = (30, 1)
    OFFSET = (31, 2, 11)  # ticks; position = encoder - offset
    MODE = (33, 1)  # 0: position
    OVERLOAD_DUTY = (34, 1)  # % left after an overload
    OVERLOAD_TIME = (35, 1)  # 10 ms
    OVERLOAD_THRESHOLD = (36, 1)  # %
    SPEED_P_GAIN = (37, 1)
    OVER_CURRENT_TIME = (38, 1)  # 10 ms
    SPEED_I_GAIN = (39, 1)
    TORQUE = (40, 1)  # 0 limp, 1 driven; 128 rewrites OFFSET so that here reads 2048
    ACCELERATION = (41, 1)  # 100 ticks/s²; 0 is the maximum
    GOAL = (42, 2, 15)  # ticks; writing it turns torque on
    GOAL_SPEED = (46, 2, 15)  # ticks/s; 0 is full speed
    TORQUE_LIMIT = (48, 2)  # per mille
    LOCK = (55, 1)  # 1: EEPROM writes act, but are forgotten at power-off
    POSITION = (56, 2, 15)  # ticks
    SPEED = (58, 2, 15)  # ticks/s
    LOAD = (60, 2, 10)  # duty, per mille
    VOLTAGE = (62, 1)  # 0.1 V
    TEMPERATURE = (63, 1)  # °C
    WRITE_PARKED = (64, 1)
    STATUS = (65, 1)
    MOVING = (66, 1)
    CURRENT = (69, 2, 15)  # 6.5 mA
    MAX_ACCELERATION = (85, 1)  # caps ACCELERATION
    ACCELERATION_FACTOR = (86, 1)

    def __init__(self, address: int, size: int, sign_bit: int | None = None) -> None:
        self.address = address
        self.size = size
        self.sign_bit = sign_bit
        self.span = slice(address, address + size)

    def encode(self, value: int) -> bytes:
        """Return the register's bytes, or raise ValueError if `value` does not fit."""
        high = (1 << (self.sign_bit or 8 * self.size)) - 1
        low = -high if self.sign_bit else 0
        if not low <= value <= high:
            raise ValueError(f"{self.name} holds {low}..{high}, not {value}")
        return (value if value >= 0 else high + 1 - value).to_bytes(self.size, "little")

    def decode(self, data: bytes | bytearray) -> int:
        """Return the value that the register's bytes stand for."""
        word = int.from_bytes(data, "little")
        return signed(word, self.sign_bit) if self.sign_bit else word


def signed(word: int, sign_bit: int) -> int:
    """Read a sign-and-magnitude word."""
    sign = 1 << sign_bit
    return -(word ^ sign) if word & sign else word


class Fault(IntFlag):
    """The status byte. It tells the servo's health; the reply that carries it is still good."""

    VOLTAGE = 0x01
    ANGLE_SENSOR = 0x02
    OVER_TEMPERATURE = 0x04
    OVER_CURRENT = 0x08
    OVERLOAD = 0x20


_FAULT_NAMES = {
    Fault.VOLTAGE.value: "voltage",
    Fault.ANGLE_SENSOR.value: "angle sensor",
    Fault.OVER_TEMPERATURE.value: "over-temperature",
    Fault.OVER_CURRENT.value: "over-current",
    Fault.OVERLOAD.value: "overload",
}


@cache
def fault_names(status: int) -> tuple[str, ...]:
    """Name every bit that is set in a status byte, the undocumented ones too."""
    bits = (1 << shift for shift in range(8) if status >> shift & 1)
    return tuple(_FAULT_NAMES.get(bit, f"status bit 0x{bit:02x}") for bit in bits)
