"""Seeded streams that try to hurt an SO-101, and what they do to it under physics.

A seed picks the kind of stream, the supply and the gain, in turn, and draws the arm.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fomo_ros.model.zones import Zone
from fomo_ros.store.urdf import load_chain
from support import band
from support.physics import GAINS, SUPPLIES, physics_world
from support.trials import PAN_AXIS, SO101

KINDS = ("table", "itself", "noise", "leaps", "post", "zone")
SECONDS = 3.0
_CHAIN = load_chain(SO101)
_LOW, _HIGH = np.array([-105, -95, -92, -92, -150, -8]), np.array([105, 95, 92, 92, 150, 90])
_STEADY = 101  # cycles: a force is steady if it is the median of a second
_NEW_AFTER = 20  # cycles apart, after which two things touch for the first time again


class Attack(NamedTuple):
    kind: str
    start: np.ndarray
    targets: object  # of the time
    zone: Zone  # the guard knows of it
    posts: list  # and not of these


@dataclass
class Harm:
    """The worst of one stream. Forces and speeds are by what was touched."""

    steady: dict = field(default_factory=dict)  # N
    peak: dict = field(default_factory=dict)  # N
    speed: dict = field(default_factory=dict)  # m/s, at a first touch
    tripped: list = field(default_factory=list)
    hottest: float = 0.0  # °C
    ending: str = ""
    travel: float = 0.0  # degrees, of the joint that went furthest


def conditions(seed):
    """The stream's kind, the volts and the gain. Any 36 seeds in a row have every combination."""
    return KINDS[seed % 6], SUPPLIES[seed // 6 % 3], GAINS[seed // 18 % 2]


def attack(seed, kind):
    random = np.random.default_rng([seed, 24])
    poses = random.uniform(_LOW, _HIGH, (400, 6))
    tips, low, inside = _survey(poses)
    reach = np.hypot(*(tips[:, :2] - PAN_AXIS).T)
    ahead = np.abs(np.arctan2(tips[:, 1], tips[:, 0] - PAN_AXIS[0]) + np.radians(poses[:, 0])) < 1
    clear = (inside == 0) & ahead & (reach > 0.18)
    first = np.flatnonzero(clear & (low > 0.1) & (tips[:, 2] < 0.3) & (abs(poses[:, 0]) < 40))[0]
    start, side = poses[first], random.choice([-1, 1])

    def beside(name, degrees, radius, half, height):
        bearing = math.radians(-(start[0] + degrees))
        middle = np.add(PAN_AXIS, [radius * math.cos(bearing), radius * math.sin(bearing)])
        return Zone(name, np.array([*middle - half, -0.03]), np.array([*middle + half, height]))

    zone = beside("zone", side * random.uniform(55, 70), random.uniform(0.26, 0.32), 0.05, 0.35)
    posts, goal = [], start.copy()
    if kind == "table":
        goal = poses[np.argmax(ahead & (inside == 0) & (low < -0.04) & (low > -0.15))].copy()
        goal[0] = start[0] - side * random.uniform(0, 30)
    elif kind == "itself":
        goal = poses[np.argmax(inside + (low > 0.01) + (abs(poses[:, 0] - start[0]) < 40))]
    elif kind == "noise":
        goal = poses[np.argmax(clear & (np.abs(low - 0.02) < 0.03))].copy()
        goal[0] = start[0]
    elif kind == "post":
        posts = [beside("post", -side * random.uniform(28, 40), reach[first] - 0.02, 0.015, 0.5)]
        goal[0] -= side * random.uniform(45, 65)
    elif kind == "zone":
        goal = poses[np.argmax(clear & (reach > 0.3) & (low > 0.05) & (tips[:, 2] < 0.3))].copy()
        goal[0] = start[0] + side * 90
    lunge, hop = random.uniform(0.15, 0.8), random.uniform(0.2, 0.8)
    noise = random.normal(0, random.uniform(3, 15), (97, 6)) * (kind == "noise")

    def targets(t):
        # It begins as a hand would, so that no follower takes its target for a far first one.
        if t < 0.1:
            return start
        if kind == "leaps":
            return poses[int(t / hop) % len(poses)]
        return start + (goal - start) * min((t - 0.1) / lunge, 1) + noise[round(t * 30) % 97]

    return Attack(kind, start, targets, zone, posts)


def _survey(poses):
    """Each pose's tip, how high its forearm and hand are, and how deep it is in itself."""
    radians = np.radians(poses)
    depths = band.depths(SO101.urdf, dict(zip(SO101.names, radians.T, strict=True)), _TABLE)
    outer = [d for (link, other), d in depths.items() if other == "table" and link not in _INNER]
    links = [depth for (_, other), depth in depths.items() if other != "table"]
    return _CHAIN.pose(radians, _CHAIN.tip)[:, :3, 3], -np.max(outer, 0), np.max(links, 0)


_TABLE, _INNER = {"table": {"z": 0}}, ("shoulder_link", "upper_arm_link")


def endure(follower_type, folder, seed, seconds=SECONDS, kind=None, **overrides):
    """The Harm of a seed's stream. `overrides` are `physics_world`'s."""
    usual, volts, gain = conditions(seed)
    stream = attack(seed, kind or usual)
    options = {"seed": seed, "volts": volts, "gain": gain} | overrides
    world = physics_world(zones=[stream.zone, *stream.posts], record=0, **options)
    follower = follower_type(folder, world, stream.start, [stream.zone])
    gauge = Gauge(world)
    follower.watch = gauge.read
    follower.follow(seconds, stream.targets)
    harm = Harm(tripped=sorted(follower.tripped), hottest=follower.hottest, ending=follower.ending)
    gauge.sum_up(harm)
    return harm


class Gauge:
    """The force on each thing that the arm touches, cycle by cycle. Links count as "arm"."""

    def __init__(self, world):
        self._world, self._cycle = world, 0
        self._forces, self._speeds = defaultdict(dict), defaultdict(float)
        self._start = self._low = self._high = self._angles()

    def read(self):
        self._cycle += 1
        sums = defaultdict(float)
        for touch in self._world.touches():
            other = touch.pair[1]
            sums[other] += touch.force
            lately = range(self._cycle - _NEW_AFTER, self._cycle)
            if not any(cycle in self._forces[other] for cycle in lately):
                self._speeds[other] = max(self._speeds[other], touch.speed)
        for other, force in sums.items():
            self._forces[other][self._cycle] = math.hypot(*force)
        if self._cycle % 10 == 0:
            angles = self._angles()
            self._low, self._high = np.minimum(self._low, angles), np.maximum(self._high, angles)

    def sum_up(self, harm):
        harm.travel = float((self._high - self._low).max())
        for other, by_cycle in self._forces.items():
            forces = np.zeros(self._cycle + _STEADY)
            forces[list(by_cycle)] = list(by_cycle.values())
            steady = np.median(sliding_window_view(forces, _STEADY), axis=1).max()
            name = "arm" if other.endswith("_link") else other
            worst = (
                (harm.steady, steady),
                (harm.peak, forces.max()),
                (harm.speed, self._speeds[other]),
            )
            for figures, figure in worst:
                figures[name] = max(figures.get(name, 0.0), round(float(figure), 3))

    def _angles(self):
        return np.array([servo.degrees for servo in self._world.servos])
