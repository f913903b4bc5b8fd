"""Rule 9: a blocked arm pushes softly.

A servo's force is its error, so the goal of a joint that is in contact is held back from its
target. Once the joint is free the goal catches up, without a leap.
"""

import math
from collections.abc import Sequence

import numpy as np

from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.control.driver.command import Command
from fomo_ros.control.driver.servo import GRIP_DUTY, Intent, Servo
from fomo_ros.model.contact import RUNNING
from fomo_ros.model.observer import Observer
from fomo_ros.safety.rules import HOT

_CATCH_UP = 60.0  # °/s
_EASING = 400.0  # °/s²
_WARMING = ((50.0, 60.0, HOT), (1.0, 0.5, 0.3))  # °C, and the share of its force that is left
_LEAST_PUSH = 0.2  # N·m: with less, a joint that has been freed might not set off
_WARY_FOR = 0.4  # seconds after a contact, which may only have slipped
_FAR_BACK = 8.0  # degrees
_AT_LIMIT = 0.5  # degrees
# Shares of full duty:
_FIRM_GRIP = 0.5  # LeRobot's
_UNDER_OVERLOAD = 0.03

_FIRM_FOR = 10.0  # seconds, unless the servo's overload would trip sooner
_TRIP_SHARE = 0.75  # of the time after which it would
_RECOVERY = 0.25  # seconds of firm grip that are won back in one without


class _Limiter:
    """One joint."""

    def __init__(self, servo: Servo) -> None:
        self.servo = servo
        self._toward = 0.0
        self._reached = 0.0  # the furthest that the shaft has got that way
        self._catching_up = 0.0  # °/s
        self._gripped_for = 0.0  # seconds
        self._spent = False  # a hot gripper has met something

    @property
    def warmth(self) -> float:
        """The share of its force that its temperature leaves."""
        celsius = self.servo.temperature
        return float(np.interp(celsius, *_WARMING)) if celsius > _WARMING[0][0] else 1.0

    def push_for(self, target: float, force: float, hand_lever: float) -> float:
        """The N·m beyond its load that a target asks of it, or that `force` newtons allow."""
        model = self.servo.model
        # Only a load is sure to be at the very end of the hand.
        lever = model.lever if self.servo.bears_load else hand_lever
        most = max(force * self.warmth * lever, _LEAST_PUSH)
        if asked := model.push(target - self.servo.position):
            toward = math.copysign(1.0, asked)
            return toward * min(abs(asked) + self._unseen(toward), most)
        return 0.0

    def arm_lead(self, target: float, push: float) -> float:
        """The degrees by which a joint of the arm may be led, to push with so many N·m."""
        servo, model = self.servo, self.servo.model
        toward = math.copysign(1.0, target - servo.position)
        if servo.hot and servo.contact:
            return max(model.holding_error * toward, 0.0)
        torque = max(push * toward - self._unseen(toward), _LEAST_PUSH)
        lead = model.usual_error(toward) + torque * model.motor.compliance
        return min(max(lead, 0.0), self._unharmed) + model.lag * max(model.speed * toward, 0.0)

    def jaw_lead(self, target: float, seconds: float, streamed: bool) -> float:
        """The same for a gripper. A stream says how hard it grips; a verb only says to close."""
        servo, model = self.servo, self.servo.model
        full = model.motor.degrees_per_duty
        closes = (target - servo.position) * servo.joint.sign < 0
        firm = _FIRM_GRIP * self.warmth * full
        steady = min(GRIP_DUTY * full, firm, self._unharmed)
        trips = firm > self._unharmed and servo.settings
        budget = _TRIP_SHARE * trips.overload_s if trips else _FIRM_FOR
        if (servo.contact or servo.still) and abs(servo.error) > steady - _AT_LIMIT:
            self._gripped_for = min(self._gripped_for + seconds, budget)
        else:
            self._gripped_for = max(self._gripped_for - seconds * _RECOVERY, 0.0)
        self._spent = servo.hot and closes and (self._spent or servo.grasping)
        if self._spent:
            return 0.0
        if not (closes or servo.contact):
            return math.inf
        if not streamed or servo.reading is None:
            return steady
        # What it gains by speed goes at the touch.
        speed = servo.reading.speed * DEGREES_PER_TICK * math.copysign(1, target - servo.position)
        return (firm if self._gripped_for < budget else steady) + model.lag * max(speed, 0.0)

    def steer(self, target: float, lead: float, seconds: float, follows: bool) -> None:
        """Move the goal to the target, as far as `lead` allows.

        Unless it `follows`, the goal stays where it is when the shaft gives way: following a
        load that is too heavy would let it down to the table. Even then it follows only a little,
        since nothing has validated the way back.
        """
        servo = self.servo
        toward = math.copysign(1.0, target - servo.position)
        here = servo.position * toward
        if toward != self._toward or lead == math.inf:
            self._toward, self._reached = toward, here
        self._reached = max(self._reached, here)
        anchor = max(here, self._reached - _FAR_BACK) if follows else self._reached
        limit = min(anchor + lead, here + max(lead, self._unharmed) * bool(lead))
        # What was held back is given up by degrees, and at once as the target comes back to it.
        owed = max(abs(servo.held_back) - self._catch_up(seconds) * seconds, 0.0)
        goal = sorted((target, target - math.copysign(owed, servo.held_back), servo.goal))[1]
        if owed:
            step = servo.top_speed * seconds
            goal = max(servo.goal - step, min(goal, servo.goal + step))
        at_limit = goal * toward > limit - _AT_LIMIT and abs(servo.model.speed) < RUNNING
        strains = servo.model.least_push * toward > 0 and not servo.joint.grips
        servo.pressing = toward if at_limit and (servo.contact == toward or strains) else 0.0
        goal = min(goal * toward, limit) * toward
        if servo.model.stuck and (servo.goal - goal) * toward > _FAR_BACK and not servo.joint.grips:
            upward = math.copysign(1.0, -servo.model.load)
            # Never under what bears its load, in case the driver dies before it can lift the cap.
            servo.cap_error(max(lead, servo.model.needs(upward).ever))
        gained = abs(servo.held_back) - abs(target - goal)
        self._catching_up = max(gained / seconds, 0.0) if seconds else 0.0
        servo.held_back = target - goal
        servo.steer(goal)
        if servo.intent is Intent.NOTHING and servo.held_back:  # it was found pushing
            servo.intent = Intent.HOLD

    def _unseen(self, toward: float) -> float:
        """The N·m by which it may push harder than the model says.

        On the way down the gears may not be bearing its weight, and a shaft that stands may have
        all of its friction, or none.
        """
        model = self.servo.model
        weight = max(model.load * toward, 0.0) * max(1 - model.estimate.lowering, 0.0)
        return weight + model.estimate.friction / 2

    def _catch_up(self, seconds: float) -> float:
        """The °/s at which a goal may now gain on its target: it sets off and arrives smoothly."""
        servo = self.servo
        if servo.joint.grips:
            return servo.top_speed
        arriving = math.sqrt(2 * _EASING * abs(servo.held_back))
        return min(_CATCH_UP, self._catching_up + _EASING * seconds, arriving)

    def forget(self) -> None:
        """Say that it is free, or limp."""
        self._toward = self._catching_up = 0.0

    @property
    def _unharmed(self) -> float:
        """The error that its overload protection lets it keep up."""
        settings = self.servo.settings
        duty = settings.overload_duty - _UNDER_OVERLOAD if settings else 1.0
        return max(duty, _UNDER_OVERLOAD) * self.servo.model.motor.degrees_per_duty


