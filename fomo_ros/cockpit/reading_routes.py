"""The routes that only read."""

import json
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from fomo_ros.client import Code, Refusal
from fomo_ros.cockpit import state
from fomo_ros.cockpit.parts import cockpit_of
from fomo_ros.cockpit.replies import JSON, Rejection, reply
from fomo_ros.cockpit.stored import Kind, Listing
from fomo_ros.tools.calls import call_tool
from fomo_ros.vocabulary.reads import MAX_LISTED, PhotoSource

Limit = Annotated[int, Query(ge=1, le=MAX_LISTED)]

router = APIRouter()


@router.get("/api/health")
async def health(request: Request) -> Response:
    cockpit = cockpit_of(request)
    return reply(cockpit.health(await cockpit.monitor.look()))


@router.get("/api/auth/me")
async def who(request: Request) -> Response:
    access = cockpit_of(request).access
    return reply({"required": bool(access.token), "ok": access.has_token(request)})


@router.get("/api/state")
async def whole_state(request: Request) -> Response:
    cockpit = cockpit_of(request)
    now = await cockpit.look()
    document = cockpit.state(request, now) | {"poses": {}}
    if now.robot.bridge and cockpit.access.may_watch(request):
        with suppress(Refusal):  # /api/poses says why
            document["poses"] = json.loads((await cockpit.listings.get("poses")).whole)
    return reply(document)


@router.get("/api/g1")
async def g1(request: Request) -> Response:
    cockpit = cockpit_of(request)
    if not (document := await cockpit.g1.look()):
        raise Refusal(Code.UNREACHABLE, cockpit.client.connection.nobody("g1"))
    return reply(document)


@router.get("/api/telemetry")
async def telemetry(request: Request) -> Response:
    return reply(state.telemetry(await cockpit_of(request).monitor.look()))


@router.get("/api/servos")
async def servos(request: Request) -> Response:
    now = await cockpit_of(request).monitor.look()
    if now.trouble:
        raise Refusal(Code.NO_ARM, now.trouble)
    return reply({str(servo["id"]): servo for servo in state.servos(now)})


@router.get("/api/nicla")
async def senses(request: Request) -> Response:
    return reply(state.senses(await cockpit_of(request).monitor.look()))


@router.get("/api/model")
async def model(request: Request) -> Response:
    described = await cockpit_of(request).read(lambda arm: arm.describe(with_urdf=True))
    return reply(state.model(described))


@router.get("/api/webcam")
async def webcam(request: Request) -> Response:
    """How well its place is measured, as the calibrate tool says it."""
    cockpit = cockpit_of(request)
    ask = partial(call_tool, "calibrate", {"mode": "camera"}, connection=cockpit.client.connection)
    return reply(await cockpit.read(lambda _: ask()))


@router.get("/api/poses")
async def poses(request: Request) -> Response:
    return Response((await _listing(request, "poses")).whole, media_type=JSON)


@router.get("/api/motions")
async def motions(request: Request) -> Response:
    return Response((await _listing(request, "motions")).whole, media_type=JSON)


@router.get("/api/library/{kind}")
async def library(request: Request, kind: Kind) -> Response:
    return reply((await _listing(request, kind)).brief)


@router.get("/api/log")
async def log(request: Request, limit: Limit = 60) -> Response:
    found = await cockpit_of(request).read(lambda arm: arm.log(limit))
    return reply([asdict(entry) for entry in found.entries])


@router.get("/api/photos")
async def photos(request: Request, limit: Limit = 50) -> Response:
    sizes = (await cockpit_of(request).read(lambda arm: arm.album(limit))).sizes
    return reply([{"name": name, "bytes": sizes[name], "url": f"/photos/{name}"} for name in sizes])


@router.get("/photos/{name}")
async def photo(request: Request, name: str) -> Response:
    try:
        saved = await cockpit_of(request).read(lambda arm: arm.saved_photo(name))
    except Refusal as refusal:
        if refusal.code is Code.NOT_FOUND:
            raise Rejection(HTTPStatus.NOT_FOUND, refusal.code, refusal.text) from None
        raise
    headers = {"Cache-Control": "private, max-age=3600"}
    return Response(saved.jpeg, headers=headers, media_type="image/jpeg")


@router.get("/api/camera/snapshot.jpg")
async def snapshot(
    request: Request,
    source: PhotoSource = "auto",
    quality: Annotated[int, Query(ge=1, le=100)] = 60,
) -> Response:
    cockpit = cockpit_of(request)
    # A capture may try another camera than the one that streams, so that is a command. And a
    # camera node that asks may be our own, which would be asked in turn, for ever.
    if cockpit.access.may_command(request) and "x-fomo-camera" not in request.headers:
        chosen = "auto" if source == "dash" else source
        await cockpit.served()
        picture = await cockpit.calls.in_turn(lambda: cockpit.client.capture(chosen, quality))
    else:
        if source not in ("auto", "dash"):
            cockpit.access.check_command(request)
        if not (streamed := await cockpit.pictures.next()):
            raise Refusal(Code.NO_CAMERA, "The camera is sending no frames.")
        picture = streamed
    simulated = str(int(picture.outcome.simulated))
    headers = {"X-Fomo-Source": picture.source, "X-Fomo-Simulated": simulated}
    return Response(picture.jpeg, headers=headers, media_type="image/jpeg")


async def _listing(request: Request, kind: Kind) -> Listing:
    cockpit = cockpit_of(request)
    await cockpit.served()
    return await cockpit.listings.get(kind)
