import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import serial

from fomo_ros.bus.ports import ADAPTER_USB_ID
from fomo_ros.camera import jpeg, usb
from fomo_ros.camera.webcam import device_frames
from fomo_ros.sim.terminal import Terminal
from fomo_ros.vocabulary.errors import Refusal
from support.pictures import marker_pixel, noise, with_thumbnail
from support.waiting import wait_for

PICTURE = noise()
OK = b"HTTP/1.0 200 OK\r\n"
JUNK = jpeg.START + b"junk" * 1250 + jpeg.END


def reasons(rig, source="auto"):
    with pytest.raises(Refusal) as refused:
        rig.photo(source)
    assert refused.value.code == "no_camera"
    return dict(line.split(": ", 1) for line in refused.value.text.split("\n- ")[1:])


@pytest.fixture
def still(tmp_path):
    path = tmp_path / "a still; $(picture).jpg"
    path.write_bytes(PICTURE)
    return str(path)


class TestLan:
    def test_photos_and_the_stream_share_one_connection(self, rig, nicla):
        camera = rig(camera_url=nicla.url)
        with ThreadPoolExecutor(20) as pool:
            shots = list(pool.map(camera.photo, ["auto"] * 20))
        assert {(shot.source, shot.on_head) for shot in shots} == {("lan", True)}
        camera.watched(True)
        wait_for(lambda: len(camera.shots) > 25)
        assert nicla.lan.streams == 1

    @pytest.mark.parametrize("typed", ["{}/", " {}/stream ", "{bare}"])
    def test_the_url_may_be_typed_loosely(self, rig, nicla, typed):
        url = typed.format(nicla.url, bare=nicla.url.removeprefix("http://"))
        assert marker_pixel(rig(camera_url=url).photo().frame.data, "red")

    @pytest.mark.parametrize("part_lengths", [True, False])
    def test_a_thumbnail_does_not_cut_a_frame(self, rig, nicla, part_lengths):
        nicla.faults.frame, nicla.faults.part_lengths = with_thumbnail(PICTURE), part_lengths
        assert rig(camera_url=nicla.url).photo().frame.data == with_thumbnail(PICTURE)

    @pytest.mark.parametrize(
        ("fault", "reason"),
        [
            ({"frame": JUNK}, "junk"),
            ({"frame": JUNK, "part_lengths": False}, "junk"),
            ({"cut_frames": True}, "in the middle of a frame"),
            ({"status": 500}, "answered 500"),
            ({"hang": True}, "sent nothing for 3 s"),
        ],
    )
    def test_a_fault_is_named_and_outlived(self, rig, nicla, fault, reason):
        vars(nicla.faults).update(fault)
        camera = rig(camera_url=nicla.url)
        assert reason in reasons(camera)["lan"]
        assert camera.shots == []
        nicla.faults.__init__()
        wait_for(lambda: camera.shots, "the stream to come back by itself")
        assert camera.problem == ""

    def test_a_second_client_is_told_that_the_stream_is_taken(self, rig, nicla):
        rig(camera_url=nicla.url).photo()
        assert "503 (The stream has a client)" in reasons(rig(camera_url=nicla.url))["lan"]

    def test_a_frame_that_trickles_in_times_out(self, rig, serve):
        def trickle(_):
            yield OK + b"\r\n" + PICTURE[:-2]
            while True:
                time.sleep(0.05)
                yield b"\0"

        assert "no whole frame" in reasons(rig(camera_url=serve(trickle), stream="off"))["lan"]

    def test_a_stream_that_cannot_be_kept_up_with_still_gives_a_new_picture(self, rig, serve):
        shown = [noise(640, 480)]

        def flood(_):
            yield OK + b"\r\n"
            while True:
                yield shown[0] * 20

        camera = rig(camera_url=serve(flood))
        wait_for(lambda: camera.shots)
        shown[0] = noise(640, 480, seed=1)
        assert camera.photo().frame.data == shown[0]

    @pytest.mark.parametrize("length", [b"", b"Content-Length: %d\r\n" % len(PICTURE)])
    def test_a_first_frame_that_is_cut_short_is_passed_over(self, rig, serve, length):
        part = b"\r\n--frame\r\n%b\r\n%b" % (length, PICTURE)
        url = serve(lambda _: [OK, b"\r\n", part[:-500], part])
        assert rig(camera_url=url, stream="off").photo().frame.data == PICTURE

    def test_a_chunked_stream_is_read(self, rig, serve):
        head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
        chunks = [b"%x\r\n%b\r\n" % (len(part), part) for part in (PICTURE[:99], PICTURE[99:])]
        url = serve(lambda _: [head, *chunks])
        assert rig(camera_url=url, stream="off").photo().frame.data == PICTURE

    @pytest.mark.parametrize("url", ["file:///camera", "http://", "http://[", "127.0.0.1:port"])
    def test_what_is_no_address_is_named(self, rig, url):
        assert reasons(rig(camera_url=url))["lan"].startswith("cannot read")


