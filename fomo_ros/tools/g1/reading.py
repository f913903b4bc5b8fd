"""g1_state and g1_battery."""

from pydantic import Field

from fomo_ros.tools.definition import Graph, Tool, ToolResult
from fomo_ros.tools.g1.common import (
    G1Arguments,
    Interface,
    NoArguments,
    ask,
    known,
    rc_facts,
    result,
)


class Battery(G1Arguments):
    """The arguments of g1_battery."""

    timeout: float = Field(1.5, description="Seconds, 0 to 30: an older sample counts as stale.")
    network_interface: Interface = ""


def _state(arguments: NoArguments, graph: Graph) -> ToolResult:
    state = ask(graph, "state", "G1State", arguments)
    pose = {"x": round(state.x, 3), "y": round(state.y, 3), "yaw": round(state.yaw, 3)}
    return result(
        state.outcome,
        **rc_facts(state.rc),
        fsm_id=known(state.fsm_id),
        fsm_name=state.fsm_name or None,
        fsm_mode=known(state.fsm_mode),
        controller=state.controller or None,
        debug_mode=state.debug_mode,
        can_walk=state.can_walk,
        can_gesture=state.can_gesture,
        busy=state.busy or None,
        at_rest=state.at_rest if state.has_odometry else None,
        pose=pose if state.has_odometry else None,
        soc_pct=known(state.soc_pct),
        locked=state.locked,
        mode_machine=known(state.mode_machine),
    )


def _battery(arguments: Battery, graph: Graph) -> ToolResult:
    sample = ask(graph, "battery", "G1Battery", arguments)
    facts = {
        "soc_pct": sample.soc_pct,
        "soh_pct": sample.soh_pct,
        "voltage_v": round(sample.voltage_v, 2),
        "current_a": round(sample.current_a, 2),
        "cycle": sample.cycle,
        "temp_max_c": sample.temp_max_c,
        "voltage_cells": list(sample.voltage_cells),
        "topic": sample.topic,
        "age_s": round(sample.age_s, 2),
        "stale_s": round(sample.age_s, 2) if sample.stale else None,
    }
    return result(sample.outcome, **(facts if sample.outcome.ok else dict.fromkeys(facts)))


STATE = Tool(
    name="g1_state",
    description="Read the G1's FSM, pose and charge, and whether it may walk or gesture now.",
    robot="g1",
    arguments=NoArguments,
    run=_state,
    only_reads=lambda _: True,
    read_only=True,
)
BATTERY = Tool(
    name="g1_battery",
    description="Read the G1's battery: charge, health, voltage, current, temperature and cells.",
    robot="g1",
    arguments=Battery,
    run=_battery,
    only_reads=lambda _: True,
    read_only=True,
)
