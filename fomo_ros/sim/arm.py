"""The simulated arm as a process: servos and a camera at the far end of real wires."""

import argparse
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path

from fomo_ros.bringup.plan import REFUSED_TO_START
from fomo_ros.errors import Refusal
from fomo_ros.settings import DEFAULT_ROBOT
from fomo_ros.sim.arm_state import ArmStateFile
from fomo_ros.sim.nicla import SimNicla
from fomo_ros.sim.servo_bus import SimBus
from fomo_ros.sim.servo_port import ServoPort
from fomo_ros.sim.servos import true_calibration
from fomo_ros.store.calibration import CalibrationFile
from fomo_ros.store.profiles import load_profile

LINGER = 0.5  # seconds for the driver to leave the arm safe
_SAVE_PERIOD = 0.2  # seconds


def main() -> None:
    """Serve until SIGINT, SIGTERM or the death of the supervisor in FOMO_PARENT_PID."""
    ending = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: ending.set())
    try:
        _serve(_parse(sys.argv[1:]), ending)
    except (Refusal, OSError) as error:
        print(f"The simulated arm cannot run. {error}", file=sys.stderr)
        sys.exit(REFUSED_TO_START)


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m fomo_ros.sim.arm", description=__doc__)
    parser.add_argument("--robot", default=DEFAULT_ROBOT, help="a profile's name or file")
    parser.add_argument("--home", type=Path, required=True, help="the state folder")
    parser.add_argument("--port", type=Path, required=True, help="the link to the servos' port")
    parser.add_argument("--camera-port", type=Path, required=True, help="the link to the Nicla's")
    parser.add_argument("--http-port", type=int, required=True, help="the Nicla's, on 127.0.0.1")
    parser.add_argument(
        "--seed-calibration", action="store_true", help="save the true calibration if none exists"
    )
    return parser.parse_args(list(takewhile(lambda word: word != "--ros-args", words)))


def _serve(options: argparse.Namespace, ending: threading.Event) -> None:
    parent = os.environ.get("FOMO_PARENT_PID")
    profile, folder = load_profile(options.robot), options.home.expanduser()
    state = ArmStateFile(folder, profile)
    servos = state.load()
    state.save(servos)
    calibration = CalibrationFile(folder, profile)
    if options.seed_calibration and not calibration.path.exists():
        calibration.save(true_calibration(profile), "simulated", range(len(servos)))
    with ExitStack() as devices:
        devices.enter_context(SimNicla(profile, servos, options.camera_port, options.http_port))
        # Last, so that the servos' link means that everything is ready.
        devices.enter_context(ServoPort(SimBus(servos, record=0), options.port))
        gc.freeze()  # a full collection would hold up the servos' replies, and later the exit
        complaint = ""
        while not ending.is_set() and parent in (None, str(os.getppid())):
            time.sleep(_SAVE_PERIOD)
            try:
                state.save(servos)
            except Refusal as refusal:  # a full disk must not pull the servos' cable
                if refusal.text != complaint:
                    print(complaint := refusal.text, file=sys.stderr)
        time.sleep(LINGER)
        state.save(servos)


if __name__ == "__main__":
    main()
