"""python -m bench [soak | distance]. It exits with 1 if a check fails."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from bench import streaming
from bench.comparison import PARTS, compare
from bench.devices import sealed
from bench.distance import check_distance
from bench.processes import Failure
from bench.soak import soak
from bench.table import machine, render

_LONG = ("physical", "errands", "diagnosing")  # many minutes each, so only when they are named
_MODELLED = ("clearance", "calibrating", "reaching", "feel", *_LONG)  # whose `main` needs no host
_ALL_PARTS = (*PARTS, "streaming", *_MODELLED)


def main() -> None:
    """Run what the command line asks for."""
    parser = argparse.ArgumentParser(prog="python -m bench", description="Print the figures.")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=_ALL_PARTS,
        default=[part for part in _ALL_PARTS if part not in _LONG],
        metavar="PART",
        help=f"{', '.join(_ALL_PARTS)}; by default all but the last {len(_LONG)}",
    )
    parser.add_argument(
        "--lerobot", type=Path, metavar="ENV", help="stream with the LeRobot in there too"
    )
    parser.add_argument("--no-peer", action="store_true", help="do without fomo-the-arm")
    commands = parser.add_subparsers(dest="command")
    endurance = commands.add_parser("soak", help="mixed commands and faults, judged on the wire")
    endurance.add_argument("--minutes", type=_minutes, default=15.0, help="1 to 120; default 15")
    endurance.add_argument("--seed", type=int, default=0, help="for the choice of commands")
    endurance.add_argument("--no-ros", action="store_true", help="on the local host")
    commands.add_parser("distance", help="the arm and its agent in two network namespaces")
    options = parser.parse_args()
    try:
        sys.exit(0 if _passes(options) else 1)
    except Failure as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)


def _minutes(word: str) -> float:
    if not 1 <= (minutes := float(word)) <= 120:
        raise argparse.ArgumentTypeError(f"{word} is not from 1 to 120")
    return minutes


def _passes(options: argparse.Namespace) -> bool:
    if options.command == "distance":
        return check_distance()
    print(f"{machine()}\n", flush=True)
    with sealed():
        if options.command == "soak":
            return soak(options.minutes, options.seed, options.no_ros)
        if compared := [part for part in options.only if part in PARTS]:
            print(render(compare(compared, peer=not options.no_peer)), flush=True)
        if "streaming" in options.only:
            print("\nstreaming\n", flush=True)
            streaming.main(options.lerobot)
    for part in filter(options.only.__contains__, _MODELLED):
        print(f"\n{part}\n", flush=True)
        import_module(f"bench.{part}").main()
    return True  # a missed target is marked in the table: speed depends on the machine


if __name__ == "__main__":
    main()
