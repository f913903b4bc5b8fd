"""Decoding the frames of the battery's controller."""

from dataclasses import dataclass
from typing import TypedDict


class BmsFrame(TypedDict):
    """The fields of a unitree_hg/BmsState that are read. Its arrays are padded with zeros."""

    soc: int
    soh: int
    cycle: int
    current: int  # mA
    bmsvoltage: list[int]  # mV
    cell_vol: list[int]  # mV
    temperature: list[int]  # °C


@dataclass(frozen=True)
class Battery:
    """One frame, in volts, amperes and degrees Celsius."""

    soc_pct: int
    soh_pct: int
    voltage_v: float
    current_a: float
    cycle: int
    temp_max_c: float
    voltage_cells: list[float]

    def __str__(self) -> str:
        return (
            f"Battery {self.soc_pct} %, {self.voltage_v:.2f} V, {self.current_a:+.2f} A, "
            f"{self.temp_max_c:g} °C at the hottest, health {self.soh_pct} %, {self.cycle} cycles."
        )


def decode(frame: BmsFrame) -> Battery:
    """A frame in SI units, without its padding."""
    pack = frame["bmsvoltage"][0]
    return Battery(
        soc_pct=frame["soc"],
        soh_pct=frame["soh"],
        voltage_v=pack / 1000 if pack > 1000 else float(pack),  # less than that is volts already
        current_a=frame["current"] / 1000,
        cycle=frame["cycle"],
        temp_max_c=float(max(filter(None, frame["temperature"]), default=0)),
        voltage_cells=[millivolts / 1000 for millivolts in frame["cell_vol"] if millivolts],
    )
