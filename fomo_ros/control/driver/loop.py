"""One cycle of the driver: read, react, follow the legs, write."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from fomo_ros.bus.link import LinkError, Wire
from fomo_ros.control.driver.command import Command
from fomo_ros.control.driver.files import DriverFiles
from fomo_ros.control.driver.push import PushLimit
from fomo_ros.control.driver.servo import SILENT_AFTER, Intent, Servo
from fomo_ros.control.driver.stall import Progress, stalled
from fomo_ros.control.driver.wiring import Wiring
from fomo_ros.control.tasks import Clock, Job, Task
from fomo_ros.model.calibration import Calibration, Units
from fomo_ros.model.observer import Observer
from fomo_ros.model.path import Leg
from fomo_ros.model.profile import Profile
from fomo_ros.model.state import ArmState
from fomo_ros.model.statics import Statics
from fomo_ros.safety.rules import FOLD_TOLERANCE, IDLE_AFTER, overheated, windows
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import first_epoch
from fomo_ros.vocabulary.state import CommandState

T = TypeVar("T")

MAX_GAP = 0.5  # seconds between cycles after which nothing that was queued is trusted
_MAX_ADVANCE = 0.05  # seconds of path in one cycle: after a hiccup the arm is late, not fast
_MODEL_PERIOD = 0.007  # seconds at least: a faster loop would tell the model nothing new
_LATE = 0.02  # seconds from a read to its write: no shaft is blamed for the time beyond
_FILE_PATIENCE = 1.0  # seconds for which a command's first leg waits for the calibration
_READ_BACK = 0.3  # seconds for servos that answer to show a write, or to come to rest


class _Arrival(NamedTuple):
    """A leg, and for a command's first the calibration as it was when the leg came."""

    leg: Leg
    calibration: "Future[Calibration] | None"
    time: float


