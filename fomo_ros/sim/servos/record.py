"""What the simulated servos were sent, so that a test can judge on the wire."""

from typing import NamedTuple

from fomo_ros.bus.registers import Register


class Write(NamedTuple):
    """A write that reached one servo. An accessor is None if the write left its register alone."""

    time: float
    id: int
    address: int
    data: bytes

    def value(self, register: Register) -> int | None:
        """Return what was written to `register`."""
        start = register.address - self.address
        if not 0 <= start <= len(self.data) - register.size:
            return None
        return register.decode(self.data[start : start + register.size])

    @property
    def goal(self) -> int | None:
        """Ticks."""
        return self.value(Register.GOAL)

    @property
    def speed(self) -> int | None:
        """Ticks/s."""
        return self.value(Register.GOAL_SPEED)

    @property
    def acceleration(self) -> int | None:
        """Units of 100 ticks/s²."""
        return self.value(Register.ACCELERATION)

    @property
    def torque(self) -> int | None:
        """0, 1 or 128."""
        return self.value(Register.TORQUE)


class Read(NamedTuple):
    """A read request, answered or not."""

    time: float
    ids: tuple[int, ...]
    address: int
    size: int
    sync: bool
