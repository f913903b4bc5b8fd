"""The routes that command: one for every tool, and fomo-the-arm's, which are aliases of them."""

import time
from contextlib import suppress
from pathlib import PurePath

from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter, ValidationError

from fomo_ros.client.approvals import ask_servers
from fomo_ros.cockpit.calls import asked_by
from fomo_ros.cockpit.parts import cockpit_of
from fomo_ros.cockpit.replies import (
    JSON,
    TOOLS_PATH,
    Document,
    as_original,
    as_result,
    read_body,
    read_object,
)
from fomo_ros.link.envelope import Envelope
from fomo_ros.tools.definition import ToolResult, from_outcome, success
from fomo_ros.tools.stop_tool import stop_result
from fomo_ros.vocabulary.approvals import Decision, Questions
from fomo_ros.vocabulary.codec import encode
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import ZoneRequest

_ZONE = TypeAdapter(ZoneRequest)

router = APIRouter()


@router.post(TOOLS_PATH + "stop")
async def stop_tool(request: Request) -> Response:
    """A mistake in the body does not keep it from running."""
    given: Document = {}
    with suppress(Refusal):
        given = await read_object(request)
    return as_result(await _run(request, "stop", given))


@router.post(TOOLS_PATH + "{name}")
async def tool(request: Request, name: str) -> Response:
    return as_result(await _run(request, name, await read_object(request)))


@router.post("/api/call")
async def call(request: Request) -> Response:
    """One request of a fomo_ros.client on another machine."""
    envelope = Envelope.decoded(await read_body(request))
    result = await cockpit_of(request).calls.forward(request, envelope)
    return Response(encode(result), media_type=JSON)


@router.post("/api/control/stop")
async def stop(request: Request) -> Response:
    """It reads no body, so nothing in one can be wrong."""
    return as_original(await cockpit_of(request).calls.stop(request.query_params))


@router.post("/api/resume")
async def resume(request: Request) -> Response:
    """Lift a stop's lock. That is for a person, and so is no tool."""
    cockpit = cockpit_of(request)
    cockpit.access.check_command(request)
    arms = filter(None, (cockpit, cockpit.partner))
    results = [each for arm in arms for each in await arm.calls.in_turn(arm.client.resume)]
    return as_result(stop_result(results))


@router.post("/api/release")
async def release(request: Request) -> Response:
    """Let the arm go limp wherever it is. That too is for a person."""
    cockpit = cockpit_of(request)
    cockpit.access.check_command(request)
    if (await read_object(request)).get("holding") is not True:
        raise Refusal(
            Code.BAD_ARGUMENT, 'An upright arm falls. Hold it, and send {"holding": true}.'
        )
    await cockpit.calls.check_robot("arm", request.headers.get("x-fomo-simulated") == "1")
    client = cockpit.client.since(_stop_count(request))
    return as_result(stop_result([await cockpit.calls.in_turn(client.release)]))


@router.post("/api/zones")
async def change_zone(request: Request) -> Response:
    """Add, move or delete a keep-out box, under the rules for the calibration."""
    cockpit = cockpit_of(request)
    cockpit.access.check_command(request)
    try:
        asked = _ZONE.validate_json(await read_body(request), strict=True)
    except ValidationError:
        raise Refusal(
            Code.BAD_ARGUMENT, "Give a name, and low and high as [x, y, z], or delete: true."
        ) from None
    return as_result(from_outcome((await cockpit.calls.forward(request, Envelope(asked))).outcome))


@router.post("/api/decision")
async def decide(request: Request) -> Response:
    """Allow or decline one call that `fomo mcp` holds, or withdraw an Allow."""
    cockpit = cockpit_of(request)
    cockpit.access.check_command(request)
    match await read_object(request):
        case {"id": str(number), "allow": bool(allow)}:
            decision, target = Decision(allow, [number]), cockpit.client.connection.target
        case _:
            raise Refusal(Code.BAD_ARGUMENT, "Give the question's id, and allow: true or false.")

    def settle() -> list[Questions]:
        if allow and _stop_count(request) not in (0, cockpit.client.connection.epoch()):
            raise Refusal(Code.STOPPED, "A stop overtook this Allow, and so took it back.")
        return ask_servers(target, decision)

    answers = await cockpit.calls.in_turn(settle)
    for answer in answers:
        for question in answer.waiting:
            return as_result(success(f"{'Allowed' if allow else 'Declined'}: {question.call}."))
        for question in () if allow else answer.allowed:
            return as_result(success(f"Withdrawn: {question.call}."))
    raise Refusal(Code.NOT_FOUND, "That call is no longer waiting.")


@router.post("/api/control/move")
async def move(request: Request) -> Response:
    return as_original(await _run(request, "move", await read_object(request)))


@router.post("/api/control/look")
async def look(request: Request) -> Response:
    body = await read_object(request)
    angles = {joint: body.pop(joint, None) for joint in ("pan", "tilt")}
    return as_original(await _run(request, "move", body, actions=[{"look": angles}]))


@router.post("/api/control/home")
async def home(request: Request) -> Response:
    body = await read_object(request)
    return as_original(await _run(request, "move", body, actions=[{"home": True}]))


@router.post("/api/control/torque")
async def torque(request: Request) -> Response:
    body = await read_object(request)
    if not isinstance(on := body.pop("on", None), bool):
        cockpit_of(request).access.check_command(request)
        raise Refusal(Code.BAD_ARGUMENT, "on: give true or false, without quotes.")
    return as_original(await _run(request, "move", body, actions=[{"torque": on}]))


@router.post("/api/control/pose")
async def go_to_pose(request: Request) -> Response:
    return as_original(await _run(request, "pose", await read_object(request), action="goto"))


@router.post("/api/control/poses")
async def save_pose(request: Request) -> Response:
    return as_original(await _run(request, "pose", await read_object(request), action="save"))


@router.delete("/api/control/poses/{name}")
async def delete_pose(request: Request, name: str) -> Response:
    return as_original(await _run(request, "pose", {}, action="delete", name=name))


@router.post("/api/control/motion")
async def run_motion(request: Request) -> Response:
    return as_original(await _run(request, "motion", await read_object(request), action="run"))


@router.post("/api/control/motions")
async def save_motion(request: Request) -> Response:
    body = await read_object(request)
    result = await _run(request, "motion", body, action="save")
    if "motion" in result:
        result |= {"name": body["name"], **result.pop("motion")}
    return as_original(result)


@router.delete("/api/control/motions/{name}")
async def delete_motion(request: Request, name: str) -> Response:
    return as_original(await _run(request, "motion", {}, action="delete", name=name))


@router.post("/api/control/calibrate")
async def calibrate(request: Request) -> Response:
    body = {"mode": "manual"} | await read_object(request)
    return as_original(await _run(request, "calibrate", body))


@router.post("/api/photo")
async def photo(request: Request) -> Response:
    result = await _run(request, "photo", await read_object(request))
    if "path" in result:
        name = PurePath(result["path"]).name
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        result |= {"url": f"/photos/{name}", "file": name, "t": now}
    return as_original(result)


def _stop_count(request: Request) -> int:
    return asked_by(request.headers.get("x-fomo-stop-count")).epoch


async def _run(request: Request, tool: str, body: Document, **fixed: object) -> ToolResult:
    if clashes := sorted(body.keys() & fixed.keys()):
        raise Refusal(Code.BAD_ARGUMENT, f"{clashes[0]}: this route does not take it.")
    return await cockpit_of(request).run(request, tool, body | fixed)
