"""The stop tool."""

import json

from pydantic import ConfigDict
from pydantic.json_schema import SkipJsonSchema

from fomo_ros.client.stopping import named
from fomo_ros.tools.definition import Arguments, Graph, Tool, ToolResult, error, success
from fomo_ros.vocabulary.codec import encode
from fomo_ros.vocabulary.errors import Refusal
from fomo_ros.vocabulary.stop import StopResult


class StopArguments(Arguments):
    """Nothing that a caller adds may keep it from running."""

    model_config = ConfigDict(extra="ignore")

    lock: SkipJsonSchema[object] = False  # for a person's front end: true locks


def stop_result(results: list[StopResult]) -> ToolResult:
    """Every robot's answer. `torque` and `folded` are the arm's."""
    refusals = [refusal for each in results if (refusal := each.outcome.refusal)]
    arm = next((each for each in results if each.epoch and each.robot != "g1"), None)
    text = "\n".join(map(named, results))
    extras = {
        "ok": not refusals,
        "simulated": all(each.outcome.simulated for each in results),
        "torque": arm and arm.torque,
        "folded": arm and arm.folded,
        "robots": json.loads(encode(results)),
    }
    return error(Refusal(refusals[0].code, text), **extras) if refusals else success(text, **extras)


def _run(arguments: StopArguments, graph: Graph) -> ToolResult:
    return stop_result(graph.stop(lock=arguments.lock is True))


STOP = Tool(
    name="stop",
    description="Stop every robot now. An arm holds where it is, or goes limp if it is folded. "
    "It is always safe, and needs no permission.",
    robot="arm",
    arguments=StopArguments,
    run=_run,
    stops=lambda _: True,
)
