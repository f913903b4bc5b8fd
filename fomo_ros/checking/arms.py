"""The arms that made a recording, as far as the options and the data tell, and what is assumed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fomo_ros.bus.registers import DEGREES_PER_TICK, MAX_TICK
from fomo_ros.checking.dataset import Dataset
from fomo_ros.checking.survey import DEGREE_STEP, Survey, Units
from fomo_ros.lerobot.units import MOTORS, Scale
from fomo_ros.model.calibration import CENTRE, Calibration
from fomo_ros.model.profile import Angles, Profile
from fomo_ros.store import lerobot
from fomo_ros.store.files import damaged, read_json
from fomo_ros.store.profiles import load_profile, shipped_robots
from fomo_ros.vocabulary.errors import Code, Refusal

DEFAULT_VOLTS = 7.4
WIDEST = 20.0  # degrees by which one SO arm's joint goes further than another's, to either side

_OTHER_ARMS = ("koch", "omx")  # whose joints have the same names
_OLD_SIGNS = np.array([1, -1, 1, 1, 1, 1])
_OLD_ZEROS = np.array([0, 90, 90, 0, 0, 0])
_FILE = {**lerobot.SCHEMA, "required": list(MOTORS)}


@dataclass(frozen=True, eq=False)
class RecordedArm:
    """Angles are servo degrees."""

    side: str  # what its joints' names begin with
    calibration: Calibration
    volts: float
    zero: Angles  # at the value 0
    slope: Angles  # for each unit
    low: Angles  # the ends of each joint's range, where its servo stops
    high: Angles
    units: Units
    ranges_known: bool

    @property
    def names(self) -> list[str]:
        """Its joints', as the data set has them."""
        return [self.side + motor for motor in MOTORS]

    def name_of(self, joint: str) -> str:
        """The data set's name for one of the profile's joints."""
        return self.names[self.calibration.profile.index(joint)]

    def degrees(self, values: Angles) -> Angles:
        """Recorded values as the guard takes them."""
        return self.zero + values * self.slope

    def values(self, degrees: Angles) -> Angles:
        """The other way."""
        return (degrees - self.zero) / self.slope


def recorded_arms(
    dataset: Dataset, survey: Survey, robot: str, files: Sequence[Path], volts: float | None
) -> tuple[list[RecordedArm], list[str]]:
    """Each arm, left first, and a sentence for each thing that had to be assumed."""
    profile, assumed = _profile(dataset, robot), []
    if not robot:
        assumed.append(f"The robot is an {profile.name} (--robot).")
    if not files:
        stepped = survey.units is Units.RANGE and not np.isnan(survey.steps).all()
        ranges = "those that the encoders' steps show" if stepped else "a typical arm's"
        assumed.append(f"The joints' ranges are {ranges} (--calibration).")
    if volts is None:
        assumed.append(f"The supply is {DEFAULT_VOLTS} V (--volts).")
    if not survey.evidence:
        assumed.append(
            "The units are those that are usual for its robot_type: the values fit both."
        )
    if survey.units is Units.OLD_DEGREES:
        assumed.append("The zeros, which LeRobot then had set by eye, are true.")
    assumed.append("The arm stands on its table, and its zeros are mid-range.")
    arms = []
    for index, side in enumerate(dataset.arms):
        ranges_of = _read(files[index]) if files else _typical(profile, survey, index)
        known = bool(files) or survey.units is Units.RANGE
        arms.append(_arm(side, profile, survey.units, ranges_of, known, volts or DEFAULT_VOLTS))
    return arms, assumed


def check_options(dataset: Dataset, robot: str, files: Sequence[Path]) -> None:
    """Refuse what does not suit the data set, before a long read."""
    _profile(dataset, robot)
    if files and len(files) != len(dataset.arms):
        wanted = "once" if len(dataset.arms) == 1 else "twice, left first"
        arms = "one arm" if len(dataset.arms) == 1 else "two arms"
        raise Refusal(
            Code.BAD_ARGUMENT, f"{dataset.folder} is of {arms}, so give --calibration {wanted}."
        )
    for file in files:
        _read(file)


