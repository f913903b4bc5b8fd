"""calibrate camera: measuring where the webcam stands; and where any photo's camera was."""

from collections.abc import Sequence

import numpy as np

from fomo_ros.calibration.webcam import MIN_MARKS, Webcam, WebcamFit, check_pixel, fit_webcam
from fomo_ros.camera.pinhole import camera_matrix
from fomo_ros.model.kinematics import OPTICAL_FRAME, WRIST_OPTICAL_FRAME, Vector
from fomo_ros.model.zones import BASE_UNDERSIDE
from fomo_ros.store.files import locked
from fomo_ros.store.marks import MAX_MARKS, Mark, MarksFile
from fomo_ros.store.photos import View
from fomo_ros.store.zones import load_zones
from fomo_ros.verbs.context import Context
from fomo_ros.vocabulary.base import Outcome
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.vocabulary.verbs import CalibrateRequest, CalibrateResult

_SAME_PLACE = 0.015  # metres within which a mark takes the place of an earlier one
_HOW = (
    "Move the shut gripper to a new place, take a photo, and mark where the fingertips meet. "
    "Spread the places left and right, near and far, low and high."
)
_AGAIN = "start again with `fomo calibrate --camera --forget all`"


def point_of_pixel(
    context: Context, pixel: Sequence[float], height: float | None = None
) -> tuple[float, ...]:
    """The point that a pixel of the last photo shows, at this z or else on the table."""
    camera = camera_of(context, *context.photos.last())
    z = table_height(context) if height is None else height
    return tuple(camera.point_at(pixel, z).tolist())


def camera_of(context: Context, photo: str, view: View) -> Webcam:
    """Where the camera was for a photo: by the joints if it rides on the arm, else as measured."""
    size, chain = (view.size[0], view.size[1]), context.chain
    _check_own(photo, view)
    if frame := _riding_frame(context, view):
        if len(view.joints_deg) != len(context.profile.joints):
            raise Refusal(
                Code.NO_CAMERA,
                f"The pixels of the last photo, {photo}, give no points: its camera rides on the "
                "arm, which was moving or could not be read. Take another while it is still.",
            )
        pose = chain.pose(context.units.radians(np.array(view.joints_deg)), frame)
        return Webcam(pose, view.matrix[0], size)
    marks = MarksFile(context.folder, context.profile).load()
    fit = _fit(context, marks) if len(marks) >= MIN_MARKS else None
    if fit and fit.usable:
        _check_size(view, marks)
        return fit.webcam
    if context.simulated and OPTICAL_FRAME in chain.names:
        mount = chain.pose(np.zeros(len(context.profile.joints)), OPTICAL_FRAME)
        return Webcam(mount, view.matrix[0], size)
    raise Refusal(
        Code.NOT_CALIBRATED,
        "The webcam's place has not been measured, so a pixel gives no point. A person must mark "
        f"the fingertip in {MIN_MARKS} photos or more, in the cockpit or with `fomo calibrate "
        "--camera --pixel '[U, V]'`. Until then, give a point.",
    )


def table_height(context: Context) -> float:
    """The z of the table's top; without a table, that of the base's underside."""
    table = load_zones(context.folder).table
    return BASE_UNDERSIDE if table is None else table


def calibrate_camera(context: Context, request: CalibrateRequest) -> CalibrateResult:
    """Add or forget marks, and report on those that there are."""
    _check_robot(context)
    file, done = MarksFile(context.folder, context.profile), ""
    if request.acts:
        with locked(file.path):
            done = _change(context, file, request)
        context.log.write("calibrate camera", {"ok": True, "text": done})
    marks = file.load()
    if len(marks) < MIN_MARKS:
        text = f"The webcam is not measured yet: it has {len(marks)} of {MIN_MARKS} marks. {_HOW}"
        return CalibrateResult(Outcome.of(f"{done} {text}".strip()), camera_marks=len(marks))
    fit = _fit(context, marks)
    return CalibrateResult(
        Outcome.of(f"{done} {_verdict(fit, len(marks))}".strip()),
        camera_marks=len(marks),
        camera_measured=fit.usable,
        camera_error_px=fit.scatter,
    )


def _change(context: Context, file: MarksFile, request: CalibrateRequest) -> str:
    if request.forget == "all":
        file.forget()
        return "All marks are forgotten."
    marks = file.load()
    if request.forget:
        file.save(marks[:-1])
        return "The last mark is forgotten." if marks else "There was no mark."
    mark = _mark(context, request.pixel, marks)
    *earlier, point = _points(context, [*marks, mark])
    apart = (np.linalg.norm(each - point) > _SAME_PLACE for each in earlier)
    marks = [each for each, kept in zip(marks, apart, strict=True) if kept]
    marks, remark = _agreeing(context, [*marks, mark][-MAX_MARKS:])
    file.save(marks)
    return f"Marked in {mark.photo}.{remark}"


