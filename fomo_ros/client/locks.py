"""The lock of a robot whose host does not answer: the file by which the next one finds it."""

from collections.abc import Iterator
from dataclasses import replace

from fomo_ros.client.target import Kind, Target
from fomo_ros.link.envelope import Identity
from fomo_ros.settings import state_folder
from fomo_ros.store.g1_lock import G1LockFile
from fomo_ros.store.lock import store_lock
from fomo_ros.store.preferences import chosen_robot
from fomo_ros.store.profiles import load_profile


def set_lock(target: Target, kind: Kind, locked: bool, met: Identity | None) -> None:
    """Store it or lift it, or raise Refusal. A caller that has `met` a simulator means that one."""
    simulator = met if met and met.simulated else None
    for simulated in _labels(replace(target, sim=True) if simulator else target, locked):
        robot = simulator.robot if simulator else kind
        if kind == "arm" and simulated and not simulator:  # a real arm's folder goes by no profile
            robot = load_profile(chosen_robot(target.robot, target.home, target.namespace)).name
        where = target.namespace
        folder = state_folder(target.home, simulated=simulated, namespace=where, robot=robot)
        if kind == "g1":
            G1LockFile(folder, simulated=simulated).save(locked)
        else:
            store_lock(folder, locked)


def _labels(target: Target, locked: bool) -> Iterator[bool]:
    """A shell that asks for simulation locks a real robot too, if one is known, but frees none."""
    real = state_folder(target.home, simulated=False, namespace=target.namespace, robot="")
    if target.sim and locked and any((real / name).exists() for name in ("calib.json", "fomo.log")):
        yield False
    yield target.sim
