"""The photo tool."""

import base64
from numbers import Real
from typing import Annotated

from pydantic import BeforeValidator

from fomo_ros.tools.arm.derived import VerbArguments, derive
from fomo_ros.tools.arm.fields import FromJson, Number, decoded
from fomo_ros.tools.arm.results import metres
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import PhotoRequest


def _listed(value: object) -> object:
    """One pixel stands for a list of one."""
    value = decoded(value)
    return [value] if isinstance(value, list) and value and isinstance(value[0], Real) else value


_Pixels = Annotated[list[Annotated[list[Number], FromJson]], BeforeValidator(_listed)]


def _run(arguments: VerbArguments[PhotoRequest], graph: Graph) -> ToolResult:
    photo = graph.ask(request := arguments.request())
    if not photo.outcome.ok:
        return from_outcome(photo.outcome)
    result = from_outcome(
        photo.outcome,
        path=photo.path,
        source=photo.source,
        bytes=photo.size,
        width=photo.width,
        height=photo.height,
        on_head=photo.on_head,
    )
    if photo.spots:
        result["points"] = [metres(spot.point) for spot in photo.spots]
    if request.with_image:
        jpeg = photo.jpeg
        result["b64"] = base64.b64encode(jpeg).decode()
        result["content"].append({"image": {"format": "jpeg", "source": {"bytes": jpeg}}})
    return result


PHOTO = Tool(
    name="photo",
    description="Take one photo and save it. The result names the camera that took it. Use "
    "inline to see it$pixel_use.",
    robot="arm",
    arguments=derive(VerbArguments[PhotoRequest], PhotoRequest, pixels=_Pixels),
    run=_run,
    only_reads=lambda _: True,
    read_only=True,
)
