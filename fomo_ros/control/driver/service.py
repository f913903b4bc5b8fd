"""The driver as both hosts run it: its thread, its answers, and when others hear of its state."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from typing import TypeVar

from fomo_ros.bus.link import Wire
from fomo_ros.bus.ports import find_adapter, open_port
from fomo_ros.control.driver import requests
from fomo_ros.control.driver.loop import Driver
from fomo_ros.control.driver.pace import Pace
from fomo_ros.control.driver.samples import sample
from fomo_ros.control.tasks import Task
from fomo_ros.model.path import Leg
from fomo_ros.model.state import ArmState
from fomo_ros.recorder.recorder import Recorder
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.log import Log
from fomo_ros.store.robot import Robot
from fomo_ros.vocabulary.base import Outcome, Request, Result
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import NOW, Origin
from fomo_ros.vocabulary.reads import DriverStateRequest
from fomo_ros.vocabulary.records import HealthRequest, SaveIncidentRequest
from fomo_ros.vocabulary.state import RobotState
from fomo_ros.vocabulary.stop import (
    Epoch,
    EpochRequest,
    ReleaseRequest,
    ResumeRequest,
    StopRequest,
    StopResult,
)
from fomo_ros.waiting import completed

T = TypeVar("T")

_BUSY_PERIOD = 0.018  # seconds between states: every other cycle at 100 Hz
_IDLE_PERIOD = 0.098
_DOZE_AFTER = 1.0  # seconds since the last request
_DOZING_CYCLE, _DOZING_PERIOD = 0.1, 0.19  # seconds between cycles, and between states
_LAST_STOP = 1.0


class DriverService:
    """Its methods are for any thread."""

    _stopped_at = -math.inf

    def __init__(self, robot: Robot, port: str, rate: float, silent_after: float) -> None:
        calibration = CalibrationFile(robot.folder, robot.profile)

        def open_wire() -> Wire:
            self.port = port or find_adapter()
            return open_port(self.port)

        self.driver = Driver(robot.profile, calibration, open_wire, time.perf_counter, silent_after)
        self.pace = Pace(rate)
        self.recorder = Recorder(robot, rate)
        self.state: ArmState | None = None  # the last that was told
        self.port = port
        self.watched = False  # somebody wants every cycle's readings
        self._robot, self._log = robot, Log(robot.folder)
        self._told: tuple[float, object] = (-math.inf, None)
        self._asked_at = time.perf_counter()
        self._closing = False
        self._thread: threading.Thread | None = None

    def start(self, after_cycle: Callable[[ArmState | None], None]) -> None:
        """Begin to cycle. `after_cycle` runs on that thread, with the state whenever one is due."""
        self._thread = threading.Thread(
            target=self._cycle, args=(after_cycle,), name="servo loop", daemon=True
        )
        self._thread.start()

    @property
    def alive(self) -> bool:
        """Whether it cycles."""
        return self._thread is not None and self._thread.is_alive()

    def close(self) -> None:
        """A folded arm goes limp, and any other is left holding."""
        if self._thread and self.alive:
            wait([self.run(requests.stop(self.driver, "Shut down"))], _LAST_STOP)
            self._closing = True
            self._thread.join(_LAST_STOP)
        if not self.alive:
            wait([self.recorder.close()], _LAST_STOP)

    def take(self, leg: Leg) -> None:
        """Queue a leg. The first of a command does not wait for its cycle."""
        if calibration := self.driver.take(leg):
            calibration.add_done_callback(lambda _: self._wake())
        elif not self.driver.under_way:
            self._wake()

    def run(self, task: Task[T], origin: Origin = NOW) -> "Future[T]":
        """Start one of `requests`' tasks at once, unless a stop has come since its origin."""

        def checked() -> Task[T]:
            origin.check(self.driver.epoch, "the request")
            return (yield from task)

        future = self.driver.request(checked())
        self._wake()
        return future

    def tell_soon(self) -> None:
        """Have the next cycle begin now, and its state be told."""
        self._told = (-math.inf, None)
        self.pace.hurry()

    def set_torque(self, on: bool, epoch: int) -> "Future[str]":
        """Hold the arm where it is, or let a folded one go limp."""
        return self.run((requests.hold if on else requests.relax)(self.driver), Origin(epoch=epoch))

    def submit(self, request: Request[Result], origin: Origin) -> "Future[Result]":
        """Begin a request. Its result comes once the servos have confirmed it."""
        driver = self.driver
        match request:
            case StopRequest():  # nothing bars it, not even that its caller has left
                stop = requests.stop(driver, lock=request.lock)
                return self.run(self._answered("stop", stop, Origin(origin.caller)))
            case ReleaseRequest():
                return self.run(self._answered("release", requests.release(driver), origin))
            case ResumeRequest():
                return self.run(self._answered("resume", requests.resume(driver), origin))
            case EpochRequest():
                epoch = driver.epoch  # first: a stop's time is noted before its number
                return completed(Epoch(epoch=epoch, age_s=time.perf_counter() - self._stopped_at))
            case DriverStateRequest():
                self.tell_soon()
                return completed(RobotState(robot=self._robot.profile.name, driver=self.state))
            case SaveIncidentRequest():
                return self.run(_recorded(partial(self.recorder.save, origin.caller)))
            case HealthRequest():
                return self.run(_recorded(partial(self.recorder.health, request.samples)))
        raise Refusal(Code.BAD_ARGUMENT, f"The driver takes no {type(request).__name__}.")

    def _wake(self) -> None:
        self._asked_at = time.perf_counter()
        self.pace.hurry()

    def _may_doze(self) -> bool:
        """A limp arm that lies still needs no reflexes."""
        if (
            self.watched
            or self.driver.running
            or time.perf_counter() - self._asked_at < _DOZE_AFTER
        ):
            return False
        return all(servo.still and not servo.torque for servo in self.driver.servos)

    def _answered(self, route: str, task: Task[str], origin: Origin) -> Task[Result]:
        try:
            origin.check(self.driver.epoch, f"the {route}")
            if route != "resume":
                self._stopped_at = time.perf_counter()
                driver = self.driver
                self.recorder.journal.stop(driver.clock(), route, origin.caller, driver.running)
            outcome = Outcome.of((yield from task))
        except Refusal as refusal:
            outcome = Outcome.of(refusal)
        state, said = self.driver.state(), {"code": outcome.code, "text": outcome.text}
        self._log.write(route, {"ok": outcome.ok, **said, "caller": origin.caller})
        name, namespace = self._robot.profile.name, self._robot.namespace
        absent = not (outcome.ok or state.connected or any(s.settings for s in self.driver.servos))
        facts = state.powered, state.folded, state.epoch, absent and route == "stop"
        result = StopResult(outcome, name, namespace, *facts)
        return result.labelled(self._robot.simulated)

    def _cycle(self, after_cycle: Callable[[ArmState | None], None]) -> None:
        def report() -> None:
            after_cycle(state := self._state_if_due())
            sample(self.driver, self.recorder, state)

        read_at = -math.inf
        try:
            while not self._closing:
                # A read would hold up a command's first goal by 3 ms, for next to no news.
                fresh = time.perf_counter() - read_at < self.pace.period
                if reads := not (fresh and self.driver.may_set_off):
                    read_at = time.perf_counter()
                self.driver.cycle(reads)
                if self.pace.behind and (bus := self.driver.wiring.bus):
                    bus.meanwhile = report  # so that the wire does not stand idle
                else:
                    report()
                self.pace.wait(_DOZING_CYCLE if self._may_doze() else 0.0)
        finally:
            if bus := self.driver.wiring.bus:
                bus.close()

    def _state_if_due(self) -> ArmState | None:
        driver, now, (told_at, told) = self.driver, time.perf_counter(), self._told
        if driver.running:
            period = 0.0 if driver.streaming else _BUSY_PERIOD
        else:
            moving = any(servo.fresh and not servo.still for servo in driver.servos)
            at_rest = _DOZING_PERIOD if self._may_doze() else _IDLE_PERIOD
            period = _BUSY_PERIOD if moving else at_rest
        if (news := driver.news) == told and now - told_at < period:
            return None
        self._told = (now, news)
        self.state = replace(driver.state(), port=self.port, notes=driver.wiring.notes)
        return self.state


def _recorded(ask: Callable[[], "Future[Result]"]) -> Task[Result]:
    """Ask the recorder on the thread that fills it."""
    answer = ask()
    while not answer.done():
        yield
    return answer.result()
