"""A stream's legs, and which of them the driver is on.

Each leg branches off the one before, a little ahead of the arm. One that arrives after the arm
has passed its branch is dropped, and the arm stays on the earlier one, which ends at rest.
"""

import math
from dataclasses import dataclass

import numpy as np

from fomo_ros.control.guard.remote import RemoteArm
from fomo_ros.control.guard.run import TAKE_LIMIT, new_command, not_taken
from fomo_ros.model.path import Leg
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.vocabulary.errors import Code

_MOST_LEAD = 5  # steps
_LEAD_LASTS = 1.0  # seconds without a late leg, after which a step less is tried
_PASSING = (Code.OFF_PATH, Code.POWER)  # the driver knew it first, and the next leg will heed it


@dataclass(frozen=True, eq=False)
class _Sent:
    rows: Angles  # from the step before its first
    first: int
    parent: int  # the first step of the leg that it branches off

    @property
    def end(self) -> int:
        return self.first + len(self.rows) - 2


class StreamedLegs:
    """The driver ends a command once it has rested, so a stream is many commands in a row."""

    def __init__(self, arm: RemoteArm) -> None:
        self._arm = arm
        self._command = 0
        self._sent: dict[int, _Sent] = {}  # by first step: all that the driver may yet be on
        self._expected: list[_Sent] = []  # the one that it is on, and those that should follow
        self._began_at = self._late_at = -math.inf
        self._lead = 0

    @property
    def running(self) -> bool:
        """Whether the driver has a command of this stream, or is about to."""
        return bool(self._command)

    def see(self, state: ArmState) -> bool:
        """Take the driver's word, and say whether legs came to nothing. Its failure is raised."""
        report, now = state.command, self._arm.clock()
        if not self._command:
            return False
        if report.id != self._command:
            if now - self._began_at > TAKE_LIMIT:
                raise not_taken()
            return False
        if not report.running:
            self._command = 0
            if (failure := report.failure) and failure.code not in _PASSING:
                raise failure
            return True
        taken = self._sent[report.leg_step]
        self._sent = {first: leg for first, leg in self._sent.items() if first >= taken.first}
        ahead = [leg for leg in self._expected if leg.first > taken.first]
        late = bool(ahead) and report.step > ahead[0].first
        lost = late or (bool(ahead) and ahead[0].parent != taken.first)
        self._expected = [taken] if lost else [taken, *ahead]
        if late or now - self._late_at > _LEAD_LASTS:
            self._lead = max(0, min(self._lead + (1 if late else -1), _MOST_LEAD))
            self._late_at = now
        return lost

    def branch(self, state: ArmState) -> tuple[int, Angles] | None:
        """Where a leg could begin now: the step, and the rows before and at it."""
        if not self._command:
            return None if state.command.running else (0, np.tile(state.commanded, (2, 1)))
        base = self._expected[-1]
        step = min(math.ceil(state.command.step) + self._lead, base.end)
        if state.command.id != self._command or step <= max(self._sent):
            return None
        return step, base.rows[step - base.first : step - base.first + 2]

    def moves_after(self, step: int) -> bool:
        """Whether the legs sent so far go on past a step."""
        return self.running and self._expected[-1].end - 1 > step

    def send(self, state: ArmState, step: int, recent: Angles, rows: Angles) -> None:
        """Send the rows that go on from a branch."""
        # The arm may have waited at a leg's end, so whatever branches off there begins from rest.
        rows = np.concatenate([recent[:1], rows, rows[-1:]])
        if not self._command:
            self._command, self._began_at = new_command(), self._arm.clock()
            self._sent, self._expected = {}, []
        parent = self._expected[-1].first if self._expected else 0
        self._sent[step] = leg = _Sent(rows, step, parent)
        self._expected.append(leg)
        self._arm.host.send(Leg(self._command, state.epoch, step, rows[1:].ravel(), streamed=True))
