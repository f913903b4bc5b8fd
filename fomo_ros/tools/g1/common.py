"""What the G1's tools share: strict arguments, the call to the gate, and the result's shape."""

from itertools import groupby
from typing import Annotated, Any

from pydantic import ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from fomo_ros.g1.codes import NONE, meaning
from fomo_ros.tools.definition import Arguments, Graph, ToolResult, from_outcome

# The gate ends every command by itself; this only outlasts the longest, a gesture gone wrong.
PATIENCE = 90.0  # seconds
_IN_THE_TEXT = ("steps", "clamps", "rc_text")

DryRun = Annotated[bool, Field(description="Check everything and report the plan; move nothing.")]
# For programs that were written for neon-the-g1's tools. A model is not shown these.
Refused = Annotated[bool, Field(description="Always refused: leave it false."), SkipJsonSchema()]
Interface = Annotated[
    str,
    Field(max_length=64, description="Ignored: the gate keeps the one it was started with."),
    SkipJsonSchema(),
]


class G1Arguments(Arguments):
    """Neither "0.3" nor true is a speed."""

    model_config = ConfigDict(strict=True)


class NoArguments(G1Arguments):
    """For a tool that takes nothing of its own."""

    network_interface: Interface = ""


def ask(graph: Graph, service: str, kind: str, arguments: Arguments) -> Any:
    """Call the gate's service whose request has the fields of these arguments."""
    request = arguments.model_dump(exclude={"network_interface"}, exclude_none=True)
    return graph.call(f"g1/{service}", f"fomo_msgs/srv/{kind}", request, PATIENCE)


def result(outcome: Any, **facts: Any) -> ToolResult:
    """A result with the facts at its top level, and again in a json block for a model to see."""
    answer = from_outcome(outcome, **facts)
    if facts.get("dry_run"):  # nothing was measured, and the text has the steps and the clamps
        facts = {
            key: value
            for key, value in facts.items()
            if value is not None and key not in _IN_THE_TEXT
        }
    answer["content"].append({"json": facts})
    return answer


def known(number: int) -> int | None:
    """A code or an id, or None where the gate has none."""
    return None if number == NONE else number


def rc_facts(rc: int) -> dict[str, Any]:
    """A return code and its meaning."""
    return {"rc": known(rc), "rc_text": None if rc == NONE else meaning(rc)}


def plan_facts(response: Any, dry_run: bool) -> dict[str, Any]:
    """The clamps of a command, and for a dry run its whole plan."""
    plan = response.plan
    clamps = [{"name": c.name, "requested": c.requested, "used": c.used} for c in plan.clamps]
    if not dry_run:
        return {"clamps": clamps}
    return {
        "clamps": clamps,
        "dry_run": True,
        "verdict": "ok" if response.outcome.ok else "refused",
        "duration_s": round(plan.duration_s, 3),
        "legs": len(plan.legs),
        "steps": [_step(*legs) for _, legs in groupby(plan.legs, lambda leg: leg.command)],
        "nearest_limit": plan.nearest_limit or None,
        "margin": round(plan.margin, 3) if plan.nearest_limit else None,
    }


def _step(*legs: Any) -> dict[str, Any]:
    """Legs of one command, such as the slices of a walk, as one step."""
    start, end = legs[0].start_s, legs[-1].start_s + legs[-1].duration_s
    return {"command": legs[0].command, "start_s": start, "duration_s": round(end - start, 3)}
