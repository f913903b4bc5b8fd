"""The routes that only read. Those that read files are not async, and so run on a pool."""

from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from fomo_ros.cockpit import state, stored
from fomo_ros.cockpit.parts import cockpit_of
from fomo_ros.cockpit.replies import reply
from fomo_ros.errors import Code, Refusal

_NEXT_FRAME = 2.0  # seconds

Limit = Annotated[int, Query(ge=1, le=1000)]

router = APIRouter()


@router.get("/api/health")
async def health(request: Request) -> Response:
    cockpit = cockpit_of(request)
    document = state.health(cockpit.lookout.look(), cockpit.lookout.target)
    return reply(document | {"camera": {"ok": cockpit.pictures.streaming}})


@router.get("/api/auth/me")
async def who(request: Request) -> Response:
    access = cockpit_of(request).access
    return reply({"required": bool(access.token), "ok": access.has_token(request)})


@router.get("/api/state")
def whole_state(request: Request) -> Response:
    cockpit = cockpit_of(request)
    document = cockpit.state()
    document["poses"] = {}
    with suppress(Refusal):  # /api/poses says why
        document["poses"] = stored.poses(cockpit.folder())
    return reply(document)


@router.get("/api/telemetry")
async def telemetry(request: Request) -> Response:
    return reply(state.telemetry(cockpit_of(request).state()))


@router.get("/api/servos")
async def servos(request: Request) -> Response:
    document = cockpit_of(request).state()
    if not document["ok"]:
        raise Refusal(Code.NO_ARM, document["error"])
    return reply({str(servo["id"]): servo for servo in document["servos"]})


@router.get("/api/nicla")
async def senses(request: Request) -> Response:
    return reply(state.senses(cockpit_of(request).lookout.look()))


@router.get("/api/poses")
def poses(request: Request) -> Response:
    return reply(stored.poses(cockpit_of(request).folder()))


@router.get("/api/motions")
def motions(request: Request) -> Response:
    return reply(stored.motions(cockpit_of(request).folder()))


@router.get("/api/log")
def log(request: Request, limit: Limit = 60) -> Response:
    return reply(stored.log(cockpit_of(request).folder(), limit))


@router.get("/api/photos")
def photos(request: Request, limit: Limit = 50) -> Response:
    return reply(stored.photos(cockpit_of(request).folder(), limit))


@router.get("/photos/{name}")
def photo(request: Request, name: str) -> Response:
    path = stored.photo_file(cockpit_of(request).folder(), name)
    return FileResponse(path, media_type="image/jpeg", headers={"Cache-Control": "max-age=3600"})


@router.get("/api/camera/snapshot.jpg")
async def snapshot(
    request: Request,
    source: Literal["auto", "lan", "usb", "dash", "local"] = "auto",
    quality: Annotated[int, Query(ge=1, le=100)] = 60,
) -> Response:
    cockpit = cockpit_of(request)
    # A capture may try another camera than the one that streams, so that is a command. And a
    # camera node that asks may be our own, which would be asked in turn, for ever.
    if cockpit.access.may_command(request) and "x-fomo-camera" not in request.headers:
        chosen = "auto" if source == "dash" else source
        picture = await cockpit.calls.in_turn(lambda: cockpit.pictures.capture(chosen, quality))
    else:
        if source not in ("auto", "dash"):
            cockpit.access.check_command(request)
        if not (streamed := await cockpit.pictures.next(_NEXT_FRAME)):
            raise Refusal(Code.NO_CAMERA, "The camera node is sending no frames.")
        picture = streamed
    label = cockpit.lookout.look().label
    simulated = str(int(bool(label and label.simulated)))
    headers = {"X-Fomo-Source": picture.source, "X-Fomo-Simulated": simulated}
    return Response(picture.jpeg, headers=headers, media_type="image/jpeg")
