"""A tool's result as text, and as JSON, in which an image's bytes travel as base64."""

import base64
from collections.abc import Callable
from typing import Any

from pydantic_core import to_jsonable_python

from fomo_ros.tools.definition import ToolResult


def text_of(result: ToolResult) -> str:
    """What a model reads."""
    return "\n".join(block["text"] for block in result["content"] if "text" in block)


def with_text(result: ToolResult, text: str) -> ToolResult:
    """The same result in other words."""
    return {**result, "content": [{"text": text}, *result["content"][1:]]}


def to_json(result: ToolResult) -> dict[str, Any]:
    """The result in JSON's types alone: keys are strings, and NaN is None."""
    content = [_with_image(block, _encode) for block in result["content"]]
    plain: dict[str, Any] = to_jsonable_python({**result, "content": content}, inf_nan_mode="null")
    return plain


def from_json(document: dict[str, Any]) -> ToolResult:
    """Undo `to_json` for the images."""
    content = [_with_image(block, base64.b64decode) for block in document["content"]]
    return {**document, "content": content}


def _encode(image: bytes) -> str:
    return base64.b64encode(image).decode()


def _with_image(block: dict[str, Any], convert: Callable[[Any], object]) -> dict[str, Any]:
    if "image" not in block:
        return block
    image = block["image"]
    return {"image": {**image, "source": {"bytes": convert(image["source"]["bytes"])}}}
