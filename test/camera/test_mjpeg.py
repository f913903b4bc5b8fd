from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fomo_ros.camera import jpeg
from fomo_ros.camera.mjpeg import MAX_GAP, Splitter
from fomo_ros.vocabulary.errors import Refusal
from support.pictures import noise, with_thumbnail

PLAIN = noise()


def encoded(*options):
    return cv2.imencode(".jpg", jpeg.decode(PLAIN), options)[1].tobytes()


FRAMES = [
    PLAIN,
    with_thumbnail(PLAIN),
    encoded(cv2.IMWRITE_JPEG_PROGRESSIVE, 1),
    encoded(cv2.IMWRITE_JPEG_RST_INTERVAL, 1),
    PLAIN[:2] + b"\xff\xff" + PLAIN[2:],  # fill bytes
]
PARTS = {
    "lengths": lambda frame: b"--a\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(frame), frame),
    "terse": lambda frame: b"\n--openmv\ncontent-length:%d\n\n%b" % (len(frame), frame),
    "no lengths": lambda frame: b"--a\r\nContent-Type: image/jpeg\r\n\r\n%b\r\n" % frame,
    "bare": lambda frame: frame,
}


def split(stream, size):
    splitter = Splitter()
    chunks = (stream[at : at + size] for at in range(0, len(stream), size))
    return [frame for chunk in chunks for frame in splitter.feed(chunk)]


@pytest.mark.parametrize("size", [1, 7, 1460, 10**6])
@pytest.mark.parametrize("style", PARTS)
def test_frames_come_out_whole_however_the_bytes_arrive(style, size):
    assert split(b"".join(map(PARTS[style], FRAMES)), size) == FRAMES


def is_good(frame):
    with suppress(Refusal):
        return jpeg.validate(frame)


LARGE = with_thumbnail(noise(320, 240))
DAMAGE = {
    "part cut short": lambda part: part(LARGE)[: len(LARGE) // 2],
    "picture cut short": lambda part: part(LARGE[: len(LARGE) // 2]),
    "cut in its header": lambda part: part(LARGE[:4]),
    "joined in its middle": lambda part: part(LARGE)[-len(LARGE) // 2 :],
    "junk": lambda part: part(jpeg.START + b"junk" + jpeg.END),
}


@pytest.mark.parametrize("size", [61, 10**6])
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("style", PARTS)
def test_the_frames_after_a_damaged_one_come_out_and_no_thumbnail_does(style, damage, size):
    frames = split(DAMAGE[damage](PARTS[style]) + PARTS[style](LARGE) * 4, size)
    assert not is_good(frames[0]) or damage == "joined in its middle"
    assert list(filter(is_good, frames)) in ([LARGE] * 3, [LARGE] * 4)


def test_a_parts_length_is_respected():
    padded = PLAIN + b"\0" * 9 + jpeg.START + b"trailer"
    assert split(PARTS["lengths"](padded) * 2, 100) == [padded, padded]


@pytest.mark.parametrize("frame", FRAMES, ids=range(len(FRAMES)))
def test_a_frames_size_is_not_its_thumbnails(frame):
    assert jpeg.validate(frame) == (len(frame), 64, 48)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (jpeg.START + b"junk" * 1250 + jpeg.END, "junk"),
        (jpeg.START + b"\xff\xfe\0\2" * 2000 + jpeg.END, "junk"),
        (jpeg.START + jpeg.END, "cannot be decoded"),
        (PLAIN[: PLAIN.index(b"\xff\xda")] + jpeg.END, "cannot be decoded"),
        (PLAIN[:-100], "cut short"),
        (with_thumbnail(PLAIN)[:-100], "cut short"),
        (b"<html>", "not a JPEG"),
        (b"", "not a JPEG"),
        (jpeg.encode(np.zeros((8, jpeg.MAX_SIDE + 1), np.uint8), 50), "4097×8, past the limit"),
        (PLAIN + bytes(jpeg.MAX_BYTES), "limit of 8,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_picture_is_refused(data, reason):
    with pytest.raises(Refusal, match=reason):
        jpeg.validate(data)


@pytest.mark.parametrize(
    ("stream", "reason"),
    [
        (b"--a\r\nContent-Length: 8000001\r\n", "limit of 8,000,000 bytes"),
        (PLAIN[:-2] + bytes(jpeg.MAX_BYTES), "limit of 8,000,000 bytes"),
        (b"x" * (MAX_GAP + 1), "no JPEG in"),
    ],
    ids=["announced", "endless", "no start"],
)
def test_a_bad_stream_is_refused_without_waiting_for_more(stream, reason):
    with pytest.raises(Refusal, match=reason):
        split(stream, 65536)


@given(st.integers(0, len(PLAIN)), st.binary(max_size=8), st.integers(0, 8))
def test_a_damaged_frame_is_refused_or_decodes_to_its_stated_size(at, inserted, removed):
    damaged = PLAIN[:at] + inserted + PLAIN[at + removed :]
    try:
        _, width, height = jpeg.validate(damaged)
    except Refusal as refusal:
        assert refusal.code == "no_camera"
    else:
        assert jpeg.decode(damaged).shape == (height, width, 3)