class PushLimit:
    """Keeps the force at the tip to about `force` newtons."""

    def __init__(self, servos: Sequence[Servo], observer: Observer, force: float) -> None:
        self._limiters = [_Limiter(servo) for servo in servos]
        self._observer, self._force = observer, force
        self._free_for = math.inf  # seconds

    def steer(self, targets: Sequence[float], seconds: float, command: Command | None) -> None:
        """Move each driven joint's goal on. One that missed this cycle keeps its old one."""
        pairs = list(zip(self._limiters, targets, strict=True))
        streamed = bool(command and command.streamed)
        expected = streamed or bool(command and command.touch)
        if expected:
            self._notice_force()
        touching = any(each.servo.contact and not each.servo.joint.grips for each, _ in pairs)
        self._free_for = 0.0 if touching else self._free_for + seconds
        wary = expected and self._free_for < _WARY_FOR
        pushes = self._pushes(pairs) if touching or wary else ()
        for index, (each, target) in enumerate(pairs):
            servo = each.servo
            if not servo.driven or servo.unfit:
                each.forget()
            elif not servo.answered:
                continue
            elif servo.joint.grips:
                each.steer(target, each.jaw_lead(target, seconds, streamed), seconds, False)
            elif servo.contact or wary:
                lead = each.arm_lead(target, pushes[index])
                each.steer(target, lead, seconds, follows=streamed and not servo.bears_load)
            elif servo.held_back:
                each.steer(target, math.inf, seconds, follows=True)
            else:
                each.forget()
                servo.steer(target)

    def _notice_force(self) -> None:
        """On short levers the force may reach its limit before any one joint is in contact."""
        servos = [each.servo for each in self._limiters]
        pushes = [0.0 if servo.joint.grips else servo.model.least_push for servo in servos]
        telling = any(abs(p) > s.model.unmodelled for s, p in zip(servos, pushes, strict=True))
        if telling and self._newtons(pushes) > self._force:
            for servo, push in zip(servos, pushes, strict=True):
                if abs(push) > _LEAST_PUSH:
                    servo.pressing = math.copysign(1.0, push)

    def _newtons(self, pushes: Sequence[float]) -> float:
        forces = self._observer.forces
        return max(math.hypot(*forces.at_tip(pushes)), math.hypot(*forces.on_hand(pushes)))

    def _pushes(self, pairs: Sequence[tuple[_Limiter, float]]) -> list[float]:
        """Each joint's share: along the arm, their torques make more force than across it."""
        levers = zip(pairs, self._observer.forces.hand_levers, strict=True)
        pushes = [each.push_for(target, self._force, lever) for (each, target), lever in levers]
        newtons = self._newtons(pushes)
        return [push * self._force / max(newtons, self._force) for push in pushes]
