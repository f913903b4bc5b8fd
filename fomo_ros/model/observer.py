"""A moving arm laid against its model: what is learnt of it, and what else acts on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fomo_ros.model.contact import NOISE, ContactDetector, Needs
from fomo_ros.model.estimator import Estimator
from fomo_ros.model.motor import FITTED, INERTIA, Fit, Motor
from fomo_ros.model.profile import Joint, Profile
from fomo_ros.model.statics import GRAVITY, Forces, Statics
from fomo_ros.vocabulary.state import Estimate

# What a free joint may need, on an arm of which nothing has been learnt:
_FRICTION = 0.09  # of full duty
_SLACK = 0.135  # of full duty: stick and slip, and the backlash
_RAISING = 2.0  # times its load
_PAYLOAD = 0.2  # kg
_UNMODELLED = 0.3  # N·m: a cable, a zero that is off. Twice that on a joint that lifts
_BALANCED = 0.15  # N·m: a lighter load may change sides at any moment
_LAGS = 1.5  # times the usual lag
_TRUSTED = 1.25  # times what has been learnt

_ANY = Needs(*[math.inf] * 7)  # for a joint so near its goal that they are not worth working out
_SAME_POSE = 2.0  # degrees, which change no load by more than 0.03 N·m
_SPAN = 0.1  # seconds of readings that make one for the estimator
_UNEVEN = 0.2  # the change of speed, as a share, beyond which inertia would spoil a reading
_SCATTER = 0.03  # of full duty, in such a reading; and as a share of its trail:
_TRAIL_SCATTER = 0.2


@dataclass
class _Span:
    """Readings on their way to the estimator."""

    began: float
    position: float
    goal: float
    earlier_speed: float = 0.0
    errors: float = 0.0
    count: int = 0


class JointObserver:
    """One joint. Torques are N·m, toward more servo degrees."""

    def __init__(self, joint: Joint, estimator: Estimator) -> None:
        self.joint = joint
        self.motor = Motor()
        self.unmodelled = _UNMODELLED * (1 + joint.lifts)  # that a free joint may meet
        self.weight = self.per_kilogram = 0.0  # of the arm, and of a payload
        self.lever = 0.0  # metres from its axis to the tip
        self.inertia = INERTIA  # kg·m² at most
        self.external_torque = 0.0
        self.detector: ContactDetector | None = None  # while it is driven
        self._estimator = estimator
        self._span = _Span(0.0, 0.0, 0.0)
        self._rested = True

    @property
    def contact(self) -> float:
        """The direction in which it pushes on something; 0 if it is free."""
        return self.detector.direction if self.detector else 0.0

    @property
    def stuck(self) -> bool:
        """Whether it pushes on something, and does not advance."""
        return bool(self.detector and self.detector.stuck)

    @property
    def estimate(self) -> Estimate:
        """What has been learnt of the arm."""
        return self._estimator.estimate

    @property
    def speed(self) -> float:
        """°/s, lately."""
        return self.detector.speed if self.detector and not self.detector.stuck else 0.0

    @property
    def lag(self) -> float:
        """Seconds by which it trails its goal."""
        return self.motor.lag * self._estimator.estimate.lag

    @property
    def load(self) -> float:
        """Gravity's torque, with that of the payload."""
        return self.weight + self._estimator.estimate.payload_kg * self.per_kilogram

    @property
    def patience(self) -> float:
        """Seconds by which it may trail. One that is prompt once it runs may be slow to set off."""
        return _LAGS * max(self.lag, self.motor.lag)

    @property
    def holding_error(self) -> float:
        """The degrees by which its goal leads it when it just bears its load."""
        return (self.usual_error(1.0) - self.usual_error(-1.0)) / 2

    def push(self, error: float) -> float:
        """The torque that it gives at this error, beyond what its load, friction and speed take."""
        drive, most = error - self.lag * self.speed, self.motor.stall_torque
        explained = max(-self.usual_error(-1.0), min(drive, self.usual_error(1.0)))
        return max(-most, min((drive - explained) / self.motor.compliance, most))

    @property
    def straining(self) -> float:
        """The part of its error that neither speed nor inertia explains, unless it is slight."""
        return self.detector.straining if self.detector else 0.0

    @property
    def leans(self) -> bool:
        """Whether it may be touching. Only a load explains a great error, and only going up."""
        doubtful = self.straining and self.straining * self.load >= 0
        return bool(self.contact or doubtful) and not self.joint.grips

    @property
    def least_push(self) -> float:
        """The torque that it gives beyond its load for certain: 0 if it may be free."""
        return self.straining and self.push(self.straining + self.lag * self.speed)

    def usual_error(self, toward: float) -> float:
        """The degrees by which its goal leads it as it creeps that way."""
        known, against = self._estimator.estimate, -toward * self.load
        share = known.raising if against > 0 else known.lowering
        return (share * against + known.friction) * self.motor.compliance

    def needs(self, toward: float, laden: bool = False) -> Needs:
        """What it takes to go that way."""
        known, motor = self._estimator.estimate, self.motor
        compliance, friction = motor.compliance, _FRICTION * motor.degrees_per_duty
        weight, per_kilogram = -toward * self.weight, max(-toward * self.per_kilogram, 0.0)
        heaviest = max(weight, 0.0) + max(known.payload_kg, _PAYLOAD) * per_kilogram
        heaviest *= max(known.raising, _RAISING)
        doubted = (
            max(weight, 0.0) + (known.payload_kg + self._estimator.payload_doubt) * per_kilogram
        )
        onward = heaviest if laden else min(doubted * known.raising * _TRUSTED, heaviest)
        unmodelled = self.unmodelled
        # Which way a lightly loaded joint sags is not known until it has moved.
        reversing = max(onward, unmodelled + _RAISING * weight) if self.joint.lifts else onward
        reversing = min(reversing, max(onward, unmodelled))
        if self.joint.lifts and abs(weight) < _BALANCED:
            onward = reversing
        return Needs(
            self.usual_error(toward),
            friction + onward * compliance,
            friction + reversing * compliance,
            friction + (heaviest + unmodelled) * compliance,
            friction,
            _SLACK * motor.degrees_per_duty,
            math.radians(self.inertia) * compliance,
        )

    def observe(self, now: float, goal: float, position: float, holding: bool) -> None:
        """Take a reading of a driven joint."""
        detector = self.detector
        if detector is None:
            self.detector = ContactDetector(now, goal, position)
            self._span, self._rested = _Span(now, position, goal), True
            return
        error = goal - position
        toward = math.copysign(1.0, error)
        laden = holding and toward * self.per_kilogram < 0
        was_stuck = detector.stuck
        near = abs(error) <= _FRICTION * self.motor.degrees_per_duty
        needs = _ANY if near else self.needs(toward, laden)
        detector.observe(now, goal, position, self.patience, needs, laden)
        if detector.stuck and not was_stuck and toward * self.per_kilogram < 0:
            self._estimator.doubt_payload()  # or a load that was hung on it would stall every lift
        self.external_torque = -self.push(error)
        self._span.errors += error
        self._span.count += 1

    def learn(self, now: float, goal: float, position: float, free: bool) -> None:
        """Tell the estimator of an even motion, and once of the rest in which it ends."""
        span, detector, motor = self._span, self.detector, self.motor
        if detector is None or now - span.began < _SPAN:
            return
        speed = (position - span.position) / (now - span.began)
        self._span = _Span(now, position, goal, speed)
        if abs(position - span.position) > NOISE:
            self._rested, direction = False, math.copysign(1.0, speed)
            others = (span.earlier_speed, (goal - span.goal) / (now - span.began))
            telling = all(abs(speed - other) < _UNEVEN * abs(speed) for other in others)
            telling &= abs(span.errors / span.count) < motor.degrees_per_duty
        else:
            telling, direction, speed = not self._rested and goal == span.goal, detector.heading, 0
            self._rested |= telling
        if telling and free and direction and not self.joint.grips:
            trail = motor.lag * speed
            self._estimator.learn(
                span.errors / span.count,
                math.hypot(_SCATTER * motor.degrees_per_duty, _TRAIL_SCATTER * trail),
                direction=direction,
                trail=trail,
                sag=-self.weight * motor.compliance,
                sag_per_kg=-self.per_kilogram * motor.compliance,
                compliance=motor.compliance,
            )

    def forget(self) -> None:
        """Say that it is limp, or was not read."""
        self.detector, self.external_torque = None, 0.0


