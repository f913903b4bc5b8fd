"""Jogging: a stream that takes the tip along a straight line, for as long as a page asks."""

import math
import threading
from collections.abc import Sequence
from time import monotonic
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from fomo_ros.client import Client, Code, Refusal, RobotState
from fomo_ros.vocabulary.state import Limit

SPEED = 0.06  # m/s
_PERIOD = 0.03  # seconds
_STALE = 0.3  # seconds without word from the page, after which the tip goes no further
_LOST = 2.0  # and after which the stream ends
_LEASH = 0.02  # metres by which the goal may lead the arm, so that a limit stores up no motion
_ON_LINE = 0.002  # metres by which a solution may miss its point
_OUT_OF_REACH = Limit(Code.OUT_OF_REACH.value, (), "The arm reaches no further that way.")

Coordinate = Annotated[float, Field(ge=-100, le=100)]
Vector = tuple[Coordinate, Coordinate, Coordinate]


class JogInput(BaseModel):
    """One message of the page, in base_link: a point in metres, or else a direction."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    to: Vector | None = None
    along: Vector = (0.0, 0.0, 0.0)


class Jog:
    """`run` blocks a thread. The rest is for any other."""

    def __init__(self, client: Client, i_know: bool) -> None:
        self.limits: tuple[Limit, ...] = ()  # its own; the guard reports those of the rules
        self._client, self._i_know = client, i_know
        self._input = (monotonic(), JogInput())
        self._ended = threading.Event()

    def steer(self, wanted: JogInput) -> None:
        """The newest input wins."""
        self._input = (monotonic(), wanted)

    def end(self) -> None:
        """Brake and hold."""
        self._ended.set()

    def run(self) -> None:
        """Jog until `end`. Any other ending is raised."""
        if self._ended.is_set():
            return
        with self._client.stream(i_know=self._i_know, label="jog") as stream:
            start = self._client.solve(_commanded(stream.state))
            degrees, goal = start.position_deg, np.array(start.tip)
            sag = goal - self._client.solve(list(stream.state.position.values())).tip
            while not self._ended.wait(_PERIOD):
                state, ahead = stream.state, goal + self._step(goal.tolist())
                held = self._client.solve(list(state.position.values())).tip + sag
                if math.dist(ahead, held) <= max(_LEASH, math.dist(goal, held)):
                    solution = self._client.solve(degrees, ahead.tolist())
                    reached = math.dist(solution.tip, ahead) < _ON_LINE
                    self.limits = () if reached else (_OUT_OF_REACH,)
                    if reached:
                        degrees, goal = solution.position_deg, ahead
                # Only the joints that it turns: a gripper keeps its grip.
                targets = zip(state.position, degrees, start.position_deg, strict=True)
                stream.send({joint: to for joint, to, was in targets if to != was})

    def _step(self, goal: Sequence[float]) -> list[float]:
        heard, wanted = self._input
        if monotonic() - heard > _LOST:
            raise Refusal(Code.INTERRUPTED, "The page fell silent, so the jog ended.")
        way = np.subtract(wanted.to, goal) if wanted.to else np.array(wanted.along)
        stride = 0.0 if monotonic() - heard > _STALE else SPEED * _PERIOD
        return list(way * stride / max(math.hypot(*way), SPEED * _PERIOD))


def _commanded(state: RobotState) -> list[float]:
    """Where the joints are held. From where they have sagged to, each jog would lower the arm."""
    return [
        servo.commanded_deg if servo.torque and servo.commanded_deg >= 0 else servo.position_deg
        for servo in state.servos
    ]
