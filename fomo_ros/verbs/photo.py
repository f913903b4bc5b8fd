"""photo: one frame, kept with the angles that it was taken at."""

import numpy as np

from fomo_ros.arm.profile import Angles
from fomo_ros.errors import Refusal
from fomo_ros.store.photos import View
from fomo_ros.verbs.arm import Answer, Arm, unreadable
from fomo_ros.verbs.requests import PhotoRequest

_STILL = 0.5  # degrees that a joint may drift while the frame is taken


def photo(arm: Arm, request: PhotoRequest) -> Answer:
    """Take a photo and save it. It needs no arm, though aiming by it does."""
    before = _angles(arm)
    ending, frame = arm.nodes.capture(request.source, request.quality)
    if isinstance(ending, Refusal):
        raise ending
    after, info, jpeg = _angles(arm), frame.info, bytes(frame.image.data)
    problem = ""
    if not (frame.on_head and info.k[0] > 0):
        problem = "it does not show what the head sees"
    elif before is None or after is None or np.abs(after - before).max() > _STILL:
        problem = "the arm was moving or could not be read"
    joints = [] if after is None else after.tolist()
    view = View((info.width, info.height), list(map(float, info.k)), joints, problem)
    path = arm.photos.save(jpeg, view)
    arm.log.write("photo", {"ok": True, "path": str(path), "source": frame.source})
    fields = {
        "path": str(path),
        "source": frame.source,
        "size": len(jpeg),
        "width": info.width,
        "height": info.height,
        "on_head": frame.on_head,
        "jpeg": jpeg if request.with_image else None,
    }
    size = f"{info.width} × {info.height} pixels, {len(jpeg):,} bytes"
    return Answer(f"{ending} Saved as {path} ({size}).", fields)


def _angles(arm: Arm) -> Angles | None:
    state = arm.nodes.last_state()
    if state is None or unreadable(state):
        return None
    return np.array([servo.position_deg for servo in state.servos])
