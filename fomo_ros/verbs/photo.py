"""photo: one frame, kept with the angles that it was taken at."""

import numpy as np

from fomo_ros.model.kinematics import OPTICAL_FRAME
from fomo_ros.model.profile import Angles
from fomo_ros.planning.reach import shown
from fomo_ros.store.photos import View
from fomo_ros.verbs.context import Context, measured
from fomo_ros.verbs.pixels import LastPhoto
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.limits import mistake
from fomo_ros.vocabulary.reads import CaptureRequest
from fomo_ros.vocabulary.state import DriverState
from fomo_ros.vocabulary.steps import Spot
from fomo_ros.vocabulary.verbs import PhotoRequest, PhotoResult

_STILL = 0.5  # degrees that a joint may drift while the frame is taken
_TURNING = 10.0  # °/s


def photo(context: Context, request: PhotoRequest) -> PhotoResult:
    """Take a photo and save it, or say where pixels of the last one are."""
    if not request.pixels:
        return _take(context, request)
    if not context.photos.any_taken:
        _take(context, request)
    last = LastPhoto(context)
    jpeg = context.photos.read(last.name)
    if request.source not in ("", "auto", last.view.source):
        raise mistake("source", f"pixels are of the last photo, which is not from {request.source}")
    spots, lines = zip(*(_located(last, spot) for spot in request.spots), strict=True)
    return PhotoResult(
        Outcome.of("\n".join([f"In the last photo, {last.name}:", *lines])),
        str(context.photos.path(last.name)),
        last.view.source,
        len(jpeg),
        int(last.view.size[0]),
        int(last.view.size[1]),
        on_head=bool(context.profile.head),
        jpeg=jpeg if request.with_image else b"",
        spots=spots,
    )


def _located(last: LastPhoto, spot: Spot) -> tuple[Spot, str]:
    """A pixel with its point, and the same in words."""
    block = last.block(spot.pixel) if spot.height is None else None
    point = block.middle if block else last.point(spot.pixel, spot.height)
    if block:
        size = f"{block.width * 1000:.0f} mm wide and {block.height * 1000:.0f} mm high"
        words = f"is on a block about {size}, whose middle is at {shown(point)} m"
    else:
        level = f"{spot.height * 1000:.0f} mm above" if spot.height else "on"
        words = f"is at {shown(point)} m, if it lies {level} the table"
    found = Spot(point.tolist(), spot.pixel, float(point[2] - last.table))
    return found, f"[{spot.pixel[0]:g}, {spot.pixel[1]:g}] {words}."


def _take(context: Context, request: PhotoRequest) -> PhotoResult:
    """It needs no arm, though aiming by the photo does."""
    backend = context.backend
    before = measured(backend.latest().driver)
    picture = backend.capture(CaptureRequest(request.source, request.quality)).checked()
    state, size = backend.latest().driver, (picture.width, picture.height)
    after = None if _is_moving(state) else measured(state)
    problem = pointing = ""
    if not picture.matrix[0] > 0:
        problem = "it is not from the robot's own camera"
    elif before is None or after is None or np.abs(after - before).max() > _STILL:
        problem, after = "the arm was moving or could not be read", None
    elif picture.on_head:
        pointing = _pointing(context, after)
    joints = [] if after is None else after.tolist()
    view = View(size, list(picture.matrix), joints, problem, picture.source)
    path = context.photos.save(picture.jpeg, view)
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


def _is_moving(state: DriverState | None) -> bool:
    """A frame may come sooner than the next state, so equal angles do not show a rest."""
    driven = state.servos if state and state.command.running else ()
    return any(abs(servo.speed_dps) > _TURNING for servo in driven)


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
