"""What must hold before a LeRobot command drives an arm: the right arm, calibrated, with room."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from fomo_ros.bus.ports import same_port
from fomo_ros.client import Client, Code, Refusal, RobotState, connect
from fomo_ros.lerobot.actions import RelativeLimit
from fomo_ros.lerobot.units import MOTORS, Scale, file_scales, measured_scales
from fomo_ros.settings import ros_namespace, side_subject, variable
from fomo_ros.store.preferences import load_preferences
from fomo_ros.vocabulary.state import DriverState

T = TypeVar("T")
_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """What a LeRobot command says about its follower."""

    calibration_file: Path
    port: str = ""
    use_degrees: bool = True
    max_relative_target: RelativeLimit = None
    fold_at_end: bool = True
    i_know: bool = False
    side: str = ""  # of a pair
    dataset: str = ""

    @property
    def subject(self) -> str:
        """How a line about this arm begins."""
        return side_subject(self.side)


class Admission:
    """It refuses another arm than the one that was named, and asks a person for what is lacking."""

    def __init__(self, arm: Client, options: Options, ask: Callable[[str], bool]) -> None:
        self._arm, self._options, self._ask = arm, options, ask
        self.i_know = options.i_know
        state = arm.state()
        _check_arm(state, options.port)
        if not state.guard:
            raise Refusal(Code.NO_ARM, "The guard does not answer.")
        self.folder = Path(state.guard.home)
        self.scales = self._find_scales(state)

    @property
    def calibrated(self) -> bool:
        """Whether the guard has a calibration."""
        return self._arm.describe().calibrated

    def calibrate(self) -> None:
        """Give the guard the ranges of LeRobot's file. The arm as it rests becomes its fold."""
        source, subject = str(self._options.calibration_file.absolute()), self._options.subject
        question = f"{subject}The guard will import {source}. Is the arm folded, and at rest?"
        if not self._ask(question):
            target = self._arm.connection.target
            where = f" --namespace {target.namespace}" if target.namespace else ""
            raise Refusal(
                Code.NOT_CALIBRATED,
                f"{subject}The guard has no calibration that fits this arm. Fold it, and answer "
                f"yes on a terminal, or run: fomo calibrate --robot {target.robot or 'so101'}"
                f"{where} --import {source} --i-know",
            )
        result = self._gated(
            lambda: self._arm.calibrate(mode="import", source=source, i_know=self.i_know)
        )
        _logger.warning("%s%s", subject, result.outcome.text)

    def admit(self, request: Callable[[], T]) -> T:
        """Make a request that needs the gate and a calibration."""
        try:
            return self._gated(request)
        except Refusal as refusal:
            if refusal.code not in (Code.NOT_CALIBRATED, Code.BAD_CALIBRATION):
                raise
        self.calibrate()
        return self._gated(request)

    def _gated(self, request: Callable[[], T]) -> T:
        try:
            return request()
        except Refusal as refusal:
            if refusal.code is not Code.GATE_CLOSED or self.i_know:
                raise
            question = "The follower is about to move. Does it have room?"
            if not self._ask(self._options.subject + question):
                hint = " With LeRobot, i_know is --robot.i_know=true."
                raise Refusal(refusal.code, refusal.text + hint) from None
        self.i_know = True
        return request()

    def _find_scales(self, state: RobotState) -> dict[str, Scale]:
        options = self._options
        try:
            return file_scales(options.calibration_file, state.servos, options.use_degrees)
        except Refusal:
            if not (state.outcome.simulated and self.calibrated):
                raise
        _logger.warning(
            "%s is not the simulator's; using its own ranges.", options.calibration_file
        )
        return measured_scales(self._arm.calibrate().joints, options.use_degrees)


def find_arm(profile: str, namespace: str, port: str) -> Client:
    """Connect. A LeRobot follower is an SO-101, unless its owner has named another robot."""
    remembered = load_preferences(variable("FOMO_HOME"), ros_namespace(namespace)).robot
    robot = profile or variable("FOMO_ROBOT") or remembered or "so101"
    return connect(robot=robot, namespace=namespace, port=port)


def readable(state: RobotState) -> DriverState:
    """The driver's part of a state, if every joint's angle is in it."""
    if not state.driver:
        raise Refusal(Code.NO_ARM, "The driver does not answer.")
    if refusal := state.driver.unreadable:
        raise refusal
    return state.driver


def _check_arm(state: RobotState, port: str) -> None:
    served = readable(state).port
    if set(state.position) != set(MOTORS):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"A follower has {', '.join(MOTORS)}; this arm has {', '.join(state.position)}.",
        )
    if port and not state.outcome.simulated and not same_port(port, served):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"A host already runs, for the arm on {served} and not on {port}. Name that port, or "
            "give this arm a namespace of its own with --robot.namespace.",
        )
