"""The tools as an MCP server on standard input and output."""

import asyncio
import json
import os
import signal
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server

from fomo_ros import __version__
from fomo_ros.client.connection import close_shared_connections
from fomo_ros.client.target import Target
from fomo_ros.link.addresses import address_file
from fomo_ros.link.channel import SILENCE
from fomo_ros.link.endpoint import Endpoint
from fomo_ros.link.envelope import Identity
from fomo_ros.link.server import Server as LinkServer
from fomo_ros.system import ending_signals
from fomo_ros.tools import mcp_gate
from fomo_ros.tools.approvals import Approvals, Unanswered
from fomo_ros.tools.calls import call_tool, start_call
from fomo_ros.tools.definition import AnyTool, Given, ToolResult, error
from fomo_ros.tools.guidance import GUIDANCE
from fomo_ros.tools.policy import Policy
from fomo_ros.tools.results import text_of, to_json
from fomo_ros.tools.robot_words import present_robot
from fomo_ros.tools.schemas import ToolSchema, tool_schemas
from fomo_ros.vocabulary.approvals import Question
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.state import Status
from fomo_ros.waiting import completed

# The image has its own block, and a path of hundreds of rows would only fill a model's context.
_NOT_FOR_MODELS = ("content", "b64", "preview", "refused_deg", "robots")


class ToolServer:
    """Each call runs on a thread of its own, so a stop never waits behind a move."""

    def __init__(self, tools: Iterable[AnyTool], policy: Policy, ask: bool = False) -> None:
        self._policy = replace(policy, caller_opens_gate=False) if ask else policy
        self._sockets = ExitStack()
        self._tools = list(tools)
        robots = sorted({tool.robot for tool in self._tools if not tool.has_stop({})})
        asks = not (policy.gate_open or policy.read_only)
        self._approvals = Approvals(robots, each_call=ask) if asks else None
        self._named = {shown.name: shown.tool for shown in tool_schemas(self._tools, policy)}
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
        loop = asyncio.get_running_loop()
        for number in ending_signals():
            signal.signal(number, lambda *_: asyncio.run_coroutine_threadsafe(self._exit(), loop))
        self._ticking = asyncio.create_task(_tick())  # a sleeping loop may run no signal handler
        if self._approvals:
            self._offer_questions(self._approvals)
        async with stdio_server() as (requests, responses):
            await server.run(requests, responses, server.create_initialization_options())
            await self._wind_up()

    async def _list(self, *_: object) -> types.ListToolsResult:
        shown = tool_schemas(self._tools, self._policy, await asyncio.to_thread(present_robot))
        return types.ListToolsResult(tools=[*map(_listed, shown)])

    async def _call(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if not (tool := self._named.get(request.name)):
            text = f"No tool is called {request.name[:60]!r}. There are {', '.join(self._named)}."
            return _answer(error(Refusal(Code.NOT_FOUND, text)))
        arguments, session = request.arguments or {}, context.session
        if not (approvals := self._approvals):
            return _answer(await self._run(session, tool, arguments, self._policy))
        with suppress(Refusal):
            if tool.only_stores(tool.parse(arguments)):
                approvals.forget_single_calls()
        decisions, questions = mcp_gate.decisions(request), list[Question]()

        def approve(tool: AnyTool, given: Given) -> bool:
            while decisions:  # only now, since a stop within the call would take them back
                approvals.handle(decisions.pop())
            try:
                return approvals.check(tool, given)
            except Unanswered as unanswered:
                questions.append(unanswered.question)
                raise

        policy = replace(self._policy, approve=approve)
        result = await self._run(session, tool, arguments, policy)
        if questions and mcp_gate.can_elicit(session) and not request.input_responses:
            if not session.can_send_request:
                return mcp_gate.input_required(questions[0])
            if decisions := await mcp_gate.elicit(session, questions[0]):
                result = await self._run(session, tool, arguments, policy)
        return _answer(result)

    def _offer_questions(self, approvals: Approvals) -> None:
        """For `fomo allow` and the cockpit."""
        target = Target.from_environment()
        file = address_file("asker", target.domain, target.namespace).with_suffix(f".{os.getpid()}")
        endpoint = Endpoint(Identity(), target.place, lambda it, _: completed(approvals.handle(it)))
        server = LinkServer(endpoint, [file])
        self._sockets.callback(server.close)

    async def _run(
        self, session: ServerSession, tool: AnyTool, arguments: Given, policy: Policy
    ) -> ToolResult:
        seen: list[Status] = []
        cancelled, reported = threading.Event(), -1.0
        running = start_call(
            partial(
                call_tool,
                tool,
                arguments,
                policy=policy,
                progress=seen.append,
                cancelled=cancelled,
            )
        )
        self._open[running] = cancelled
        running.add_done_callback(self._open.pop)
        try:
            while not (await asyncio.wait([running], timeout=0.2))[0]:
                if seen and (now := seen[-1]).done_s > reported:  # MCP's progress only grows
                    reported = now.done_s
                    await session.report_progress(
                        now.done_s, now.total_s or None, now.hint or now.busy
                    )
        finally:
            cancelled.set()  # matters only if the request was cancelled under a running call
        return running.result()

    async def _wind_up(self) -> None:
        for cancelled in self._open.values():
            cancelled.set()
        if self._open:
            await asyncio.wait(self._open, timeout=SILENCE)
        self._sockets.close()
        close_shared_connections()

    async def _exit(self) -> None:
        await self._wind_up()
        os._exit(0)  # the SDK's thread that reads standard input cannot be interrupted


async def _tick() -> None:
    while True:  # noqa: ASYNC110
        await asyncio.sleep(0.2)


def _listed(shown: ToolSchema) -> types.Tool:
    # A client asks the person before a destructive call, and a stop must not wait for that.
    is_stop = shown.tool.has_stop({})
    return types.Tool(
        name=shown.name,
        description=shown.description,
        input_schema=shown.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=shown.read_only,
            idempotent_hint=is_stop,
            destructive_hint=not (shown.read_only or is_stop),
            open_world_hint=False,
        ),
    )


def _answer(result: ToolResult) -> types.CallToolResult:
    document = to_json(result)
    facts = {key: value for key, value in document.items() if key not in _NOT_FOR_MODELS}
    has_image = any("image" in block for block in document["content"])
    return types.CallToolResult(
        content=[_block(block) for block in document["content"]],
        # Some clients show a model this in place of the content. So it has the text too, and is
        # left out beside an image, which they would drop.
        structured_content=None if has_image else {"text": text_of(result), **facts},
        is_error=result["status"] != "success",
    )


def _block(block: dict[str, Any]) -> types.ContentBlock:
    if image := block.get("image"):
        return types.ImageContent(
            data=image["source"]["bytes"], mime_type=f"image/{image['format']}"
        )
    return types.TextContent(text=block["text"] if "text" in block else json.dumps(block["json"]))
