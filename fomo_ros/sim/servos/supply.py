"""The servos' supply, and which variant of the servo an owner would run on it."""

from typing import NamedTuple

STOCK = 5.0  # volts on the label of the SO-101's own supply
STOCK_READINGS = (4.5, 4.9)  # volts that owners read at the servos
HIGHEST_FOR_7V4 = 8.0  # volts; above this, the arm has the 12 V variant

# Of the supply and its leads together. Guesses: a stall takes 0.3 V from the stock one.
_THIN_OHMS, _STOUT_OHMS = 0.2, 0.08


class Supply(NamedTuple):
    """What it reads at rest, and the resistance by which it sags."""

    volts: float
    ohms: float = 0.0

    @classmethod
    def rated(cls, volts: float) -> "Supply":
        """A usual supply of so many volts. At 5 or less it is the stock one."""
        if volts <= STOCK:
            return cls(min(volts, STOCK_READINGS[1]), _THIN_OHMS)
        return cls(volts, _STOUT_OHMS)


STEADY = Supply(7.4)
