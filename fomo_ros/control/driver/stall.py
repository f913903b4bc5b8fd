"""Rule 9: what contact means for a command. It has stalled, felt its surface, or arrived."""

import math
from collections.abc import Sequence

import numpy as np

from fomo_ros.control.driver.command import Command
from fomo_ros.control.driver.servo import Servo
from fomo_ros.model.kinematics import Vector
from fomo_ros.model.observer import Observer
from fomo_ros.vocabulary.errors import Code, Refusal

_SETTLE_LIMIT = 0.5  # seconds for a joint that is near its goal to come to rest
# Seconds at a stream's last target. Its guard may be unable to steer, or to close, until the end.
_STREAM_LIMIT = 3.0
_ARRIVED = 0.3  # degrees
# By so many metres at the tip, or degrees, a leg that may touch can be held back:
_YIELD = (0.04, 12.0)
_FELT = 1.5  # newtons against the tip's way
_FELT_FOR = 0.18  # seconds: an arm that sets off is held back for less, by friction and inertia
_CREEPING = 0.005  # m/s


class Progress:
    """The measurements of one command, from when it sets off."""

    def __init__(self, command: Command, servos: Sequence[Servo], observer: Observer) -> None:
        self.touched = False
        self._command, self._servos, self._observer = command, servos, observer
        self._targets = [servo.goal for servo in servos]
        self._leaning = {servo: (servo.contact, servo.goal) for servo in servos if servo.contact}
        self._way = np.zeros(3)  # of the tip along the path
        self._tare: Vector | None = None  # the force as it began to feel: a cable pulls too
        self._resisted_for = self._waited = self._stood = 0.0

    def blocked(self) -> list[Servo]:
        """The joints that stall it. A stream never stalls, nor does a gripper that closes."""
        pushing = [servo for servo in self._servos if servo.contact and not servo.closing]
        self.touched |= bool(pushing and self._command.touch)
        return [servo for servo in pushing if _stuck(servo) and not self._may_push(servo)]

    def felt(self, targets: Sequence[float], seconds: float) -> bool:
        """Whether a leg that goes on until it touches has: the tip is resisted, and has slowed."""
        earlier, self._targets = self._targets, list(targets)
        self._waited *= earlier == self._targets
        self._stood = (self._stood + seconds) * (earlier == self._targets)
        if self._command.touch != "until" or not seconds:
            return False
        observer = self._observer
        step = np.radians(np.subtract(targets, earlier)) @ observer.jacobian
        if length := math.hypot(*step):
            self._way = step / length
        speed = np.radians([each.speed for each in observer.joints]) @ observer.jacobian @ self._way
        slowed = speed < max(length / seconds / 2, _CREEPING)
        force = np.array(observer.force())
        self._tare = force if self._tare is None else self._tare
        against = -self._way @ force - max(-self._way @ self._tare, 0.0)
        resisted = slowed and against > _FELT
        self._resisted_for = self._resisted_for + seconds if resisted else 0.0
        felt = self._resisted_for > _FELT_FOR or observer.touching
        self.touched |= felt
        return felt

    def settled(self, seconds: float) -> bool:
        """Whether a command at the end of its path has nothing more to wait for."""
        if self._command.streamed and self._stood > _STREAM_LIMIT:
            return self._command.played
        under_way = any(map(self._under_way, self._servos))
        self._waited = 0.0 if under_way else self._waited + seconds
        if under_way or not self._command.played:
            return False
        return self._waited > _SETTLE_LIMIT or all(map(self._at_rest, self._servos))

    def _may_push(self, servo: Servo) -> bool:
        way, began = self._leaning.get(servo, (0.0, 0.0))
        if way == servo.contact and (servo.goal + servo.held_back - began) * way < _ARRIVED:
            return True  # it was found leaning there, and is asked for no more
        if self._command.streamed or not self._command.touch or servo.joint.grips:
            return self._command.streamed
        short = abs(servo.error + servo.held_back) - max(servo.model.usual_error(servo.contact), 0)
        return short < _YIELD[1] and math.radians(short) * servo.model.lever < _YIELD[0]

    def _under_way(self, servo: Servo) -> bool:
        """Whether it has yet to arrive, or to be found stuck."""
        if servo.closing and (servo.grasping or servo.still):
            return False
        if servo.contact:
            return not (self._may_push(servo) and (servo.still or _stuck(servo)))
        sent = servo.answered and abs(servo.goal - self._targets[self._servos.index(servo)]) < 1e-6
        touching = any(each.contact and not each.joint.grips for each in self._servos)
        beside = touching and servo.still  # it is held back with the others
        return not (sent or beside) or servo.far_off()

    def _at_rest(self, servo: Servo) -> bool:
        """One that stands short of its goal is given the time in which a jam would show."""
        seen = servo.still and self._waited > servo.model.patience
        return abs(servo.error) <= _ARRIVED or seen


def _stuck(servo: Servo) -> bool:
    """A goal that is held back hides a block from the detector."""
    return servo.model.stuck or bool(servo.pressing and servo.still)


def stalled(blocked: Sequence[Servo]) -> Refusal:
    """The ending of a command in which these joints were blocked."""
    named = " and ".join(
        f"{servo.joint.name} is blocked at {servo.position:.1f}°" for servo in blocked
    )
    return Refusal(
        Code.STALLED,
        f"Rule 9: {named}. Every joint holds where it is. Clear the way, or move away from it.",
    )
