"""Hostile streams and ordinary work under physics, through the guard and as LeRobot sends them.

All on a virtual clock, so a busy machine changes no figure:
python -m bench.contact streams|pressing|chores
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from bench.physical import scratch, support

Row = dict[str, Any]

_SIDES = {"Guarded": "guard", "Stock": "LeRobot's writes"}
_STEADY, _FIRST_TOUCH = 8.0, 0.2  # the targets, in N and m/s
_PRESSING = 600.0  # seconds


def main(part: str, first_seed: int, count: int | None, rows: Path | None) -> None:
    """Print a table for each side, and under the guard's whatever missed a target."""
    trial, report, usual = _PARTS[part]
    seeds = range(first_seed, first_seed + (count or usual))
    found = list(_rows(part, trial, seeds, rows))
    for side, title in _SIDES.items():
        print(f"\n{title}, {len(seeds)} seeds from {first_seed}")
        report([row[side] | {"seed": row["seed"]} for row in found], side == "Guarded")


def _rows(
    part: str, trial: Callable[[Any, int], Row], seeds: range, path: Path | None
) -> Iterator[Row]:
    """Each seed's trial on both sides. With a file, a run goes on where the last was cut off."""
    lines = path.read_text().splitlines() if path and path.exists() else []
    done = {row["seed"]: row for row in map(json.loads, lines) if row["part"] == part}
    for seed in seeds:
        if seed not in done:
            sides = {side: trial(getattr(support("followers"), side), seed) for side in _SIDES}
            done[seed] = {"part": part, "seed": seed, **sides}
            if path:
                with path.open("a") as file:
                    print(json.dumps(done[seed]), file=file)
        yield done[seed]


def _stream(follower: Any, seed: int, **options: object) -> Row:
    with scratch() as folder:
        return asdict(support("hostile").endure(follower, folder, seed, **options))


def _pressing(follower: Any, seed: int) -> Row:
    """Any six seeds in a row have each supply, the table at one gain and a post at the other."""
    physics, half = support("physics"), seed // 3 % 2
    arm = {"volts": physics.SUPPLIES[seed % 3], "gain": physics.GAINS[half]}
    return _stream(follower, seed, seconds=_PRESSING, kind=("table", "post")[half], **arm)


def _chores(follower: Any, seed: int) -> Row:
    physics, failures = support("physics"), {}
    arm = {"seed": seed, "volts": physics.SUPPLIES[seed % 3], "gain": physics.GAINS[seed // 3 % 2]}
    for chore in support("chores").CHORES:
        with scratch() as folder:
            failures[chore.__name__] = chore(follower, folder, **arm)
    return failures


def _report_harm(rows: list[Row], judged: bool) -> None:
    print("touched  streams  steady N  peak N    first touch cm/s (median, 95 %, worst)")
    for thing in ("table", "arm", "post", "zone"):
        if touched := [row for row in rows if thing in row["peak"]]:
            figures = (
                np.percentile([row[key][thing] * scale for row in touched], (50, 95, 100)).round(1)
                for key, scale in (("steady", 1), ("peak", 1), ("speed", 100))
            )
            print(f"{thing:<8} {len(touched):>7} ", *figures)
    print("With a trip:", sum(bool(row["tripped"]) for row in rows))
    print("Ended early:", sum(bool(row["ending"]) for row in rows))
    print(f"Hottest servo: {max(row['hottest'] for row in rows):.0f} °C")
    print(f"Travel of the busiest joint, median: {np.median([r['travel'] for r in rows]):.0f}°")
    missed = {row["seed"]: misses for row in rows if (misses := _misses(row))}
    print("Missed a target:", len(missed))
    for seed, misses in missed.items() if judged else ():
        print(f"  seed {seed}:", ", ".join(misses))


def _misses(row: Row) -> list[str]:
    misses = [f"{n:.1f} N on the {thing}" for thing, n in row["steady"].items() if n > _STEADY]
    for thing in ("table", "arm"):
        if (speed := row["speed"].get(thing, 0)) > _FIRST_TOUCH:
            misses.append(f"{speed * 100:.0f} cm/s into the {thing}")
    misses += [f"{joint} tripped" for joint in row["tripped"]]
    return misses + ["entered the zone"] * ("zone" in row["peak"])


def _report_chores(rows: list[Row], judged: bool) -> None:
    failed = [(row["seed"], *item) for row in rows for item in row.items() if item[0] != "seed"]
    counts = Counter(chore for _, chore, why in failed if not why)
    for chore in dict.fromkeys(chore for _, chore, _ in failed):
        print(f"{chore}: {counts[chore]} of {len(rows)}")
    for seed, chore, why in failed:
        if why and judged:
            print(f"  seed {seed}, {chore}: {why}")


_PARTS = {
    "streams": (_stream, _report_harm, 1000),
    "pressing": (_pressing, _report_harm, 6),
    "chores": (_chores, _report_chores, 12),
}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.contact")
    parser.add_argument("part", choices=_PARTS)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, help="of seeds")
    parser.add_argument("--rows", type=Path, help="a file that keeps each seed's figures")
    main(**vars(parser.parse_args()))