class Driver:
    """`take` and `request` are for any thread; everything else is for the one that cycles."""

    def __init__(
        self,
        profile: Profile,
        calibration_file: CalibrationFile,
        open_wire: Callable[[], Wire],
        clock: Clock,
        silent_after: float = SILENT_AFTER,
        file_worker: Executor | None = None,
    ) -> None:
        self._profile, self._chain = profile, load_chain(profile)
        self._modelled: Calibration | None = None
        self.observer = Observer(profile, Statics(self._chain, Units.of(profile, None)))
        self.wiring = Wiring(self.observer, open_wire, clock, silent_after)
        self.patience = silent_after + _READ_BACK
        self.servos = self.wiring.servos
        self.dropped: list[Servo] = []  # those that lost their torque in this cycle
        self.clock = clock
        self.files = DriverFiles(calibration_file, file_worker or ThreadPoolExecutor(1, "files"))
        self.epoch = first_epoch()
        self._legs: deque[_Arrival] = deque()
        self._requests: deque[Callable[[], bool]] = deque()
        self._jobs: list[Callable[[], bool]] = []
        self._command: Command | None = None
        self._progress: Progress | None = None  # once the command has set off
        self._push = PushLimit(self.servos, self.observer, profile.push_force)
        self._supplied_at = self._observed_at = -math.inf
        self._lasting_goals: list[float] = []  # the old ones, if the new ones have left late
        self._weak_supply = False
        self._ended = CommandState()
        self._cycled_at = self._began_at = clock()
        self._idle_at = clock() + IDLE_AFTER

    def take(self, leg: Leg) -> "Future[Calibration] | None":
        """Queue a leg for the next cycle. A command's first has to wait for what is returned."""
        begins = leg.first_step == 0 and len(leg.samples_deg)
        calibration = self.files.read_calibration() if begins else None
        self._legs.append(_Arrival(leg, calibration, self.clock()))
        return calibration

    def request(self, task: Task[T]) -> "Future[T]":
        """Run one of `requests`' tasks, from the next cycle on."""
        job = Job(task)
        self._requests.append(job.step)
        return job.future

    def cycle(self, read: bool = True) -> None:
        """Do everything once. Without a `read`, it goes by the readings of the last cycle."""
        self.dropped, asked_at = [], self.clock()
        try:
            if self.wiring.connect():
                self._idle_at = self.clock() + IDLE_AFTER
                self.forgive_gap()
            self.dropped = self.wiring.read() if read else []
        except LinkError as error:
            self._lose_port(error)
        now = self.clock()
        elapsed, self._cycled_at = now - self._cycled_at, now
        if read and asked_at - self._observed_at >= _MODEL_PERIOD:
            self._observe(asked_at)
        earlier_goals = [servo.goal for servo in self.servos]
        self._react(self.dropped, elapsed)
        self.files.refresh(now)
        if self._legs:
            state = self.state()  # once, as a command's first legs come together
            while self._legs and self._accept(self._legs[0], state):
                self._legs.popleft()
        while self._requests:
            self._jobs.append(self._requests.popleft())
        self._jobs = [step for step in self._jobs if step()]
        if self._command:
            self._follow(self._command, now, elapsed)
        else:
            self._idle(min(elapsed, _MAX_ADVANCE))
        try:
            self.wiring.write(self.running, streamed=self.streaming)
        except LinkError as error:
            self._lose_port(error)
        if self.clock() - asked_at > _LATE:
            self._lasting_goals = earlier_goals

    @property
    def running(self) -> bool:
        """Whether it has a command."""
        return self._command is not None

    @property
    def under_way(self) -> bool:
        """Whether that has set off."""
        return self._progress is not None

    @property
    def may_set_off(self) -> bool:
        """Whether a command is all that waits, on an arm that is known to hold."""
        waits = (self._legs or self._command) and not (self.under_way or self._requests)
        return bool(waits) and all(servo.answered and servo.driven for servo in self.servos)

    @property
    def streaming(self) -> bool:
        """Whether the command is a stream's, whose guard needs the state of every cycle."""
        return self._command is not None and self._command.streamed

    @property
    def calibration(self) -> Calibration | None:
        """The running command's, or else the file's of a moment ago."""
        return self._command.calibration if self._command else self.files.calibration

    @property
    def near_home(self) -> bool:
        """Whether the joints of the fold, and their goals, are at home."""
        calibration = self.calibration
        if calibration is None:
            return False
        for servo, home in zip(self.servos, calibration.home.tolist(), strict=True):
            away = (abs(servo.position - home), abs(servo.goal - home))
            if servo.joint.folds and not (away[0] <= FOLD_TOLERANCE and away[1] <= FOLD_TOLERANCE):
                return False
        offsets = [servo.settings.offset if servo.settings else 0 for servo in self.servos]
        return not any(self.servos[index].joint.folds for index in calibration.shifted(offsets))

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
        servos = [(servo.fresh, servo.torque, servo.still, servo.contact) for servo in self.servos]
        flags = self.running, self.files.locked, self.wiring.bus is None, self._weak_supply
        return self.epoch, self._ended, flags, servos

    def state(self) -> ArmState:
        """What others are told."""
        command = self._ended
        if running := self._command:
            step, leg_step, touched = running.step, running.leg_step, self._touched
            command = CommandState(running.id, True, step, leg_step=leg_step, touched=touched)
        return ArmState(
            connected=self.wiring.bus is not None,
            problem=self.wiring.problem,
            epoch=self.epoch,
            folded=self.folded,
            servos=tuple(servo.state() for servo in self.servos),
            command=command,
            locked=self.files.locked,
            weak_supply=self._weak_supply,
            estimate=self.observer.estimate,
            force=self.observer.force(),
            touching=self._touching,
        )

    def halt(self, reason: Refusal) -> None:
        """Freeze every goal now, and drop every leg that was sent before."""
        self.epoch += 1
        self._end(reason)
        self._idle_at = self.clock()

    def power(self) -> None:
        """Have every servo hold where it is."""
        for servo in self.servos:
            servo.intent = Intent.HOLD if servo.driven else Intent.POWER
        self._idle_at = self.clock() + IDLE_AFTER

    def forgive_gap(self) -> None:
        """Say that the time since the last cycle went on the driver's own work."""
        self._cycled_at = self.clock()

    @property
    def _touching(self) -> bool:
        return any(servo.contact and not servo.joint.grips for servo in self.servos)

    @property
    def _touched(self) -> bool:
        return self._progress is not None and self._progress.touched

    def _observe(self, now: float) -> None:
        """Lay this cycle's readings against the model."""
        servos, floor, self._observed_at = self.servos, self._profile.supply_floor, now
        if (calibration := self.calibration) is not self._modelled:
            self._modelled = calibration
            self.observer.statics = Statics(self._chain, Units.of(self._profile, calibration))
        in_force, self._lasting_goals = self._lasting_goals or [s.goal for s in servos], []
        goals = [
            (goal if s.answered else None) if s.driven and not s.unfit else math.nan
            for s, goal in zip(servos, in_force, strict=True)
        ]
        holding = any(servo.grasping for servo in servos)
        positions = [servo.position for servo in servos]
        self.observer.observe(now, goals, positions, holding, self._touching)
        volts = [servo.voltage for servo in servos if servo.fresh]
        if volts and min(volts) >= floor.volts:
            self._supplied_at = now
        self._weak_supply = bool(volts) and now - self._supplied_at > floor.seconds

    def _react(self, dropped: Sequence[Servo], elapsed: float) -> None:
        if elapsed > MAX_GAP:
            self.epoch = first_epoch()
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

    def _accept(self, arrival: _Arrival, state: ArmState) -> bool:
        """Deal with a leg, unless it has yet to wait for its calibration."""
        command, (leg, calibration, came_at) = self._command, arrival
        if leg.epoch != self.epoch or leg.command == self._ended.id:
            return True
        if command is None:
            if calibration and calibration.done():
                self._begin(leg, calibration, state)
            elif calibration and self.clock() - came_at > _FILE_PATIENCE:
                text = "The driver could not read the calibration in time; nothing moved."
                self._ended = CommandState(leg.command, code=Code.STORAGE.value, text=text)
            elif calibration:
                return False
        elif leg.command != command.id or command.ending:
            pass
        elif not len(leg.samples_deg):
            command.brake(Refusal(Code.CANCELLED, "Cancelled; the arm holds."), leg.first_step)
        else:
            try:
                command.extend(leg, state)
            except Refusal as refusal:
                command.brake(refusal)
        return True

    def _begin(self, leg: Leg, calibration: "Future[Calibration]", state: ArmState) -> None:
        try:
            command = Command(leg.command, calibration.result(), leg.streamed)
            command.extend(leg, state)
        except Refusal as refusal:
            self._ended = CommandState(leg.command, code=refusal.code.value, text=refusal.text)
            return
        ends = windows(command.calibration, state)
        speeds = command.calibration.profile.stream_speeds
        for servo, low, high, speed in zip(self.servos, *ends, speeds, strict=True):
            servo.window = (float(low), float(high))
            servo.top_speed = float(speed) if leg.streamed else servo.joint.speed
        self.power()
        self._command, self._began_at = command, self.clock()

    def _follow(self, command: Command, now: float, elapsed: float) -> None:
        if not self._progress:
            if command.ending:
                self._end(command.ending)
                return
            if not (command.ready and all(servo.intent is Intent.HOLD for servo in self.servos)):
                if now - self._began_at > self.patience:
                    text = "The legs, or the servos' torque, did not come in time; nothing moved."
                    self._end(Refusal(Code.INTERRUPTED, text))
                return
            self._progress = Progress(command, self.servos, self.observer)
        progress, seconds = self._progress, min(elapsed, _MAX_ADVANCE)
        if blocked := progress.blocked():
            self._end(stalled(blocked), blocked)
        elif command.arrived and command.ending:
            self._end(command.ending)
        elif not any(servo.overdue(now) for servo in self.servos):
            targets = command.advance(seconds)
            if progress.felt(targets, seconds) and not command.ending:
                self._hold()
                self._end(None)
                return
            self._push.steer(targets, seconds, command)
            if command.arrived and not command.ending and progress.settled(seconds):
                spent = [s.state() for s in self.servos if s.hot and s.closing and s.held_back]
                refused = spent and not command.streamed
                self._end(Refusal(Code.OVERHEATED, overheated(spent)) if refused else None)

    def _hold(self, blocked: Sequence[Servo] = ()) -> None:
        for servo in self.servos:
            servo.freeze(servo in blocked)

    def _fail(self, reason: Refusal) -> None:
        if self._command:
            self._end(reason)

    def _end(self, reason: Refusal | None, blocked: Sequence[Servo] = ()) -> None:
        if reason:
            self._hold(blocked)
        if command := self._command:
            code, text = (reason.code.value, reason.text) if reason else ("", "")
            names = tuple(servo.joint.name for servo in blocked)
            self._ended = CommandState(
                command.id, False, command.step, code, text, names, touched=self._touched
            )
        self._command = self._progress = None
        self._idle_at = self.clock() + IDLE_AFTER

    def _idle(self, seconds: float) -> None:
        now = self.clock()
        for servo in self.servos:
            servo.rest()
        self._push.steer([servo.goal for servo in self.servos], seconds, None)
        powered = [servo for servo in self.servos if servo.may_idle]
        if powered and now >= self._idle_at and self.may_go_limp:
            for servo in powered:
                servo.intent = Intent.LIMP
