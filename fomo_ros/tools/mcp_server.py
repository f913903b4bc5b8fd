"""The tools as an MCP server on standard input and output."""

import asyncio
import json
import os
import threading
from collections.abc import Iterable
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from fomo_ros import __version__
from fomo_ros.bringup.supervisor import ending_signals
from fomo_ros.errors import Code, Refusal
from fomo_ros.tools.calling import start_call
from fomo_ros.tools.connection import close_shared_connections
from fomo_ros.tools.definition import Tool, ToolResult, error
from fomo_ros.tools.guidance import GUIDANCE
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.results import text_of, to_json
from fomo_ros.tools.schemas import ToolSchema, offers
from fomo_ros.tools.target import SILENCE, Progress

# The image has its own block, and a path of hundreds of rows would only fill a model's context.
_NOT_FOR_MODELS = ("content", "b64", "preview")


class ToolServer:
    """Each call runs on a thread of its own, so a stop never waits behind a move."""

    def __init__(self, tools: Iterable[Tool[Any]], policy: Policy) -> None:
        self._policy = policy
        self._offers = {offer.name: offer for offer in offers(tools, policy)}
        self._open: dict[asyncio.Future[ToolResult], threading.Event] = {}

    async def serve(self) -> None:
        """Serve until the client leaves. What it left running is stopped."""
        server = Server(
            "fomo",
            version=__version__,
            instructions=GUIDANCE,
            on_list_tools=self._list,
            on_call_tool=self._call,
        )
        for number in ending_signals():
            asyncio.get_running_loop().add_signal_handler(
                number, lambda: asyncio.ensure_future(self._exit())
            )
        async with stdio_server() as (requests, responses):
            await server.run(requests, responses, server.create_initialization_options())
            await self._wind_up()

    async def _list(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(offer) for offer in self._offers.values()])

    async def _call(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if not (offer := self._offers.get(request.name)):
            text = f"No tool is called {request.name[:60]!r}. There are {', '.join(self._offers)}."
            return _answer(error(Refusal(Code.NOT_FOUND, text)))
        seen: list[Progress] = []
        cancelled, reported = threading.Event(), -1.0
        running = start_call(
            offer.tool,
            request.arguments or {},
            policy=self._policy,
            progress=seen.append,
            cancelled=cancelled,
        )
        self._open[running] = cancelled
        running.add_done_callback(self._open.pop)
        try:
            while not (await asyncio.wait([running], timeout=0.2))[0]:
                if seen and (now := seen[-1]).done_s > reported:  # MCP's progress only grows
                    reported = now.done_s
                    await context.session.report_progress(
                        now.done_s, now.total_s or None, now.hint or now.busy
                    )
        finally:
            cancelled.set()  # matters only if the request was cancelled under a running call
        return _answer(running.result())

    async def _wind_up(self) -> None:
        for cancelled in self._open.values():
            cancelled.set()
        if self._open:
            await asyncio.wait(self._open, timeout=SILENCE)
        close_shared_connections()

    async def _exit(self) -> None:
        await self._wind_up()
        os._exit(0)  # the SDK's thread that reads standard input cannot be interrupted


def _listed(offer: ToolSchema) -> types.Tool:
    # A client asks the person before a destructive call, and a stop must not wait for that.
    is_stop = offer.tool.name == "g1_stop"
    return types.Tool(
        name=offer.name,
        description=offer.description,
        input_schema=offer.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=offer.read_only,
            destructive_hint=not (offer.read_only or is_stop),
            open_world_hint=False,
        ),
    )


def _answer(result: ToolResult) -> types.CallToolResult:
    document = to_json(result)
    facts = {key: value for key, value in document.items() if key not in _NOT_FOR_MODELS}
    return types.CallToolResult(
        content=[_block(block) for block in document["content"]],
        # Some clients show a model this in place of the content, so it has the text too.
        structured_content={"text": text_of(result), **facts},
        is_error=result["status"] != "success",
    )


def _block(block: dict[str, Any]) -> types.ContentBlock:
    if image := block.get("image"):
        return types.ImageContent(
            data=image["source"]["bytes"], mime_type=f"image/{image['format']}"
        )
    return types.TextContent(text=block["text"] if "text" in block else json.dumps(block["json"]))
