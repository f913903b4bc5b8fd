"""The rows, their targets, and how the table is printed."""

import math
import os
import platform
from collections.abc import Mapping
from enum import Enum
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

ROS, LOCAL = "ROS host", "local host"  # our columns


class Spec(NamedTuple):
    """A row's words, and the range in which our figure should lie."""

    label: str
    unit: str
    above: float = -math.inf
    below: float = math.inf
    locally_below: float | None = None  # in place of `below`, for the local host


class Row(Enum):
    """In the table's order."""

    STATE_RATE = Spec("State rate during a move", "Hz", above=99)
    STATE_PERIOD = Spec("— 99 % of its periods", "ms", below=13)
    TOP_RATE = Spec("Highest loop rate", "Hz")
    TOP_RATE_SHARE = Spec("— against the bare loop", "×", above=0.9)
    FIRST_GOAL = Spec("Tool call to first goal, median", "ms")
    FIRST_GOAL_SHARE = Spec("— against fomo-the-arm", "×", below=1.5, locally_below=1)
    FIRST_GOAL_WORST = Spec("— worst", "ms")
    FIRST_GOAL_LIMP = Spec("— from a limp arm, median", "ms", below=25)
    DRY_RUN = Spec("— a dry run of that move, to its answer", "ms")
    NO_PATH = Spec("— one that is refused before it has a path, to its answer", "ms")
    FIRST_STEP = Spec("— to the first goal that differs, median", "ms")
    STOP_TRAVEL = Spec("Travel commanded after a stop, worst", "°", below=1)
    STOP_HOLD = Spec("— 99 % of holds", "ms", below=30)
    JAM = Spec("Jam to hold, worst", "ms", below=80)
    JAM_AT_REST = Spec("— of a joint that has yet to get under way", "ms", below=80)
    OVERHEAD = Spec("A move's time beyond distance ÷ speed, median", "ms", below=200)
    VALIDATE = Spec("Validating 1,000 points, zones included", "ms", below=30)
    VALIDATE_GROWTH = Spec("— 10,000 points against that", "×", below=12)
    REFUSAL = Spec("Refusing 10,000 points during a move, worst", "ms")
    LEG_GAP = Spec("— longest gap between legs meanwhile", "ms", below=300)
    PHOTO = Spec("Photo from a live stream, median", "ms", below=120)
    PHOTO_COLD = Spec("— with nobody watching the stream", "ms")
    UP = Spec("Start to ready, median", "s", below=4, locally_below=1)
    UP_SIM = Spec("— with `--sim`", "s", below=4)
    COLD_HOLD = Spec("A cold stop command, to the hold, median", "s", below=1.5, locally_below=0.3)
    COLD_STOP = Spec("— to its exit", "s")
    IDLE_CPU = Spec("Idle, all processes: share of a core", "%", below=10)
    IDLE_MEMORY = Spec("— resident memory", "MB", below=400, locally_below=150)
    SHARED_ONCE = Spec("— with shared pages counted once", "MB")
    HOST_MEMORY = Spec("— without `fomo up` itself", "MB")


# Infinity stands for something that never happened.
Figures = dict[Row, float]


def _is_missed(spec: Spec, column: str, figure: float) -> bool:
    below = (spec.locally_below if column == LOCAL else None) or spec.below
    return column in (ROS, LOCAL) and not spec.above < figure < below


def render(columns: Mapping[str, Figures]) -> str:
    """Markdown. Targets are for our columns."""
    lines = [["What", "Target", *columns]]
    for row in Row:
        if any(row in figures for figures in columns.values()):
            cells = [
                _cell(figures.get(row), row.value.unit)
                + " **missed**" * (row in figures and _is_missed(row.value, name, figures[row]))
                for name, figures in columns.items()
            ]
            lines.append([row.value.label, _target(row.value), *cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def machine() -> str:
    """What the figures are of."""
    facts = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    names = (value.strip() for key, _, value in facts if key.strip() == "model name")
    return (
        f"{os.cpu_count()} cores of {next(names, platform.machine())}, "
        f"Python {platform.python_version()}, rclpy {metadata.version('rclpy')}, "
        f"load {os.getloadavg()[0]:.1f}"
    )


def _target(spec: Spec) -> str:
    if spec.below < math.inf:
        local = f"; local < {spec.locally_below:g}" if spec.locally_below else ""
        return f"< {_amount(f'{spec.below:g}', spec.unit)}{local}"
    return f"> {_amount(f'{spec.above:g}', spec.unit)}" if spec.above > -math.inf else ""


def _cell(figure: float | None, unit: str) -> str:
    if figure is None:
        return ""
    if math.isinf(figure):
        return "does not stop"
    return _amount(f"{figure:.{2 if figure < 3 else 1 if figure < 30 else 0}f}", unit)


def _amount(number: str, unit: str) -> str:
    return f"{number}{'' if unit == '°' else ' '}{unit}"
