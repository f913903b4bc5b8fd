"""A stream to a simulated SO-101, by the wire: on each host, and by LeRobot's stock follower."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import NamedTuple

import numpy as np
import psutil

from bench.contenders import without_ros
from bench.processes import FOMO, ROOT, Failure, Program
from bench.serving import cpu_seconds
from bench.table import LOCAL, ROS
from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.client import connect
from fomo_ros.lerobot.units import Scale
from fomo_ros.model.profile import Angles
from fomo_ros.model.state import ArmState
from fomo_ros.model.zones import Zones
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import (
    calibrate_like_lerobot,
    folded_servos,
    seed_calibration,
    true_calibration,
)
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain
from fomo_ros.vocabulary.state import CommandState

Targets = Mapping[str, float]  # servo degrees
Sender = Callable[[Targets], float]  # returns the seconds that sending took
Follower = Callable[[SimBus, str, Path], AbstractContextManager[Sender]]

_PROFILE = load_profile("so101")
_RAISED = {"shoulder_pan": 180.0, "shoulder_lift": 150.0, "elbow_flex": 170.0, "wrist_flex": 190.0}
_DIVES = {
    "the table": {"shoulder_lift": 275.0},
    "itself": {"shoulder_lift": 120.0, "elbow_flex": 277.0, "wrist_flex": 275.0},
}
_REACH, _SPEED = 40.0, 150.0  # of the hand's swing: degrees, and °/s at most
_SWINGING = 4 * 2 * np.pi * _REACH / _SPEED  # seconds: four times to and fro
_SETTING_OFF = 0.5  # seconds


class _Sent(NamedTuple):
    began: float
    times: Angles
    shafts: Angles  # a row for each time
    calls: list[float]  # the seconds that each `send` took


def main(lerobot: Path | None = None) -> None:
    """Print the table. `lerobot` is an environment that has LeRobot."""
    followers: dict[str, Follower] = {host: partial(_guarded, host) for host in (ROS, LOCAL)}
    if lerobot:
        followers["LeRobot's follower"] = partial(_stock, lerobot)
    columns = {name: _measure(follower) for name, follower in followers.items()}
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for row in columns[ROS]:
        print(f"| {row} | {' | '.join(f'{each[row]:.3g}' for each in columns.values())} |")


def _measure(follower: Follower) -> dict[str, float]:
    figures: dict[str, float] = {}
    bus = SimBus(folded_servos(_PROFILE), record=20_000)
    for name, degrees in _RAISED.items():
        bus.servos[_PROFILE.index(name)].move_by_hand(degrees)
    sys.setswitchinterval(0.0005)  # real servos wait for no other thread
    with (
        TemporaryDirectory(prefix="fomo-bench-") as home,
        ServoPort(bus, Path(home, "servos"), wire_timing=True) as port,
        follower(bus, port.path, Path(home)) as sender,
    ):
        for rate in (30, 60):
            _send(sender, bus, lambda _: _RAISED, 1.0, rate)
            serving = psutil.Process().children(recursive=True)  # neither sender nor simulator
            before = cpu_seconds(serving)
            sent = _send(sender, bus, lambda t: {"shoulder_pan": float(_hand(t))}, _SWINGING, rate)
            share = (cpu_seconds(serving) - before) / (monotonic() - sent.began)
            since = sent.began + _SETTING_OFF
            pan = [(w.time, w.goal) for w in bus.writes if w.id == 1 and w.goal and w.time > since]
            times, ticks = np.array(pan).T
            lag, error = _lag(times - sent.began, ticks * DEGREES_PER_TICK)
            figures |= {
                f"Goals from targets at {rate} Hz, a second": len(times) / np.ptp(times),
                f"— their lag at 150°/s ({rate} Hz), ms": 1000 * lag,
                f"— their error after that shift ({rate} Hz), worst, °": error,
                f"— the shaft's lag ({rate} Hz), ms": 1000 * _lag(sent.times, sent.shafts[:, 0])[0],
                f"— all its processes' share of a core ({rate} Hz), %": 100 * share,
            }
        figures["`send`, 99 %, ms"] = 1000 * float(np.percentile(sent.calls, 99))
        for name, target in _DIVES.items():
            figures[f"A dive at {name}: deepest, mm"] = -1000 * _dive(sender, bus, target).min()
    return figures


@contextmanager
def _guarded(host: str, bus: SimBus, port: str, home: Path) -> Iterator[Sender]:
    def send(targets: Targets) -> float:
        began = monotonic()
        stream.send(targets)
        return monotonic() - began

    seed_calibration(home, _PROFILE)
    os.environ.update(FOMO_HOME=str(home), FOMO_PORT=port, FOMO_ROBOT=_PROFILE.name)
    os.environ.update(FOMO_WEBCAM="off", FOMO_DASH="off", ROS_LOG_DIR=str(home))
    os.environ["FOMO_NO_ROS"] = str(int(host != ROS))
    with Program([*FOMO, "up"], os.environ) as up:
        up.until_it_says("Ready")
        with connect().stream(i_know=True) as stream:
            yield send


@contextmanager
def _stock(environment: Path, bus: SimBus, port: str, home: Path) -> Iterator[Sender]:
    ranges, file = calibrate_like_lerobot(_PROFILE, bus.servos), home / "stock.json"
    file.write_text(json.dumps(ranges))
    scales = {
        name: Scale.of(name, each["range_min"], each["range_max"], use_degrees=True, reverse=False)
        for name, each in ranges.items()
    }

    def send(targets: Targets) -> float:
        action = {f"{name}.pos": scales[name].value(to) for name, to in targets.items()}
        print(json.dumps(action), file=process.stdin, flush=True)
        if not (answer := process.stdout and process.stdout.readline()):
            raise Failure("LeRobot's follower ended.")
        return float(answer)

    python, script = environment / "bin" / "python", ROOT / "bench" / "stock_follower.py"
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [python, script, port, file], env=without_ros(), stdin=pipe, stdout=pipe, text=True
    ) as process:
        send(_RAISED)  # answered once it has connected
        yield send


def _send(
    sender: Sender, bus: SimBus, targets: Callable[[float], Targets], seconds: float, rate: int
) -> _Sent:
    began, times, shafts, calls = monotonic(), [], [], []
    for count in range(round(seconds * rate)):
        sleep(max(began + count / rate - monotonic(), 0))
        bus.advance(now := monotonic())
        times.append(now - began)
        shafts.append([servo.degrees for servo in bus.servos])
        calls.append(sender(targets(now - began)))
    return _Sent(began, np.array(times), np.array(shafts), calls)


def _dive(sender: Sender, bus: SimBus, target: Targets) -> Angles:
    """The metres left, at each moment, between the boxes that the target would make cross."""
    state = ArmState(True, "", 1, True, (), CommandState())
    scene = PlanningScene(true_calibration(_PROFILE), state, Zones(), load_chain(_PROFILE))
    aim = _send(sender, bus, lambda _: _RAISED, 2.0, 60).shafts[-1]
    aim[[_PROFILE.index(name) for name in target]] = list(target.values())
    crossing = scene.gaps(aim[np.newaxis])[0] < 0
    shafts = _send(sender, bus, lambda _: target, 2.0, 60).shafts
    room: Angles = scene.gaps(shafts)[:, crossing].min(axis=1)
    return room


def _hand(seconds: float | Angles) -> Angles:
    degrees: Angles = 180 + _REACH * np.sin(np.maximum(seconds, 0) * _SPEED / _REACH)
    return degrees


def _lag(times: Angles, degrees: Angles) -> tuple[float, float]:
    """The delay that best lays the hand on what was seen, and the worst error that is left."""
    delays = np.arange(0, 0.3, 0.001)
    errors = _hand(times - delays[:, np.newaxis]) - degrees
    best = (errors**2).sum(axis=1).argmin()
    return float(delays[best]), float(np.abs(errors[best]).max())
