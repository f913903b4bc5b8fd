"""The sources `local` and `wrist`: any webcam, network camera or video file."""

import os
import stat
import sys
from pathlib import Path
from time import monotonic, sleep

import cv2
import numpy as np

from fomo_ros.camera import jpeg, web
from fomo_ros.camera.devices import device_path
from fomo_ros.camera.source import SILENCE, Frame, Frames, Quality
from fomo_ros.system import LINUX, WINDOWS

_VIDEO_DEVICE_MAJOR = 81
_SETTLING_FRAMES = 5  # with any light in them, before a webcam's exposure can be trusted
_WARM_UP_FRAMES = 45  # at most: a webcam's first 20 or so are black, but so is a dark room
_BLACK = 20  # of 255; video's black is 16
_QUEUE_TIME = 0.2  # seconds that a frame may have spent in the system's buffers
_TIMEOUTS = (
    *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, round(SILENCE * 1000)),
    *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, round(SILENCE * 1000)),
)


def webcam_frames(webcam: str, quality: Quality) -> Frames:
    """The frames of an index, a device, a URL or a file."""
    if webcam.lower().startswith(("http://", "https://")):
        # OpenCV would buffer these for seconds, and encode each a second time.
        yield from web.mjpeg_frames(webcam, nicla=False)
    elif "://" in webcam:
        yield from _read(cv2.VideoCapture(webcam, cv2.CAP_FFMPEG, _TIMEOUTS), webcam, quality)
    elif webcam.isdecimal() and not LINUX:
        # Windows' default, Media Foundation, can take many seconds to open a webcam.
        backend = cv2.CAP_DSHOW if WINDOWS else cv2.CAP_AVFOUNDATION
        device = cv2.VideoCapture(int(webcam[:4]), backend)
        yield from device_frames(device, f"webcam {webcam}", quality)
    else:
        path = device_path(webcam)
        try:
            status = path.stat()
        except OSError as error:
            raise jpeg.failed(f"no webcam at {path} ({error.strerror})") from error
        if path.is_file():
            yield from _play(path, quality)
        elif _is_video_device(status):
            yield from device_frames(cv2.VideoCapture(str(path), cv2.CAP_V4L2), str(path), quality)
        else:  # it could be the servos' port
            raise jpeg.failed(f"{path} is neither a video device nor a file")


def device_frames(device: cv2.VideoCapture, name: str, quality: Quality) -> Frames:
    """The frames of a webcam that has just been opened, once it sees."""
    # Uncompressed, one webcam fills a USB 2 bus. One that has no MJPG keeps its format.
    device.set(cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
    lit, deadline = 0, monotonic() + SILENCE
    for _ in range(_WARM_UP_FRAMES):
        good, image = device.read()
        lit += good and bool(image.mean() > _BLACK)
        if lit == _SETTLING_FRAMES or monotonic() > deadline:
            break
    yield from _read(device, name, quality)


def _is_video_device(status: os.stat_result) -> bool:
    if sys.platform != "linux":
        return False
    return stat.S_ISCHR(status.st_mode) and os.major(status.st_rdev) == _VIDEO_DEVICE_MAJOR


def _play(path: Path, quality: Quality) -> Frames:
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    period = 1 / min(max(video.get(cv2.CAP_PROP_FPS), 1.0), 30.0)
    for frame in _read(video, str(path), quality):
        yield frame
        sleep(period)


def _read(video: cv2.VideoCapture, name: str, quality: Quality) -> Frames:
    """Yield at least one frame, or raise."""
    try:
        opened = monotonic()
        jpeg.check_size(
            int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT))
        )
        good, image = video.read()
        if not good:
            raise jpeg.failed(
                f"{web.shown(name)} gives no picture: it may be in use, barred, or no video at all"
            )
        while good:
            exposed_after, chosen = max(monotonic() - _QUEUE_TIME, opened), quality()
            data = jpeg.encode(np.asarray(image, np.uint8), chosen)
            yield Frame(data, exposed_after, nicla=False, quality=chosen)
            good, image = video.read()
    finally:
        video.release()