def _profile(dataset: Dataset, robot: str) -> Profile:
    kind = dataset.robot_type.lower()
    if not robot and any(other in kind for other in _OTHER_ARMS):
        raise Refusal(
            Code.NOT_ALLOWED,
            f"{dataset.folder} was recorded on a {dataset.robot_type!r:.60}, which is no SO arm. "
            "If you have a profile of that robot, give it with --robot.",
        )
    named = next((name for name in shipped_robots() if name in kind), "so101")
    profile = load_profile(robot or named)
    if len(profile.joints) != len(MOTORS):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"{profile.name} has {len(profile.joints)} joints, and the data set {len(MOTORS)}.",
        )
    return profile


def _read(path: Path) -> list[tuple[int, int, bool]]:
    """Each joint's first and last tick, and whether it counts backwards."""
    document = read_json(path, _FILE)
    if document is None:
        raise Refusal(
            Code.NOT_FOUND,
            f"There is no calibration {path}. LeRobot keeps its files under "
            "~/.cache/huggingface/lerobot/calibration/robots.",
        )
    for motor in MOTORS:
        if document[motor]["range_min"] >= document[motor]["range_max"]:
            raise damaged(path, f"at {motor}, range_min is not below range_max")
    entries = [document[motor] for motor in MOTORS]
    return [(e["range_min"], e["range_max"], bool(e.get("drive_mode"))) for e in entries]


def _typical(profile: Profile, survey: Survey, arm: int) -> list[tuple[int, int, bool]]:
    """The profile's travel, unless the recording shows another."""
    reached = np.abs(_from_mid_range(np.array([survey.low[arm], survey.high[arm]]), survey.units))
    ranges = []
    for index, joint in enumerate(profile.joints):
        low, high = joint.sim_travel or (0.0, 360.0)
        span, gripper = (high - low) / DEGREES_PER_TICK, MOTORS[index] == "gripper"
        if gripper or survey.units is Units.RANGE:
            shown = (100 if gripper else 200) / survey.steps[arm, index]
            span = shown if abs(shown / span - 1) < 0.3 else span
        else:
            widest = span + 2 * WIDEST / DEGREE_STEP
            span = np.clip(np.nan_to_num(2 * reached[:, index].max() / DEGREE_STEP), span, widest)
        first = low / DEGREES_PER_TICK if gripper else (MAX_TICK - span) / 2
        ranges.append((max(round(first), 0), min(round(first + span), MAX_TICK), False))
    return ranges


def _from_mid_range(values: Angles, units: Units) -> Angles:
    return (values - _OLD_ZEROS) * _OLD_SIGNS if units is Units.OLD_DEGREES else values


def _arm(
    side: str,
    profile: Profile,
    units: Units,
    ranges: Sequence[tuple[int, int, bool]],
    known: bool,
    volts: float,
) -> RecordedArm:
    scales = [
        Scale.of(motor, first, last, units is not Units.RANGE, reverse)
        for motor, (first, last, reverse) in zip(MOTORS, ranges, strict=True)
    ]
    zero, slope = np.array([(scale.zero, scale.slope) for scale in scales]).T
    if units is Units.OLD_DEGREES:
        zero, slope = zero - _OLD_ZEROS * _OLD_SIGNS * slope, slope * _OLD_SIGNS
    low, high = np.array([ends[:2] for ends in ranges], dtype=float).T * DEGREES_PER_TICK
    fold = []
    for joint, first, last in zip(profile.joints, low, high, strict=True):
        ends = joint.sim_travel or (CENTRE, CENTRE)
        shift = first - ends[0] if joint.grips else (first + last - sum(ends)) / 2
        fold.append(min(max(joint.sim_rest + shift, first), last))
    calibration = Calibration(profile, np.array(fold), low, high)
    return RecordedArm(side, calibration, volts, zero, slope, low, high, units, known)
