"""A stream: the newest target, followed for as long as its sender lives (rule 14)."""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress

from fomo_ros.control.guard.pilot import Pilot
from fomo_ros.control.guard.run import Run
from fomo_ros.control.guard.streamed_legs import StreamedLegs
from fomo_ros.control.tasks import Task
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.safety import rules
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.limits import check_angles
from fomo_ros.vocabulary.state import Limit

SILENCE = 0.25  # seconds without a sign of life from its sender after which the arm brakes


class Stream:
    """`opened` is done once it takes targets. It ends after `patience` seconds without a word.

    One that is `shared` comes from a topic: its targets are its only sign of life, and a
    gripper's goal may run in it.
    """

    def __init__(self, run: Run, patience: float, shared: bool) -> None:
        self.run = run
        self.shared = shared
        self.opened: Future[None] = Future()
        self._clock, self._patience = run.arm.clock, patience
        self._legs, self._pilot = StreamedLegs(run.arm), Pilot(run)
        self._heard_at = self._clock()
        self._outdated = self._closing = self._braking = self._letting_go = False

    @property
    def limits(self) -> tuple[Limit, ...]:
        """What keeps the arm from the newest target."""
        return self._pilot.limits

    @property
    def target(self) -> Angles:
        """The sender's newest, in servo degrees; NaN for a joint that it has never named."""
        return self._pilot.setpoint.target

    @property
    def aimed_at(self) -> float:
        """When that came."""
        return self._pilot.setpoint.aimed_at

    @property
    def approaching(self) -> bool:
        """Whether the arm is on its slow way to a far target."""
        return self._pilot.approach is not None

    @property
    def abandoned(self) -> bool:
        """Whether its sender has been silent for longer than it waits."""
        return self._clock() - self._heard_at > self._patience

    def aim(self, position: Mapping[int, float]) -> None:
        """Take servo degrees, by joint index. Without any, it only hears that its sender lives."""
        self._heard_at = self._clock()
        check_angles("position", {self.run.arm.profile.names[j]: a for j, a in position.items()})
        if position and not self._closing:
            self._pilot.aim(position)
            self._outdated = True
            if self.opened.done() and not self.run.future.done():
                with suppress(Refusal):  # the next tick meets it too, and ends the stream
                    self._steer(self.run.unless_stopped())

    def lend(self, joint: int, degrees: float | None) -> None:
        """Have one joint follow somebody else's targets, until None gives it back."""
        self._outdated |= self._pilot.lend(joint, degrees)

    def close(self) -> None:
        """Brake, hold and end."""
        self._closing = True

    def task(self) -> Task[str]:
        """All of its life."""
        run, began = self.run, self._clock()
        yield from run.at_rest()
        scene = run.scene().touching()
        self._check_cool(scene.state)
        yield from run.arm.compute(lambda: scene.model)
        self._heard_at = self._clock()
        self.opened.set_result(None)
        while True:
            state = run.unless_stopped()
            self._outdated |= self._legs.see(state)
            run.done_s = self._clock() - began
            self._notice_endings(state)
            if (self._closing or run.ending) and not self._legs.running:
                break
            self._steer(state)
            yield
        if run.ending:
            raise run.ending
        return f"The stream was closed after {run.done_s:.1f} s; the arm holds."

    def _notice_endings(self, state: ArmState) -> None:
        try:
            self._check_cool(state)
        except Refusal as refusal:
            self.run.cancel(refusal)
        if self.abandoned and not self._pilot.lent:
            text = f"The stream's sender was silent for {self._patience:g} s; the arm holds."
            self.run.cancel(Refusal(Code.INTERRUPTED, text))

    def _steer(self, state: ArmState) -> None:
        silent = self._clock() - self._heard_at > (math.inf if self.shared else SILENCE)
        braking = bool(silent or self._closing or self.run.ending)
        due = not braking and self._clock() >= self._pilot.due_at
        if not (self._outdated or due or braking != self._braking):
            return
        if not (branch := self._legs.branch(state)):
            return
        step, recent = branch
        rows = self._pilot.brake(recent) if braking else self._pilot.steer(recent)
        self._outdated, self._braking = False, braking
        if rows is not None and (len(rows) > 1 or self._legs.moves_after(step)):
            self._legs.send(state, step, recent, rows)

    def _check_cool(self, state: ArmState) -> None:
        """A hot arm's stream ends, but not before it has had the time to let go of a thing."""
        hot = rules.hot_arm(self.run.arm.profile, state)
        self._letting_go = bool(hot) and (self._letting_go or any(s.grasping for s in state.servos))
        if hot and not self._letting_go:
            raise Refusal(Code.OVERHEATED, rules.overheated(hot))
