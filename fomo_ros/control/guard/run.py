"""A running command: its progress, its legs, and the ways in which it can be cut short."""

import random
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from fomo_ros.control.guard.remote import STALE_AFTER, RemoteArm
from fomo_ros.control.tasks import Task, until
from fomo_ros.model.path import BRAKING_STEPS, LEG_STEPS, MAX_QUEUED_STEPS, STEP, Leg, Touch
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.model.state import ArmState
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.vocabulary.commands import PlayReport
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import NOW, Origin, overtaken, stopped_between

TAKE_LIMIT = 2.0  # seconds for the driver to take up a command, or to end an earlier one
_REST_AHEAD = 2 * BRAKING_STEPS  # from the last known step: time for a message, and to brake


class Run:
    """`future` gives the request's result; the rest is for the guard's own thread."""

    future: "Future[object]"

    def __init__(
        self, arm: RemoteArm, label: str, origin: Origin = NOW, foreign: bool = False
    ) -> None:
        self.arm = arm
        self.origin = origin
        self.label = label
        self.foreign = foreign
        self.done_s = self.total_s = 0.0
        self.hint = self.detail = ""
        self.report = PlayReport(arm.profile.names)
        self.step = 0.0  # along the path that is being fed
        self.ending: Refusal | None = None
        self.files = arm.files  # the guard reads them anew before it lets the run begin
        self.lent: set[int] = set()  # the joints that another goal has taken over
        self.epoch = origin.epoch or (arm.state.epoch if arm.heard else 0)
        self._begun = False  # to send legs. From then on it goes on without its caller
        self._rows: Angles | None = None
        self._sent = self._rest_step = 0

    def cancel(self, reason: Refusal, rest_step: int = 0) -> None:
        """Have it end, with the arm at rest at `rest_step` or as soon after as it can be."""
        if not self.ending:
            self.ending, self._rest_step = reason, rest_step

    def next_rest(self) -> tuple[int, Angles]:
        """A step at which the arm could soon be at rest, and its angles there."""
        if self._rows is None:
            return 0, self.arm.state.commanded
        step = min(int(self.step) + _REST_AHEAD, self._sent)
        return step, self._rows[step]

    @property
    def feeding(self) -> bool:
        """Whether its path is being sent."""
        return self._rows is not None

    def unsent(self, ahead: int) -> tuple[int, Angles] | None:
        """A step so far past what the driver has, and the whole path; None if it ends before."""
        if self._rows is None or self.ending or self._sent + ahead >= len(self._rows) - 1:
            return None
        return self._sent + ahead, self._rows

    def amend(self, rows: Angles, amended: Angles, step: int, joint: int) -> bool:
        """Feed a validated path that differs from `rows` in one joint after `step`, if in time."""
        if self._rows is not rows or self._sent > step:
            return False
        self._rows = amended
        self.lent.add(joint)
        return True

    def state(self) -> ArmState:
        """The arm as it is now, unless this run has been stopped or cancelled."""
        state = self.unless_stopped()
        if self.ending:
            raise self.ending
        return state

    def scene(self, held: bool = True) -> PlanningScene:
        """What its next path is judged by. It heeds zones saved meanwhile, unless damaged."""
        zones = self.arm.files.zones
        if zones is not self.files.zones and not isinstance(zones, Refusal):
            self.files = replace(self.files, zones=zones)
        return self.arm.scene(self.files, held)

    def until(self, condition: Callable[[ArmState], object], timeout: float) -> Task[bool]:
        """Wait for the arm to meet a condition, and say whether it did in time."""
        return until(lambda: condition(self.state()), self.arm.clock, timeout)

    def catch_up(self) -> Task[None]:
        """Wait for the state with its epoch, of which its caller may have heard before we did."""

        def seen() -> bool:
            now = self.arm.state.epoch if self.arm.heard else 0
            return now == self.epoch or stopped_between(self.epoch, now)

        if self.origin.epoch:
            yield from until(seen, self.arm.clock, STALE_AFTER)
            self.origin.check(self.arm.state.epoch, self.label)

    def at_rest(self) -> Task[None]:
        """Wait for the driver to finish with any earlier command."""
        if not (yield from self.until(lambda state: not state.command.running, TAKE_LIMIT)):
            raise Refusal(Code.BUSY, "Rule 11: the driver is following another command.")

    def feed(
        self,
        rows: Angles,
        watch: Callable[[ArmState], None],
        touch: Touch = "",
        where: Mask | None = None,
    ) -> Task[None]:
        """Send a validated path, a leg at a time, until the driver says how it ended.

        Legs follow the driver's own reports of its progress. If those, or this guard, fall
        silent, no more are sent and the driver brakes. `touch` is for all legs, or for those
        with a row that is `where`.
        """
        epoch, command = self.state().epoch, new_command()
        if not self._begun:
            self.origin.check(epoch, self.label)
        self._begun = True
        send, last = self.arm.host.send, len(rows) - 1
        self._rows, self._sent, self.step, self.total_s = rows, 0, 0.0, last * STEP
        began, braking = self.arm.clock(), False
        try:
            while True:
                report = self._latest().command
                if report.id == command:
                    self.step, self.done_s = report.step, report.step * STEP
                    if not report.running:
                        break
                elif self.arm.clock() - began > TAKE_LIMIT:
                    raise not_taken()
                state = self.unless_stopped()
                while not self.ending and self._sent < last:
                    end = min(self._sent + LEG_STEPS, last)
                    if end - self.step > MAX_QUEUED_STEPS:
                        break
                    samples = self._rows[self._sent : end + 1].ravel()
                    marked = touch if where is None or where[self._sent : end + 1].any() else ""
                    send(Leg(command, epoch, self._sent, samples, end == last, touch=marked))
                    self._sent = end
                watch(state)
                if self.ending and not braking:
                    send(Leg(command, epoch, self._rest_step, rows[:0].ravel()))
                    braking = True
                yield
        finally:
            self._rows = None
        if failure := report.failure:
            raise self.ending if self.ending and failure.code is Code.CANCELLED else failure

    def _latest(self) -> ArmState:
        if self.ending and not self.arm.heard:
            raise self.ending  # a guard that was frozen must not blame the driver for the silence
        return self.arm.state

    def unless_stopped(self) -> ArmState:
        """The arm as it is now, for a run that has to brake before it heeds a cancel."""
        state = self._latest()
        self.epoch = self.epoch or state.epoch
        if state.epoch != self.epoch:
            raise overtaken(self.epoch, state.epoch, self.label)
        return state


def new_command() -> int:
    """An id that no earlier command had, whichever guard sent it."""
    return random.SystemRandom().randrange(1, 2**63)


def not_taken() -> Refusal:
    """The ending of a command of which the driver says nothing."""
    return Refusal(Code.INTERRUPTED, "The driver did not take up the command.")


def never_began(run: Run, refusal: Refusal) -> bool:
    """Whether the driver turned a path away only because a limp arm had shifted since the plan."""
    return refusal.code is Code.OFF_PATH and not run.step and not run.ending
