"""What the recorder costs, and how often `fomo why` names a fault that was injected."""

import sys
import time
from collections import Counter
from importlib import import_module
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from fomo_ros.control.driver.samples import sample
from fomo_ros.recorder.recorder import Recorder
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.robot import folded_servos
from fomo_ros.store.log import Log
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.robot import Robot

FIRST_SEED = 26_000  # the tests and the tuning keep below 1,000
TRIALS = 18


def main(first_seed: int = FIRST_SEED, trials: int = TRIALS) -> None:
    """Each trial has another owner's arm, and the supplies and gains take turns."""
    sys.path.append(str(Path(__file__).parents[1] / "test"))
    incidents, physics = import_module("support.incidents"), import_module("support.physics")
    with TemporaryDirectory() as folder:
        bus = SimBus(folded_servos(load_profile("so101")), record=0)
        print(_cost(import_module("support.rig").Rig(Path(folder), "so101", bus=bus)))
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


def _cost(rig: Any) -> str:
    """A minute of a driver's cycles, with five incidents, each of a full ring."""
    rig.run(1)
    process = psutil.Process()
    before = process.memory_info().rss
    recorder, spent, most = Recorder(Robot(rig.profile, rig.folder, True), 100), [], 0
    for step in range(6000):
        rig.step()
        state, began = rig.driver.state(), time.thread_time()
        sample(rig.driver, recorder, state)
        saving = recorder.save("bench") if step > 3400 and not step % 500 else None
        spent.append(1000 * (time.thread_time() - began))
        if saving:
            saving.result()
        most = max(most, process.memory_info().rss - before)
    recorder.close().result()
    return (
        f"A cycle spends {sum(spent) / len(spent):.3f} ms on the recorder, and {max(spent):.1f} at "
        f"most. The process grows by {most / 1e6:.1f} MB.\n"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
