"""Fit the arm model to recordings of real arms, and give its error on other episodes of them.

python -m bench.arm_model [--fit] FOLDER:VOLTS...

Each folder is a LeRobot data set of one follower at LeRobot's gain, with its calibration.json
beside meta/. Even episodes are fitted, and odd ones held out.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from arro3.io import read_parquet
from scipy.optimize import least_squares

from fomo_ros.bus.registers import AMPERES_PER_COUNT
from fomo_ros.checking.check import Check, Options
from fomo_ros.model.calibration import Calibration
from fomo_ros.model.kinematics import Chain
from fomo_ros.model.motor import FITTED, LEROBOT_GAIN, Fit, Motor
from fomo_ros.model.profile import Angles, Mask
from fomo_ros.model.recorded import Comparison, compare
from fomo_ros.store.urdf import load_chain

_CURRENT = "observation.current"
_FITTED_SECONDS = 15.0  # of each episode: later on, it has learnt the arm whatever it began with
_FIRST_GUESS = (0.03, 0.15, 2.1, 0.2)
_STARTING = 0.5  # seconds in which a follower leaps to its leader


@dataclass(frozen=True, eq=False)
class Recording:
    """One episode, in servo degrees and amperes."""

    index: int
    chain: Chain
    calibration: Calibration
    volts: float
    times: Angles
    goals: Angles
    positions: Angles
    currents: Angles  # NaN if they were not recorded

    def modelled(self, fit: Fit, seconds: float = np.inf) -> Comparison:
        """What a model with these figures makes of its first seconds."""
        kept, motor = self.times <= seconds, Motor(LEROBOT_GAIN, self.volts, fit)
        rows = self.times[kept], self.goals[kept], self.positions[kept]
        return compare(self.chain, self.calibration, motor, *rows)

    def missed(self, fit: Fit) -> Angles:
        """How far off the model is in its first seconds, for each joint but the gripper."""
        expected = self.modelled(fit, _FITTED_SECONDS).expected
        return (expected - self.positions[: len(expected)])[:, :-1]

    def free(self, modelled: Comparison) -> Mask:
        """The frames in which no joint was found in contact."""
        free: Mask = self.times >= _STARTING
        for span in modelled.spans:
            free &= (self.times < span.start_s) | (self.times > span.end_s)
        return free


def read(folder: Path, volts: float) -> Iterator[Recording]:
    """A data set's episodes."""
    check = Check(folder, Options([folder / "calibration.json"], volts))
    (arm,), currents = check.arms, _currents(folder)
    chain, first = load_chain(arm.calibration.profile), 0
    for episode in check.dataset.episodes():
        goals, positions = arm.degrees(episode.actions[0]), arm.degrees(episode.states[0])
        drawn = goals * np.nan if currents is None else currents[first : first + len(goals)]
        first += len(goals)
        rows = episode.times, goals, positions, drawn
        yield Recording(episode.index, chain, arm.calibration, volts, *rows)


def _currents(folder: Path) -> Angles | None:
    tables = [read_parquet(file).read_all() for file in sorted(folder.glob("data/*/*.parquet"))]
    if _CURRENT not in tables[0].column_names:
        return None
    counts: Angles = np.abs(np.vstack([table[_CURRENT].to_pylist() for table in tables]))
    return counts * AMPERES_PER_COUNT


def fitted(arms: Sequence[Sequence[Recording]]) -> Fit:
    """The figures that best foresee the arms' joints. The loss is robust, as some touch a table."""

    def errors(figures: Angles) -> Angles:
        fit = Fit(*figures.tolist())
        by_arm = [np.vstack([each.missed(fit) for each in arm]).ravel() for arm in arms]
        # Each arm counts the same, however little of it was recorded.
        return np.concatenate([np.resize(each, max(map(len, by_arm))) for each in by_arm])

    start = np.array(_FIRST_GUESS)
    options = {"loss": "soft_l1", "f_scale": 0.5, "diff_step": 0.05, "max_nfev": 6}
    found = least_squares(errors, start, bounds=(0, np.inf), x_scale=start, **options)
    fit, recordings = Fit(*found.x.round(4).tolist()), [each for arm in arms for each in arm]
    modelled = np.vstack([each.modelled(fit).current for each in recordings])
    drawn = np.vstack([each.currents for each in recordings])
    if not (known := np.isfinite(modelled + drawn)).any():
        return fit
    scale = modelled[known] @ drawn[known] / (modelled[known] @ modelled[known])
    return replace(fit, amperes=round(float(fit.amperes * scale), 2))


def report(title: str, recordings: Sequence[Recording], fit: Fit) -> None:
    """Print root mean squares, for the arm and for each joint but the gripper."""
    modelled = [each.modelled(fit) for each in recordings]
    pairs = list(zip(recordings, modelled, strict=True))
    free = np.concatenate([each.free(model) for each, model in pairs])
    missed = np.vstack([model.expected - each.positions for each, model in pairs])
    current = np.vstack([model.current - each.currents for each, model in pairs]) * 1000
    rows = {
        "position, free (°)": missed[free],
        "position, all frames (°)": missed,
        "  its goal, for comparison": np.vstack([e.goals - e.positions for e in recordings])[free],
        "current, free (mA)": current[free],
        "  the current itself": np.vstack([each.currents for each in recordings])[free] * 1000,
    }
    print(f"\n{title}: {len(recordings)} episodes, {len(free)} frames, {free.mean():.1%} free")
    for name, values in rows.items():
        if np.isfinite(values).any():
            squares = np.nanmean(values[:, :-1] ** 2, axis=0)
            print(f"{name:<28} {np.sqrt(squares.mean()):6.2f} ", np.sqrt(squares).round(2))
    for each, model in pairs:
        for span in model.blocked:
            print(f"blocked in {each.index}: {span.joint}, {span.start_s:.1f}-{span.end_s:.1f} s")


def main(folders: Sequence[str], fit: bool) -> None:
    """Report on the figures in model/motor.py, or on new ones."""
    named = [folder.rpartition(":") for folder in folders]
    sets = {Path(path).name: list(read(Path(path), float(volts))) for path, _, volts in named}
    figures = FITTED
    if fit:
        figures = fitted([[e for e in each if e.index % 2 == 0] for each in sets.values()])
    print(figures)
    for name, recordings in sets.items():
        for parity, part in enumerate(("fitted", "held out")):
            report(f"{name}, {part}", [e for e in recordings if e.index % 2 == parity], figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.arm_model")
    parser.add_argument("folders", nargs="+", metavar="FOLDER:VOLTS")
    parser.add_argument("--fit", action="store_true", help="fit new figures first (a minute)")
    main(**vars(parser.parse_args()))
