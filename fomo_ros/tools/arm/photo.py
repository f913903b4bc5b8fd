"""The photo tool."""

import base64
from typing import Annotated

from pydantic import Field, StrictBool

from fomo_ros.tools.arm.fields import NotBoolean, VerbArguments
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.vocabulary.verbs import PhotoRequest, PhotoSource


class PhotoArguments(VerbArguments):
    source: PhotoSource = Field("auto", description="$cameras")
    quality: Annotated[int, Field(ge=0, le=100), NotBoolean] = Field(
        60, description="JPEG quality, for the sources that encode on request (usb and local)."
    )
    inline: StrictBool = Field(False, description="Also return the image, so that you can see it.")

    def request(self) -> PhotoRequest:
        return self.filled(PhotoRequest)


def _run(arguments: PhotoArguments, graph: Graph) -> ToolResult:
    photo = graph.ask(arguments.request())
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
    if arguments.inline:
        jpeg = photo.jpeg
        result["b64"] = base64.b64encode(jpeg).decode()
        result["content"].append({"image": {"format": "jpeg", "source": {"bytes": jpeg}}})
    return result


PHOTO = Tool(
    name="photo",
    description="Take one photo and save it. The result names the camera that took it. Use "
    "inline to see it$pixel_use.",
    robot="arm",
    arguments=PhotoArguments,
    run=_run,
    only_reads=lambda _: True,
    read_only=True,
)
