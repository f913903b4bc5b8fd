"""How often `fomo why` names a fault that was injected into an arm under physics."""

import sys
from collections import Counter
from importlib import import_module
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory

from fomo_ros.store.log import Log

FIRST_SEED = 26_000  # the tests and the tuning keep below 1,000
TRIALS = 30


def main(first_seed: int = FIRST_SEED, trials: int = TRIALS) -> None:
    """Each trial has another owner's arm, and the supplies and gains take turns."""
    sys.path.append(str(Path(__file__).parents[1] / "test"))
    incidents, physics = import_module("support.incidents"), import_module("support.physics")
    seeds = iter(range(first_seed, sys.maxsize))
    print("| Injected | Right | Right, with a doubt | Undecided | Wrong |\n|---|---|---|---|---|")
    for fault in incidents.FAULTS:
        counts: Counter[tuple[bool, bool]] = Counter()
        arms = cycle(product(physics.SUPPLIES, physics.GAINS))
        for _, seed, (volts, gain) in zip(range(trials), seeds, arms, strict=False):
            with TemporaryDirectory() as folder:
                rig = physics.physics_rig(Path(folder), seed=seed, volts=volts, gain=gain)
                truth, incident = incidents.trial(rig, fault, seed)
                Log.flush()
            counts[right := incidents.is_right(truth, incident), incident.sure] += 1
            if not right:
                print(
                    f"seed {seed}, {volts} V, P {gain}, {truth}: {incident.text}", file=sys.stderr
                )
        cells = (
            counts[verdict]
            for verdict in ((True, True), (True, False), (False, False), (False, True))
        )
        print(f"| {fault.capitalize()} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
