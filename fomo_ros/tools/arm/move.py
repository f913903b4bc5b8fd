"""The move tool."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Annotated

from pydantic import BeforeValidator, Field

from fomo_ros.tools.arm.actions import ACTION, merged
from fomo_ros.tools.arm.derived import VerbArguments, derive
from fomo_ros.tools.arm.fields import MAX_JSON_TEXT, FromJson, decoded
from fomo_ros.tools.arm.results import Extras, ramp, rounded, tip
from fomo_ros.tools.definition import Given, Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.limits import MAX_TARGETS
from fomo_ros.vocabulary.verbs import MoveRequest, MoveResult

_Action = Annotated[ACTION, FromJson]  # type: ignore[valid-type]


def _listed(value: object) -> object:
    value = decoded(value)
    return [value] if isinstance(value, Mapping) else value


class MoveArguments(VerbArguments[MoveRequest]):
    actions: Annotated[
        Annotated[list[_Action], Field(max_length=MAX_TARGETS)] | None,
        BeforeValidator(_listed),
    ] = Field(
        None,
        description='What to do, such as [{"joint": "$first_joint", "by": -20}]. None means read.',
    )

    def request(self) -> MoveRequest:
        return self.filled(**merged(self.actions or ()))


def _beside_stop(given: Given) -> Given | None:
    """It is lenient, since a mistake in the call must not keep a stop from running."""
    actions = _loosely(given.get("actions")) if isinstance(given, Mapping) else None
    if isinstance(actions, Mapping):
        actions = [actions]
    if isinstance(actions, str) or not isinstance(actions, Iterable):
        return None
    stops, rest = False, []
    for action in actions:
        fields = _loosely(action)
        if isinstance(fields, Mapping) and str(fields.get("stop")).lower() in ("true", "1"):
            stops = True
            if fields["stop"] is True:  # any other spelling stays, to be refused
                others = {k: v for k, v in fields.items() if k != "stop" and v is not None}
                rest += [others] if others else []
                continue
        rest.append(action)
    if not stops:
        return None
    with suppress(Refusal):
        if not (rest or MOVE.parse({**given, "actions": []}).actions):
            return {}
    return {**given, "actions": rest}


def _loosely(value: object) -> object:
    with suppress(ValueError, RecursionError):
        if isinstance(value, str):
            return json.loads(value[: 10 * MAX_JSON_TEXT].removeprefix("\ufeff"))
    return value


def _run(arguments: MoveArguments, graph: Graph) -> ToolResult:
    request = arguments.request()
    result = graph.ask(request)
    extras = ramp(result, request.dry_run) if request.moves else {}
    if result.torque_ids:
        ids = list(result.torque_ids)
        extras |= {"ok": result.outcome.ok, "torque": request.torque_on, "ids": ids}
    if result.servos:
        extras |= _reading(result)
    return from_outcome(result.outcome, **extras)


def _reading(result: MoveResult) -> Extras:
    servos, senses = result.servos, result.senses
    eyes: Extras = {"ok": senses.ok}
    if senses.ok:
        eyes |= {
            "mounted": senses.mounted,
            "tof_mm": rounded(senses.tof_mm),
            "roll": rounded(senses.roll_deg),
            "pitch": rounded(senses.pitch_deg),
            "rssi": rounded(senses.rssi),
            "age_s": rounded(senses.age_s),
            "uptime_s": rounded(senses.uptime_s),
        }
    volts = min((servo.voltage for servo in servos if servo.fresh), default=math.nan)
    return {
        "joints": {servo.id: rounded(servo.position_deg) for servo in servos},
        "folded": result.folded,
        "voltage": rounded(volts),
        "torque": {str(servo.id): servo.torque for servo in servos},
        "busy": result.busy or None,
        "touching": result.touching,
        "force_n": round(result.force_n, 1),
        "eyes": eyes,
        **tip(result.tip),
    }


MOVE: Tool[MoveArguments] = Tool(
    name="move",
    description="Move the arm, or read where it is. All joint targets in the list make one ramp, "
    "checked whole before anything moves; any distance inside a joint's window is one call. "
    "Actions such as reach follow it, in their order. Stop always runs first, and read last. The "
    "joints of $robot, with their ids and which way + goes: $joints. From the fold, some can "
    "go only one way.",
    robot="arm",
    arguments=derive(MoveArguments, MoveRequest),
    run=_run,
    only_reads=lambda arguments: not arguments.request().acts,
    beside_stop=_beside_stop,
)