class TestUsb:
    def test_a_photo_takes_the_lan_down_and_brings_it_back(self, rig, nicla):
        camera = rig(camera_url=nicla.url, camera_port=nicla.path)
        camera.photo("lan")
        rough, fine = camera.photo("usb", 10), camera.photo("usb", 95)
        assert (fine.source, fine.on_head) == ("usb", True)
        assert marker_pixel(fine.frame.data, "red")
        assert len(rough.frame.data) < len(fine.frame.data) / 2
        assert camera.photo().source == "lan"
        assert nicla.usb.resets >= 1

    def test_the_quality_drops_until_the_frame_fits_the_board(self, rig, nicla):
        nicla.faults.jpeg_bytes = 6000
        assert len(rig(camera_port=nicla.path).photo("usb", 100).frame.data) <= 6000

    @pytest.mark.parametrize(
        ("fault", "reason"),
        [({"jpeg_bytes": 1}, "OSError: Compression Failed!"), ({"frame": JUNK}, "junk")],
    )
    def test_the_board_is_restarted_after_a_failure_too(self, rig, nicla, fault, reason):
        vars(nicla.faults).update(fault)
        assert reason in reasons(rig(camera_port=nicla.path))["usb"]
        wait_for(lambda: nicla.usb.resets == 1 and nicla.lan.running)

    def test_a_board_that_hangs_times_out(self, rig, nicla):
        nicla.faults.hang = True
        assert "did not answer" in reasons(rig(camera_port=nicla.path))["usb"]

    def test_it_streams_only_while_watched(self, rig, nicla):
        camera = rig(camera_port=nicla.path)
        assert camera.streamed == "usb"
        assert nicla.lan.running
        camera.watched(True)
        wait_for(lambda: len(camera.shots) > 3)
        assert camera.photo(quality=33).frame.quality == 33
        assert (nicla.usb.resets, nicla.lan.running) == (0, False)
        camera.close()
        wait_for(lambda: nicla.lan.running)

    @pytest.mark.parametrize("known_by", ["name", "usb id", "lock"])
    def test_the_servos_port_is_sent_nothing(self, rig, tmp_path, monkeypatch, known_by):
        with Terminal(tmp_path / "servos") as servos, serial.Serial() as driver:
            device = str((tmp_path / "servos").resolve())
            if known_by == "usb id":
                adapter = SimpleNamespace(device=device, vid=ADAPTER_USB_ID[0])
                monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [adapter])
            elif known_by == "lock":
                driver.port, driver.exclusive = device, True
                driver.open()
            port = device if known_by == "name" else ""
            found = reasons(rig(camera_port=servos.path, webcam=servos.path, port=port))
            assert ("in use" if known_by == "lock" else "left alone") in found["usb"]
            assert "neither a video device nor a file" in found["local"]
            assert servos.read(0) == b""

    def test_an_unnamed_port_is_found_by_its_usb_id_alone(self, rig, nicla, monkeypatch):
        board = SimpleNamespace(device=nicla.path, vid=ADAPTER_USB_ID[0], pid=ADAPTER_USB_ID[1])
        monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [board])
        camera = rig(camera_port="")
        assert "none is" in reasons(camera)["usb"]
        board.vid, board.pid = usb.NICLA_USB_ID
        assert camera.photo().source == "usb"


class TestDash:
    @pytest.mark.parametrize(
        ("origin", "on_head"), [(b"lan", True), (b"local", False), (b"", False)]
    )
    def test_only_the_niclas_frame_is_the_heads(self, rig, serve, origin, on_head):
        url = serve(lambda _: [OK, b"X-Fomo-Source: %b\r\n\r\n" % origin, PICTURE])
        shot = rig(dash_url=url).photo()
        assert (shot.source, shot.on_head, shot.frame.data) == ("dash", on_head, PICTURE)

    def test_it_says_who_asks_and_hears_that_a_frame_is_simulated(self, rig, serve):
        requests = []

        def cockpit(request):
            requests.append(request)
            return [OK, b"X-Fomo-Source: lan\r\nX-Fomo-Simulated: 1\r\n\r\n", PICTURE]

        camera = rig(dash_url=serve(cockpit), token="sesame", stream="dash")
        shot = camera.photo(quality=42)
        assert (shot.frame.simulated, shot.on_head) == (True, False)
        assert requests[0].path == "/api/camera/snapshot.jpg?quality=42"
        assert requests[0].headers["X-Fomo-Camera"] == "1"
        assert requests[0].headers["Authorization"] == "Bearer sesame"
        camera.watched(True)
        wait_for(lambda: len(camera.shots) > 2)

    @pytest.mark.parametrize(
        ("reply", "reason"),
        [
            (b'HTTP/1.0 503 No\r\n\r\n{"error": "no camera here"}', "503 (no camera here)"),
            (b"HTTP/1.0 302 Found\r\nLocation: /elsewhere\r\n\r\n", "302 (Found)"),
            (OK + b"Content-Length: 9000000\r\n\r\n", "limit of 8,000,000 bytes"),
            (OK + b"\r\n<html>", "not a JPEG"),
            (b"not HTTP\r\n", "cannot read"),
        ],
    )
    def test_a_bad_reply_is_named(self, rig, serve, reply, reason):
        assert reason in reasons(rig(dash_url=serve(lambda _: [reply])))["dash"]


