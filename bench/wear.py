"""How often `fomo doctor --exercise` names an injected fault, on arms that are drawn from seeds.

It runs on a virtual clock: python -m bench.wear
"""

import argparse
from collections import Counter

from bench.physical import scratch, support
from fomo_ros.vocabulary.errors import Refusal

_ARM = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
# Each fault, and where it can be found.
_PLACES = {
    "": (),
    "worn gear": _ARM,
    "loose horn": _ARM[1:3],
    "leader's": (_ARM[0], *_ARM[2:]),
    "weak supply": ("supply",),
}


def main(count: int, first_seed: int) -> None:
    """Print how many runs said just what was wrong, and what the others said."""
    wear, physics = support("wear"), support("physics")
    runs, right = Counter[str](), Counter[str]()
    for seed in range(first_seed, first_seed + count):
        fault, turn = list(_PLACES)[seed % len(_PLACES)], seed // len(_PLACES)
        faults = {fault: _PLACES[fault][turn % len(_PLACES[fault])]} if fault else {}
        arm = {"volts": physics.SUPPLIES[seed % 3], "gain": physics.GAINS[seed // 15 % 2]}
        with scratch() as folder:
            try:
                found = wear.findings_of(wear.inflict(folder, faults, seed=seed, **arm)).values()
                said = {each.check: each.text for each in found if each.verdict != "ok"}
            except Refusal as refusal:
                said = {"refused": refusal.text}
        runs[fault] += 1
        if [*said] == [*faults.values()] and all(fault in text for text in said.values()):
            right[fault] += 1
        else:
            print(f"  seed {seed}, {arm}, {faults}: {said}", flush=True)
    for fault, total in runs.items():
        print(f"{fault or 'sound'}: {right[fault]} of {total}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.wear")
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=0)
    main(**vars(parser.parse_args()))
