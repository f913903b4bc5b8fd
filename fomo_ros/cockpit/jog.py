"""Jogging: a stream that takes the tip along a straight line, for as long as a page asks."""

import math
import threading
from collections.abc import Sequence
from time import monotonic, sleep
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fomo_ros.client import Client, Code, Refusal, RobotState
from fomo_ros.client.stream import Stream
from fomo_ros.model.kinematics import Vector
from fomo_ros.planning.attainable import CONTACT
from fomo_ros.vocabulary.reads import Solution
from fomo_ros.vocabulary.state import Limit

SPEED = 0.06  # m/s
PITCH_SPEED = 30.0  # °/s
_PERIOD = 0.03  # seconds
_STALE = 0.3  # seconds without word from the page, after which the tip goes no further
_LOST = 2.0  # and after which the stream ends
_LEAD = 10  # steps by which the target may lead the arm, so that a hold-up stores up no motion
_ON_LINE = 0.001  # metres by which a step may miss its point
_LONGEST_TURN = 10.0  # degrees in one step. More is the elbow flipping over, or at its stretch
_ARRIVED = 0.1  # degrees
_ARRIVING = 25  # periods, at most, for the arm to come to its last target
_SAME_WAY = 0.5  # the cosine between two directions that one limit bars
_AGAINST = -0.75  # the cosine to a contact's force at which a jog pushes on it, and does not slide
_NO_WALLS = (Code.TOO_FAST.value, CONTACT)
_OUT_OF_REACH = Limit(Code.OUT_OF_REACH.value, (), "The arm reaches no further that way.")
_TOUCHING = Limit(CONTACT, (), "The arm touches something, and pushes no further.")
_PITCH_LIMIT = Limit(Code.OUT_OF_REACH.value, (), "It tilts no further with its tip there.")

Coordinate = Annotated[float, Field(ge=-100, le=100)]
Point = tuple[Coordinate, Coordinate, Coordinate]


class JogInput(BaseModel):
    """One message of the page, in base_link: a point in metres, or else a direction."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    to: Point | None = None
    along: Point = (0.0, 0.0, 0.0)
    pitch: Annotated[float, Field(ge=-1, le=1)] = 0.0  # + is up


class Jog:
    """`run` blocks a thread. The rest is for any other.

    The guard holds a stream back joint by joint, which would take the tip off its line. So at a
    limit the jog goes back along its own trail until it is free, and stays there. At a contact
    it only stops pushing.
    """

    def __init__(self, client: Client, i_know: bool) -> None:
        self.limits: tuple[Limit, ...] = ()  # what keeps it from going the way that is asked
        self._client, self._i_know = client, i_know
        self._input = (monotonic(), JogInput())
        self._ended = threading.Event()
        self._trail: list[Solution] = []
        self._targets: dict[str, float] = {}
        self._way: Vector = np.zeros(
            4
        )  # of the last step: x, y, z and pitch, as shares of their speeds
        self._barred: Vector = np.zeros(4)

    def steer(self, wanted: JogInput) -> None:
        """The newest input wins."""
        self._input = (monotonic(), wanted)

    def end(self) -> None:
        """Come to rest on the line, and hold."""
        self._ended.set()

    def run(self) -> Refusal | None:
        """Jog until `end`, or return what ended it."""
        try:
            if not self._ended.is_set():
                with self._client.stream(i_know=self._i_know, label="jog") as stream:
                    self._follow(stream)
        except Refusal as refusal:
            return refusal
        return None

    def _follow(self, stream: Stream) -> None:
        self._trail = [self._client.solve(_commanded(stream.state))]
        while not self._ended.wait(_PERIOD):
            if not self._retreat(stream.state):
                self._advance(stream.state)
            self._send(stream)
        for _ in range(_ARRIVING):
            there = self._distances(stream.state)[-1] < _ARRIVED
            if not self._retreat(stream.state) and there:
                return
            self._send(stream)
            sleep(_PERIOD)

    def _send(self, stream: Stream) -> None:
        """Only the joints that a jog turns: a gripper keeps its grip."""
        first, last = self._trail[0].position_deg, self._trail[-1].position_deg
        for joint, was, to in zip(stream.state.position, first, last, strict=True):
            if to != was or joint in self._targets:
                self._targets[joint] = to
        stream.send(self._targets)

    def _retreat(self, state: RobotState) -> bool:
        """Take back a step, if a rule holds the arm short of it."""
        limits = tuple(each for each in state.limits if each.code not in _NO_WALLS)
        if not limits or len(self._trail) == 1:
            return False
        self._trail.pop()
        self.limits, self._barred = limits, self._way
        return True

    def _advance(self, state: RobotState) -> None:
        last = self._trail[-1]
        way = self._wanted(last.tip)
        if _cosine(way, self._barred) > _SAME_WAY:
            return
        touch = state.driver.force if state.driver and state.driver.touching else (0.0, 0.0, 0.0)
        if _cosine(way[:3], np.array(touch)) < _AGAINST:
            self.limits = (_TOUCHING,)
            return
        # From the end, since a trail that turns back passes the arm twice.
        if not way.any() or self._distances(state)[::-1].argmin() > _LEAD:
            return
        point = (last.tip + way[:3] * SPEED * _PERIOD).tolist()
        step = self._client.solve(last.position_deg, point, way[3] * PITCH_SPEED * _PERIOD)
        turn = np.abs(np.subtract(step.position_deg, last.position_deg)).max()
        if math.dist(step.tip, point) > _ON_LINE or turn > _LONGEST_TURN:
            self.limits = (_PITCH_LIMIT if way[3] else _OUT_OF_REACH,)
        else:
            self._trail.append(Solution(position_deg=step.position_deg, tip=point))
            self.limits, self._way, self._barred = (), way, np.zeros(4)

    def _wanted(self, tip: Sequence[float]) -> Vector:
        heard, wanted = self._input
        if monotonic() - heard > _LOST:
            raise Refusal(Code.INTERRUPTED, "The page fell silent, so the jog ended.")
        if monotonic() - heard > _STALE:
            return np.zeros(4)
        way = np.subtract(wanted.to, tip) / (SPEED * _PERIOD) if wanted.to else wanted.along
        return np.array([*np.round(way, 2) / max(math.hypot(*way), 1), wanted.pitch])

    def _distances(self, state: RobotState) -> Vector:
        """In degrees, from where the arm is held to each of the trail's last poses."""
        poses = np.array([each.position_deg for each in self._trail[-2 * _LEAD :]])
        distances: Vector = np.abs(poses - _commanded(state)).max(axis=1)
        return distances


def _cosine(one: Vector, other: Vector) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1.0))


def _commanded(state: RobotState) -> list[float]:
    """Where the joints are held. From where they have sagged to, each jog would lower the arm."""
    return [
        servo.commanded_deg if servo.torque and servo.commanded_deg >= 0 else servo.position_deg
        for servo in state.servos
    ]
