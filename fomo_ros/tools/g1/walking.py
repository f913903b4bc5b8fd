"""g1_move_velocity, g1_walk_forward, g1_turn and g1_stop."""

import math
from typing import Any

from pydantic import ConfigDict, Field

from fomo_ros.tools.definition import Graph, Tool, ToolResult
from fomo_ros.tools.g1.common import (
    DryRun,
    G1Arguments,
    Interface,
    NoArguments,
    Refused,
    ask,
    known,
    plan_facts,
    rc_facts,
    result,
)

_RULES = (
    "g1_state tells whether it may walk. A value past a limit is clamped, and the result says so. "
    "The robot does not look for obstacles. Success means that odometry saw it move."
)


class MoveVelocity(G1Arguments):
    """The arguments of g1_move_velocity."""

    vx: float = Field(0.0, description="Forward, in m/s; within ±0.5.")
    vy: float = Field(0.0, description="To the left, in m/s; within ±0.2.")
    vyaw: float = Field(0.0, description="Counter-clockwise, in rad/s; within ±0.6.")
    duration: float = Field(1.0, description="Seconds; at most 10.")
    continuous: Refused = False
    force: Refused = False
    network_interface: Interface = ""
    dry_run: DryRun = False


class WalkForward(G1Arguments):
    """The arguments of g1_walk_forward."""

    distance: float = Field(0.3, description="Metres, 0.1 to 1.0; negative walks backward.")
    speed: float = Field(0.2, description="m/s, 0.05 to 0.5; at least 0.15 under 0.3 m.")
    force: Refused = False
    network_interface: Interface = ""
    dry_run: DryRun = False


class Turn(G1Arguments):
    """The arguments of g1_turn."""

    angle_rad: float = Field(description="Radians, positive to the left; within ±2π.")
    yaw_rate: float | None = Field(
        None, description="rad/s, 0.1 to 0.6. Left out: 0.3, or enough to finish in the 10 s limit."
    )
    force: Refused = False
    network_interface: Interface = ""
    dry_run: DryRun = False


class Stop(NoArguments):
    """The arguments of g1_stop. One that it does not know must not keep it from running."""

    model_config = ConfigDict(extra="ignore")


def _walked(response: Any, dry_run: bool) -> ToolResult:
    walk = response.walk
    return result(
        response.outcome,
        **rc_facts(response.rc),
        fsm_before=known(walk.fsm_before),
        moved=walk.moved if walk.measured else None,
        requested_m=round(walk.requested_m, 3),
        requested_rad=round(walk.requested_rad, 3),
        measured_m=round(walk.measured_m, 3) if walk.measured else None,
        measured_rad=round(walk.measured_rad, 3) if walk.measured else None,
        odom_source=walk.odom_source or None,
        **plan_facts(response, dry_run),
        **({"travel": _travel(walk)} if dry_run else {}),
    )


def _travel(walk: Any) -> list[float]:
    """Its speeds times its time: metres forward and to the left, and radians."""
    speed = math.hypot(walk.vx, walk.vy) or 1.0
    metres = [part / speed * abs(walk.requested_m) for part in (walk.vx, walk.vy)]
    return [round(part, 3) for part in (*metres, math.copysign(walk.requested_rad, walk.vyaw))]


def _way(amount: float, unit: str, positive: str, negative: str) -> str:
    space = "" if unit.startswith("°") else " "
    return f"{abs(amount):.3g}{space}{unit} {negative if amount < 0 else positive}"


def _move_velocity(arguments: MoveVelocity, graph: Graph) -> ToolResult:
    return _walked(ask(graph, "move_velocity", "G1MoveVelocity", arguments), arguments.dry_run)


def _walk_forward(arguments: WalkForward, graph: Graph) -> ToolResult:
    return _walked(ask(graph, "walk_forward", "G1WalkForward", arguments), arguments.dry_run)


def _turn(arguments: Turn, graph: Graph) -> ToolResult:
    return _walked(ask(graph, "turn", "G1Turn", arguments), arguments.dry_run)


def _stop(arguments: Stop, graph: Graph) -> ToolResult:
    response = ask(graph, "stop", "G1Command", arguments)
    return result(response.outcome, **rc_facts(response.rc))


MOVE_VELOCITY = Tool(
    name="g1_move_velocity",
    description=f"Walk the G1 at a velocity for up to 10 s. {_RULES}",
    robot="g1",
    arguments=MoveVelocity,
    run=_move_velocity,
    in_words=lambda call: (
        f"walk for {call.duration:g} s at {_way(call.vx, 'm/s', 'forward', 'backward')} and "
        f"{_way(call.vy, 'm/s', 'left', 'right')}, turning "
        f"{_way(math.degrees(call.vyaw), '°/s', 'left', 'right')}"
    ),
    only_reads=lambda arguments: arguments.dry_run,
)
WALK_FORWARD = Tool(
    name="g1_walk_forward",
    description=f"Walk the G1 up to a metre forward or backward. {_RULES}",
    robot="g1",
    arguments=WalkForward,
    run=_walk_forward,
    in_words=lambda call: (
        f"walk {_way(call.distance, 'm', 'forward', 'backward')} at {call.speed:g} m/s"
    ),
    only_reads=lambda arguments: arguments.dry_run,
)
TURN = Tool(
    name="g1_turn",
    description=f"Turn the G1 on the spot. {_RULES}",
    robot="g1",
    arguments=Turn,
    run=_turn,
    in_words=lambda call: f"turn {_way(math.degrees(call.angle_rad), '°', 'left', 'right')}",
    only_reads=lambda arguments: arguments.dry_run,
)
STOP = Tool(
    name="g1_stop",
    description=(
        "Stop the G1 now: zero velocity, and an end to any walk or gesture, also a held one. Never "
        "refused. The robot keeps its balance. Success means that odometry shows it at rest."
    ),
    robot="g1",
    arguments=Stop,
    run=_stop,
    stops=lambda _: True,
)
