"""The guard of the local host: its thread, its planner, and its line to the driver."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from fomo_ros.calibration.modes import calibrate
from fomo_ros.control.driver import requests
from fomo_ros.control.driver.service import DriverService
from fomo_ros.control.guard.guard import Guard
from fomo_ros.control.guard.remote import RemoteArm
from fomo_ros.control.guard.service import GuardService
from fomo_ros.model.path import Leg
from fomo_ros.model.profile import Angles
from fomo_ros.pulse import beat
from fomo_ros.store.robot import Robot
from fomo_ros.vocabulary.base import Request, Result
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.origin import Origin
from fomo_ros.vocabulary.state import Status
from fomo_ros.waiting import relayed

T = TypeVar("T")


class LocalGuard:
    """`submit`, `status`, `wake` and `cancel_all` are for any thread. The rest is its GuardHost."""

    def __init__(
        self, robot: Robot, driver: DriverService, parameters: Mapping[str, object]
    ) -> None:
        self.failure: BaseException | None = None  # what has broken it
        self._driver = driver
        self._thread = ThreadPoolExecutor(1, "guard")
        self._planner = ThreadPoolExecutor(1, "planner")
        self._spare = ThreadPoolExecutor(1, "dry runs")
        self._woken = threading.Lock()  # held while a tick waits for its turn
        self._seen: object = None
        arm = RemoteArm(robot.profile, robot.folder, self, time.perf_counter)
        self._guard = Guard(arm, calibrator=calibrate)
        self._guard.activity.listener = driver.recorder.journal.hear
        self._service = GuardService(self._guard, robot.simulated)
        for name, value in parameters.items():
            setattr(self._guard, name, value)

    def submit(self, request: Request[Result], origin: Origin) -> "Future[Result]":
        """Begin a request."""
        return relayed(self._thread.submit, lambda: self._service.submit(request, origin).result)

    def status(self) -> Status:
        """What the guard is doing now."""
        return self._thread.submit(self._service.status).result()

    def cancel_all(self, reason: Refusal) -> None:
        """Have every command end."""
        self._thread.submit(self._guard.cancel_all, reason)

    def wake(self, *_: object) -> None:
        """Let it go on, with the driver's latest state."""
        if self._woken.acquire(blocking=False):
            self._thread.submit(self._tick)

    def send(self, leg: Leg) -> None:
        self._driver.take(leg)

    def set_torque(self, on: bool, epoch: int) -> "Future[str]":
        return self._waking(self._driver.set_torque(on, epoch))

    def store_limits(self, limits: Mapping[int, tuple[float, float]]) -> "Future[list[int]]":
        return self._waking(self._driver.run(requests.store_limits(self._driver.driver, limits)))

    def compute(self, work: Callable[[], T], spare: bool = False) -> "Future[T]":
        return self._waking((self._spare if spare else self._planner).submit(work))

    def show_path(self, radians: Angles) -> None:
        """There is no rviz here. The cockpit draws from results and the log."""

    def show_refusal(self, radians: Angles, text: str, links: Sequence[str] = ()) -> None:
        """Likewise."""

    def _waking(self, future: "Future[T]") -> "Future[T]":
        future.add_done_callback(self.wake)
        return future

    def _tick(self) -> None:
        self._woken.release()
        beat()
        try:
            if (state := self._driver.state) and state is not self._seen:
                self._seen = state
                self._guard.arm.see(state)
            self._guard.tick()
        except Exception as failure:
            self.failure = failure
