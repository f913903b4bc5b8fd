"""The gate's commands by name, and the one way in which they are run."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from fomo_ros.g1 import queries
from fomo_ros.g1.gate import Gate
from fomo_ros.g1.reports import (
    BatteryReport,
    CallReport,
    GestureReport,
    Report,
    StateReport,
    WalkReport,
)
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.origin import NOW, Origin


class Entry(NamedTuple):
    """A command. `run` takes the gate, a report, and the request's fields by name."""

    run: Callable[..., Awaitable[None]]
    report: type[Report]
    service_type: str  # in fomo_msgs/srv
    logged: bool = True  # readings are not: a page that polls them would fill the log
    numbered: bool = False  # it does not begin after a stop, or without its caller


COMMANDS = {
    "arm_action": Entry(Gate.arm_action, GestureReport, "G1ArmAction", numbered=True),
    "release_arm": Entry(Gate.release_arm, Report, "G1Command"),
    "move_velocity": Entry(Gate.move_velocity, WalkReport, "G1MoveVelocity", numbered=True),
    "walk_forward": Entry(Gate.walk_forward, WalkReport, "G1WalkForward", numbered=True),
    "turn": Entry(Gate.turn, WalkReport, "G1Turn", numbered=True),
    "stop": Entry(Gate.stop, Report, "G1Command"),
    "lock": Entry(Gate.stop_and_lock, Report, "G1Command"),
    "resume": Entry(Gate.resume, Report, "G1Command", numbered=True),
    "state": Entry(queries.state, StateReport, "G1State", logged=False),
    "battery": Entry(queries.battery, BatteryReport, "G1Battery", logged=False),
    "use_unitree": Entry(queries.use_unitree, CallReport, "G1UseUnitree"),
}


async def execute(
    gate: Gate, name: str, request: Mapping[str, object], origin: Origin = NOW
) -> Report:
    """Run a command to its end. Whatever happens, there is a report."""
    report = COMMANDS[name].report()
    fields = dict(request)
    if isinstance(epoch := fields.pop("epoch", 0), int) and epoch:  # its caller knew the count
        origin = replace(origin, epoch=epoch)
    try:
        if COMMANDS[name].numbered:
            origin.check(gate.epoch, f"g1_{name}")
        await COMMANDS[name].run(gate, report, **fields)
    except Refusal as refusal:
        report.fail(refusal)
    except Exception as error:  # the gate must live to take the next stop
        logging.getLogger(__name__).exception("%s failed", name)
        report.fail(Refusal(Code.INTERNAL, f"The gate failed inside {name}: {error!r}."))
    return report
