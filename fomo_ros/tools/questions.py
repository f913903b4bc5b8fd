"""A call as a person is asked about it: in plain words, and with what its dry run found."""

import math
import secrets
from typing import Any

from fomo_ros.client.connection import Connection
from fomo_ros.tools.calls import call_tool
from fomo_ros.tools.definition import AnyTool, Arguments, Given, ToolResult
from fomo_ros.tools.policy import GATE
from fomo_ros.tools.results import text_of
from fomo_ros.vocabulary.approvals import Question
from fomo_ros.vocabulary.errors import Refusal

_PREVIEW_ROWS = 80
_SPEAK_FOR_THEMSELVES = ("action", "actions", "mode", "name")
_TURNED = 0.5  # degrees


def in_words(tool: AnyTool, arguments: Arguments) -> str:
    """The tool's own sentence, or else its name and every argument that has a value."""
    if tool.in_words:
        return tool.in_words(arguments)
    return ": ".join(filter(None, [tool.name.replace("_", " "), _words(arguments)]))


def question_about(tool: AnyTool, given: Given, connection: Connection) -> Question:
    """Rehearses the call, if it can be."""
    call, rehearsal = in_words(tool, tool.parse(given)), _rehearsal(tool, given, connection)
    if not rehearsal:
        return Question(secrets.token_hex(8), call)
    rows = rehearsal.get("preview", {}).get("deg", [])
    return Question(
        secrets.token_hex(8),
        call,
        _forecast(rehearsal),
        preview_deg=rows[:: math.ceil(len(rows) / _PREVIEW_ROWS) or 1] + rows[-1:],
        duration_s=rehearsal.get("duration_s", 0.0),
        travel=rehearsal.get("travel", ()),
    )


def _words(value: object) -> str:
    if isinstance(value, Arguments):
        fields = type(value).model_fields
        # A zero that is the default means "not set". Any other zero was asked for.
        value = {
            name: item
            for name, item in value
            if name != GATE and item is not None and (item or item != fields[name].default)
        }
    if isinstance(value, dict):
        return ", ".join(_named(name, item) for name, item in value.items())
    if isinstance(value, list | tuple):
        if any(isinstance(item, Arguments) for item in value):
            return "; ".join(map(_words, value))
        return f"({', '.join(map(_words, value))})"
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())


def _named(name: str, value: object) -> str:
    label = name.replace("_", " ")
    if value is True:
        return label
    return _words(value) if name in _SPEAK_FOR_THEMSELVES else f"{label} {_words(value)}"


def _rehearsal(tool: AnyTool, given: Given, connection: Connection) -> ToolResult | None:
    dry = {**given, "dry_run": True}
    try:
        harmless = tool.only_reads(tool.parse(dry))
    except Refusal:
        return None
    return call_tool(tool, dry, connection=connection) if harmless else None


def _forecast(rehearsal: ToolResult) -> str:
    if rehearsal["status"] != "success":
        return f"As things stand it would be refused. {text_of(rehearsal)}"
    sentences = [f"It takes {rehearsal['duration_s']:.1f} s."]
    if turns := _turns(rehearsal.get("preview", {})):
        sentences.append(f"It turns {', '.join(turns)}.")
    if tip := rehearsal.get("tip"):
        x, y, z = (round(100 * metres) for metres in tip)
        side = "left" if y >= 0 else "right"
        sentences.append(f"The tip ends {x} cm ahead, {abs(y)} cm {side} and {z} cm up.")
    for clamp in rehearsal.get("clamps", ()):
        sentences.append(f"Its {clamp['name']} is limited to {clamp['used']:.3g}.")
    return " ".join([*sentences, *rehearsal.get("warnings", ())])


def _turns(preview: dict[str, Any]) -> list[str]:
    joints = zip(preview.get("joint_names", ()), *preview.get("deg", ()), strict=True)
    spans = {name: max(angles) - min(angles) for name, *angles in joints if angles}
    return [f"{name} through {span:.0f}°" for name, span in spans.items() if span > _TURNED]
