"""What is wrong with a recording itself, whatever the guard would make of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from fomo_ros.checking.arms import WIDEST, RecordedArm
from fomo_ros.checking.dataset import Dataset
from fomo_ros.checking.survey import ARM, Survey, Units, foreign_units
from fomo_ros.model.profile import Angles, Mask

_WRAP = 270.0  # degrees between two frames
_SHAFT_STEP = (10.0, 500.0)  # degrees, and °/s: no servo turns further between two frames
_ACTION_STEP = 45.0  # degrees: scripts and policies make smaller steps on purpose
_SPIKE = 20.0  # degrees out in one frame and back in the next
_SAG = 8.0  # degrees by which a healthy joint may stand off its action
_IGNORED = 20.0  # degrees of its action that a frozen joint has not followed
_FROZEN_S = 1.0
_LAG = 0.3  # seconds that a healthy joint may take to set off
_LEADERS_PLAY = 5.0  # degrees by which a leader arm's range passes its follower's
_UNSWEPT = 15.0  # degrees of a joint's travel that a calibration by hand may have missed


class Kind(str, Enum):
    """The values are public."""

    UNITS = "units"
    NAN = "nan"
    DEAD = "dead"
    FROZEN = "frozen"
    LEAP = "leap"
    WRAP = "wrap"
    RANGE = "out_of_range"
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Fault:
    """`text` is a sentence that does not name the episode."""

    code: Kind
    text: str
    joint: str = ""
    episode: int | None = None
    at_s: float | None = None


def dataset_faults(
    dataset: Dataset, survey: Survey, arms: Sequence[RecordedArm]
) -> Iterator[Fault]:
    """Those that show only in the whole."""
    listed = (dataset.listed_episodes or 0, dataset.listed_frames or 0)
    if survey.episodes < listed[0] or survey.frames < listed[1]:
        yield Fault(
            Kind.INCOMPLETE,
            f"meta/info.json lists {listed[0]:,} episodes and {listed[1]:,} frames, and data/ has "
            f"{survey.episodes:,} and {survey.frames:,}. A download or a recording was cut short.",
        )
    for arm, travel, steps in zip(arms, survey.high - survey.low, survey.steps, strict=True):
        # Nobody works every other joint of a real arm without shaking this one by a tick.
        worked = (travel > _IGNORED) & ~np.isnan(steps)
        if survey.episodes > 1 and worked[ARM].sum() >= len(travel[ARM]) - 1:
            for joint in np.flatnonzero(travel[ARM] == 0):
                name = arm.names[joint]
                yield Fault(Kind.DEAD, f"{name} reads the same in every frame of all.", name)


def units_fault(arm: RecordedArm, actions: Angles, states: Angles) -> Fault | None:
    """Values that are in neither of LeRobot's units, so that nothing more can be said of them."""
    told, read = foreign_units(actions), foreign_units(states)
    if told == "radians" and not read and not (np.abs(actions - states)[:, ARM] > 2 * _SAG).any():
        return None  # a script that hovers about mid-range, and is followed
    if not (told or read):
        return None
    which = {(True, True): "actions and states", (True, False): "actions", (False, True): "states"}
    whose = f"The {arm.side.replace('_', ' ')}arm's {which[bool(told), bool(read)]}"
    return Fault(Kind.UNITS, f"{whose} look like {told or read}, not degrees or −100 to 100.")


def joint_faults(
    arm: RecordedArm, times: Angles, actions: Angles, states: Angles
) -> Iterator[Fault]:
    """The first fault of each kind in each joint. Angles are servo degrees."""
    for joint, name in enumerate(arm.names):
        told, read = actions[:, joint], states[:, joint]
        whole = np.isfinite(told) & np.isfinite(read)
        if not whole.all():
            where = "action" if not np.isfinite(told).all() else "state"
            text = f"The {where} of {name} is not a number in {_frames((~whole).sum())}."
            yield Fault(Kind.NAN, text, name, at_s=float(times[whole.argmin()]))
        if whole.sum() < 2:
            continue
        series = _Joint(name, times[whole], told[whole], read[whole], name.endswith("gripper"))
        jump = series.jump()
        found = [jump, series.standstill()]
        # Zeros that were set by eye say too little of where a range ends.
        if arm.units is not Units.OLD_DEGREES and not (jump and jump.code is Kind.WRAP):
            found.append(series.past(arm, joint))
        yield from filter(None, found)


def narrow_ranges(arms: Sequence[RecordedArm], survey: Survey) -> Iterator[str]:
    """A sentence for each joint that really went past its calibration, as a limp one can."""
    for arm, low, high in zip(arms, survey.low, survey.high, strict=True):
        reached = np.sort(arm.degrees(np.array([low, high])), axis=0)
        beyond = np.maximum(arm.low - reached[0], reached[1] - arm.high)
        for joint in np.flatnonzero((beyond > _LEADERS_PLAY) & (beyond <= _UNSWEPT)):
            if arm.ranges_known and arm.units is Units.DEGREES:
                yield (
                    f"{arm.names[joint]} was really {beyond[joint]:.0f}° past its calibrated "
                    "range. A driven servo stops at the end of it, so calibrate again."
                )


