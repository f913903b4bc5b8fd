"""Following an angle across the seam at which it wraps, as from 359° to 0°."""


class TurnCounter:
    """Counts on past the seam. A step of over `longest_step` degrees is meant, and is no wrap."""

    def __init__(self, longest_step: float = 180.0) -> None:
        self._longest_step = longest_step
        self._degrees: float | None = None

    def follow(self, degrees: float) -> float:
        """This angle, with the turns that the earlier ones have made."""
        if self._degrees is not None:
            turns = round((self._degrees - degrees) / 360)
            if abs(degrees + 360 * turns - self._degrees) <= self._longest_step:
                degrees += 360 * turns
        self._degrees = degrees
        return degrees
