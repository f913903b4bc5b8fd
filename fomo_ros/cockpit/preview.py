"""The playback of a dry run's path, which every open page shows on its twin."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from time import monotonic

_LINGER = 1.5  # seconds for which the end of the path stays


@dataclass(frozen=True)
class Preview:
    """A path that began to play when this was made."""

    rows: Sequence[Sequence[float]]  # servo degrees
    step_s: float
    after: object  # the arm's last command or stop. The next one ends the preview.
    began: float = field(default_factory=monotonic)

    def row(self, last_event: object) -> Sequence[float] | None:
        """The pose to show now, unless it is over."""
        elapsed = monotonic() - self.began
        if last_event != self.after or elapsed > self.step_s * len(self.rows) + _LINGER:
            return None
        return self.rows[min(int(elapsed / self.step_s), len(self.rows) - 1)]