class Observer:
    """Pure: it is fed goals, positions and time, live or from a recording."""

    def __init__(self, profile: Profile, statics: Statics, fit: Fit = FITTED) -> None:
        self.statics = statics  # may be replaced, as the calibration is
        self._estimator = Estimator(fit)
        self.joints = tuple(JointObserver(joint, self._estimator) for joint in profile.joints)
        self.jacobian = np.zeros((len(self.joints), 3))
        self._pose: tuple[Statics | None, Sequence[float]] = (None, ())
        self._holding = False
        self._lifts = np.array([joint.lifts for joint in profile.joints])
        self.forces = Forces(statics.at(np.zeros((1, len(self.joints)))), self._lifts)

    @property
    def estimate(self) -> Estimate:
        """What has been learnt."""
        return self._estimator.estimate

    @property
    def touching(self) -> bool:
        """Whether the arm pushes on something. A grasp does not count."""
        return any(each.contact and not each.joint.grips for each in self.joints)

    def force(self) -> tuple[float, ...]:
        """Newtons on the tip, along the base's axes, that explain the external torques."""
        torques = [each.external_torque for each in self.joints]
        return tuple(self.forces.at_tip(torques).tolist()) if any(torques) else (0.0, 0.0, 0.0)

    def observe(
        self,
        now: float,
        goals: Sequence[float | None],
        positions: Sequence[float],
        holding: bool,
        pushing: bool = False,
    ) -> None:
        """Take the positions, and the goals that were in force until now.

        A limp joint's goal is NaN, and that of one which was not read this time is None.
        `holding` says whether the gripper has something. Nothing is learnt while the arm is
        in contact, or is known to be `pushing`.
        """
        self._move_to(positions)
        if holding != self._holding:
            self._holding = holding
            self._estimator.doubt_payload(let_go=not holding)
        driven = []
        for each, goal, position in zip(self.joints, goals, positions, strict=True):
            if goal is None:
                continue
            if math.isnan(goal - position):
                each.forget()
            else:
                each.observe(now, goal, position, holding)
                driven.append((each, goal, position))
        free = not (pushing or any(each.leans for each in self.joints))
        for each, goal, position in driven:
            each.learn(now, goal, position, free)

    def _move_to(self, positions: Sequence[float]) -> None:
        statics, pose = self._pose
        moved = (abs(a - b) > _SAME_POSE for a, b in zip(positions, pose, strict=True))
        if (statics is self.statics and not any(moved)) or math.isnan(sum(positions)):
            return
        self._pose = (self.statics, tuple(positions))
        loads = self.statics.at(np.array([positions]))
        self.jacobian = loads.jacobian[0]
        self.forces = Forces(loads, self._lifts)
        figures = loads.weight[0].tolist(), loads.inertia(_PAYLOAD)[0].tolist()
        for each, column, *rest in zip(self.joints, self.jacobian.tolist(), *figures, strict=True):
            each.weight, each.inertia = rest
            each.per_kilogram, each.lever = -GRAVITY * column[2], math.hypot(*column)
