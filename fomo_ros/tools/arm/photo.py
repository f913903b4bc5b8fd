"""The photo tool."""

import base64
from typing import Annotated

from pydantic import Field, StrictBool

from fomo_ros.tools.arm.fields import NotBoolean, VerbArguments
from fomo_ros.tools.arm.results import ask
from fomo_ros.tools.definition import Graph, Tool, ToolResult, from_outcome
from fomo_ros.verbs.requests import PhotoRequest, PhotoSource

_TIMEOUT = 90.0  # seconds; every source may have to fail in turn


class PhotoArguments(VerbArguments):
    source: PhotoSource = Field(
        "auto",
        description="lan or usb: the head's camera. dash: a cockpit's. local: this machine's "
        "webcam. auto tries them in that order.",
    )
    quality: Annotated[int, Field(ge=1, le=100), NotBoolean] = Field(
        60, description="JPEG quality, for the sources that encode on request (usb and local)."
    )
    inline: StrictBool = Field(False, description="Also return the image, so that you can see it.")

    def request(self) -> PhotoRequest:
        """What the bridge is sent."""
        return PhotoRequest(self.source, self.quality, with_image=self.inline)


def _run(arguments: PhotoArguments, graph: Graph) -> ToolResult:
    response = ask(graph, "photo", arguments.request(), _TIMEOUT)
    if not response.outcome.ok:
        return from_outcome(response.outcome)
    result = from_outcome(
        response.outcome,
        path=response.path,
        source=response.source,
        bytes=response.size,
        width=response.width,
        height=response.height,
        on_head=response.on_head,
    )
    if arguments.inline:
        jpeg = bytes(response.jpeg)
        result["b64"] = base64.b64encode(jpeg).decode()
        result["content"].append({"image": {"format": "jpeg", "source": {"bytes": jpeg}}})
    return result


PHOTO = Tool(
    name="photo",
    description="Take one photo and save it. The result names the camera that took it. Use "
    "inline to see it; move's look_at can then centre any pixel of it.",
    robot="arm",
    arguments=PhotoArguments,
    run=_run,
    only_reads=lambda _: True,
    read_only=True,
)
