"""python -m bench.streaming: a stream to a simulated SO-101, on each host, by the wire."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import NamedTuple

import numpy as np

from bench.devices import sealed
from bench.processes import FOMO, Program
from bench.table import LOCAL, ROS, machine
from fomo_ros.arm.calibration import Units
from fomo_ros.arm.profile import Angles
from fomo_ros.arm.zones import BASE_UNDERSIDE
from fomo_ros.bus.registers import DEGREES_PER_TICK
from fomo_ros.client import connect
from fomo_ros.client.stream import Stream
from fomo_ros.sim.servo_bus import SimBus
from fomo_ros.sim.servo_port import ServoPort
from fomo_ros.sim.servos import folded_servos, seed_calibration, true_calibration
from fomo_ros.store.profiles import load_profile
from fomo_ros.store.urdf import load_chain

_PROFILE = load_profile("so101")
_RAISED = {"shoulder_pan": 180.0, "shoulder_lift": 150.0, "elbow_flex": 170.0, "wrist_flex": 190.0}
_REACH, _SPEED = 40.0, 150.0  # of the hand's swing: degrees, and °/s at most
_SWINGING = 4 * 2 * np.pi * _REACH / _SPEED  # seconds: four times to and fro
_SETTING_OFF = 0.5  # seconds


class _Sent(NamedTuple):
    began: float
    times: Angles
    shafts: Angles  # a row for each time
    calls: list[float]  # the seconds that each `send` took


def main() -> None:
    """Print the table."""
    print(f"{machine()}\n", flush=True)
    with sealed():
        columns = {host: _measure(host) for host in sys.argv[1:] or (ROS, LOCAL)}
    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(f'{each[row]:.3g}' for each in columns.values())} |")


def _measure(host: str) -> dict[str, float]:
    figures: dict[str, float] = {}
    with _serving(host) as bus, connect().stream(i_know=True) as stream:
        for rate in (30, 60):
            _send(stream, bus, lambda _: _RAISED, 1.0, rate)
            sent = _send(stream, bus, lambda t: {"shoulder_pan": _hand(t)}, _SWINGING, rate)
            since = sent.began + _SETTING_OFF
            pan = [(w.time, w.goal) for w in bus.writes if w.id == 1 and w.goal and w.time > since]
            times, ticks = np.array(pan).T
            lag, error = _lag(times - sent.began, ticks * DEGREES_PER_TICK)
            figures |= {
                f"Goals from targets at {rate} Hz, a second": len(times) / np.ptp(times),
                f"— their lag at 150°/s ({rate} Hz), ms": 1000 * lag,
                f"— their error after that shift ({rate} Hz), worst, °": error,
                f"— the shaft's lag ({rate} Hz), ms": 1000 * _lag(sent.times, sent.shafts[:, 0])[0],
            }
        figures["`send`, 99 %, ms"] = 1000 * float(np.percentile(sent.calls, 99))
        heights = _heights(_send(stream, bus, lambda _: {"shoulder_lift": 275.0}, 2.0, 60).shafts)
        figures["A dive at the table: least height, mm"] = 1000 * heights.min()
        figures["— at rest, mm"] = 1000 * heights[-1]
    return figures


@contextmanager
def _serving(host: str) -> Iterator[SimBus]:
    bus = SimBus(folded_servos(_PROFILE), record=20_000)
    for name, degrees in _RAISED.items():
        bus.servos[_PROFILE.index(name)].move_by_hand(degrees)
    sys.setswitchinterval(0.0005)  # real servos wait for no other thread
    with (
        TemporaryDirectory(prefix="fomo-bench-") as home,
        ServoPort(bus, Path(home, "servos"), wire_timing=True) as port,
    ):
        seed_calibration(Path(home), _PROFILE)
        os.environ.update(FOMO_HOME=home, FOMO_PORT=port.path, FOMO_ROBOT=_PROFILE.name)
        os.environ.update(FOMO_WEBCAM="off", FOMO_DASH="off", ROS_LOG_DIR=home)
        os.environ["FOMO_NO_ROS"] = str(int(host != ROS))
        with Program([*FOMO, "up"], os.environ) as up:
            up.until_it_says("Ready")
            yield bus


def _send(
    stream: Stream,
    bus: SimBus,
    targets: Callable[[float], Mapping[str, float | Angles]],
    seconds: float,
    rate: int,
) -> _Sent:
    began, times, shafts, calls = monotonic(), [], [], []
    for count in range(round(seconds * rate)):
        sleep(max(began + count / rate - monotonic(), 0))
        bus.advance(now := monotonic())
        times.append(now - began)
        shafts.append([servo.degrees for servo in bus.servos])
        target, called = targets(now - began), monotonic()
        stream.send(target)
        calls.append(monotonic() - called)
    return _Sent(began, np.array(times), np.array(shafts), calls)


def _hand(seconds: float | Angles) -> Angles:
    degrees: Angles = 180 + _REACH * np.sin(np.maximum(seconds, 0) * _SPEED / _REACH)
    return degrees


def _lag(times: Angles, degrees: Angles) -> tuple[float, float]:
    """The delay that best lays the hand on what was seen, and the worst error that is left."""
    delays = np.arange(0, 0.3, 0.001)
    errors = _hand(times - delays[:, np.newaxis]) - degrees
    best = (errors**2).sum(axis=1).argmin()
    return float(delays[best]), float(np.abs(errors[best]).max())


def _heights(shafts: Angles) -> Angles:
    """Of the lowest corner of any moving link's box, above the table."""
    chain = load_chain(_PROFILE)
    poses = chain.poses(Units.of(_PROFILE, true_calibration(_PROFILE)).radians(shafts))
    ups = [((poses[shape.link] @ shape.origin)[:, 2], shape.half) for shape in chain.shapes]
    lowest: Angles = np.min([up[:, 3] - np.abs(up[:, :3]) @ half for up, half in ups], axis=0)
    return lowest - BASE_UNDERSIDE


if __name__ == "__main__":
    main()
