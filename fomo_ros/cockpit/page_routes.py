"""The two pages and their sockets: the state, the camera, and the jog, which alone can command."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from pathlib import Path
from string import Template

from fastapi import APIRouter, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import HTMLResponse
from pydantic import ValidationError
from starlette.datastructures import QueryParams

from fomo_ros.client import Code, Refusal
from fomo_ros.cockpit.jog import Jog, JogInput
from fomo_ros.cockpit.parts import cockpit_of
from fomo_ros.cockpit.replies import encoded
from fomo_ros.tools.definition import error

PAGE = Path(__file__).parent / "page"

_PERIOD = 0.2  # seconds between states, and between frames
_MOVING_PERIOD = 0.05

router = APIRouter()


@router.get("/")
async def page() -> Response:
    return _framed(kind="arm", name="Arm", other_name="G1", other_link="g1")


@router.get("/g1")
async def g1_page() -> Response:
    return _framed(kind="g1", name="G1", other_name="Arm", other_link="./")


@router.websocket("/ws")
async def state_socket(socket: WebSocket) -> None:
    """The state. The one word that it listens for is "stop", with the query of the stop's route."""
    cockpit = cockpit_of(socket)

    async def talk() -> None:
        while True:
            now = await cockpit.look()
            document = cockpit.state(socket, now)
            await socket.send_text(encoded(document).decode())
            moving = document["previewing"] or any(abs(s.speed_dps) > 0 for s in now.robot.servos)
            await asyncio.sleep(_MOVING_PERIOD if moving or now.robot.busy else _PERIOD)

    async def listen() -> None:
        async for text in _messages(socket):
            word, _, query = text.partition("?")
            if word == "stop":
                await cockpit.calls.stop(QueryParams(query))

    await socket.accept()
    # Not until one ends: a stop that is followed at once by a close must still be read.
    talking = asyncio.create_task(_until_one_ends(talk()))
    try:
        await listen()
    finally:
        talking.cancel()


@router.websocket("/ws/camera")
async def camera_socket(socket: WebSocket) -> None:
    """The next frame for each message: a JPEG, or no bytes if it is the same as the last."""
    pictures, asked = cockpit_of(socket).pictures, asyncio.Event()

    async def talk() -> None:
        shown = b""
        while await asked.wait():
            news = b""
            if picture := await pictures.next():
                asked.clear()
                news, shown = b"" if picture.jpeg == shown else picture.jpeg, picture.jpeg
                await socket.send_bytes(news)
            await asyncio.sleep(_MOVING_PERIOD if news else _PERIOD)

    async def listen() -> None:
        async for _ in _messages(socket):
            asked.set()

    await socket.accept()
    await _until_one_ends(talk(), listen())


@router.websocket("/ws/jog")
async def jog_socket(
    socket: WebSocket, i_know: bool = False, simulated: bool = False, stop_count: int = 0
) -> None:
    """Takes JogInputs, and jogs until it closes. It says only why a jog was refused or ended."""
    cockpit = cockpit_of(socket)
    table = cockpit.monitor.latest.description.table
    jog = Jog(cockpit.client.since(stop_count), i_know or cockpit.policy.gate_open, table)

    async def listen() -> None:
        async for text in _messages(socket):
            try:
                jog.steer(JogInput.model_validate_json(text))
            except ValidationError:
                raise Refusal(
                    Code.BAD_ARGUMENT, 'A jog takes {"to": [x, y, z]} or {"along": [x, y, z]}.'
                ) from None

    await socket.accept()
    try:
        cockpit.access.check_command(socket)
        await cockpit.calls.check_robot("arm", simulated)
        await _until_one_ends(cockpit.calls.jog(jog), listen())
    except Refusal as refusal:
        jog.end()
        with suppress(WebSocketDisconnect):
            await socket.send_text(encoded(error(refusal)).decode())
            await socket.close()
    finally:
        jog.end()


def _framed(kind: str, **words: str) -> Response:
    """A robot's panels, under the header, the STOP and the banners that both pages have."""
    frame, panels = ((PAGE / f"{name}.html").read_text("utf-8") for name in ("frame", kind))
    return HTMLResponse(Template(frame).substitute(words, kind=kind, panels=panels))


async def _messages(socket: WebSocket) -> AsyncIterator[str]:
    """The text of each message, until the other end leaves."""
    while (message := await socket.receive())["type"] != "websocket.disconnect":
        yield message.get("text") or ""


async def _until_one_ends(*halves: Coroutine[object, object, None]) -> None:
    tasks = [asyncio.create_task(half) for half in halves]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            with suppress(WebSocketDisconnect):
                task.result()
    finally:
        for task in tasks:
            task.cancel()
