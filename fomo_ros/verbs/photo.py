"""photo: one frame, kept with the angles that it was taken at."""

import numpy as np

from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.model.profile import Angles
from fomo_ros.store.photos import View
from fomo_ros.verbs.context import Context, measured
from fomo_ros.vocabulary.reads import CaptureRequest
from fomo_ros.vocabulary.verbs import PhotoRequest, PhotoResult

_STILL = 0.5  # degrees that a joint may drift while the frame is taken


def photo(context: Context, request: PhotoRequest) -> PhotoResult:
    """Take a photo and save it. It needs no arm, though aiming by it does."""
    backend = context.backend
    before = measured(backend.latest().driver)
    picture = backend.capture(CaptureRequest(request.source, request.quality)).checked()
    after, size = measured(backend.latest().driver), (picture.width, picture.height)
    problem = pointing = ""
    if not picture.matrix[0] > 0:
        problem = "it is not from the robot's own camera"
    elif before is None or after is None or np.abs(after - before).max() > _STILL:
        problem, after = "the arm was moving or could not be read", None
    elif picture.on_head:
        pointing = _pointing(context, after)
    joints = [] if after is None else after.tolist()
    path = context.photos.save(picture.jpeg, View(size, list(picture.matrix), joints, problem))
    context.log.write("photo", {"ok": True, "path": str(path), "source": picture.source})
    saved = f" Saved as {path} ({size[0]} × {size[1]} pixels, {len(picture.jpeg):,} bytes)."
    return PhotoResult(
        picture.outcome.worded(after=pointing + saved),
        str(path),
        picture.source,
        len(picture.jpeg),
        *size,
        picture.on_head,
        picture.jpeg if request.with_image else b"",
    )


def _pointing(context: Context, angles: Angles) -> str:
    x, y, z = context.chain.pose(context.units.radians(angles), OPTICAL_FRAME)[:3, 2]
    left, up = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    text = (
        f" The camera pointed {abs(left):.0f}° {'left' if left >= 0 else 'right'} of straight "
        f"ahead and {abs(up):.0f}° {'up' if up >= 0 else 'down'}"
    )
    if (calibration := context.calibration.load_if_valid()) and (head := context.profile.head):
        pan, tilt = np.round((angles - calibration.home)[list(head)]) + 0.0
        text += f" (look: pan {pan:+.0f}, tilt {tilt:+.0f})"
    return f"{text}."
