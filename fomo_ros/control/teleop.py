"""Teleoperation: a leader arm's angles as a follower's targets. The leader is only ever read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

from fomo_ros.bus.link import ATTEMPTS, Bus, LinkError, Settings, Telemetry, Wire
from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK
from fomo_ros.model.calibration import CENTRE
from fomo_ros.model.turns import TurnCounter
from fomo_ros.store.lerobot import check_role, surveyed_fingerprint
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.reads import JointDescription

SILENT_AFTER = 0.5  # seconds

_ROLL_ID = 5  # it turns freely, so LeRobot stores a zero for it and no range
_LEAST_TRIGGER = 30.0  # degrees; a real one travels over 100
_LEAST_SHARE = 0.6  # of the follower's window. With less, the middle is far from the joint's


@dataclass
class _Joint:
    """One joint of the leader, and the line that takes its angle to the follower's."""

    name: str
    turns: TurnCounter
    origin: float  # the reading that is the follower's `anchor`
    anchor: float
    scale: float
    heard_at: float

    def follow(self, ticks: int) -> float:
        degrees = self.turns.follow(ticks * DEGREES_PER_TICK)
        return self.anchor + (degrees - self.origin) * self.scale


class Leader:
    """A limp arm with the follower's servo ids.

    The middle of each range that LeRobot stored in its servos is the follower's zero, and the
    trigger's range is the gripper's. With `from_fold`, its present pose is the follower's home.
    """

    def __init__(
        self,
        wire: Wire,
        follower: Sequence[JointDescription],
        from_fold: bool = False,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        self._bus, self._clock = Bus(wire, clock), clock
        try:
            settings, readings = self._survey(follower)
        except LinkError as error:
            raise _lost(error) from error
        if not from_fold:
            _check_ranges(follower, settings)
        self._joints: dict[int, _Joint] = {}
        for joint in follower:
            here = readings[joint.id].position * DEGREES_PER_TICK
            origin, anchor, scale = (
                (here, joint.home_deg, joint.sign)
                if from_fold
                else _by_range(joint, settings[joint.id])
            )
            turns = TurnCounter()
            turns.follow(here)
            self._joints[joint.id] = _Joint(joint.name, turns, origin, anchor, scale, clock())

    def targets(self) -> dict[str, float]:
        """Where the follower should be now, in its servo degrees; only joints that answered."""
        try:
            readings = self._bus.read_telemetry(self._joints)
        except LinkError as error:
            raise _lost(error) from error
        now, targets = self._clock(), {}
        for servo_id, joint in self._joints.items():
            if reading := readings.get(servo_id):
                targets[joint.name], joint.heard_at = joint.follow(reading.position), now
        if silent := [j.name for j in self._joints.values() if now - j.heard_at > SILENT_AFTER]:
            raise Refusal(
                Code.SERVO_SILENT,
                f"The leader's {', '.join(silent)} stopped answering. Check its supply and cables.",
            )
        return targets

    def _survey(
        self, follower: Sequence[JointDescription]
    ) -> tuple[dict[int, Settings], dict[int, Telemetry]]:
        ids = [joint.id for joint in follower]
        settings, readings = dict(self._bus.survey(ids).settings), {}
        for _ in range(ATTEMPTS):
            readings.update(self._bus.read_telemetry(settings))
        if absent := [joint for joint in follower if joint.id not in readings]:
            raise Refusal(
                Code.SERVO_SILENT,
                f"The leader's {_named(absent)} did not answer. Check its supply (USB does not "
                "power the servos), its cables and its servos' ids.",
            )
        check_role(surveyed_fingerprint(settings), "leader")
        if powered := [joint for joint in follower if readings[joint.id].torque]:
            raise Refusal(
                Code.BUSY,
                f"The leader has torque on {_named(powered)}, so a hand cannot move it. Is that "
                "the follower's port? If not, hold the leader and switch its supply off and on.",
            )
        return settings, readings


def _by_range(joint: JointDescription, settings: Settings) -> tuple[float, float, float]:
    low, high = settings.min_limit * DEGREES_PER_TICK, settings.max_limit * DEGREES_PER_TICK
    if joint.id == _ROLL_ID and not _is_whole(joint, settings):
        return CENTRE, joint.zero_deg, joint.sign
    if not joint.grips:
        return (low + high) / 2, joint.zero_deg, joint.sign
    shut, wide = (joint.low_deg, joint.high_deg)[:: joint.sign]
    return low, shut, (wide - shut) / (high - low)


def _check_ranges(follower: Sequence[JointDescription], settings: dict[int, Settings]) -> None:
    def ranged(servo: Settings) -> bool:
        return 0 < servo.max_limit - servo.min_limit < MAX_TICK

    if bare := [j for j in follower if j.id != _ROLL_ID and not ranged(settings[j.id])]:
        raise Refusal(
            Code.BAD_CALIBRATION,
            f"The leader's servos hold no range for {_named(bare)}, so its angles mean nothing "
            "yet. Fold it as the follower folds, with the trigger shut, and add --from-fold; or "
            "calibrate it once with `lerobot-calibrate`.",
        )
    if short := [j for j in follower if j.id != _ROLL_ID and not _is_whole(j, settings[j.id])]:
        spans = ", ".join(f"{_span(settings[joint.id]):.1f}°" for joint in short)
        raise Refusal(
            Code.BAD_CALIBRATION,
            f"The leader's servos hold too short a range for {_named(short)}: {spans}. The "
            "follower would leap, or stand elsewhere. Run `lerobot-calibrate` for the leader, and "
            "take each joint, the trigger too, to both ends.",
        )


def _is_whole(joint: JointDescription, servo: Settings) -> bool:
    least = _LEAST_TRIGGER if joint.grips else _LEAST_SHARE * (joint.high_deg - joint.low_deg)
    return _span(servo) >= least


def _span(servo: Settings) -> float:
    return (servo.max_limit - servo.min_limit) * DEGREES_PER_TICK


def _named(joints: Sequence[JointDescription]) -> str:
    return ", ".join(f"{joint.name} (servo {joint.id})" for joint in joints)


def _lost(error: LinkError) -> Refusal:
    return Refusal(Code.NO_ARM, f"The leader is gone. {error}")
