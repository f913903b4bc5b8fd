"""The servos' health, as `fomo doctor` shows it: their totals, and their last 30 s as plots."""

import math
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from fomo_ros.client.arm import Client
from fomo_ros.safety.rules import HOT
from fomo_ros.vocabulary.records import HealthRequest, HealthResult, Series, ServoHealth

PLOT_WIDTH = 18

_BARS = "▁▂▃▄▅▆▇█"
_ROOM = 20.0  # °C
_MANY_LOST = (20, 0.001)  # replies, and their share
_REDRAW = 0.5  # seconds


def totals(servos: Sequence[ServoHealth]) -> Iterator[str]:
    """A table of each servo's life."""
    yield f"{'in all':<14}{'hours':>7}  {'hottest':<24}{'strain':>7}{'lost':>7}{'trips':>6}"
    for servo in servos:
        day = time.strftime("%Y-%m-%d %H:%M", time.localtime(servo.hottest_t))
        hottest = f"{servo.hottest_c:.0f} °C, {day}" if servo.hottest_t else "-"
        yield (
            f"{servo.name:<14}{servo.hours:>7.2f}  {hottest:<24}{servo.strain_s:>5.0f} s"
            f"{servo.lost_packets:>7}{servo.trips:>6}"
        )


def worries(health: HealthResult) -> Iterator[str]:
    """What in the totals is worth a look."""
    for servo in health.servos:
        if servo.lost_packets > max(_MANY_LOST[0], _MANY_LOST[1] * servo.packets):
            share = 100 * servo.lost_packets / max(servo.packets, servo.lost_packets)
            yield f"{servo.name} has lost {share:.1f} % of its replies. Check the cable before it."
    if health.problem:
        yield health.problem


def plots(recent: Series) -> Iterator[str]:
    """Each servo's load and heat, and the supply, with the latest figure beside each."""
    if not recent.t:
        return
    width = max(len(recent.t), len("load")) + 8
    yield f"{f'last {-recent.t[0]:.0f} s':<15}{'load':<{width}}heat"
    for name, loads, heats in zip(recent.joints, recent.loads, recent.temperatures, strict=True):
        load = _plot([100 * abs(each) for each in loads], 0, 100, "{:3.0f} %")
        yield f"{name:<15}{load:<{width}}{_plot(heats, _ROOM, HOT, '{:3.0f} °C')}"
    instants = zip(*recent.volts, strict=True)
    rail = [min((v for v in volts if not math.isnan(v)), default=math.nan) for volts in instants]
    top = max((volts for volts in rail if not math.isnan(volts)), default=1.0)
    yield f"{'supply':<15}{_plot(rail, top * 0.6, top, '{:4.1f} V')}"


def watch(arm: Client) -> None:
    """Draw the plots again and again, until Ctrl-C."""
    drawn = 0
    with suppress(KeyboardInterrupt):
        while True:
            samples = max((shutil.get_terminal_size().columns - 32) // 2, 5)
            lines = list(plots(arm.request(HealthRequest(samples)).checked().recent))
            wipe = f"\x1b[{drawn}A\x1b[J" if drawn and sys.stdout.isatty() else ""
            print(wipe + "\n".join(lines), flush=True)
            drawn = len(lines)
            time.sleep(_REDRAW)


def _plot(values: Sequence[float], low: float, high: float, figure: str) -> str:
    def bar(value: float) -> str:
        level = (value - low) / ((high - low) or 1) * len(_BARS)
        return " " if math.isnan(value) else _BARS[min(max(int(level), 0), len(_BARS) - 1)]

    latest = "-" if math.isnan(values[-1]) else figure.format(values[-1])
    return f"{''.join(map(bar, values))} {latest}"
