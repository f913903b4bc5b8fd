"""The photo tool."""

import base64

from fomo_ros.tools.arm.derived import VerbArguments, derive
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import PhotoRequest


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
    arguments=derive(VerbArguments[PhotoRequest], PhotoRequest),
    run=_run,
    only_reads=lambda _: True,
    read_only=True,
)
