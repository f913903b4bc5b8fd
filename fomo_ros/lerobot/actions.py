"""LeRobot's actions as a stream's targets, and the arm's state as its observations."""

import math
from collections.abc import Collection, Mapping, MutableMapping
from typing import SupportsFloat

from fomo_ros.lerobot.units import MOTORS, Scale
from fomo_ros.model.turns import TurnCounter
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import RobotState, ServoState

KEYS = {f"{motor}.pos": motor for motor in MOTORS}
RelativeLimit = float | Mapping[str, float] | None

_HAND_STEP = 45.0  # degrees: the most that a leader's wrist turns from one action to the next
_IN_TRANSIT = 0.06  # seconds from a reading to the goal that answers it


class Actions:
    """Targets are servo degrees, by joint."""

    def __init__(self, scales: Mapping[str, Scale], max_relative_target: RelativeLimit) -> None:
        self._scales = scales
        self._reaches = _reaches(max_relative_target)
        self._roll = TurnCounter(_HAND_STEP)

    def values(self, degrees: Mapping[str, float]) -> dict[str, float]:
        """Angles in LeRobot's keys and units."""
        return {f"{name}.pos": self._scales[name].value(each) for name, each in degrees.items()}

    def targets(self, action: Mapping[str, SupportsFloat]) -> dict[str, float]:
        """What an action asks for. A roll that wraps from 179° to −180° has gone on by one."""
        check_action(action, KEYS)
        numbers = {key: float(each) for key, each in action.items() if key in KEYS}
        targets = {KEYS[k]: self._scales[KEYS[k]].servo_degrees(v) for k, v in numbers.items()}
        if "wrist_roll" in targets:
            targets["wrist_roll"] = self._roll.follow(targets["wrist_roll"])
        return targets

    def within_reach(self, targets: Mapping[str, float], state: RobotState) -> dict[str, float]:
        """LeRobot's own limit, max_relative_target."""
        near = dict(targets)
        for servo in state.servos:
            if servo.name in near and servo.name in self._reaches:
                reach = self._reaches[servo.name] * abs(self._scales[servo.name].slope)
                there = _when_the_goal_comes(servo)
                near[servo.name] = min(max(near[servo.name], there - reach), there + reach)
        return near


class Rewrites:
    """Changes an action in place, and back if a script sends that same dict again."""

    def __init__(self) -> None:
        self._changes: dict[str, tuple[float, SupportsFloat]] = {}  # ours, and the caller's

    def apply(self, action: MutableMapping[str, SupportsFloat], held: Mapping[str, float]) -> None:
        """Put these values in the action."""
        self._changes = {key: (value, action[key]) for key, value in held.items()}
        action.update(held)

    def undo(self, action: MutableMapping[str, SupportsFloat]) -> None:
        """Give the caller's values back, wherever the action still has ours."""
        for key, (ours, theirs) in self._changes.items():
            if action.get(key) is ours:
                action[key] = theirs


def check_action(action: Mapping[str, SupportsFloat], keys: Collection[str]) -> None:
    """A replay's values are tensors. Infinity must be refused before a range clips it."""
    for key, value in action.items():
        if key.endswith(".pos") and key not in keys:
            known = ", ".join(keys)
            raise Refusal(Code.BAD_ARGUMENT, f"{key!r:.60} is no joint. There are {known}.")
        if key in keys and not math.isfinite(value):
            raise Refusal(Code.BAD_ARGUMENT, f"{key} is {value}, so the action was not sent.")


def _when_the_goal_comes(servo: ServoState) -> float:
    """The stock follower's goal leads the shaft at once. Ours must lead where it will be."""
    return servo.position_deg + servo.speed_dps * _IN_TRANSIT


def _reaches(limit: RelativeLimit) -> dict[str, float]:
    if limit is None:
        return {}
    reaches = dict(limit) if isinstance(limit, Mapping) else dict.fromkeys(MOTORS, limit)
    for motor, reach in reaches.items():
        if motor not in MOTORS:
            problem = f"names {motor!r:.60}, which is no joint. There are {', '.join(MOTORS)}"
        elif not reach > 0:
            problem = f"is {reach}. It is a distance, and must be more than 0"
        else:
            continue
        raise Refusal(Code.BAD_ARGUMENT, f"max_relative_target {problem}.")
    return reaches
