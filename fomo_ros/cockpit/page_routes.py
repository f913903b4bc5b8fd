"""The page and its three sockets: the state, the camera and the twin. None can move the arm."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

import websockets
from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse
from pydantic_core import to_json

from fomo_ros.cockpit.access import LOOPBACK
from fomo_ros.cockpit.parts import cockpit_of

PAGE = Path(__file__).parent / "page"

_STATE_PERIOD = 0.2  # seconds
_FRAME_PATIENCE = 1.0
# viser unpacks its code in the browser. It may reach nothing but this server.
_TWIN_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
    f"frame-ancestors 'self' {LOOPBACK}"
)

router = APIRouter()


@router.get("/")
async def page() -> Response:
    return FileResponse(PAGE / "index.html")


@router.websocket("/ws")
async def state_socket(socket: WebSocket) -> None:
    """The state, five times a second. The one word that it listens for is "stop"."""
    cockpit = cockpit_of(socket)

    async def talk() -> None:
        while True:
            await socket.send_text(to_json(cockpit.state(), inf_nan_mode="null").decode())
            await asyncio.sleep(_STATE_PERIOD)

    async def listen() -> None:
        async for word in _words(socket):
            if word == "stop":
                await cockpit.calls.stop()

    await socket.accept()
    await _until_one_ends(talk(), listen())


@router.websocket("/ws/camera")
async def camera_socket(socket: WebSocket) -> None:
    """One JPEG for each message, as soon as there is a new one."""
    pictures, asked = cockpit_of(socket).pictures, asyncio.Event()

    async def talk() -> None:
        while await asked.wait():
            if picture := await pictures.next(_FRAME_PATIENCE):
                asked.clear()
                await socket.send_bytes(picture.jpeg)

    async def listen() -> None:
        async for _ in _words(socket):
            asked.set()

    await socket.accept()
    await _until_one_ends(talk(), listen())


@router.get("/twin/")
def twin_page(request: Request) -> Response:
    if request.url.query:  # viser's would let a link load another scene, and its scripts, as ours
        return RedirectResponse("./")
    head, end, body = cockpit_of(request).twin.viewer.rpartition("</head>")
    ours = (PAGE / "twin-head.html").read_text(encoding="utf-8")
    return HTMLResponse(head + ours + end + body, headers={"Content-Security-Policy": _TWIN_POLICY})


@router.websocket("/twin")
async def twin_socket(socket: WebSocket) -> None:
    """viser's messages to its viewer. Nothing is passed on the other way."""
    twin, offered = cockpit_of(socket).twin, socket.scope["subprotocols"]
    versions: list[Any] = [name for name in offered if name.startswith("viser-v")]
    if not versions:
        return await socket.close()

    async def talk() -> None:
        async with websockets.connect(
            f"ws://{twin.address}", subprotocols=versions, max_size=None, proxy=None
        ) as scene:
            while True:
                await socket.send_bytes(await scene.recv(decode=False))

    async def listen() -> None:
        async for _ in _words(socket):
            pass

    await socket.accept(versions[0])
    twin.viewers += 1
    try:
        await _until_one_ends(talk(), listen())
    finally:
        twin.viewers -= 1


async def _words(socket: WebSocket) -> AsyncIterator[str | None]:
    """The text of each message, until the other end leaves."""
    while (message := await socket.receive())["type"] != "websocket.disconnect":
        yield message.get("text")


async def _until_one_ends(*halves: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(half) for half in halves]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            with suppress(WebSocketDisconnect, websockets.ConnectionClosed):
                task.result()
    finally:
        for task in tasks:
            task.cancel()
