"""An agent's errands under physics, by the tools and one photo, on a virtual clock.

python -m bench.errands
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from fomo_ros.store.log import Log

ERRANDS = {
    "stack": "Two cubes stacked",
    "fill_the_bowl": "Three cubes put in the bowl",
    "push": "A cube pushed 5 cm, to within 1 cm",
}


def main(
    scenes: int = 100, first_seed: int = 0, volts: float = 7.4, only: Sequence[str] = (*ERRANDS,)
) -> None:
    """Print each count, and under it whatever went wrong."""
    sys.path.append(str(Path(__file__).parents[1] / "test"))
    errands = import_module("support.errands")
    for name in only:
        failures = []
        for seed in range(first_seed, first_seed + scenes):
            with TemporaryDirectory(prefix="fomo-bench-") as folder:
                try:
                    getattr(errands, name)(Path(folder), seed, volts=volts)
                except errands.Failed as failure:
                    failures.append(f"seed {seed}: {failure}")
                Log.flush()  # its thread would write into a folder that is being removed
        figure = f"{ERRANDS[name]}: {scenes - len(failures)} of {scenes}"
        print(figure, *failures, sep="\n  ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.errands")
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--volts", type=float, default=7.4)
    parser.add_argument("--only", nargs="+", choices=ERRANDS, default=[*ERRANDS])
    main(**vars(parser.parse_args()))
