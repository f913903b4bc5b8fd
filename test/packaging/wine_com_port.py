"""`make windows-check`: the wheel under Wine drives a COM port, whose far end is served here."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support.commands import from_home, plugged_in

WINE = Path(os.environ["WINE_ENV"]).absolute()
PORT = "COM33"  # Wine gives the low numbers to this machine's own ports


@pytest.fixture
def devices(tmp_path):
    link = WINE / "wine/dosdevices" / PORT.lower()
    with plugged_in(tmp_path) as devices:
        link.unlink(missing_ok=True)
        link.symlink_to(Path(devices.variables["FOMO_PORT"]).resolve())
        devices.variables.update(FOMO_PORT=PORT, FOMO_HOME=f"Z:{devices.variables['FOMO_HOME']}")
        yield devices
        link.unlink()


def test_an_arm_on_a_com_port_moves_and_is_read_a_hundred_times_a_second(devices):
    fomo = WINE / "python", "-m", "fomo_ros.cli.main"
    ended = subprocess.run(
        [*fomo, "move", "--look", "60", "0", "--speed", "15", "--i-know"],
        env=os.environ | devices.variables,
        stdout=subprocess.PIPE,
        encoding="cp1252",
    )
    assert ended.returncode == 0, ended.stdout
    turning = [write for write in devices.bus.writes if write.id == 5 and write.goal is not None]
    assert from_home(devices.bus, "pan") == pytest.approx(60, abs=1)
    periods = np.diff([write.time for write in turning])
    print(f"{1 / periods.mean():.1f} Hz; the longest gap was {periods.max() * 1000:.0f} ms")
    assert np.median(periods) < 0.012  # Windows' own timer would make it 0.0156
