"""The tools as a model is shown them under a policy: names, descriptions and plain schemas."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from fomo_ros.tools.definition import Tool
from fomo_ros.tools.policy import GATE, Policy

# Without arguments, each of these verbs only reads. That much a read-only caller still gets.
_READINGS = {
    "calibrate": ("read_calibration", "Show the arm's home and the window of each joint."),
    "move": ("read_arm", "Report the joints' angles, the supply and what the head senses."),
    "pose": ("list_poses", "List the arm's named poses."),
    "motion": ("list_motions", "List the arm's named motions."),
}


class ToolSchema(NamedTuple):
    """One entry in the list that a model chooses from."""

    name: str
    description: str
    schema: dict[str, Any]
    tool: Tool[Any]
    read_only: bool


def offers(tools: Iterable[Tool[Any]], policy: Policy) -> list[ToolSchema]:
    """What a caller under this policy may see of these tools."""
    shown = []
    for tool in tools:
        if tool.read_only or not policy.read_only:
            schema = plain_schema(tool)
            if not policy.caller_opens_gate:
                schema["properties"].pop(GATE, None)
            shown.append(ToolSchema(tool.name, tool.description, schema, tool, tool.read_only))
        elif tool.name in _READINGS:
            nothing = {"type": "object", "properties": {}, "additionalProperties": False}
            shown.append(ToolSchema(*_READINGS[tool.name], nothing, tool, read_only=True))
    return shown


def plain_schema(tool: Tool[Any]) -> dict[str, Any]:
    """The arguments' JSON schema without references, titles and nulls, which trip small models."""
    schema = tool.arguments.model_json_schema()
    schema.pop("description", None)
    return _plain(schema, schema.pop("$defs", {}))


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
