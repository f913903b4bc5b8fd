"""One cycle of the driver: read, react, follow the legs, write."""

import math
import random
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

import numpy as np

from fomo_ros.arm.calibration import Calibration
from fomo_ros.arm.path import Leg
from fomo_ros.arm.profile import Profile
from fomo_ros.arm.rules import IDLE_AFTER, near_home, windows
from fomo_ros.arm.state import ArmState
from fomo_ros.bus.link import LinkError, Wire
from fomo_ros.control.driver.command import Command
from fomo_ros.control.driver.servo import SILENT_AFTER, Servo, Want
from fomo_ros.control.driver.stall import SETTLE_LIMIT, Watch, stalled
from fomo_ros.control.driver.wiring import Wiring
from fomo_ros.control.tasks import Clock, Job, Task
from fomo_ros.errors import Code, Refusal
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.vocabulary.state import CommandState

T = TypeVar("T")

MAX_GAP = 0.5  # seconds between cycles after which nothing that was queued is trusted
_MAX_ADVANCE = 0.05  # seconds of path in one cycle: after a hiccup the arm is late, not fast
_READ_BACK = 0.3  # seconds for servos that answer to show a write, or to come to rest
_CALIBRATION_AGE = 0.5


class Driver:
    """`take` and `request` are for any thread; everything else is for the one that cycles."""

    def __init__(
        self,
        profile: Profile,
        calibration_file: CalibrationFile,
        open_wire: Callable[[], Wire],
        clock: Clock,
        silent_after: float = SILENT_AFTER,
    ) -> None:
        self.wiring = Wiring(profile, open_wire, clock, silent_after)
        self.patience = silent_after + _READ_BACK
        self.servos = self.wiring.servos
        self.clock = clock
        self.calibration: Calibration | None = None
        self.epoch = _new_epoch()
        self._calibration_file = calibration_file
        self._legs: deque[Leg] = deque()
        self._arrivals: deque[Job[Any]] = deque()
        self._jobs: list[Job[Any]] = []
        self._command: Command | None = None
        self._watches: list[Watch] = []
        self._ended = CommandState()
        self._cycled_at = self._began_at = self._far_at = clock()
        self._idle_at = clock() + IDLE_AFTER
        self._loaded_at = -math.inf

    def take(self, leg: Leg) -> None:
        """Queue a leg for the next cycle."""
        self._legs.append(leg)

    def request(self, task: Task[T]) -> "Future[T]":
        """Run one of `requests`' tasks, from the next cycle on."""
        job = Job(task)
        self._arrivals.append(job)
        return job.future

    def cycle(self) -> None:
        """Do everything once."""
        dropped = []
        try:
            if self.wiring.connect():
                self._idle_at = self.clock() + IDLE_AFTER
                self.forgive_gap()
            dropped = self.wiring.read()
        except LinkError as error:
            self._lose_port(error)
        now = self.clock()
        elapsed, self._cycled_at = now - self._cycled_at, now
        self._react(dropped, elapsed)
        while self._legs:
            self._accept(self._legs.popleft())
        while self._arrivals:
            self._jobs.append(self._arrivals.popleft())
        self._jobs = [job for job in self._jobs if job.step()]
        if self._command:
            self._follow(self._command, now, elapsed)
        else:
            self._idle()
        try:
            self.wiring.write(streaming=self.running)
        except LinkError as error:
            self._lose_port(error)

    @property
    def running(self) -> bool:
        """Whether a command is under way."""
        return self._command is not None

    @property
    def near_home(self) -> bool:
        """Whether the joints of the fold, and their goals, are at home."""
        calibration = self.calibration
        offsets = [servo.settings.offset if servo.settings else 0 for servo in self.servos]
        if calibration is None or any(
            self.servos[index].joint.folds for index in calibration.shifted(offsets)
        ):
            return False
        return all(
            near_home(calibration, np.array([getattr(servo, angle) for servo in self.servos]))
            for angle in ("position", "goal")
        )

    @property
    def folded(self) -> bool:
        """Whether the arm would stay where it is without torque."""
        folding = [servo for servo in self.servos if servo.joint.folds]
        return all(servo.still and not servo.unfit for servo in folding) and self.near_home

    @property
    def may_go_limp(self) -> bool:
        """Whether this very cycle's readings show the arm folded (rule 7)."""
        answered = all(servo.answered for servo in self.servos if servo.joint.folds)
        return answered and not self.running and self.folded

    @property
    def news(self) -> object:
        """Something that changes whenever others should be told at once."""
        servos = [(servo.fresh, servo.torque, servo.still) for servo in self.servos]
        return self.epoch, self.running, self._ended, self.wiring.bus is None, servos

    def state(self) -> ArmState:
        """What others are told."""
        command = self._command
        return ArmState(
            connected=self.wiring.bus is not None,
            problem=self.wiring.problem,
            epoch=self.epoch,
            folded=self.folded,
            servos=tuple(servo.state() for servo in self.servos),
            command=CommandState(command.id, True, command.step) if command else self._ended,
        )

    def halt(self, reason: Refusal) -> None:
        """Freeze every goal now, and drop every leg that was sent before."""
        self.epoch += 1
        self._end(reason)
        self._idle_at = self.clock()

    def power(self) -> None:
        """Have every servo hold where it is."""
        for servo in self.servos:
            servo.want = Want.HOLD if servo.driven else Want.POWER
        self._idle_at = self.clock() + IDLE_AFTER

    def reload_calibration(self) -> None:
        """See the file as it is now."""
        self.calibration = self._calibration_file.load_if_valid()
        self._loaded_at = self.clock()

    def forgive_gap(self) -> None:
        """Say that the time since the last cycle went on the driver's own work."""
        self._cycled_at = self.clock()

    def _react(self, dropped: Sequence[Servo], elapsed: float) -> None:
        if elapsed > MAX_GAP:
            self.epoch = _new_epoch()
            self._fail(Refusal(Code.INTERRUPTED, "The driver was held up, so the arm holds."))
        if dropped:
            named = " and ".join(str(servo.state()) for servo in dropped)
            text = f"Rule 10: {named} rebooted or cut out, and is held where it now is."
            self._fail(Refusal(Code.SERVO_FAULT, f"{text} Check the supply and the cables."))
        if self._command and (problem := self.wiring.problem):
            self._end(Refusal(Code.SERVO_SILENT, f"{problem} The other joints hold."))
        for servo in self.servos:
            if self._command and servo.unfit:
                self._end(Refusal(Code.SERVO_FAULT, f"Rule 10: {servo.state()} {servo.unfit}"))

    def _lose_port(self, error: LinkError) -> None:
        self.wiring.disconnect(error)
        self._fail(Refusal(Code.NO_ARM, f"{error} The servos hold their last goals."))

    def _accept(self, leg: Leg) -> None:
        command = self._command
        if leg.epoch != self.epoch or leg.command == self._ended.id:
            return
        if command is None and leg.first_step == 0 and len(leg.samples_deg):
            self._begin(leg)
        elif command is None or leg.command != command.id or command.ending:
            return
        elif not len(leg.samples_deg):
            command.brake(Refusal(Code.CANCELLED, "Cancelled; the arm holds."), leg.first_step)
        else:
            try:
                command.extend(leg, self._calibration_file.load(), self.state())
            except Refusal as refusal:
                command.brake(refusal)

    def _begin(self, leg: Leg) -> None:
        command, state = Command(leg.command), self.state()
        try:
            self.calibration = self._calibration_file.load()
            command.extend(leg, self.calibration, state)
        except Refusal as refusal:
            self._ended = CommandState(leg.command, code=refusal.code.value, text=refusal.text)
            return
        for servo, low, high in zip(self.servos, *windows(self.calibration, state), strict=True):
            servo.window = (float(low), float(high))
        self.power()
        self._command, self._watches, self._began_at = command, [], self.clock()

    def _follow(self, command: Command, now: float, elapsed: float) -> None:
        if not self._watches:
            if command.ending:
                self._end(command.ending)
                return
            if not (command.ready and all(servo.want is Want.HOLD for servo in self.servos)):
                if now - self._began_at > self.patience:
                    text = "The legs, or the servos' torque, did not come in time; nothing moved."
                    self._end(Refusal(Code.INTERRUPTED, text))
                return
            self._watches = [Watch(servo, now) for servo in self.servos]
        for watch in self._watches:
            watch.update(now)
        if not command.arrived or any(watch.short > 0 for watch in self._watches):
            self._far_at = now
        if blocked := [w.servo for w in self._watches if w.blocked(at_end=command.arrived)]:
            self._end(stalled(blocked), blocked)
        elif command.arrived and command.ending:
            self._end(command.ending)
        elif not any(servo.overdue(now) for servo in self.servos):
            targets = command.advance(min(elapsed, _MAX_ADVANCE))
            for servo, target in zip(self.servos, targets, strict=True):
                servo.steer(target)
            if command.arrived and not command.ending:
                self._settle(targets, overdue=now - self._far_at > SETTLE_LIMIT)

    def _settle(self, targets: Sequence[float], overdue: bool) -> None:
        """End a command that has played, once the measurements say how it went."""
        for watch, target in zip(self._watches, targets, strict=True):
            sent = abs(watch.servo.goal - target) < 1e-6 or watch.servo.grasping
            if not sent or watch.short > 0 or not (watch.settled or overdue):
                return
        blocked = [watch.servo for watch in self._watches if watch.never_moved]
        self._end(stalled(blocked) if blocked else None, blocked)

    def _fail(self, reason: Refusal) -> None:
        if self._command:
            self._end(reason)

    def _end(self, reason: Refusal | None, blocked: Sequence[Servo] = ()) -> None:
        if reason:
            for servo in self.servos:
                servo.freeze(servo in blocked)
        if command := self._command:
            code, text = (reason.code.value, reason.text) if reason else ("", "")
            names = tuple(servo.joint.name for servo in blocked)
            self._ended = CommandState(command.id, False, command.step, code, text, names)
        self._command = None
        self._idle_at = self.clock() + IDLE_AFTER

    def _idle(self) -> None:
        now = self.clock()
        if now - self._loaded_at > _CALIBRATION_AGE:
            self.reload_calibration()
        for servo in self.servos:
            servo.rest()
        powered = [servo for servo in self.servos if servo.may_idle]
        if powered and now >= self._idle_at and self.may_go_limp:
            for servo in powered:
                servo.want = Want.LIMP


def _new_epoch() -> int:
    """Far from the last, so that the guard can tell a stop, which adds one, from a restart."""
    return random.SystemRandom().randrange(1, 2**31)
