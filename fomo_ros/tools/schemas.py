"""The tools as a model is shown them under a policy: names, descriptions and plain schemas."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from fomo_ros.tools.definition import AnyTool
from fomo_ros.tools.policy import GATE, Policy
from fomo_ros.tools.robot_words import ANY_ROBOT, RobotWords

# Without arguments, each of these verbs only reads. That much a read-only caller still gets.
_READINGS = {
    "calibrate": ("read_calibration", "Show the arm's home and the window of each joint."),
    "move": ("read_arm", "Report the joints' angles, the supply and where the $tip is."),
    "pose": ("list_poses", "List the arm's named poses."),
    "motion": ("list_motions", "List the arm's named motions."),
}


class ToolSchema(NamedTuple):
    """One entry in the list that a model chooses from."""

    name: str
    description: str
    schema: dict[str, Any]
    tool: AnyTool
    read_only: bool


def tool_schemas(
    tools: Iterable[AnyTool], policy: Policy, robot: RobotWords = ANY_ROBOT
) -> list[ToolSchema]:
    """What a caller under this policy may see of these tools."""
    shown = []
    for tool in tools:
        if tool.read_only or not policy.read_only or tool.has_stop({}):
            schema = plain_schema(tool, robot)
            if not policy.caller_opens_gate:
                schema["properties"].pop(GATE, None)
            shown.append(
                ToolSchema(tool.name, robot.fill(tool.description), schema, tool, tool.read_only)
            )
        elif tool.name in _READINGS:
            name, description = _READINGS[tool.name]
            nothing = {"type": "object", "properties": {}}
            shown.append(ToolSchema(name, robot.fill(description), nothing, tool, read_only=True))
    return shown


def plain_schema(tool: AnyTool, robot: RobotWords = ANY_ROBOT) -> dict[str, Any]:
    """The arguments' JSON schema without what trips small models and strict clients."""
    schema = tool.arguments.model_json_schema()
    schema.pop("description", None)
    return _fitted({"properties": {}} | _plain(schema, schema.pop("$defs", {})), robot)


def _fitted(schema: dict[str, Any], robot: RobotWords) -> dict[str, Any]:
    """With the robot's words, and without the arguments for parts that it lacks."""
    fitted = {key: value for key, value in schema.items() if key != "needs"}
    if fitted.get("additionalProperties") is False:  # Bedrock's Nova rejects it
        del fitted["additionalProperties"]
    if "description" in schema:
        fitted["description"] = robot.fill(schema["description"])
    if "items" in schema:
        fitted["items"] = _fitted(schema["items"], robot)
    if "properties" in schema:
        fitted["properties"] = {
            name: _fitted(field, robot)
            for name, field in schema["properties"].items()
            if field.get("needs") in (None, *robot.parts)
        }
    return fitted


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    plain = {
        key: value
        for key, value in schema.items()
        if key not in ("title", "$ref", "anyOf") and value is not None
    }
    if isinstance(plain.get("properties"), dict):
        plain["properties"] = {
            name: _plain(field, definitions) for name, field in plain["properties"].items()
        }
    for key in ("items", "additionalProperties"):
        if isinstance(plain.get(key), dict):
            plain[key] = _plain(plain[key], definitions)
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions) | plain
    choices = [
        _plain(one, definitions) for one in schema.get("anyOf", ()) if one != {"type": "null"}
    ]
    if len(choices) > 1:
        return {"anyOf": choices} | plain
    return (choices[0] if choices else {}) | plain
