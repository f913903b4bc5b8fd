"""The guard as MuJoCo judges it: cubes picked and placed, and contact in what the guard allowed.

The verbs, the guard and the driver run on a virtual clock, in the tests' trials:
python -m bench.physical
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from fomo_ros.store.log import Log

_TESTS = str(Path(__file__).parents[1] / "test")
_CUBES, _COMMANDS, _FIRST_SEED = 100, 300, 71000
_SESSION = 15  # commands on one robot, beside one zone


def main(cubes: int = _CUBES, commands: int = _COMMANDS, first_seed: int = _FIRST_SEED) -> None:
    """Print each count at each supply, and under it whatever went wrong."""
    trials = support("trials")
    for turn, volts in enumerate(support("physics").SUPPLIES):
        print(f"\n{volts} V")
        first = first_seed + turn * max(cubes, commands)
        _fetch(trials, range(first, first + cubes), volts)
        _wander(trials, range(first, first + commands // _SESSION), volts)


def _fetch(trials: ModuleType, seeds: range, volts: float) -> None:
    failures = []
    for seed in seeds:
        arm = {"seed": seed, "volts": volts, "gain": support("physics").GAINS[seed % 2]}
        with scratch() as folder:
            if why := trials.fetch(
                folder, trials.seeded_cube(seed), deviate=trials.MEASURED, **arm
            ):
                failures.append(f"seed {seed}: {why}")
    placed = len(seeds) - len(failures)
    _tell(f"Cubes picked by pixel and placed in the bowl: {placed} of {len(seeds)}", failures)


def _wander(trials: ModuleType, seeds: range, volts: float) -> None:
    tally = trials.Tally()
    for seed in seeds:
        with scratch() as folder:
            trials.Session(folder, seed, tally, volts).run(_SESSION)
    kinds = ", ".join(f"{kind} {count}" for kind, count in sorted(tally.allowed.items()))
    tried = len(seeds) * _SESSION
    print(f"Commands that the guard allowed: {tally.allowed.total()} of {tried} ({kinds})")
    _tell(f"Of those, with any contact: {len(tally.contacts)}", tally.contacts)
    _tell(f"Of those, ended as a stall: {len(tally.stalls)}", tally.stalls)


def _tell(figure: str, failures: list[str]) -> None:
    print(figure, *failures, sep="\n  ", flush=True)


def support(name: str) -> ModuleType:
    """A module of test/support: the tests and the benchmarks run the same trials."""
    if _TESTS not in sys.path:
        sys.path.append(_TESTS)
    return import_module(f"support.{name}")


@contextmanager
def scratch() -> Iterator[Path]:
    """A state folder for one trial."""
    with TemporaryDirectory(prefix="fomo-bench-") as name:
        yield Path(name)
        Log.flush()  # its thread would write into a folder that is being removed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.physical")
    parser.add_argument("--cubes", type=int, default=_CUBES, help="at each supply")
    parser.add_argument("--commands", type=int, default=_COMMANDS, help="at each supply")
    parser.add_argument("--first-seed", type=int, default=_FIRST_SEED)
    main(**vars(parser.parse_args()))
