"""A simulated servo's registers, and the copy of them that outlives a power cycle."""

from fomo_ros.bus.registers import EEPROM_SIZE, STS3215_MODEL, Register

MEMORY_SIZE = 87
_WRITABLE = frozenset((*range(5, 56), *range(80, MEMORY_SIZE)))
_RAM = slice(EEPROM_SIZE, 80)

# A 7.4 V unit, as it leaves the factory.
_FACTORY = {
    Register.FIRMWARE_MAJOR: 3,
    Register.FIRMWARE_MINOR: 10,
    Register.MODEL: STS3215_MODEL,
    Register.REPLY_LEVEL: 1,
    Register.MAX_LIMIT: 4095,
    Register.MAX_TEMPERATURE: 70,
    Register.MAX_VOLTAGE: 80,
    Register.MIN_VOLTAGE: 40,
    Register.MAX_TORQUE: 1000,
    Register.PHASE: 12,
    Register.PROTECTIONS: 44,
    Register.LED_ALARMS: 47,
    Register.P_GAIN: 32,
    Register.D_GAIN: 32,
    Register.START_DUTY: 16,
    Register.DEAD_ZONE_CW: 1,
    Register.DEAD_ZONE_CCW: 1,
    Register.MAX_CURRENT: 500,
    Register.GOAL_MULTIPLIER: 1,
    Register.OVERLOAD_DUTY: 20,
    Register.OVERLOAD_TIME: 200,
    Register.OVERLOAD_THRESHOLD: 80,
    Register.SPEED_P_GAIN: 10,
    Register.OVER_CURRENT_TIME: 200,
    Register.SPEED_I_GAIN: 10,
    Register.MAX_ACCELERATION: 100,
    Register.ACCELERATION_FACTOR: 1,
}


class Memory:
    """Register values by name, over the bytes that the wire sees."""

    def __init__(self, servo_id: int) -> None:
        self.live = bytearray(MEMORY_SIZE)
        self.commits = 0
        self._saved = bytearray(MEMORY_SIZE)
        for register, value in _FACTORY.items():
            self.save(register, value)
        self.save(Register.ID, servo_id)

    def __getitem__(self, register: Register) -> int:
        if register.size == 1:
            return self.live[register.address]
        if register.sign_bit is None:
            return self.live[register.address] | self.live[register.address + 1] << 8
        return register.decode(self.live[register.span])

    def __setitem__(self, register: Register, value: int) -> None:
        self.live[register.span] = register.encode(value)

    def save(self, register: Register, value: int) -> None:
        """Set a register, and its saved copy whatever LOCK says."""
        self.live[register.span] = self._saved[register.span] = register.encode(value)

    def write(self, address: int, data: bytes) -> None:
        """Take a write from the wire. LOCK blocks nothing; it only keeps it from being saved."""
        unlocked = not self[Register.LOCK]
        committed = False
        for at, byte in enumerate(data, address):
            if at in _WRITABLE:
                self.live[at] = byte
                if unlocked and not _RAM.start <= at < _RAM.stop:
                    self._saved[at] = byte
                    committed = True
        self.commits += committed

    def power_up(self) -> None:
        """Forget everything that was not saved."""
        self._saved[_RAM] = bytes(_RAM.stop - _RAM.start)
        self.live[:] = self._saved
        self[Register.TORQUE_LIMIT] = self[Register.MAX_TORQUE]
        self[Register.LOCK] = 1

    def factory_reset(self) -> None:
        """Restore every saved setting but the id."""
        settings = slice(Register.BAUD_INDEX.address, None)
        self._saved[settings] = Memory(0).live[settings]
        self.commits += 1
