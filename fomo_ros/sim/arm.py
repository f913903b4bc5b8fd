"""The simulated arm as a process: servos and a camera at the far end of real wires."""

import argparse
import gc
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import takewhile
from pathlib import Path

from fomo_ros.hosts.bringup.plan import REFUSED_TO_START
from fomo_ros.lifetime import Lifetime
from fomo_ros.model.profile import Profile
from fomo_ros.settings import DEFAULT_ROBOT
from fomo_ros.sim.arm_state import ArmStateFile
from fomo_ros.sim.nicla.board import SimNicla, ViewMaker
from fomo_ros.sim.physics import require_mujoco
from fomo_ros.sim.servos.bus import SimBus
from fomo_ros.sim.servos.port import ServoPort
from fomo_ros.sim.servos.robot import seed_calibration
from fomo_ros.sim.servos.servo import SimServo
from fomo_ros.sim.servos.supply import STEADY, Supply
from fomo_ros.store.profiles import load_profile
from fomo_ros.system import WINDOWS, prepare_process
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.wall_clock import watch_wall_clock

LINGER = 0.5  # seconds for the driver to leave the arm safe
_SAVE_PERIOD = 0.2  # seconds
_WARM_UP_AFTER = 0.3  # seconds, in which the host finishes its own start

_Simulation = tuple[SimBus, ViewMaker | None, Callable[[], None]]  # the last saves its things


def main() -> None:
    """Serve until its lifetime is over."""
    prepare_process()
    watch_wall_clock()
    life = Lifetime()
    try:
        _serve(_parse(sys.argv[1:]), life)
    except (Refusal, OSError) as error:
        print(f"The simulated arm cannot run. {error}", file=sys.stderr)
        sys.exit(REFUSED_TO_START)


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m fomo_ros.sim.arm", description=__doc__)
    parser.add_argument("--robot", default=DEFAULT_ROBOT, help="a profile's name or file")
    parser.add_argument("--home", type=Path, required=True, help="the state folder")
    parser.add_argument(
        "--port", required=True, help="the servos': a link, or socket://127.0.0.1:N"
    )
    parser.add_argument("--camera-port", type=Path, required=True, help="the link to the Nicla's")
    parser.add_argument("--http-port", type=int, required=True, help="the Nicla's, on 127.0.0.1")
    parser.add_argument(
        "--seed-calibration", action="store_true", help="save the true calibration if none exists"
    )
    parser.add_argument("--physics", action="store_true", help="with weight, cubes and a bowl")
    parser.add_argument("--volts", type=float, default=STEADY.volts, help="the servos' supply")
    return parser.parse_args(list(takewhile(lambda word: word != "--ros-args", words)))


def _serve(options: argparse.Namespace, life: Lifetime) -> None:
    profile, folder = load_profile(options.robot), options.home.expanduser()
    state = ArmStateFile(folder, profile)
    servos = state.load()
    state.save(servos)
    if options.seed_calibration:
        seed_calibration(folder, profile)
    simulate = _with_physics if options.physics else _plain
    bus, view, save_things = simulate(profile, servos, Supply.rated(options.volts), folder)
    # Where a process can take many seconds to start, the first photo must not wait for the painter.
    camera = options.camera_port, options.http_port
    nicla = SimNicla(profile, servos, *camera, view=view, warm=WINDOWS)
    with ExitStack() as devices:
        devices.enter_context(nicla)
        # Last, so that the servos' link means that everything is ready.
        devices.enter_context(ServoPort(bus, options.port))
        # Not before: the painter takes as long to start as all the rest.
        threading.Timer(_WARM_UP_AFTER, nicla.warm_up).start()
        gc.freeze()  # a full collection would hold up the servos' replies, and later the exit
        complaint = ""
        while not life.over:
            time.sleep(_SAVE_PERIOD)
            try:
                state.save(servos)
                save_things()
            except Refusal as refusal:  # a full disk must not pull the servos' cable
                if refusal.text != complaint:
                    print(complaint := refusal.text, file=sys.stderr)
        time.sleep(LINGER)
        state.save(servos)
        save_things()


def _plain(
    profile: Profile, servos: Sequence[SimServo], supply: Supply, folder: Path
) -> _Simulation:
    return SimBus(servos, supply=supply, record=0), None, lambda: None


def _with_physics(
    profile: Profile, servos: Sequence[SimServo], supply: Supply, folder: Path
) -> _Simulation:
    require_mujoco()
    from fomo_ros.sim.physics.view import WorldView
    from fomo_ros.sim.physics.world import World
    from fomo_ros.sim.physics.world_state import WorldStateFile

    world = World(profile, servos, supply=supply, record=0)
    things = WorldStateFile(folder, world)
    things.restore()
    things.save()
    return world.bus, partial(WorldView, world), things.save


if __name__ == "__main__":
    main()
