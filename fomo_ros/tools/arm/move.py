"""The move tool."""

import dataclasses
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PrivateAttr

from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.arm.actions import Action, merged
from fomo_ros.tools.arm.fields import (
    DryRun,
    FromJson,
    IKnow,
    Seconds,
    Speed,
    VerbArguments,
    decoded,
)
from fomo_ros.tools.arm.results import LONG, QUICK, Extras, ask, ramp, rounded
from fomo_ros.tools.definition import (
    Graph,
    Tool,
    ToolResult,
    error,
    from_outcome,
    success,
)
from fomo_ros.verbs.requests import MAX_TARGETS, MoveRequest

_STOP_TIMEOUT = 5.0  # seconds
_GLANCE_TIMEOUT = 1.0  # for the read that only adds extras to a stop
_SIMULATED = "[simulated] "


def _listed(value: Any) -> Any:
    value = decoded(value)
    return [value] if isinstance(value, Mapping) else value


class MoveArguments(VerbArguments):
    actions: Annotated[
        Annotated[list[Annotated[Action, FromJson]], Field(max_length=MAX_TARGETS)] | None,
        BeforeValidator(_listed),
    ] = Field(
        None,
        description='What to do, such as [{"look": {"pan": 40, "tilt": 10}}] or '
        '[{"joint": "base", "by": -20}]. None means read.',
    )
    i_know: IKnow = False
    seconds: Seconds = 0.0
    speed: Speed = None
    dry_run: DryRun = False

    _rejected: Refusal | None = PrivateAttr(None)  # what was wrong with all but the stop

    def request(self) -> MoveRequest:
        """What the bridge is sent."""
        return MoveRequest(
            **merged(self.actions or ()),
            speed_dps=self.speed or 0.0,
            seconds=self.seconds,
            i_know=self.i_know,
            dry_run=self.dry_run,
        )


class _MoveTool(Tool[MoveArguments]):
    def parse(self, given: Mapping[str, Any]) -> MoveArguments:
        """A mistake in the call does not keep a stop from running, though it is reported."""
        try:
            return super().parse(given)
        except Refusal as refusal:
            if not _has_stop(given):
                raise
            arguments = MoveArguments.model_validate({"actions": [{"stop": True}]})
            arguments._rejected = refusal
            return arguments


def _has_stop(given: Mapping[str, Any]) -> bool:
    with suppress(ValueError, TypeError, AttributeError):
        actions = _listed(given.get("actions"))
        stops = (each.get("stop") for each in actions if isinstance(each, Mapping))
        return any(str(stop).lower() in ("true", "1") for stop in stops)
    return False


def _only_stops(arguments: MoveArguments) -> bool:
    request = arguments.request()
    return request.stop and not (request.moves or request.switches_torque or request.read)


def _only_reads(arguments: MoveArguments) -> bool:
    request = arguments.request()
    return not (request.stop or request.switches_torque or (request.moves and not request.dry_run))


def _run(arguments: MoveArguments, graph: Graph) -> ToolResult:
    request = arguments.request()
    if not request.stop:
        return _through_bridge(request, graph)
    # Straight to the driver, so that a stop needs neither the bridge nor the guard.
    answer = graph.call("fomo/stop", "std_srvs/srv/Trigger", {}, _STOP_TIMEOUT)
    extras = {"ok": answer.success, "simulated": answer.message.startswith(_SIMULATED)}
    if not answer.success:
        return error(Refusal(Code.UNCONFIRMED, answer.message), **extras)
    try:
        if arguments._rejected:
            raise arguments._rejected
        if _only_stops(arguments):
            return success(answer.message, **extras, **_after_stop(graph))
        # The bridge stops again before it moves, since that is how it waits for the guard.
        again = request.moves or request.switches_torque
        result = _through_bridge(dataclasses.replace(request, stop=again), graph)
    except Refusal as refusal:
        text = f"{answer.message} The rest failed: {refusal.text}"
        return error(Refusal(refusal.code, text), simulated=extras["simulated"])
    if not again:
        block = result["content"][0]
        block["text"] = f"{answer.message}\n{block['text'].removeprefix(_SIMULATED)}"
    return extras | result


def _after_stop(graph: Graph) -> Extras:
    with suppress(Refusal):
        seen = ask(graph, "move", MoveRequest(read=True), _GLANCE_TIMEOUT)
        if seen.outcome.ok:
            return {"torque": any(servo.torque for servo in seen.servos), "folded": seen.folded}
    return {"torque": None, "folded": None}


def _through_bridge(request: MoveRequest, graph: Graph) -> ToolResult:
    response = ask(graph, "move", request, LONG if request.moves else QUICK)
    extras = ramp(response, request.dry_run) if request.moves else {}
    if response.torque_ids:
        ids = list(response.torque_ids)
        extras |= {"ok": response.outcome.ok, "torque": request.torque_on, "ids": ids}
    if response.servos:
        extras |= _reading(response)
    return from_outcome(response.outcome, **extras)


def _reading(response: Any) -> Extras:
    servos, senses = response.servos, response.senses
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
        "folded": response.folded,
        "voltage": rounded(volts),
        "torque": {str(servo.id): servo.torque for servo in servos},
        "busy": response.busy or None,
        "eyes": eyes,
    }


MOVE = _MoveTool(
    name="move",
    description="Move the arm or its head, stop it, or read where it is. All targets in the list "
    "make one ramp, checked whole before anything moves; any distance inside a joint's window is "
    "one call. Stop always runs first, and read last. Fomo's joints: base 1, shoulder_lift 2, "
    "elbow 3, wrist_flex 4, pan 5, tilt 6 (a read lists another robot's). Pan + is left, tilt + "
    "is up, wrist_flex - lifts the head; lift the wrist before shoulder_lift +, which first dips "
    "the head. From the fold, shoulder_lift can only go + and elbow only -.",
    robot="arm",
    arguments=MoveArguments,
    run=_run,
    only_reads=_only_reads,
    stops=_only_stops,
)
