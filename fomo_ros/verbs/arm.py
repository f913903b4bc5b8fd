"""What the verbs have to work with: one arm's files, and the nodes behind the bridge."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from fomo_ros.arm.kinematics import Chain
from fomo_ros.arm.profile import Angles, Profile
from fomo_ros.errors import Code, Refusal
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.log import Log
from fomo_ros.store.named import open_stores
from fomo_ros.store.photos import Photos
from fomo_ros.store.urdf import load_chain


@dataclass(frozen=True)
class Answer:
    """How a verb ended, in a text or a refusal, and the other fields of its response.

    A verb returns a refusal that another node has made and logged, and raises one of its own.
    """

    ending: Refusal | str
    fields: Mapping[str, Any] = field(default_factory=dict)


class Nodes(Protocol):
    """The guard, the driver and the camera. A call blocks, and raises Refusal if it is lost.

    What comes back is a message of fomo_msgs, beside its outcome as a text or a refusal.
    """

    def state(self) -> Any:
        """The next ArmState."""

    def last_state(self) -> Any:
        """The latest ArmState, without a wait; None if there is none of late."""

    def senses(self) -> Any:
        """The Senses of the head, or None if there are none of late."""

    def busy(self) -> str:
        """The guard's running command."""

    def stop(self) -> Refusal | str:
        """Stop the arm, and wait until the guard would take another command."""

    def play(self, goal: Mapping[str, Any]) -> tuple[Refusal | str, Any]:
        """Send a Play goal, and return its PlayReport."""

    def guard(self, service: str, request: Any) -> tuple[Refusal | str, Any]:
        """Call the guard's torque, calibrate or record."""

    def capture(self, source: str, quality: int) -> tuple[Refusal | str, Any]:
        """Have the camera take a frame."""


class Arm:
    """One robot, as the bridge sees it."""

    def __init__(self, profile: Profile, folder: Path, nodes: Nodes) -> None:
        self.profile = profile
        self.nodes = nodes
        self.calibration = CalibrationFile(folder, profile)
        self.poses, self.motions = open_stores(folder, profile)
        self.photos = Photos(folder)
        self.log = Log(folder)

    @cached_property
    def chain(self) -> Chain:
        """The kinematics, which only aiming needs."""
        return load_chain(self.profile)

    def at_rest(self) -> Angles:
        """Where the joints are. Refused while a command runs, or a servo is silent."""
        state = self.nodes.state()
        if problem := unreadable(state):
            raise problem
        if state.command.running:
            raise Refusal(
                Code.BUSY,
                f"Rule 11: the arm is busy with {self.nodes.busy() or 'a command'}. Wait for it "
                "to end, or stop it.",
            )
        return np.array([servo.position_deg for servo in state.servos])


def unreadable(state: Any) -> Refusal | None:
    """Why an ArmState lacks a joint's angle, if it does."""
    if not state.connected:
        return Refusal(Code.NO_ARM, state.problem or "The driver is still looking for the arm.")
    if not all(servo.fresh for servo in state.servos):
        return Refusal(Code.SERVO_SILENT, state.problem)
    return None


def prefixed(words: str, ending: Refusal | str) -> Refusal | str:
    """An ending with more words before it."""
    if isinstance(ending, Refusal):
        return Refusal(ending.code, words + ending.text)
    return words + ending
