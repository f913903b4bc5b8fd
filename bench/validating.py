"""What a long foreign trajectory costs the guard, and whether a running move feels it."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np

from bench.contenders import Contender
from bench.devices import PROFILE, ZONES
from bench.processes import STOP, Caller, Failure
from bench.serving import listening
from bench.table import Figures, Row
from bench.trajectories import sweep
from fomo_ros.hosts.ros.guard.trajectories import read_goal
from fomo_ros.model.state import ArmState
from fomo_ros.planning.trajectory import MAX_POINTS, plan_trajectory
from fomo_ros.safety.validator import PlanningScene
from fomo_ros.sim.servos.robot import true_calibration
from fomo_ros.store.urdf import load_chain
from fomo_ros.store.zones import load_zones
from fomo_ros.vocabulary.state import CommandState, ServoState

_RUNS = 15
_REFUSALS = 5


def validation() -> Figures:
    """From a goal's message to its accepted path, by the guard's own functions in this process."""
    scene = _at_home()

    def milliseconds(points: int) -> float:
        goal, times = sweep(points), []
        for _ in range(_RUNS):
            began = perf_counter()
            read = read_goal(goal, PROFILE, 0.0)
            plan_trajectory(read.trajectory, scene.state.commanded, scene)
            times.append(perf_counter() - began)
        return 1000 * median(times)

    short, long = milliseconds(1000), milliseconds(MAX_POINTS)
    sweep.cache_clear()
    return {Row.VALIDATE: short, Row.VALIDATE_GROWTH: long / short}


def refusals(contender: Contender, caller: Caller) -> Figures:
    """The legs of one trajectory, while the longest possible others are refused at their ends."""
    devices, tools = contender.devices, "bench.trajectories"
    with (
        Caller(contender.environment, tools=tools) as mover,
        Caller(contender.environment, tools=tools) as rival,
        listening(devices, "fomo/driver/legs", "fomo_msgs/msg/Leg") as legs,
    ):
        caller.do("move", actions=[{"home": True}], speed=60)
        rival.do("prepare", points=MAX_POINTS)
        mover.send("turn", pan=150, seconds=50)
        devices.until_turning()
        legs.clear()
        answers = [rival.call("trespass", points=MAX_POINTS) for _ in range(_REFUSALS)]
        sleep(1)
        caller.do("move", **STOP)
        moved = mover.answer()
    for answer in answers:
        if answer.code != "keep_out":
            raise Failure(f"A long goal was not refused for its zone: {answer.text}")
    if moved.code != "stopped":
        raise Failure(f"The running move did not outlast the refusals: {moved.text}")
    return {
        Row.REFUSAL: 1000 * max(answer.seconds for answer in answers),
        Row.LEG_GAP: 1000 * float(np.diff([time for time, _ in legs]).max()),
    }


def _at_home() -> PlanningScene:
    with TemporaryDirectory() as folder:
        Path(folder, "zones.yaml").write_text(ZONES)
        zones = load_zones(Path(folder))
    servos = tuple(
        ServoState(
            joint.name,
            joint.id,
            fresh=True,
            position_deg=joint.sim_rest,
            commanded_deg=joint.sim_rest,
            voltage=7.4,
            temperature=30,
            min_limit_deg=0,
            max_limit_deg=360,
            max_voltage=8,
        )
        for joint in PROFILE.joints
    )
    state = ArmState(True, "", 1, True, servos, CommandState())
    return PlanningScene(true_calibration(PROFILE), state, zones, load_chain(PROFILE))
