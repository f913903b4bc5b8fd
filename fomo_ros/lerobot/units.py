"""LeRobot's two units for a joint, and the calibrated ranges that define them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK
from fomo_ros.store import lerobot
from fomo_ros.store.files import read_json
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import ServoState
from fomo_ros.vocabulary.verbs import JointCalibration

MOTORS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")

_FILE = {**lerobot.SCHEMA, "required": list(MOTORS)}
_REMEDY = "Give this arm's --robot.id, or run lerobot-calibrate with --robot.type=so101_follower."


@dataclass(frozen=True)
class Scale:
    """One joint's values, as a linear function of servo degrees."""

    zero: float  # servo degrees at the value 0
    slope: float  # servo degrees for each unit
    low: float = -math.inf  # the values that LeRobot clips to
    high: float = math.inf

    @classmethod
    def of(cls, motor: str, first: int, last: int, use_degrees: bool, reverse: bool) -> "Scale":
        """From a range in ticks. The gripper is always 0 to 100, the others ±100 or degrees."""
        low, high = first * DEGREES_PER_TICK, last * DEGREES_PER_TICK
        travel = low - high if reverse else high - low
        if motor == "gripper":
            return cls(high if reverse else low, travel / 100, 0, 100)
        if use_degrees:  # LeRobot counts 4095 ticks to a turn, and ignores drive_mode here
            return cls((low + high) / 2, DEGREES_PER_TICK * MAX_TICK / 360)
        return cls((low + high) / 2, travel / 200, -100, 100)

    def value(self, servo_degrees: float) -> float:
        """As LeRobot reports it."""
        return self._clipped((servo_degrees - self.zero) / self.slope)

    def servo_degrees(self, value: float) -> float:
        """As the guard takes it."""
        return self.zero + self._clipped(value) * self.slope

    def _clipped(self, value: float) -> float:
        return float(min(max(value, self.low), self.high))


def file_scales(path: Path, servos: Sequence[ServoState], use_degrees: bool) -> dict[str, Scale]:
    """The units of LeRobot's calibration file, if it was made for these servos."""
    document = read_json(path, _FILE)
    if other := lerobot.other_file(lerobot.fingerprint(servos), path):
        raise Refusal(
            Code.BAD_CALIBRATION,
            f"{path} is not this arm's, so nothing was moved. {other} If not, give this arm's "
            "own --robot.id.",
        )
    if document is None:
        raise Refusal(Code.NOT_CALIBRATED, f"LeRobot has no calibration {path}. {_REMEDY}")
    scales = {}
    for servo in servos:
        entry = document[servo.name]
        for key, held in (("id", servo.id), ("homing_offset", servo.offset)):
            if entry[key] != held:
                raise Refusal(
                    Code.BAD_CALIBRATION,
                    f"{path} was made for another arm, or this one has been calibrated since: "
                    f"{servo} has {key} {held}, and the file says {entry[key]!r:.20}. {_REMEDY}",
                )
        first, last = entry["range_min"], entry["range_max"]
        if first >= last:
            raise Refusal(Code.BAD_CALIBRATION, f"{path} gives {servo.name} no range. {_REMEDY}")
        reverse = bool(entry.get("drive_mode"))
        scales[servo.name] = Scale.of(servo.name, first, last, use_degrees, reverse)
    return scales


def measured_scales(joints: Sequence[JointCalibration], use_degrees: bool) -> dict[str, Scale]:
    """The units of the guard's own ranges. A joint that has none spans a turn, as in LeRobot."""
    scales = {}
    for joint in joints:
        first, last = 0, MAX_TICK
        if not math.isnan(joint.min_deg):
            first, last = (round(end / DEGREES_PER_TICK) for end in (joint.min_deg, joint.max_deg))
        scales[joint.name] = Scale.of(joint.name, first, last, use_degrees, reverse=False)
    return scales
