"""The arm as the guard sees it: the driver's last word, and the files that judge a path."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Protocol, TypeVar

from fomo_ros.control.guard.files import FileReader, Files, usable
from fomo_ros.control.tasks import Clock, Task, until
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.path import Leg
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.planning.jaw import with_held
from fomo_ros.safety.rules import check_fit, check_zeros
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.errors import Code, Refusal

T = TypeVar("T")

STALE_AFTER = 1.0  # seconds; the driver speaks ten times as often
_ANSWER_LIMIT = 15.0
_FILES_AGE = 0.3  # seconds after which the files are read again, though nobody asks


class GuardHost(Protocol):
    """What the guard needs from its node."""

    def send(self, leg: Leg) -> None:
        """Give the driver a leg."""

    def set_torque(self, on: bool, epoch: int) -> "Future[str]":
        """Ask the driver to hold the arm, or to let it go limp if it is folded."""

    def store_limits(self, limits: Mapping[int, tuple[float, float]]) -> "Future[list[int]]":
        """Ask the driver to save limits in the servos."""

    def compute(self, work: Callable[[], T], spare: bool = False) -> "Future[T]":
        """Do slow work elsewhere, in order, so that the legs keep coming meanwhile.

        What is `spare` has a queue of its own, so no motion ever waits for it.
        """

    def show_path(self, radians: Angles) -> None:
        """Show an accepted path."""

    def show_refusal(self, radians: Angles, text: str, links: tuple[str, ...]) -> None:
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
        self.speed_scale = 1.0
        self._reader = FileReader(folder, self.calibration_file)
        self.files = self._reader.read()  # the newest that were read
        self._reading: Future[Files] | None = None
        self._read_at = clock()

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

    def read_files(self) -> Task[Files]:
        """The files as they are now, read on another thread."""
        reading = self._begin_reading()
        if not (yield from until(reading.done, self.clock, _ANSWER_LIMIT)):
            raise Refusal(Code.TIMEOUT, f"The files in {self.folder} could not be read in time.")
        return reading.result()

    def refresh_files(self) -> None:
        """Keep `files` from growing old."""
        free = self._reading is None or self._reading.done()
        if free and self.clock() - self._read_at > _FILES_AGE:
            self._begin_reading()

    def zones(self) -> Zones:
        """The keep-out zones of a moment ago."""
        return usable(self.files.zones)

    def scene(self, files: Files | None = None, held: bool = True) -> PlanningScene:
        """What a path that starts now is judged by, if the arm may move at all."""
        state, files = self.state, files or self.files
        if not state.connected:
            raise Refusal(Code.NO_ARM, state.problem)
        calibration = _slowed(usable(files.calib), self.speed_scale)
        check_fit(state)
        check_zeros(calibration, state)
        scene = PlanningScene(calibration, state, usable(files.zones), self.chain)
        return with_held(scene) if held else scene

    def answer(self, future: "Future[T]") -> Task[T]:
        """Wait for the driver's, or a computation's, result."""
        if not (yield from until(lambda: self.state and future.done(), self.clock, _ANSWER_LIMIT)):
            raise Refusal(Code.TIMEOUT, "No answer came in time. Check the arm before going on.")
        return future.result()

    def compute(self, work: Callable[[], T], spare: bool = False) -> Task[T]:
        """Wait for slow work to be done elsewhere."""
        future = self.host.compute(work, spare)
        try:
            return (yield from self.answer(future))
        finally:
            future.cancel()  # nobody waits for it any more

    def _begin_reading(self) -> "Future[Files]":
        def read() -> Files:
            files = self.files = self._reader.read()
            return files

        self._reading, self._read_at = self.host.compute(read), self.clock()
        return self._reading


@lru_cache(maxsize=4)
def _slowed(calibration: Calibration, scale: float) -> Calibration:
    """The same arm with lower speed limits, so that whatever plans or judges keeps to them."""
    if scale == 1:
        return calibration
    profile = calibration.profile
    joints = tuple(
        replace(joint, speed=joint.speed * scale, stream_speed=float(streamed) * scale)
        for joint, streamed in zip(profile.joints, profile.stream_speeds, strict=True)
    )
    return replace(calibration, profile=replace(profile, joints=joints))
