"""Rule 10: getting a hot, upright arm folded before its servo lets go."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from fomo_ros.control.guard.remote import RemoteArm
from fomo_ros.control.guard.run import TAKE_LIMIT, Run
from fomo_ros.control.tasks import Task
from fomo_ros.model.state import ArmState
from fomo_ros.safety.rules import HOT, hot_arm, hot_servos, near_home, overheated
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import stopped_between

T = TypeVar("T")

COOLING_SPEED = 10.0  # °/s
_COOLED = HOT - 3  # °C below which a spell of heat is over: a reading wavers
_PATIENCE = 1.0  # seconds in which a caller's own command must get this much nearer to home:
_PROGRESS = COOLING_SPEED / 2 * _PATIENCE
_RETRY_AFTER = 1.0  # seconds
_FINAL = (Code.STOPPED, Code.CANCELLED, Code.STALLED)  # somebody wants no fold, or is in its way


class Cooling:
    """`fold` begins the way home. It is told why the last try was refused, not to log it again."""

    def __init__(self, arm: RemoteArm, fold: Callable[[str], Run]) -> None:
        self._arm, self._begin_fold = arm, fold
        self._fold: Run | None = None
        self._refused = ""
        self._retry_at = -math.inf
        self._forbidden = False
        self._epoch: int | None = None
        self._watched: Run | None = None
        self._distance = self._opened = self._nearer_at = 0.0

    def tick(self, current: Run | None) -> None:
        """End a command that keeps a hot arm up, and fold the arm once it is free."""
        state, calibration = self._arm.state, self._arm.files.calibration
        self._note_endings(state)
        hot = hot_arm(self._arm.profile, state) if state.powered and not state.problem else []
        if not hot or calibration is None or near_home(calibration, state.measured):
            self._watched = None
        elif current is None:
            if not (self._forbidden or state.locked) and self._arm.clock() >= self._retry_at:
                self._fold = self._begin_fold(self._refused)
        elif current is not self._fold and self._lingers(current, state, calibration.home.tolist()):
            current.cancel(Refusal(Code.OVERHEATED, overheated(hot)))

    def make_way(self, run: Run, task: Task[T]) -> Task[T]:
        """Pause the fold for a task that would open the gripper, as it always may."""
        if fold := self._fold:
            fold.cancel(Refusal(Code.PREEMPTED, f"The fold waits for {run.label}."))
            yield from run.until(lambda _: fold.future.done(), TAKE_LIMIT)
        return (yield from task)

    def _note_endings(self, state: ArmState) -> None:
        if self._epoch is None:  # a stop is final for a guard that has restarted, too
            self._forbidden = state.command.code == Code.STOPPED
        elif stopped_between(self._epoch, state.epoch):
            self._forbidden = bool(hot_servos(state)) or self._forbidden
        self._epoch = state.epoch
        if self._fold and self._fold.future.done():
            if isinstance(error := self._fold.future.exception(), Refusal):
                self._forbidden |= error.code in _FINAL
                self._refused, self._retry_at = error.code, self._arm.clock() + _RETRY_AFTER
            self._fold = None
        if all(servo.temperature < _COOLED for servo in state.servos) and not hot_servos(state):
            self._forbidden, self._refused = False, ""

    def _lingers(self, run: Run, state: ArmState, home: list[float]) -> bool:
        """Whether a command neither brings the arm home as fast as the fold, nor opens its jaw."""
        profile, now = self._arm.profile, self._arm.clock()
        jaws = np.array([joint.grips for joint in profile.joints])
        distance = float(np.abs(state.measured - home)[~jaws].sum())
        opened = float((state.measured * profile.signs)[jaws].sum())
        if run is not self._watched:
            self._watched, self._distance, self._opened, self._nearer_at = (
                run,
                distance,
                opened,
                now,
            )
        if distance < self._distance - _PROGRESS:
            self._distance, self._nearer_at = distance, now
        if opened > self._opened + _PROGRESS:
            self._opened, self._nearer_at = opened, now
        if now - self._nearer_at <= _PATIENCE or run.ending:
            return False
        self._forbidden = False  # it was asked for after any stop
        return True
