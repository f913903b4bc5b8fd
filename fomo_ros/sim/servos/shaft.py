"""The mechanics of one simulated joint: what moves its shaft, and what stops it."""

import math

from fomo_ros.bus.registers import DEGREES_PER_TICK

_LAG = 0.025  # seconds by which the shaft trails the servo's internal target
_FALL_SPEED = 60 / DEGREES_PER_TICK


class Shaft:
    """A shaft between end stops. Its public attributes may be set at any time, from any thread.

    Degrees are the encoder's: they are what the servo reports while its offset is zero, and they
    neither wrap nor shift with the offset.
    """

    def __init__(self, degrees: float, travel: tuple[float, float] | None) -> None:
        self.travel = travel  # the end stops, degrees
        self.jammed = False
        self.sag_ticks = 0.0  # how far below its target the driven shaft settles
        self.play_ticks = 0.0  # backlash and friction: how far it stops short, from either side
        self.top_speed: float | None = None  # °/s
        self.rest_degrees: float | None = None  # where it falls when nothing holds it up
        self._obstacle: tuple[float, bool] | None = None
        self._ticks = degrees / DEGREES_PER_TICK

    @property
    def degrees(self) -> float:
        """Where the shaft really is."""
        return self._ticks * DEGREES_PER_TICK

    @property
    def obstacle(self) -> float | None:
        """An angle that the shaft cannot pass, from the side that it was on when this was set."""
        obstacle = self._obstacle
        return obstacle[0] if obstacle else None

    @obstacle.setter
    def obstacle(self, degrees: float | None) -> None:
        self._obstacle = None if degrees is None else (degrees, degrees >= self.degrees)

    @property
    def stops(self) -> tuple[float, float]:
        """The degrees between which it can turn."""
        low, high = self.travel or (-math.inf, math.inf)
        if obstacle := self._obstacle:
            degrees, above = obstacle
            return (low, min(high, degrees)) if above else (max(low, degrees), high)
        return low, high

    def _follow(self, target: float, max_speed: float, dt: float) -> None:
        top_speed = self.top_speed
        if top_speed is not None:
            max_speed = min(max_speed, top_speed / DEGREES_PER_TICK)
        step = target - self.sag_ticks - self._ticks
        step -= clamp(step, self.play_ticks)
        if abs(step) > 0.25:
            step *= 1 - math.exp(-dt / _LAG)
        self._turn(clamp(step, max_speed * dt))

    def _fall(self, dt: float) -> None:
        rest = self.rest_degrees
        if rest is not None:
            self._turn(clamp(rest / DEGREES_PER_TICK - self._ticks, _FALL_SPEED * dt))

    def _turn(self, step: float) -> None:
        if self.jammed or abs(step) < 1e-9:
            return
        (low, high), here = self.stops, self._ticks
        # A stop blocks the way; it never throws a shaft that is already past it.
        low, high = min(low / DEGREES_PER_TICK, here), max(high / DEGREES_PER_TICK, here)
        self._ticks = float(min(max(here + step, low), high))


def clamp(value: float, bound: float) -> float:
    """Keep `value` within ±`bound`."""
    return bound if value > bound else max(value, -bound)