@dataclass(frozen=True, eq=False)
class _Joint:
    name: str
    times: Angles
    told: Angles
    read: Angles
    grips: bool

    def jump(self) -> Fault | None:
        gaps = np.diff(self.times)
        possible = _SHAFT_STEP[0] + _SHAFT_STEP[1] * gaps.clip(min=np.median(gaps))
        for what, values in (("state", self.read), ("action", self.told)):
            steps = np.diff(values)
            if (wraps := np.abs(np.abs(steps) - 360) < 360 - _WRAP).any():
                text = f"The {what} of {self.name} wraps around at ±180°: the joint turns a circle."
                return self._fault(Kind.WRAP, text, wraps.argmax() + 1)
        for what, values in (("state", self.read), ("action", self.told)):
            steps = np.diff(values)
            leaps = np.abs(steps) > possible
            if what == "action":
                leaps &= np.abs(steps) > _ACTION_STEP
            leaps[:-1] |= _spikes(steps, np.maximum(possible / 2, _SPIKE))
            # A policy, or a simulator, opens and shuts a gripper in one frame.
            if leaps.any() and not (self.grips and (what == "action" or self._echoes)):
                first = leaps.argmax()
                text = f"The {what} of {self.name} leaps by {abs(steps[first]):.0f}° in one frame."
                return self._fault(Kind.LEAP, text, first + 1)
        return None

    def standstill(self) -> Fault | None:
        """A reading that does not change by a tick, though a blocked joint's would."""
        for first, last in _unchanged(self.times, self.read):
            due = np.searchsorted(self.times, self.times[last - 1] - _LAG, side="right")
            lead = self.told[first:due] - self.read[first]
            whole, seconds = (
                last - first == len(self.read),
                self.times[last - 1] - self.times[first],
            )
            both_ways = lead.max() > _SAG and lead.min() < -_SAG
            ignored = np.ptp(lead) > (_SAG if whole else _IGNORED) and np.abs(lead).max() > _SAG
            # A jaw stands still on what it holds, but it can always open.
            if both_ways or (ignored and (not self.grips or lead.max() > _IGNORED)):
                how_long = "throughout" if whole else f"for {seconds:.1f} s"
                text = (
                    f"{self.name} reads the same {how_long}, while its action moves by "
                    f"{np.ptp(lead):.0f}°."
                )
                return self._fault(Kind.DEAD if whole else Kind.FROZEN, text, first)
        for first, last in _unchanged(self.times, self.told):
            astray = np.abs(self.read[first:last] - self.told[first])
            if not self.grips and (astray - np.minimum.accumulate(astray)).max() > _IGNORED:
                text = f"The action of {self.name} stays the same while the joint moves away."
                whole = last - first == len(self.told)
                return self._fault(Kind.DEAD if whole else Kind.FROZEN, text, first)
        return None

    def past(self, arm: RecordedArm, joint: int) -> Fault | None:
        low, high, known = arm.low[joint], arm.high[joint], arm.ranges_known
        told, read = (np.maximum(low - each, each - high) for each in (self.told, self.read))
        # Where the joint itself went, it is the calibration that falls short.
        reached = read.max() if 0 < read.max() <= _UNSWEPT and arm.units is Units.DEGREES else 0.0
        allowed = reached + _LEADERS_PLAY if known else WIDEST
        if told.max() <= allowed:
            return None
        end = "its calibrated range" if known else "the range of any such arm"
        text = (
            f"The action of {self.name} is up to {told.max():.0f}° past {end}, in "
            f"{_frames((told > allowed).sum())}."
        )
        return self._fault(Kind.RANGE, text, (told > allowed).argmax())

    @property
    def _echoes(self) -> bool:
        return bool(np.isin(self.read, self.told).all())

    def _fault(self, code: Kind, text: str, frame: int | np.integer) -> Fault:
        return Fault(code, text, self.name, at_s=float(self.times[frame]))


def _spikes(steps: Angles, least: Angles) -> Mask:
    large = np.abs(steps) > least
    spikes: Mask = large[:-1] & large[1:] & (steps[:-1] * steps[1:] < 0)
    return spikes


def _unchanged(times: Angles, values: Angles) -> Iterator[tuple[int, int]]:
    """The slices over which a value stays exactly the same for long."""
    ends = np.concatenate([[0], np.flatnonzero(np.diff(values)) + 1, [len(values)]])
    long = times[ends[1:] - 1] - times[ends[:-1]] >= _FROZEN_S
    return zip(ends[:-1][long].tolist(), ends[1:][long].tolist(), strict=True)


def _frames(count: int) -> str:
    return "1 frame" if count == 1 else f"{count:,} frames"
