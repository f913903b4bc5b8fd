"""A follower arm that takes LeRobot's actions as a stream through the guard."""

import logging
import math
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import SupportsFloat, TypeVar

from fomo_ros.client import Client, Code, Refusal, RobotState, Stream
from fomo_ros.lerobot.limiting import LimitReport
from fomo_ros.lerobot.units import MOTORS, Scale, file_scales, measured_scales

KEYS = {f"{motor}.pos": motor for motor in MOTORS}

T = TypeVar("T")
_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """What a LeRobot command says about its follower."""

    calibration_file: Path
    port: str = ""
    use_degrees: bool = True
    max_relative_target: float | Mapping[str, float] | None = None
    fold_at_end: bool = True
    i_know: bool = False


def ask_on_terminal(question: str) -> bool:
    """Whether a person says yes. Without a terminal there is nobody to ask."""
    try:
        return sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


class Follower:
    """One session, from LeRobot's `connect` to its `disconnect`. What fails raises `Refusal`."""

    def __init__(
        self, arm: Client, options: Options, ask: Callable[[str], bool] = ask_on_terminal
    ) -> None:
        self._arm, self._options, self._ask = arm, options, ask
        self._i_know = options.i_know
        self._stream: Stream | None = None
        self._epoch: int | None = None  # the driver's, when the first stream was opened
        self._report = LimitReport()
        state = _readable(arm.state())
        _check_arm(state, options.port)
        self._scales = self._find_scales(state)

    @property
    def calibrated(self) -> bool:
        """Whether the guard has a calibration."""
        return self._arm.describe().calibrated

    def calibrate(self) -> None:
        """Give the guard the ranges of LeRobot's file. The arm as it rests becomes its fold."""
        source = str(self._options.calibration_file.absolute())
        if not self._ask(f"The guard will import {source}. Is the arm folded, and at rest?"):
            raise Refusal(
                Code.NOT_CALIBRATED,
                "The guard has no calibration that fits this arm. Fold it, and answer yes on a "
                f"terminal, or run: fomo calibrate --robot so101 --import {source} --i-know",
            )
        result = self._gated(
            lambda: self._arm.calibrate(mode="import", source=source, i_know=self._i_know)
        )
        _logger.warning("%s", result.outcome.text)

    def start(self) -> None:
        """Take the arm's turn, asking for whatever the guard lacks. Nothing moves yet."""
        try:
            self._open()
        except Refusal as refusal:
            if refusal.code not in (Code.NOT_CALIBRATED, Code.BAD_CALIBRATION):
                raise
            self.calibrate()
            self._open()

    def observation(self) -> dict[str, float]:
        """Where each joint is."""
        state = _readable(self._live().state if self._stream else self._arm.state())
        position = state.position
        return {key: self._scales[motor].value(position[motor]) for key, motor in KEYS.items()}

    def send(self, action: Mapping[str, SupportsFloat]) -> dict[str, float]:
        """Aim at an action. Returns it, with a limited joint where the guard holds that."""
        wanted = {key: _number(key, value) for key, value in action.items() if key.endswith(".pos")}
        wanted = self._within_reach(wanted)
        state = self._live().send(
            {KEYS[key]: self._scales[KEYS[key]].servo_degrees(each) for key, each in wanted.items()}
        )
        self._report.note(state.limits)
        held = {joint for limit in state.limits for joint in limit.joints}
        return wanted | {
            key: self._scales[servo.name].value(servo.commanded_deg)
            for servo in state.servos
            if servo.name in held and (key := f"{servo.name}.pos") in wanted
        }

    def close(self) -> None:
        """Fold and go limp, or hold. It never raises: LeRobot has a data set to finish."""
        self._report.sum_up()
        if not self._stream:
            return
        try:
            self._live().close()
            if not self._options.fold_at_end:
                _logger.warning("The arm holds where it is.")
            elif self._was_stopped():
                raise Refusal(Code.STOPPED, "It was stopped.")
            else:
                _logger.warning("Folding the arm. Ctrl-C stops it.")
                self._arm.move(home=True, torque_off=True, i_know=self._i_know)
        except Refusal as refusal:
            _logger.warning("The arm was not folded, and keeps its torque. %s", refusal.text)
        finally:
            self._stream = None

    def _open(self) -> Stream:
        stream = self._gated(lambda: self._arm.stream(i_know=self._i_know, label="lerobot"))
        epoch = _epoch(stream.state)
        if self._epoch not in (None, epoch):
            stream.close()
            raise Refusal(Code.STOPPED, "The arm was stopped, or its host was restarted.")
        self._stream, self._epoch = stream, epoch
        return stream

    def _live(self) -> Stream:
        """The stream. One that lapsed while this process stood still is replaced, and no other."""
        if not self._stream:
            return self._open()
        try:
            _ = self._stream.state
        except Refusal as ending:
            if ending.code is not Code.INTERRUPTED or self._was_stopped():
                raise
            _logger.warning("%s Going on.", ending.text)
            return self._open()
        return self._stream

    def _was_stopped(self) -> bool:
        return _epoch(self._arm.state()) != self._epoch

    def _gated(self, request: Callable[[], T]) -> T:
        try:
            return request()
        except Refusal as refusal:
            if refusal.code is not Code.GATE_CLOSED or self._i_know:
                raise
            if not self._ask("The follower is about to move. Does it have room?"):
                hint = " With LeRobot, i_know is --robot.i_know=true."
                raise Refusal(refusal.code, refusal.text + hint) from None
        self._i_know = True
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

    def _within_reach(self, wanted: dict[str, float]) -> dict[str, float]:
        """LeRobot's own limit: no further from the present position than max_relative_target."""
        if (limit := self._options.max_relative_target) is None:
            return wanted
        present, near = self.observation(), {}
        for key, value in wanted.items():
            reach = limit.get(KEYS[key], math.inf) if isinstance(limit, Mapping) else limit
            near[key] = min(max(value, present[key] - reach), present[key] + reach)
        return near


def _epoch(state: RobotState) -> int:
    return state.driver.epoch if state.driver else -1


def _readable(state: RobotState) -> RobotState:
    if not state.driver:
        raise Refusal(Code.NO_ARM, "The driver does not answer.")
    if refusal := state.driver.unreadable:
        raise refusal
    return state


def _check_arm(state: RobotState, port: str) -> None:
    if set(state.position) != set(MOTORS):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"A follower has {', '.join(MOTORS)}; this arm has {', '.join(state.position)}.",
        )
    served = state.driver.port if state.driver else ""
    if port and not state.outcome.simulated and os.path.realpath(port) != os.path.realpath(served):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"A host already runs, for the arm on {served} and not on {port}. Name that port, or "
            "give this arm a namespace of its own with --robot.namespace.",
        )


def _number(key: str, value: SupportsFloat) -> float:
    """A replay's values are tensors. Infinity must be refused before a range clips it."""
    if key not in KEYS:
        raise Refusal(Code.BAD_ARGUMENT, f"{key!r:.60} is no joint. There are {', '.join(KEYS)}.")
    if not math.isfinite(number := float(value)):
        raise Refusal(Code.BAD_ARGUMENT, f"{key} is {number}, so the action was not sent.")
    return number
