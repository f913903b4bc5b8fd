"""The simulated arm in this process, and an environment from which nothing else can be reached."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from bench.processes import ROOT, wait_for
from fomo_ros.bus.registers import DEGREES_PER_TICK, Register
from fomo_ros.hosts.bringup.network import loopback_environment, private_domain
from fomo_ros.settings import state_folder
from fomo_ros.sim.nicla.board import SimNicla
from fomo_ros.sim.nicla.http import STREAM_QUALITY
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import folded_servos, true_calibration
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.profiles import load_profile

PROFILE = load_profile("fomo")
PAN = PROFILE.joints[PROFILE.index("pan")]

# A desk: the table, and things on it that the base can turn the arm toward.
ZONES = """\
table: {z: 0.0}
boxes:
  - {name: monitor, min: [0.35, -0.30, 0.0], max: [0.40, 0.30, 0.45]}
  - {name: wall, min: [-0.40, -1.0, 0.0], max: [-0.30, 1.0, 1.0]}
  - {name: lamp, min: [-0.05, 0.08, 0.0], max: [0.05, 0.25, 0.40]}
"""


class Goal(NamedTuple):
    """A goal on the wire."""

    time: float
    degrees: float


@dataclass(frozen=True)
class Devices:
    """`environment` leads a program to these devices, with the product's default settings."""

    bus: SimBus
    home: Path
    environment: dict[str, str]
    nicla: SimNicla

    @contextmanager
    def still_picture(self) -> Iterator[None]:
        """The camera streams on, but draws nothing: that takes a core, which a real one spares."""
        self.nicla.faults.frame = self.nicla.view.jpeg(STREAM_QUALITY)
        try:
            yield
        finally:
            self.nicla.faults.frame = None

    def goals(self, since: float) -> list[Goal]:
        """The goals that pan has been sent."""
        return [
            Goal(write.time, write.goal * DEGREES_PER_TICK)
            for write in self.bus.writes
            if write.time >= since and write.id == PAN.id and write.goal is not None
        ]

    def readings(self, since: float, until: float) -> list[float]:
        """The times at which pan was asked for its position."""
        return [
            read.time
            for read in self.bus.reads
            if since <= read.time <= until
            and PAN.id in read.ids
            and 0 <= Register.POSITION.address - read.address < read.size
        ]

    @property
    def pan(self) -> float:
        """Where pan's shaft is, in degrees from home."""
        return self.bus[PAN.id].degrees - PAN.sim_rest

    def until_turning(self) -> None:
        """Wait for pan to be under way."""
        start = self.pan
        wait_for(lambda: abs(self.pan - start) > 1, "the head to turn")


@contextmanager
def sealed() -> Iterator[None]:
    """Keep this process and its children to loopback and to a ROS domain of their own."""
    for name in [name for name in os.environ if name.startswith("FOMO_")]:
        del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package starts from bytecode
    with private_domain() as domain:
        os.environ.update(loopback_environment(), ROS_DOMAIN_ID=str(domain))
        yield


@contextmanager
def plugged_in(bus: SimBus | None = None, namespace: str = "") -> Iterator[Devices]:
    """A calibrated arm among keep-out zones, on a bus with the wire's timing, and its camera."""
    bus = bus or SimBus(folded_servos(PROFILE), record=20_000)
    with (
        TemporaryDirectory(prefix="fomo-bench-") as scratch,
        ServoPort(bus, Path(scratch, "servos"), wire_timing=True) as port,
        SimNicla(PROFILE, bus.servos, Path(scratch, "nicla")) as nicla,
    ):
        home = Path(scratch, "home")
        folder = state_folder(str(home), simulated=False, namespace=namespace, robot=PROFILE.name)
        folder.mkdir(parents=True)
        CalibrationFile(folder, PROFILE).save(true_calibration(PROFILE), "typed", range(12))
        (folder / "zones.yaml").write_text(ZONES)
        variables = {
            "FOMO_HOME": str(home),
            "FOMO_NAMESPACE": namespace,
            "FOMO_PORT": port.path,
            "FOMO_NICLA_URL": nicla.url,
            "FOMO_NICLA_PORT": nicla.path,
            "FOMO_WEBCAM": "off",
            "FOMO_DASH": "off",
            "ROS_LOG_DIR": scratch,
            "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
        }
        # Real servos wait neither for another thread nor for the garbage collector.
        sys.setswitchinterval(0.0005)
        gc.disable()
        try:
            yield Devices(bus, folder, {**os.environ, **variables}, nicla)
        finally:
            gc.enable()
