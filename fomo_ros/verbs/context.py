"""What the verbs work with: one robot's files, and the guard, driver and camera behind them."""

from copy import copy
from typing import Protocol

import numpy as np

from fomo_ros.model.calibration import Units
from fomo_ros.model.profile import Angles
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.log import Log
from fomo_ros.store.named import open_stores
from fomo_ros.store.photos import Photos
from fomo_ros.store.robot import Robot
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.base import R, Request
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import NOW, Origin
from fomo_ros.vocabulary.reads import CaptureRequest, Picture
from fomo_ros.vocabulary.state import DriverState, RobotState

WATCHED_FOR = 10.0  # seconds for which the camera streams after the last request for a frame


class Backend(Protocol):
    """What a host gives the verbs. A call blocks, and raises Refusal if it is lost."""

    def latest(self) -> RobotState:
        """What is known now, without a wait."""

    def next_state(self) -> DriverState:
        """The driver's next word."""

    def ask_guard(self, request: Request[R], origin: Origin) -> R:
        """Have the guard play, calibrate, record or switch torque."""

    def capture(self, request: CaptureRequest) -> Picture:
        """Have the camera take a frame."""

    def next_frame(self, patience: float) -> Picture | None:
        """The stream's next frame, if one comes within that many seconds."""


class Context:
    """For any number of threads."""

    def __init__(self, robot: Robot, backend: Backend) -> None:
        self.profile, self.folder, self.simulated = robot.profile, robot.folder, robot.simulated
        self.backend = backend
        self.calibration = CalibrationFile(self.folder, self.profile)
        self.poses, self.motions = open_stores(self.folder, self.profile)
        self.photos = Photos(self.folder)
        self.log = Log(self.folder)
        self.chain = load_chain(self.profile)
        self.origin = NOW

    def for_request(self, origin: Origin) -> "Context":
        """The same, for the work of one request."""
        context = copy(self)
        context.origin = origin
        return context

    def ask_guard(self, request: Request[R]) -> R:
        """Have the guard do something, unless a stop has come since the verb was asked for."""
        return self.backend.ask_guard(request, self.origin)

    @property
    def units(self) -> Units:
        """Servo degrees to the URDF's radians, as the arm is calibrated now."""
        return Units.of(self.profile, self.calibration.load_if_valid())

    def tip(self, state: DriverState | None) -> tuple[float, ...]:
        """Where the gripper's frame, or the camera, is. Empty unless every joint is known."""
        if (angles := measured(state)) is None:
            return ()
        return tuple(self.chain.pose(self.units.radians(angles), self.chain.tip)[:3, 3].tolist())

    def at_rest(self) -> Angles:
        """Where the joints are. Refused while a command runs, or a servo is silent."""
        state = self.backend.next_state()
        if problem := state.unreadable:
            raise problem
        if state.command.running:
            raise Refusal(
                Code.BUSY,
                f"Rule 11: the arm is busy with {self.backend.latest().busy or 'a command'}. Wait "
                "for it to end, or stop it.",
            )
        return np.array([servo.position_deg for servo in state.servos])


def measured(state: DriverState | None) -> Angles | None:
    """Where the joints are, if all of them are known."""
    if state is None or state.unreadable:
        return None
    return np.array([servo.position_deg for servo in state.servos])
