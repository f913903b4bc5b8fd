"""The arm as the guard sees it: the driver's last word, and the files that judge a path."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from fomo_ros.arm.path import Leg
from fomo_ros.arm.planning_scene import PlanningScene
from fomo_ros.arm.profile import Angles, Profile
from fomo_ros.arm.rules import check_fit, check_zeros
from fomo_ros.arm.state import ArmState
from fomo_ros.arm.zones import Zones
from fomo_ros.control.tasks import Clock, Task, until
from fomo_ros.errors import Code, Refusal
from fomo_ros.store import zones
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.urdf import load_chain

T = TypeVar("T")

STALE_AFTER = 1.0  # seconds; the driver speaks ten times as often
_ANSWER_LIMIT = 15.0


class GuardHost(Protocol):
    """What the guard needs from its node."""

    def send(self, leg: Leg) -> None:
        """Give the driver a leg."""

    def set_torque(self, on: bool) -> "Future[str]":
        """Ask the driver to hold the arm, or to let it go limp if it is folded."""

    def store_limits(self, limits: Mapping[int, tuple[float, float]]) -> "Future[list[int]]":
        """Ask the driver to save limits in the servos."""

    def compute(self, work: Callable[[], T]) -> "Future[T]":
        """Do slow work elsewhere, in order, so that the legs keep coming meanwhile."""

    def show_path(self, radians: Angles) -> None:
        """Show an accepted path."""

    def show_refusal(self, radians: Angles, text: str) -> None:
        """Show the pose in which a path was refused."""


class RemoteArm:
    """One arm, a message away."""

    def __init__(self, profile: Profile, folder: Path, host: GuardHost, clock: Clock) -> None:
        self.profile = profile
        self.folder = folder
        self.host = host
        self.clock = clock
        self.calibration_file = CalibrationFile(folder, profile)
        self.chain = load_chain(profile)
        self._state: ArmState | None = None
        self._seen_at = -math.inf
        self._absence = "The driver does not answer. Start it with `fomo up` or `ros2 launch`."
        self._zones: tuple[bytes, Zones] | None = None

    def see(self, state: ArmState) -> None:
        """Take the driver's latest state."""
        self._state, self._seen_at = state, self.clock()

    def disown(self, reason: str) -> None:
        """Say that the driver that answers is not this guard's."""
        self._state, self._absence = None, reason

    @property
    def heard(self) -> bool:
        """Whether the driver has spoken lately."""
        return self._state is not None and self.clock() - self._seen_at <= STALE_AFTER

    @property
    def state(self) -> ArmState:
        """The arm as it is now, or a refusal."""
        if self._state is None or not self.heard:
            raise Refusal(Code.NO_ARM, self._absence)
        return self._state

    def zones(self) -> Zones:
        """The keep-out zones as their file is now."""
        with suppress(OSError):
            content = (self.folder / zones.FILE).read_bytes()
            if not self._zones or self._zones[0] != content:  # parsing takes milliseconds
                self._zones = (content, zones.load_zones(self.folder))
            return self._zones[1]
        return zones.load_zones(self.folder)

    def scene(self) -> PlanningScene:
        """What a path that starts now is judged by, if the arm may move at all."""
        state = self.state
        if not state.connected:
            raise Refusal(Code.NO_ARM, state.problem)
        calibration = self.calibration_file.load()
        check_fit(state)
        check_zeros(calibration, state)
        return PlanningScene(calibration, state, self.zones(), self.chain)

    def answer(self, future: "Future[T]") -> Task[T]:
        """Wait for the driver's, or a computation's, result."""
        if not (yield from until(lambda: self.state and future.done(), self.clock, _ANSWER_LIMIT)):
            raise Refusal(Code.TIMEOUT, "No answer came in time. Check the arm before going on.")
        return future.result()

    def compute(self, work: Callable[[], T]) -> Task[T]:
        """Wait for slow work to be done elsewhere."""
        return self.answer(self.host.compute(work))
