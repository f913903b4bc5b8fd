"""How the shaft follows a hand and a policy under physics, guarded and as LeRobot sends them.

All on a virtual clock, so a busy machine changes no figure: python -m bench.feel
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

from bench.physical import scratch, support
from fomo_ros.model.profile import Angles

Targets = Callable[[Any], Angles]  # the URDF's degrees, of one time or of many

_SIDES = {"Guarded": "Guarded", "Stock": "LeRobot's writes"}
_FIRST_SEED, _COUNT = 20_000, 6  # nothing was tuned on these
_CYCLE = 0.01
_START = np.array([0.0, -30.0, 10.0, 30.0, 0.0, 30.0])
_SETTLED = 100  # cycles
_REACH, _SPEED = 40.0, 150.0  # of the hand's swing: degrees, and °/s at most
_CHUNK, _CHUNKS = 1.0, 8  # seconds, and how many
_SEAM = 3.0  # degrees: the standard deviation of a chunk's offset in each joint
_STENCIL = 2  # cycles over which a derivative is taken


def main(first_seed: int = _FIRST_SEED, count: int = _COUNT) -> None:
    """Print the table: each figure is the median over the seeds' arms."""
    seeds = range(first_seed, first_seed + count)
    sides = {title: [measure(side, seed) for seed in seeds] for side, title in _SIDES.items()}
    print(f"| | {' | '.join(sides)} |\n|---|{'---|' * len(sides)}")
    for row in next(iter(sides.values()))[0]:
        medians = (np.median([each[row] for each in figures]) for figures in sides.values())
        print(f"| {row} | {' | '.join(f'{median:,.0f}' for median in medians)} |")


def measure(side: str, seed: int) -> dict[str, float]:
    """The figures of one follower, on one arm."""
    return {f"Lag behind a hand at {rate} Hz, ms": lag(side, seed, rate) for rate in (30, 60)} | (
        seams(side, seed)
    )


def lag(side: str, seed: int, rate: int) -> float:
    """Of the pan's shaft behind a hand that swings, in milliseconds."""

    def hand(seconds: Any) -> Angles:
        swing = _REACH * np.sin(np.maximum(seconds - 0.1, 0) * _SPEED / _REACH)
        angles: Angles = _START + np.multiply.outer(swing, np.eye(6)[0])
        return angles

    swinging = _SETTLED * _CYCLE + 4 * np.pi * _REACH / _SPEED
    return _lag(_shafts(side, seed, hand, swinging, rate), hand)


def seams(side: str, seed: int) -> dict[str, float]:
    """A policy's chunks follow one smooth way, each off it by a little of its own."""
    random = np.random.default_rng([seed, 25])
    offsets = random.normal(0, _SEAM, (_CHUNKS + 1, 6)) * (np.arange(_CHUNKS + 1) > 0)[:, None]
    reach, pace = random.uniform(8, 15, 6), random.uniform(1.0, 2.5, 6)

    def policy(seconds: Any) -> Angles:
        chunk = (np.maximum(seconds, 0) / _CHUNK + 1e-6).astype(int)
        way = reach * (1 - np.cos(np.multiply.outer(seconds, pace))) * [1, -1, -1, -1, 1, 1]
        angles: Angles = _START + way + offsets[chunk]
        return angles

    shafts = _shafts(side, seed, policy, _CHUNK * _CHUNKS, 30)
    every = shafts[::_STENCIL, :5]
    peaks = [np.abs(np.diff(every, n, axis=0)).max() / (_STENCIL * _CYCLE) ** n for n in (2, 3)]
    return {
        "A policy's seams: peak acceleration, °/s²": peaks[0],
        "— peak jerk, °/s³": peaks[1],
        "— lag, ms": _lag(shafts, policy),
    }


def _shafts(side: str, seed: int, targets: Targets, seconds: float, rate: int) -> Angles:
    physics, rows = support("physics"), []
    world = physics.physics_world(
        seed=seed, volts=physics.SUPPLIES[seed % 3], gain=physics.LEROBOT_GAIN, record=0
    )
    with scratch() as folder:
        follower = getattr(support("followers"), side)(folder, world, _START)
        follower.watch = lambda: rows.append([servo.degrees for servo in world.servos])
        follower.follow(seconds, targets, rate)
    shafts: Angles = np.array(rows) - world.calibration.zero
    return shafts


def _lag(shafts: Angles, targets: Targets) -> float:
    """The delay in milliseconds that best lays the targets on the shafts, but for their sag."""
    times = (np.arange(len(shafts)) + 1)[_SETTLED:] * _CYCLE
    errors = [
        (targets(times - ms / 1000) - shafts[_SETTLED:]).var(axis=0).sum() for ms in range(400)
    ]
    return float(np.argmin(errors))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.feel")
    parser.add_argument("--first-seed", type=int, default=_FIRST_SEED)
    parser.add_argument("--count", type=int, default=_COUNT, help="of seeds")
    main(**vars(parser.parse_args()))