class TestLocal:
    def test_a_webcam_stands_in_for_a_photo_but_never_as_the_head(self, rig, still):
        camera = rig(webcam=still)
        shot = camera.photo()
        assert (shot.source, shot.on_head, shot.frame.width) == ("local", False, 64)
        assert camera.streamed == "off"

    def test_a_video_streams_over_and_over(self, rig, tmp_path):
        path = str(tmp_path / "clip.avi")
        video = cv2.VideoWriter(path, cv2.VideoWriter_fourcc(*"MJPG"), 30, (64, 48))
        for shade in (0, 100, 200):
            video.write(np.full((48, 64, 3), shade, np.uint8))
        video.release()
        camera = rig(has_head=False, webcam=path)
        camera.watched(True)
        wait_for(lambda: len(camera.shots) >= 5)
        shades = [round(jpeg.decode(shot.frame.data).mean(), -2) for shot in camera.shots[:5]]
        assert shades == [0, 100, 200, 0, 100]

    @pytest.mark.parametrize(("black_frames", "shade"), [(0, 100), (25, 100), (60, 0)])
    def test_a_webcams_black_frames_are_passed_over_unless_the_room_is_dark(
        self, tmp_path, black_frames, shade
    ):
        path = str(tmp_path / "clip.avi")
        video = cv2.VideoWriter(path, cv2.VideoWriter_fourcc(*"MJPG"), 30, (64, 48))
        for each in [0] * black_frames + [100] * 10:
            video.write(np.full((48, 64, 3), each, np.uint8))
        video.release()
        frame = next(device_frames(cv2.VideoCapture(path), path, lambda: 60))
        assert round(jpeg.decode(frame.data).mean(), -2) == shade

    def test_a_network_cameras_password_is_sent_but_never_shown(self, rig, serve):
        def guarded(request):
            known = request.headers["Authorization"] == "Basic bWU6cEBzcw=="
            return [OK, b"\r\n", PICTURE] if known else [b"HTTP/1.0 401 Unauthorized\r\n\r\n"]

        url = serve(guarded)
        assert rig(webcam=url.replace("//", "//me:p%40ss@")).photo().frame.data == PICTURE
        reason = reasons(rig(webcam=url.replace("//", "//me:wrong@")))["local"]
        assert reason == f"{url} answered 401 (Unauthorized)"

    def test_what_is_no_webcam_is_named(self, rig, tmp_path):
        (tmp_path / "notes").write_text("no picture")
        assert "no webcam at" in reasons(rig(webcam=str(tmp_path / "absent")))["local"]
        assert "gives no picture" in reasons(rig(webcam=str(tmp_path / "notes")))["local"]


class TestChoosing:
    def test_auto_takes_the_first_that_works(self, rig, nicla, serve, still):
        setup = {"webcam": still, "dash_url": serve(lambda _: [OK, b"\r\n", PICTURE])}
        assert rig(**setup).photo().source == "dash"
        assert rig(**setup, camera_url=nicla.url).photo().source == "lan"
        assert rig(**setup, camera_port=nicla.path).photo().source == "usb"
        assert rig(**setup, camera_port=nicla.path, has_head=False).photo().source == "local"

    def test_auto_leaves_usb_alone_when_there_is_a_url_and_lists_every_source(self, rig, nicla):
        nicla.faults.status = 500
        found = reasons(rig(camera_url=nicla.url, camera_port=nicla.path))
        assert tuple(found) == ("lan", "usb", "dash", "local")
        assert "skipped" in found["usb"]
        assert "FOMO_DASH" in found["dash"]
        assert (nicla.lan.running, nicla.usb.resets) == (True, 0)

    def test_auto_follows_a_stream_that_was_put_on_usb(self, rig, nicla):
        camera = rig(camera_url=nicla.url, camera_port=nicla.path, stream="USB")
        assert camera.photo().source == "usb"

    def test_a_named_source_has_no_fallback(self, rig, still):
        assert list(reasons(rig(webcam=still), " LAN ")) == ["lan"]

    @pytest.mark.parametrize(("source", "quality"), [("sonar", 0), ("lan", 101), ("lan", -5)])
    def test_a_bad_request_is_refused(self, rig, source, quality):
        with pytest.raises(Refusal, match=r"source is 'sonar'|quality is") as refused:
            rig().photo(source, quality)
        assert refused.value.code == "bad_argument"

    @pytest.mark.parametrize(("stream", "reason"), [("sonar", "Choose from"), ("lan", "NICLA_URL")])
    def test_a_stream_that_cannot_be_is_refused(self, rig, stream, reason):
        with pytest.raises(Refusal, match=reason):
            rig(stream=stream)
