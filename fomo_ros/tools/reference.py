"""The reference page, docs/reference/tools.md, from the tools' definitions."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from fomo_ros.tools.definition import AnyTool
from fomo_ros.tools.robot_words import ANY_ROBOT
from fomo_ros.tools.schemas import plain_schema
from fomo_ros.vocabulary.errors import Code

_HEAD = """\
# Tools

<!-- Generated from the definitions: fomo tools --markdown > docs/reference/tools.md -->

The same tools serve [Python, Strands and MCP](../agents.md), the [command line](cli.md) and the
cockpit's HTTP API. An argument that several share is described once.

## Results

A tool never raises. It returns:

| Key | Holds |
|---|---|
| `status` | `"success"` if what was asked happened, by measurement; else `"error"` |
| `content` | blocks for a model to read, of which the first is `{{"text": ...}}` |
| `code` | on an error, the cause under a name that does not change |
| `simulated` | whether the robot that answered is simulated |
| others | the same facts as numbers; `--json` shows them |

The codes are {codes}.
"""


def signature(tool: AnyTool) -> str:
    """A call of the tool, with its defaults."""
    parameters = [
        name if field.is_required() else f"{name}={field.default!r}"
        for name, field in tool.arguments.model_fields.items()
    ]
    return f"{tool.name}({', '.join(parameters)})"


def markdown(tools: Iterable[AnyTool]) -> str:
    """The whole page."""
    lines = [_HEAD.format(codes=", ".join(f"`{code.value}`" for code in Code))]
    described: set[str] = set()
    for tool in tools:
        lines += [f"## {tool.name}\n", f"```python\n{signature(tool)}\n```\n"]
        lines.append(f"{ANY_ROBOT.fill(tool.description)}\n")
        if new := [line for line in _arguments(plain_schema(tool)) if line not in described]:
            described.update(line for line in new if not line.startswith(" "))
            lines += [*new, ""]
    return "\n".join(lines)


def _arguments(schema: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        yield f"{indent}- `{name}` ({_type(field)}) {field.get('description', '')}".rstrip()
        yield from _arguments(field.get("items", field), f"{indent}  ")


def _type(field: dict[str, Any]) -> str:
    if "enum" in field:
        return ", ".join(f"`{json.dumps(choice)}`" for choice in field["enum"])
    if "anyOf" in field:
        return " or ".join(map(_type, field["anyOf"]))
    kind = field.get("type", "any")
    if kind == "array":
        return f"list of {_type(field['items'])}"
    return str(kind)
