"""An episode's actions as a stream through the guard, on a virtual clock.

The guard, and the driver's cursor along its legs, are the hosts' own. The servos are ideal, each
where its last goal was, so whatever parts the goals from the actions is the guard's doing.
"""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np

from fomo_ros.checking.arms import RecordedArm
from fomo_ros.control.driver.command import Command
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.remote import RemoteArm
from fomo_ros.model.path import STEP, Leg
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.log import Log
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.state import CommandState, ServoState

T = TypeVar("T")

GRACE = 0.25  # seconds that the goals have to catch up with a frame
_SAME_SPAN = 0.2  # seconds: an arm on the edge of a limit flickers in and out of it
_ROOM_TEMPERATURE = 30.0


@dataclass
class LimitSpan:
    """A time in which one rule held the stream back."""

    code: str
    start_s: float
    end_s: float
    joints: list[str]
    text: str


@dataclass(eq=False)
class Replay:
    """What the guard made of one arm's actions."""

    goals: Angles  # a row for every STEP from the episode's start, until GRACE past its end
    limits: list[LimitSpan] = field(default_factory=list)
    endings: list[LimitSpan] = field(default_factory=list)  # of the stream
    approach_s: float = 0.0  # that it took to come to a first action that was far away


def replay(arm: RecordedArm, times: Angles, actions: Angles, start: Angles) -> Replay:
    """Stream `actions`, in servo degrees, to an arm that rests at `start`."""
    played = Replay(np.empty((math.ceil((times[-1] + GRACE) / STEP) + 1, len(start))))
    # A cycle takes the newest frame that has come, as a host's does.
    newest = np.searchsorted(times, (np.arange(len(played.goals)) + 0.5) * STEP).tolist()
    targets, taken = actions.tolist(), 0
    with TemporaryDirectory(prefix="fomo-check-") as folder:
        host = _IdealHost(arm, np.clip(start, arm.low, arm.high), Path(folder))
        stream = host.guard.stream("check", math.inf)
        while not (stream.opened.done() or stream.run.future.done()):
            host.cycle()
        for step, frames in enumerate(newest):
            if frames > taken and math.isfinite(sum(target := targets[frames - 1])):
                if stream.run.future.done():
                    stream = host.guard.stream("check", math.inf)
                stream.aim(dict(enumerate(target)))
            taken, ended = frames, stream.run.future.done()
            played.goals[step] = host.cycle()
            now = min(step * STEP, float(times[-1]))
            if stream.approaching and not stream.limits and now < played.approach_s + _SAME_SPAN:
                played.approach_s = now + STEP
            for limit in stream.limits:
                joints = [arm.name_of(joint) for joint in limit.joints]
                _extend(played.limits, LimitSpan(limit.code, now, now + STEP, joints, limit.text))
            if not ended and stream.run.future.done():
                ending = stream.run.future.exception()
                assert isinstance(ending, Refusal)
                _extend(played.endings, LimitSpan(ending.code.value, now, now, [], ending.text))
        Log.flush()
    return played


def _extend(spans: list[LimitSpan], new: LimitSpan) -> None:
    last = next((span for span in reversed(spans) if span.code == new.code), None)
    if last is None or new.start_s - last.end_s > _SAME_SPAN:
        spans.append(new)
    else:
        last.end_s = new.end_s
        last.joints += [joint for joint in new.joints if joint not in last.joints]


class _IdealHost:
    """The guard's host, without a bus: a servo's bytes would take longer than the guard does."""

    def __init__(self, arm: RecordedArm, start: Angles, folder: Path) -> None:
        self._arm, self._now = arm, 0.0
        profile = arm.calibration.profile
        file = CalibrationFile(folder, profile)
        file.save(arm.calibration, "recorded", range(len(profile.joints)))
        self._calibration = file.load()
        self._goals: list[float] = start.tolist()
        self._positions = self._goals
        self._fixed = list(zip(profile.joints, arm.low.tolist(), arm.high.tolist(), strict=True))
        self._legs: list[Leg] = []
        self._command: Command | None = None
        self._report = CommandState()
        self.guard = Guard(RemoteArm(profile, folder, self, lambda: self._now), i_know=True)
        self._tell(self._positions)

    def cycle(self) -> list[float]:
        """The guard's turn and then the driver's. Returns the goals."""
        self._now += STEP
        self.guard.tick()
        while self._legs:
            self._take(self._legs.pop(0))
        before, self._positions = self._positions, self._goals
        if command := self._command:
            self._goals = command.advance(STEP)
            self._report = CommandState(command.id, True, command.step, leg_step=command.leg_step)
            if command.played or (command.arrived and command.ending):
                self._end(command, command.ending)
        self._tell(before)
        return self._goals

    def _take(self, leg: Leg) -> None:
        if self._command is None and leg.first_step:
            return
        command = self._command or Command(leg.command, self._calibration, leg.streamed)
        try:
            command.extend(leg, self.guard.arm.state)
            self._command = command
        except Refusal as refusal:
            if self._command:
                command.brake(refusal)
            else:
                self._end(command, refusal)

    def _end(self, command: Command, reason: Refusal | None) -> None:
        code, text = (reason.code.value, reason.text) if reason else ("", "")
        self._command, self._report = (
            None,
            CommandState(command.id, False, command.step, code, text),
        )

    def _tell(self, before: list[float]) -> None:
        readings = zip(self._fixed, self._goals, self._positions, before, strict=True)
        servos = tuple(
            ServoState(
                joint.name,
                joint.id,
                fresh=True,
                torque=True,
                position_deg=position,
                commanded_deg=goal,
                speed_dps=(position - earlier) / STEP,
                load=0.0,
                voltage=self._arm.volts,
                temperature=_ROOM_TEMPERATURE,
                min_limit_deg=low,
                max_limit_deg=high,
                max_voltage=math.inf,
            )
            for (joint, low, high), goal, position, earlier in readings
        )
        self.guard.arm.see(ArmState(True, "", 1, False, servos, self._report))

    # The guard's GuardHost

    def send(self, leg: Leg) -> None:
        self._legs.append(leg)

    def set_torque(self, on: bool, epoch: int) -> "Future[str]":
        return self.compute(lambda: "Ideal servos always hold.")

    def store_limits(self, limits: Mapping[int, tuple[float, float]]) -> "Future[list[int]]":
        return self.compute(list)

    def compute(self, work: Callable[[], T], spare: bool = False) -> "Future[T]":
        future: Future[T] = Future()
        try:
            future.set_result(work())
        except Refusal as refusal:
            future.set_exception(refusal)
        return future

    def show_path(self, radians: Angles) -> None:
        """Nobody watches."""

    def show_refusal(self, radians: Angles, text: str, links: tuple[str, ...]) -> None:
        """Nobody watches."""
