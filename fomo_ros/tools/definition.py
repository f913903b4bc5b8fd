"""What a tool is. Strands, MCP, the CLI, HTTP and the reference page all derive from this."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from fomo_ros.vocabulary.base import Outcome, R, Request
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.stop import StopResult

# {"status": "success" | "error", "content": [{"text": ...}, ...], **extras}
ToolResult = dict[str, Any]
Given = Mapping[str, object]  # a call's arguments, before they are parsed


class Arguments(BaseModel):
    """A tool's arguments. The order of the fields is that of its Python signature."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Graph(Protocol):
    """The running robot, as one call of a tool sees it."""

    def ask(self, request: Request[R]) -> R:
        """Send the arm's host a request once, on either host, and return its result."""

    def stop(self, lock: bool) -> list[StopResult]:
        """Stop every robot of the namespace."""

    def call(self, service: str, kind: str, request: Given, timeout: float) -> Any:
        """The response of a ROS service, say ("g1/state", "fomo_msgs/srv/G1State"), called once.

        Raises Refusal if nobody answers in `timeout` seconds, or the server's heartbeat ends.
        """


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Tool(Generic[A]):
    """One thing that an agent can say to a robot."""

    name: str
    description: str
    robot: Literal["arm", "g1"]
    arguments: type[A]
    run: Callable[[A, Graph], ToolResult]  # may raise Refusal
    # What a call does, for those who have to decide whether it may run, and how:
    only_reads: Callable[[A], bool] = lambda _: False  # changes neither robot nor stored entries
    stops: Callable[[A], bool] = lambda _: False  # a stop and nothing else: never gated or queued
    calibrates: Callable[[A], bool] = lambda _: False
    read_only: bool = False  # every call only reads
    # For a tool that takes a stop among its arguments: the others, or None if it has no stop.
    beside_stop: Callable[[Given], Given | None] = lambda _: None
    # A call that changes something, but moves nothing and needs no person's word:
    only_stores: Callable[[A], bool] = lambda _: False
    # What a call will do, for a person who is asked about it, where its arguments do not say:
    in_words: Callable[[A], str] | None = None

    def needs_person(self, arguments: A) -> bool:
        """Whether a call may move a robot, or change its limits."""
        harmless = (self.only_reads, self.only_stores, self.stops)
        return not (self.read_only or any(test(arguments) for test in harmless))

    def has_stop(self, given: Given) -> bool:
        """Whether a call stops the robot, whatever else it does. No gate or queue may hold it."""
        with suppress(Refusal):
            return self.beside_stop(given) is not None or self.stops(self.parse(given))
        return False

    def parse(self, given: Given) -> A:
        """The one place where arguments are checked. A refusal names each bad field."""
        try:
            return self.arguments.model_validate(given)
        except ValidationError as error:
            mistakes = [
                f"{'.'.join(map(str, each['loc']))[:80] or 'arguments'}: "
                f"{each['msg'].removeprefix('Value error, ')}"
                for each in error.errors()[:5]
            ]
            raise Refusal(Code.BAD_ARGUMENT, f"{self.name}: {'; '.join(mistakes)}") from None


AnyTool = Tool[Any]


def success(text: str, **extras: object) -> ToolResult:
    """The result of a call that did what was asked."""
    return {"status": "success", "content": [{"text": text}], **extras}


def error(refusal: Refusal, **extras: object) -> ToolResult:
    """The result of a call that did not."""
    content = [{"text": refusal.text}]
    return {"status": "error", "content": content, "code": refusal.code.value, **extras}


def from_outcome(outcome: Outcome, **extras: object) -> ToolResult:
    """The result for an Outcome, or its message. Its text says if the robot is simulated."""
    text = Outcome(text=outcome.text, simulated=outcome.simulated).shown
    extras["simulated"] = outcome.simulated
    if outcome.ok:
        return success(text, **extras)
    return error(Refusal(Code(outcome.code), text), **extras)