def _mark(context: Context, pixel: Sequence[float], marks: Sequence[Mark]) -> Mark:
    offsets = list(context.calibration.load().offsets)
    photo, view = context.photos.last()
    _check_own(photo, view)
    if _riding_frame(context, view):
        raise Refusal(
            Code.NOT_ALLOWED,
            f"The last photo, {photo}, is from a camera on the arm, which the profile's mounts "
            "place. Marks are for a webcam that stands beside it.",
        )
    if len(view.joints_deg) != len(offsets):
        raise Refusal(
            Code.BAD_ARGUMENT,
            f"The last photo, {photo}, cannot be marked, since the arm was moving or could not be "
            "read. Take another while it is still.",
        )
    check_pixel(pixel, (view.size[0], view.size[1]))
    _check_size(view, marks)
    return Mark(photo, view.size, list(pixel), view.joints_deg, offsets)


def _agreeing(context: Context, marks: list[Mark]) -> tuple[list[Mark], str]:
    """The marks to keep, of which the last is new. A wrong one shows only among enough others."""
    if len(marks) < MIN_MARKS or (whole := _fit(context, marks)).agrees:
        return marks, ""
    if len(marks) == MIN_MARKS:  # none of them could be checked before
        without = [marks[:index] + marks[index + 1 :] for index in range(len(marks))]
        fits = [_fit(context, others) for others in without]
        best = int(np.argmin([fit.scatter for fit in fits]))
        if fits[best].agrees and not fits[-1].agrees:
            return without[best], f" The mark in {marks[best].photo} was wrong, and is dropped."
    raise Refusal(
        Code.BAD_CALIBRATION,
        f"Not marked, and nothing was changed: that pixel and the other marks disagree by "
        f"{whole.worst:.0f} pixels. Mark where the fingertips meet. If the webcam has moved, "
        f"or an earlier mark is wrong, {_AGAIN}.",
    )


def _verdict(fit: WebcamFit, count: int) -> str:
    quality = (
        f"{count} marks fit to {fit.scatter:.1f} pixels, which makes a point on the table good to "
        f"about {fit.doubt * 1000:.0f} mm"
    )
    if not fit.agrees:
        return f"The webcam is not measured: its marks no longer agree, so {_AGAIN}."
    if not fit.usable:
        return f"The webcam is not measured yet: its {quality}, and that is too rough. {_HOW}"
    place = ", ".join(f"{metres:.3f}" for metres in fit.webcam.pose[:3, 3])
    return (
        f"The webcam is measured: its {quality}. It stands at [{place}] m and sees "
        f"{fit.webcam.field_of_view:.0f}° across. If it is moved, {_AGAIN}."
    )


def _fit(context: Context, marks: Sequence[Mark]) -> WebcamFit:
    width, height = marks[0].size
    guess = camera_matrix(width, height, context.profile.field_of_view)[0, 0]
    pixels = np.array([mark.pixel for mark in marks], dtype=float)
    return fit_webcam(
        _points(context, marks), pixels, (width, height), guess, table_height(context)
    )


def _points(context: Context, marks: Sequence[Mark]) -> Vector:
    """Where the tip was, by the zeros as they are now."""
    now = context.calibration.load()
    for mark in marks:
        if now.with_offsets(mark.offsets).shifted(now.offsets):
            raise Refusal(
                Code.BAD_CALIBRATION,
                f"The servos have been given other zeros since the webcam was marked, so {_AGAIN}.",
            )
    radians = context.units.radians(np.array([mark.joints_deg for mark in marks]))
    return context.chain.pose(radians, context.chain.tip)[:, :3, 3]


def _riding_frame(context: Context, view: View) -> str:
    """The optical frame of a photo's camera, if joints move it."""
    chain, frame = context.chain, WRIST_OPTICAL_FRAME if view.source == "wrist" else OPTICAL_FRAME
    moves = frame in chain.names and any(link.column is not None for link in chain.lineage(frame))
    return frame if moves else ""


def _check_own(photo: str, view: View) -> None:
    if not view.matrix[0] > 0:
        raise Refusal(
            Code.NO_CAMERA,
            f"The last photo, {photo}, is not from the robot's own camera. Take one.",
        )


def _check_robot(context: Context) -> None:
    if context.profile.head:
        raise Refusal(
            Code.NOT_ALLOWED,
            f"{context.profile.name}'s camera is on its head, and is placed by the profile's "
            "mounts. Marks are for a webcam that stands beside the arm.",
        )


def _check_size(view: View, marks: Sequence[Mark]) -> None:
    if marks and list(marks[0].size) != list(view.size):
        sizes = (" × ".join(map(str, size)) for size in (view.size, marks[0].size))
        raise Refusal(
            Code.BAD_CALIBRATION,
            "The last photo is {} pixels, and the webcam was marked at {}. ".format(*sizes)
            + f"Set it back, or {_AGAIN}.",
        )
