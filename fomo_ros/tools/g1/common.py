"""What the G1's tools share: strict arguments, the call to the gate, and the result's shape."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from fomo_ros.g1.codes import NONE, meaning
from fomo_ros.tools.definition import Arguments, Graph, ToolResult, from_outcome

# The gate ends every command by itself; this only outlasts the longest, a gesture gone wrong.
PATIENCE = 90.0  # seconds

DryRun = Annotated[bool, Field(description="Check everything and report the plan; move nothing.")]
Refused = Annotated[bool, Field(description="Always refused: leave it false.")]
Interface = Annotated[
    str, Field(max_length=64, description="Ignored: the gate keeps the one it was started with.")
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
        "steps": [
            {"command": leg.command, "start_s": leg.start_s, "duration_s": leg.duration_s}
            for leg in plan.legs
        ],
        "nearest_limit": plan.nearest_limit or None,
        "margin": round(plan.margin, 3) if plan.nearest_limit else None,
    }
