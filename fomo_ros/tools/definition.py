"""What a tool is. Strands, MCP, the CLI, HTTP and the reference page all derive from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from fomo_ros.errors import Code, Refusal

# {"status": "success" | "error", "content": [{"text": ...}, ...], **extras}
ToolResult = dict[str, Any]


class Arguments(BaseModel):
    """A tool's arguments. The order of the fields is that of its Python signature."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Graph(Protocol):
    """A running ROS graph, as one call of a tool sees it."""

    def call(self, service: str, kind: str, request: Mapping[str, Any], timeout: float) -> Any:
        """Call a service once, say ("fomo/move", "fomo_msgs/srv/Move"), and return its response.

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

    def parse(self, given: Mapping[str, Any]) -> A:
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


def success(text: str, **extras: Any) -> ToolResult:
    """The result of a call that did what was asked."""
    return {"status": "success", "content": [{"text": text}], **extras}


def error(refusal: Refusal, **extras: Any) -> ToolResult:
    """The result of a call that did not."""
    content = [{"text": refusal.text}]
    return {"status": "error", "content": content, "code": refusal.code.value, **extras}


def from_outcome(outcome: Any, **extras: Any) -> ToolResult:
    """The result for a fomo_msgs/Outcome. A model sees only the text, so that says "simulated"."""
    text = f"[simulated] {outcome.text}" if outcome.simulated else outcome.text
    extras["simulated"] = outcome.simulated
    if outcome.ok:
        return success(text, **extras)
    return error(Refusal(Code(outcome.code), text), **extras)
