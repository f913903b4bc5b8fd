"""The tools for Strands: an Agent can use each, and a program can call it as a function."""

import asyncio
import inspect
import threading
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple, cast

from strands.types.tools import AgentTool, ToolGenerator, ToolSpec, ToolUse

from fomo_ros.client.calls import Asked
from fomo_ros.tools.calls import call_tool, start_call
from fomo_ros.tools.catalogue import all_tools, arm_tools, find_tool, g1_tools
from fomo_ros.tools.definition import AnyTool, ToolResult, error
from fomo_ros.tools.policy import GATE, Policy
from fomo_ros.tools.results import text_of
from fomo_ros.tools.robot_words import ANY_ROBOT, present_robot
from fomo_ros.tools.schemas import ToolSchema, tool_schemas
from fomo_ros.tools.stop_tool import STOP
from fomo_ros.vocabulary.errors import Code, Refusal

_OPEN_CALLS = "fomo_open_calls"
_TICK = 0.1  # seconds between looks at the agent's cancel signal


class _OpenCall(NamedTuple):
    done: asyncio.Event
    cancelled: threading.Event
    stops: bool


class StrandsTool(AgentTool):
    """One tool. It returns its result whatever it is given, and never raises."""

    def __init__(self, shown: ToolSchema, policy: Policy) -> None:
        super().__init__()
        self._tool, self._name, self._policy = shown.tool, shown.name, policy
        fields = shown.tool.arguments.model_fields
        self._parameters = [] if shown.name != shown.tool.name else list(fields)
        if not policy.caller_opens_gate and GATE in self._parameters:
            self._parameters.remove(GATE)
        self.__name__, self.__doc__ = shown.name, shown.description
        self.__signature__ = inspect.Signature(
            [
                inspect.Parameter(
                    name,
                    inspect.Parameter.POSITIONAL_OR_KEYWORD,
                    default=None if fields[name].is_required() else fields[name].default,
                )
                for name in self._parameters
            ]
        )

    def __repr__(self) -> str:
        return f"<tool {self.tool_name}{self.__signature__}>"

    def __call__(self, /, *values: object, **named: object) -> ToolResult:
        """Run the tool, and wait for its result."""
        positional = dict(zip(self._parameters, values, strict=False))
        if len(values) > len(positional):
            mistake = f"takes {len(positional)} arguments at most, not {len(values)}"
        elif twice := sorted(positional.keys() & named.keys()):
            mistake = f"{', '.join(twice)} was given twice"
        else:
            return call_tool(self._tool, positional | named, policy=self._policy)
        for given in (positional, named):
            if self._tool.has_stop(given):
                mistake += f". {text_of(call_tool(STOP, {})).removesuffix('.')}"
                break
        return error(Refusal(Code.BAD_ARGUMENT, f"{self.tool_name}: {mistake}."))

    @property
    def tool_name(self) -> str:
        """Its name."""
        return self._name

    @property
    def tool_type(self) -> str:
        """Its kind, as Strands names them."""
        return "python"

    @property
    def tool_spec(self) -> ToolSpec:
        """What the model is shown."""
        robot = present_robot() if self._tool.robot == "arm" else ANY_ROBOT
        (shown,) = tool_schemas([self._tool], self._policy, robot)
        schema = {"json": shown.schema}
        return {"name": shown.name, "description": shown.description, "inputSchema": schema}

    async def stream(
        self, tool_use: ToolUse, invocation_state: dict[str, Any], **kwargs: object
    ) -> ToolGenerator:
        """Run a model's call.

        Strands starts all the calls of one turn at once, but "look, take a photo, nod" has an
        order. So each waits for those before it, except a stop, which gives them up. The stop
        count would not do for that: a host that the first call has yet to start counts no stop.
        """
        arguments, asked = tool_use.get("input") or {}, Asked()
        open_calls: list[_OpenCall] = invocation_state.setdefault(_OPEN_CALLS, [])
        this = _OpenCall(asyncio.Event(), threading.Event(), self._tool.has_stop(arguments))
        earlier = list(open_calls)
        open_calls.append(this)
        agent_cancelled = getattr(invocation_state.get("agent"), "cancel_signal", this.cancelled)
        try:
            for call in earlier:
                if this.stops:
                    call.cancelled.set()
                else:
                    await call.done.wait()
            if agent_cancelled.is_set():
                this.cancelled.set()
            call_it = partial(call_tool, self._tool, arguments, policy=self._policy)
            # A call that comes after a stop of its own turn was asked for after it.
            when = None if any(call.stops for call in earlier) else asked
            running = start_call(partial(call_it, cancelled=this.cancelled, asked=when))
            while not (await asyncio.wait([running], timeout=_TICK))[0]:
                if agent_cancelled.is_set():
                    this.cancelled.set()
        finally:
            this.cancelled.set()  # matters only if this task was cancelled under a running call
            this.done.set()
            open_calls.remove(this)
        yield cast(Any, {"toolUseId": tool_use["toolUseId"], **running.result()})


def strands_tools(tools: Iterable[AnyTool], policy: Policy) -> list[StrandsTool]:
    """These tools, for an Agent that is held to a policy."""
    return [StrandsTool(shown, policy) for shown in tool_schemas(tools, policy)]


@cache
def exported(name: str) -> StrandsTool | list[StrandsTool]:
    """What `fomo_ros.tools` has under a tool's or a bundle's name."""
    if name == "READ_ONLY_TOOLS":
        return strands_tools(all_tools(), Policy(read_only=True))
    if name in ("FOMO_TOOLS", "G1_TOOLS"):
        tools = arm_tools() if name == "FOMO_TOOLS" else g1_tools()
        return [cast(StrandsTool, exported(tool.name)) for tool in tools]
    return strands_tools([find_tool(name)], Policy())[0]
